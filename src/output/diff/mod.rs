//! What changed in effect between two versions of a project.
//!
//! Each file that was read is compared as jobs, as settings or else as a file. What could not be compared is a warning.

mod access;

mod fields;
mod files;
mod jobs;
mod limits;
mod lines;
mod lists;
mod margins;
mod merging;
mod outline;
mod plugins;
mod print;
mod settings;
#[cfg(test)]
mod tests;
mod warnings;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

pub use print::ListLengths;

use crate::analysis::Analysis;
use crate::base::finding::Finding;
use crate::base::parallel;
use fields::NamedChange;

/// One side of a diff.
pub struct Version<'a> {
    pub analysis: &'a Analysis<'a>,
    /// Every file that was read to load it, and to plan its ConfigMaps.
    pub read: BTreeSet<PathBuf>,
    /// Why Prow would not load it.
    pub refusals: Vec<Finding>,
    pub unread_submodules: Vec<PathBuf>,
}

/// The output of `plimsoll diff --format json`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Diff<'a> {
    /// True only if everything could be compared, and nothing differs in effect.
    unchanged: bool,
    pub warnings: Vec<warnings::Warning>,
    /// After defaults and presets.
    jobs: Vec<jobs::JobChange<'a>>,
    /// The changed jobs again, with equal changes together.
    groups: Vec<jobs::Group<'a>>,
    merging: Vec<merging::MergeChange>,
    access: Vec<access::AccessChange<'a>>,
    limits: Vec<limits::LimitChange>,
    builds: Vec<limits::DeletionChange>,
    config_maps: Vec<limits::SizeChange>,
    plugins: Vec<plugins::PluginChange>,
    settings: settings::SettingChanges,
    presets: Vec<NamedChange>,
    /// Each by its path in a file.
    unknown_fields: Vec<NamedChange>,
    /// Each as `ignore[RULE] at PATH`.
    silencing_comments: Vec<NamedChange>,
    /// Those that hold no jobs or settings of Prow's.
    files: Vec<NamedChange>,
}

impl<'a> Diff<'a> {
    pub fn new(old: &Version<'a>, new: &Version<'a>) -> Result<Self> {
        let (before, after) = (old.analysis.project, new.analysis.project);
        let (jobs, (config_maps, (settings, plugins))) = parallel::join(
            || jobs::compare(before, after),
            || (limits::sizes(old.analysis.plan(), new.analysis.plan()), settings::compare(before, after)),
        );
        let jobs = jobs?;
        let mut diff = Self {
            unchanged: false,
            warnings: warnings::find(old, new),
            groups: jobs::group(&jobs),
            merging: merging::compare(before, after, &jobs),
            access: access::compare(old.analysis, new.analysis, &jobs),
            limits: limits::queues(before, after),
            builds: limits::deletions(before, after),
            config_maps: Vec::new(),
            plugins,
            settings,
            presets: settings::presets(before, after),
            unknown_fields: margins::unknown_fields(before, after),
            silencing_comments: margins::silencing_comments(old.analysis, new.analysis),
            files: files::compare(old, new),
            jobs,
        };
        // Reformatting moves a size a little, and that alone is not a change.
        let has_effect = !diff.outline().is_empty();
        diff.config_maps = config_maps.into_iter().filter(|change| has_effect || change.matters()).collect();
        diff.unchanged = !has_effect && diff.config_maps.is_empty();
        Ok(diff)
    }
}
