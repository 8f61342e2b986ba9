//! Changes that leave the jobs and the settings looking as they were.

use std::fs;

use serde_json::json;

use super::{WIDGETS, assert_says, assert_unchanged, diff, example, text};
use crate::support::{Repo, periodic};

const DEPLOYMENT: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: tide}\nspec: {replicas: 1}\n";

#[test]
fn a_job_file_that_moves_out_of_its_config_map() {
    let repo = example();
    fs::rename(repo.path(WIDGETS), repo.path("jobs/widgets/widgets.yml")).unwrap();
    assert_eq!(diff(&repo)["warnings"], json!([{"problem": "undelivered", "subject": "jobs/widgets/widgets.yml"}]));
    let repo = repo.committed();
    assert_unchanged(&repo);
    fs::rename(repo.path("jobs/widgets/widgets.yml"), repo.path(WIDGETS)).unwrap();
    assert_eq!(diff(&repo)["warnings"][0]["problem"], "undelivered-before");
}

#[test]
fn a_plugin_config_that_prow_would_not_load() {
    let repo = example();
    repo.replace("prow/plugins.yaml", "[config-updater]", "[config-updater, hold]");
    assert_eq!(diff(&repo)["warnings"][0]["problem"], "refused");
    let repo = repo.committed();
    repo.replace("prow/plugins.yaml", "[config-updater, hold]", "[config-updater]");
    assert_eq!(diff(&repo)["warnings"][0]["problem"], "refused-before");
    repo.append("prow/plugins.yaml", "oops: [");
    let diff = diff(&repo);
    assert_eq!(diff["warnings"][0], json!({"problem": "unreadable", "subject": "prow/plugins.yaml"}));
    assert_eq!(diff["plugins"], json!([]));
}

#[test]
fn a_revision_that_cannot_be_read() {
    let repo = Repo::with_jobs("periodics: [").committed();
    repo.write("jobs/a.yaml", "");
    assert_says(&repo, &["Possible changes since HEAD", "jobs/a.yaml"]);
}

#[test]
fn a_template_that_does_not_expand() {
    let repo = example();
    repo.write("templates/new.yaml", "periodics: []\n");
    assert_eq!(diff(&repo)["warnings"][0]["problem"], "invalid-template");
}

#[test]
fn fields_and_presets_that_no_job_here_feels() {
    let job = |fields| format!("periodics:\n{}", periodic("one", fields));
    let preset = |value| format!("presets:\n- labels: {{idle: 'true'}}\n  env: [{{name: A, value: {value}}}]\n");
    let repo = Repo::with_jobs(&(job("colour: red") + &preset("old"))).committed();
    fs::rename(repo.path("jobs/a.yaml"), repo.path("jobs/b.yaml")).unwrap();
    assert_unchanged(&repo);
    repo.write("jobs/b.yaml", job("colour: blue") + &preset("new"));
    assert_says(&repo, &["~ periodics[one].colour", "changed preset idle=true", "~ env[A].value: old → new"]);
    repo.write("jobs/b.yaml", job("reporter_config: {slack: {channel: ci}}"));
    let repo = repo.committed();
    repo.replace("jobs/b.yaml", "ci}", "ci, job_states_to_report: []}");
    assert_says(&repo, &["+ reporter_config.slack.job_states_to_report: []"]);
}

#[test]
fn a_job_that_moves_into_its_repository() {
    let job = periodic("unit", "").replace("  interval: 1h\n", "");
    let repo = Repo::with_jobs(&format!(
        "presubmits:\n acme/infra:\n{}",
        job.replace("\n ", "\n  ").replace("- name", " - name")
    ));
    repo.append("config.yaml", "in_repo_config:\n  enabled: {acme/infra: true}\n");
    let repo = repo.committed();
    repo.write("jobs/a.yaml", "");
    repo.write(".prow.yaml", format!("presubmits:\n{job}"));
    assert_says(&repo, &["~ in_repo: false → true"]);
}

#[test]
fn manifests_testgrid_and_delivered_files() {
    let repo = example();
    repo.append("plimsoll.yaml", "testgrid: [grids]\n");
    repo.append("prow/plugins.yaml", "    scripts/*:\n      name: scripts\n");
    let files =
        [("grids/a.yaml", "dashboards:\n- name: one\n"), ("scripts/run.sh", "make\n"), ("deploy/z.yaml", DEPLOYMENT)];
    files.iter().for_each(|(name, text)| repo.write(name, text));
    let repo = repo.committed();
    ["grids/a.yaml", "deploy/z.yaml"].iter().for_each(|name| repo.append(name, "# A comment.\n"));
    repo.write("jobs/README.md", "Nothing reads this.");
    assert_unchanged(&repo);
    repo.append("grids/a.yaml", "  description: First\n");
    repo.write("scripts/run.sh", "true\n");
    repo.replace("deploy/z.yaml", "replicas: 1", "replicas: 0");
    repo.append("clusters/default/containerd.toml", "\n[more]\n");
    assert_says(
        &repo,
        &[
            "+ dashboards[one].description: First",
            "changed file scripts/run.sh",
            "~ Deployment/tide.spec.replicas: 1 → 0",
            "changed file clusters/default/containerd.toml",
        ],
    );
}

#[test]
fn a_secret_changes_without_its_values() {
    let repo = example();
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: hunter1}\n";
    let files = [
        ("deploy/secret.yaml", secret),
        ("jobs/secret.yaml", secret),
        ("deploy/patch.yaml", "- {op: add, path: /stringData/key, value: hunter1}\n"),
        ("deploy/k/kustomization.yaml", "kind: Kustomization\nsecretGenerator:\n- {name: g, literals: [a=hunter1]}\n"),
    ];
    files.iter().for_each(|(name, text)| repo.write(name, text));
    let repo = repo.committed();
    files.iter().for_each(|(name, _)| repo.replace(name, "hunter1", "hunter2"));
    assert_says(&repo, &["changed file deploy/secret.yaml", "changed file deploy/patch.yaml", "~ stringData"]);
    assert!(!(text(&repo) + &diff(&repo).to_string()).contains("hunter"));
}

#[test]
fn the_rest_of_a_manifest_that_holds_the_config() {
    let repo = Repo::empty();
    repo.write("plimsoll.yaml", "config: prow.yaml\n");
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config}\ndata:\n  config.yaml: |\n    prowjob_namespace: prow\n";
    repo.write("prow.yaml", format!("{DEPLOYMENT}---\n{map}"));
    let repo = repo.committed();
    repo.append("prow.yaml", "    # A comment.\n");
    assert_unchanged(&repo);
    repo.append("prow.yaml", "    log_level: debug\n");
    repo.replace("prow.yaml", "replicas: 1", "replicas: 0");
    assert_says(&repo, &["~ log_level: info → debug", "~ Deployment/tide.spec.replicas: 1 → 0"]);
}

#[test]
fn a_deleted_file_that_a_search_no_longer_finds() {
    let repo = example();
    fs::remove_file(repo.path("plimsoll.yaml")).unwrap();
    assert_says(&repo, &["Policies and checks", "- policies[no-presubmit-in-trusted].name: no-presubmit-in-trusted"]);
    let repo = repo.committed();
    assert_unchanged(&repo);
    fs::remove_file(repo.path("prow/plugins.yaml")).unwrap();
    assert_says(&repo, &["- trigger is turned off"]);
}

#[test]
fn other_yaml_beside_the_jobs_is_not_an_input() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "")));
    repo.replace("plimsoll.yaml", "jobs: jobs", "jobs: .");
    let repo = repo.committed();
    repo.write("mkdocs.yaml", "site_name: Docs\n");
    assert_unchanged(&repo);
}
