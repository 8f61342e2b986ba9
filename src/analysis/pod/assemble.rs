//! Puts a job's pod together from the job, its presets and its decoration.

use std::sync::LazyLock;

use k8s_openapi::api::core::v1::VolumeMount;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use super::origin::{Inside, Origins, PROW, Root};
use super::utilities::{Attachment, Utilities};
use super::{DecoratedPod, labels};
use crate::base::sorted_map::SortedMap;
use crate::project::model::{DecorationConfig, UtilityImages, UtilityResources};
use crate::project::resolve::{Job, ListItem, Owner};
use crate::syntax::kube::list::items;
use crate::syntax::kube::pod::{Container, Part, Pod, Resource};
use crate::syntax::kube::spec::{self, PodSpec, ResourceRequirements};

const CONTAINERS: &str = "spec.containers";
pub const INIT_CONTAINERS: &str = "spec.initContainers";

#[derive(Clone, Copy)]
pub enum Utility {
    CloneRefs,
    InitUpload,
    PlaceEntrypoint,
    Sidecar,
}

impl Utility {
    pub const ALL: [Self; 4] = [Self::CloneRefs, Self::InitUpload, Self::PlaceEntrypoint, Self::Sidecar];

    pub fn name(self) -> &'static str {
        match self {
            Self::CloneRefs => "clonerefs",
            Self::InitUpload => "initupload",
            Self::PlaceEntrypoint => "place-entrypoint",
            Self::Sidecar => "sidecar",
        }
    }

    /// With the path of the setting.
    fn image(self, images: &UtilityImages) -> (&str, &'static str) {
        match self {
            Self::CloneRefs => (&images.clonerefs, "utility_images.clonerefs"),
            Self::InitUpload => (&images.initupload, "utility_images.initupload"),
            Self::PlaceEntrypoint => (&images.entrypoint, "utility_images.entrypoint"),
            Self::Sidecar => (&images.sidecar, "utility_images.sidecar"),
        }
    }

    /// With the path of the setting.
    fn resources(self, all: &UtilityResources) -> Option<(&ResourceRequirements, &'static str)> {
        Some(match self {
            Self::CloneRefs => (all.clonerefs.as_ref()?, "resources.clonerefs"),
            Self::InitUpload => (all.initupload.as_ref()?, "resources.initupload"),
            Self::PlaceEntrypoint => (all.place_entrypoint.as_ref()?, "resources.place_entrypoint"),
            Self::Sidecar => (all.sidecar.as_ref()?, "resources.sidecar"),
        })
    }
}

/// An origin holds only among pods of the same detail.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Outline,
    Whole,
}

pub fn pod<'a>(
    job: &'a Job,
    spec: &'a PodSpec,
    decoration: Option<(&'a DecorationConfig, &'a Utilities)>,
    detail: Detail,
) -> DecoratedPod<'a> {
    let mut assembler = Assembler { job, detail, origins: Origins::new() };
    let mut pod = assembler.undecorated(spec);
    if let Some((config, utilities)) = decoration {
        assembler.default_settings(&mut pod, config);
        assembler.add_utilities(&mut pod, config, utilities);
    }
    if pod.service_account.is_none() {
        // Prow does not know this old spelling, so its default wins; the API server does know it.
        let account = spec.service_account.as_deref().filter(|name| !name.is_empty());
        pod.service_account = assembler.own(account, "spec.serviceAccount");
    }
    if detail == Detail::Whole {
        assembler.add_resources(&mut pod, job.decoration.as_deref());
        pod.added_annotation_bytes = labels::added_annotations(job).map(|(key, value)| key.len() + value.len()).sum();
    }
    DecoratedPod { job, pod, origins: assembler.origins, utilities: decoration.map(|(_, utilities)| utilities) }
}

struct Assembler<'a> {
    job: &'a Job,
    detail: Detail,
    origins: Origins<'a>,
}

/// Room for a list with what presets and decoration add, so that it seldom has to grow.
const USUAL_ITEMS: usize = 16;

impl<'a> Assembler<'a> {
    fn undecorated(&mut self, spec: &'a PodSpec) -> Pod<'a> {
        let (job, root) = (self.job, Root::Job("spec"));
        let mut containers = self.containers(CONTAINERS, &spec.containers);
        if let [only] = containers.as_mut_slice() {
            only.name = Part { value: "test", origin: PROW };
        }
        let context = spec.security_context.as_ref();
        let account = spec.service_account_name.as_deref().filter(|name| !name.is_empty());
        Pod {
            spec: self.origins.whole(spec, root),
            annotations: self.origins.whole(&job.annotations, Root::Job("annotations")),
            added_annotation_bytes: 0,
            init_containers: self.containers(INIT_CONTAINERS, spec.init_containers.as_deref().unwrap_or_default()),
            containers,
            volumes: self.merged(job.volumes()),
            tolerations: self.merged(job.tolerations()),
            affinity: self.own(spec.affinity.as_deref(), "spec.affinity"),
            service_account: self.own(account, "spec.serviceAccountName"),
            termination_grace_period: self
                .own(spec.termination_grace_period_seconds, "spec.terminationGracePeriodSeconds"),
            run_as_user: self.own(context.and_then(|it| it.run_as_user), "spec.securityContext.runAsUser"),
            run_as_group: self.own(context.and_then(|it| it.run_as_group), "spec.securityContext.runAsGroup"),
            fs_group: self.own(context.and_then(|it| it.fs_group), "spec.securityContext.fsGroup"),
        }
    }

    fn own<T>(&mut self, value: Option<T>, path: &'static str) -> Option<Part<T>> {
        value.map(|value| self.origins.whole(value, Root::Job(path)))
    }

    fn merged<T>(&mut self, items: impl Iterator<Item = ListItem<'a, T>>) -> Vec<Part<&'a T>> {
        let mut parts = Vec::new();
        for item in items {
            let root = match item.owner {
                Owner::Pod(_) => Root::Job("spec"),
                Owner::Container(_, index) => Root::Container(CONTAINERS, index),
                Owner::Preset(_) if self.detail == Detail::Outline => break,
                Owner::Preset(preset) => Root::Preset(preset),
            };
            if parts.is_empty() {
                parts.reserve(USUAL_ITEMS);
            }
            parts.push(self.origins.part(item.value, root, Inside::Item(item.list, item.index)));
        }
        parts
    }

    fn as_written<T>(&mut self, root: Root<'a>, list: &'static str, items: &'a [T]) -> Vec<Part<&'a T>> {
        let numbered = items.iter().enumerate();
        numbered.map(|(index, value)| self.origins.part(value, root, Inside::Item(list, index))).collect()
    }

    fn containers(&mut self, list: &'static str, specs: &'a [spec::Container]) -> Vec<Container<'a>> {
        let mut containers = Vec::with_capacity(specs.len() + 3);
        for (index, spec) in specs.iter().enumerate() {
            let root = Root::Container(list, index);
            // Presets add nothing to init containers.
            let (env, mounts) = match list {
                CONTAINERS if self.detail == Detail::Outline => (self.merged(self.job.env(index)), Vec::new()),
                CONTAINERS => (self.merged(self.job.env(index)), self.merged(self.job.mounts(index))),
                _ => (
                    self.as_written(root, "env", items(&spec.env)),
                    self.as_written(root, "volumeMounts", items(&spec.volume_mounts)),
                ),
            };
            containers.push(Container {
                spec: self.origins.whole(spec, root),
                name: self.origins.part(&spec.name, root, Inside::Field("name")),
                image: self.origins.part(spec.image.as_deref().unwrap_or_default(), root, Inside::Field("image")),
                env,
                mounts,
                requests: Vec::new(),
                limits: Vec::new(),
                resources: None,
            });
        }
        containers
    }

    fn add_resources(&mut self, pod: &mut Pod<'a>, config: Option<&'a DecorationConfig>) {
        for (list, containers) in [(CONTAINERS, &mut pod.containers), (INIT_CONTAINERS, &mut pod.init_containers)] {
            let written = containers.iter_mut().filter(|container| container.spec.origin != PROW);
            for (index, container) in written.enumerate() {
                if let Some(resources) = &container.spec.value.resources {
                    let root = Root::Container(list, index);
                    container.requests = self.amounts(root, "resources.requests", resources.requests.as_ref());
                    container.limits = self.amounts(root, "resources.limits", resources.limits.as_ref());
                    container.resources = Some(self.origins.part(resources, root, Inside::Field("resources")));
                }
                if let Some(config) = config.filter(|_| list == CONTAINERS) {
                    self.default_memory(container, config);
                }
            }
            let Some(all) = config.and_then(|config| config.resources.as_ref()) else { continue };
            for container in containers.iter_mut().filter(|container| container.spec.origin == PROW) {
                let utility = Utility::ALL.into_iter().find(|utility| utility.name() == container.name.value);
                let Some((resources, setting)) = utility.and_then(|utility| utility.resources(all)) else { continue };
                let root = Root::Decoration(setting);
                container.requests = self.amounts(root, "requests", resources.requests.as_ref());
                container.limits = self.amounts(root, "limits", resources.limits.as_ref());
                container.resources = Some(self.origins.whole(resources, root));
            }
        }
    }

    fn amounts(
        &mut self,
        root: Root<'a>,
        map: &'static str,
        amounts: Option<&'a SortedMap<Quantity>>,
    ) -> Vec<Part<Resource<'a>>> {
        let entries = amounts.into_iter().flatten();
        entries
            .map(|(name, amount)| self.origins.part(Resource { name, amount }, root, Inside::Entry(map, name)))
            .collect()
    }

    fn default_memory(&mut self, container: &mut Container<'a>, config: &'a DecorationConfig) {
        let is_memory = |resource: &Part<Resource>| resource.name == "memory";
        if let Some(amount) =
            config.default_memory_request.as_ref().filter(|_| !container.requests.iter().any(is_memory))
        {
            let request = Resource { name: "memory", amount };
            container.requests.push(self.origins.whole(request, Root::Decoration("default_memory_request")));
        }
        if config.set_limit_equals_memory_request == Some(true)
            && let Some(request) = container.requests.iter().copied().find(is_memory)
        {
            container.limits.retain(|limit| !is_memory(limit));
            container.limits.push(request);
        }
    }

    fn default_settings(&mut self, pod: &mut Pod<'a>, config: &'a DecorationConfig) {
        self.fill(&mut pod.run_as_user, config.run_as_user, "run_as_user");
        self.fill(&mut pod.run_as_group, config.run_as_group, "run_as_group");
        self.fill(&mut pod.fs_group, config.fs_group, "fs_group");
        // A quarter more than the test gets, for the upload.
        let grace = config.grace_period.map(|period| period.0.0 / 1_000_000_000 * 5 / 4);
        self.fill(&mut pod.termination_grace_period, grace, "grace_period");
        let account = config.default_service_account_name.as_deref().filter(|name| !name.is_empty());
        self.fill(&mut pod.service_account, account, "default_service_account_name");
        let Some(scheduling) = &config.scheduling_options else { return };
        self.fill(&mut pod.affinity, scheduling.affinity.as_ref(), "scheduling_options.affinity");
        if pod.tolerations.is_empty() {
            let root = Root::Decoration("scheduling_options.tolerations");
            let defaults = scheduling.tolerations.iter().flatten().enumerate();
            pod.tolerations.extend(defaults.map(|(index, value)| self.origins.part(value, root, Inside::Index(index))));
        }
    }

    fn fill<T>(&mut self, field: &mut Option<Part<T>>, default: Option<T>, setting: &'static str) {
        if field.is_none() {
            *field = default.map(|value| self.origins.whole(value, Root::Decoration(setting)));
        }
    }

    fn add_utilities(&mut self, pod: &mut Pod<'a>, config: &'a DecorationConfig, all: &'a Utilities) {
        let cloning = self.job.clones_code();
        let code = cloning.then_some(&all.code);
        let censored = if config.censor_secrets == Some(true) { self.secret_mounts(pod) } else { Vec::new() };
        for container in &mut pod.containers {
            self.mount(&mut container.mounts, [&all.logs, &all.tools].into_iter().chain(code));
        }
        let volumes = [&all.logs, &all.tools].into_iter().chain(all.for_uploading());
        let volumes = volumes.chain(all.for_cloning().filter(|_| cloning)).chain(code);
        pod.volumes.extend(volumes.map(|it| self.origins.part(&it.volume, it.origin.0, it.origin.1)));

        if cloning {
            let mounts = [&all.logs, &all.code].into_iter().chain(all.for_cloning());
            pod.init_containers.insert(0, self.utility(Utility::CloneRefs, config, mounts));
        }
        let clone_log = cloning.then_some(&all.logs).into_iter();
        pod.init_containers.push(self.utility(Utility::InitUpload, config, clone_log.chain(all.for_uploading())));
        pod.init_containers.push(self.utility(Utility::PlaceEntrypoint, config, [&all.tools].into_iter()));
        let mut sidecar = self.utility(Utility::Sidecar, config, [&all.logs].into_iter().chain(all.for_uploading()));
        sidecar.mounts.extend(censored);
        pod.containers.push(sidecar);
    }

    /// The sidecar reads the secrets that it must censor through its own copies of their mounts.
    fn secret_mounts(&mut self, pod: &Pod<'a>) -> Vec<Part<&'a VolumeMount>> {
        let secret = |name: &str| pod.volumes.iter().any(|volume| volume.name == name && volume.secret.is_some());
        let mounts = pod.containers.iter().flat_map(|container| &container.mounts).filter(|mount| secret(&mount.name));
        mounts.map(|mount| self.origins.whole(mount.value, Root::Censored(mount.origin))).collect()
    }

    fn mount(&mut self, mounts: &mut Vec<Part<&'a VolumeMount>>, attachments: impl Iterator<Item = &'a Attachment>) {
        if self.detail == Detail::Whole {
            attachments.for_each(|attachment| {
                mounts.push(match attachment.origin {
                    (Root::Prow, _) => Part { value: &attachment.mount, origin: PROW },
                    (root, inside) => self.origins.part(&attachment.mount, root, inside),
                })
            });
        }
    }

    fn utility(
        &mut self,
        utility: Utility,
        config: &'a DecorationConfig,
        attachments: impl Iterator<Item = &'a Attachment>,
    ) -> Container<'a> {
        static BARE: LazyLock<spec::Container> = LazyLock::new(spec::Container::default);
        let (image, setting) = config.utility_images.as_ref().map_or(("", "utility_images"), |all| utility.image(all));
        let mut mounts = Vec::new();
        self.mount(&mut mounts, attachments);
        Container {
            spec: Part { value: &BARE, origin: PROW },
            name: Part { value: utility.name(), origin: PROW },
            image: self.origins.whole(image, Root::Decoration(setting)),
            env: Vec::new(),
            mounts,
            requests: Vec::new(),
            limits: Vec::new(),
            resources: None,
        }
    }
}
