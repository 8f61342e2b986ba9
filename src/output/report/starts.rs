//! When periodics start.

use serde::Serialize;

use crate::project::resolve::Job;
use crate::syntax::go::cron::{Schedule, Timing};
use crate::syntax::go::duration::Duration;

/// The starts in each hour (UTC) of an average day, if every run ends before the next is due.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Starts {
    /// At the times that a `cron` names.
    pub cron: [f64; 24],
    /// From `interval`, `minimum_interval` and `@every`, which have no fixed hour and are spread evenly.
    pub interval: [f64; 24],
}

impl Starts {
    pub fn of<'a>(jobs: impl Iterator<Item = &'a Job>) -> Self {
        let mut starts = Self::default();
        for schedule in jobs.filter_map(schedule) {
            let sums = if keeps_hours(&schedule) { &mut starts.cron } else { &mut starts.interval };
            sums.iter_mut().zip(schedule.starts_by_hour()).for_each(|(sum, starts)| *sum += starts);
        }
        starts.cron.iter_mut().chain(&mut starts.interval).for_each(|sum| *sum = (*sum * 1000.0).round() / 1000.0);
        starts
    }
}

/// The hours in which a job's `cron` starts it on some day.
pub(super) fn hours(job: &Job) -> Vec<usize> {
    let starts = schedule(job).filter(keeps_hours).map(|schedule| schedule.starts_by_hour()).unwrap_or_default();
    (0..starts.len()).filter(|hour| starts[*hour] > 0.0).collect()
}

fn keeps_hours(schedule: &Schedule) -> bool {
    matches!(schedule.timing, Timing::Calendar(_))
}

fn schedule(job: &Job) -> Option<Schedule> {
    if !job.cron.is_empty() {
        // Prow loads a cron with a time zone, but never starts it.
        return Schedule::parse(&job.cron).ok().filter(|schedule| schedule.time_zone.is_none());
    }
    let period = [&job.interval, &job.minimum_interval].into_iter().find(|period| !period.is_empty())?;
    Some(Schedule { time_zone: None, timing: Timing::Every(Duration::parse(period).ok()?) })
}
