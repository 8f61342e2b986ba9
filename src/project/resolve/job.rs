//! A job with what the rest of the project adds to it: defaults, presets and decoration.

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::defaults::{Defaults, Inherit};
use super::pod_classes::PodClasses;
use crate::base::finding::JobSubject;
use crate::base::source::Span;
use crate::project::load::Definition;
use crate::project::model::{BranchFilter, DecorationConfig, JobKind, KUBERNETES_AGENT, Preset, ProwJobDefault};
use crate::syntax::go::regex::RegexCache;
use crate::syntax::yaml::Place;

/// Dereferences to its [`Definition`], which it shares with its file. The fields here hide those as written.
#[derive(Debug)]
pub struct Job {
    definition: Arc<Definition>,
    /// From `.prow.yaml` or `.prow/`.
    pub in_repo: bool,
    /// Most passes over the jobs choose by these two, and so need not load the definition of the others.
    pub kind: JobKind,
    runs_in_pod: bool,
    pub namespace: Arc<str>,
    pub decorate: bool,
    pub prowjob_defaults: Arc<ProwJobDefault>,
    /// The presets that apply, in order. `spec` stays as written: see [`Job::pod_spec`] and [`Job::env`].
    pub presets: Vec<Arc<Preset>>,
    /// The job's `decoration_config`, over plank's defaults if the job is decorated.
    pub decoration: Option<Arc<DecorationConfig>>,
    decoration_defaults: Option<Arc<Defaults>>,
    pub pod_classes: PodClasses,
    branch_filter: OnceLock<BranchFilter>,
}

impl Deref for Job {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}

/// What a job gets from outside its own definition.
pub(super) struct Surroundings<'a> {
    pub in_repo: bool,
    pub defaults: &'a Arc<Defaults>,
    pub presets: Vec<Arc<Preset>>,
    pub pod_namespace: &'a Arc<str>,
    pub decorate_all_jobs: bool,
}

/// What came of a job's decoration over its defaults, by the addresses of the two.
pub(super) type MergedDecorations = Mutex<FxHashMap<[usize; 2], Arc<DecorationConfig>>>;

impl Job {
    pub(super) fn new(
        definition: &Arc<Definition>,
        surroundings: Surroundings<'_>,
        merged: &MergedDecorations,
    ) -> Self {
        let Surroundings { in_repo, defaults, presets, pod_namespace, decorate_all_jobs } = surroundings;
        let prowjob_defaults = match &definition.prowjob_defaults {
            None => Arc::clone(&defaults.prowjob),
            Some(own) => Arc::new(ProwJobDefault::over(own, &defaults.prowjob)),
        };
        let namespace = match definition.namespace.as_str() {
            "" => Arc::clone(pod_namespace),
            own => own.into(),
        };
        let decorate = definition.decorate.unwrap_or(decorate_all_jobs);
        let decoration = match &definition.decoration_config {
            own if !decorate => own.clone(),
            None => Some(Arc::clone(&defaults.decoration)),
            Some(own) => {
                let mut merged = merged.lock().unwrap_or_else(PoisonError::into_inner);
                let known = merged.entry([own, &defaults.decoration].map(|it| Arc::as_ptr(it).addr()));
                Some(Arc::clone(known.or_insert_with(|| own.over(&defaults.decoration))))
            }
        };
        Self {
            definition: Arc::clone(definition),
            in_repo,
            kind: definition.kind,
            runs_in_pod: definition.agent == KUBERNETES_AGENT,
            namespace,
            decorate,
            prowjob_defaults,
            presets,
            decoration,
            decoration_defaults: decorate.then(|| Arc::clone(defaults)),
            pod_classes: PodClasses::default(),
            branch_filter: OnceLock::new(),
        }
    }

    /// Whether two jobs have equal fields and presets, wherever they are written. Quicker than comparing rows.
    pub fn is_written_like(&self, other: &Self) -> bool {
        fn inherited(job: &Job) -> impl PartialEq + '_ {
            (&job.namespace, job.decorate, &job.prowjob_defaults, &job.decoration, job.presets.len())
        }
        (Arc::ptr_eq(&self.definition, &other.definition) || self.fields == other.fields)
            && inherited(self) == inherited(other)
            && self.presets.iter().zip(&other.presets).all(|(ours, theirs)| ours.adds_the_same_as(theirs))
    }

    /// The printed path of the file that defines the job.
    #[inline]
    pub fn file(&self) -> &str {
        &self.at.source().path
    }

    /// Where to point at the job as a whole.
    pub fn name_at(&self) -> Place {
        self.at.get("name")
    }

    /// The job as the subject of a finding.
    pub fn subject(&self, alias: Option<Span>) -> Arc<JobSubject> {
        let (extent, name_at) = (self.at.extent(), self.name_at().span());
        let heading = if extent.contains(&name_at) { name_at } else { self.at.span() };
        let (kind, repo, name) = (self.kind.as_str(), self.repo.clone(), self.name.clone());
        Arc::new(JobSubject { extent, heading, alias, kind, repo, name })
    }

    /// A field by its dotted path, or the job's name if not even the path's first component is written.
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

    /// Whether the job's pod has clonerefs.
    pub fn clones_code(&self) -> bool {
        let has_refs = self.kind != JobKind::Periodic || !self.extra_refs.is_empty();
        has_refs && self.decoration.as_ref().is_some_and(|config| config.skip_cloning != Some(true))
    }

    /// Whether plank starts the job, as a pod.
    pub fn runs_in_pod(&self) -> bool {
        self.runs_in_pod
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
        self.branch_filter.get_or_init(|| self.when.branch_filter(regexes)).admits(branch)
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
