//! `capacity` against the plain simulation, on projects that are drawn from seeds.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::plain::{Job, Outcome, Prow, Retry, Run, Schedule};
use super::{MONDAY, capacity, job, project, prowjob, replayed};
use crate::support::Repo;

const SEEDS: u64 = 40;

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as i64 % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize]
    }

    fn job(&mut self, name: String) -> Job {
        let (period, weekday) = (self.pick(&[45, 60, 120, 360, 1440]), self.below(7));
        let (minute, every_hours) = (self.pick(&[0, 0, 17, 59]), self.pick(&[1, 3, 5, 23]));
        let cron = Schedule::Cron { minute, every_hours, weekday: self.pick(&[None, None, Some(weekday)]) };
        let retry =
            Retry { attempts: self.pick(&[1, 2, 12]), interval: self.pick(&[10, 90]), run_all: self.below(2) == 0 };
        Job {
            name,
            cluster: self.pick(&[0, 1]),
            queue: self.pick(&[None, Some(0), Some(0), Some(1)]),
            max_concurrency: self.pick(&[0, 1, 2]),
            cpu: 1 + self.below(8),
            gib: 1 + self.below(32),
            timeout: self.pick(&[7, 30, 60, 61, 120, 200]),
            schedule: self.pick(&[
                cron,
                cron,
                Schedule::Every(period),
                Schedule::Interval(period),
                Schedule::MinimumInterval(period),
            ]),
            retry: self.pick(&[None, None, Some(retry)]),
        }
    }

    fn prow(&mut self, name: fn(usize) -> String) -> Prow {
        Prow {
            jobs: (0..8).map(|index| self.job(name(index))).collect(),
            queues: vec![self.pick(&[1, 2, 3]), self.pick(&[-1, 0, 1, 2])],
            max_concurrency: self.pick(&[0, 0, 3, 5]),
            tick: self.pick(&[1, 1, 7]),
        }
    }
}

fn written(it: &Job, fields: Value) -> Value {
    let mut written = job(&it.name, &format!("{}m", it.timeout), fields);
    written["cluster"] = format!("c{}", it.cluster).into();
    written["job_queue_name"] = it.queue.map(|queue| format!("q{queue}")).into();
    written["max_concurrency"] = it.max_concurrency.into();
    written["spec"]["containers"][0]["resources"]["requests"] =
        json!({"cpu": it.cpu, "memory": format!("{}Gi", it.gib)});
    written
}

fn periodic(job: &Job) -> Value {
    let mut fields = match job.schedule {
        Schedule::Cron { minute, every_hours, weekday } => {
            json!({"cron": format!("{minute} */{every_hours} * * {}", weekday.map_or("*".into(), |day| day.to_string()))})
        }
        Schedule::Every(period) => json!({"cron": format!("@every {period}m")}),
        Schedule::Interval(period) => json!({"interval": format!("{period}m")}),
        Schedule::MinimumInterval(period) => json!({"minimum_interval": format!("{period}m")}),
    };
    if let Some(Retry { attempts, interval, run_all }) = job.retry {
        fields["retry"] = json!({"attempts": attempts, "interval": format!("{interval}m"), "run_all": run_all});
    }
    written(job, fields)
}

fn repo(prow: &Prow, jobs: Value) -> Repo {
    let queues = json!({"q0": prow.queues[0], "q1": prow.queues[1]});
    let repo = project(json!({"max_concurrency": prow.max_concurrency, "job_queue_capacities": queues}), jobs);
    repo.append("config.yaml", &format!("horologium: {{tick_interval: {}m}}\n", prow.tick));
    repo
}

/// Returns how many runs were delayed.
fn compare(seed: u64, prow: &Prow, plain: &Outcome, actual: &Value) -> usize {
    let from = (actual["from"].as_i64().unwrap() - MONDAY) / 60;
    let step = actual["step"].as_u64().unwrap() as usize / 60;
    let pool = |path: String, belongs: &dyn Fn(&Job) -> bool| {
        let is_ours = |run: &&Run| belongs(&prow.jobs[run.job]);
        let runs: Vec<&Run> = plain.runs.iter().filter(is_ours).filter(|run| run.created >= from).collect();
        let Some(pool) = actual.pointer(&path) else { return assert!(runs.is_empty(), "seed {seed} lacks {path}") };
        let waits =
            Vec::from_iter(runs.iter().filter_map(|run| Some((run.started? - run.created) * 60)).filter(|it| *it > 0));
        let expected = [
            ("runs", runs.len() as i64),
            ("delayed", waits.len() as i64),
            ("mean_wait", waits.iter().sum::<i64>() / waits.len().max(1) as i64),
            ("longest_wait", waits.iter().copied().max().unwrap_or(0)),
            ("never_started", plain.runs.iter().filter(is_ours).filter(|run| run.started.is_none()).count() as i64),
        ];
        expected.iter().for_each(|(key, value)| assert_eq!(pool[key], *value, "seed {seed}: {path}/{key}"));
        for key in ["running", "waiting", "cpu", "memory"] {
            let amount = |run: &Run| match (key, run.started) {
                ("running", Some(_)) | ("waiting", None) => 1,
                ("cpu", Some(_)) => prow.jobs[run.job].cpu,
                ("memory", Some(_)) => prow.jobs[run.job].gib << 30,
                _ => 0,
            };
            let amounts = plain.minutes.iter().map(|runs| runs.iter().filter(is_ours).map(amount).sum());
            compare_level(&pool[key], amounts.collect(), step, &format!("seed {seed}: {path}/{key}"));
        }
    };
    pool("/total".into(), &|_| true);
    for index in 0..2 {
        pool(format!("/clusters/c{index}"), &|job| job.cluster == index);
        pool(format!("/queues/q{index}"), &|job| job.queue == Some(index));
    }
    actual["total"]["delayed"].as_u64().unwrap() as usize
}

fn compare_level(level: &Value, mut minutes: Vec<i64>, step: usize, what: &str) {
    let peaks: Vec<f64> = minutes.chunks(step).map(|chunk| *chunk.iter().max().unwrap() as f64).collect();
    assert_eq!(level["over_time"], json!(peaks), "{what}");
    let mean = minutes.iter().sum::<i64>() as f64 / minutes.len() as f64;
    assert!((level["usual"].as_f64().unwrap() - mean).abs() < 0.001, "{what}");
    minutes.sort_unstable();
    let (p95, peak) = (minutes[(minutes.len() * 95).div_ceil(100) - 1], minutes[minutes.len() - 1]);
    assert_eq!([&level["p95"], &level["peak"]], [p95 as f64, peak as f64], "{what}");
}

#[test]
fn a_week_agrees_with_the_plain_simulation() {
    let delayed = (0..SEEDS).into_par_iter().map(|seed| {
        let prow = Dice(seed).prow(|index| format!("job-{index}"));
        let repo = repo(&prow, json!({"periodics": Vec::from_iter(prow.jobs.iter().map(periodic))}));
        compare(seed, &prow, &prow.week(), &capacity(&repo, &[]))
    });
    assert!(delayed.filter(|runs| *runs > 0).count() > 20);
}

#[test]
fn a_replay_agrees_with_the_plain_simulation() {
    let delayed = (0..SEEDS).into_par_iter().map(|seed| {
        let mut dice = Dice(seed);
        // Jobs share names, on different branches.
        let prow = dice.prow(|index| format!("job-{}", index % 3));
        let jobs =
            prow.jobs.iter().zip(0..).map(|(job, index)| written(job, json!({"branches": [format!("b{index}")]})));
        let repo = repo(&prow, json!({"presubmits": {"example-org/app": Vec::from_iter(jobs)}}));
        let run = |_| {
            let (job, created, length) = (dice.below(8) as usize, dice.below(100) * 5, 1 + dice.below(40));
            Run { job, created, length, started: None, attempt: 0 }
        };
        let mut runs: Vec<Run> = (0..80).map(run).collect();
        let record = |run: &Run| {
            prowjob(
                "presubmit",
                &prow.jobs[run.job].name,
                &format!("b{}", run.job),
                run.created,
                run.created + run.length,
            )
        };
        let actual = replayed(&repo, &Vec::from_iter(runs.iter().map(record)));
        runs.sort_by_key(|run| (run.created, run.job, run.length));
        let end = runs.iter().map(|run| run.created + run.length).max().unwrap();
        compare(seed, &prow, &prow.replay(&runs, runs[0].created..end), &actual)
    });
    assert!(delayed.filter(|runs| *runs > 0).count() > 20);
}
