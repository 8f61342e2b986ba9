//! Required contexts that no job will report.

use rustc_hash::FxHashMap;

use super::branches::{Once, VisitedBranch};
use crate::analysis::merge::{Cause, Need};
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::base::words::{closest, is_plain_typo};
use crate::lint::{Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;

pub static MISSPELT_CONTEXT: Rule = Rule {
    name: "misspelt-context",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A required context does not belong to any job, but looks like a typo of one that does, or is the \
        name of a job that reports under another context. Unless another system posts it, pull requests wait forever.",
};

pub static UNREPORTED_CONTEXT: Rule = Rule {
    name: "unreported-context",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A required context belongs to a job that does not always report it: the job runs only for some \
        files, does not run on a branch that the config names, or has `skip_report`. Such a pull request waits for \
        ever. A job that always runs is required without being listed, and Tide waits for the others when they \
        run.",
};

pub static CONTEXT_WITHOUT_JOB: Rule = Rule {
    name: "context-without-job",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A required context is named like those of the repository's presubmits, but no job reports it. The \
        job was usually deleted or renamed, and pull requests wait forever. If another system posts the context, \
        silence the finding.",
};

/// The contexts of one repository that were already compared with its jobs. One that is not a typo, but is named like
/// a job's, has the place of that job's.
#[derive(Default)]
pub struct Spelling(FxHashMap<String, Option<Span>>);

pub fn check(visited: &VisitedBranch<'_>, spelling: &mut Spelling, once: &mut Once<'_>) {
    let of_tide =
        visited.contexts.claims.iter().filter(|claim| claim.need == Need::Required && claim.cause.job().is_none());
    let of_tide = of_tide.map(|claim| (claim.context, claim.cause, visited.is_merged_by_tide()));
    let of_github = visited.protection.enforced().map(|_| visited.protection.listed_contexts()).unwrap_or_default();
    for (context, cause, waited_for) in of_github.iter().map(|entry| (entry.value, entry.cause, true)).chain(of_tide) {
        let claims = visited.contexts.claims_on(context);
        let jobs: Vec<&Job> = claims.iter().filter_map(|claim| claim.cause.job()).collect();
        if !jobs.is_empty() {
            // A contradiction in Tide's policy has a finding of its own.
            if claims.iter().all(|claim| claim.need == claims[0].need) {
                sometimes_reported(visited, context, cause, &jobs, once);
            }
        } else if let Some(job) = visited.repo.presubmits().find(|job| job.when.context == context) {
            if waited_for {
                reported_elsewhere(visited, cause, job, once);
            }
        } else {
            if !spelling.0.contains_key(context) {
                let sibling = if misspelt(visited, context, cause, once) { None } else { sibling(visited, context) };
                spelling.0.insert(context.to_owned(), sibling);
            }
            if let Some(sibling) = spelling.0[context].as_ref().filter(|_| waited_for) {
                without_job(visited, context, cause, sibling, once);
            }
        }
    }
}

fn sometimes_reported(
    visited: &VisitedBranch<'_>,
    context: &str,
    cause: Cause<'_>,
    jobs: &[&Job],
    once: &mut Once<'_>,
) {
    // To require a job that starts on request is a way to make people run it.
    let [job, ..] = jobs else { return };
    if !jobs.iter().all(|job| job.when.skip_report || job.depends_on_changes()) {
        return;
    }
    let (how, at, help) = if job.when.skip_report {
        ("never reports", job.at.get("skip_report"), "remove the entry, or `skip_report`")
    } else {
        (
            "runs only for some files",
            job.start_condition_at(),
            "remove the entry: Tide waits for a job that is not optional whenever it runs",
        )
    };
    if let Some(finding) = once.add(
        &UNREPORTED_CONTEXT,
        cause.at(),
        format_args!("`{context}` is required on {visited}, but its job {how}"),
    ) {
        finding.label(at, format!("the job `{}`", job.name)).help(help);
    }
}

fn reported_elsewhere(visited: &VisitedBranch<'_>, cause: Cause<'_>, job: &Job, once: &mut Once<'_>) {
    // The entry for any other job is judged on the job's own branches.
    if !visited.is_named || Need::of(job, false) != Need::Required || visited.repo.may_have_unseen_jobs() {
        return;
    }
    let message = format_args!("`{}` is required on {visited}, where its job does not run", job.when.context);
    let field = if job.when.branches.is_empty() { "skip_branches" } else { "branches" };
    if let Some(finding) = once.add(&UNREPORTED_CONTEXT, cause.at(), message) {
        finding
            .label(job.field_at(field), "the job's branches")
            .help("require it only on the job's branches, or run the job on this one");
    }
}

/// Whether it is a typo.
fn misspelt(visited: &VisitedBranch<'_>, context: &str, cause: Cause<'_>, once: &mut Once<'_>) -> bool {
    let reporting = || visited.repo.presubmits().filter(|job| !job.when.skip_report);
    let typo = || {
        let near = reporting().map(|job| job.when.context.as_str()).filter(|other| is_same_variant(context, other));
        let meant = closest(context, near)?;
        reporting().find(|job| job.when.context == meant)
    };
    let Some(job) = reporting().find(|job| job.name == context).or_else(typo) else { return false };
    let meant = &job.when.context;
    let both_listed = matches!(cause, Cause::Item(scope, path, _) if scope.field(path).find(meant).exists());
    let for_other_repos = cause.scope().is_some_and(|scope| scope.names().len() < 2)
        && visited.repo.project.jobs.iter().any(|job| job.kind == JobKind::Presubmit && job.when.context == context);
    if both_listed || for_other_repos {
        return false;
    }
    let message = format_args!(
        "no job of `{}` reports `{context}`, so pull requests may wait for it forever",
        visited.repo.full_name
    );
    if let Some(finding) = once.add(&MISSPELT_CONTEXT, cause.at(), message) {
        finding
            .label(job.field_at("context"), format!("this job reports `{meant}`"))
            .help(format!("did you mean `{meant}`?"))
            .replace_if(is_plain_typo(context, meant), context, meant);
    }
    true
}

/// Where a presubmit of the repository has a context of the same family. Other CI systems name theirs differently.
fn sibling(visited: &VisitedBranch<'_>, context: &str) -> Option<Span> {
    if visited.repo.may_have_unseen_jobs() {
        return None;
    }
    let mut reporting = visited.repo.presubmits().filter(|job| !job.when.skip_report);
    let job = reporting.find(|job| is_same_family(context, &job.when.context, visited.repo.name))?;
    Some(job.field_at("context").span())
}

/// Both start with Prow's customary `pull-` or with the same two words, or carry the repository's name at one end.
fn is_same_family(a: &str, b: &str, repo: &str) -> bool {
    const SEPARATORS: [char; 3] = ['-', '_', '/'];
    let both = |test: &dyn Fn(&str) -> bool| test(a) && test(b);
    let stem = a.match_indices(SEPARATORS).nth(1).map(|(end, _)| &a[..=end]);
    both(&|name| name.starts_with("pull-"))
        || stem.is_some_and(|stem| b.starts_with(stem))
        || both(&|name| name.strip_prefix(repo).is_some_and(|rest| rest.starts_with(SEPARATORS)))
        || both(&|name| name.strip_suffix(repo).is_some_and(|rest| rest.ends_with(SEPARATORS)))
}

fn without_job(visited: &VisitedBranch<'_>, context: &str, cause: Cause<'_>, sibling: &Span, once: &mut Once<'_>) {
    let message = format_args!("`{context}` is required on {visited}, but no job reports it");
    if let Some(finding) = once.add(&CONTEXT_WITHOUT_JOB, cause.at(), message) {
        finding
            .label(sibling, "a job with a context of the same kind")
            .help("remove the entry if its job is gone: pull requests wait for it forever");
    }
}

/// Checks that differ in a version, a shard or an architecture are siblings, not typos.
fn is_same_variant(a: &str, b: &str) -> bool {
    a.len().abs_diff(b.len()) <= 2
        && a.bytes().filter(u8::is_ascii_digit).eq(b.bytes().filter(u8::is_ascii_digit))
        && !(a.contains("amd64") && b.contains("arm64") || a.contains("arm64") && b.contains("amd64"))
}
