//! What becomes of a job's pod in its build cluster: its size, its node, its runtime.

pub mod demand;
pub mod fit;
pub mod runtime;
pub mod size;

use crate::analysis::pod::{DecoratedPod, Pods};
use crate::project::model::Cluster;
use crate::project::model::objects::{Object, Objects, RuntimeClass};
use crate::project::resolve::{Job, Project};

/// The cluster that a job is sent to. Prow's scheduler may choose another than the job names, or ask a service.
pub fn destination<'a>(project: &'a Project, job: &'a Job) -> Option<&'a str> {
    let scheduler = &project.config.scheduler;
    match (scheduler.enabled, &scheduler.failover, &scheduler.external) {
        (true, Some(failover), _) => Some(failover.mappings.get(&job.cluster).unwrap_or(&job.cluster)),
        (true, None, Some(_)) => None,
        _ => Some(&job.cluster),
    }
}

/// A pod in a cluster that the project file describes.
pub struct Placed<'a> {
    pub alias: &'a str,
    pub objects: &'a Objects,
    pub pod: DecoratedPod<'a>,
}

impl<'a> Placed<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.pod.job.namespace
    }

    pub fn runtime_class(&self) -> Option<&'a Object<RuntimeClass>> {
        self.objects.runtime_classes.named(self.pod.spec.runtime_class_name.as_ref()?).next()
    }
}

/// The jobs whose pods go to a cluster. None while the config is in doubt, since it gives namespaces and defaults.
pub fn jobs_in<'a>(project: &'a Project, alias: &'a str) -> impl Iterator<Item = &'a Job> {
    let jobs = if project.knows_config() { project.jobs.as_slice() } else { &[] };
    jobs.iter().filter(move |job| job.runs_in_pod() && destination(project, job) == Some(alias))
}

/// Visits the pods of the clusters that are `wanted`, and makes no others.
pub fn for_each_pod(project: &Project, wanted: fn(&Objects) -> bool, mut visit: impl FnMut(&Placed<'_>)) {
    for (alias, Cluster { objects, .. }) in project.infrastructure.clusters.iter().filter(|(_, it)| wanted(&it.objects))
    {
        let pods = Pods::new(jobs_in(project, alias));
        for pod in jobs_in(project, alias).filter_map(|job| pods.of(job)) {
            visit(&Placed { alias, objects, pod });
        }
    }
}
