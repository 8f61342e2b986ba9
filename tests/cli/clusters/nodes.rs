use super::*;

fn on_node(taints: &str, spec: &str, container: &str) -> Vec<String> {
    let fields = format!("spec: {{taints: [{taints}]}}, status: {{allocatable: {{cpu: 8, memory: 32Gi}}}}");
    let node = object("v1", "Node", "one, labels: {pool: ci, cores: '8'}", &fields);
    let findings = cluster(&[job("a", spec, container)], &[node]).findings();
    findings.iter().map(|finding| finding.replace("jobs/a.yaml:2 warning ", "")).collect()
}

#[test]
fn affinity_follows_each_operator() {
    for (term, matches) in [
        ("matchExpressions: [{key: pool, operator: NotIn, values: [ci]}]", false),
        ("matchExpressions: [{key: zone, operator: NotIn, values: [a]}]", true),
        ("matchExpressions: [{key: cores, operator: Gt, values: ['7']}]", true),
        ("matchExpressions: [{key: cores, operator: Gt, values: ['8']}]", false),
        ("matchExpressions: [{key: pool, operator: Exists}, {key: cores, operator: DoesNotExist}]", false),
        ("matchFields: [{key: metadata.name, operator: In, values: [one]}]", true),
        ("matchFields: [{key: metadata.name, operator: In, values: [two]}]", false),
    ] {
        let required = format!("requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{{{term}}}]}}");
        let found = on_node("", &format!("affinity: {{nodeAffinity: {{{required}}}}}"), "");
        assert_eq!(found, Vec::from_iter((!matches).then_some("no-matching-node")), "{term}");
    }
}

#[test]
fn names_and_labels_must_exist_apart_from_the_kubelets_own() {
    assert_eq!(on_node("", "nodeName: two", ""), ["no-matching-node"]);
    assert_eq!(on_node("", "nodeName: one", ""), NOTHING);
    assert_eq!(on_node("", "nodeSelector: {pool: gpu}", ""), ["no-matching-node"]);
    assert_eq!(on_node("", "nodeSelector: {kubernetes.io/os: linux}", ""), NOTHING);
}

#[test]
fn a_toleration_must_cover_key_value_and_effect() {
    for (toleration, tolerates) in [
        ("key: dedicated, value: ci", true),
        ("operator: Exists", true),
        ("key: dedicated", false),
        ("key: dedicated, value: ci, effect: NoExecute", false),
        ("key: other, operator: Exists", false),
    ] {
        let found =
            on_node("{key: dedicated, value: ci, effect: NoSchedule}", &format!("tolerations: [{{{toleration}}}]"), "");
        assert_eq!(found, Vec::from_iter((!tolerates).then_some("untolerated-taint")), "{toleration}");
    }
    let harmless = "{key: a, effect: PreferNoSchedule}, {key: node.kubernetes.io/not-ready, effect: NoSchedule}";
    assert_eq!(on_node(harmless, "", ""), NOTHING);
}

#[test]
fn a_sidecar_adds_to_the_other_containers() {
    let cpu = |cores: u8| format!("resources: {{requests: {{cpu: {cores}}}}}");
    let sidecar =
        format!("initContainers: [{{name: i, image: 'registry.example/i:v1', restartPolicy: Always, {}}}]", cpu(5));
    assert_eq!(on_node("", &sidecar, &cpu(3)), NOTHING);
    assert_eq!(on_node("", &sidecar, &cpu(4)), ["larger-than-any-node"]);
}

#[test]
fn an_extended_resource_must_be_on_the_node() {
    assert_eq!(on_node("", "", "resources: {limits: {gpu.example/card: 1}}"), ["larger-than-any-node"]);
    assert_eq!(on_node("", "", "resources: {limits: {cpu: 8, ephemeral-storage: 1Ti}}"), NOTHING);
}
