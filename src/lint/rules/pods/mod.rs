//! A job's pod: what Prow or the API server refuses in it, and what does not do as meant.

pub mod advice;
pub mod blame;
pub mod clashes;
pub mod images;
pub mod prowjob;
pub mod units;
pub mod validity;

use crate::project::resolve::Job;
use crate::syntax::kube::spec::Container;

/// Each container as written, with the field of the pod that lists it and its index there.
pub fn containers(job: &Job) -> impl Iterator<Item = (&'static str, usize, &Container)> {
    let init = job.spec.as_ref().and_then(|spec| spec.init_containers.as_deref()).unwrap_or_default();
    [("containers", job.containers()), ("initContainers", init)].into_iter().flat_map(|(list, containers)| {
        containers.iter().enumerate().map(move |(index, container)| (list, index, container))
    })
}
