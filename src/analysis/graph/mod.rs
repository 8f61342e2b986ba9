//! The typed graph of a project, which is the one index of its references.
//!
//! An edge leads from a thing to what it depends on. There is one for each place that names it.

mod build;
mod kinds;
mod places;
mod pointer;
mod references;
mod shipwright;
mod testgrid;

use std::borrow::Cow;

use petgraph::Direction;
use petgraph::graph::DiGraph;
pub use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

pub use kinds::{EdgeKind, NodeKind};
use pointer::Pointer;

use crate::analysis::pod::Pods;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::project::model::Preset;
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml::Place;

pub type NodeSet = FxHashSet<NodeIndex>;

pub struct Graph<'a> {
    project: &'a Project,
    pods: &'a Pods<'a>,
    /// The weight of an edge is its position in `edges`.
    graph: DiGraph<Node<'a>, u32>,
    /// Those of jobs and presets each once, since few of them differ.
    edges: Vec<Edge<'a>>,
    edge_positions: FxHashMap<Edge<'a>, u32>,
    places: Vec<Place>,
    by_name: FxHashMap<(NodeKind, Cow<'a, str>), NodeIndex>,
    /// Those after a node's first, as of a Secret that several clusters have.
    later_definitions: Vec<(NodeIndex, Place)>,
}

pub struct Node<'a> {
    pub kind: NodeKind,
    /// Unique within its kind. The second and later jobs or presets of one name end in `#2`, `#3`...
    pub name: Cow<'a, str>,
    pub job: Option<&'a Job>,
    definition: Option<Place>,
}

impl Node<'_> {
    pub fn id(&self) -> String {
        format!("{}/{}", self.kind, self.name)
    }

    pub fn is_defined(&self) -> bool {
        self.job.is_some() || self.definition.is_some()
    }

    /// A job's name without its number.
    pub fn written_name(&self) -> &str {
        self.job.map_or(&self.name, |job| &job.name)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Edge<'a> {
    pub kind: EdgeKind,
    /// Whether a pod starts without the Secret or ConfigMap.
    pub is_optional: bool,
    /// Those that the Secret or ConfigMap must have.
    pub keys: Box<[&'a str]>,
    pointer: Pointer,
}

impl<'a> Edge<'a> {
    fn new(kind: EdgeKind, pointer: Pointer) -> Self {
        Self { kind, is_optional: false, keys: Box::default(), pointer }
    }
}

/// An edge, and the node at its other end.
#[derive(Clone, Copy)]
pub struct Link {
    pub edge: EdgeIndex,
    pub kind: EdgeKind,
    pub node: NodeIndex,
}

impl<'a> Graph<'a> {
    pub fn nodes(&self) -> impl Iterator<Item = NodeIndex> + use<> {
        self.graph.node_indices()
    }

    pub fn nodes_of(&self, kind: NodeKind) -> impl Iterator<Item = (NodeIndex, &str)> {
        let all = self.nodes().map(|node| (node, self.node(node)));
        all.filter(move |(_, node)| node.kind == kind).map(|(index, node)| (index, &*node.name))
    }

    pub fn edge(&self, edge: EdgeIndex) -> &Edge<'a> {
        &self.edges[self.graph[edge] as usize]
    }

    pub fn node(&self, node: NodeIndex) -> &Node<'a> {
        &self.graph[node]
    }

    pub fn find(&self, kind: NodeKind, name: &str) -> Option<NodeIndex> {
        let by_name: &FxHashMap<(NodeKind, Cow<'_, str>), NodeIndex> = &self.by_name;
        by_name.get(&(kind, Cow::Borrowed(name))).copied()
    }

    /// The node of `project.presets[index]`.
    pub fn preset_node(&self, index: usize) -> NodeIndex {
        NodeIndex::new(index)
    }

    pub fn preset(&self, node: NodeIndex) -> Option<&'a Preset> {
        self.project.presets.get(node.index()).map(|preset| &**preset)
    }

    /// What a node needs, the last added first.
    pub fn dependencies(&self, node: NodeIndex) -> impl Iterator<Item = Link> + '_ {
        let edges = self.graph.edges_directed(node, Direction::Outgoing);
        edges.map(|edge| Link { edge: edge.id(), kind: self.edge(edge.id()).kind, node: edge.target() })
    }

    /// What needs a node, the last added first.
    pub fn dependents(&self, node: NodeIndex) -> impl Iterator<Item = Link> + '_ {
        let edges = self.graph.edges_directed(node, Direction::Incoming);
        edges.map(|edge| Link { edge: edge.id(), kind: self.edge(edge.id()).kind, node: edge.source() })
    }

    /// The jobs that name a node, themselves or through a preset, each with the edge that names it. In their order.
    pub fn users(&self, node: NodeIndex) -> Vec<(&'a Job, EdgeIndex)> {
        let mut users = Vec::new();
        for link in self.dependents(node) {
            let through_preset = self.preset(link.node).into_iter().flat_map(|_| self.dependents(link.node));
            users.extend(through_preset.map(|user| user.node).chain([link.node]).map(|user| (user, link.edge)));
        }
        users.sort_with(Ord::cmp);
        users.into_iter().filter_map(|(user, edge)| Some((self.node(user).job?, edge))).collect()
    }

    /// These nodes and all that they need, also through others.
    pub fn with_dependencies(&self, nodes: impl IntoIterator<Item = NodeIndex>) -> NodeSet {
        self.reach(nodes, Direction::Outgoing)
    }

    /// These nodes and all that needs them, also through others.
    pub fn with_dependents(&self, nodes: impl IntoIterator<Item = NodeIndex>) -> NodeSet {
        self.reach(nodes, Direction::Incoming)
    }

    fn reach(&self, nodes: impl IntoIterator<Item = NodeIndex>, direction: Direction) -> NodeSet {
        let (mut reached, mut waiting) = (NodeSet::default(), Vec::from_iter(nodes));
        while let Some(node) = waiting.pop() {
            if reached.insert(node) {
                waiting.extend(self.graph.neighbors_directed(node, direction));
            }
        }
        reached
    }

    /// All the text that defines a node. No two of these nest, so a repository's list of jobs is none.
    pub fn node_extent(&self, node: NodeIndex) -> Option<Span> {
        let Node { kind, job, definition, .. } = self.node(node);
        job.map(|job| &job.at).or(definition.as_ref()).filter(|_| *kind != NodeKind::Repo).map(Place::extent)
    }

    /// Where a node is defined, or else first named.
    pub fn node_place(&self, node: NodeIndex) -> Option<Place> {
        let Node { job, definition, .. } = self.node(node);
        let first_named = || self.dependents(node).last().map(|link| self.edge_place(link.edge));
        job.map(Job::name_at).or_else(|| definition.clone()).or_else(first_named)
    }
}
