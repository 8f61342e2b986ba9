//! The jobs and presets of the job folder and of in-repo configuration.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::inputs::Inputs;
use super::prowignore::{self, Prowignore};
use super::reader::{InputFile, Reader, Role};
use super::walk::{Ignore, Walk, walk};
use crate::base::paths::is_yaml;
use crate::project::model::{
    Deferred, InRepoFile, JobFile, JobKind, Periodic, PipelineRun, Postsubmit, Preset, Presubmit,
};
use crate::syntax::yaml::{Coercion, Place};

/// Room for more jobs is made only as they prove to be within the limits.
const EXPECTED_JOBS: usize = 4096;

/// What one file defines.
#[derive(Default)]
pub struct JobDefinitions {
    pub in_repo: bool,
    /// Only those that were decoded without a fault.
    pub presets: Vec<Preset>,
    pub jobs: Vec<Definition>,
    pub repo_keys: Vec<RepoKey>,
}

pub struct Definition {
    pub at: Place,
    pub repo: String,
    /// False if a value could not be decoded, and was taken as empty.
    pub whole: bool,
    pub written: Written,
}

pub enum Written {
    Presubmit(Presubmit),
    Postsubmit(Postsubmit),
    Periodic(Periodic),
}

/// A key under `presubmits` or `postsubmits`, whether or not jobs follow it.
pub struct RepoKey {
    pub kind: JobKind,
    pub repo: String,
    pub at: Place,
}

impl JobDefinitions {
    pub fn of_job_file(reader: &mut Reader, file: JobFile, coercion: Coercion) -> Self {
        let mut found = Self::default();
        found.add_presets(reader, &file.presets, coercion);
        for (repo, jobs) in file.presubmits {
            found.add_jobs(reader, &repo, &jobs, coercion, Written::Presubmit);
            let at = reader.root().get("presubmits").entry(&repo);
            found.repo_keys.push(RepoKey { kind: JobKind::Presubmit, repo, at });
        }
        for (repo, jobs) in file.postsubmits {
            found.add_jobs(reader, &repo, &jobs, coercion, Written::Postsubmit);
            let at = reader.root().get("postsubmits").entry(&repo);
            found.repo_keys.push(RepoKey { kind: JobKind::Postsubmit, repo, at });
        }
        found.add_jobs(reader, "", &file.periodics, coercion, Written::Periodic);
        found
    }

    fn add_presets(&mut self, reader: &mut Reader, presets: &[Deferred<Preset>], coercion: Coercion) {
        let decoded =
            presets.iter().map_while(|preset| (!reader.is_exhausted()).then(|| reader.decode(&preset.at, coercion)));
        self.presets.extend(decoded.filter_map(|(preset, whole)| whole.then_some(preset)));
    }

    fn add_jobs<T: DeserializeOwned + Default>(
        &mut self,
        reader: &mut Reader,
        repo: &str,
        jobs: &[Deferred<T>],
        coercion: Coercion,
        wrap: fn(T) -> Written,
    ) {
        self.jobs.reserve(jobs.len().min(EXPECTED_JOBS));
        for job in jobs {
            let (written, whole) = reader.decode(&job.at, coercion);
            let whole = whole && has_whole_pipelines(reader, &job.at);
            if reader.is_exhausted() {
                *self = Self::default();
                return;
            }
            self.jobs.push(Definition { at: job.at.clone(), repo: repo.to_owned(), whole, written: wrap(written) });
        }
    }
}

fn has_whole_pipelines(reader: &mut Reader, job: &Place) -> bool {
    let pipelines = [job.get("pipeline_run_spec"), job.get("tekton_pipeline_run_spec").get("v1beta1")];
    pipelines.iter().filter(|at| at.exists()).all(|at| reader.decode::<PipelineRun>(at, Coercion::Off).1)
}

#[derive(Default)]
pub struct JobFolder {
    pub files: Vec<(JobDefinitions, InputFile)>,
    pub unloaded: Vec<PathBuf>,
}

pub fn read_job_path(inputs: &Inputs) -> JobFolder {
    let Some(path) = &inputs.jobs else { return JobFolder::default() };
    if !path.is_dir() {
        return JobFolder { files: vec![read_job_file(&inputs.root, path)], unloaded: Vec::new() };
    }
    let listing = without_ignored(walk(path, Ignore::Nothing), path);
    let (yaml, unloaded): (Vec<_>, Vec<_>) = listing.files.into_iter().partition(|path| is_yaml(path));
    // Files differ widely in size, so each is a task of its own.
    let mut files: Vec<_> = yaml.par_iter().with_max_len(1).map(|path| read_job_file(&inputs.root, path)).collect();
    files.extend(unreadable(&inputs.root, &listing.errors, Role::Jobs));
    JobFolder { files, unloaded }
}

/// Applies the `.prowignore` of `top`, and those in the listing.
fn without_ignored(mut listing: Walk, top: &Path) -> Walk {
    let outermost = top.join(prowignore::FILE_NAME);
    let ignored = Prowignore::among(listing.files.iter().filter(|path| **path != outermost).chain([&outermost]));
    listing.files.retain(|path| !ignored.hides(path));
    let crash = |path| (path, "Prow crashes on a pattern that is only `/`".to_owned());
    listing.errors.extend(ignored.fatal.into_iter().map(crash));
    listing
}

fn read_job_file(root: &Path, path: &Path) -> (JobDefinitions, InputFile) {
    let mut reader = Reader::open(root, path, Role::Jobs);
    let file = reader.decode_root(Coercion::On);
    (JobDefinitions::of_job_file(&mut reader, file, Coercion::On), reader.finish())
}

fn unreadable(root: &Path, errors: &[(PathBuf, String)], role: Role) -> Vec<(JobDefinitions, InputFile)> {
    let stand_in = |(path, cause): &(PathBuf, String)| InputFile::unreadable(root, path, role, cause);
    errors.iter().map(|error| (JobDefinitions::default(), stand_in(error))).collect()
}

/// Reads `.prow/` if there is one, else `.prow.yaml` if there is one.
pub fn read_in_repo(inputs: &Inputs) -> Vec<(JobDefinitions, InputFile)> {
    let Some(in_repo) = &inputs.in_repo else { return Vec::new() };
    let read = |path: &PathBuf| {
        let mut reader = Reader::open(&inputs.root, path, Role::InRepo);
        let file: InRepoFile = reader.decode_root(Coercion::On);
        let mut found = JobDefinitions { in_repo: true, ..JobDefinitions::default() };
        found.add_presets(&mut reader, &file.presets, Coercion::On);
        found.add_jobs(&mut reader, &in_repo.repo, &file.presubmits, Coercion::On, Written::Presubmit);
        found.add_jobs(&mut reader, &in_repo.repo, &file.postsubmits, Coercion::On, Written::Postsubmit);
        (found, reader.finish())
    };
    let folder = in_repo.folder.join(".prow");
    if folder.is_file() {
        return unreadable(&inputs.root, &[(folder, "Prow needs this to be a folder".to_owned())], Role::InRepo);
    }
    if !folder.is_dir() {
        return Some(in_repo.folder.join(".prow.yaml")).iter().filter(|path| path.exists()).map(read).collect();
    }
    let listing = without_ignored(walk(&folder, Ignore::NotEvenCopies), &in_repo.folder);
    let mut files: Vec<_> = listing.files.iter().filter(|path| is_yaml(path)).map(read).collect();
    files.extend(unreadable(&inputs.root, &listing.errors, Role::InRepo));
    files
}
