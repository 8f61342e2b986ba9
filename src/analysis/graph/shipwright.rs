//! Shipwright's objects in the graph. Copies of one object share a node.

use super::{EdgeKind, Graph, NodeIndex, NodeKind};
use crate::project::model::objects::{Object, in_namespace};
use crate::project::model::shipwright::BuildSpec;
use crate::syntax::yaml::Place;

impl<'a> Graph<'a> {
    pub(super) fn add_shipwright(&mut self) {
        let objects = &self.project.infrastructure.manifests;
        for (kind, strategies) in [
            (NodeKind::BuildStrategy, &objects.strategies),
            (NodeKind::ClusterBuildStrategy, &objects.cluster_strategies),
        ] {
            for strategy in strategies.iter() {
                self.add_object(kind, strategy);
            }
        }
        for build in objects.builds.iter() {
            let node = self.add_object(NodeKind::Build, build);
            self.link_strategy(node, &build.meta.namespace, &build.spec);
        }
        for run in objects.build_runs.iter() {
            let node = self.add_object(NodeKind::BuildRun, run);
            if let Some(name) = &run.build_name {
                let name = objects
                    .builds_of(run)
                    .next()
                    .map_or_else(|| in_namespace(&run.meta.namespace, name), Object::full_name);
                self.link_once(node, EdgeKind::RunOf, (NodeKind::Build, name), run.build_name_at.clone());
            }
            if let Some(spec) = &run.embedded {
                self.link_strategy(node, &run.meta.namespace, spec);
            }
            for build in objects.owners_of(run) {
                let written = run.meta.owner_references.iter().find(|owner| build.is_named_by(owner));
                let at = written.map_or_else(|| build.deletion_at(), |owner| owner.at.clone());
                self.link_once(node, EdgeKind::OwnedBy, (NodeKind::Build, build.full_name()), at);
            }
        }
    }

    fn add_object<T>(&mut self, kind: NodeKind, object: &Object<T>) -> NodeIndex {
        let name = if kind == NodeKind::ClusterBuildStrategy { object.name().to_owned() } else { object.full_name() };
        let node = self.define(kind, name.into(), object.at.clone());
        let file = (NodeKind::File, object.at.source().path.clone());
        self.link_once(node, EdgeKind::DefinedIn, file, object.name_at());
        node
    }

    fn link_strategy(&mut self, from: NodeIndex, namespace: &str, spec: &BuildSpec) {
        let name = &spec.strategy.name;
        let defined = self.project.infrastructure.manifests.strategies_of(namespace, spec).pop();
        let strategy = match spec.strategy.kind.as_deref() {
            _ if name.is_empty() => return,
            Some("ClusterBuildStrategy") => (NodeKind::ClusterBuildStrategy, name.clone()),
            _ => (NodeKind::BuildStrategy, defined.map_or_else(|| in_namespace(namespace, name), Object::full_name)),
        };
        self.link_once(from, EdgeKind::Uses, strategy, spec.at.path("strategy.name"));
    }

    fn link_once(&mut self, from: NodeIndex, edge: EdgeKind, (kind, name): (NodeKind, String), at: Place) {
        let to = self.named(kind, name.into());
        if !self.dependencies(from).any(|link| link.kind == edge && link.node == to) {
            self.link(from, edge, to, at);
        }
    }
}
