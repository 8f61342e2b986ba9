//! The ProwJob and the pod that Prow makes of a job.
//!
//! Rules look at a [`DecoratedPod`], which copies nothing and knows where each part was written.
//! The pod's manifest is that same view, copied out, plus the values that belong to one run.

mod assemble;
mod environment;
mod labels;
mod manifest;
mod origin;
mod prowjob;
mod run;
mod utilities;

use std::ops::Deref;

use rustc_hash::FxHashMap;

pub use labels::{CREATED_BY_PROW, pod_labels, prowjob_labels};
pub use manifest::PodManifest;
pub use origin::Author;
pub use prowjob::ProwJob;
pub use run::Run;
pub use utilities::OUTPUT_VOLUME;

use crate::project::resolve::Job;
use crate::syntax::kube;
use assemble::Detail;
use origin::Origins;
use utilities::{SecretNames, Utilities};

/// Dereferences to the pod as the API server gets it, apart from the variables that Prow sets.
pub struct DecoratedPod<'a> {
    pub job: &'a Job,
    pod: kube::pod::Pod<'a>,
    origins: Origins<'a>,
    /// Absent without decoration.
    utilities: Option<&'a Utilities>,
}

impl<'a> Deref for DecoratedPod<'a> {
    type Target = kube::pod::Pod<'a>;

    fn deref(&self) -> &Self::Target {
        &self.pod
    }
}

/// Makes the pods of some jobs. It owns the volumes and mounts of decoration, which most of them share.
///
/// A pod is a view that is put together on each request, since keeping them all would cost more than it saves.
pub struct Pods<'a> {
    utilities: FxHashMap<SecretNames<'a>, Utilities>,
}

impl<'a> Pods<'a> {
    pub fn new(jobs: impl IntoIterator<Item = &'a Job>) -> Self {
        let mut utilities = FxHashMap::default();
        let mut configs = Vec::from_iter(jobs.into_iter().filter_map(|job| job.decoration.as_deref()));
        configs.dedup_by(|a, b| std::ptr::eq(*a, *b));
        for config in configs {
            utilities.entry(SecretNames::of(config)).or_insert_with_key(Utilities::new);
        }
        Self { utilities }
    }

    /// Their logs and artifacts go to [`OUTPUT_VOLUME`], so they need no bucket and no credentials for one.
    pub fn localise(&mut self) {
        self.utilities.values_mut().for_each(Utilities::localise);
    }

    /// The pod of one of the jobs that this was made for, unless that job runs in none.
    pub fn of(&self, job: &'a Job) -> Option<DecoratedPod<'_>> {
        job.runs_in_pod().then(|| self.of_any_agent(job)).flatten()
    }

    /// Also for a job that some other controller than plank is to start.
    pub fn of_any_agent(&self, job: &'a Job) -> Option<DecoratedPod<'_>> {
        self.assemble(job, Detail::Whole)
    }

    /// That pod without presets, mounts and resources, which is enough to tell what the job and its decoration name.
    pub fn outline(&self, job: &'a Job) -> Option<DecoratedPod<'_>> {
        self.assemble(job, Detail::Outline)
    }

    fn assemble(&self, job: &'a Job, detail: Detail) -> Option<DecoratedPod<'_>> {
        let spec = job.spec.as_deref()?;
        let decoration = match job.decoration.as_deref() {
            Some(config) => Some((config, self.utilities.get(&SecretNames::of(config))?)),
            None => None,
        };
        Some(assemble::pod(job, spec, decoration, detail))
    }
}
