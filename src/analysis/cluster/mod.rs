//! What becomes of a job's pod in its build cluster: its size, its node, its runtime.

pub mod demand;
pub mod fit;
pub mod inventory;
pub mod runtime;
pub mod size;

use crate::analysis::Analysis;
use crate::analysis::graph::{EdgeIndex, Graph, NodeIndex};
use crate::analysis::pod::DecoratedPod;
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

/// The same, but the job's own cluster if a service chooses.
pub fn likely_destination<'a>(project: &'a Project, job: &'a Job) -> &'a str {
    destination(project, job).unwrap_or(&job.cluster)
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

/// The cluster that a job's pod goes to. None while the config is in doubt, since it gives namespaces and defaults.
pub fn pod_destination<'a>(project: &'a Project, job: &'a Job) -> Option<&'a str> {
    destination(project, job).filter(|_| job.is_whole && job.runs_in_pod() && project.knows_config())
}

/// The jobs whose pods name a node, each with its cluster and the edge that names it.
pub fn pod_users<'a>(
    project: &'a Project,
    graph: &Graph<'a>,
    node: NodeIndex,
) -> impl Iterator<Item = (&'a Job, &'a str, EdgeIndex)> {
    graph.users(node).into_iter().filter_map(|(job, edge)| Some((job, pod_destination(project, job)?, edge)))
}

/// Visits the pods of the clusters that are `wanted`, and makes no others.
pub fn for_each_pod(analysis: &Analysis<'_>, wanted: fn(&Objects) -> bool, mut visit: impl FnMut(&Placed<'_>)) {
    let (project, pods) = (analysis.project, analysis.pods());
    for (alias, Cluster { objects, .. }) in project.infrastructure.clusters.iter().filter(|(_, it)| wanted(&it.objects))
    {
        let jobs = project.jobs.iter().filter(|job| pod_destination(project, job) == Some(alias));
        for pod in jobs.filter_map(|job| pods.of(job)) {
            visit(&Placed { alias, objects, pod });
        }
    }
}
