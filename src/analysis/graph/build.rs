//! Building the graph from a resolved project.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::pointer::Base;
use super::references::{Reference, References};
use super::{Edge, EdgeKind, Graph, Node, NodeIndex, NodeKind};
use crate::analysis::pod::Pods;
use crate::project::model::objects::{Listed, Object, Objects};
use crate::project::model::{Preset, TideQuery};
use crate::project::resolve::{Job, Project};
use crate::syntax::kube::list::items;
use crate::syntax::yaml::Place;

impl<'a> Graph<'a> {
    pub fn new(project: &'a Project, pods: &'a Pods<'a>) -> Self {
        // Growing would double the largest tables of a run.
        let jobs = project.jobs.len();
        let nodes = 2 * jobs + project.files.len() + project.repo_keys.len() + 1024;
        let mut graph = Self {
            project,
            pods,
            graph: DiGraph::with_capacity(nodes, 16 * jobs + 8 * project.repo_keys.len() + 4096),
            edges: Vec::new(),
            edge_positions: FxHashMap::default(),
            places: Vec::new(),
            by_name: FxHashMap::with_capacity_and_hasher(2 * jobs, Default::default()),
            later_definitions: Vec::new(),
        };
        let mut name_counts = FxHashMap::default();
        // Presets come first, so that a preset's index is its node's.
        let mut preset_nodes = FxHashMap::default();
        for preset in &project.presets {
            let node = graph.add_another(NodeKind::Preset, preset.name().into(), &mut name_counts);
            preset_nodes.insert(Arc::as_ptr(preset), node);
        }
        graph.add_definitions();
        let mut references = References::default();
        for (index, preset) in project.presets.iter().enumerate() {
            let node = graph.preset_node(index);
            graph.graph[node].definition = Some(preset.at.clone());
            references.of_preset(preset);
            graph.link_all(node, &mut references, &preset.at);
        }
        graph.add_jobs(&preset_nodes, &mut name_counts);
        graph.add_tide_queries();
        graph.add_shipwright();
        graph.add_testgrid();
        graph
    }

    fn add_jobs(&mut self, presets: &FxHashMap<*const Preset, NodeIndex>, name_counts: &mut FxHashMap<NodeIndex, u32>) {
        let (project, mut references) = (self.project, References::default());
        let defined_in = self.position(Edge::new(EdgeKind::DefinedIn, Base::Definition.at("name")));
        let uses = self.position(Edge::new(EdgeKind::Uses, Base::PresetLabel.at("")));
        // For each shape of pod, the edges of the first job that has it.
        let mut pod_edges: Vec<Option<Range<usize>>> = project.all_jobs().map(|_| None).collect();
        let (mut of_last_job, mut last_file) = (Vec::new(), None);
        for job in project.all_jobs() {
            let node = self.add_another(NodeKind::Job, job.name.as_str().into(), name_counts);
            self.graph[node].job = Some(job);
            references.of_job(project, job);
            self.link_like_last_job(node, &mut references, &mut of_last_job);
            if let Some(known) = pod_edges[job.pod_classes.shape].clone() {
                self.copy_pod_edges(node, job, known);
            } else if let Some(pod) = job.is_whole.then(|| self.pods.outline(job)).flatten() {
                let first = self.graph.edge_count();
                references.of_pod(&pod);
                self.link_each(node, &mut references);
                pod_edges[job.pod_classes.shape] = Some(first..self.graph.edge_count());
            }
            last_file.take_if(|file: &mut NodeIndex| self.graph[*file].name != job.file());
            let file = *last_file.get_or_insert_with(|| self.named(NodeKind::File, job.file().into()));
            self.graph.add_edge(node, file, defined_in);
            for preset in &job.presets {
                self.graph.add_edge(node, presets[&Arc::as_ptr(preset)], uses);
            }
            for (index, refs) in (0..).zip(job.extra_refs.iter()) {
                let repo = self.named(NodeKind::Repo, [&refs.org, "/", &refs.repo].concat().into());
                self.add_edge(node, repo, Edge::new(EdgeKind::Clones, Base::Job.at_item("extra_refs.#", index)));
            }
        }
    }

    /// A job mostly names what the one before it does, which spares looking up the node and the edge.
    fn link_like_last_job(
        &mut self,
        from: NodeIndex,
        references: &mut References<'a>,
        last: &mut Vec<(NodeIndex, u32)>,
    ) {
        for (index, Reference { kind, name, edge }) in references.0.drain(..).enumerate() {
            let (to, weight) = last.get(index).copied().unzip();
            let to = to.filter(|to| self.graph[*to].kind == kind && self.graph[*to].name == name);
            let to = to.unwrap_or_else(|| self.named(kind, name.into()));
            let weight = weight.filter(|weight| self.edges[*weight as usize] == edge);
            let weight = weight.unwrap_or_else(|| self.position(edge));
            self.graph.add_edge(from, to, weight);
            last.resize(last.len().max(index + 1), (to, weight));
            last[index] = (to, weight);
        }
    }

    /// Pods of one shape name the same things, apart from their images.
    fn copy_pod_edges(&mut self, from: NodeIndex, job: &'a Job, edges: Range<usize>) {
        let containers = job.spec.iter().flat_map(|spec| items(&spec.init_containers).iter().chain(&spec.containers));
        let mut images = containers.filter_map(|it| it.image.as_deref()).filter(|image| !image.is_empty());
        for index in edges {
            let edge = &self.graph.raw_edges()[index];
            let (to, weight) = (edge.target(), edge.weight);
            let image = (self.edges[weight as usize].kind == EdgeKind::Runs).then(|| images.next()).flatten();
            let other_image = image.filter(|image| *image != self.graph[to].name);
            let to = other_image.map_or(to, |image| self.named(NodeKind::Image, image.into()));
            self.graph.add_edge(from, to, weight);
        }
    }

    /// What exists whether or not anything uses it.
    fn add_definitions(&mut self) {
        let project = self.project;
        for queue in project.config.plank.job_queue_capacities.keys() {
            self.define(NodeKind::Queue, queue.into(), project.config_at("plank.job_queue_capacities").entry(queue));
        }
        for cluster in project.settings.clusters.iter().flat_map(|clusters| clusters.keys()) {
            self.define(NodeKind::Cluster, cluster.into(), project.settings.at.get("clusters").entry(cluster));
        }
        for cluster in project.infrastructure.clusters.values() {
            self.add_cluster_objects(&cluster.objects);
        }
        for key in &project.repo_keys {
            self.define(NodeKind::Repo, key.repo.as_str().into(), key.at.clone());
        }
    }

    /// Those that a job could name, but for what Kubernetes makes or applies by itself.
    fn add_cluster_objects(&mut self, objects: &'a Objects) {
        let namespace = self.project.config.pod_namespace();
        self.define_each(NodeKind::Secret, &objects.secrets, |it| it.is_in(namespace));
        self.define_each(NodeKind::ConfigMap, &objects.config_maps, |it| {
            it.is_in(namespace) && it.name() != "kube-root-ca.crt"
        });
        self.define_each(NodeKind::ServiceAccount, &objects.service_accounts, |it| {
            it.is_in(namespace) && it.name() != "default"
        });
        self.define_each(NodeKind::RuntimeClass, &objects.runtime_classes, |_| true);
        self.define_each(NodeKind::PriorityClass, &objects.priority_classes, |it| {
            !it.global_default && !it.name().starts_with("system-")
        });
    }

    fn define_each<T>(&mut self, kind: NodeKind, objects: &'a Listed<T>, wanted: impl Fn(&Object<T>) -> bool) {
        for object in objects.iter().filter(|object| wanted(object)) {
            self.define(kind, object.name().into(), object.at.clone());
        }
    }

    fn add_tide_queries(&mut self) {
        let queries = &self.project.config.tide.queries;
        for repo in queries.iter().flat_map(|query| &query.repos) {
            self.named(NodeKind::Repo, repo.into());
        }
        let mut by_org: FxHashMap<String, Vec<NodeIndex>> = FxHashMap::default();
        for (repo, name) in self.nodes_of(NodeKind::Repo) {
            by_org.entry(name.split('/').next().unwrap_or(name).to_owned()).or_default().push(repo);
        }
        for (number, query) in (1..).zip(queries) {
            let node = self.define(NodeKind::TideQuery, number.to_string().into(), query.at.clone());
            self.link_all(node, &mut References::default(), &query.at);
            let listed = query.repos.iter().filter_map(|repo| self.find(NodeKind::Repo, repo));
            let repos = BTreeSet::from_iter(
                query
                    .orgs
                    .iter()
                    .filter_map(|org| by_org.get(org))
                    .flatten()
                    .copied()
                    .chain(listed)
                    .map(NodeIndex::index),
            );
            for repo in repos.into_iter().map(NodeIndex::new) {
                if let Some(at) = where_covered(query, &self.graph[repo].name) {
                    self.link(node, EdgeKind::Merges, repo, at);
                }
            }
        }
    }

    pub(super) fn named(&mut self, kind: NodeKind, name: Cow<'a, str>) -> NodeIndex {
        *self.by_name.entry((kind, name)).or_insert_with_key(|(_, name)| {
            self.graph.add_node(Node { kind, name: name.clone(), job: None, definition: None })
        })
    }

    pub(super) fn define(&mut self, kind: NodeKind, name: Cow<'a, str>, at: Place) -> NodeIndex {
        let node = self.named(kind, name);
        match &mut self.graph[node].definition {
            Some(_) => self.later_definitions.push((node, at)),
            first => *first = Some(at),
        }
        node
    }

    /// A new node even if the name is taken.
    fn add_another(
        &mut self,
        kind: NodeKind,
        name: Cow<'a, str>,
        name_counts: &mut FxHashMap<NodeIndex, u32>,
    ) -> NodeIndex {
        let fresh = NodeIndex::new(self.graph.node_count());
        let first = self.named(kind, name);
        let mut node = first;
        while node != fresh {
            let count = name_counts.entry(first).and_modify(|count| *count += 1).or_insert(2);
            node = self.named(kind, format!("{}#{count}", self.graph[first].name).into());
        }
        node
    }

    pub(super) fn link_all(&mut self, from: NodeIndex, references: &mut References<'a>, written_at: &'a Place) {
        self.link_each(from, references);
        let file = self.named(NodeKind::File, written_at.source().path.as_str().into());
        self.link(from, EdgeKind::DefinedIn, file, written_at.get("name"));
    }

    fn link_each(&mut self, from: NodeIndex, references: &mut References<'a>) {
        for reference in references.0.drain(..) {
            let to = self.named(reference.kind, reference.name.into());
            self.add_edge(from, to, reference.edge);
        }
    }

    pub(super) fn link(&mut self, from: NodeIndex, kind: EdgeKind, to: NodeIndex, at: Place) {
        self.edges.push(Edge::new(kind, Base::Known(self.places.len()).at("")));
        self.places.push(at);
        self.graph.add_edge(from, to, self.edges.len() as u32 - 1);
    }

    fn add_edge(&mut self, from: NodeIndex, to: NodeIndex, edge: Edge<'a>) {
        let position = self.position(edge);
        self.graph.add_edge(from, to, position);
    }

    fn position(&mut self, edge: Edge<'a>) -> u32 {
        *self.edge_positions.entry(edge).or_insert_with_key(|edge| {
            self.edges.push(edge.clone());
            self.edges.len() as u32 - 1
        })
    }
}

fn where_covered(query: &TideQuery, repo: &str) -> Option<Place> {
    if let Some(index) = query.repos.iter().position(|listed| listed == repo) {
        return Some(query.at.get("repos").item(index));
    }
    let (org, _) = repo.split_once('/')?;
    let index = query.orgs.iter().position(|listed| listed == org)?;
    (!query.excluded_repos.iter().any(|excluded| excluded == repo)).then(|| query.at.get("orgs").item(index))
}
