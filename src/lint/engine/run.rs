//! Running the selected rules, and putting their findings in order.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::levels::Levels;
use super::{consequences, suppressions};
use crate::base::finding::{Finding, Severity};
use crate::lint::rule::Reported;
use crate::lint::rules::FAMILIES;
use crate::lint::{Check, Context, Findings, Options, Prow, Scope};
use crate::project::load::Role;
use crate::project::resolve::{Job, Project};

pub struct Outcome {
    /// By file and position, notes included.
    pub diagnostics: Vec<Finding>,
    /// Whether Prow itself would refuse these files.
    pub refused: bool,
}

impl Outcome {
    pub fn has(&self, severity: Severity) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == severity)
    }

    /// Leaves only what Prow refuses.
    pub fn take_silenceable(&mut self) -> Vec<Finding> {
        self.diagnostics.extract_if(.., |diagnostic| !diagnostic.refused_by_prow).collect()
    }

    pub fn add(&mut self, diagnostics: impl IntoIterator<Item = Finding>) {
        self.diagnostics.extend(diagnostics);
        sort_and_dedup(&mut self.diagnostics);
    }
}

pub fn run(project: &Project, options: &Options) -> Outcome {
    let cx = Context::new(project, options);
    let mut found = collect(&cx);
    found.retain(|finding| options.wants(finding.prow));
    if options.scope == Scope::Loading {
        let plugin_files =
            project.files.iter().filter(|file| matches!(file.role, Role::Plugins | Role::SupplementalPlugins));
        let plugin_files: FxHashSet<&str> = plugin_files.map(|file| file.name.as_str()).collect();
        found.retain(|finding| !plugin_files.contains(finding.diagnostic.span.path()));
    }
    let refused = found.iter().any(|finding| finding.prow == Prow::Refuses);

    let mut diagnostics: Vec<_> = found.into_iter().map(|finding| weigh(finding, options.scope)).collect();
    let levels = Levels::new(&project.settings);
    consequences::remove(project, &levels, &mut diagnostics);
    sort_and_dedup(&mut diagnostics);
    if !diagnostics.is_empty() && !project.settings.templates.is_empty() {
        diagnostics = cx.generation().trace(project, diagnostics);
    }
    if options.scope == Scope::Everything {
        suppressions::apply(&cx, &mut diagnostics);
        levels.apply(&mut diagnostics);
    }
    sort_and_dedup(&mut diagnostics);
    Outcome { diagnostics, refused }
}

fn sort_and_dedup(diagnostics: &mut Vec<Finding>) {
    // Every field counts, so that the one that is kept does not depend on the order of threads.
    fn rank(it: &Finding) -> impl Ord + '_ {
        (&it.span, it.rule, &it.message, Reverse((it.severity, it.refused_by_prow)), &it.labels, &it.help)
    }
    diagnostics.sort_by(|a, b| rank(a).cmp(&rank(b)));
    diagnostics.dedup_by(|a, b| (&a.span, a.rule, &a.message) == (&b.span, b.rule, &b.message));
}

/// Jobs go through all their checks a few at a time, while their data is in the cache.
const JOBS_PER_TASK: usize = 32;

enum Task<'a> {
    Once(fn(&Context<'_>, &mut Findings)),
    Jobs(&'a [Job]),
    BrokenJobs(&'a [Job]),
}

fn collect(cx: &Context<'_>) -> Vec<Reported> {
    let families = FAMILIES.iter().filter(|family| cx.options.may_want(family));
    let checks: Vec<&Check> = families.flat_map(|family| family.checks).collect();
    let once =
        checks.iter().filter_map(|check| if let Check::Project(run) = check { Some(Task::Once(*run)) } else { None });
    let tasks = once
        .chain(cx.jobs.chunks(JOBS_PER_TASK).map(Task::Jobs))
        .chain(cx.broken_jobs.chunks(JOBS_PER_TASK).map(Task::BrokenJobs));
    // The bridge hands tasks out in order, so the long ones, which come first, overlap with the short ones.
    let results = tasks.par_bridge().flat_map_iter(|task| {
        let mut out = Findings::default();
        match task {
            Task::Once(run) => run(cx, &mut out),
            Task::Jobs(jobs) => jobs.iter().for_each(|job| check_job(cx, &checks, job, true, &mut out)),
            Task::BrokenJobs(jobs) => jobs.iter().for_each(|job| check_job(cx, &checks, job, false, &mut out)),
        }
        out.found
    });
    results.collect()
}

fn check_job(cx: &Context<'_>, checks: &[&Check], job: &Job, whole: bool, out: &mut Findings) {
    let known = out.found.len();
    for check in checks {
        match check {
            Check::Job(run) if whole => run(cx, job, out),
            Check::JobAsWritten(run) => run(cx, job, out),
            Check::Job(_) | Check::Project(_) => {}
        }
    }
    // checkconfig's warnings do not look at in-repo jobs.
    if job.in_repo && cx.options.scope == Scope::Checkconfig {
        out.found.extract_if(known.., |finding| finding.prow != Prow::Refuses).for_each(drop);
    }
}

fn weigh(Reported { diagnostic, prow }: Reported, scope: Scope) -> Finding {
    match (prow, scope) {
        (Prow::Refuses, _) => Finding { severity: Severity::Error, refused_by_prow: true, ..diagnostic },
        (_, Scope::Checkconfig) => Finding { severity: Severity::Warning, ..diagnostic },
        _ => diagnostic,
    }
}
