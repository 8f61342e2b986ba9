//! The report for Graphviz.

use super::{Edge, Location, Node, Report};
use crate::analysis::graph::NodeKind;
use crate::output::printable;

const PREAMBLE: &str = "digraph plimsoll {
  rankdir=LR;
  node [shape=box, style=\"rounded,filled\", color=\"#8c99a6\", fontname=\"sans-serif\", fontsize=11];
  edge [color=\"#8c99a6\", fontname=\"sans-serif\", fontsize=9];
";

impl Report {
    pub fn dot(&self) -> String {
        let node = |node: &Node| {
            let (id, name, fill) = (id(node), label(&node.name), fill(node.kind));
            let tooltip = node.at.as_ref().map(tooltip).unwrap_or_default();
            format!("  {id} [label=\"{}\\n{name}\", fillcolor=\"{fill}\"{tooltip}];\n", node.kind)
        };
        let edge = |edge: &Edge| {
            let (from, to) = (id(&self.nodes[edge.from]), id(&self.nodes[edge.to]));
            format!("  {from} -> {to} [label=\"{}\"{}];\n", edge.kind, tooltip(&edge.at))
        };
        let statements: String = self.nodes.iter().map(node).chain(self.edges.iter().map(edge)).collect();
        format!("{PREAMBLE}{statements}}}\n")
    }
}

fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"")
}

fn id(node: &Node) -> String {
    format!("\"{}\"", escaped(&node.id))
}

/// Graphviz expands HTML's entities even in a plain label.
fn label(text: &str) -> String {
    escaped(text).replace('&', "&amp;")
}

fn tooltip(at: &Location) -> String {
    format!(", tooltip=\"{}:{}\"", label(&at.file), at.line)
}

fn fill(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Job => "#dbeafe",
        NodeKind::Queue | NodeKind::Cluster => "#ccf1ec",
        NodeKind::Preset => "#ebe2fc",
        NodeKind::Secret | NodeKind::ServiceAccount => "#fde2e4",
        NodeKind::Image | NodeKind::ConfigMap => "#fdeecb",
        _ => "#eef1f4",
    }
}
