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
        (new, "ExternalSecret", "spec: {dataFrom: [{}], target: {template: {data: {other: a}}}}", true),
        (new, "ExternalSecret", "spec: {data: [{secretKey: token}], target: {template: {type: Opaque}}}", false),
        (
            new,
            "ExternalSecret",
            "spec: {dataFrom: [{}], target: {template: {mergePolicy: Merge, data: {a: b}}}}",
            false,
        ),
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
fn the_updater_must_write_the_key_to_the_pods_cluster_and_namespace() {
    let (here, elsewhere, keyless) = ("clusters: {default: [test-pods]}", "missing-config-map", "missing-data-key");
    for (glob, entry, expected) in [
        ("run.sh", here, None),
        ("run.sh", "cluster_groups: [all]", None),
        ("run.sh", "gzip: false", Some(elsewhere)),
        ("run.sh", "clusters: {other: [test-pods]}", Some(elsewhere)),
        ("run.sh", &format!("{here}, key: other"), Some(keyless)),
        ("jobs/*.yaml", here, Some(keyless)),
        ("of-another-repository/*", here, None),
    ] {
        let repo = Repo::with_jobs(&format!("periodics:\n{}", job("a", "", &reads("configMap", "scripts", "run.sh"))));
        repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
        repo.write("run.sh", "make\n");
        let groups = "cluster_groups: {all: {clusters: [default], namespaces: [test-pods]}}";
        let maps = format!("maps: {{'{glob}': {{name: scripts, {entry}}}}}");
        repo.write("plugins.yaml", format!("config_updater: {{{groups}, {maps}}}\n"));
        let about_the_job = || Vec::from_iter(repo.findings().into_iter().filter(|it| it.starts_with("jobs/a.yaml:2")));
        let expected = Vec::from_iter(expected.map(|rule| format!("jobs/a.yaml:2 warning {rule}")));
        assert_eq!(about_the_job(), expected, "{glob}: {entry}");
        repo.append("plimsoll.yaml", CLUSTER);
        repo.write("cluster/a.yaml", object("v1", "ConfigMap", "scripts", ""));
        assert_eq!(about_the_job(), NOTHING, "{glob}: {entry}");
    }
}

#[test]
fn a_file_that_a_pod_opens_must_be_in_its_volume() {
    let secret = object("v1", "Secret", "s", "stringData: {token: a}");
    for (source, sub_path, is_missing) in [
        ("", "token", false),
        ("", "other", true),
        ("optional: true", "other", false),
        ("items: [{key: token, path: in/here}]", "in/here", false),
        ("items: [{key: token, path: in/here}]", "token", true),
    ] {
        let volumes = format!("volumes: [{{name: v, secret: {{secretName: s, {source}}}}}]");
        let mounts = format!("volumeMounts: [{{name: v, mountPath: /v, subPath: {sub_path}}}]");
        let found = cluster(&[job("a", &volumes, &mounts)], &[uploader(), secret.clone()]).findings();
        assert_eq!(found, Vec::from_iter(is_missing.then_some("jobs/a.yaml:2 warning missing-mounted-file")));
    }
    let repo = cluster(&[job("a", "", "")], &[object("v1", "Secret", "gcs-credentials", "stringData: {key.json: a}")]);
    assert_eq!(repo.findings(), ["config.yaml:16 warning missing-mounted-file"]);
    repo.replace("cluster/a.yaml", "key.json", "service-account.json");
    assert_eq!(repo.findings(), NOTHING);
}

#[test]
fn a_disabled_cluster_is_one_finding_unless_its_jobs_fail_over() {
    let repo = cluster(&[job("a, cluster: arm", "", "")], &[]);
    repo.append("config.yaml", "disabled_clusters: [arm, idle]\n");
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 warning disabled-cluster"]);
    repo.append("config.yaml", "scheduler: {enabled: true, failover: {mappings: {arm: default}}}\n");
    assert_eq!(repo.findings(), NOTHING);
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
