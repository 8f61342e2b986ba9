//! Turning what was written into what Prow runs: defaults, presets, decoration.

mod defaults;
mod job;
mod lists;
mod presets;
mod project;
pub mod repo;
mod row;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

pub use job::{Job, KUBERNETES_AGENT};
pub use lists::ListItem;
pub use project::Project;
pub use row::JobRow;

use crate::base::source::Span;
use crate::project::load::{InputFile, Loaded, Role};
use crate::project::model::Preset;
use crate::syntax::go::regex::RegexCache;
use defaults::DefaultsTable;
use presets::PresetIndex;

pub fn resolve(loaded: Loaded) -> Project {
    let Loaded {
        inputs,
        settings,
        infrastructure,
        config,
        decorate_all_jobs,
        plugins,
        definitions,
        files,
        unloaded_files,
    } = loaded;
    let mut presets: Vec<Arc<Preset>> = Vec::new();
    let mut central_presets = 0;
    let mut repo_keys = Vec::new();
    let mut jobs = Vec::with_capacity(definitions.iter().map(|file| file.jobs.len()).sum());
    for file in definitions {
        presets.extend(file.presets.into_iter().map(Arc::new));
        if !file.in_repo {
            central_presets = presets.len();
        }
        repo_keys.extend(file.repo_keys);
        jobs.extend(file.jobs.into_iter().map(|definition| Job::new(definition, file.in_repo)));
    }

    let config_root = files.iter().find(|file| file.role == Role::Config).map(|file| &file.root);
    let mut table = DefaultsTable::new(&config, &config_root.cloned().unwrap_or_default());
    let defaults: Vec<_> = jobs.iter().map(|job| table.for_job(job)).collect();
    let (central, with_in_repo) = (PresetIndex::new(&presets[..central_presets]), PresetIndex::new(&presets));
    jobs.par_iter_mut().zip(defaults).for_each(|(job, defaults)| {
        job.apply_defaults(defaults, config.pod_namespace(), decorate_all_jobs);
        if job.spec.is_some() {
            job.presets = if job.in_repo { &with_in_repo } else { &central }.matching(&job.labels);
        }
    });
    let broken_jobs: Vec<Job> = jobs.extract_if(.., |job| !job.whole).collect();

    Project {
        incomplete: files.iter().filter(|file| !file.is_whole()).map(|file| file.role).collect(),
        has_all_presets: faults_are_within(&broken_jobs, &files),
        regexes: RegexCache::default(),
        inputs,
        settings,
        infrastructure,
        config,
        plugins,
        presets,
        central_presets,
        jobs,
        broken_jobs,
        repo_keys,
        files,
        unloaded_files,
    }
}

/// Whether all that could not be read, in the files that may hold presets, is part of one of these jobs.
fn faults_are_within(jobs: &[Job], files: &[InputFile]) -> bool {
    let extents: BTreeSet<Span> = jobs.iter().map(|job| job.at.extent()).collect();
    let is_within = |span: &Span| {
        extents.range(..span).next_back().into_iter().chain(extents.range(span..).next()).any(|job| job.contains(span))
    };
    let files = files.iter().filter(|file| matches!(file.role, Role::Config | Role::Jobs | Role::InRepo));
    files.flat_map(InputFile::fatal_faults).all(|fault| is_within(&fault.span))
}
