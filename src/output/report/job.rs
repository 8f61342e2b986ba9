//! What the report says of a job: when it runs, what it weighs, and on request what it executes.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Serialize;

use super::{Location, starts};
use crate::analysis::Analysis;
use crate::analysis::capacity::timeout;
use crate::analysis::cluster::demand::Requests;
use crate::analysis::cluster::likely_destination;
use crate::base::sorted_map::SortedMap;
use crate::base::sorting::CollectMap;
use crate::project::model::{JobKind, is_unset};
use crate::project::resolve::Job;
use crate::syntax::go::cron::{Schedule, Timing};
use crate::syntax::kube::list::items;
use crate::syntax::kube::spec::EnvVar;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct JobDetails {
    /// Its place among the project's jobs.
    #[serde(skip)]
    pub position: Option<usize>,
    #[serde(rename = "type")]
    pub kind: JobKind,
    /// For a periodic, its first extra ref.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub repo: String,
    /// After the scheduler's failover.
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
    /// The job's `description` annotation.
    #[serde(default, skip_serializing_if = "is_unset")]
    pub description: String,
    /// Absent if plank does not run it.
    #[serde(flatten)]
    pub weight: Option<Weight>,
    /// Only for a job that `--job` names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<Container>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Weight {
    /// What the whole pod requests, decoration included.
    pub cores: f64,
    pub bytes: u64,
    /// The seconds after which decoration or plank ends a run.
    pub timeout: i64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "JobContainer"))]
pub(super) struct Container {
    pub image: String,
    /// With its `args`.
    pub command: Vec<String>,
    /// As they are written.
    pub requests: BTreeMap<String, String>,
    pub limits: BTreeMap<String, String>,
    /// Its own and its presets', but not those that Prow sets for each run.
    pub variables: Vec<Variable>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Variable {
    pub name: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub value: String,
    /// What its `valueFrom` names, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    #[serde(flatten)]
    pub at: Location,
}

impl JobDetails {
    pub fn of<'a>(analysis: &Analysis<'a>, job: &'a Job, with_containers: bool) -> Self {
        let project = analysis.project;
        let weight =
            Requests::of(project, analysis.pods(), job).map(|Requests { amounts: [cpu, memory], .. }| Weight {
                cores: cpu.millis() as f64 / 1000.0,
                bytes: memory.as_f64() as u64,
                timeout: timeout(project, job).whole_seconds(),
            });
        let containers = if with_containers { job.containers().len() } else { 0 };
        Self {
            position: project.jobs.element_offset(job),
            kind: job.kind,
            repo: job.home_repo().into_owned(),
            cluster: likely_destination(project, job).to_owned(),
            max_concurrency: job.max_concurrency,
            runs: occasion(job),
            branches: job.when.branches.clone(),
            skip_branches: job.when.skip_branches.clone(),
            start_hours: starts::hours(job),
            description: job.annotations.get("description").cloned().unwrap_or_default(),
            weight,
            containers: (0..containers).map(|index| Container::of(job, index)).collect(),
        }
    }
}

impl Container {
    fn of(job: &Job, index: usize) -> Self {
        let container = &job.containers()[index];
        let amounts = |amounts: Option<&SortedMap<Quantity>>| {
            amounts.into_iter().flatten().map(|(name, amount)| (name.clone(), amount.0.clone())).collect_map()
        };
        let variables = job.env(index).map(|item| Variable {
            name: item.value.name.clone(),
            value: item.value.value.clone().unwrap_or_default(),
            from: source(item.value),
            at: (&item.at().span()).into(),
        });
        Self {
            image: container.image.clone().unwrap_or_default(),
            command: items(&container.command).iter().chain(items(&container.args)).cloned().collect(),
            requests: amounts(container.resources.as_ref().and_then(|it| it.requests.as_ref())),
            limits: amounts(container.resources.as_ref().and_then(|it| it.limits.as_ref())),
            variables: variables.collect(),
        }
    }
}

fn source(variable: &EnvVar) -> Option<String> {
    let from = variable.value_from.as_ref()?;
    let sources = [
        from.secret_key_ref.as_ref().map(|it| format!("the key {} of secret/{}", it.key, it.name)),
        from.config_map_key_ref.as_ref().map(|it| format!("the key {} of config-map/{}", it.key, it.name)),
        from.field_ref.as_ref().map(|it| format!("the pod's {}", it.field_path)),
        from.resource_field_ref.as_ref().map(|it| format!("the container's {}", it.resource)),
        from.file_key_ref.as_ref().map(|it| format!("the key {} of the file {}", it.key, it.path)),
    ];
    sources.into_iter().flatten().next()
}

fn occasion(job: &Job) -> String {
    if !job.cron.is_empty() {
        return cron_occasion(&job.cron);
    }
    let conditions = [
        ("every", &job.interval),
        ("after a pause of", &job.minimum_interval),
        ("when a changed file matches", &job.when.run_if_changed),
        ("unless every changed file matches", &job.when.skip_if_only_changed),
    ];
    let usual = match (conditions.iter().find(|(_, value)| !value.is_empty()), job.kind, job.always_run) {
        (Some((words, value)), ..) => format!("{words} `{value}`"),
        (None, JobKind::Presubmit, Some(true)) => "on every pull request".into(),
        (None, JobKind::Postsubmit, None | Some(true)) => "on every push".into(),
        (None, ..) => "on request".into(),
    };
    if job.run_before_merge { format!("before each merge by Tide, and {usual}") } else { usual }
}

fn cron_occasion(cron: &str) -> String {
    match Schedule::parse(cron) {
        Ok(Schedule { time_zone: Some(_), .. }) => format!("never: horologium refuses the time zone in `{cron}`"),
        Ok(Schedule { timing: Timing::Calendar(calendar), .. }) if calendar.fires() => {
            format!("on the cron `{cron}` (UTC)")
        }
        Ok(Schedule { timing: Timing::Calendar(_), .. }) => format!("never: the time of the cron `{cron}` never comes"),
        _ => format!("on the cron `{cron}`"),
    }
}
