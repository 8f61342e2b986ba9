//! A week of the runs that horologium creates, if each lasts until its timeout and so fails.
//!
//! Horologium acts only at its ticks, and looks only at the latest run of a periodic.

use std::collections::BTreeSet;

use super::plank::{Plank, Run};
use super::{Limits, NOT_BY_PLANK, Omissions, Simulation, Source, timeout};
use crate::analysis::Analysis;
use crate::analysis::cluster::demand::Requests;
use crate::project::model::JobKind;
use crate::project::resolve::{Job, Project};
use crate::syntax::go::cron::{Schedule, Timing};
use crate::syntax::go::duration::Duration;

const WEEK: i64 = 7 * 24 * 3600;
/// Monday, 1 January 2024. A fixed week gives the same answer on any day, and this one has the first of a month.
const START: i64 = 1_704_067_200;
const END: i64 = START + WEEK;
/// Crons begin a week early, so that Sunday's runs reach into Monday.
const LEAD_IN: i64 = START - WEEK;

const MAX_RETRIES: i64 = 10;
/// Only schedules and timeouts of seconds come near this.
const MAX_RUNS: usize = 4_000_000;

struct Periodic {
    rhythm: Rhythm,
    retry: Option<Retry>,
    tick: i64,
    timeout: i64,
}

enum Rhythm {
    Cron(Timing),
    Interval(i64),
    MinimumInterval(i64),
}

#[derive(Clone, Copy)]
struct Retry {
    attempts: i64,
    run_all: bool,
}

/// When a run is created, and which retry it is; 0 if it is none.
type Trigger = (i64, i64);

impl Periodic {
    /// Nothing for a cron with a time zone, which horologium fails to schedule.
    fn of(project: &Project, job: &Job) -> Option<Self> {
        let seconds = |text: &str| Duration::parse(text).ok().map(Duration::whole_seconds);
        let rhythm = if !job.cron.is_empty() {
            Rhythm::Cron(Schedule::parse(&job.cron).ok().filter(|schedule| schedule.time_zone.is_none())?.timing)
        } else if job.minimum_interval.is_empty() {
            // Prow stores a retry's interval in place of the job's own, and so never waits before a retry.
            Rhythm::Interval(seconds(job.retry.as_ref().map_or(&job.interval, |retry| &retry.interval))?)
        } else {
            Rhythm::MinimumInterval(seconds(&job.minimum_interval)?)
        };
        let retry = job.retry.as_ref().map(|it| Retry { attempts: it.attempts.min(MAX_RETRIES), run_all: it.run_all });
        let tick = project.config.horologium.tick_interval.unwrap_or(Duration::minutes(1)).whole_seconds().max(1);
        Some(Self { rhythm, retry, tick, timeout: timeout(project, job).whole_seconds() })
    }

    /// The first tick from this time on at which the job is considered: for a cron, only one that follows a firing.
    fn turn(&self, from: i64) -> Option<i64> {
        let after_last_tick = round_up(from, self.tick) - self.tick + 1;
        let wanted = match &self.rhythm {
            Rhythm::Cron(Timing::Calendar(calendar)) => calendar.first_firing(after_last_tick..END)?,
            Rhythm::Cron(Timing::Every(period)) => round_up(after_last_tick.max(START), period.whole_seconds().max(1)),
            Rhythm::Interval(_) | Rhythm::MinimumInterval(_) => from.max(START),
        };
        Some(round_up(wanted, self.tick)).filter(|tick| *tick < END)
    }

    fn next_regular(&self, created: i64, end: i64) -> Option<i64> {
        let waited = match self.rhythm {
            Rhythm::Cron(_) => created,
            Rhythm::Interval(interval) => created + interval.max(0),
            Rhythm::MinimumInterval(pause) => end + pause,
        };
        // An interval must be exceeded, not only reached.
        self.turn(end.max(waited + 1))
    }

    /// The next run after `now`, as far as is known: a run that still waits has no end yet.
    fn next(&self, latest: &Run, attempt: i64, now: i64) -> Option<Trigger> {
        let regular = latest.end().and_then(|end| Some((self.next_regular(latest.created, end)?, 0)));
        let retry = self.retry.filter(|retry| attempt < retry.attempts).and_then(|retry| {
            let allowed = if retry.run_all { now + 1 } else { latest.end()? };
            Some((self.turn(allowed.max(latest.created + 1))?, attempt + 1))
        });
        regular.into_iter().chain(retry).min()
    }

    /// The runs that the schedule asks for in the week. Only `minimum_interval` allows for their length.
    fn due(&self) -> usize {
        let length = if matches!(self.rhythm, Rhythm::MinimumInterval(_)) { self.timeout.max(1) } else { 0 };
        std::iter::successors(self.turn(START), |&created| self.next_regular(created, created + length)).count()
    }
}

/// Ticks and `@every` count from the start of the week.
fn round_up(time: i64, period: i64) -> i64 {
    time + (START - time).rem_euclid(period)
}

pub(super) fn week<'a>(analysis: &Analysis<'a>, limits: &Limits) -> Result<Simulation<'a>, String> {
    let project = analysis.project;
    let (mut jobs, mut periodics, mut due, mut omissions) = (Vec::new(), Vec::new(), Vec::new(), Omissions::default());
    let mut all_due = 0;
    for job in project.jobs.iter().filter(|job| job.kind == JobKind::Periodic) {
        match (Requests::of(project, analysis.pods(), job), Periodic::of(project, job)) {
            (None, _) => omissions.add(NOT_BY_PLANK, &job.name),
            (_, None) => omissions.add("horologium never starts a cron with a time zone", &job.name),
            (Some(requests), Some(periodic)) => {
                let runs = periodic.due();
                if runs == 0 {
                    omissions.add("the cron names no time from Monday 1 to Sunday 7 January", &job.name);
                }
                all_due += runs;
                within_limit(all_due)?;
                jobs.push(requests);
                periodics.push(periodic);
                due.push(runs);
            }
        }
    }
    let runs = run_all(&periodics, Plank::new(&jobs, limits))?;
    Ok(Simulation { source: Source::Timeouts, jobs, runs, window: START..END, due, omissions })
}

fn within_limit(runs: usize) -> Result<(), String> {
    if runs <= MAX_RUNS {
        return Ok(());
    }
    Err(format!("the periodics ask for more than {MAX_RUNS} runs in a week, which is too many to simulate"))
}

/// The next run of each job, in the order of time.
struct Agenda {
    by_job: Vec<Option<Trigger>>,
    by_time: BTreeSet<(i64, usize, i64)>,
}

impl Agenda {
    fn set(&mut self, job: usize, next: Option<Trigger>) {
        if let Some((time, attempt)) = std::mem::replace(&mut self.by_job[job], next) {
            self.by_time.remove(&(time, job, attempt));
        }
        self.by_time.extend(next.map(|(time, attempt)| (time, job, attempt)));
    }
}

fn run_all(periodics: &[Periodic], mut plank: Plank) -> Result<Vec<Run>, String> {
    let mut agenda = Agenda { by_job: vec![None; periodics.len()], by_time: BTreeSet::new() };
    for (job, periodic) in periodics.iter().enumerate() {
        agenda.set(job, periodic.turn(LEAD_IN).map(|time| (time, 0)));
    }
    let mut latest = vec![(0, 0); periodics.len()];
    while let Some(now) = plank.advance(agenda.by_time.first().map(|(time, ..)| *time)) {
        while let Some(&(time, job, attempt)) = agenda.by_time.first()
            && time == now
        {
            let run = plank.create(job, now, periodics[job].timeout);
            latest[job] = (run, attempt);
            agenda.set(job, periodics[job].next(&plank.runs[run], attempt, now));
        }
        for run in plank.start_runs(now) {
            let job = plank.runs[run].job;
            let (newest, attempt) = latest[job];
            if run == newest {
                agenda.set(job, periodics[job].next(&plank.runs[run], attempt, now));
            }
        }
        within_limit(plank.runs.len())?;
    }
    Ok(plank.runs)
}
