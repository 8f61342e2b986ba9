//! `render --local`: a pod to try in a cluster of one's own.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use k8s_openapi::api::core::v1::{HostPathVolumeSource, Volume};

use crate::analysis::pod::{OUTPUT_VOLUME, PodManifest, Pods, Run};
use crate::base::words::{closest, did_you_mean, quoted};
use crate::project::resolve::Job;
use crate::syntax::go::glob;

#[derive(clap::Args)]
#[command(next_help_heading = "Trying a job locally")]
pub struct Flags {
    /// Render a pod that copies its logs and artifacts to a folder of its node, and uploads nothing
    #[arg(long)]
    pub local: bool,
    /// That folder is DIR/BUILD_ID [default: /tmp/prowjob-out-JOB-BUILD_ID]
    #[arg(long, value_name = "DIR", requires = "local")]
    out_dir: Option<String>,
    /// Replace a volume, such as a Secret's, with a path on the node, or with `empty` (repeatable)
    #[arg(long, value_name = "NAME=PATH", requires = "local", value_parser = name_and_path)]
    volume: Vec<(String, String)>,
}

fn name_and_path(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').filter(|(_, path)| *path == "empty" || path.starts_with('/'));
    parts.map(|(name, path)| (name.to_owned(), path.to_owned())).ok_or("write NAME=/a/path or NAME=empty")
}

impl Flags {
    pub fn ensure_volumes_exist<'a>(&self, pods: &Pods<'a>, jobs: &[&'a Job]) -> Result<()> {
        let pods = jobs.iter().filter(|_| !self.volume.is_empty()).filter_map(|job| pods.of(job));
        let names = BTreeSet::from_iter(pods.flat_map(|pod| pod.volumes.clone()).map(|volume| &*volume.value.name));
        let Some((unknown, _)) = self.volume.iter().find(|(name, _)| !names.contains(&**name)) else { return Ok(()) };
        let guess = did_you_mean(closest(unknown, names));
        bail!("--volume names `{unknown}`, but the pod has no such volume{guess}")
    }

    pub fn replace_volumes(&self, pod: &mut PodManifest<'_>, job: &Job, run: &Run) {
        let folder = match &self.out_dir {
            Some(parent) => glob::clean(&format!("{parent}/{}", run.build_id)),
            None => format!("/tmp/prowjob-out-{}-{}", job.name, run.build_id),
        };
        let output = job.decoration.as_ref().map(|_| (OUTPUT_VOLUME, &folder));
        for (name, path) in output.into_iter().chain(self.volume.iter().map(|(name, path)| (&**name, path))) {
            let Some(volume) = pod.spec.volumes.iter_mut().flatten().rfind(|it| it.name == name) else { continue };
            *volume = Volume { name: name.to_owned(), ..Volume::default() };
            match path.as_str() {
                "empty" => volume.empty_dir = Some(Default::default()),
                _ => volume.host_path = Some(HostPathVolumeSource { path: path.clone(), type_: None }),
            }
        }
    }
}

/// A note on what the pod still takes from its cluster.
pub fn needs(pod: &PodManifest<'_>) -> Option<String> {
    let is_foreign = |it: &&Volume| it.empty_dir.is_none() && it.host_path.is_none() && it.downward_api.is_none();
    let volumes = pod.spec.volumes.iter().flatten().filter(is_foreign).map(|volume| &volume.name);
    let containers = || pod.spec.init_containers.iter().flatten().chain(&pod.spec.containers);
    let sources = containers().flat_map(|it| it.env.iter().flatten()).filter_map(|it| it.value_from.as_ref());
    let of_variables = sources.filter_map(|source| Some(&source.secret_key_ref.as_ref()?.name));
    let whole = containers().flat_map(|it| it.env_from.iter().flatten());
    let secrets = of_variables.chain(whole.filter_map(|source| Some(&source.secret_ref.as_ref()?.name)));
    let lists = [
        ("volumes, unless --volume replaces them", BTreeSet::from_iter(volumes)),
        ("Secrets, for variables", secrets.collect()),
        ("service account", pod.spec.service_account_name.iter().filter(|name| !name.is_empty()).collect()),
    ];
    let lines = lists.iter().filter(|(_, names)| !names.is_empty());
    let lines: String = lines.map(|(what, names)| format!("\n  {what}: {}", quoted(names))).collect();
    (!lines.is_empty()).then(|| format!("note: the pod needs these in its cluster{lines}"))
}
