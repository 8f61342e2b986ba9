use super::*;

fn needs_account() -> Repo {
    cluster(&[job("a", "serviceAccountName: absent", "")], &[object("v1", "ServiceAccount", "present", "")])
}

#[test]
fn a_broken_manifest_is_a_finding_that_proves_nothing_and_stops_no_other_command() {
    let repo = needs_account();
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 error missing-service-account"]);
    repo.write("cluster/b.yaml", "kind: [\n");
    assert_eq!(repo.findings(), ["cluster/b.yaml:1 error invalid-manifest"]);
    repo.run(&["jobs"]).expect_status(0);
}

#[test]
fn a_bad_value_puts_only_its_own_kind_in_doubt() {
    let repo = needs_account();
    repo.write("cluster/b.yaml", object("v1", "Node", "one", "status: {allocatable: {cpu: lots}}"));
    assert_eq!(
        repo.findings(),
        ["cluster/b.yaml:1 error invalid-manifest", "jobs/a.yaml:2 error missing-service-account"]
    );
}

#[test]
fn a_missing_path_is_reported_where_it_is_named() {
    let repo = needs_account();
    repo.replace("plimsoll.yaml", "[cluster]", "[cluster, gone]");
    repo.append("plimsoll.yaml", "cluster_status: gone.json\n");
    assert_eq!(repo.findings(), ["plimsoll.yaml:5 error invalid-manifest", "plimsoll.yaml:6 error invalid-manifest"]);
}

#[test]
fn json_and_typed_lists_are_read_and_other_yaml_is_skipped() {
    let repo = needs_account();
    repo.write("cluster/values.yaml", "replicas: 3\n---\n- a\n---\n");
    let list = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"ServiceAccountList\",\n\t\"items\": [{\"metadata\": {\"name\": \"absent\"}}]\n}";
    repo.write("cluster/export.json", list);
    assert_eq!(repo.findings(), NOTHING);
}

#[test]
fn the_service_cluster_does_not_get_the_files_of_jobs_or_build_clusters() {
    let repo = needs_account();
    repo.append("plimsoll.yaml", "manifests: [.]\n");
    repo.write("cluster/a.yaml", object("shipwright.io/v1beta1", "BuildRun", "run", "spec: {}"));
    repo.write("jobs/b.yaml", "periodics: [\n");
    assert_eq!(repo.findings(), ["jobs/b.yaml:1 error yaml-syntax"]);
}

#[test]
fn a_secret_in_the_wrong_place_is_not_shown_either() {
    for (file, text) in [
        ("jobs/b.yaml", "presets: []\n---\nstringData: {token: hunter2}\nkind: Secret\n"),
        ("jobs/b.yaml", r#"{"kind": "Secret", "data": {"token": "hunter2"}}"#),
        ("cluster/kustomization.yaml", "secretGenerator:\n- literals: [token=hunter2\n"),
    ] {
        let repo = needs_account();
        repo.write(file, text);
        let shown = repo.run(&["check"]).stdout;
        assert!(shown.contains(file) && !shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn no_output_shows_a_value_of_a_secret() {
    let secret = |rest: &str| format!("apiVersion: v1\nkind: Secret\nstringData: {{token: hunter2}}\n{rest}\n");
    let container = "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: tokn}}}]";
    for text in [
        secret("metadata: {name: s}"),
        secret("metadata: hunter2"),
        secret("data: {a: 'hunter2"),
        secret("data: {a: *hunter2}"),
        secret("data: {a: !!int hunter2}"),
        "{apiVersion: v1, kind: List, items: [{kind: Secret, metadata: {name: [s]}, data: {a: hunter2}}]}".to_owned(),
    ] {
        let repo = cluster(&[job("a", "", container)], std::slice::from_ref(&text));
        assert!(repo.run(&["check"]).stdout.contains("cluster/a.yaml"), "{text}");
        for command in [&["check"][..], &["check", "--format", "json"], &["report", "--format", "html"]] {
            let run = repo.run(command);
            assert!(!(run.stdout + &run.stderr).contains("hunter2"), "{command:?} on {text}");
        }
    }
}
