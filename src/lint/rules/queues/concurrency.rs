//! Jobs that share a name, and so a count of runs, but not a limit.

use rustc_hash::FxHashMap;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family { rules: &[&CONFLICTING_CONCURRENCY], checks: &[Check::Project(check)] };

static CONFLICTING_CONCURRENCY: Rule = Rule {
    name: "conflicting-concurrency",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Jobs with the same name have different values for `max_concurrency`. Plank counts runs by name \
        alone, across branches and repositories, so the runs of one job use up the other's limit, and the lower limit \
        does not hold for all of them. Give them the same limit, or different names.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let jobs = || cx.jobs.iter().filter(|job| job.runs_in_pod());
    let mut limited: FxHashMap<&str, &Job> = FxHashMap::default();
    for job in jobs().filter(|job| job.max_concurrency > 0) {
        limited.entry(&job.name).or_insert(job);
    }
    for job in jobs().filter(|job| job.max_concurrency >= 0) {
        let Some(first) = limited.get(job.name.as_str()) else { continue };
        if first.max_concurrency == job.max_concurrency {
            continue;
        }
        let message =
            format!("plank counts the runs of all jobs named `{}` together, but their limits differ", job.name);
        out.now_checking(job)
            .add(&CONFLICTING_CONCURRENCY, job.field_at("max_concurrency"), message)
            .label(first.at.get("max_concurrency"), "the limit of the other job")
            .help("give both the same `max_concurrency`, or different names");
    }
}
