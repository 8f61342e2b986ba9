//! Branches that a clone does not have.

use super::{clone_for, dated, is_judged, refs_of, short_name};
use crate::analysis::clones::Repository;
use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::base::words::closest;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&ABSENT_BRANCH, &UNUSABLE_CHECKOUT],
    checks: &[Check::Project(clones), Check::Job(branches), Check::Job(base_refs)],
};

static ABSENT_BRANCH: Rule = Rule {
    name: "absent-branch",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The clone of a repository has no branch that a job runs on, so the job never starts; or it lacks a \
        `base_ref`, so cloning fails. It is a note for a version above all that the clone has, since jobs are often \
        added just before their branch. If the clone is stale, update it.",
};

pub static UNUSABLE_CHECKOUT: Rule = Rule {
    name: "unusable-checkout",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "git cannot read a folder that `checkouts` names, so its jobs are not checked against it. It is a note \
        if the pattern finds no clone at all, or if a clone has only one of its branches.",
};

fn clones(cx: &Context<'_>, out: &mut Findings) {
    let setting = cx.settings.at.get("checkouts");
    let at = || if setting.exists() { setting.span() } else { Span::of_file("--checkouts") };
    if cx.checkouts.is_empty() {
        if setting.exists() || cx.inputs.others.checkouts.is_some() {
            out.add(&UNUSABLE_CHECKOUT, at(), "there is no clone where this pattern leads").severity(Severity::Note);
        }
        return;
    }
    let is_tested = |name: &&String| cx.jobs.iter().any(|job| job.home_repo().eq_ignore_ascii_case(name));
    let tested: Vec<&String> = cx.checkouts.keys().filter(is_tested).collect();
    for (name, read) in parallel::map(&tested, |name| (*name, cx.analysis.clones.get(name))) {
        let folder = relative_path(&cx.inputs.root, &cx.checkouts[name]);
        match read {
            Some(Err(error)) => {
                _ = out
                    .add(&UNUSABLE_CHECKOUT, at(), format!("cannot read the clone `{folder}`: {error:#}"))
                    .about(name)
            }
            Some(Ok(clone)) if !clone.has_all_branches => {
                let message = format!("the clone `{folder}` has only some branches, so none is reported as absent");
                out.add(&UNUSABLE_CHECKOUT, at(), message)
                    .about(name)
                    .severity(Severity::Note)
                    .help("clone it with `--no-single-branch`");
            }
            _ => {}
        }
    }
}

fn branches(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let patterns = &job.when.branches;
    if !is_judged(cx, job) || patterns.is_empty() || patterns.iter().any(|pattern| cx.regexes.get(pattern).is_err()) {
        return;
    }
    let Some(clone) = cx.analysis.clones.usable(&job.repo).filter(|clone| clone.has_all_branches) else { return };
    // A repository that has no tag yet may get its first.
    let awaits_tag = || {
        job.kind == JobKind::Postsubmit
            && patterns.iter().any(|it| it.trim_start_matches(['^', '(']).starts_with(['v', '\\', '[']))
    };
    if !refs_of(cx, job, clone).is_empty() || awaits_tag() {
        return;
    }
    let message = format!("this job never runs: {} has no such branch", dated(&job.repo, clone));
    let at = if patterns.len() == 1 { job.at.path("branches.0") } else { job.at.get("branches") };
    let names: Vec<String> = patterns.iter().map(|pattern| pattern.replace(['^', '$', '\\'], "")).collect();
    advise(out.add(&ABSENT_BRANCH, at, message).about(&job.repo), &names, clone);
}

fn base_refs(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    for (index, refs) in job.extra_refs.iter().enumerate().filter(|_| is_judged(cx, job)) {
        let Some((repo, clone)) = clone_for(cx, refs).filter(|(_, clone)| clone.has_all_branches) else { continue };
        let name = short_name(&refs.base_ref);
        let is_commit = name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit());
        // A clone need not have the tags.
        let may_be_tag =
            clone.tags.is_empty() && name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
        let is_other = name.is_empty() || name == "HEAD" || name.starts_with("refs/") || is_commit || may_be_tag;
        if !is_other && refs.base_sha.is_empty() && clone.find(name).is_none() {
            let message = format!("this cannot be cloned: {} has no branch or tag `{name}`", dated(&repo, clone));
            let finding = out.add(&ABSENT_BRANCH, job.at.get("extra_refs").item(index).get("base_ref"), message);
            advise(finding.about(repo), &[name.to_owned()], clone);
        }
    }
}

fn advise(finding: &mut Finding, names: &[String], clone: &Repository) {
    let known = || clone.branches.iter().map(|branch| branch.name.as_str());
    let renamed = |name: &str| {
        [("master", "main"), ("main", "master")]
            .into_iter()
            .find(|(old, new)| *old == name && clone.find(new).is_some())
    };
    // Another version is not a typo.
    let misspelt = |name: &str| closest(name, known().filter(|other| version(other).1 == version(name).1));
    let meant = names.iter().find_map(|name| renamed(name).map(|(_, new)| new).or_else(|| misspelt(name)));
    finding.help(
        meant.map_or("remove the job, or update the clone".to_owned(), |meant| format!("did you mean `{meant}`?")),
    );
    let is_next = |name: &String| {
        let (series, number) = version(name);
        let siblings = || {
            clone.branches.iter().chain(&clone.tags).map(|it| version(&it.name)).filter(|(other, _)| *other == series)
        };
        !number.is_empty() && siblings().next().is_some() && siblings().all(|(_, other)| other < number)
    };
    if meant.is_none() && names.iter().any(is_next) {
        finding.severity(Severity::Note).help("it is newer than the clone's branches, so it may be still to come");
    }
}

/// `release-` and `[1, 30]` of `release-1.30`.
fn version(name: &str) -> (&str, Vec<u64>) {
    let (series, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    (series, rest.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect())
}
