//! Building the graph from a resolved project.

use std::borrow::Cow;
use std::sync::Arc;

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::pointer::{Base, Pointer};
use super::references::References;
use super::{Edge, EdgeKind, Graph, Node, NodeIndex, NodeKind};
use crate::analysis::pod::Pods;
use crate::project::model::TideQuery;
use crate::project::model::objects::{Listed, Object, Objects};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

impl<'a> Graph<'a> {
    pub fn new(project: &'a Project, pods: &'a Pods<'a>) -> Self {
        let jobs = project.jobs.len();
        let mut graph = Self {
            project,
            pods,
            graph: DiGraph::with_capacity(2 * jobs, 24 * jobs),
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
        for job in project.all_jobs() {
            let node = graph.add_another(NodeKind::Job, job.name.as_str().into(), &mut name_counts);
            graph.graph[node].job = Some(job);
            references.of_job(project, job);
            if let Some(pod) = job.is_whole.then(|| pods.outline(job)).flatten() {
                references.of_pod(&pod);
            }
            graph.link_all(node, &mut references, &job.at);
            for preset in &job.presets {
                graph.link(
                    node,
                    EdgeKind::Uses,
                    preset_nodes[&Arc::as_ptr(preset)],
                    Base::PresetLabel(job, preset).at(""),
                );
            }
            for (index, refs) in (0..).zip(&job.extra_refs) {
                let repo = graph.named(NodeKind::Repo, format!("{}/{}", refs.org, refs.repo).into());
                graph.link(node, EdgeKind::Clones, repo, Base::Job(job).at_item("extra_refs.#", index));
            }
        }
        graph.add_tide_queries();
        graph.add_shipwright();
        graph.add_testgrid();
        graph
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
        let repos: Vec<NodeIndex> = self.nodes().filter(|node| self.graph[*node].kind == NodeKind::Repo).collect();
        for (number, query) in (1..).zip(queries) {
            let node = self.define(NodeKind::TideQuery, number.to_string().into(), query.at.clone());
            self.link_all(node, &mut References::default(), &query.at);
            for &repo in &repos {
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
        for reference in references.0.drain(..) {
            let to = self.named(reference.kind, reference.name.into());
            self.graph.add_edge(from, to, reference.edge);
        }
        let file = self.named(NodeKind::File, written_at.source().path.as_str().into());
        self.link(from, EdgeKind::DefinedIn, file, Base::Known(written_at.clone()).at("name"));
    }

    pub(super) fn link(&mut self, from: NodeIndex, kind: EdgeKind, to: NodeIndex, at: impl Into<Pointer<'a>>) {
        self.graph.add_edge(from, to, Edge::new(kind, at));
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
