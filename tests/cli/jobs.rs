use serde_json::{Value, json};

use crate::support::{Repo, periodic};

fn rows(repo: &Repo, filters: &[&str]) -> Vec<Value> {
    let run = repo.run(&[&["jobs", "--format", "jsonl"], filters].concat()).expect_status(0);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn jobs_get_presets_and_defaults() {
    let own = "labels: {preset-cache: 'true'}\ndecoration_config: {timeout: 90m}";
    let presets = "presets:\n- labels: {preset-cache: 'true'}\n  env: [{name: CACHE, value: /cache}]\n";
    let repo = Repo::with_jobs(&format!("{presets}periodics:\n{}", periodic("nightly", own)));
    let row = &rows(&repo, &[])[0];
    assert_eq!((&row["type"], &row["file"]), (&json!("periodic"), &json!("jobs/a.yaml")));
    let job = &row["job"];
    assert_eq!((&job["cluster"], &job["namespace"]), (&json!("default"), &json!("test-pods")));
    assert_eq!(job["spec"]["containers"][0]["env"], json!([{"name": "CACHE", "value": "/cache"}]));
    assert_eq!(job["decoration_config"]["timeout"], "1h30m0s");
    assert_eq!(job["decoration_config"]["grace_period"], "15s");
}

#[test]
fn filters_narrow_the_list() {
    let tools = "extra_refs: [{org: example-org, repo: tools, base_ref: main}]";
    let repo =
        Repo::with_jobs(&format!("periodics:\n{}{}", periodic("e2e-a", tools), periodic("e2e-b", "cluster: arm")));
    let names = |filters| rows(&repo, filters).iter().map(|row| row["job"]["name"].clone()).collect::<Vec<_>>();
    assert_eq!(names(&["--name", "e2e-*"]), ["e2e-a", "e2e-b"]);
    assert_eq!(names(&["--repo", "example-org"]), ["e2e-a"]);
    assert_eq!(names(&["--cluster", "arm"]), ["e2e-b"]);
    assert!(names(&["--type", "presubmit"]).is_empty());
}

#[test]
fn only_what_prow_refuses_stops_the_listing() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "colour: red")));
    assert_eq!(rows(&repo, &[]).len(), 1);
    repo.replace("jobs/a.yaml", "1h", "1d");
    let run = repo.run(&["jobs"]).expect_status(1);
    assert!(run.stdout.is_empty() && run.stderr.contains("jobs/a.yaml:4"), "{run:?}");
}

#[test]
fn a_bad_gerrit_pattern_stops_every_command() {
    let repo = Repo::copy_of("examples/acme");
    repo.append("prow/config.yaml", "gerrit: {allowed_presubmit_trigger_re: '('}\n");
    assert!(repo.run(&["jobs"]).expect_status(1).stderr.contains("invalid-regex"));
}
