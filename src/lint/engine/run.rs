//! Running the selected rules, and putting their findings in order.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use super::attribution::JobIndex;
use super::levels::Levels;
use super::{consequences, placeholders, suppressions, vetting};
use crate::analysis::Analysis;
use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::base::words::quoted;
use crate::lint::rule::{JobKey, Reported};
use crate::lint::rules::{FAMILIES, leaves_things_unchecked};
use crate::lint::{Check, Context, Family, Findings, Options, Prow, Scope};
use crate::project::load::{Foreign, InputFile, Role};
use crate::project::resolve::{Job, Project};

pub struct Outcome {
    /// One for each place and subject, by file and position, after levels and comments. Notes are among them.
    pub findings: Vec<Finding>,
    /// Whether there would be errors if no script filled in the placeholders.
    pub has_unfilled_errors: bool,
    /// The first rule of each family in which a check panicked.
    failed: BTreeSet<&'static str>,
}

impl Outcome {
    pub fn has(&self, severity: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity == severity)
    }

    /// Whether Prow itself would refuse these files.
    pub fn is_refused(&self) -> bool {
        self.findings.iter().any(|finding| finding.refused_by_prow)
    }

    /// What keeps Prow from loading the config and the jobs. Only hook and its like load the plugins.
    pub fn load_failures(&self, project: &Project) -> Vec<Finding> {
        let plugin_files = || project.files_of(Role::Plugins).chain(project.files_of(Role::SupplementalPlugins));
        let refused = self.findings.iter().filter(|finding| finding.refused_by_prow);
        refused.filter(|finding| !plugin_files().any(|file| file.holds(&finding.span))).cloned().collect()
    }

    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
        sort_and_dedup(&mut self.findings);
    }

    /// Fails if a check met a bug of ours. The findings of all other checks are there all the same.
    pub fn ensure_complete(&self) -> Result<()> {
        ensure!(
            self.failed.is_empty(),
            "the checks for {} did not finish. This is a bug in plimsoll, not in your files: please report it, with \
             the line above that says where plimsoll crashed",
            quoted(&self.failed)
        );
        Ok(())
    }
}

pub fn run<'a>(analysis: &'a Analysis<'a>, options: &'a Options) -> Outcome {
    let outcome = run_families(&Context { analysis, options }, FAMILIES);
    // Rarely, the maps give Prow more files than the sources have. Then those are checked together with the rest.
    match (options.scope == Scope::Everything && outcome.failed.is_empty()).then(|| analysis.as_mounted()).flatten() {
        Some(project) => run_families(&Context { analysis: &analysis.of_same_plan(&project), options }, FAMILIES),
        None => outcome,
    }
}

/// What can be told from one file and its jobs, in a project from [`Project::with_only_jobs_of`].
pub fn run_on_file(project: &Project, name: &str) -> Vec<Finding> {
    let options = Options { only_file: Some(name.to_owned()), ..Options::default() };
    let analysis = Analysis::without_templates(project);
    let mut findings = run_families(&Context { analysis: &analysis, options: &options }, FAMILIES).findings;
    findings.retain(|finding| finding.span.path() == name);
    findings
}

fn run_families(cx: &Context<'_>, families: &[&'static Family]) -> Outcome {
    let levels = Levels::new(&cx.settings);
    let is_off = |family: &Family| cx.options.scope == Scope::Everything && levels.turns_off(family);
    let (reported, failed) = collect(cx, &Vec::from_iter(families.iter().copied().filter(|family| !is_off(family))));
    let wanted = reported.into_iter().flatten().filter(|reported| cx.options.wants(reported.prow));
    let found = wanted.flat_map(|reported| at_each_place(reported, cx.options.scope));
    let (files, index) = parallel::join(|| by_file(found), || JobIndex::new(cx));
    let files = parallel::into_map(files, |found| attribute(&index, found));
    let mut findings = Vec::with_capacity(files.iter().map(Vec::len).sum());
    findings.extend(files.into_iter().flatten().map(|(finding, _)| *finding));
    consequences::remove(cx, &levels, &mut findings);
    // A job that cannot be decoded is not listed, so commands that list jobs must still fail for it.
    let has_unfilled_errors = cx.options.scope != Scope::Checkconfig
        && placeholders::excuse(&mut findings, cx.options.scope == Scope::Loading);
    weigh_foreign(cx, &mut findings);
    if !findings.is_empty() && !cx.settings.templates.is_empty() {
        cx.analysis.generation().trace(cx, &mut findings);
    }
    if cx.options.scope == Scope::Everything {
        suppressions::apply(cx, &levels, &mut findings, failed.is_empty() && cx.options.only_file.is_none());
        levels.apply(&mut findings);
    }
    vetting::vet_fixes(cx, &mut findings);
    sort_and_dedup(&mut findings);
    Outcome { findings, has_unfilled_errors, failed }
}

/// What is wrong within the central config is for its own repository to report, unless it keeps this one from being
/// checked. The jobs of a checkout may be broken without Prow refusing this project.
fn weigh_foreign(project: &Project, findings: &mut Vec<Finding>) {
    if project.foreign.is_empty() {
        return;
    }
    let is_in = |span: &Span, kind: Foreign| project.foreign.get(span.path()) == Some(&kind);
    findings.retain_mut(|finding| {
        finding.refused_by_prow &= !is_in(&finding.span, Foreign::Checkout);
        let mut places = finding.labels.iter().map(|label| &label.span).chain([&finding.span]);
        finding.refused_by_prow || leaves_things_unchecked(finding) || !places.all(|at| is_in(at, Foreign::Central))
    });
}

/// A finding, and the job that was being checked.
type Found = (Box<Finding>, Option<JobKey>);

fn at_each_place(reported: Reported, scope: Scope) -> impl Iterator<Item = Found> {
    let Reported { mut finding, prow, places } = reported;
    if prow == Prow::Refuses {
        finding.severity(Severity::Error).refused_by_prow = true;
    } else if scope == Scope::Checkconfig {
        finding.severity(Severity::Warning);
    }
    std::iter::repeat_n(finding, places.len()).zip(places).map(|(mut finding, (span, job))| {
        finding.move_to(span);
        (finding, job)
    })
}

/// In the order of their paths.
fn by_file(found: impl Iterator<Item = Found>) -> Vec<Vec<Found>> {
    let mut files: FxHashMap<Span, Vec<Found>> = FxHashMap::default();
    found.for_each(|it| files.entry(Span::new(it.0.span.source(), 0..0)).or_default().push(it));
    let mut files = Vec::from_iter(files);
    files.sort_with(|a, b| a.0.cmp(&b.0));
    files.into_iter().map(|(_, found)| found).collect()
}

/// Gives the findings of one file their jobs, and puts them in order.
fn attribute(index: &JobIndex<'_>, mut found: Vec<Found>) -> Vec<Found> {
    // Each user of an anchor repeats its faults, and each repeat would be given to every user.
    found.sort_with(|a, b| (&a.0.span, a.1).cmp(&(&b.0.span, b.1)).then_with(|| order(&a.0, &b.0)));
    found.dedup_by(|a, b| a.1 == b.1 && is_repeat(&a.0, &b.0));
    let file = index.of_file(found[0].0.span.path());
    let copies = Vec::from_iter(found.iter_mut().flat_map(|(finding, job)| file.attribute(finding, *job)));
    found.extend(copies.into_iter().map(|copy| (Box::new(copy), None)));
    found.sort_with(|a, b| order(&a.0, &b.0));
    found.dedup_by(|a, b| is_repeat(&a.0, &b.0));
    found
}

fn order(a: &Finding, b: &Finding) -> Ordering {
    a.span.cmp(&b.span).then_with(|| rank(a).cmp(&rank(b)))
}

/// Every field counts, so that the order does not depend on that of threads.
fn rank(it: &Finding) -> impl Ord + '_ {
    let weight = Reverse((it.severity, it.refused_by_prow));
    (it.cause(), &it.subject, it.span_for_prow(), &it.message, weight, &it.labels, &it.help, &it.fixes)
}

fn is_repeat(a: &Finding, b: &Finding) -> bool {
    (&a.span, a.rule, &a.subject, a.span_for_prow(), &a.message)
        == (&b.span, b.rule, &b.subject, b.span_for_prow(), &b.message)
}

fn sort_and_dedup(findings: &mut Vec<Finding>) {
    findings.sort_with(order);
    findings.dedup_by(|a, b| is_repeat(a, b));
}

/// Files and jobs go through all their checks a few at a time, while their data is in the cache.
const ITEMS_PER_TASK: usize = 64;

#[derive(Clone, Copy)]
enum Task<'a> {
    /// Works out what several checks of the project will ask for.
    Prepare(for<'c> fn(&'c Analysis<'c>)),
    Project(&'static Family, fn(&Context<'_>, &mut Findings)),
    Files(&'a [Arc<InputFile>]),
    Jobs(&'a [Job]),
}

fn collect(cx: &Context<'_>, families: &[&'static Family]) -> (Vec<Vec<Reported>>, BTreeSet<&'static str>) {
    let families = families.iter().copied().filter(|family| cx.options.may_want(family));
    let checks: Vec<_> = families.flat_map(|family| family.checks.iter().map(move |check| (family, check))).collect();
    let clean_pods = Vec::from_iter(cx.all_jobs().map(|_| Default::default()));
    let is_whole = cx.options.only_file.is_none();
    let once = checks.iter().filter_map(|&(family, check)| match check {
        Check::Project(run) if is_whole => Some(Task::Project(family, *run)),
        _ => None,
    });
    let prepare = [
        Task::Prepare(|it| _ = it.graph()),
        Task::Prepare(|it| _ = it.plan()),
        Task::Prepare(|it| _ = it.test_groups()),
    ];
    let prepare = prepare.into_iter().filter(|_| is_whole && cx.options.scope == Scope::Everything);
    let (early, late) = cx.jobs.split_at(cx.jobs.len() / 3);
    let [early, late, broken] = [early, late, &cx.broken_jobs].map(|jobs| jobs.chunks(ITEMS_PER_TASK).map(Task::Jobs));
    // Tasks are handed out in order. Some jobs come before the project's checks, which would only wait for what is
    // being prepared, and the rest after them, to overlap with the long ones.
    let files = cx.files.chunks(ITEMS_PER_TASK).map(Task::Files);
    let tasks = prepare.chain(files).chain(early).chain(once).chain(late).chain(broken);
    let results = parallel::map(&Vec::from_iter(tasks), |&task| {
        let mut worker =
            Worker { cx, checks: &checks, clean_pods: &clean_pods, out: Findings::default(), failed: Vec::new() };
        match task {
            // A check that needs the result meets the same bug, and is named for it.
            Task::Prepare(run) => _ = catch_unwind(AssertUnwindSafe(|| run(cx.analysis))),
            Task::Project(family, run) => worker.guarded(family, |out| run(cx, out)),
            Task::Files(files) => {
                files.iter().filter(|it| cx.options.wants_file(&it.name)).for_each(|file| worker.check_file(file))
            }
            Task::Jobs(jobs) => worker.check_jobs(jobs),
        }
        (worker.out.found, worker.failed)
    });
    let (found, failed): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    (found, failed.into_iter().flatten().collect())
}

struct Worker<'w, 'a> {
    cx: &'w Context<'a>,
    checks: &'w [(&'static Family, &'static Check)],
    /// For each class of whole pods and of shapes, whether it has passed every check of that kind.
    clean_pods: &'w [[AtomicBool; 2]],
    out: Findings,
    failed: Vec<&'static str>,
}

impl Worker<'_, '_> {
    fn guarded(&mut self, family: &'static Family, check: impl FnOnce(&mut Findings)) {
        let known = self.out.found.len();
        if catch_unwind(AssertUnwindSafe(|| check(&mut self.out))).is_err() {
            self.failed.push(family.rules[0].name);
        }
        if cfg!(debug_assertions) && family.rules.iter().all(|rule| rule.prow == Prow::Passes) {
            for name in self.out.found[known..].iter().map(|it| it.finding.rule) {
                assert!(family.rules.iter().any(|it| it.name == name), "`{}` must list `{name}`", family.rules[0].name);
            }
        }
    }

    fn check_file(&mut self, file: &InputFile) {
        let cx = self.cx;
        for (family, check) in self.checks {
            if let Check::File(run) = check {
                self.guarded(family, |out| run(cx, file, out));
            }
        }
    }

    /// Each check goes through all the jobs, since the code of all checks is too much for the cache.
    fn check_jobs(&mut self, jobs: &[Job]) {
        for (family, check) in self.checks {
            if let Check::Job(run) | Check::JobAsWritten(run) = check {
                let wanted = jobs.iter().filter(|job| job.is_whole || matches!(check, Check::JobAsWritten(_)));
                wanted.for_each(|job| _ = self.check_job(family, *run, job));
            }
        }
        for likeness in [Likeness::Whole, Likeness::Shape] {
            let (mut firsts, mut repeats) = (Vec::<&Job>::new(), Vec::new());
            for job in jobs.iter().filter(|job| job.is_whole) {
                let is_repeat = firsts.iter().any(|first| likeness.class(first) == likeness.class(job));
                if is_repeat { &mut repeats } else { &mut firsts }.push(job);
            }
            self.check_pods(likeness, firsts);
            self.check_pods(likeness, repeats);
        }
    }

    fn check_pods(&mut self, likeness: Likeness, mut jobs: Vec<&Job>) {
        let clean_pods = self.clean_pods;
        let has_passed = |job: &Job| &clean_pods[likeness.class(job)][likeness as usize];
        // A debug build runs them all the same, so that the tests catch a check that looks too far.
        jobs.retain(|job| !has_passed(job).load(Relaxed) || cfg!(debug_assertions));
        let mut are_clean = vec![true; jobs.len()];
        for (family, check) in self.checks {
            if let (Check::Pod(run), Likeness::Whole) | (Check::PodShape(run), Likeness::Shape) = (check, likeness) {
                for (job, is_clean) in jobs.iter().zip(&mut are_clean) {
                    *is_clean &= self.check_job(family, *run, job);
                }
            }
        }
        for (job, is_clean) in jobs.into_iter().zip(are_clean) {
            debug_assert!(is_clean || !has_passed(job).load(Relaxed), "{} differs from a job with its pod", job.name);
            if is_clean {
                has_passed(job).store(true, Relaxed);
            }
        }
    }

    /// Tells whether the job has passed.
    #[inline]
    fn check_job(&mut self, family: &'static Family, run: JobCheck, job: &Job) -> bool {
        let (cx, before) = (self.cx, (self.out.now_checking(job).found.len(), self.failed.len()));
        self.guarded(family, |out| run(cx, job, out));
        let has_passed = before == (self.out.found.len(), self.failed.len());
        // checkconfig's warnings do not look at in-repo jobs.
        if job.in_repo && cx.options.scope == Scope::Checkconfig {
            self.out.found.extract_if(before.0.., |reported| reported.prow != Prow::Refuses).for_each(drop);
        }
        has_passed
    }
}

type JobCheck = fn(&Context<'_>, &Job, &mut Findings);

/// In what the pods of a class are alike.
#[derive(Clone, Copy)]
enum Likeness {
    Whole,
    Shape,
}

impl Likeness {
    fn class(self, job: &Job) -> usize {
        match self {
            Self::Whole => job.pod_classes.whole,
            Self::Shape => job.pod_classes.shape,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::base::files::Disk;
    use crate::lint::Rule;
    use crate::project::load::Start;

    static BUGGY: Rule = Rule { name: "buggy", level: Severity::Note, prow: Prow::Passes, explanation: "" };
    static PANICKING: Family = Family {
        rules: &[&BUGGY],
        checks: &[
            Check::Project(|_, _| panic!()),
            Check::File(|_, _, _| panic!()),
            Check::JobAsWritten(|_, _, _| panic!()),
        ],
    };

    #[test]
    fn a_panic_in_one_check_is_our_bug_and_loses_no_other_finding() {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/broken/plimsoll.yaml");
        let project = Project::open(Arc::new(Disk), &Start::ProjectFile(file, Default::default()));
        let (analysis, options) = (Analysis::new(&project), Options::default());
        let cx = Context { analysis: &analysis, options: &options };
        let (sound, with_bug) = (run_families(&cx, FAMILIES), run_families(&cx, &[&[&PANICKING], FAMILIES].concat()));
        let listed =
            |outcome: &Outcome| outcome.findings.iter().map(|it| (it.rule, it.span.clone())).collect::<Vec<_>>();
        assert!(sound.ensure_complete().is_ok() && !sound.findings.is_empty());
        assert_eq!(listed(&sound), listed(&with_bug));
        assert!(with_bug.ensure_complete().unwrap_err().to_string().contains("`buggy` did not finish"));
    }
}
