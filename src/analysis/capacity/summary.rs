//! From simulated runs to the figures of each cluster, queue and job.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::meter::{Level, Meter};
use super::plank::Run;
use super::{Capacity, Limits, Simulation};
use crate::analysis::cluster::demand::{RESOURCES, Requests, joint_supply};
use crate::base::sorting::{CollectMap, Sort};
use crate::project::model::{JobKind, is_unset};
use crate::project::resolve::Project;
use crate::syntax::kube::quantity::Quantity;

/// The hours of a week.
const MOST_STEPS: i64 = 168;
/// No pod requests more, and sums of this cannot overflow.
const LARGEST_REQUEST: i128 = 1 << 80;
const ONE_RUN: i128 = 1000;

/// The runs of a cluster, of a queue, or of all.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Pool {
    /// Those that were created.
    pub runs: usize,
    /// Those that started later than they were created.
    pub delayed: usize,
    /// Of the delayed runs.
    pub mean_wait: i64,
    pub longest_wait: i64,
    /// Those in a closed queue, also from before the time that is measured.
    pub never_started: usize,
    /// Jobs that ran and request no CPU or no memory, and so use more than is counted.
    pub jobs_without_requests: usize,
    pub running: Level,
    pub waiting: Level,
    /// Requests, in cores.
    pub cpu: Level,
    /// Requests, in bytes.
    pub memory: Level,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobLoad {
    /// Its place among the project's jobs.
    #[serde(skip)]
    pub position: Option<usize>,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: JobKind,
    pub cluster: String,
    #[serde(default, skip_serializing_if = "is_unset")]
    pub queue: String,
    pub file: String,
    pub line: usize,
    /// The runs that its schedule asks for, or that the history has.
    pub due: usize,
    /// The runs that started, retries included.
    pub runs: usize,
    pub longest_run: i64,
    pub longest_wait: i64,
    pub cpu_hours: f64,
    pub memory_gib_hours: f64,
}

fn wait(run: &Run) -> Option<i64> {
    Some(run.started? - run.created)
}

impl Simulation<'_> {
    pub(super) fn summary(self, project: &Project, limits: &Limits) -> Capacity {
        let mut runs = vec![Vec::new(); self.jobs.len()];
        self.runs.iter().for_each(|run| runs[run.job].push(run));
        let active: Vec<usize> = (0..runs.len()).filter(|job| self.due[*job] + runs[*job].len() > 0).collect();
        let mut clusters: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        let mut queues: BTreeMap<&str, Vec<usize>> =
            limits.queues.keys().map(|name| (&**name, Vec::new())).collect_map();
        for &job in &active {
            let Requests { job: definition, cluster, .. } = self.jobs[job];
            clusters.entry(cluster).or_default().push(job);
            if !definition.job_queue_name.is_empty() {
                queues.entry(&definition.job_queue_name).or_default().push(job);
            }
        }
        let pool = |jobs: &[usize], limit: Option<i64>, cluster: Option<&str>| {
            let runs: Vec<&Run> = jobs.iter().flat_map(|job| &runs[*job]).copied().collect();
            let supply = |resource| Some(joint_supply(project, &BTreeSet::from([cluster?]), resource)?.amount);
            self.pool(&runs, limit.filter(|limit| *limit >= 0), RESOURCES.map(supply))
        };
        let mut jobs: Vec<JobLoad> = active.iter().map(|job| self.job_load(project, *job, &runs[*job])).collect();
        jobs.sort_with(|a, b| {
            b.cpu_hours.total_cmp(&a.cpu_hours).then(b.memory_gib_hours.total_cmp(&a.memory_gib_hours))
        });
        let of_queue = |name: &str, jobs| pool(jobs, limits.queues.get(name).copied(), None);
        Capacity {
            source: self.source,
            from: self.window.start,
            until: self.window.end,
            step: self.step(),
            total: pool(&active, limits.total, None),
            clusters: clusters
                .iter()
                .map(|(name, jobs)| (name.to_string(), pool(jobs, None, Some(name))))
                .collect_map(),
            queues: queues.iter().map(|(name, jobs)| (name.to_string(), of_queue(name, jobs))).collect_map(),
            jobs,
            left_out: self.omissions.0.into_values().collect(),
        }
    }

    /// In whole minutes.
    fn step(&self) -> i64 {
        ((self.window.end - self.window.start - 1) / (MOST_STEPS * 60) + 1) * 60
    }

    fn amounts(&self, job: usize) -> [i128; 2] {
        self.jobs[job].amounts.map(|amount| amount.millis().clamp(0, LARGEST_REQUEST))
    }

    fn pool(&self, runs: &[&Run], limit: Option<i64>, supply: [Option<Quantity>; 2]) -> Pool {
        // The time, the job, and the change in the runs that wait and in those that run.
        let mut changes: Vec<(i64, usize, i8, i8)> = Vec::new();
        for run in runs {
            changes.push((run.created, run.job, 1, 0));
            changes.extend(run.started.map(|time| (time, run.job, -1, 1)));
            changes.extend(run.end().map(|time| (time, run.job, 0, -1)));
        }
        changes.sort_on(|(time, ..)| *time);
        let [mut waiting, mut running, mut cpu, mut memory] = [(); 4].map(|()| Meter::new(&self.window));
        let amounts: BTreeMap<usize, [i128; 2]> =
            runs.chunk_by(|a, b| a.job == b.job).map(|runs| (runs[0].job, self.amounts(runs[0].job))).collect_map();
        for (time, job, waits, runs) in changes {
            waiting.add(time, i128::from(waits) * ONE_RUN);
            for (meter, amount) in
                [(&mut running, ONE_RUN), (&mut cpu, amounts[&job][0]), (&mut memory, amounts[&job][1])]
            {
                meter.add(time, i128::from(runs) * amount);
            }
        }
        let counted = || runs.iter().filter(|run| self.window.contains(&run.created));
        let waits: Vec<i64> = counted().filter_map(|run| wait(run)).filter(|wait| *wait > 0).collect();
        let [cpu_supply, memory_supply] = supply.map(|amount| Some(amount?.millis()));
        Pool {
            runs: counted().count(),
            delayed: waits.len(),
            mean_wait: (waits.iter().map(|wait| *wait as f64).sum::<f64>() / waits.len().max(1) as f64) as i64,
            longest_wait: waits.iter().copied().max().unwrap_or(0),
            never_started: runs.iter().filter(|run| run.started.is_none()).count(),
            jobs_without_requests: amounts.values().filter(|amounts| amounts.contains(&0)).count(),
            running: running.level(self.step(), limit.map(|limit| i128::from(limit) * ONE_RUN)),
            waiting: waiting.level(self.step(), None),
            cpu: cpu.level(self.step(), cpu_supply),
            memory: memory.level(self.step(), memory_supply),
        }
    }

    fn job_load(&self, project: &Project, index: usize, runs: &[&Run]) -> JobLoad {
        let Requests { job, cluster, .. } = self.jobs[index];
        let clamped = |time: i64| time.clamp(self.window.start, self.window.end);
        let seconds: i64 = runs.iter().filter_map(|run| Some(clamped(run.end()?) - clamped(run.started?))).sum();
        let [cpu, memory] = self.amounts(index).map(|thousandths| thousandths as f64 * seconds as f64 / 3600.0);
        let started = || runs.iter().filter(|run| self.window.contains(&run.created) && run.started.is_some());
        let at = job.name_at().span();
        JobLoad {
            position: project.jobs.element_offset(job),
            name: job.name.clone(),
            kind: job.kind,
            cluster: cluster.to_owned(),
            queue: job.job_queue_name.clone(),
            file: at.path().to_owned(),
            line: at.position().line,
            due: self.due[index],
            runs: started().count(),
            longest_run: started().map(|run| run.length).max().unwrap_or(0),
            longest_wait: started().filter_map(|run| wait(run)).max().unwrap_or(0),
            cpu_hours: cpu.round() / 1000.0,
            memory_gib_hours: (memory / f64::from(1 << 30)).round() / 1000.0,
        }
    }
}
