//! The dependency report: the graph with its lines looked up, and the figures that go with it.

mod details;
mod dot;
mod focus;
mod html;
mod job;
mod json;
mod merging;
mod starts;
mod tags;
mod text;
mod wording;

#[cfg(test)]
pub use json::Document;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

pub use focus::Focus;

use crate::analysis::graph::{EdgeKind, Graph, NodeIndex, NodeKind, NodeSet};
use crate::analysis::{Analysis, delivery};
use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::base::sorting::{CollectMap, Sort};
use crate::base::source::Span;
use crate::lint::rules;
use crate::project::resolve::Project;
use details::{Describer, Details};
use focus::Selection;
use job::JobDetails;
use starts::Starts;

pub struct Report {
    /// By kind and name.
    nodes: Vec<Node>,
    /// By `from`, kind and `to`.
    edges: Vec<Edge>,
    overview: Overview,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Node {
    /// `KIND/NAME`. The second and later jobs or presets with the same name end in `#2`, `#3`...
    id: String,
    kind: NodeKind,
    name: String,
    /// Where it is defined, or else first referenced.
    #[serde(flatten)]
    at: Option<Location>,
    #[serde(flatten)]
    details: Option<Details>,
    /// Only in a narrowed report: how many of the whole project's jobs depend on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs_in_project: Option<usize>,
}

/// The ends are positions in `Report::nodes`.
struct Edge {
    from: usize,
    to: usize,
    kind: EdgeKind,
    at: Location,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Location {
    file: String,
    line: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Overview {
    /// The host of the jobs' URLs.
    instance: Option<String>,
    /// The ids that `--job` and `--uses` matched.
    #[serde(skip_serializing_if = "Option::is_none")]
    focus: Option<FocusIds>,
    /// The most pods that plank runs at once, if it has a limit.
    max_concurrency: Option<i64>,
    /// The ConfigMaps that carry the configuration to Prow. A narrowed report has none.
    config_maps: Vec<ConfigMap>,
    /// The most bytes that a ConfigMap holds.
    config_map_limit: u64,
    periodic_starts: Starts,
    unused: Unused,
    /// Errors first, then warnings.
    findings: Vec<Reported>,
    /// The explanation of each rule that has a finding.
    rules: BTreeMap<&'static str, &'static str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FocusIds {
    jobs: Vec<String>,
    uses: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ConfigMap {
    name: String,
    cluster: String,
    namespace: String,
    files: usize,
    /// After compression, if there is any.
    bytes: u64,
}

/// What no job in the graph depends on.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Unused {
    /// False if there may be jobs that plimsoll cannot see, such as in-repo ones.
    certain: bool,
    nodes: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Finding"))]
struct Reported {
    rule: &'static str,
    severity: Severity,
    message: String,
    help: Option<String>,
    #[serde(flatten)]
    at: Location,
    /// The id of the node whose definition contains it.
    node: Option<String>,
}

impl From<&Span> for Location {
    fn from(span: &Span) -> Self {
        Self { file: span.path().to_owned(), line: span.position().line }
    }
}

impl Node {
    fn job(&self) -> Option<&JobDetails> {
        if let Some(Details::Job(job)) = &self.details { Some(job) } else { None }
    }
}

impl Report {
    /// Of the whole project. Notes among the findings are left out.
    pub fn new<'a>(analysis: &'a Analysis<'a>, findings: &[Finding]) -> Self {
        Self::build(analysis, findings, None)
    }

    /// Of what `focus` asks about. Fails if it names something that the project does not have.
    pub fn narrowed<'a>(analysis: &'a Analysis<'a>, findings: &[Finding], focus: &Focus) -> Result<Self> {
        Ok(Self::build(analysis, findings, focus.select(analysis.graph())?.as_ref()))
    }

    fn build<'a>(analysis: &'a Analysis<'a>, findings: &[Finding], selection: Option<&Selection>) -> Self {
        let (project, graph) = (analysis.project, analysis.graph());
        let is_shown = |node: NodeIndex| selection.is_none_or(|selection| selection.shown.contains(&node));
        let mut shown: Vec<NodeIndex> = graph.nodes().filter(|node| is_shown(*node)).collect();
        shown.sort_on(|node| (graph.node(*node).kind, graph.node(*node).written_name()));
        let ids = |nodes: &[NodeIndex]| nodes.iter().map(|node| graph.node(*node).id()).collect();
        let findings = reported(graph, &shown, findings, selection.is_none());
        let found_rules = findings.iter().filter_map(|finding| rules::find(finding.rule));
        let overview = Overview {
            instance: instance(project),
            focus: selection.map(|selection| FocusIds { jobs: ids(&selection.jobs), uses: ids(&selection.used) }),
            max_concurrency: project.config.plank.concurrency_limit(),
            config_maps: if selection.is_none() { config_maps(analysis.plan()) } else { Vec::new() },
            config_map_limit: delivery::MAX_CONFIG_MAP_BYTES,
            periodic_starts: Starts::of(shown.iter().filter_map(|node| graph.node(*node).job)),
            unused: Unused { certain: project.knows_every_job(), nodes: ids(&unused(graph, &shown)) },
            rules: found_rules.map(|rule| (rule.name, rule.explanation)).collect_map(),
            findings,
        };
        Self { nodes: nodes(analysis, &shown, selection), edges: edges(graph, &shown), overview }
    }

    fn nodes_of(&self, kind: NodeKind) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(move |(_, node)| node.kind == kind)
    }
}

fn instance(project: &Project) -> Option<String> {
    let (_, rest) = project.config.plank.job_url_prefix_config.get("*")?.split_once("://")?;
    Some(rest.split('/').next()?.rsplit('@').next()?.to_owned())
}

fn config_maps(plan: &delivery::Plan) -> Vec<ConfigMap> {
    let measured = |map: &delivery::ConfigMap| {
        let [name, cluster, namespace] = [&map.name, &map.cluster, &map.namespace].map(String::clone);
        ConfigMap { name, cluster, namespace, files: map.entries.len(), bytes: map.size() }
    };
    plan.maps.iter().map(measured).collect()
}

fn nodes<'a>(analysis: &'a Analysis<'a>, shown: &[NodeIndex], selection: Option<&Selection>) -> Vec<Node> {
    let (graph, describer) = (analysis.graph(), Describer::new(analysis));
    let jobs_using =
        |node| graph.with_dependents([node]).iter().filter(|user| graph.node(**user).job.is_some()).count();
    let describe = |&index: &NodeIndex| {
        let node = graph.node(index);
        let at = graph.node_place(index).filter(|_| node.kind != NodeKind::File);
        Node {
            id: node.id(),
            kind: node.kind,
            name: node.written_name().to_owned(),
            at: at.map(|at| (&at.span()).into()),
            details: describer.details(index, selection.is_some_and(|selection| selection.jobs.contains(&index))),
            jobs_in_project: (selection.is_some() && node.job.is_none()).then(|| jobs_using(index)),
        }
    };
    parallel::map(shown, describe)
}

fn edges(graph: &Graph<'_>, shown: &[NodeIndex]) -> Vec<Edge> {
    let positions: FxHashMap<NodeIndex, usize> = shown.iter().copied().zip(0..).collect();
    let leaving = |node: &NodeIndex| {
        let from = positions[node];
        let links = graph.dependencies(*node).filter_map(|link| Some((link, *positions.get(&link.node)?)));
        // Of the places that name one thing in one way, the first represents all.
        let mut links: Vec<_> = links.map(|(link, to)| (link.kind, to, link.edge)).collect();
        links.sort_with(Ord::cmp);
        links.dedup_by_key(|(kind, to, _)| (*kind, *to));
        links.into_iter().map(move |(kind, to, edge)| Edge {
            from,
            to,
            kind,
            at: (&graph.edge_place(edge).span()).into(),
        })
    };
    parallel::flat_map_runs(shown, 256, |nodes| nodes.iter().flat_map(leaving).collect())
}

fn unused(graph: &Graph<'_>, shown: &[NodeIndex]) -> Vec<NodeIndex> {
    let used: NodeSet = graph.with_dependencies(graph.nodes().filter(|node| graph.node(*node).job.is_some()));
    shown.iter().copied().filter(|node| graph.node(*node).kind.serves_jobs() && !used.contains(node)).collect()
}

fn reported(graph: &Graph<'_>, shown: &[NodeIndex], findings: &[Finding], keep_all: bool) -> Vec<Reported> {
    let mut extents: Vec<_> = shown.iter().filter_map(|node| Some((graph.node_extent(*node)?, *node))).collect();
    extents.sort_with(Ord::cmp);
    let owner = |span: &Span| {
        let start = (span.path(), span.range().start);
        let begun = extents.partition_point(|(extent, _)| (extent.path(), extent.range().start) <= start);
        extents[..begun].last().filter(|(extent, _)| extent.contains(span)).map(|(_, node)| graph.node(*node).id())
    };
    let reported = |finding: &Finding| Reported {
        rule: finding.rule,
        severity: finding.severity,
        message: finding.message.clone(),
        help: finding.help.clone(),
        at: (&finding.span).into(),
        node: owner(&finding.span),
    };
    let weighty = findings.iter().filter(|finding| finding.severity > Severity::Note);
    let mut findings: Vec<_> = weighty.map(reported).filter(|finding| keep_all || finding.node.is_some()).collect();
    findings.sort_on(|finding| std::cmp::Reverse(finding.severity));
    findings
}
