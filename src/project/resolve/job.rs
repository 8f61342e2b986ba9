//! A job of any type, with its defaults filled in.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use super::defaults::{Defaults, Inherit};
use crate::project::load::{Definition, Written};
use crate::project::model::{
    Conditions, DEFAULT_TENANT, DecorationConfig, JenkinsSpec, JobBase, JobKind, Preset, Retry,
};
use crate::syntax::go::regex::RegexCache;
use crate::syntax::yaml::Place;

pub const KUBERNETES_AGENT: &str = "kubernetes";

/// Dereferences to its [`JobBase`]. Fields that its type does not have are empty.
#[derive(Debug, Default)]
pub struct Job {
    pub kind: JobKind,
    /// The key that the job stands under. Empty for a periodic.
    pub repo: String,
    pub at: Place,
    /// From `.prow.yaml` or `.prow/`.
    pub in_repo: bool,
    pub(super) whole: bool,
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
    pub tags: Vec<String>,
    pub retry: Option<Retry>,
    /// The presets that apply, in order. `spec` stays as written: see [`Job::pod_spec`] and [`Job::env`].
    pub presets: Vec<Arc<Preset>>,
    /// The job's `decoration_config`, which moves here, over plank's defaults if the job is decorated.
    pub decoration: Option<Arc<DecorationConfig>>,
    decoration_defaults: Option<Arc<Defaults>>,
}

impl Deref for Job {
    type Target = JobBase;

    fn deref(&self) -> &JobBase {
        &self.base
    }
}

impl Job {
    pub(super) fn new(definition: Definition, in_repo: bool) -> Self {
        let Definition { at, repo, whole, written } = definition;
        let mut job = Self { at, repo, whole, in_repo, ..Self::default() };
        match written {
            Written::Presubmit(written) => {
                (job.kind, job.base, job.when) = (JobKind::Presubmit, written.base, written.when);
                (job.always_run, job.optional) = (Some(written.always_run), written.optional);
                (job.trigger, job.rerun_command) = (written.trigger, written.rerun_command);
                (job.run_before_merge, job.jenkins_spec) = (written.run_before_merge, written.jenkins_spec);
            }
            Written::Postsubmit(written) => {
                (job.kind, job.base, job.when) = (JobKind::Postsubmit, written.base, written.when);
                (job.always_run, job.jenkins_spec) = (written.always_run, written.jenkins_spec);
            }
            Written::Periodic(written) => {
                (job.kind, job.base) = (JobKind::Periodic, written.base);
                (job.interval, job.minimum_interval) = (written.interval, written.minimum_interval);
                (job.cron, job.tags, job.retry) = (written.cron, written.tags, written.retry);
            }
        }
        or_else(&mut job.base.cluster, "default");
        job
    }

    pub(super) fn apply_defaults(&mut self, defaults: Arc<Defaults>, pod_namespace: &str, decorate_all_jobs: bool) {
        let base = &mut self.base;
        or_else(&mut base.agent, KUBERNETES_AGENT);
        or_else(&mut base.namespace, pod_namespace);
        if self.kind != JobKind::Periodic {
            or_else(&mut self.when.context, &base.name);
        }
        if self.kind == JobKind::Presubmit && self.trigger.is_empty() && self.rerun_command.is_empty() {
            self.trigger = [r"(?m)^/test( | .* )", &base.name, r",?($|\s.*)"].concat();
            self.rerun_command = ["/test ", &base.name].concat();
            self.has_default_trigger = true;
        }

        let prowjob = base.prowjob_defaults.get_or_insert_default();
        prowjob.inherit(&defaults.prowjob);
        or_else(&mut prowjob.tenant_id, DEFAULT_TENANT);

        let decorate = *base.decorate.get_or_insert(decorate_all_jobs);
        self.decoration = match (base.decoration_config.take(), decorate) {
            (Some(mut own), true) => {
                own.inherit(&defaults.decoration);
                Some(Arc::from(own))
            }
            (Some(own), false) => Some(Arc::from(own)),
            (None, true) => Some(Arc::clone(&defaults.decoration)),
            (None, false) => None,
        };
        self.decoration_defaults = decorate.then_some(defaults);
    }

    /// Whether two jobs have equal fields and presets, wherever they are written. Quicker than comparing rows.
    pub fn is_written_like(&self, other: &Self) -> bool {
        fn fields(job: &Job) -> impl PartialEq + '_ {
            let triggering =
                (&job.when, job.always_run, job.optional, job.run_before_merge, &job.trigger, &job.rerun_command);
            let schedule = (&job.interval, &job.minimum_interval, &job.cron, &job.tags, &job.retry);
            (triggering, schedule, &job.base, &job.jenkins_spec, &job.decoration, &job.presets)
        }
        fields(self) == fields(other)
    }

    /// The printed path of the file that defines the job.
    pub fn file(&self) -> &str {
        &self.at.source().path
    }

    /// Where to point at the job as a whole.
    pub fn name_at(&self) -> Place {
        self.at.get("name")
    }

    /// A field by its dotted path, or the job's name if not even the path's first step is written.
    pub fn field_at(&self, path: &str) -> Place {
        let first = path.split('.').next().unwrap_or(path);
        if self.at.get(first).exists() { self.at.path(path) } else { self.name_at() }
    }

    /// The entries of plank's defaults that went into `decoration`, the weakest first.
    pub fn decoration_layers(&self) -> &[Place] {
        self.decoration_defaults.as_ref().map_or(&[], |defaults| &defaults.decoration_layers)
    }

    /// Where a value of `decoration` comes from: the job, or an entry of plank's defaults.
    pub fn decoration_at(&self, path: &str) -> Option<Place> {
        let layers =
            std::iter::once(self.at.get("decoration_config")).chain(self.decoration_layers().iter().rev().cloned());
        let is_set = |at: &Place| at.exists() && !at.is_null() && !(at.is_list() && at.items().next().is_none());
        let places: Vec<Place> = layers.map(|layer| layer.path(path)).filter(is_set).collect();
        // An empty string hides a default in some fields and not in others, and then the default is the value.
        places.iter().find(|at| at.text() != Some("")).or(places.first()).cloned()
    }

    /// The repository whose defaults apply: a periodic's is its first extra ref.
    pub fn home_repo(&self) -> Cow<'_, str> {
        match (self.kind, self.extra_refs.first()) {
            (JobKind::Periodic, Some(refs)) => Cow::Owned(format!("{}/{}", refs.org, refs.repo)),
            _ => Cow::Borrowed(&self.repo),
        }
    }

    pub fn is_decorated(&self) -> bool {
        self.decorate == Some(true)
    }

    /// Whether the job's pod has clonerefs.
    pub fn clones_code(&self) -> bool {
        let has_refs = self.kind != JobKind::Periodic || !self.extra_refs.is_empty();
        has_refs && self.decoration.as_ref().is_some_and(|config| config.skip_cloning != Some(true))
    }

    /// Whether plank starts the job, as a pod.
    pub fn runs_in_pod(&self) -> bool {
        self.agent == KUBERNETES_AGENT
    }

    pub fn depends_on_changes(&self) -> bool {
        !self.when.run_if_changed.is_empty() || !self.when.skip_if_only_changed.is_empty()
    }

    /// The field that says for which pull requests a presubmit starts.
    pub fn start_condition_at(&self) -> Place {
        self.field_at(match (self.when.run_if_changed.as_str(), self.when.skip_if_only_changed.as_str()) {
            ("", "") => "always_run",
            ("", _) => "skip_if_only_changed",
            _ => "run_if_changed",
        })
    }

    /// Whether a presubmit starts by itself for a pull request that changes these files, on a branch where it runs.
    pub fn starts_for(&self, changed: &[String], regexes: &RegexCache) -> bool {
        let any_file = |pattern: &str, matching: bool| {
            !pattern.is_empty()
                && regexes.get(pattern).is_ok_and(|regex| changed.iter().any(|file| regex.is_match(file) == matching))
        };
        self.always_run == Some(true)
            || any_file(&self.when.run_if_changed, true)
            || any_file(&self.when.skip_if_only_changed, false)
    }

    /// Whether `branches` and `skip_branches` let the job run on a branch. An invalid regex matches nothing.
    pub fn runs_on_branch(&self, branch: &str, regexes: &RegexCache) -> bool {
        self.when.admit_branch(branch, regexes)
    }

    /// Whether Prow takes two jobs to share a branch. Its test reads patterns as text.
    pub fn overlaps_for_prow(&self, other: &Self, regexes: &RegexCache) -> bool {
        let takes_any = |job: &Job, names: &[String]| names.iter().any(|name| job.runs_on_branch(name, regexes));
        match (self.when.branches.as_slice(), other.when.branches.as_slice()) {
            ([], []) => true,
            (names, []) => takes_any(other, names),
            ([], names) => takes_any(self, names),
            (ours, theirs) => ours.iter().any(|name| theirs.contains(name)),
        }
    }
}

fn or_else(value: &mut String, default: &str) {
    if value.is_empty() {
        value.push_str(default);
    }
}
