//! From what `--job` and `--uses` name to the nodes that the report shows.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use clap::ValueEnum;

use crate::analysis::graph::{Graph, Node, NodeIndex, NodeKind, NodeSet};
use crate::base::words::closest;

const MOST_SUGGESTIONS: usize = 8;

pub struct Focus<'a> {
    /// Names of jobs, to be shown with what they depend on.
    pub jobs: &'a [String],
    /// `KIND/NAME`s, to be shown with what depends on them.
    pub uses: &'a [String],
}

pub(super) struct Selection {
    pub jobs: Vec<NodeIndex>,
    pub used: Vec<NodeIndex>,
    /// With both flags: what they name, and the ways from the one to the other.
    pub shown: NodeSet,
}

impl Focus<'_> {
    /// `None` means the whole graph.
    pub(super) fn select(&self, graph: &Graph<'_>) -> Result<Option<Selection>> {
        let jobs = union(self.jobs.iter().map(|name| find(graph, NodeKind::Job, name)))?;
        let used = union(self.uses.iter().map(|id| find_id(graph, id)))?;
        let (below, above) = (graph.with_dependencies(jobs.clone()), graph.with_dependents(used.clone()));
        let shown = match (jobs.is_empty(), used.is_empty()) {
            (true, true) => return Ok(None),
            (false, true) => below,
            (true, false) => above,
            (false, false) => below.intersection(&above).chain(&jobs).chain(&used).copied().collect(),
        };
        Ok(Some(Selection { jobs, used, shown }))
    }
}

fn union(matches: impl Iterator<Item = Result<Vec<NodeIndex>>>) -> Result<Vec<NodeIndex>> {
    let nodes: BTreeSet<NodeIndex> = matches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    Ok(nodes.into_iter().collect())
}

fn find_id(graph: &Graph<'_>, id: &str) -> Result<Vec<NodeIndex>> {
    let (written_kind, name) = id.split_once('/').unwrap_or((id, ""));
    let letters = |kind: &str| kind.to_lowercase().replace(['-', '_'], "");
    let kinds = NodeKind::value_variants();
    match kinds.iter().find(|kind| letters(&kind.to_string()) == letters(written_kind)) {
        Some(kind) => find(graph, *kind, name),
        None => {
            let kinds: Vec<String> = kinds.iter().map(NodeKind::to_string).collect();
            let typo = closest(written_kind, kinds.iter().map(String::as_str)).map(|kind| format!("{kind}/{name}"));
            let meant = of_any_kind(graph, id).chain(typo).collect();
            Err(unknown(format!("`{id}` is not KIND/NAME; the kinds are {}", kinds.join(", ")), meant))
        }
    }
}

fn find(graph: &Graph<'_>, kind: NodeKind, name: &str) -> Result<Vec<NodeIndex>> {
    let of_kind = || graph.nodes().filter(|node| graph.node(*node).kind == kind);
    let is_every_image = kind == NodeKind::Image && name.is_empty();
    let found: Vec<_> =
        of_kind().filter(|node| is_every_image || spellings(graph.node(*node)).contains(&name)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let typo = closest(name, of_kind().flat_map(|node| spellings(graph.node(node))));
    let part = name.to_lowercase();
    let names: BTreeSet<&str> = of_kind().map(|node| graph.node(node).written_name()).collect();
    let longer = names.into_iter().filter(|known| Some(*known) != typo && known.to_lowercase().contains(&part));
    let prefix = if kind == NodeKind::Job { String::new() } else { format!("{kind}/") };
    let alike = typo.into_iter().chain(longer).map(|known| format!("{prefix}{known}"));
    Err(unknown(
        format!("nothing defines or refers to the {kind} `{name}`"),
        of_any_kind(graph, name).chain(alike).collect(),
    ))
}

fn of_any_kind(graph: &Graph<'_>, name: &str) -> impl Iterator<Item = String> {
    let named = graph.nodes().map(|node| graph.node(node)).filter(|node| spellings(node).contains(&name));
    named.map(|node| format!("{}/{name}", node.kind)).collect::<BTreeSet<_>>().into_iter()
}

/// Every name that a node answers to.
fn spellings<'a>(node: &'a Node<'_>) -> Vec<&'a str> {
    let name = node.written_name();
    let mut spellings = vec![&*node.name, name];
    match node.kind {
        NodeKind::Preset => {
            let labels = name.split(',');
            spellings.extend(labels.clone().chain(labels.filter_map(|label| label.split('=').next())));
        }
        NodeKind::Image => spellings.extend(shorter_image_names(name)),
        NodeKind::Build | NodeKind::BuildRun | NodeKind::BuildStrategy => spellings.extend(name.rsplit('/').next()),
        _ => {}
    }
    spellings
}

/// Without the digest, also without the tag, and the last component of the path alone.
pub(super) fn shorter_image_names(image: &str) -> [&str; 3] {
    let tagged = image.split_once('@').map_or(image, |(tagged, _)| tagged);
    let path = tagged.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(tagged, |(path, _)| path);
    [tagged, path, path.rsplit_once('/').map_or(path, |(_, last)| last)]
}

fn unknown(problem: String, meant: Vec<String>) -> anyhow::Error {
    let listed: String = meant.iter().take(MOST_SUGGESTIONS).map(|name| format!("\n  {name}")).collect();
    match meant.as_slice() {
        [] => anyhow!(problem),
        [only] => anyhow!("{problem}\ndid you mean `{only}`?"),
        _ if meant.len() <= MOST_SUGGESTIONS => anyhow!("{problem}\ndid you mean one of these?{listed}"),
        _ => anyhow!("{problem}\ndid you mean one of these?{listed}\n  and {} more", meant.len() - MOST_SUGGESTIONS),
    }
}

#[cfg(test)]
mod tests {
    use super::shorter_image_names;

    #[test]
    fn a_port_is_not_a_tag() {
        assert_eq!(shorter_image_names("host:5000/ci/go"), ["host:5000/ci/go", "host:5000/ci/go", "go"]);
        assert_eq!(shorter_image_names("host:5000/go:v1@sha256:ab"), ["host:5000/go:v1", "host:5000/go", "go"]);
    }
}
