//! From a node to the names that define it, and from a position to what is named there.

use super::{EdgeKind, Graph, Link, NodeIndex, NodeKind};
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::syntax::yaml::Place;

impl Graph<'_> {
    /// The name in each definition of a node. That of a preset is its first label.
    pub fn definitions(&self, index: NodeIndex) -> Vec<Span> {
        let node = self.node(index);
        let later = self.later_definitions.iter().filter(|(of, _)| *of == index).map(|(_, at)| at);
        node.job.map(|job| &job.at).into_iter().chain(&node.definition).chain(later).map(name_in).collect()
    }

    /// What is defined by the name at a position, or else what the text there refers to.
    pub fn nodes_at(&self, point: &Span) -> Vec<NodeIndex> {
        let is_around = |node: &NodeIndex| self.node_extent(*node).is_some_and(|extent| extent.contains(point));
        // A query has no name, and it covers repositories without naming them.
        let holders = self.nodes().filter(|node| self.node(*node).kind != NodeKind::TideQuery).filter(is_around);
        let holders = Vec::from_iter(holders);
        let redefined = self.later_definitions.iter().filter(|(_, at)| at.extent().contains(point)).map(|it| it.0);
        let is_named = |node: &NodeIndex| self.definitions(*node).iter().any(|name| name.contains(point));
        let mut found = Vec::from_iter(holders.iter().copied().chain(redefined).filter(is_named));
        // What a job has by default points at its name.
        let mut jobs = holders.iter().filter_map(|node| self.node(*node).job);
        if found.is_empty() && !jobs.any(|job| job.name_at().key_span().contains(point)) {
            let is_here = |link: &Link| {
                let at = self.edge_place(link.edge);
                link.kind != EdgeKind::DefinedIn && at.exists() && at.extent().contains(point)
            };
            found.extend(holders.iter().flat_map(|node| self.dependencies(*node)).filter(is_here).map(|it| it.node));
        }
        found.sort_with(Ord::cmp);
        found.dedup();
        found
    }
}

fn name_in(definition: &Place) -> Span {
    let name = ["name", "metadata.name"].map(|path| definition.path(path)).into_iter().find(Place::exists);
    let label = || definition.get("labels").entries().next().map(|(_, value)| value.key_span());
    name.map(|name| name.span()).or_else(label).unwrap_or_else(|| definition.key_span())
}
