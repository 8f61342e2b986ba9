//! The simulated load, for a terminal.

use k8s_openapi::jiff::Timestamp;

use super::Paths;
use super::sections::{Listing, rows_if_any, section};
use super::units::{bytes, length_of_time, number};
use crate::analysis::capacity::{Capacity, JobLoad, Level, Pool, Source};
use crate::base::sorting::Sort;
use crate::base::words::{counted, some_of};

const LISTED_JOBS: usize = 10;

pub fn text(capacity: &Capacity, paths: &Paths, listing: Listing) -> String {
    let clusters = capacity.clusters.iter().map(|(name, pool)| (format!("cluster/{name}"), pool));
    let queues = capacity.queues.iter().map(|(name, pool)| (format!("queue/{name}"), pool));
    let pools = [("all".to_owned(), &capacity.total)].into_iter().chain(clusters).chain(queues).collect();
    let printer = Printer { capacity, pools, paths, listing };
    let sections =
        [printer.supply(), printer.load(), printer.waits(), printer.behind(), printer.heaviest(), printer.left_out()];
    let method = textwrap::fill(&method(capacity), 100) + "\n";
    [method].into_iter().chain(sections.into_iter().flatten()).collect::<Vec<_>>().join("\n")
}

/// What the figures stand for.
pub fn method(capacity: &Capacity) -> String {
    match capacity.source {
        Source::Timeouts => "A week of the periodics under plank's limits. This is a bound, not a forecast: each run \
            lasts until its timeout, and all intervals begin together on Monday at 00:00 UTC. Presubmits and \
            postsubmits come on top: --history replays real runs of all jobs."
            .to_owned(),
        Source::History => format!(
            "The recorded runs from {} to {}, replayed under today's jobs and limits.",
            moment(capacity, capacity.from),
            moment(capacity, capacity.until)
        ),
    }
}

/// A sentence for each kind of thing that is in no figure, beside the jobs that it is about.
pub fn omissions(capacity: &Capacity) -> impl Iterator<Item = (String, Vec<&String>)> {
    let unit = if capacity.source == Source::History { "run" } else { "periodic" };
    let left_out = capacity.left_out.iter();
    left_out.map(move |it| (format!("{}, because {}", counted(it.count, unit), it.why), Vec::from_iter(&it.jobs)))
}

fn moment(capacity: &Capacity, time: i64) -> String {
    let format = if capacity.source == Source::History { "%F %H:%M UTC" } else { "%a %H:%M UTC" };
    Timestamp::from_second(time).unwrap_or(Timestamp::MAX).strftime(format).to_string()
}

struct Printer<'a> {
    capacity: &'a Capacity,
    pools: Vec<(String, &'a Pool)>,
    paths: &'a Paths,
    listing: Listing,
}

impl Printer<'_> {
    fn supply(&self) -> Option<String> {
        let row = |name: &str, resource: &str, level: &Level, amount: fn(f64) -> String| {
            let verdict = match level.time_over_limit {
                0 => "fits".to_owned(),
                time => format!("too little for {} in all", length_of_time(time)),
            };
            Some([name.to_owned(), resource.to_owned(), amount(level.peak), amount(level.limit?), verdict])
        };
        let rows = self
            .pools
            .iter()
            .flat_map(|(name, pool)| [row(name, "CPUs", &pool.cpu, number), row(name, "memory", &pool.memory, bytes)]);
        let rows = rows_if_any(["NAME", "RESOURCE", "PEAK", "AVAILABLE", "VERDICT"], rows.flatten().collect());
        titled("requests against the clusters' nodes and quotas", &rows)
    }

    fn load(&self) -> Option<String> {
        let spread =
            |level: &Level, amount: fn(f64) -> String| [level.usual, level.p95, level.peak].map(amount).join(" / ");
        let row = |(name, pool): &(String, &Pool)| {
            let peak_at = (pool.cpu.peak > 0.0).then(|| moment(self.capacity, pool.cpu.peak_at));
            let (running, cpu) = (spread(&pool.running, number), spread(&pool.cpu, number));
            [name.clone(), running, cpu, spread(&pool.memory, bytes), peak_at.unwrap_or_default()]
        };
        let rows =
            rows_if_any(["NAME", "RUNNING", "CPUS", "MEMORY", "CPU PEAK AT"], self.pools.iter().map(row).collect());
        let unweighed = self.capacity.total.jobs_without_requests;
        let caveat = (unweighed > 0)
            .then(|| format!("too low, for {} without a request for CPU or for memory", counted(unweighed, "job")));
        Some(section("load, as usual (the mean) / for 95% of the time / at the peak", caveat.as_slice(), &rows))
    }

    fn waits(&self) -> Option<String> {
        let row = |(name, pool): &(String, &Pool)| {
            let delayed = match pool.never_started {
                0 => pool.delayed.to_string(),
                never => format!("{}, and {never} never started", pool.delayed),
            };
            let [mean, longest] = [pool.mean_wait, pool.longest_wait].map(wait);
            let limit = pool.running.limit.map(number).unwrap_or_default();
            [name.clone(), limit, pool.runs.to_string(), delayed, mean, longest, number(pool.waiting.peak)]
        };
        let heading = ["NAME", "LIMIT", "RUNS", "DELAYED", "MEAN WAIT", "LONGEST WAIT", "MOST WAITING"];
        let can_wait = |(_, pool): &&(String, &Pool)| pool.running.limit.is_some() || pool.waiting.peak > 0.0;
        titled("waits", &rows_if_any(heading, self.pools.iter().filter(can_wait).map(row).collect()))
    }

    fn behind(&self) -> Option<String> {
        let mut jobs: Vec<&JobLoad> = self.capacity.jobs.iter().filter(|job| job.falls_behind()).collect();
        jobs.sort_with(|a, b| (a.runs * b.due).cmp(&(b.runs * a.due)));
        let row = |job: &&JobLoad| {
            let runs = format!("{} of {}", job.runs, job.due);
            [job.name.clone(), runs, wait(job.longest_run), wait(job.longest_wait), self.at(job)]
        };
        let heading = ["JOB", "RUNS", "LONGEST RUN", "LONGEST WAIT", "DEFINED AT"];
        let rows = self.listing.table(heading, jobs.iter().map(row).collect(), LISTED_JOBS);
        titled("periodics that fall behind, as the last run has not ended when the next is due", &rows)
    }

    fn heaviest(&self) -> Option<String> {
        let row = |job: &JobLoad| {
            let [cpu, memory] = [job.cpu_hours, job.memory_gib_hours].map(number);
            [job.name.clone(), job.cluster.clone(), job.runs.to_string(), cpu, memory, self.at(job)]
        };
        let heading = ["JOB", "CLUSTER", "RUNS", "CPU-HOURS", "GIB-HOURS", "DEFINED AT"];
        let rows = self.listing.table(heading, self.capacity.jobs.iter().map(row).collect(), LISTED_JOBS);
        titled("jobs that weigh most", &rows)
    }

    fn left_out(&self) -> Option<String> {
        let lines = Vec::from_iter(omissions(self.capacity).map(|(why, jobs)| format!("{why}: {}", some_of(&jobs))));
        (!lines.is_empty()).then(|| section("left out", &lines, ""))
    }

    fn at(&self, job: &JobLoad) -> String {
        format!("{}:{}", self.paths.show(&job.file), job.line)
    }
}

fn wait(seconds: i64) -> String {
    if seconds == 0 { String::new() } else { length_of_time(seconds) }
}

fn titled(title: &str, rows: &str) -> Option<String> {
    (!rows.is_empty()).then(|| section(title, &[], rows))
}
