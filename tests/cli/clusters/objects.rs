use super::*;

fn reads(kind: &str, name: &str, key: &str) -> String {
    format!("env: [{{name: A, valueFrom: {{{kind}KeyRef: {{name: {name}, key: {key}}}}}}}]")
}

fn uploader() -> String {
    object("v1", "Secret", "gcs-credentials", "")
}

#[test]
fn a_secret_that_many_jobs_miss_is_a_finding_for_each_and_one_entry() {
    let jobs: Vec<_> = (0..6).map(|number| job(&format!("j{number}"), "", &reads("secret", "gone", "k"))).collect();
    let repo = cluster(&jobs, &[uploader()]);
    assert_eq!(
        repo.findings(),
        Vec::from_iter((2..8).map(|line| format!("jobs/a.yaml:{line} warning missing-secret")))
    );
    let text = repo.run(&["check"]).stdout;
    assert!(text.matches("[missing-secret]").count() == 1 && text.contains("the same in 5 more places"), "{text}");
}

#[test]
fn the_secrets_of_decoration_count() {
    let repo = cluster(&[job("a", "", ""), job("b", "", "")], &[object("v1", "Secret", "other", "")]);
    assert_eq!(repo.findings(), ["config.yaml:16 warning missing-secret"]);
}

#[test]
fn keys_are_known_only_where_the_manifest_tells_them_all() {
    let (old, new) = ("kubernetes-client.io/v1", "external-secrets.io/v1beta1");
    for (api_version, kind, fields, is_missing) in [
        ("v1", "Secret", "data: {other: YQ==}", true),
        ("v1", "Secret", "stringData: {token: a}", false),
        ("v1", "Secret", "", false),
        (old, "ExternalSecret", "spec: {data: [{key: token, name: other}]}", true),
        (old, "ExternalSecret", "spec: {data: [{key: remote, name: token}]}", false),
        (old, "ExternalSecret", "spec: {data: [{key: remote, name: other}], dataFrom: [all]}", false),
        (new, "ExternalSecret", "spec: {data: [{secretKey: other}]}", true),
        (new, "ExternalSecret", "spec: {data: [{secretKey: other}], target: {template: {data: {token: a}}}}", false),
        ("bitnami.com/v1alpha1", "SealedSecret", "spec: {encryptedData: {other: a}}", true),
    ] {
        let repo = cluster(
            &[job("a", "", &reads("secret", "s", "\n    token"))],
            &[uploader(), object(api_version, kind, "s", fields)],
        );
        assert_eq!(
            repo.findings(),
            Vec::from_iter(is_missing.then_some("jobs/a.yaml:3 warning missing-data-key")),
            "{fields}"
        );
    }
}

#[test]
fn config_maps_of_the_updater_and_of_kubernetes_need_no_manifest() {
    let jobs =
        [job("a", "", &reads("configMap", "scripts", "k")), job("b", "", &reads("configMap", "kube-root-ca.crt", "k"))];
    let repo = cluster(&jobs, &[object("v1", "ConfigMap", "other", "")]);
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 warning missing-config-map"]);
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    repo.write("plugins.yaml", "config_updater: {maps: {k: {name: scripts, clusters: {default: [test-pods]}}}}\n");
    assert!(!repo.findings().concat().contains("missing-config-map"));
}

#[test]
fn built_in_priority_classes_need_no_manifest() {
    let jobs =
        ["low", "system-node-critical", "high"].map(|class| job(class, &format!("priorityClassName: {class}"), ""));
    let repo = cluster(&jobs, &[object("scheduling.k8s.io/v1", "PriorityClass", "low", "value: 1")]);
    assert_eq!(repo.findings(), ["jobs/a.yaml:4 error missing-priority-class"]);
}

#[test]
fn an_alias_must_be_listed_unless_the_scheduler_sends_its_jobs_elsewhere() {
    let repo = cluster(&[job("a, cluster: arm", "", ""), job("b, cluster: arm", "", "")], &[]);
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 error unknown-cluster", "jobs/a.yaml:3 error unknown-cluster"]);
    repo.append("config.yaml", "scheduler: {enabled: true, failover: {mappings: {arm: default}}}\n");
    assert_eq!(repo.findings(), NOTHING);
}

#[test]
fn a_bad_status_matters_only_for_a_cluster_with_jobs() {
    let repo = cluster(&[job("a", "", "")], &[]);
    repo.append("plimsoll.yaml", "cluster_status: status.json\n");
    repo.write("status.json", r#"{"default": "Reachable", "idle": "Error"}"#);
    assert_eq!(repo.findings(), NOTHING);
    repo.replace("status.json", "Reachable", "No-Manager");
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 warning unreachable-cluster"]);
    repo.write("status.json", "[]");
    assert_eq!(repo.findings(), ["plimsoll.yaml:6 error invalid-manifest"]);
}
