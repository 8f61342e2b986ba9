//! Which jobs have the same pod, or one of the same shape, so that it is checked and indexed once.
//!
//! Missing a match only costs time. So parts that are mostly shared when they are equal are compared by address.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::{JOBS_PER_TASK, Job};
use crate::base::parallel;
use crate::syntax::kube::list::items;
use crate::syntax::kube::pod::depends_on_metadata;
use crate::syntax::kube::spec::PodSpec;

/// Each is the position of the first job in the class.
#[derive(Clone, Copy, Debug, Default)]
pub struct PodClasses {
    /// Equal only for jobs with the same pod, as far as `Check::Pod` looks.
    pub whole: usize,
    /// The same for `Check::PodShape`.
    pub shape: usize,
}

pub fn assign(jobs: &mut [Job]) {
    let mut hashes = vec![None; jobs.len()];
    parallel::for_each(&mut hashes, JOBS_PER_TASK, |index, hash| *hash = hash_of_surroundings(&jobs[index]));
    let hash_of_whole =
        |index: usize| Some(FxBuildHasher.hash_one((hashes[index]?, Arc::as_ptr(jobs[index].spec.as_ref()?))));
    let whole = classes(jobs, &hash_of_whole, |a, b| std::ptr::eq(a, b));
    let hash_of_shape = |index: usize| {
        let spec = jobs[index].spec.as_ref().filter(|_| whole[index] == index)?;
        Some(FxBuildHasher.hash_one((hashes[index]?, hash_of_shape(spec))))
    };
    let shape = classes(jobs, &hash_of_shape, PodSpec::has_shape_of);
    for (job, &whole) in jobs.iter_mut().zip(&whole) {
        job.pod_classes = PodClasses { whole, shape: shape[whole] };
    }
}

/// A job is compared only with the first that has its hash. One without a hash is in a class of its own.
fn classes(
    jobs: &[Job],
    hash: &(dyn Fn(usize) -> Option<u64> + Sync),
    is_alike: fn(&PodSpec, &PodSpec) -> bool,
) -> Vec<usize> {
    let mut hashes = vec![None; jobs.len()];
    parallel::for_each(&mut hashes, JOBS_PER_TASK, |index, own| *own = hash(index));
    let mut firsts = FxHashMap::default();
    let first = |(index, hash): (usize, Option<u64>)| hash.map_or(index, |hash| *firsts.entry(hash).or_insert(index));
    let mut classes: Vec<usize> = hashes.into_iter().enumerate().map(first).collect();
    parallel::for_each(&mut classes, JOBS_PER_TASK, |index, class| {
        let (job, first) = (&jobs[index], &jobs[*class]);
        let has_its_spec = || job.spec.as_ref().zip(first.spec.as_ref()).is_some_and(|(a, b)| is_alike(a, b));
        if *class != index && !(has_same_surroundings(job, first) && has_its_spec()) {
            *class = index;
        }
    });
    classes
}

/// What goes into a pod besides its `spec` and its presets.
fn settings(job: &Job) -> impl Eq + Hash {
    (job.decoration.as_ref().map(Arc::as_ptr), job.kind, job.decorate, job.clones_code(), job.runs_in_pod())
}

fn has_same_surroundings(a: &Job, b: &Job) -> bool {
    settings(a) == settings(b) && a.presets.iter().map(Arc::as_ptr).eq(b.presets.iter().map(Arc::as_ptr))
}

fn hash_of_surroundings(job: &Job) -> Option<u64> {
    let mut hasher = FxHasher::default();
    settings(job).hash(&mut hasher);
    job.presets.iter().for_each(|preset| Arc::as_ptr(preset).hash(&mut hasher));
    (!is_one_of_a_kind(job)).then(|| hasher.finish())
}

/// Of the fields in which pods usually differ.
fn hash_of_shape(spec: &PodSpec) -> u64 {
    let mut hasher = FxHasher::default();
    (&spec.service_account_name, spec.node_selector.is_some(), items(&spec.tolerations).len()).hash(&mut hasher);
    items(&spec.volumes).iter().for_each(|volume| volume.name.hash(&mut hasher));
    for container in &spec.containers {
        (&container.name, container.image_pull_policy.is_some(), container.security_context.is_some())
            .hash(&mut hasher);
        items(&container.env).iter().for_each(|variable| variable.name.hash(&mut hasher));
        for amounts in container.resources.iter().flat_map(|it| [&it.requests, &it.limits]).flatten() {
            amounts.iter().for_each(|(_, amount)| amount.0.hash(&mut hasher));
        }
    }
    hasher.finish()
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
