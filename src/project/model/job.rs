//! Jobs and presets as they are written, and the files that hold them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Toleration, Volume, VolumeMount};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Config, DecorationConfig, JenkinsSpec, ProwJobDefault, Refs, ReporterConfig, RerunAuthConfig,
    TektonPipelineRunSpec, is_unset,
};
use crate::syntax::go::regex::RegexCache;
use crate::syntax::kube::spec::{EnvVar, PodSpec};
use crate::syntax::yaml::Place;

pub const KUBERNETES_AGENT: &str = "kubernetes";

/// Prow's main configuration file.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigFile {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub jobs: JobFile,
    #[serde(rename = "<embed2>")]
    #[schemars(flatten)]
    pub config: Config,
}

/// A file of Prow jobs and presets.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JobFile {
    /// Additions to the pods of jobs that have a preset's labels.
    pub presets: Vec<Deferred<Preset>>,
    /// Jobs that test pull requests, for each `org/repo`.
    pub presubmits: BTreeMap<String, Vec<Deferred<Presubmit>>>,
    /// Jobs that run after a push, for each `org/repo`.
    pub postsubmits: BTreeMap<String, Vec<Deferred<Postsubmit>>>,
    /// Jobs that run on a schedule.
    pub periodics: Vec<Deferred<Periodic>>,
    /// Decorates every job that does not say otherwise. Only read from the main configuration file.
    pub decorate_all_jobs: bool,
    /// A place for YAML anchors. Prow does not look inside.
    pub prow_ignored: Option<Value>,
}

/// A repository's own jobs: `.prow.yaml`, or a file under `.prow/`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InRepoFile {
    pub presets: Vec<Deferred<Preset>>,
    pub presubmits: Vec<Deferred<Presubmit>>,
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

impl<T: JsonSchema> JsonSchema for Deferred<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, clap::ValueEnum)]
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

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Preset {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    /// The preset applies to jobs that have all of these labels; if there are none, to every job.
    pub labels: BTreeMap<String, String>,
    pub env: Vec<EnvVar>,
    pub volumes: Vec<Volume>,
    #[serde(rename = "volumeMounts")]
    pub volume_mounts: Vec<VolumeMount>,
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JobBase {
    pub name: String,
    /// Labels of the ProwJob and its pod. They also select presets.
    #[serde(skip_serializing_if = "is_unset")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub annotations: BTreeMap<String, String>,
    /// The maximum number of concurrent runs of this job; 0 means no limit.
    #[serde(skip_serializing_if = "is_unset")]
    pub max_concurrency: i64,
    /// A key of `plank.job_queue_capacities`.
    #[serde(skip_serializing_if = "is_unset")]
    pub job_queue_name: String,
    /// `kubernetes` (the default), `jenkins` or `tekton-pipeline`.
    pub agent: String,
    /// The alias of the build cluster.
    pub cluster: String,
    pub namespace: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub error_on_eviction: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub hidden: bool,
    /// The pod, before presets and decoration.
    #[serde(skip_serializing)]
    pub spec: Option<Arc<PodSpec>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub pipeline_run_spec: Option<Value>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tekton_pipeline_run_spec: Option<Box<TektonPipelineRunSpec>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub reporter_config: Option<Box<ReporterConfig>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub rerun_auth_config: Option<Box<RerunAuthConfig>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub prowjob_defaults: Option<Box<ProwJobDefault>>,
    /// Whether Prow clones the code and uploads logs and artifacts.
    #[serde(skip_serializing_if = "is_unset")]
    pub decorate: Option<bool>,
    /// The job's own decoration settings, before plank's defaults.
    #[serde(skip_serializing)]
    pub decoration_config: Option<Arc<DecorationConfig>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub path_alias: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_uri: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_depth: i64,
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_submodules: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_fetch_head: bool,
    /// Additional repositories to clone.
    #[serde(skip_serializing_if = "is_unset")]
    pub extra_refs: Vec<Refs>,
}

impl JobBase {
    pub fn pipeline(&self) -> Option<&Value> {
        let versioned = self.tekton_pipeline_run_spec.as_ref().and_then(|spec| spec.v1beta1.as_ref());
        versioned.or(self.pipeline_run_spec.as_ref())
    }
}

/// Which pushes or pull requests a job runs for, and how it reports to them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_report: bool,
}

impl Conditions {
    /// An invalid regex matches nothing.
    pub fn admit_branch(&self, branch: &str, regexes: &RegexCache) -> bool {
        let matches = |patterns: &[String]| {
            let joined = if let [only] = patterns { Cow::Borrowed(only) } else { Cow::Owned(patterns.join("|")) };
            regexes.get(&joined).is_ok_and(|regex| regex.is_match(branch))
        };
        let Self { branches, skip_branches, .. } = self;
        (skip_branches.is_empty() || !matches(skip_branches)) && (branches.is_empty() || matches(branches))
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Presubmit {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub base: JobBase,
    #[serde(rename = "<embed2>")]
    #[schemars(flatten)]
    pub when: Conditions,
    /// Run automatically on every pull request.
    pub always_run: bool,
    /// A failure does not block the merge.
    pub optional: bool,
    /// A regex for the comments that trigger the job.
    pub trigger: String,
    /// A comment that `trigger` matches.
    pub rerun_command: String,
    pub run_before_merge: bool,
    pub jenkins_spec: Option<JenkinsSpec>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Postsubmit {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub base: JobBase,
    #[serde(rename = "<embed2>")]
    #[schemars(flatten)]
    pub when: Conditions,
    pub always_run: Option<bool>,
    pub jenkins_spec: Option<JenkinsSpec>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Periodic {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub base: JobBase,
    /// The time from one start to the next, as a Go duration.
    pub interval: String,
    /// The time from one run's end to the next start, as a Go duration.
    pub minimum_interval: String,
    /// A cron schedule, in UTC.
    pub cron: String,
    pub tags: Vec<String>,
    pub retry: Option<Retry>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Retry {
    #[serde(skip_serializing_if = "is_unset")]
    pub run_all: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub attempts: i64,
    #[serde(skip_serializing_if = "is_unset")]
    pub interval: String,
}
