//! What Prow and Kubernetes accept, but that does not do what its author meant.

pub mod commands;
pub mod concurrency;
pub mod pods;
pub mod presets;
pub mod slack;
pub mod units;

use k8s_openapi::api::core::v1::Container;

use crate::resolve::Job;

/// Each container as written, with the field of the pod that lists it and its index there.
fn containers(job: &Job) -> impl Iterator<Item = (&'static str, usize, &Container)> {
    let init = job.spec.as_ref().and_then(|spec| spec.init_containers.as_deref()).unwrap_or_default();
    [("containers", job.containers()), ("initContainers", init)].into_iter().flat_map(|(list, containers)| {
        containers.iter().enumerate().map(move |(index, container)| (list, index, container))
    })
}
