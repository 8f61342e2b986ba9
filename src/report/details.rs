//! What the report says of a node beyond its name. The figures are the whole project's, however narrow the report.

use schemars::JsonSchema;
use serde::Serialize;

use super::starts;
use crate::graph::{Graph, NodeIndex, NodeKind};
use crate::model::{JobKind, Preset, is_unset};
use crate::resolve::{Job, Project};

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Details {
    Job(JobDetails),
    Pool(Pool),
    Preset(PresetDetails),
}

#[derive(Serialize, JsonSchema)]
pub(super) struct JobDetails {
    #[serde(rename = "type")]
    pub kind: JobKind,
    /// A periodic's is its first extra ref.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub repo: String,
    pub cluster: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub max_concurrency: i64,
    /// When it runs, in words.
    pub runs: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub branches: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub skip_branches: Vec<String>,
    /// The hours (UTC) in which its `cron` starts it.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub start_hours: Vec<usize>,
    /// Its annotation of this name.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub description: String,
}

/// The names of what a preset adds.
#[derive(Serialize, JsonSchema)]
pub(super) struct PresetDetails {
    #[serde(default, skip_serializing_if = "is_unset")]
    variables: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    volumes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    tolerations: Vec<String>,
}

/// A queue or a cluster.
#[derive(Serialize, JsonSchema)]
pub(super) struct Pool {
    pub jobs: JobCounts,
    /// How many of a queue's jobs run at once. A negative number means no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<i64>,
}

#[derive(Default, Serialize, JsonSchema)]
pub(super) struct JobCounts {
    pub presubmits: usize,
    pub postsubmits: usize,
    pub periodics: usize,
}

impl Details {
    pub fn of(project: &Project, graph: &Graph<'_>, index: NodeIndex) -> Option<Self> {
        let node = graph.node(index);
        let pool = |capacity| {
            let jobs = graph.dependents(index).filter_map(|link| graph.node(link.node).job);
            Self::Pool(Pool { jobs: jobs.map(|job| job.kind).collect(), capacity })
        };
        match node.kind {
            NodeKind::Queue => Some(pool(project.config.plank.job_queue_capacities.get(&*node.name).copied())),
            NodeKind::Cluster => Some(pool(None)),
            NodeKind::Preset => graph.preset(index).map(|preset| Self::Preset(PresetDetails::of(preset))),
            _ => node.job.map(|job| Self::Job(JobDetails::of(job))),
        }
    }
}

impl JobDetails {
    fn of(job: &Job) -> Self {
        Self {
            kind: job.kind,
            repo: job.home_repo().into_owned(),
            cluster: job.cluster.clone(),
            max_concurrency: job.max_concurrency,
            runs: occasion(job),
            branches: job.when.branches.clone(),
            skip_branches: job.when.skip_branches.clone(),
            start_hours: starts::hours(job),
            description: job.annotations.get("description").cloned().unwrap_or_default(),
        }
    }
}

impl PresetDetails {
    fn of(preset: &Preset) -> Self {
        Self {
            variables: preset.env.iter().map(|variable| variable.name.clone()).collect(),
            volumes: preset.volumes.iter().map(|volume| volume.name.clone()).collect(),
            tolerations: preset.tolerations.iter().map(|it| it.key.clone().unwrap_or_else(|| "*".into())).collect(),
        }
    }
}

fn occasion(job: &Job) -> String {
    let conditions = [
        ("on the cron", &job.cron),
        ("every", &job.interval),
        ("after a pause of", &job.minimum_interval),
        ("when a changed file matches", &job.when.run_if_changed),
        ("unless every changed file matches", &job.when.skip_if_only_changed),
    ];
    match (conditions.iter().find(|(_, value)| !value.is_empty()), job.kind, job.always_run) {
        (Some((words, value)), ..) => format!("{words} `{value}`"),
        (None, JobKind::Presubmit, Some(true)) => "on every pull request".into(),
        (None, JobKind::Postsubmit, None | Some(true)) => "on every push".into(),
        (None, ..) => "on request".into(),
    }
}

impl JobCounts {
    pub fn total(&self) -> usize {
        self.presubmits + self.postsubmits + self.periodics
    }
}

impl FromIterator<JobKind> for JobCounts {
    fn from_iter<I: IntoIterator<Item = JobKind>>(kinds: I) -> Self {
        let mut counts = Self::default();
        for kind in kinds {
            match kind {
                JobKind::Presubmit => counts.presubmits += 1,
                JobKind::Postsubmit => counts.postsubmits += 1,
                JobKind::Periodic => counts.periodics += 1,
            }
        }
        counts
    }
}
