//! Paths, scripts and targets that a clone has on none of a job's branches.

use super::programs::{Need, needs};
use super::{clone_for, dated, is_judged, refs_of, short_name};
use crate::analysis::clones::{Ref, Repository, Tree, lacks_target};
use crate::base::files::Skip;
use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&UNMATCHED_CHANGES, &ABSENT_SCRIPT, &ABSENT_MAKE_TARGET],
    checks: &[Check::Job(watched), Check::Job(commands)],
};

static UNMATCHED_CHANGES: Rule = Rule {
    name: "unmatched-changes",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's `run_if_changed` matches no file on any of its branches in the repository's clone, so the job \
        does not start by itself. Usually the files were moved.",
};

static ABSENT_SCRIPT: Rule = Rule {
    name: "absent-script",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's first command is a script that the repository's clone has on none of the job's branches, so \
        the job fails at once.",
};

static ABSENT_MAKE_TARGET: Rule = Rule {
    name: "absent-make-target",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's first command is `make`, with a target that the Makefile has on none of the job's branches. \
        It is not reported if a pattern rule, a variable or an included file might provide the target.",
};

/// Listing a commit's files takes a while, and old branches are the least likely to have what a job needs.
const NEWEST_BRANCHES: usize = 12;

/// Whether something is missing on every one of a job's branches.
fn is_lacking(clone: &Repository, refs: &[&Ref], lacks: impl Fn(&Tree) -> bool) -> bool {
    let is_default = |it: &&&Ref| ["main", "master"].contains(&&*it.name);
    let mut chosen = refs.iter().filter(is_default).chain(refs.iter().take(NEWEST_BRANCHES));
    !refs.is_empty() && chosen.all(|it| clone.tree(it).is_some_and(&lacks))
}

/// The change that is being checked may then add the files too.
fn is_own(cx: &Context<'_>, clone: &Repository) -> bool {
    cx.tree.destination(&clone.folder) == cx.inputs.top
}

fn watched(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if !is_judged(cx, job) || job.when.run_if_changed.is_empty() {
        return;
    }
    let (Some(clone), Ok(regex)) = (cx.analysis.clones.usable(&job.repo), cx.regexes.get(&job.when.run_if_changed))
    else {
        return;
    };
    let is_new = || {
        let top = &cx.inputs.top;
        is_own(cx, clone)
            && cx.tree.walk(top, Skip::CopiesAndGit).files.iter().any(|path| regex.is_match(&relative_path(top, path)))
    };
    if is_lacking(clone, &refs_of(cx, job, clone), |tree| !tree.paths().any(|path| regex.is_match(path))) && !is_new() {
        let message = format!("this matches no file on the job's branches of {}", dated(&job.repo, clone));
        out.add(&UNMATCHED_CHANGES, job.at.get("run_if_changed"), message)
            .about(&job.repo)
            .help("correct the paths, or remove the job");
    }
}

fn commands(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some((repo, clone, refs)) =
        Some(job).filter(|job| is_judged(cx, job)).and_then(|job| working_directory(cx, job))
    else {
        return;
    };
    let is_own = is_own(cx, clone);
    for (need, at) in needs(job) {
        let (rule, what, is_absent) = match &need {
            Need::Script(path) => {
                let is_new = || is_own && cx.tree.exists(&cx.inputs.top.join(path));
                (&ABSENT_SCRIPT, format!("`{path}`"), is_lacking(clone, &refs, |tree| tree.lacks(path)) && !is_new())
            }
            Need::Target { folder, name } => {
                let is_absent = !is_own && is_lacking(clone, &refs, |tree| lacks_target(tree, folder, name));
                (&ABSENT_MAKE_TARGET, format!("make target `{name}`"), is_absent)
            }
        };
        if is_absent {
            let message = format!("there is no {what} on the job's branches of {}", dated(&repo, clone));
            out.add(rule, at, message).about(&repo).help("correct the command, or remove the job");
        }
    }
}

/// The repository in which the job's command starts, and the branches that it may be at.
fn working_directory<'a>(cx: &Context<'a>, job: &Job) -> Option<(String, &'a Repository, Vec<&'a Ref>)> {
    if !job.decorate || !job.runs_in_pod() || !job.clones_code() {
        return None;
    }
    let first = job.extra_refs.first().filter(|_| job.kind == JobKind::Periodic);
    match job.extra_refs.iter().find(|refs| refs.workdir).or(first) {
        Some(refs) => {
            let (name, clone) = clone_for(cx, refs).filter(|_| refs.base_sha.is_empty() && refs.pulls.is_empty())?;
            Some((name, clone, Vec::from_iter(clone.find(short_name(&refs.base_ref)))))
        }
        None => cx.analysis.clones.usable(&job.repo).map(|clone| (job.repo.clone(), clone, refs_of(cx, job, clone))),
    }
}
