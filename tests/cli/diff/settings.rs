//! Changes to `config.yaml`, `plugins.yaml` and the project file.

use serde_json::json;

use super::{assert_says, assert_unchanged, diff, example};
use crate::support::Repo;

fn with_plugins(plugins: &str) -> Repo {
    let repo = Repo::with_jobs("");
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\nsupplemental: [more]\n");
    repo.write("plugins.yaml", plugins);
    repo.write("more/README.md", "");
    repo.committed()
}

#[test]
fn plugins_are_compared_for_each_repository() {
    let repo = example();
    repo.replace("prow/plugins.yaml", "verify-owners, wip]", "verify-owners, wip]\n    excluded_repos: [docs]");
    repo.replace("prow/plugins.yaml", "approve:\n", "approve:\n- repos: [acme/infra]\n  issue_required: true\n");
    let diff = diff(&repo);
    let [docs, infra] = &diff["plugins"].as_array().unwrap()[..] else { panic!("{diff}") };
    assert_eq!((&docs["repos"], docs["turned_off"].as_array().unwrap().len()), (&json!(["acme/docs"]), 7));
    assert_eq!(infra["fields"], json!([{"field": "approve.issue_required", "before": null, "after": true}]));
    assert_says(&repo, &["Changes outside the jobs since HEAD", "- trigger is turned off"]);
    jsonschema::validate(&repo.run(&["schema", "diff-output"]).json(), &diff).unwrap();
}

#[test]
fn an_entry_that_hides_another_is_a_change_and_a_hidden_one_is_not() {
    let (first, second) = ("- {repos: [acme], only_org_members: true}\n", "- {repos: [acme], trusted_org: guests}\n");
    let repo = with_plugins(&format!("triggers:\n{first}"));
    repo.append("plugins.yaml", second);
    assert_unchanged(&repo);
    repo.write("plugins.yaml", format!("triggers:\n{second}{first}"));
    assert_says(&repo, &["for 1 org", "- triggers.only_org_members: true", "+ triggers.trusted_org: guests"]);
}

#[test]
fn spelling_defaults_and_supplements_are_not_changes() {
    let repo = with_plugins("plugins:\n  acme: [hold, lgtm]\n");
    repo.append(
        "config.yaml",
        "tide:\n  sync_period: 2m\n  queries:\n  - {orgs: [a], labels: [x, z]}\n  - {orgs: [b]}\n",
    );
    let repo = repo.committed();
    repo.write("plugins.yaml", "blunderbuss: {request_count: 2, ignore_drafts: false}\n");
    repo.write("more/acme/_pluginconfig.yaml", "plugins:\n  acme: {plugins: [lgtm, hold]}\n");
    repo.replace("config.yaml", "sync_period: 2m", "Sync_Period: 120s\n  status_update_period: 2m");
    repo.replace("config.yaml", "  - {orgs: [a], labels: [x, z]}\n", "");
    repo.append("config.yaml", "log_level: info\n");
    repo.write("more/a/_prowconfig.yaml", "tide:\n  queries:\n  - {orgs: [a], labels: [z, x]}\n");
    assert_unchanged(&repo);
    repo.write("more/b/_pluginconfig.yaml", "bugzilla:\n  orgs:\n    b: {default: {main: {is_open: true}}}\n");
    repo.append("config.yaml", "sinker: {resync_period: 5m}\n");
    assert_says(&repo, &["+ bugzilla.orgs.b.default.main.is_open: true", "~ sinker.resync_period: 1h0m0s → 5m0s"]);
}

#[test]
fn an_empty_value_can_differ_from_none() {
    let repo = with_plugins("");
    repo.write("plugins.yaml", "owners: {labels_denylist: []}\n");
    repo.append("config.yaml", "in_repo_config:\n  allowed_clusters: {'*': []}\n");
    repo.append("config.yaml", "branch-protection:\n  orgs:\n    acme:\n");
    assert_says(
        &repo,
        &[
            "- owners.labels_denylist: lgtm",
            "+ in_repo_config.allowed_clusters.*: []",
            "+ branch-protection.orgs.acme: {}",
        ],
    );
}

#[test]
fn whatever_weakens_a_check_is_shown() {
    let repo = example();
    repo.replace("plimsoll.yaml", "<= 7 &&", "<= 70 &&");
    repo.append("plimsoll.yaml", "  except:\n  - {job: x, reason: later}\nrules: {long-job-name: off}\n");
    repo.replace("jobs/infra/infra.yaml", "prune-images", "prune-images # plimsoll: ignore[policy-violation] later");
    repo.write("plimsoll-baseline.json", r#"{"version": 2, "findings": []}"#);
    assert_says(
        &repo,
        &[
            r#"+ policies[owned-jobs].except[0]: {"job":"x","reason":"later"}"#,
            "+ rules.long-job-name: off",
            "+ ignore[policy-violation] at periodics[ci-infra-prune-images].name",
            "added file plimsoll-baseline.json",
        ],
    );
    assert_eq!(diff(&repo)["settings"]["project"][0]["field"], "policies[fits-a-node].require");
}
