//! The report for programs.

use anyhow::Result;
use serde::Serialize;

use super::{Edge, Location, Node, Overview, Report};
use crate::analysis::graph::EdgeKind;

/// The output of `plimsoll report --format json`. Paths start at the repository root.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Document<'a> {
    #[serde(flatten)]
    overview: &'a Overview,
    nodes: &'a [Node],
    edges: Vec<NamedEdge<'a>>,
}

/// `from` depends on `to`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct NamedEdge<'a> {
    from: &'a str,
    to: &'a str,
    kind: EdgeKind,
    /// Where the reference is written.
    #[serde(flatten)]
    at: &'a Location,
}

impl Report {
    pub fn json(&self) -> Result<String> {
        let edges = self.edges.iter().map(|edge| self.named(edge)).collect();
        Ok(serde_json::to_string_pretty(&Document { overview: &self.overview, nodes: &self.nodes, edges })? + "\n")
    }

    fn named<'a>(&'a self, edge: &'a Edge) -> NamedEdge<'a> {
        NamedEdge { from: &self.nodes[edge.from].id, to: &self.nodes[edge.to].id, kind: edge.kind, at: &edge.at }
    }
}
