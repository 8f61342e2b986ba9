//! What a job, its pod or a preset names. Nothing else extracts references.

use k8s_openapi::api::core::v1::{KeyToPath, Volume};

use super::pointer::{Base, Pointer};
use super::{Edge, EdgeKind, NodeKind};
use crate::analysis::cluster::likely_destination;
use crate::analysis::pod::{Author, DecoratedPod};
use crate::project::model::Preset;
use crate::project::model::testgrid::{DASHBOARDS, dashboard_names};
use crate::project::resolve::{Job, Project};
use crate::syntax::kube::pod::{Container, Origin};
use crate::syntax::kube::spec::EnvVar;

pub struct Reference<'a> {
    pub kind: NodeKind,
    pub name: &'a str,
    pub edge: Edge<'a>,
}

#[derive(Default)]
pub struct References<'a>(pub Vec<Reference<'a>>);

impl<'a> References<'a> {
    pub fn of_preset(&mut self, preset: &'a Preset) {
        (0..).zip(&preset.env).for_each(|(index, it)| self.variable(it, &Base::PresetVariable(index)));
        (0..)
            .zip(&preset.volumes)
            .for_each(|(index, it)| self.volume(it, EdgeKind::Mounts, &Base::PresetVolume(index)));
    }

    /// Those outside its pod.
    pub fn of_job(&mut self, project: &'a Project, job: &'a Job) {
        let base = Base::Job;
        self.add(EdgeKind::Tests, NodeKind::Repo, &job.repo, base.at("name"));
        self.add(EdgeKind::WaitsIn, NodeKind::Queue, &job.job_queue_name, base.at("job_queue_name"));
        if job.agent != "jenkins" {
            self.add(EdgeKind::RunsIn, NodeKind::Cluster, likely_destination(project, job), base.at("cluster"));
        }
        if !job.when.skip_report {
            self.add(EdgeKind::Reports, NodeKind::Context, &job.when.context, base.at("context"));
        }
        for name in job.annotations.get(DASHBOARDS).into_iter().flat_map(|list| dashboard_names(list)) {
            self.add(EdgeKind::ShownOn, NodeKind::Dashboard, name, base.at("annotations.testgrid-dashboards"));
        }
    }

    /// What a preset brings is left out: the job reaches that through the preset.
    pub fn of_pod(&mut self, pod: &DecoratedPod<'a>) {
        for volume in &pod.volumes {
            if let Some(kind) = edge_kind(pod, volume.origin, EdgeKind::Mounts) {
                self.volume(volume.value, kind, &Base::Pod(volume.origin));
            }
        }
        pod.all_containers().for_each(|container| self.container(pod, container));
        if let Some(account) = pod.service_account {
            self.add(EdgeKind::RunsAs, NodeKind::ServiceAccount, account.value, Base::Pod(account.origin).at(""));
        }
        let (spec, base) = (pod.spec.value, Base::Pod(pod.spec.origin));
        for (index, secret) in (0..).zip(spec.image_pull_secrets.iter().flatten()) {
            // The kubelet tries to pull without it.
            let at = base.at_item("imagePullSecrets.#.name", index);
            self.object(EdgeKind::PullsWith, NodeKind::Secret, &secret.name, at, Some(true), []);
        }
        for (kind, name, field) in [
            (NodeKind::RuntimeClass, &spec.runtime_class_name, "runtimeClassName"),
            (NodeKind::PriorityClass, &spec.priority_class_name, "priorityClassName"),
        ] {
            self.add(EdgeKind::Uses, kind, name.as_deref().unwrap_or_default(), base.at(field));
        }
    }

    fn container(&mut self, pod: &DecoratedPod<'a>, container: &Container<'a>) {
        if let Some(kind) = edge_kind(pod, container.image.origin, EdgeKind::Runs) {
            self.add(kind, NodeKind::Image, container.image.value, Base::Pod(container.image.origin).at(""));
        }
        for variable in container.env.iter().filter(|it| matches!(pod.author(it.origin), Author::Job)) {
            self.variable(variable.value, &Base::Pod(variable.origin));
        }
        let base = Base::Pod(container.spec.origin);
        for (index, source) in (0..).zip(container.spec.value.env_from.iter().flatten()) {
            if let Some(secret) = &source.secret_ref {
                let at = base.at_item("envFrom.#.secretRef.name", index);
                self.object(EdgeKind::Reads, NodeKind::Secret, &secret.name, at, secret.optional, []);
            }
            if let Some(map) = &source.config_map_ref {
                let at = base.at_item("envFrom.#.configMapRef.name", index);
                self.object(EdgeKind::Reads, NodeKind::ConfigMap, &map.name, at, map.optional, []);
            }
        }
    }

    fn variable(&mut self, variable: &'a EnvVar, base: &Base) {
        let Some(source) = &variable.value_from else { return };
        if let Some(secret) = &source.secret_key_ref {
            let at = base.at("valueFrom.secretKeyRef.name");
            self.object(EdgeKind::Reads, NodeKind::Secret, &secret.name, at, secret.optional, [&*secret.key]);
        }
        if let Some(map) = &source.config_map_key_ref {
            let at = base.at("valueFrom.configMapKeyRef.name");
            self.object(EdgeKind::Reads, NodeKind::ConfigMap, &map.name, at, map.optional, [&*map.key]);
        }
    }

    fn volume(&mut self, volume: &'a Volume, edge: EdgeKind, base: &Base) {
        let keys = |items: &'a Option<Vec<KeyToPath>>| items.iter().flatten().map(|item| item.key.as_str());
        if let Some(secret) = &volume.secret {
            let name = secret.secret_name.as_deref().unwrap_or_default();
            self.object(
                edge,
                NodeKind::Secret,
                name,
                base.at("secret.secretName"),
                secret.optional,
                keys(&secret.items),
            );
        }
        if let Some(map) = &volume.config_map {
            self.object(
                edge,
                NodeKind::ConfigMap,
                &map.name,
                base.at("configMap.name"),
                map.optional,
                keys(&map.items),
            );
        }
        if let Some(secret) = volume.csi.as_ref().and_then(|csi| csi.node_publish_secret_ref.as_ref()) {
            self.add(edge, NodeKind::Secret, &secret.name, base.at("csi.nodePublishSecretRef.name"));
        }
        for (index, source) in (0..).zip(volume.projected.iter().flat_map(|it| it.sources.iter().flatten())) {
            if let Some(secret) = &source.secret {
                let at = base.at_item("projected.sources.#.secret.name", index);
                self.object(edge, NodeKind::Secret, &secret.name, at, secret.optional, keys(&secret.items));
            }
            if let Some(map) = &source.config_map {
                let at = base.at_item("projected.sources.#.configMap.name", index);
                self.object(edge, NodeKind::ConfigMap, &map.name, at, map.optional, keys(&map.items));
            }
        }
    }

    fn add(&mut self, edge: EdgeKind, kind: NodeKind, name: &'a str, pointer: Pointer) {
        self.object(edge, kind, name, pointer, None, []);
    }

    fn object(
        &mut self,
        edge: EdgeKind,
        kind: NodeKind,
        name: &'a str,
        pointer: Pointer,
        optional: Option<bool>,
        keys: impl IntoIterator<Item = &'a str>,
    ) {
        if !name.is_empty() {
            let mut keys = keys.into_iter().peekable();
            let keys = if keys.peek().is_some() { keys.collect() } else { Box::default() };
            let edge = Edge { kind: edge, is_optional: optional == Some(true), keys, pointer };
            self.0.push(Reference { kind, name, edge });
        }
    }
}

fn edge_kind(pod: &DecoratedPod<'_>, origin: Origin, if_the_jobs_own: EdgeKind) -> Option<EdgeKind> {
    match pod.author(origin) {
        Author::Job => Some(if_the_jobs_own),
        Author::Decoration => Some(EdgeKind::DecoratedWith),
        Author::Preset(_) | Author::Prow => None,
    }
}
