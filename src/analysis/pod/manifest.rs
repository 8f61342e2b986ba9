//! The whole pod of one run, as plank sends it to the build cluster.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Serialize;

use super::assemble::Utility;
use super::environment::{Environment, Process};
use super::origin::PROW;
use super::prowjob::Metadata;
use super::utilities::{TOOLS, Utilities};
use super::{Author, CREATED_BY_PROW, DecoratedPod, Run, labels};
use crate::base::sorted_map::SortedMap;
use crate::project::model::DecorationConfig;
use crate::syntax::kube::list::{List, append};
use crate::syntax::kube::pod::{Container, Part, Resource};
use crate::syntax::kube::spec::{self, PodSpec, ResourceRequirements};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodManifest<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    pub spec: PodSpec,
}

impl PodManifest<'_> {
    /// Hides the pod from sinker, which deletes those of Prow's pods that have no ProwJob.
    pub fn disown(&mut self) {
        self.metadata.labels.remove(CREATED_BY_PROW);
    }
}

impl<'a> DecoratedPod<'a> {
    pub fn manifest(&self, run: &'a Run) -> serde_json::Result<PodManifest<'a>> {
        let environment = Environment::new(self.job, run)?;
        let mut spec = self.copy_out();
        let own = self.spec.containers.len();
        for container in spec.containers.iter_mut().take(own) {
            append(&mut container.env, Vec::from_iter(environment.for_test()));
        }
        if let Some((config, utilities)) = self.job.decoration.as_deref().zip(self.utilities) {
            self.instruct_utilities(&mut spec, &environment, config, utilities)?;
        }
        let (labels, annotations) = (labels::pod_labels(self.job, run), labels::annotations(self.job));
        Ok(PodManifest {
            api_version: "v1",
            kind: "Pod",
            metadata: Metadata { name: &run.name, labels, annotations },
            spec,
        })
    }

    fn copy_out(&self) -> PodSpec {
        let mut spec = self.spec.value.clone();
        spec.restart_policy = Some("Never".into());
        if spec.service_account_name.as_deref().is_none_or(str::is_empty) {
            // Prow decides this before it applies the default account, which therefore gets no token.
            spec.automount_service_account_token.get_or_insert(false);
        }
        if let Some(account) = self.service_account.filter(|it| matches!(self.author(it.origin), Author::Decoration)) {
            spec.service_account_name = Some(account.value.into());
        }
        spec.containers = self.containers.iter().map(copy_container).collect();
        spec.init_containers = non_empty(self.init_containers.iter().map(copy_container).collect());
        spec.volumes = copy_list(&self.volumes);
        spec.tolerations = copy_list(&self.tolerations);
        spec.affinity = self.affinity.map(|affinity| Box::new(affinity.value.clone()));
        spec.termination_grace_period_seconds = self.termination_grace_period.map(|seconds| seconds.value);
        if self.utilities.is_some() {
            let context = spec.security_context.get_or_insert_default();
            [context.run_as_user, context.run_as_group, context.fs_group] =
                [self.run_as_user, self.run_as_group, self.fs_group].map(|id| id.map(|id| id.value));
        }
        spec
    }

    /// Hands each test's command to the entrypoint, and each utility its options.
    fn instruct_utilities(
        &self,
        spec: &mut PodSpec,
        environment: &Environment,
        config: &DecorationConfig,
        all: &Utilities,
    ) -> serde_json::Result<()> {
        let own = self.spec.containers.len();
        let cloning = self.job.clones_code();
        let processes: Vec<_> = self.containers.iter().take(own).map(|test| Process::new(test, own == 1)).collect();
        for (container, process) in spec.containers.iter_mut().zip(&processes) {
            (container.command, container.args) = (Some(vec![format!("{TOOLS}/entrypoint")]), None);
            append(&mut container.env, vec![process.for_entrypoint(config)?]);
            if cloning {
                container.working_dir = environment.working_dir();
            }
        }
        let mut first = spec.init_containers.take();
        let copies = first.iter_mut().flatten().chain(&mut spec.containers);
        for (view, container) in self.all_containers().zip(copies).filter(|(view, _)| view.spec.origin == PROW) {
            match Utility::ALL.into_iter().find(|utility| utility.name() == view.name.value) {
                Some(Utility::CloneRefs) => {
                    container.args =
                        all.cookies.as_ref().map(|file| vec![format!("--cookiefile={}", file.path())].into());
                    container.env = Some(environment.for_clonerefs(config, all)?.into());
                }
                Some(Utility::InitUpload) => {
                    container.env = Some(environment.for_initupload(config, all, cloning)?.into())
                }
                Some(Utility::PlaceEntrypoint) => container.args = Some(vec!["--copy-mode-only".into()].into()),
                Some(Utility::Sidecar) => {
                    let secrets = view.mounts.iter().filter(|mount| self.is_censoring_copy(mount.origin));
                    let folders = secrets.map(|mount| mount.mount_path.as_str()).collect();
                    container.env = Some(environment.for_sidecar(config, all, &processes, folders)?.into());
                }
                None => {}
            }
        }
        spec.init_containers = first;
        Ok(())
    }
}

fn copy_container(view: &Container) -> spec::Container {
    let mut container = view.spec.value.clone();
    container.name = view.name.value.into();
    container.image = Some(view.image.value.to_owned()).filter(|image| !image.is_empty());
    container.env = copy_list(&view.env).map(List::from);
    container.volume_mounts = copy_list(&view.mounts);
    container.resources = Some(ResourceRequirements {
        claims: view.resources.and_then(|resources| resources.claims.clone()),
        limits: copy_amounts(&view.limits),
        requests: copy_amounts(&view.requests),
    });
    if container.termination_message_policy.as_deref().is_none_or(str::is_empty) {
        container.termination_message_policy = Some("FallbackToLogsOnError".into());
    }
    container
}

fn copy_amounts(amounts: &[Part<Resource>]) -> Option<SortedMap<Quantity>> {
    (!amounts.is_empty()).then(|| amounts.iter().map(|it| (it.name.to_owned(), it.amount.clone())).collect())
}

fn copy_list<T: Clone>(parts: &[Part<&T>]) -> Option<Vec<T>> {
    non_empty(parts.iter().map(|part| part.value.clone()).collect())
}

fn non_empty<T>(list: Vec<T>) -> Option<Vec<T>> {
    Some(list).filter(|list| !list.is_empty())
}
