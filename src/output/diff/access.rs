//! Which jobs gain or lose a secret, a service account or a cluster.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::jobs::{JobChange, JobId};
use crate::analysis::Analysis;
use crate::analysis::graph::{EdgeKind, Graph, NodeIndex, NodeKind};
use crate::base::parallel;
use crate::project::resolve::Job;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AccessChange<'a> {
    pub kind: NodeKind,
    pub name: String,
    pub gained_by: Vec<JobId<'a>>,
    pub lost_by: Vec<JobId<'a>>,
}

pub fn compare<'a>(
    before: &'a Analysis<'a>,
    after: &'a Analysis<'a>,
    changes: &[JobChange<'a>],
) -> Vec<AccessChange<'a>> {
    if changes.is_empty() {
        return Vec::new();
    }
    let (before, after) = parallel::join(|| Access::new(before), || Access::new(after));
    let mut found: BTreeMap<(NodeKind, &str), AccessChange<'a>> = BTreeMap::new();
    for change in changes {
        let (old, new) = (before.of(change.before), after.of(change.after));
        for (&(kind, name), &only_for_utilities) in old.iter().chain(&new) {
            let (had, has) = (old.contains_key(&(kind, name)), new.contains_key(&(kind, name)));
            // Every new job gets a cluster, and decoration's secrets, which its own code does not see.
            let comes_or_goes = change.before.is_none() || change.after.is_none();
            if had == has || (comes_or_goes && (only_for_utilities || kind == NodeKind::Cluster)) {
                continue;
            }
            let fresh = || AccessChange { kind, name: name.to_owned(), gained_by: Vec::new(), lost_by: Vec::new() };
            let entry = found.entry((kind, name)).or_insert_with(fresh);
            if has { &mut entry.gained_by } else { &mut entry.lost_by }.push(change.id.clone());
        }
    }
    found.into_values().collect()
}

struct Access<'a> {
    graph: &'a Graph<'a>,
    jobs: FxHashMap<usize, NodeIndex>,
}

fn address(job: &Job) -> usize {
    std::ptr::from_ref(job).addr()
}

impl<'a> Access<'a> {
    fn new(analysis: &'a Analysis<'a>) -> Self {
        let graph = analysis.graph();
        let jobs = graph.nodes().filter_map(|node| Some((address(graph.node(node).job?), node))).collect();
        Self { graph, jobs }
    }

    /// What a job reaches, and for each whether only decoration's containers do.
    fn of(&self, job: Option<&Job>) -> BTreeMap<(NodeKind, &str), bool> {
        let graph = self.graph;
        let own =
            job.and_then(|job| self.jobs.get(&address(job))).into_iter().flat_map(|node| graph.dependencies(*node));
        let links = own.flat_map(|link| {
            let through_preset =
                (graph.node(link.node).kind == NodeKind::Preset).then(|| graph.dependencies(link.node));
            through_preset.into_iter().flatten().chain([link])
        });
        let mut reached = BTreeMap::new();
        for link in links {
            let node = graph.node(link.node);
            if matches!(node.kind, NodeKind::Secret | NodeKind::ServiceAccount | NodeKind::Cluster) {
                *reached.entry((node.kind, &*node.name)).or_insert(true) &= link.kind == EdgeKind::DecoratedWith;
            }
        }
        reached
    }
}
