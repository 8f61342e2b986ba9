use super::*;

fn range(name: &str, limits: &str) -> String {
    object("v1", "LimitRange", name, &format!("spec: {{limits: [{{{limits}}}]}}"))
}

fn quota(spec: &str) -> String {
    object("v1", "ResourceQuota", "budget", &format!("spec: {{{spec}}}"))
}

fn findings(resources: &str, objects: &[String]) -> Vec<String> {
    cluster(&[job("a", "", &format!("resources: {{{resources}}}"))], objects).findings()
}

#[test]
fn each_bound_of_a_limit_range_is_inclusive() {
    for (limits, within, beyond) in [
        ("type: Container, min: {cpu: 1}", "requests: {cpu: 1}", "requests: {cpu: 999m}"),
        ("type: Container, max: {cpu: 2}", "requests: {cpu: 2}", "requests: {cpu: 2001m}"),
        ("type: Container, default: {cpu: 2}", "limits: {cpu: 3}", "requests: {cpu: 3}"),
        (
            "type: Container, default: {cpu: 2}, maxLimitRequestRatio: {cpu: 2}",
            "requests: {cpu: 1}",
            "requests: {cpu: 999m}",
        ),
        ("type: Pod, max: {memory: 1Gi}", "limits: {memory: 1Gi}", "requests: {memory: 1Mi}"),
    ] {
        assert_eq!(findings(within, &[range("r", limits)]), NOTHING, "{limits}");
        assert_eq!(findings(beyond, &[range("r", limits)]), ["jobs/a.yaml:2 error outside-limit-range"], "{limits}");
    }
}

#[test]
fn ranges_that_disagree_on_a_default_prove_no_error() {
    let ranges = [range("a", "type: Container, default: {cpu: 1}"), range("b", "type: Container, default: {cpu: 4}")];
    assert_eq!(findings("requests: {cpu: 2}", &ranges), ["jobs/a.yaml:2 warning outside-limit-range"]);
}

#[test]
fn a_quota_counts_the_defaults_of_decorations_containers() {
    let objects = [quota("hard: {cpu: 4}"), range("r", "type: Container, defaultRequest: {cpu: 1}")];
    assert_eq!(findings("requests: {cpu: 3}", &objects), NOTHING);
    assert_eq!(findings("requests: {cpu: 3001m}", &objects), ["jobs/a.yaml:2 error larger-than-quota"]);
}

#[test]
fn decoration_is_blamed_once_and_each_job_for_its_own_container() {
    let jobs = [job("a", "", "resources: {limits: {cpu: 1}}"), job("b", "", "resources: {requests: {cpu: 1}}")];
    let found = cluster(&jobs, &[quota("hard: {limits.cpu: 4}")]).findings();
    assert_eq!(found, ["cluster/a.yaml:1 error quota-needs-resources", "jobs/a.yaml:3 error quota-needs-resources"]);
}

#[test]
fn a_quota_counts_only_the_pods_of_its_scope_and_namespace() {
    let refused = ["cluster/a.yaml:1 error larger-than-quota"];
    assert_eq!(findings("", &[quota("hard: {pods: 0}, scopes: [BestEffort]")]), refused);
    assert_eq!(findings("requests: {cpu: 1}", &[quota("hard: {pods: 0}, scopes: [BestEffort]")]), NOTHING);
    assert_eq!(findings("", &[quota("hard: {pods: 0}, scopes: [Terminating]")]), NOTHING);
    assert_eq!(
        findings("", &[object("v1", "ResourceQuota", "q, namespace: prow", "spec: {hard: {pods: 0}}")]),
        NOTHING
    );
    let of_class = quota(
        "hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [low]}]}",
    );
    let jobs = |class: &str| [job("a", &format!("priorityClassName: {class}"), "")];
    assert_eq!(cluster(&jobs("low"), std::slice::from_ref(&of_class)).findings(), refused);
    assert_eq!(cluster(&jobs("high"), &[of_class]).findings(), NOTHING);
}

#[test]
fn a_kustomizations_patch_counts_whatever_its_file_is_called() {
    let patched = |patches: &str, name: &str, base: String, patch: String| {
        let repo = cluster(&[job("a", "", "resources: {requests: {cpu: 4, memory: 2Gi}}")], &[base]);
        repo.write(format!("cluster/{name}"), patch);
        repo.write("cluster/kustomization.yaml", format!("resources: [a.yaml]\npatches: [{patches}]\n"));
        repo
    };
    let at_most = |cpu: u32| range("r", &format!("type: Container, max: {{cpu: {cpu}}}"));
    for name in ["0.yaml", "z.yaml"] {
        let merged = |base, patch| patched(&format!("{{path: {name}}}"), name, base, patch).findings();
        assert_eq!(merged(at_most(8), at_most(2)), ["jobs/a.yaml:2 error outside-limit-range"]);
        assert_eq!(merged(at_most(2), at_most(8)), NOTHING);
        let hard = |amounts: &str| quota(&format!("hard: {{{amounts}}}"));
        let base =
            || range("r", "type: Container, defaultRequest: {cpu: 1m, memory: 1Mi}") + &hard("cpu: 2, memory: 1Gi");
        assert_eq!(merged(base(), hard("cpu: 8")), ["jobs/a.yaml:2 error larger-than-quota"]);
        assert_eq!(merged(base(), hard("cpu: 8, memory: null")), NOTHING);
    }
    let inline = serde_json::json!({"patch": range("other", "type: Pod") + &at_most(2)}).to_string();
    let second = patched(&inline, "notes.txt", at_most(8), String::new());
    assert_eq!(second.findings(), ["jobs/a.yaml:2 error outside-limit-range"]);
    let raise = "[{op: replace, path: /spec/limits/0/max/cpu, value: 8}]";
    let aimed_at =
        |target: &str| patched(&format!("{{path: p.json, target: {target}}}"), "p.json", at_most(2), raise.into());
    let unfollowed = aimed_at("{kind: LimitRange}");
    assert_eq!(unfollowed.findings(), NOTHING);
    assert!(unfollowed.run(&["check", "--notes"]).stdout.contains("the LimitRange is skipped"));
    assert_eq!(aimed_at("{kind: LimitRange, name: other}").findings(), ["jobs/a.yaml:2 error outside-limit-range"]);
}

#[test]
fn a_components_patch_counts_too() {
    let at_most = |cpu: u32| range("r", &format!("type: Container, max: {{cpu: {cpu}}}"));
    let repo = cluster(&[job("a", "", "resources: {requests: {cpu: 4}}")], &[at_most(8)]);
    repo.write("cluster/kustomization.yaml", "resources: [a.yaml]\ncomponents: [../small]\n");
    repo.write("small/kustomization.yaml", "kind: Component\npatches: [{path: p.yaml}]\n");
    repo.write("small/p.yaml", at_most(2));
    assert_eq!(repo.findings(), ["jobs/a.yaml:2 error outside-limit-range"]);
}
