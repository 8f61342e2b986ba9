//! Whether the scheduler would put a pod on a node, were the node empty.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, Taint, Toleration};

use super::Placed;
use super::size::{Side, Size};
use crate::base::sorting::CollectMap;
use crate::project::model::objects::{Node, Object};
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::kube::selector::{Operator, Requirement};

/// What keeps a pod off a node. The later in this list, the nearer the node comes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle<'a> {
    Selector,
    Affinity,
    /// The index of the taint.
    Taint(usize),
    Resource(&'a str),
}

/// The kubelet sets these, so a manifest that was written by hand may leave them out.
const KUBELET_LABELS: [&str; 3] = ["kubernetes.io/os", "kubernetes.io/arch", "kubernetes.io/hostname"];
const KUBELET_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// Taints that tell a node's state at the moment of the export.
const PASSING_TAINTS: [&str; 4] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupt",
];

pub struct Needs<'a> {
    placed: &'a Placed<'a>,
    /// The job's `nodeSelector`, then its RuntimeClass's.
    pub labels: Vec<(&'a String, &'a String)>,
    pub requests: BTreeMap<&'a str, Quantity>,
}

impl<'a> Needs<'a> {
    pub fn new(placed: &'a Placed<'a>, size: &Size<'a>) -> Self {
        let of_class = placed.runtime_class().into_iter().flat_map(|class| &class.node_selector);
        let names: BTreeSet<&str> =
            size.containers.iter().flat_map(|it| it.requested()).chain(KUBELET_RESOURCES).collect();
        Self {
            placed,
            labels: placed.pod.spec.node_selector.iter().flatten().chain(of_class).collect(),
            requests: names.into_iter().map(|name| (name, size.total(Side::Request, name))).collect_map(),
        }
    }

    pub fn obstacle(&self, node: &Object<Node>) -> Option<Obstacle<'a>> {
        if !self.labels.iter().all(|(key, value)| has_label(node, key, value)) {
            return Some(Obstacle::Selector);
        }
        if self.required_terms().is_some_and(|terms| !terms.iter().any(|term| matches_term(node, term))) {
            return Some(Obstacle::Affinity);
        }
        if let Some(index) = node.taints.iter().position(|taint| self.is_repelled_by(taint)) {
            return Some(Obstacle::Taint(index));
        }
        self.requests.keys().copied().find(|resource| !self.has_enough(node, resource)).map(Obstacle::Resource)
    }

    pub fn has_enough(&self, node: &Node, resource: &str) -> bool {
        let request = self.requests.get(resource).copied().unwrap_or_default();
        match node.allocatable.get(resource) {
            Some(available) => request <= *available,
            None => request.is_zero() || node.allocatable.is_empty() || KUBELET_RESOURCES.contains(&resource),
        }
    }

    fn required_terms(&self) -> Option<&'a [NodeSelectorTerm]> {
        let affinity = self.placed.pod.affinity?.value.node_affinity.as_ref()?;
        let terms = &affinity.required_during_scheduling_ignored_during_execution.as_ref()?.node_selector_terms;
        Some(terms.as_slice()).filter(|terms| !terms.is_empty())
    }

    fn is_repelled_by(&self, taint: &Taint) -> bool {
        let pod = &self.placed.pod;
        let class = self.placed.runtime_class();
        let mut tolerations =
            pod.tolerations.iter().map(|it| it.value).chain(class.iter().flat_map(|it| &it.tolerations));
        let unknown_class_may_tolerate = class.is_none() && pod.spec.runtime_class_name.is_some();
        // Clusters commonly add a toleration for each extended resource, such as a GPU, that a pod requests.
        let is_for_resource = taint.key.contains('/') && self.requests.contains_key(taint.key.as_str());
        taint.effect != "PreferNoSchedule"
            && !PASSING_TAINTS.iter().any(|prefix| taint.key.starts_with(prefix))
            && !unknown_class_may_tolerate
            && !is_for_resource
            && !tolerations.any(|toleration| tolerates(toleration, taint))
    }
}

pub fn has_label(node: &Node, key: &str, value: &str) -> bool {
    node.labels.get(key).map_or_else(|| KUBELET_LABELS.contains(&key), |found| found == value)
}

fn matches_term(node: &Object<Node>, term: &NodeSelectorTerm) -> bool {
    let expressions = term.match_expressions.as_deref().unwrap_or_default();
    let fields = term.match_fields.as_deref().unwrap_or_default();
    let is_left_out = |key: &str| KUBELET_LABELS.contains(&key) && !node.labels.contains_key(key);
    !(expressions.is_empty() && fields.is_empty())
        && expressions.iter().all(|it| is_left_out(&it.key) || holds(it, &node.labels))
        && fields.iter().all(|it| holds(it, &BTreeMap::from([("metadata.name".to_owned(), node.meta.name.clone())])))
}

/// An unknown operator is reported as such, and excludes no node here.
fn holds(written: &NodeSelectorRequirement, labels: &BTreeMap<String, String>) -> bool {
    let Ok(operator) = Operator::parse(&written.operator) else { return true };
    Requirement { key: written.key.clone(), operator, values: written.values.clone().unwrap_or_default() }
        .admits(labels.get(&written.key))
}

fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let covers = |field: &Option<String>, value: &str| field.as_deref().is_none_or(|it| it.is_empty() || it == value);
    let compares_values = covers(&toleration.operator, "Equal");
    covers(&toleration.effect, &taint.effect)
        && covers(&toleration.key, &taint.key)
        && (!compares_values
            || toleration.value.as_deref().unwrap_or_default() == taint.value.as_deref().unwrap_or_default())
}
