//! Recorded ProwJobs, replayed under today's jobs and limits.

use std::ops::Range;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::plank::Plank;
use super::{Limits, NOT_BY_PLANK, Omissions, Simulation, Source};
use crate::analysis::Analysis;
use crate::analysis::cluster::demand::Requests;
use crate::base::sorting::Sort;
use crate::base::words::counted;
use crate::project::model::JobKind;
use crate::project::resolve::{Job, Project};

#[derive(Deserialize)]
#[serde(expecting = "an object with `items`")]
pub struct History {
    items: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(expecting = "a ProwJob")]
struct Record {
    spec: Spec,
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize)]
struct Spec {
    job: String,
    #[serde(rename = "type")]
    kind: String,
    refs: Option<Refs>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Refs {
    org: String,
    repo: String,
    base_ref: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    /// When the ProwJob was made, not when its pod was.
    start_time: Option<Time>,
    pending_time: Option<Time>,
    completion_time: Option<Time>,
    state: String,
}

struct Arrival {
    job: usize,
    created: i64,
    /// When it really ran.
    ran: Range<i64>,
}

fn unix(time: &Option<Time>) -> Option<i64> {
    time.as_ref().map(|time| time.0.as_second())
}

impl Record {
    fn is_periodic(&self) -> bool {
        self.spec.kind == JobKind::Periodic.as_str()
    }

    fn is_run_of(&self, job: &Job, project: &Project) -> bool {
        let kind = if self.spec.kind == "batch" { JobKind::Presubmit.as_str() } else { &self.spec.kind };
        let is_same_branch = |refs: &Refs| {
            without_scheme(&job.repo) == format!("{}/{}", without_scheme(&refs.org), refs.repo)
                && job.runs_on_branch(&refs.base_ref, &project.regexes)
        };
        job.kind.as_str() == kind && (self.is_periodic() || self.spec.refs.as_ref().is_some_and(is_same_branch))
    }

    /// When it was created, and when its pod was. An old plank did not record the second.
    fn beginning(&self) -> Option<(i64, i64)> {
        let created = unix(&self.status.start_time)?;
        let had_pod = matches!(self.status.state.as_str(), "pending" | "success" | "failure");
        Some((created, unix(&self.status.pending_time).or(had_pod.then_some(created))?))
    }
}

/// A Gerrit host is written with and without it.
fn without_scheme(name: &str) -> &str {
    name.split_once("://").map_or(name, |(_, rest)| rest)
}

impl History {
    /// Reads a JSON list of ProwJobs, also as the script `var NAME = ...;` that Deck serves.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let assignment = text.find('=').filter(|_| text.trim_start().starts_with("var "));
        let Some(equals) = assignment else { return serde_json::from_str(text) };
        // Blanks keep the columns in an error true.
        let blanks = text[..=equals].replace(|c| c != '\n', " ");
        serde_json::from_str(&(blanks + text[equals + 1..].trim_end().trim_end_matches(';')))
    }

    /// Sinker keeps unfinished runs and the last run of each periodic however old they are. So those do not show
    /// how far back the record is complete.
    fn window(&self) -> Option<Range<i64>> {
        let created = |record: &Record| unix(&record.status.start_time);
        let mut latest = FxHashMap::default();
        for record in self.items.iter().filter(|record| record.is_periodic()) {
            let time = latest.entry(&record.spec.job).or_insert(None);
            *time = created(record).max(*time);
        }
        let expires = |record: &&Record| {
            record.status.completion_time.is_some()
                && !(record.is_periodic() && latest[&record.spec.job] == created(record))
        };
        let from = self.items.iter().filter(expires).filter_map(created).min();
        let from = from.or_else(|| self.items.iter().filter_map(created).min())?;
        let statuses = self.items.iter().map(|record| &record.status);
        let ends = statuses.flat_map(|it| [unix(&it.start_time).map(|time| time + 1), unix(&it.completion_time)]);
        Some(from..ends.flatten().max()?)
    }

    pub(super) fn replay<'a>(&self, analysis: &Analysis<'a>, limits: &Limits) -> Result<Simulation<'a>, String> {
        let project = analysis.project;
        let window = self.window().ok_or("the history has no ProwJob with a `startTime`")?;
        let mut by_name: FxHashMap<&str, Vec<(&Job, Option<usize>)>> = FxHashMap::default();
        let mut jobs = Vec::new();
        for job in &project.jobs {
            let requests = Requests::of(project, analysis.pods(), job);
            by_name.entry(&job.name).or_default().push((job, requests.is_some().then_some(jobs.len())));
            jobs.extend(requests);
        }
        let (mut arrivals, mut omissions) = (Vec::new(), Omissions::default());
        for record in &self.items {
            let name = record.spec.job.as_str();
            let found = by_name.get(name).into_iter().flatten().find(|(job, _)| record.is_run_of(job, project));
            match (found, record.beginning()) {
                (None, _) => omissions.add("the files have no such job for that repository and branch", name),
                (Some((_, None)), _) => omissions.add(NOT_BY_PLANK, name),
                (_, None) => omissions.add("the run never got a pod", name),
                (Some(&(_, Some(job))), Some((created, started))) => {
                    let end = unix(&record.status.completion_time).unwrap_or(window.end);
                    arrivals.push(Arrival { job, created, ran: started..end });
                }
            }
        }
        if arrivals.is_empty() {
            let reasons = omissions.0.values().map(|it| format!("\n  {}: {}", counted(it.count, "run"), it.why));
            return Err(format!("no run in the history can be replayed{}", reasons.collect::<String>()));
        }
        arrivals.sort_on(|arrival| (arrival.created, arrival.job, arrival.ran.start, arrival.ran.end));
        let mut due = vec![0; jobs.len()];
        arrivals.iter().filter(|it| window.contains(&it.created)).for_each(|arrival| due[arrival.job] += 1);
        let mut plank = Plank::new(&jobs, limits);
        run_all(&arrivals, &jobs, &mut plank);
        Ok(Simulation { source: Source::History, jobs, runs: plank.runs, window, due, omissions })
    }
}

fn run_all(arrivals: &[Arrival], jobs: &[Requests<'_>], plank: &mut Plank) {
    // For each periodic, its latest run here, and when that run really ended.
    let mut latest: Vec<Option<(usize, i64)>> = vec![None; jobs.len()];
    let mut arrivals = arrivals.iter().peekable();
    while let Some(now) = plank.advance(arrivals.peek().map(|arrival| arrival.created)) {
        while let Some(Arrival { job, ran, .. }) = arrivals.next_if(|arrival| arrival.created == now) {
            // Horologium would not have made it. One that overlapped in the record too was a rerun or a retry.
            let is_missed = latest[*job]
                .is_some_and(|(run, real_end)| real_end <= now && plank.runs[run].end().is_none_or(|end| end > now));
            if !is_missed {
                let run = plank.create(*job, now, ran.end - ran.start);
                latest[*job] = (jobs[*job].job.kind == JobKind::Periodic).then_some((run, ran.end));
            }
        }
        plank.start_runs(now);
    }
}
