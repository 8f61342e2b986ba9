//! What changed in effect between two versions of a project.

mod access;
mod fields;
mod jobs;
mod limits;
mod merging;
mod outline;
mod print;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

pub use print::ListLengths;

use crate::analysis::Analysis;

/// The output of `plimsoll diff --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Diff<'a> {
    /// After defaults and presets.
    jobs: Vec<jobs::JobChange<'a>>,
    /// The changed jobs again, with equal changes together.
    groups: Vec<jobs::Group<'a>>,
    merging: Vec<merging::MergeChange>,
    access: Vec<access::AccessChange<'a>>,
    limits: Vec<limits::LimitChange>,
    builds: Vec<limits::DeletionChange>,
    config_maps: Vec<limits::SizeChange>,
}

impl<'a> Diff<'a> {
    pub fn new(old: &'a Analysis<'a>, new: &'a Analysis<'a>) -> Result<Self> {
        let (before, after) = (old.project, new.project);
        let (jobs, config_maps) =
            rayon::join(|| jobs::compare(before, after), || limits::sizes(old.plan(), new.plan()));
        let jobs = jobs?;
        let mut diff = Self {
            groups: jobs::group(&jobs),
            merging: merging::compare(before, after, &jobs),
            access: access::compare(old, new, &jobs),
            limits: limits::queues(before, after),
            builds: limits::deletions(before, after),
            config_maps: Vec::new(),
            jobs,
        };
        // Reformatting moves a size a little, and that alone is not a change.
        let has_effect = !diff.is_empty();
        diff.config_maps = config_maps.into_iter().filter(|change| has_effect || change.matters()).collect();
        Ok(diff)
    }

    fn is_empty(&self) -> bool {
        [self.jobs.len(), self.merging.len(), self.limits.len(), self.builds.len(), self.config_maps.len()] == [0; 5]
    }
}
