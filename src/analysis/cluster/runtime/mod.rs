//! The way from a job's `runtimeClassName` to a handler of containerd, through a KubeEdge node's store if there is one.

mod chain;
mod handlers;

use std::collections::BTreeMap;

pub use chain::Chain;
pub use handlers::{Availability, availability, declared};

use super::pod_users;
use crate::analysis::Analysis;
use crate::analysis::graph::NodeKind;
use crate::project::model::Cluster;
use crate::project::model::node_files::{EdgeConfig, NodeFile};
use crate::project::resolve::{Job, Project};

/// The jobs of a cluster that name each class.
pub fn classes_in_use<'a>(analysis: &'a Analysis<'a>, alias: &str) -> BTreeMap<&'a str, Vec<&'a Job>> {
    let (graph, mut classes) = (analysis.graph(), BTreeMap::<_, Vec<_>>::new());
    for (node, class) in graph.nodes_of(NodeKind::RuntimeClass) {
        for (job, ..) in pod_users(analysis.project, graph, node).filter(|(_, cluster, _)| *cluster == alias) {
            classes.entry(class).or_default().push(job);
        }
    }
    classes
}

/// What runs the pods of a cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum NodeAgent {
    Kubelet,
    /// KubeEdge's own edged, which resolves no RuntimeClass.
    Edged,
    PatchedEdged,
}

pub fn node_agent(project: &Project, alias: &str) -> NodeAgent {
    match project.settings.clusters.as_ref().and_then(|clusters| clusters.get(alias)) {
        Some(cluster) if cluster.edgecore_config.is_some() || cluster.edgecore_db.is_some() => {
            if cluster.edged_resolves_runtime_classes { NodeAgent::PatchedEdged } else { NodeAgent::Edged }
        }
        _ => NodeAgent::Kubelet,
    }
}

/// A file of the cluster's nodes, if it is named and could be read.
pub fn content<T>(file: &Option<NodeFile<T>>) -> Option<&T> {
    file.as_ref()?.content.as_ref().ok()
}

pub fn stored_handler<'a>(cluster: &'a Cluster, class: &str) -> Option<&'a str> {
    content(&cluster.edge_store)?.classes.get(class)?.as_deref()
}

pub fn manifest_handler<'a>(cluster: &'a Cluster, class: &str) -> Option<&'a str> {
    Some(cluster.objects.runtime_classes.named(class).next()?.handler.as_str()).filter(|handler| !handler.is_empty())
}

/// The handler that a node asks containerd for. An edge node knows only its store.
pub fn handler<'a>(cluster: &'a Cluster, class: &str) -> Option<&'a str> {
    stored_handler(cluster, class).or_else(|| manifest_handler(cluster, class))
}

pub fn lacks_class(cluster: &Cluster, class: &str) -> bool {
    cluster.objects.runtime_classes.lacks("", class)
}

pub fn reports_events(config: &EdgeConfig) -> bool {
    config.report_event.to_json() == true
}
