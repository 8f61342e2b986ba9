//! What a job or a preset names.

use k8s_openapi::api::core::v1::{Container, EnvVar, Volume};

use super::{EdgeKind, NodeKind};
use crate::project::model::{DecorationConfig, Preset};
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

/// How to find the line of a reference. Few are ever asked for, so none is looked up in advance.
#[derive(Clone)]
pub enum Site<'a> {
    /// A dotted path from a job or a preset, in which each `#` stands for the next of the indexes.
    Path(&'a Place, &'static str, [u32; 2]),
    /// A dotted path in a job's `spec.containers[i]`, or its `spec.initContainers[i]`.
    Container {
        job: &'a Job,
        init: bool,
        path: &'static str,
        indexes: [u32; 2],
    },
    Field(&'a Job, &'static str),
    Decoration(&'a Job, &'static str),
    PresetLabel(&'a Job, &'a Preset),
    Known(Place),
}

impl Site<'_> {
    pub fn place(&self) -> Place {
        let follow = |from: Place, path: &str, indexes: &[u32]| {
            let mut indexes = indexes.iter();
            path.split('.').fold(from, |at, step| match step {
                "#" => at.item(indexes.next().map_or(0, |index| *index as usize)),
                _ => at.get(step),
            })
        };
        match self {
            Self::Path(from, path, indexes) => follow(Place::clone(from), path, indexes),
            Self::Container { job, init, path, indexes } => {
                let list = job.at.get("spec").get(if *init { "initContainers" } else { "containers" });
                follow(list.item(indexes[0] as usize), path, &indexes[1..])
            }
            Self::Field(job, path) => job.field_at(path),
            Self::Decoration(job, path) => job.decoration_at(path).unwrap_or_else(|| job.name_at()),
            Self::PresetLabel(_, preset) if preset.labels.is_empty() => preset.at.clone(),
            Self::PresetLabel(job, preset) => job.preset_label_at(preset),
            Self::Known(at) => at.clone(),
        }
    }
}

pub struct Reference<'a> {
    pub edge: EdgeKind,
    pub kind: NodeKind,
    pub name: &'a str,
    pub site: Site<'a>,
}

#[derive(Default)]
pub struct References<'a>(pub Vec<Reference<'a>>);

impl<'a> References<'a> {
    fn add(&mut self, edge: EdgeKind, kind: NodeKind, name: Option<&'a str>, site: Site<'a>) {
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            self.0.push(Reference { edge, kind, name, site });
        }
    }

    pub fn of_preset(&mut self, preset: &'a Preset) {
        self.env(&preset.env, |index| Site::Path(&preset.at, "env.#.valueFrom", [index, 0]));
        self.volumes(&preset.volumes, |index| Site::Path(&preset.at, "volumes.#", [index, 0]));
    }

    /// Without what its presets name.
    pub fn of_job(&mut self, job: &'a Job) {
        let field = |path| Site::Field(job, path);
        self.add(EdgeKind::Tests, NodeKind::Repo, Some(&job.repo), field("name"));
        self.add(EdgeKind::WaitsIn, NodeKind::Queue, Some(&job.job_queue_name), field("job_queue_name"));
        if job.agent != "jenkins" {
            self.add(EdgeKind::RunsIn, NodeKind::Cluster, Some(&job.cluster), field("cluster"));
        }
        if !job.when.skip_report {
            self.add(EdgeKind::Reports, NodeKind::Context, Some(&job.when.context), field("context"));
        }
        let Some(spec) = &job.spec else { return };
        for (init, containers) in
            [(false, spec.containers.as_slice()), (true, spec.init_containers.as_deref().unwrap_or_default())]
        {
            (0..).zip(containers).for_each(|(index, container)| self.container(job, init, index, container));
        }
        self.volumes(spec.volumes.as_deref().unwrap_or_default(), |index| {
            Site::Path(&job.at, "spec.volumes.#", [index, 0])
        });
        for (index, secret) in (0..).zip(spec.image_pull_secrets.iter().flatten()) {
            let site = Site::Path(&job.at, "spec.imagePullSecrets.#", [index, 0]);
            self.add(EdgeKind::PullsWith, NodeKind::Secret, Some(&secret.name), site);
        }
        self.add(
            EdgeKind::Uses,
            NodeKind::RuntimeClass,
            spec.runtime_class_name.as_deref(),
            field("spec.runtimeClassName"),
        );
        self.add(
            EdgeKind::Uses,
            NodeKind::PriorityClass,
            spec.priority_class_name.as_deref(),
            field("spec.priorityClassName"),
        );

        let by_default =
            job.decoration.as_ref().and_then(|decoration| decoration.default_service_account_name.as_deref());
        let accounts = [
            (spec.service_account_name.as_deref(), field("spec.serviceAccountName")),
            (by_default, Site::Decoration(job, "default_service_account_name")),
            (spec.service_account.as_deref(), field("spec.serviceAccount")),
        ];
        if let Some((name, site)) = accounts.into_iter().find(|(name, _)| name.is_some_and(|name| !name.is_empty())) {
            self.add(EdgeKind::RunsAs, NodeKind::ServiceAccount, name, site);
        }
        if let Some(decoration) = &job.decoration {
            self.decoration(job, decoration);
        }
    }

    fn container(&mut self, job: &'a Job, init: bool, position: u32, container: &'a Container) {
        let site = |path, index| Site::Container { job, init, path, indexes: [position, index] };
        self.add(EdgeKind::Runs, NodeKind::Image, container.image.as_deref(), site("image", 0));
        self.env(container.env.as_deref().unwrap_or_default(), |index| site("env.#.valueFrom", index));
        for (index, source) in (0..).zip(container.env_from.iter().flatten()) {
            let secret = source.secret_ref.as_ref().map(|secret| secret.name.as_str());
            let map = source.config_map_ref.as_ref().map(|map| map.name.as_str());
            self.objects(EdgeKind::Reads, secret, map, site("envFrom.#", index));
        }
    }

    fn env(&mut self, env: &'a [EnvVar], site: impl Fn(u32) -> Site<'a>) {
        for (index, variable) in (0..).zip(env) {
            let Some(source) = &variable.value_from else { continue };
            let secret = source.secret_key_ref.as_ref().map(|secret| secret.name.as_str());
            let map = source.config_map_key_ref.as_ref().map(|map| map.name.as_str());
            self.objects(EdgeKind::Reads, secret, map, site(index));
        }
    }

    fn volumes(&mut self, volumes: &'a [Volume], site: impl Fn(u32) -> Site<'a>) {
        for (index, volume) in (0..).zip(volumes) {
            let secret = volume.secret.as_ref().and_then(|secret| secret.secret_name.as_deref());
            let map = volume.config_map.as_ref().map(|map| map.name.as_str());
            self.objects(EdgeKind::Mounts, secret, map, site(index));
            let for_driver = volume.csi.as_ref().and_then(|csi| csi.node_publish_secret_ref.as_ref());
            self.add(EdgeKind::Mounts, NodeKind::Secret, for_driver.map(|secret| secret.name.as_str()), site(index));
            for source in volume.projected.iter().flat_map(|projected| projected.sources.iter().flatten()) {
                let secret = source.secret.as_ref().map(|secret| secret.name.as_str());
                let map = source.config_map.as_ref().map(|map| map.name.as_str());
                self.objects(EdgeKind::Mounts, secret, map, site(index));
            }
        }
    }

    fn objects(&mut self, edge: EdgeKind, secret: Option<&'a str>, config_map: Option<&'a str>, site: Site<'a>) {
        self.add(edge, NodeKind::Secret, secret, site.clone());
        self.add(edge, NodeKind::ConfigMap, config_map, site);
    }

    fn decoration(&mut self, job: &'a Job, decoration: &'a DecorationConfig) {
        let mut add = |kind, name, path| self.add(EdgeKind::DecoratedWith, kind, name, Site::Decoration(job, path));
        add(NodeKind::Secret, decoration.gcs_credentials_secret.as_deref(), "gcs_credentials_secret");
        add(NodeKind::Secret, decoration.s3_credentials_secret.as_deref(), "s3_credentials_secret");
        let clones = job.clones_code();
        if let Some(images) = &decoration.utility_images {
            add(NodeKind::Image, clones.then_some(&images.clonerefs), "utility_images.clonerefs");
            add(NodeKind::Image, Some(&images.initupload), "utility_images.initupload");
            add(NodeKind::Image, Some(&images.entrypoint), "utility_images.entrypoint");
            add(NodeKind::Image, Some(&images.sidecar), "utility_images.sidecar");
        }
        if !clones {
            return;
        }
        for secret in &decoration.ssh_key_secrets {
            add(NodeKind::Secret, Some(secret), "ssh_key_secrets");
        }
        let cookies =
            decoration.cookiefile_secret.as_deref().and_then(|secret_and_key| secret_and_key.split('/').next());
        add(NodeKind::Secret, cookies, "cookiefile_secret");
        let keys = [
            (&decoration.oauth_token_secret, "oauth_token_secret"),
            (&decoration.github_app_private_key_secret, "github_app_private_key_secret"),
        ];
        for (secret, path) in keys {
            add(NodeKind::Secret, secret.as_ref().map(|secret| secret.name.as_str()), path);
        }
    }
}
