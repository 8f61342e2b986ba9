//! The load on each cluster and queue over time, by simulating plank's limits.
//!
//! The runs come from a week of horologium's ticks, or from a record of real ProwJobs. All times are in seconds.

mod history;
mod horologium;
mod meter;
mod plank;
mod summary;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

pub use history::History;
pub use meter::Level;
pub use summary::{JobLoad, Pool};

use crate::analysis::Analysis;
use crate::analysis::cluster::demand::Requests;
use crate::project::model::JobKind;
use crate::project::resolve::{Job, Project};
use crate::syntax::go::duration::Duration;

/// What entrypoint takes if decoration sets no timeout.
const DEFAULT_TIMEOUT: Duration = Duration::hours(2);

/// The output of `plimsoll capacity --format json`. Lengths of time are in seconds.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Capacity {
    pub source: Source,
    /// The start of the time that is measured, as Unix time.
    pub from: i64,
    pub until: i64,
    /// The length of time that each entry of an `over_time` stands for.
    pub step: i64,
    /// All that plank runs.
    pub total: Pool,
    pub clusters: BTreeMap<String, Pool>,
    pub queues: BTreeMap<String, Pool>,
    /// The heaviest first.
    pub jobs: Vec<JobLoad>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// A week of the periodics, with each run as long as its timeout.
    Timeouts,
    /// Recorded runs of all jobs.
    History,
}

/// What is in no figure.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LeftOut {
    pub why: &'static str,
    /// Periodics, or with a history runs.
    pub count: usize,
    pub jobs: BTreeSet<String>,
}

/// How many runs plank allows at once, beside each job's own `max_concurrency`.
pub struct Limits {
    pub total: Option<i64>,
    /// A negative number means no limit.
    pub queues: BTreeMap<String, i64>,
}

/// What a source of runs hands to the summary. A job is known by its position in `jobs`.
struct Simulation<'a> {
    source: Source,
    jobs: Vec<Requests<'a>>,
    runs: Vec<plank::Run>,
    /// Runs outside it only take up places.
    window: Range<i64>,
    /// For each job, the runs in the window if nothing held it up.
    due: Vec<usize>,
    omissions: Omissions,
}

#[derive(Default)]
struct Omissions(BTreeMap<&'static str, LeftOut>);

const NOT_BY_PLANK: &str = "plank does not run the job";

impl Omissions {
    fn add(&mut self, why: &'static str, job: &str) {
        let entry = self.0.entry(why).or_insert(LeftOut { why, count: 0, jobs: BTreeSet::new() });
        entry.count += 1;
        entry.jobs.insert(job.to_owned());
    }
}

impl Limits {
    pub fn of(project: &Project) -> Self {
        let plank = &project.config.plank;
        Self { total: plank.concurrency_limit(), queues: plank.job_queue_capacities.clone() }
    }
}

impl Capacity {
    /// Of a week of the periodics.
    pub fn of_week(analysis: &Analysis<'_>, limits: &Limits) -> Result<Self, String> {
        if !analysis.project.knows_config() {
            return Err("plank's limits and timeouts are in config.yaml, which was not read".to_owned());
        }
        Ok(horologium::week(analysis, limits)?.summary(analysis.project, limits))
    }

    pub fn of_history(analysis: &Analysis<'_>, limits: &Limits, history: &History) -> Result<Self, String> {
        Ok(history.replay(analysis, limits)?.summary(analysis.project, limits))
    }
}

impl JobLoad {
    pub fn falls_behind(&self) -> bool {
        self.kind == JobKind::Periodic && self.runs < self.due
    }
}

/// The longest that a job's pod runs: until decoration's timeout, or until plank gives up on it.
pub fn timeout(project: &Project, job: &Job) -> Duration {
    let decoration = job.decoration.as_deref();
    let of_plank = decoration.and_then(|it| it.pod_running_timeout);
    let of_plank = of_plank.unwrap_or_else(|| project.config.plank.pod_running_timeout());
    let of_entrypoint =
        decoration.map(|it| it.timeout.map(|it| it.0).filter(|it| it.0 != 0).unwrap_or(DEFAULT_TIMEOUT));
    of_entrypoint.map_or(of_plank, |timeout| timeout.min(of_plank))
}
