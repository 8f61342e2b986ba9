//! Pods that no node of their cluster would take.

use crate::analysis::cluster::fit::{Needs, Obstacle, has_label};
use crate::analysis::cluster::size::{Side, Size};
use crate::analysis::cluster::{Placed, for_each_pod};
use crate::analysis::pod::Author;
use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Node, Object};

pub static FAMILY: Family =
    Family { rules: &[&NO_MATCHING_NODE, &UNTOLERATED_TAINT, &LARGER_THAN_ANY_NODE], checks: &[Check::Project(check)] };

static NO_MATCHING_NODE: Rule = Rule {
    name: "no-matching-node",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "No node in the cluster matches a pod's `nodeName`, `nodeSelector` (including its RuntimeClass's) and \
        required node affinity. Unless an autoscaler adds one, plank ends the job at `pod_unscheduled_timeout`. List \
        one Node for each pool that can scale up from zero.",
};

static UNTOLERATED_TAINT: Rule = Rule {
    name: "untolerated-taint",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Every node that a pod selects has a taint that the pod does not tolerate, so plank ends the job at \
        `pod_unscheduled_timeout`. A job's own tolerations, and those of its presets, replace those in the decoration \
        config's `scheduling_options`.",
};

static LARGER_THAN_ANY_NODE: Rule = Rule {
    name: "larger-than-any-node",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod requests more than any eligible node can allocate, so plank ends the job at \
        `pod_unscheduled_timeout`. Prow's sidecar and the RuntimeClass's overhead count, and a limit without a request \
        is also the request.",
};

const EFFECT: &str = "so the pod is never scheduled";

fn check(cx: &Context<'_>, out: &mut Findings) {
    for_each_pod(
        cx.analysis,
        |objects| objects.nodes.is_complete(),
        |placed| check_pod(placed, out.now_checking(placed.pod.job)),
    );
}

fn check_pod(placed: &Placed, out: &mut Findings) {
    let Placed { alias, objects, pod } = placed;
    if let Some(name) = pod.spec.node_name.as_deref().filter(|name| !name.is_empty()) {
        if objects.nodes.lacks("", name) {
            let message = format!("the cluster `{alias}` has no node `{name}`, so the pod never starts");
            out.add(&NO_MATCHING_NODE, pod.job.field_at("spec.nodeName"), message)
                .help("select nodes by their labels, with `nodeSelector`")
                .suggest(name, objects.nodes.names_in(""));
        }
        return;
    }
    let size = Size::in_cluster(placed);
    let needs = Needs::new(placed, &size);
    let obstacles: Option<Vec<_>> = objects.nodes.iter().map(|node| Some((needs.obstacle(node)?, node))).collect();
    let Some(obstacles) = obstacles else { return };
    match obstacles.iter().max_by_key(|(obstacle, _)| *obstacle) {
        Some((Obstacle::Selector, _)) => report_selector(placed, &needs, out),
        Some((Obstacle::Affinity, _)) => report_affinity(placed, &needs, out),
        Some((Obstacle::Taint(index), node)) => report_taint(placed, node, *index, out),
        Some((Obstacle::Resource(resource), _)) => {
            let usable = obstacles.iter().filter(|(obstacle, _)| matches!(obstacle, Obstacle::Resource(_)));
            report_size(placed, &size, &needs, resource, &usable.map(|(_, node)| *node).collect::<Vec<_>>(), out);
        }
        None => {}
    }
}

fn report_selector(placed: &Placed, needs: &Needs, out: &mut Findings) {
    let Placed { alias, objects, pod } = placed;
    if needs.labels.iter().any(|(key, value)| needs.labels.iter().any(|other| other.0 == *key && other.1 != *value)) {
        // The API server refuses such a pod, which another rule reports.
        return;
    }
    let own = pod.job.at.path("spec.nodeSelector");
    let unmet = needs.labels.iter().find(|(key, value)| !objects.nodes.iter().any(|node| has_label(node, key, value)));
    let Some((key, value)) = unmet else {
        let labels = quoted(needs.labels.iter().map(|(key, value)| format!("{key}={value}")));
        let at = if own.exists() { own } else { pod.job.field_at("spec.runtimeClassName") };
        out.add(&NO_MATCHING_NODE, at, format!("no node in `{alias}` has all of {labels}, {EFFECT}"))
            .help("each label is on some node, but no node has them all");
        return;
    };
    let of_class = placed.runtime_class().map(|class| class.at.path("scheduling.nodeSelector").entry(key));
    let at = of_class.filter(|at| at.exists()).unwrap_or_else(|| own.entry(key));
    out.add(&NO_MATCHING_NODE, at, format!("no node in `{alias}` has the label `{key}={value}`, {EFFECT}"))
        .help("correct the label, or list a Node from that pool in the cluster's manifests")
        .suggest(key, objects.nodes.iter().flat_map(|node| node.labels.keys()).map(String::as_str))
        .suggest(value, objects.nodes.iter().filter_map(|node| node.labels.get(*key)).map(String::as_str));
}

fn report_affinity(placed: &Placed, needs: &Needs, out: &mut Findings) {
    let Some(affinity) = placed.pod.affinity else { return };
    let at = placed.pod.place(affinity.origin).path("nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution");
    let selected = if needs.labels.is_empty() { "" } else { " that the pod selects" };
    out.add(&NO_MATCHING_NODE, at, format!("no node in `{}`{selected} matches this affinity, {EFFECT}", placed.alias))
        .help("correct its terms, or list a Node from that pool in the cluster's manifests");
}

fn report_taint(placed: &Placed, node: &Object<Node>, index: usize, out: &mut Findings) {
    let Placed { alias, pod, .. } = placed;
    let Some(taint) = node.taints.get(index) else { return };
    let value = taint.value.iter().map(|value| format!("={value}")).collect::<String>();
    let message = format!(
        "every node in `{alias}` that the pod selects has a taint that it does not tolerate, such as `{}{value}:{}`",
        taint.key, taint.effect
    );
    let own = pod.tolerations.first().filter(|first| !matches!(pod.author(first.origin), Author::Decoration));
    let replaced = own.zip(pod.job.decoration_at("scheduling_options.tolerations"));
    let mut written =
        ["spec.tolerations", "spec.nodeSelector", "spec.affinity"].into_iter().map(|path| pod.job.at.path(path));
    let at = written.find(|at| at.exists()).unwrap_or_else(|| pod.job.name_at());
    let finding = out.add(&UNTOLERATED_TAINT, at, message);
    finding
        .label(node.at.path("spec.taints").item(index), "the taint")
        .help("add a toleration, or the pod is never scheduled");
    if let Some((_, defaults)) = replaced {
        finding.label(defaults, "these apply only to a pod with no tolerations of its own");
    }
}

fn report_size(placed: &Placed, size: &Size, needs: &Needs, short: &str, nodes: &[&Object<Node>], out: &mut Findings) {
    let alias = placed.alias;
    let lacking = |resource: &str| nodes.iter().filter(|node| !needs.has_enough(node, resource)).count();
    let Some((resource, request)) = needs.requests.iter().find(|(resource, _)| lacking(resource) == nodes.len()) else {
        let scarce = needs.requests.iter().filter(|(resource, _)| lacking(resource) > 0);
        let amounts: Vec<String> = scarce.map(|(resource, request)| format!("{request} of `{resource}`")).collect();
        let message = format!("no eligible node in `{alias}` has {} together, {EFFECT}", amounts.join(" and "));
        out.add(&LARGER_THAN_ANY_NODE, size.largest_at(Side::Request, short), message)
            .help("lower one of the requests");
        return;
    };
    let largest = nodes.iter().filter_map(|node| Some((*node.allocatable.get(*resource)?, node))).max_by_key(|it| it.0);
    let most = largest.map_or("any".to_owned(), |(amount, _)| format!("more than {amount}"));
    let message = format!("the pod requests {request} of `{resource}`, but no eligible node in `{alias}` has {most}");
    let finding = out.add(&LARGER_THAN_ANY_NODE, size.largest_at(Side::Request, resource), message);
    finding.help(
        "request less or select larger nodes, or the pod is never scheduled; the total includes all its containers",
    );
    if let Some((_, node)) = largest {
        finding.label(node.name_at(), "the largest of them");
    }
    if let Some(class) = placed.runtime_class().filter(|class| class.overhead.contains_key(*resource)) {
        finding.label(class.at.path("overhead.podFixed").entry(resource), "this overhead is included");
    }
}
