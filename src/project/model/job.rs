//! Jobs and presets as they are written, and the files that hold them.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Toleration, Volume, VolumeMount};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[cfg(test)]
use super::choices::AGENTS;
use super::{
    Config, DecorationConfig, JenkinsSpec, ProwJobDefault, Refs, ReporterConfig, RerunAuthConfig,
    TektonPipelineRunSpec, is_unset,
};
use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::offers::usually;
use crate::syntax::go::regex::{Regex, RegexCache};
use crate::syntax::kube::spec::{EnvVar, PodSpec};
use crate::syntax::yaml::{Place, shared};

pub const KUBERNETES_AGENT: &str = "kubernetes";
pub const TEKTON_AGENT: &str = "tekton-pipeline";

/// Prow's main configuration file.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ConfigFile {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub jobs: JobFile,
    #[serde(rename = "<embed2>")]
    #[cfg_attr(test, schemars(flatten))]
    pub config: Config,
}

/// A file of Prow jobs and presets.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct JobFile {
    /// Additions to the pods of jobs that have a preset's labels.
    pub presets: Vec<Deferred<Preset>>,
    /// Jobs that test pull requests, for each `org/repo`.
    pub presubmits: SortedMap<Vec<Deferred<Presubmit>>>,
    /// Jobs that run after a push, for each `org/repo`.
    pub postsubmits: SortedMap<Vec<Deferred<Postsubmit>>>,
    /// Jobs that run on a schedule.
    pub periodics: Vec<Deferred<Periodic>>,
    /// Decorates every job that does not say otherwise. Only read from the main configuration file.
    pub decorate_all_jobs: bool,
    /// A place for YAML anchors. Prow does not look inside.
    pub prow_ignored: Option<Value>,
}

/// A repository's own jobs: `.prow.yaml`, or a file under `.prow/`.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct InRepoFile {
    /// Additions to the pods of this repository's own jobs, chosen by label.
    pub presets: Vec<Deferred<Preset>>,
    /// Jobs that test this repository's pull requests.
    pub presubmits: Vec<Deferred<Presubmit>>,
    /// Jobs that run after a push to this repository.
    pub postsubmits: Vec<Deferred<Postsubmit>>,
    /// A place for YAML anchors. Prow does not look inside.
    pub prow_ignored: Option<Value>,
}

/// A value that is decoded on its own, so that a fault in it is known to be in it.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub struct Deferred<T> {
    pub at: Place,
    #[serde(skip)]
    holds: PhantomData<T>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    #[default]
    Presubmit,
    Postsubmit,
    Periodic,
}

impl JobKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Presubmit => "presubmit",
            Self::Postsubmit => "postsubmit",
            Self::Periodic => "periodic",
        }
    }
}

impl fmt::Display for JobKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Preset {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// The preset applies to jobs that have all of these labels; if there are none, to every job.
    pub labels: SortedMap<String>,
    /// Variables that each container of a matching job gets. A name that the job already has is an error.
    pub env: Vec<EnvVar>,
    /// Volumes that a matching job's pod gets. A name that the pod already has is an error.
    pub volumes: Vec<Volume>,
    /// Mounts that each container of a matching job gets.
    #[serde(rename = "volumeMounts")]
    pub volume_mounts: Vec<VolumeMount>,
    /// Tolerations that a matching job's pod gets, so that it may run on tainted nodes.
    pub tolerations: Vec<Toleration>,
}

impl Preset {
    pub fn adds_the_same_as(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (&self.env, &self.volumes, &self.volume_mounts, &self.tolerations)
                == (&other.env, &other.volumes, &other.volume_mounts, &other.tolerations)
    }

    /// A preset has no name but its labels: `key=value,...`, or `*` for one that applies to every job.
    pub fn name(&self) -> String {
        if self.labels.is_empty() {
            return "*".to_owned();
        }
        self.labels.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(",")
    }
}

/// What jobs of every type have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct JobBase {
    /// What Deck, `/test` and the storage path call the job. Use letters, digits, `-`, `_` and `.`.
    pub name: String,
    /// Labels of the ProwJob and its pod. They also select presets.
    #[serde(skip_serializing_if = "is_unset")]
    #[serde(deserialize_with = "shared")]
    pub labels: SortedMap<String>,
    /// Annotations of the ProwJob and its pod. Other tools, such as TestGrid, take their settings from them.
    #[serde(skip_serializing_if = "is_unset")]
    pub annotations: SortedMap<String>,
    /// The maximum number of concurrent runs of this job; 0 means no limit.
    #[serde(skip_serializing_if = "is_unset")]
    pub max_concurrency: i64,
    /// A key of `plank.job_queue_capacities`. Jobs in one queue share its limit on concurrent runs.
    #[serde(skip_serializing_if = "is_unset")]
    pub job_queue_name: String,
    /// What runs the job: `kubernetes` (the default), `jenkins` or `tekton-pipeline`.
    #[cfg_attr(test, schemars(transform = usually(&AGENTS)))]
    pub agent: String,
    /// The alias of the build cluster; `default` if omitted.
    pub cluster: String,
    /// Where the job runs; by default `pod_namespace`. Only a Tekton job may choose another.
    pub namespace: String,
    /// Ends the run with an error if its pod is evicted. By default plank starts it again in a new pod.
    #[serde(skip_serializing_if = "is_unset")]
    pub error_on_eviction: bool,
    /// Keeps the job's runs off Deck, unless that Deck is started with `--show-hidden` or `--hidden-only`.
    #[serde(skip_serializing_if = "is_unset")]
    pub hidden: bool,
    /// The pod, before presets and decoration.
    #[serde(skip_serializing)]
    #[serde(deserialize_with = "shared")]
    pub spec: Option<Arc<PodSpec>>,
    /// What a `tekton-pipeline` job runs, written as the `spec` of a Tekton PipelineRun.
    #[serde(skip_serializing_if = "is_unset")]
    pub pipeline_run_spec: Option<Box<Value>>,
    /// Another place for the pipeline of a `tekton-pipeline` job. It wins over `pipeline_run_spec`.
    #[serde(skip_serializing_if = "is_unset")]
    pub tekton_pipeline_run_spec: Option<Box<TektonPipelineRunSpec>>,
    /// Where this job's results are announced, overriding `slack_reporter_configs`.
    #[serde(skip_serializing_if = "is_unset")]
    pub reporter_config: Option<Box<ReporterConfig>>,
    /// People who may start this job again from Deck, besides those that Deck's own settings allow.
    #[serde(skip_serializing_if = "is_unset")]
    pub rerun_auth_config: Option<Box<RerunAuthConfig>>,
    /// The job's tenant and ResultStore project, overriding `prowjob_default_entries`.
    #[serde(skip_serializing_if = "is_unset")]
    pub prowjob_defaults: Option<Box<ProwJobDefault>>,
    /// Whether Prow clones the code and uploads logs and artifacts. The default is `decorate_all_jobs`.
    #[serde(skip_serializing_if = "is_unset")]
    pub decorate: Option<bool>,
    /// The job's own decoration settings, before plank's defaults.
    #[serde(skip_serializing)]
    #[serde(deserialize_with = "shared")]
    pub decoration_config: Option<Arc<DecorationConfig>>,
    /// The folder under `/home/prow/go/src` for the repository under test, in place of `github.com/ORG/REPO`. A
    /// periodic sets it in `extra_refs`.
    #[serde(skip_serializing_if = "is_unset")]
    pub path_alias: String,
    /// The address to fetch the repository under test from, such as one for SSH, in place of GitHub's HTTPS address. A
    /// periodic sets it in `extra_refs`.
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_uri: String,
    /// How many commits of the repository under test to fetch. The default, 0, fetches its whole history.
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_depth: i64,
    /// Leaves the submodules of the repository under test empty.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_submodules: bool,
    /// Fetches only the commits under test, without the first fetch of the repository's HEAD and tags.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_fetch_head: bool,
    /// Additional repositories to clone.
    #[serde(skip_serializing_if = "is_unset")]
    #[serde(deserialize_with = "shared")]
    pub extra_refs: Arc<[Refs]>,
}

impl JobBase {
    pub fn pipeline(&self) -> Option<&Value> {
        let versioned = self.tekton_pipeline_run_spec.as_ref().and_then(|spec| spec.v1beta1.as_ref());
        versioned.or(self.pipeline_run_spec.as_deref())
    }
}

/// Which pushes or pull requests a job runs for, and how it reports to them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Conditions {
    /// Regexes, unanchored, of the branches to run on. If empty, the job runs on all branches.
    #[serde(skip_serializing_if = "is_unset")]
    pub branches: Vec<String>,
    /// Regexes, unanchored, of the branches not to run on.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_branches: Vec<String>,
    /// Run when the path of a changed file matches this regex.
    #[serde(skip_serializing_if = "is_unset")]
    pub run_if_changed: String,
    /// Run unless the path of every changed file matches this regex.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_if_only_changed: String,
    /// The name of the status on GitHub; by default the job's name.
    #[serde(skip_serializing_if = "is_unset")]
    pub context: String,
    /// Runs the job without a status or comment on GitHub or Gerrit.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_report: bool,
}

/// The compiled `branches` and `skip_branches`. An invalid list matches nothing.
#[derive(Debug)]
pub struct BranchFilter {
    takes_all: bool,
    taken: Option<Arc<Regex>>,
    skipped: Option<Arc<Regex>>,
}

impl Conditions {
    /// Prow joins each list into one regex.
    pub fn branch_filter(&self, regexes: &RegexCache) -> BranchFilter {
        let [taken, skipped] = [&self.branches, &self.skip_branches].map(|patterns| match patterns.as_slice() {
            [] => None,
            [only] => regexes.get(only).ok(),
            all => regexes.get(&all.join("|")).ok(),
        });
        BranchFilter { takes_all: self.branches.is_empty(), taken, skipped }
    }
}

impl BranchFilter {
    pub fn admits(&self, branch: &str) -> bool {
        let matches = |list: &Option<Arc<Regex>>| list.as_ref().is_some_and(|regex| regex.is_match(branch));
        !matches(&self.skipped) && (self.takes_all || matches(&self.taken))
    }
}

/// A job that tests pull requests.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Presubmit {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub base: JobBase,
    #[serde(rename = "<embed2>")]
    #[cfg_attr(test, schemars(flatten))]
    pub when: Conditions,
    /// Run automatically on every pull request. Without this or a condition on changed files, the job waits for a
    /// comment.
    pub always_run: bool,
    /// A failure does not block the merge.
    pub optional: bool,
    /// A regex for the comments that trigger the job; by default, `/test` with its name. It needs `rerun_command`.
    pub trigger: String,
    /// The comment that Prow tells people to write for another run; by default `/test NAME`. `trigger` must match it.
    pub rerun_command: String,
    /// Makes Tide run the job and wait for it to pass before a merge, even if nothing else starts it.
    pub run_before_merge: bool,
    /// Settings for a job whose agent is `jenkins`.
    pub jenkins_spec: Option<JenkinsSpec>,
}

/// A job that runs after a push.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Postsubmit {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub base: JobBase,
    #[serde(rename = "<embed2>")]
    #[cfg_attr(test, schemars(flatten))]
    pub when: Conditions,
    /// Run after every push to the job's branches, which is the default unless it has a condition on changed files.
    pub always_run: Option<bool>,
    /// Settings for a job whose agent is `jenkins`.
    pub jenkins_spec: Option<JenkinsSpec>,
}

/// A job that runs on a schedule.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Periodic {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub base: JobBase,
    /// The time from one start to the next, such as `2h`. A run that takes longer delays the next.
    pub interval: String,
    /// The time from one run's end to the next start, such as `2h`.
    pub minimum_interval: String,
    /// A cron schedule, in UTC. A start is skipped while the previous run is still going.
    pub cron: String,
    /// Words of your own, for other tools. They change nothing in Prow.
    pub tags: Box<[String]>,
    /// Runs the job again after a failure, without waiting for its schedule.
    pub retry: Option<Box<Retry>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Retry {
    /// Uses up every attempt, even after a success, and without waiting for the previous one to end.
    #[serde(skip_serializing_if = "is_unset")]
    pub run_all: bool,
    /// How many more runs may follow the first. The default is 0, and Prow stops at 10.
    #[serde(skip_serializing_if = "is_unset")]
    pub attempts: i64,
    /// Required, and meant as the time between attempts, such as `30m`. Prow does not wait for it, but uses it in place
    /// of the periodic's own `interval`.
    #[serde(skip_serializing_if = "is_unset")]
    pub interval: String,
}
