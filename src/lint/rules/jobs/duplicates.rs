//! Jobs that Prow cannot tell apart.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::project::resolve::repo::{is_gerrit, without_scheme};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&DUPLICATE_JOB, &DUPLICATE_CONTEXT], checks: &[Check::Project(check)] };

static DUPLICATE_JOB: Rule = Rule {
    name: "duplicate-job",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two periodics have the same name, or two presubmits or postsubmits of one repository do and Prow \
        considers their branches to overlap. Prow compares branch patterns as text: two jobs overlap when either has \
        no branch rule, when both have only `skip_branches`, when their `branches` share an entry, or when the text of \
        one's pattern is not skipped by the other.",
};

static DUPLICATE_CONTEXT: Rule = Rule {
    name: "duplicate-context",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two jobs of one repository report under the same context, and Prow considers their branches to \
        overlap. Each would overwrite the other's status. Prow refuses this even if they skip reporting.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    // On Gerrit, in-repo jobs also meet the central jobs whose key has no scheme.
    let in_repo = cx.inputs.others.in_repo.as_ref().map_or("", |in_repo| in_repo.repo.as_str());
    let other_key = is_gerrit(in_repo).then(|| without_scheme(in_repo).trim_end_matches('/'));
    let mut by_repo: FxHashMap<(JobKind, &str), Vec<&Job>> = FxHashMap::default();
    for run in cx.jobs.chunk_by(|a, b| (a.kind, &a.repo) == (b.kind, &b.repo)) {
        let repo = if other_key == Some(&run[0].repo) { in_repo } else { &run[0].repo };
        by_repo.entry((run[0].kind, repo)).or_default().extend(run.iter().filter(|job| !job.name.is_empty()));
    }
    by_repo.values().for_each(|jobs| compare(cx, jobs, out));
}

/// Jobs of one type and one repository.
fn compare(cx: &Context<'_>, jobs: &[&Job], out: &mut Findings) {
    let (mut by_name, mut by_context) = (Groups::new(jobs), Groups(FxHashMap::default()));
    for &job in jobs {
        out.now_checking(job);
        if let Some(first) = by_name.join(&job.name, job).find(|other| job.overlaps_for_prow(other, &cx.regexes)) {
            let message = format!("{} `{}` is defined twice", job.kind, job.name);
            out.add(&DUPLICATE_JOB, job.name_at(), message).label(first.name_at(), "first defined here").help(remedy(
                job,
                first,
                "rename one",
            ));
        }

        if job.kind == JobKind::Periodic {
            continue;
        }
        let mut sharing = by_context.join(&job.when.context, job);
        if let Some(first) = sharing.find(|other| other.name != job.name && job.overlaps_for_prow(other, &cx.regexes)) {
            let message = format!("`{}` and `{}` both report as `{}`", first.name, job.name, job.when.context);
            out.add(&DUPLICATE_CONTEXT, context_at(job), message)
                .label(context_at(first), "the other job's context")
                .help(remedy(job, first, "give each its own `context`"));
        }
    }
}

/// The first job of each key, and the others, which few keys have.
struct Groups<'a>(FxHashMap<&'a str, (&'a Job, Vec<&'a Job>)>);

impl<'a> Groups<'a> {
    fn new(jobs: &[&Job]) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(jobs.len(), FxBuildHasher))
    }

    /// Gives those that were there before.
    fn join(&mut self, key: &'a str, job: &'a Job) -> impl Iterator<Item = &'a Job> {
        let (first, others) = self.0.entry(key).and_modify(|(_, others)| others.push(job)).or_insert((job, Vec::new()));
        std::iter::once(&*first).chain(&*others).take(others.len()).copied()
    }
}

fn context_at(job: &Job) -> Place {
    job.field_at("context")
}

fn remedy(job: &Job, other: &Job, rename: &str) -> String {
    let lists = |a: &Job, b: &Job| {
        !a.when.branches.is_empty() && b.when.branches.is_empty() && !b.when.skip_branches.is_empty()
    };
    match job.kind {
        JobKind::Periodic => rename.to_owned(),
        _ if lists(job, other) || lists(other, job) => format!(
            "{rename}, or make `skip_branches` match the literal text of the other's `branches`, which Prow \
             treats as branch names"
        ),
        _ => format!("{rename}, or give them `branches` that do not overlap"),
    }
}
