//! Tolerations, affinity, topology spread and the like.

use k8s_openapi::api::core::v1::{
    Affinity, NodeAffinity, NodeSelectorRequirement, NodeSelectorTerm, PodAffinityTerm, Toleration,
    TopologySpreadConstraint, WeightedPodAffinityTerm,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::report::repeats;
use super::{At, Pod, Report, ViolationKind, items, names, text};
use crate::syntax::kube::spec::PodSpec;

pub const EFFECTS: &[&str] = &["NoSchedule", "PreferNoSchedule", "NoExecute"];
pub const TOLERATION_OPERATORS: &[&str] = &["Equal", "Exists"];
pub const NODE_OPERATORS: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

type HasLabel<'a> = &'a dyn Fn(&str) -> bool;

pub fn check(report: &mut Report, pod: &Pod, has_label: HasLabel) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    check_labels(report, at.key("nodeSelector"), spec.node_selector.iter().flatten());
    for toleration in &pod.tolerations {
        check_toleration(report, toleration.at(), toleration.value);
    }
    if let Some(affinity) = pod.affinity {
        check_affinity(report, affinity.at(), affinity.value, has_label);
    }
    let list = at.key("topologySpreadConstraints");
    let constraints = list.each(&spec.topology_spread_constraints);
    constraints.clone().for_each(|(at, constraint)| check_spread(report, at, constraint, has_label));
    for ((first, _), (again, constraint)) in repeats(constraints, |&(_, c)| (&c.topology_key, &c.when_unsatisfiable)) {
        let (key, action) = (&constraint.topology_key, &constraint.when_unsatisfiable);
        report.refuse(again, format!("two constraints spread over `{key}` with `{action}`")).against(first);
    }
    check_gates(report, at, spec);
    check_priority(report, at, spec);
}

fn check_gates(report: &mut Report, at: At, spec: &PodSpec) {
    let list = at.key("schedulingGates");
    let gates = list.each(&spec.scheduling_gates).map(|(at, gate)| (at, gate.name.as_str()));
    gates.clone().for_each(|(at, name)| report.valid(at.key("name"), "gate name", name, names::qualified_name));
    report.unique("name", "scheduling gate", gates);
    let gated = !items(&spec.scheduling_gates).is_empty();
    report.at_most_one(at, &[("schedulingGates", gated), ("nodeName", !text(&spec.node_name).is_empty())]);
}

fn check_priority(report: &mut Report, at: At, spec: &PodSpec) {
    report.one_of_if_present(at.key("preemptionPolicy"), &spec.preemption_policy, &["PreemptLowerPriority", "Never"]);
    if !text(&spec.priority_class_name).is_empty() {
        return;
    }
    let unusual = [
        ("priority", spec.priority.is_some_and(|priority| priority != 0)),
        ("preemptionPolicy", text(&spec.preemption_policy) == "Never"),
    ];
    for (field, _) in unusual.into_iter().filter(|(_, set)| *set) {
        report
            .refuse(at.key(field), format!("`{field}` must equal that of the cluster's default PriorityClass"))
            .fault(ViolationKind::DependsOnCluster)
            .help("name a class in `priorityClassName` instead");
    }
}

fn check_labels<'a>(report: &mut Report, at: At, labels: impl Iterator<Item = (&'a String, &'a String)>) {
    for (key, value) in labels {
        report.valid(at.key(key), "label key", key, names::qualified_name);
        report.valid_if_set(at.key(key), "label value", value, names::label_value);
    }
}

pub fn check_toleration(report: &mut Report, at: At, toleration: &Toleration) {
    let (key, value, effect) = (text(&toleration.key), text(&toleration.value), text(&toleration.effect));
    report.valid_if_set(at.key("key"), "taint key", key, names::qualified_name);
    report.one_of_or_default(at.key("effect"), &toleration.effect, EFFECTS);
    match text(&toleration.operator) {
        "Exists" if value.is_empty() => {}
        "Exists" => {
            report
                .refuse(at.key("value"), format!("a toleration with the operator `Exists` has the value `{value}`"))
                .against(at.key("operator"))
                .help("remove the value, or use `Equal`");
        }
        "" | "Equal" | "Gt" | "Lt" if key.is_empty() => {
            report
                .refuse(at, "a toleration has no `key`")
                .help("add one, or match every taint with `operator: Exists`");
        }
        "" | "Equal" => report.valid_if_set(at.key("value"), "taint value", value, names::label_value),
        "Gt" | "Lt" => report.gated(at.key("operator"), "comparing a taint", "TaintTolerationComparisonOperators"),
        other => report.one_of(at.key("operator"), other, TOLERATION_OPERATORS),
    }
    if toleration.toleration_seconds.is_some() && matches!(effect, "" | "NoSchedule" | "PreferNoSchedule") {
        report
            .refuse(at.key("tolerationSeconds"), "`tolerationSeconds` is only allowed with the effect `NoExecute`")
            .help("remove it, or set `effect: NoExecute`");
    }
}

fn check_affinity(report: &mut Report, at: At, affinity: &Affinity, has_label: HasLabel) {
    if let Some(node) = &affinity.node_affinity {
        check_node_affinity(report, at.key("nodeAffinity"), node);
    }
    let mut check_terms = |at: At, required: &Option<Vec<_>>, preferred: &Option<Vec<WeightedPodAffinityTerm>>| {
        at.key(REQUIRED).each(required).for_each(|(at, term)| check_pod_term(report, at, term, has_label));
        for (at, weighted) in at.key(PREFERRED).each(preferred) {
            report.in_range(at.key("weight"), Some(weighted.weight), 1..=100);
            check_pod_term(report, at.key("podAffinityTerm"), &weighted.pod_affinity_term, has_label);
        }
    };
    if let Some(near) = &affinity.pod_affinity {
        let required = &near.required_during_scheduling_ignored_during_execution;
        check_terms(at.key("podAffinity"), required, &near.preferred_during_scheduling_ignored_during_execution);
    }
    if let Some(away) = &affinity.pod_anti_affinity {
        let required = &away.required_during_scheduling_ignored_during_execution;
        check_terms(at.key("podAntiAffinity"), required, &away.preferred_during_scheduling_ignored_during_execution);
    }
}

fn check_node_affinity(report: &mut Report, at: At, affinity: &NodeAffinity) {
    if let Some(selector) = &affinity.required_during_scheduling_ignored_during_execution {
        let required = at.key(REQUIRED);
        let terms = required.key("nodeSelectorTerms");
        if selector.node_selector_terms.is_empty() {
            report.missing(terms);
        }
        for (index, term) in selector.node_selector_terms.iter().enumerate() {
            let at = terms.index(index);
            check_node_term(report, at, term);
            for (at, expression) in at.key("matchExpressions").each(&term.match_expressions) {
                check_label_values(report, at, &expression.values);
            }
        }
    }
    for (at, preferred) in at.key(PREFERRED).each(&affinity.preferred_during_scheduling_ignored_during_execution) {
        report.in_range(at.key("weight"), Some(preferred.weight), 1..=100);
        check_node_term(report, at.key("preference"), &preferred.preference);
    }
}

fn check_node_term(report: &mut Report, at: At, term: &NodeSelectorTerm) {
    for (at, NodeSelectorRequirement { key, operator, values }) in
        at.key("matchExpressions").each(&term.match_expressions)
    {
        check_expression(report, at, key, operator, values, NODE_OPERATORS);
    }
    for (at, field) in at.key("matchFields").each(&term.match_fields) {
        report.one_of(at.key("key"), &field.key, &["metadata.name"]);
        report.one_of(at.key("operator"), &field.operator, &["In", "NotIn"]);
        match items(&field.values) {
            [name] => report.valid(at.key("values").index(0), "node name", name, names::dns_subdomain),
            _ => drop(report.refuse(at.key("values"), "an entry of `matchFields` takes exactly one value")),
        }
    }
}

fn check_expression(
    report: &mut Report,
    at: At,
    key: &str,
    operator: &str,
    values: &Option<Vec<String>>,
    operators: &[&str],
) {
    report.valid(at.key("key"), "label key", key, names::qualified_name);
    report.one_of(at.key("operator"), operator, operators);
    let wanted = match (operator, items(values).len()) {
        ("In" | "NotIn", 0) => "needs at least one value",
        ("Exists" | "DoesNotExist", 1..) => "takes no values",
        ("Gt" | "Lt", 0 | 2..) if operators.contains(&operator) => "takes exactly one value",
        _ => return,
    };
    report.refuse(at.key("operator"), format!("the operator `{operator}` {wanted}")).help("change it, or `values`");
}

fn check_label_values(report: &mut Report, expression: At, values: &Option<Vec<String>>) {
    for (at, value) in expression.key("values").each(values) {
        report.valid_if_set(at, "label value", value, names::label_value);
    }
}

pub fn check_selector(report: &mut Report, at: At, selector: &Option<LabelSelector>) {
    let Some(selector) = selector else { return };
    check_labels(report, at.key("matchLabels"), selector.match_labels.iter().flatten());
    for (at, expression) in at.key("matchExpressions").each(&selector.match_expressions) {
        let operators = ["In", "NotIn", "Exists", "DoesNotExist"];
        check_expression(report, at, &expression.key, &expression.operator, &expression.values, &operators);
        check_label_values(report, at, &expression.values);
    }
}

fn check_pod_term(report: &mut Report, at: At, term: &PodAffinityTerm, has_label: HasLabel) {
    report.valid(at.key("topologyKey"), "label key", &term.topology_key, names::qualified_name);
    check_selector(report, at.key("labelSelector"), &term.label_selector);
    check_selector(report, at.key("namespaceSelector"), &term.namespace_selector);
    for (at, namespace) in at.key("namespaces").each(&term.namespaces) {
        report.valid(at, "namespace", namespace, names::dns_label);
    }
    check_match_keys(report, at, &term.match_label_keys, &term.label_selector, has_label);
    for (at, key) in at.key("mismatchLabelKeys").each(&term.mismatch_label_keys) {
        check_label_key(report, at, key, &term.label_selector);
        if items(&term.match_label_keys).contains(key) {
            report.refuse(at, format!("`{key}` is in both `matchLabelKeys` and `mismatchLabelKeys`"));
        }
    }
}

fn check_label_key(report: &mut Report, at: At, key: &str, selector: &Option<LabelSelector>) {
    report.valid(at, "label key", key, names::qualified_name);
    if selector.is_none() {
        report.refuse(at, format!("`{}` needs a `labelSelector` next to it", at.field()));
    }
}

/// The API server adds each key that the pod has a label for to the selector, and then looks for repeats.
fn check_match_keys(
    report: &mut Report,
    term: At,
    keys: &Option<Vec<String>>,
    selector: &Option<LabelSelector>,
    has_label: HasLabel,
) {
    for (at, key) in term.key("matchLabelKeys").each(keys) {
        check_label_key(report, at, key, selector);
        let Some(selector) = selector else { continue };
        let in_labels = selector.match_labels.iter().filter(|labels| labels.contains_key(key)).count();
        let in_expressions = items(&selector.match_expressions).iter().filter(|entry| entry.key == *key).count();
        let added = items(keys).iter().filter(|other| *other == key && has_label(key)).count();
        if in_labels + in_expressions + added > 1 {
            report.refuse(at, format!("`{key}` is selected twice, counting `matchLabelKeys` and `labelSelector`"));
        }
    }
}

fn check_spread(report: &mut Report, at: At, spread: &TopologySpreadConstraint, has_label: HasLabel) {
    report.in_range(at.key("maxSkew"), Some(spread.max_skew), 1..=i64::MAX);
    report.required(at.key("topologyKey"), &spread.topology_key);
    report.one_of(at.key("whenUnsatisfiable"), &spread.when_unsatisfiable, &["DoNotSchedule", "ScheduleAnyway"]);
    report.in_range(at.key("minDomains"), spread.min_domains, 1..=i64::MAX);
    if spread.min_domains.is_some() && spread.when_unsatisfiable == "ScheduleAnyway" {
        report
            .refuse(at.key("minDomains"), "`minDomains` is only allowed with `whenUnsatisfiable: DoNotSchedule`")
            .against(at.key("whenUnsatisfiable"));
    }
    report.one_of_if_present(at.key("nodeAffinityPolicy"), &spread.node_affinity_policy, &["Honor", "Ignore"]);
    report.one_of_if_present(at.key("nodeTaintsPolicy"), &spread.node_taints_policy, &["Honor", "Ignore"]);
    check_selector(report, at.key("labelSelector"), &spread.label_selector);
    check_match_keys(report, at, &spread.match_label_keys, &spread.label_selector, has_label);
}
