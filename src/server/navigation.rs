//! Definitions and references, from the graph.

use std::collections::BTreeSet;

use super::names::nodes_at;
use super::protocol::Location;
use super::spot::Spot;
use crate::analysis::Analysis;
use crate::analysis::graph::{Graph, NodeIndex, NodeKind};
use crate::base::source::Span;

pub fn definitions(spot: &Spot<'_>) -> BTreeSet<Location> {
    locations(spot, |graph, node| match graph.node(node).kind {
        // A context exists because jobs report it.
        NodeKind::Context => uses(graph, node),
        _ => graph.definitions(node),
    })
}

pub fn references(spot: &Spot<'_>, with_definitions: bool) -> BTreeSet<Location> {
    locations(spot, |graph, node| {
        [uses(graph, node), if with_definitions { graph.definitions(node) } else { Vec::new() }].concat()
    })
}

fn uses(graph: &Graph<'_>, node: NodeIndex) -> Vec<Span> {
    graph.dependents(node).map(|link| graph.edge_place(link.edge).span()).collect()
}

fn locations(spot: &Spot<'_>, places: impl Fn(&Graph<'_>, NodeIndex) -> Vec<Span>) -> BTreeSet<Location> {
    let analysis = Analysis::new(spot.file.project());
    let graph = analysis.graph();
    let spans = nodes_at(spot, graph).into_iter().flat_map(|node| places(graph, node));
    spans.filter_map(|span| spot.file.location(&span)).collect()
}
