//! The report's facts and figures in words.

use super::Node;
use super::details::{Deletion, Details, JobCounts, Load, Pool, WorstCase};
use super::job::{JobDetails, Weight};
use crate::analysis::graph::EdgeKind;
use crate::base::words::{counted, quoted};
use crate::output::units::{bytes, length_of_time};

pub(super) fn facts(node: &Node) -> Vec<String> {
    match &node.details {
        Some(Details::Job(job)) => job_facts(job),
        Some(Details::Pool(pool)) => limits(pool),
        Some(Details::Build(Deletion { deleted_with_it, left_behind })) => {
            let gone = counted(deleted_with_it.len(), "BuildRun");
            vec![format!("deleting it also deletes {gone}, and leaves {}", left_behind.len())]
        }
        Some(Details::Query(query)) => {
            let asks = query.asks.iter().map(|term| format!("asks for {term}"));
            asks.chain(query.covers.iter().map(|term| format!("covers {term}"))).collect()
        }
        Some(Details::Preset(_) | Details::Repo(_)) | None => Vec::new(),
    }
}

fn job_facts(job: &JobDetails) -> Vec<String> {
    let mut lines = vec![format!("a {} that runs {}", job.kind, job.runs)];
    for (words, branches) in [("on", &job.branches), ("not on", &job.skip_branches)] {
        if !branches.is_empty() {
            lines.push(format!("{words} the branches {}", quoted(branches)));
        }
    }
    if job.max_concurrency > 0 {
        lines.push(format!("at most {} at once", job.max_concurrency));
    }
    if let Some(Weight { cores, bytes: memory, timeout }) = job.weight {
        let cpu = if cores > 0.0 { format!("{cores} CPU") } else { "no CPU".to_owned() };
        let memory = if memory > 0 { bytes(memory as f64) } else { "no memory".to_owned() };
        lines.push(format!("its pod requests {cpu} and {memory}, and times out after {}", length_of_time(timeout)));
    }
    lines
}

/// As one would type it into a shell.
pub(super) fn command_line(words: &[String]) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=:,@%+".contains(c));
    let quote =
        |word: &String| if is_plain(word) { word.clone() } else { format!("'{}'", word.replace('\'', r"'\''")) };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn limits(pool: &Pool) -> Vec<String> {
    let mut lines = Vec::from_iter(pool.capacity.map(|capacity| match capacity {
        ..0 => "capacity: no limit".to_owned(),
        0 => "capacity: 0, so its jobs never start".to_owned(),
        1.. => format!("capacity: {capacity} at once"),
    }));
    let Some(WorstCase { cpu, memory, unlimited_jobs }) = &pool.worst_case else { return lines };
    lines.extend(load("CPUs", cpu, |cores| cores.to_string()));
    lines.extend(load("memory", memory, bytes));
    if *unlimited_jobs > 0 && cpu.demand + memory.demand > 0.0 {
        lines.push(format!(
            "this counts {} with no limit as one run each: see `plimsoll capacity`",
            counted(*unlimited_jobs, "job")
        ));
    }
    lines
}

fn load(resource: &str, load: &Load, amount: fn(f64) -> String) -> Option<String> {
    let demand = format!("{resource} at worst: {}", amount(load.demand));
    let Some((available, source)) = load.available.zip(load.limited_by) else {
        return (load.demand > 0.0).then_some(demand);
    };
    let relation = if load.demand > available { ", more than the" } else { " of the" };
    Some(format!("{demand}{relation} {} of its {source}", amount(available)))
}

/// `3 jobs: 1 presubmit, 2 periodics`
pub(super) fn jobs(counts: &JobCounts) -> String {
    let kinds = [(counts.presubmits, "presubmit"), (counts.postsubmits, "postsubmit"), (counts.periodics, "periodic")];
    match counts.total() {
        0 => "no jobs".into(),
        total if kinds.iter().any(|(count, _)| *count == total) => listed(kinds),
        total => format!("{}: {}", counted(total, "job"), listed(kinds)),
    }
}

/// The counts that are not zero.
pub(super) fn listed(counts: impl IntoIterator<Item = (usize, impl ToString)>) -> String {
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    present.map(|(count, noun)| counted(count, &noun.to_string())).collect::<Vec<_>>().join(", ")
}

pub(super) fn words(kind: EdgeKind) -> String {
    kind.to_string().replace('-', " ")
}
