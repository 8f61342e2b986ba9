//! The jobs and presets that one file defines.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::reader::Reader;
use crate::project::model::{
    Conditions, Deferred, InRepoFile, JenkinsSpec, JobBase, JobFile, JobKind, KUBERNETES_AGENT, Periodic, PipelineRun,
    Postsubmit, Preset, Presubmit, Retry,
};
use crate::syntax::yaml::{Coercion, Place};

/// Room for more jobs is made only as they prove to be within the limits.
const EXPECTED_JOBS: usize = 4096;

/// What one file defines.
#[derive(Default)]
pub struct Definitions {
    /// Only those that were decoded without a fault.
    pub presets: Vec<Arc<Preset>>,
    pub jobs: Vec<Arc<Definition>>,
    pub repo_keys: Vec<RepoKey>,
}

/// A job of any type, with the defaults that need no other file. Fields that its type does not have are empty.
#[derive(Debug, Default, PartialEq)]
pub struct JobFields {
    pub kind: JobKind,
    pub base: JobBase,
    pub when: Conditions,
    /// Always set for a presubmit.
    pub always_run: Option<bool>,
    pub optional: bool,
    pub run_before_merge: bool,
    pub trigger: String,
    pub rerun_command: String,
    /// Whether `trigger` and `rerun_command` were made from the job's name.
    pub has_default_trigger: bool,
    pub jenkins_spec: Option<JenkinsSpec>,
    pub interval: String,
    pub minimum_interval: String,
    pub cron: String,
    pub tags: Box<[String]>,
    pub retry: Option<Box<Retry>>,
}

/// A job where it is written. Dereferences to its [`JobFields`], and those to its [`JobBase`].
#[derive(Debug)]
pub struct Definition {
    pub at: Place,
    /// The key that the job is listed under. Empty for a periodic.
    pub repo: String,
    /// False if a value could not be decoded, and was taken as empty.
    pub is_whole: bool,
    pub fields: JobFields,
}

impl Deref for Definition {
    type Target = JobFields;

    fn deref(&self) -> &JobFields {
        &self.fields
    }
}

impl Deref for JobFields {
    type Target = JobBase;

    fn deref(&self) -> &JobBase {
        &self.base
    }
}

impl From<Presubmit> for JobFields {
    fn from(written: Presubmit) -> Self {
        let Presubmit { base, when, always_run, optional, trigger, rerun_command, run_before_merge, jenkins_spec } =
            written;
        let (kind, always_run) = (JobKind::Presubmit, Some(always_run));
        Self {
            kind,
            base,
            when,
            always_run,
            optional,
            trigger,
            rerun_command,
            run_before_merge,
            jenkins_spec,
            ..Self::default()
        }
    }
}

impl From<Postsubmit> for JobFields {
    fn from(Postsubmit { base, when, always_run, jenkins_spec }: Postsubmit) -> Self {
        Self { kind: JobKind::Postsubmit, base, when, always_run, jenkins_spec, ..Self::default() }
    }
}

impl From<Periodic> for JobFields {
    fn from(Periodic { base, interval, minimum_interval, cron, tags, retry }: Periodic) -> Self {
        Self { kind: JobKind::Periodic, base, interval, minimum_interval, cron, tags, retry, ..Self::default() }
    }
}

impl Definition {
    /// The repository whose defaults apply: a periodic's is its first extra ref.
    pub fn home_repo(&self) -> Cow<'_, str> {
        match (self.kind, self.extra_refs.first()) {
            (JobKind::Periodic, Some(refs)) => Cow::Owned(format!("{}/{}", refs.org, refs.repo)),
            _ => Cow::Borrowed(&self.repo),
        }
    }
}

impl JobFields {
    fn fill_defaults(&mut self) {
        let or_else = |value: &mut String, default: &str| {
            if value.is_empty() {
                *value = default.to_owned();
            }
        };
        or_else(&mut self.base.cluster, "default");
        or_else(&mut self.base.agent, KUBERNETES_AGENT);
        if self.kind != JobKind::Periodic {
            or_else(&mut self.when.context, &self.base.name);
        }
        if self.kind == JobKind::Presubmit && self.trigger.is_empty() && self.rerun_command.is_empty() {
            self.trigger = [r"(?m)^/test( | .* )", &self.name, r",?($|\s.*)"].concat();
            self.rerun_command = ["/test ", &self.name].concat();
            self.has_default_trigger = true;
        }
    }
}

/// A key under `presubmits` or `postsubmits`, whether or not jobs follow it.
#[derive(Clone)]
pub struct RepoKey {
    pub kind: JobKind,
    pub repo: String,
    pub at: Place,
}

impl Definitions {
    pub fn of_job_file(reader: &mut Reader, file: JobFile, coercion: Coercion) -> Self {
        let mut found = Self::default();
        found.add_presets(reader, &file.presets, coercion);
        for (repo, jobs) in &file.presubmits {
            found.add_jobs(reader, repo, jobs, coercion);
            let at = reader.root().get("presubmits").entry(repo);
            found.repo_keys.push(RepoKey { kind: JobKind::Presubmit, repo: repo.clone(), at });
        }
        for (repo, jobs) in &file.postsubmits {
            found.add_jobs(reader, repo, jobs, coercion);
            let at = reader.root().get("postsubmits").entry(repo);
            found.repo_keys.push(RepoKey { kind: JobKind::Postsubmit, repo: repo.clone(), at });
        }
        found.add_jobs(reader, "", &file.periodics, coercion);
        found
    }

    pub fn of_in_repo_file(reader: &mut Reader, repo: &str) -> Self {
        let (file, mut found): (InRepoFile, _) = (reader.decode_root(Coercion::On), Self::default());
        found.add_presets(reader, &file.presets, Coercion::On);
        found.add_jobs(reader, repo, &file.presubmits, Coercion::On);
        found.add_jobs(reader, repo, &file.postsubmits, Coercion::On);
        found
    }

    fn add_presets(&mut self, reader: &mut Reader, presets: &[Deferred<Preset>], coercion: Coercion) {
        let decoded =
            presets.iter().map_while(|preset| (!reader.is_exhausted()).then(|| reader.decode(&preset.at, coercion)));
        self.presets.extend(decoded.filter_map(|(preset, whole)| whole.then(|| Arc::new(preset))));
    }

    fn add_jobs<T: DeserializeOwned + Default + Into<JobFields>>(
        &mut self,
        reader: &mut Reader,
        repo: &str,
        jobs: &[Deferred<T>],
        coercion: Coercion,
    ) {
        self.jobs.reserve(jobs.len().min(EXPECTED_JOBS));
        for job in jobs {
            let (written, whole) = reader.decode::<T>(&job.at, coercion);
            let mut fields: JobFields = written.into();
            let has_pipeline =
                fields.base.pipeline_run_spec.is_some() || fields.base.tekton_pipeline_run_spec.is_some();
            let is_whole = whole && (!has_pipeline || has_whole_pipelines(reader, &job.at));
            if reader.is_exhausted() {
                *self = Self::default();
                return;
            }
            fields.fill_defaults();
            self.jobs.push(Arc::new(Definition { at: job.at.clone(), repo: repo.to_owned(), is_whole, fields }));
        }
    }
}

fn has_whole_pipelines(reader: &mut Reader, job: &Place) -> bool {
    let pipelines = [job.get("pipeline_run_spec"), job.get("tekton_pipeline_run_spec").get("v1beta1")];
    pipelines.iter().filter(|at| at.exists()).all(|at| reader.decode::<PipelineRun>(at, Coercion::Off).1)
}
