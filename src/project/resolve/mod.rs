//! Turning what was written into what Prow runs: supplements, defaults, presets, decoration.
//!
//! Loaded files are only borrowed, so that the next version of a project can share those that have not changed.

mod defaults;
mod job;
mod lists;
mod origin;
mod pod_classes;
mod presets;
mod project;
pub mod repo;
mod row;
mod supplements;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

pub use job::Job;
pub use lists::{ListItem, Owner};
pub use origin::descend;
pub use project::Project;
#[cfg(test)]
pub use row::{JobRow, ResolvedJob};

use crate::base::files::Files;
use crate::base::parallel;
use crate::base::sorting::CollectMap;
use crate::base::source::Span;
use crate::project::load::{Content, InputFile, Loaded, Role};
use crate::project::model::{Config, Plugins, Preset};
use crate::syntax::go::regex::RegexCache;
use defaults::DefaultsTable;
use job::{MergedDecorations, Surroundings};
use presets::PresetIndex;

const JOBS_PER_TASK: usize = 256;

fn resolve(tree: Arc<dyn Files>, loaded: Loaded) -> Project {
    resolve_jobs_of(tree, loaded, |_| true)
}

fn resolve_jobs_of(tree: Arc<dyn Files>, loaded: Loaded, is_wanted: impl Fn(&InputFile) -> bool) -> Project {
    let files = &loaded.files;
    let (config, decorate_all_jobs) = merged_config(files);
    let presets: Vec<Arc<Preset>> = files.iter().flat_map(|file| &file.definitions.presets).cloned().collect();
    let central = files.iter().filter(|file| file.role != Role::InRepo);
    let central_presets = central.map(|file| file.definitions.presets.len()).sum();

    let config_root = files.iter().find(|file| file.role == Role::Config).map(|file| &file.root);
    let table = Mutex::new(DefaultsTable::new(&config, &config_root.cloned().unwrap_or_default()));
    let wanted = files.iter().filter(|file| is_wanted(file));
    let definitions = wanted.flat_map(|file| file.definitions.jobs.iter().map(|job| (job, file.role == Role::InRepo)));
    let definitions: Vec<_> = definitions.collect();

    let central = PresetIndex::new(&presets[..central_presets]);
    let mut of_repos: BTreeMap<&str, Vec<Arc<Preset>>> = BTreeMap::new();
    for file in files.iter().filter(|file| file.role == Role::InRepo && !file.definitions.presets.is_empty()) {
        let known = of_repos.entry(&file.repo).or_insert_with(|| presets[..central_presets].to_vec());
        known.extend_from_slice(&file.definitions.presets);
    }
    let of_repos: BTreeMap<_, _> =
        of_repos.iter().map(|(repo, presets)| (*repo, PresetIndex::new(presets))).collect_map();

    let (merged, pod_namespace) = (MergedDecorations::default(), &config.pod_namespace().into());
    let mut jobs: Vec<Option<Job>> = definitions.iter().map(|_| None).collect();
    parallel::for_each_run(&mut jobs, JOBS_PER_TASK, |start, slots| {
        let run = &definitions[start..][..slots.len()];
        let mut slots = slots.iter_mut();
        // Most jobs have the defaults of the one before, which spares looking them up.
        for alike in run.chunk_by(|(a, _), (b, _)| defaults::have_same_scope(a, b)) {
            let defaults = &table.lock().unwrap_or_else(PoisonError::into_inner).for_job(alike[0].0);
            for (&(job, in_repo), slot) in alike.iter().zip(&mut slots) {
                let index = if in_repo { of_repos.get(job.repo.as_str()).unwrap_or(&central) } else { &central };
                let presets = if job.spec.is_some() { index.matching(&job.labels) } else { Vec::new() };
                *slot = Some(Job::new(
                    job,
                    Surroundings { in_repo, defaults, presets, pod_namespace, decorate_all_jobs },
                    &merged,
                ));
            }
        }
    });
    let mut jobs: Vec<Job> = jobs.into_iter().map_while(|job| job).collect();
    pod_classes::assign(&mut jobs);
    let broken_jobs: Vec<Job> = jobs.extract_if(.., |job| !job.is_whole).collect();

    Project {
        incomplete: files.iter().filter(|file| !file.is_whole()).map(|file| file.role).collect(),
        has_all_presets: faults_are_within(&broken_jobs, files),
        regexes: RegexCache::default(),
        plugins: loaded.has_plugins().then(|| merged_plugins(files, loaded.merges_plugin_supplements())),
        repo_keys: files.iter().flat_map(|file| &file.definitions.repo_keys).cloned().collect(),
        tree,
        config,
        decorates_all_jobs: decorate_all_jobs,
        presets,
        central_presets,
        jobs,
        broken_jobs,
        loaded,
    }
}

/// With `decorate_all_jobs`. The main file's config is copied only if a supplement adds to it.
fn merged_config(files: &[Arc<InputFile>]) -> (Arc<Config>, bool) {
    let mut merged = (Arc::default(), false);
    for file in files {
        match (&file.content, file.role) {
            (Content::Config { config, decorate_all_jobs }, Role::Config) => {
                merged = (Arc::clone(config), *decorate_all_jobs)
            }
            (Content::Config { config, .. }, _) => {
                supplements::merge_config(Arc::make_mut(&mut merged.0), Config::clone(config))
            }
            _ => {}
        }
    }
    merged
}

fn merged_plugins(files: &[Arc<InputFile>], with_supplements: bool) -> Arc<Plugins> {
    let mut merged = Arc::default();
    for file in files {
        match (&file.content, file.role) {
            (Content::Plugins(plugins), Role::Plugins) => merged = Arc::clone(plugins),
            (Content::Plugins(plugins), _) if with_supplements => {
                supplements::merge_plugins(Arc::make_mut(&mut merged), Plugins::clone(plugins))
            }
            _ => {}
        }
    }
    merged
}

/// Whether all that could not be read, in the files that may hold presets, is part of one of these jobs.
fn faults_are_within(jobs: &[Job], files: &[Arc<InputFile>]) -> bool {
    let extents: BTreeSet<Span> = jobs.iter().map(|job| job.at.extent()).collect();
    let is_within = |span: &Span| {
        extents.range(..span).next_back().into_iter().chain(extents.range(span..).next()).any(|job| job.contains(span))
    };
    let files = files.iter().filter(|file| matches!(file.role, Role::Config | Role::Jobs | Role::InRepo));
    files.flat_map(|file| file.fatal_faults()).all(|fault| is_within(&fault.span))
}
