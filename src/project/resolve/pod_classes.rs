//! Which jobs have the same pod, so that it is checked and indexed once.
//!
//! Parts are compared by address. Equal ones are mostly shared, and missing a match only costs time.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Job;
use crate::syntax::kube::pod::depends_on_metadata;

struct Pod<'a>(&'a Job);

impl Pod<'_> {
    fn parts(&self) -> impl Eq + Hash {
        let Self(job) = self;
        let (spec, decoration) = (job.spec.as_ref().map(Arc::as_ptr), job.decoration.as_ref().map(Arc::as_ptr));
        (spec, decoration, job.kind, job.decorate, job.clones_code(), job.runs_in_pod(), job.presets.len())
    }
}

impl PartialEq for Pod<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts() && self.0.presets.iter().zip(&other.0.presets).all(|(a, b)| Arc::ptr_eq(a, b))
    }
}

impl Eq for Pod<'_> {}

impl Hash for Pod<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
        self.0.presets.iter().for_each(|preset| Arc::as_ptr(preset).hash(state));
    }
}

/// A job's class is the position of the first job with its pod.
#[expect(clippy::mutable_key_type, reason = "a job's caches are not compared")]
pub fn assign(jobs: &mut [Job]) {
    let mut firsts = FxHashMap::default();
    let class =
        |(index, job): (usize, _)| if is_one_of_a_kind(job) { index } else { *firsts.entry(Pod(job)).or_insert(index) };
    let classes: Vec<usize> = jobs.iter().enumerate().map(class).collect();
    jobs.iter_mut().zip(classes).for_each(|(job, class)| job.pod_class = class);
}

fn is_one_of_a_kind(job: &Job) -> bool {
    let scheduling = job.decoration.as_ref().and_then(|config| config.scheduling_options.as_ref());
    let title_bytes = job.name.len() + job.when.context.len();
    job.in_repo
        || !job.is_whole
        || job.spec.as_ref().is_none_or(|spec| {
            let affinity = spec.affinity.as_deref().or(scheduling.and_then(|it| it.affinity.as_ref()));
            depends_on_metadata(spec, affinity, &job.annotations, title_bytes)
        })
}
