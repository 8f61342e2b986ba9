//! Prow, minute by minute and with no shortcut: the reference for the real simulation. All times are minutes.

use std::ops::Range;

pub const WEEK: i64 = 7 * 24 * 60;

pub struct Job {
    pub name: String,
    pub cluster: usize,
    pub queue: Option<usize>,
    pub max_concurrency: usize,
    pub cpu: i64,
    pub gib: i64,
    pub timeout: i64,
    pub schedule: Schedule,
    pub retry: Option<Retry>,
}

#[derive(Clone, Copy)]
pub enum Schedule {
    Cron { minute: i64, every_hours: i64, weekday: Option<i64> },
    Every(i64),
    Interval(i64),
    MinimumInterval(i64),
}

#[derive(Clone, Copy)]
pub struct Retry {
    pub attempts: i64,
    pub interval: i64,
    pub run_all: bool,
}

#[derive(Clone, Copy)]
pub struct Run {
    pub job: usize,
    pub created: i64,
    pub length: i64,
    pub started: Option<i64>,
    pub attempt: i64,
}

pub struct Prow {
    pub jobs: Vec<Job>,
    pub queues: Vec<i64>,
    pub max_concurrency: usize,
    pub tick: i64,
}

pub struct Outcome {
    pub runs: Vec<Run>,
    /// For each minute of the window, the unfinished runs.
    pub minutes: Vec<Vec<Run>>,
}

impl Run {
    fn is_complete(&self, now: i64) -> bool {
        self.started.is_some_and(|started| started + self.length <= now)
    }
}

impl Schedule {
    fn fires(self, now: i64) -> bool {
        match self {
            Self::Cron { minute, every_hours, weekday } => {
                now.rem_euclid(60) == minute
                    && now.rem_euclid(1440) / 60 % every_hours == 0
                    && weekday.is_none_or(|day| (now.div_euclid(1440) + 1).rem_euclid(7) == day)
            }
            Self::Every(period) => now >= 0 && now % period == 0,
            Self::Interval(_) | Self::MinimumInterval(_) => false,
        }
    }
}

impl Prow {
    pub fn week(&self) -> Outcome {
        self.simulate(-WEEK, 0..WEEK, |now, runs| {
            let new_run = |(index, job): (usize, &Job)| {
                let attempt = self.triggers(job, runs.iter().rfind(|run| run.job == index), now)?;
                Some(Run { job: index, created: now, length: job.timeout, started: None, attempt })
            };
            if now % self.tick == 0 { self.jobs.iter().enumerate().filter_map(new_run).collect() } else { Vec::new() }
        })
    }

    pub fn replay(&self, recorded: &[Run], window: Range<i64>) -> Outcome {
        self.simulate(window.start, window, |now, _| {
            recorded.iter().filter(|run| run.created == now).copied().collect()
        })
    }

    /// Which retry horologium creates at this tick, if it creates a run.
    fn triggers(&self, job: &Job, latest: Option<&Run>, now: i64) -> Option<i64> {
        let is_considered = match job.schedule {
            Schedule::Interval(_) | Schedule::MinimumInterval(_) => now >= 0,
            cron => (now - self.tick + 1..=now).any(|minute| cron.fires(minute)),
        };
        let Some(latest) = latest.filter(|_| is_considered) else { return is_considered.then_some(0) };
        let is_due = latest.is_complete(now)
            && match job.schedule {
                Schedule::Interval(interval) => now - latest.created > job.retry.map_or(interval, |it| it.interval),
                Schedule::MinimumInterval(pause) => now - (latest.started? + latest.length) > pause,
                _ => true,
            };
        let is_retried = job.retry.is_some_and(|retry| {
            (retry.run_all || latest.is_complete(now))
                && latest.attempt < retry.attempts.min(10)
                && now > latest.created
        });
        if is_due { Some(0) } else { is_retried.then_some(latest.attempt + 1) }
    }

    fn may_start(&self, run: &Run, unfinished: &[Run]) -> bool {
        let job = &self.jobs[run.job];
        let ahead = || unfinished.iter().filter(|it| it.started.is_some() || it.created < run.created);
        let running = unfinished.iter().filter(|it| it.started.is_some()).count();
        let of_name = || ahead().filter(|it| self.jobs[it.job].name == job.name).count();
        let of_queue = || ahead().filter(|it| self.jobs[it.job].queue == job.queue).count() as i64;
        (self.max_concurrency == 0 || running < self.max_concurrency)
            && (job.max_concurrency == 0 || of_name() < job.max_concurrency)
            && job.queue.is_none_or(|queue| self.queues[queue] < 0 || of_queue() < self.queues[queue])
    }

    /// After the window nothing arrives, and what waits gets its turn.
    fn simulate(&self, start: i64, window: Range<i64>, arrivals: impl Fn(i64, &[Run]) -> Vec<Run>) -> Outcome {
        let (mut runs, mut minutes, mut open) = (Vec::<Run>::new(), Vec::new(), Vec::<usize>::new());
        for now in start.. {
            open.retain(|run| !runs[*run].is_complete(now));
            for run in if now < window.end { arrivals(now, &runs) } else { Vec::new() } {
                open.push(runs.len());
                runs.push(run);
            }
            let mut unfinished: Vec<Run> = open.iter().map(|run| runs[*run]).collect();
            for (index, run) in open.iter().enumerate() {
                if unfinished[index].started.is_none() && self.may_start(&unfinished[index], &unfinished) {
                    unfinished[index].started = Some(now);
                    runs[*run].started = Some(now);
                }
            }
            if window.contains(&now) {
                minutes.push(unfinished);
            } else if now >= window.end && unfinished.iter().all(|run| run.started.is_none()) {
                break;
            }
        }
        Outcome { runs, minutes }
    }
}
