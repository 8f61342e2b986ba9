//! Jobs of one name or context that meet on a branch, though Prow's comparison of texts keeps them apart.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alternative::Sample;
use super::branches::{Filter, Lists, lists};
use super::named_branches::NamedBranches;
use super::target::BRANCH;
use crate::base::finding::Severity;
use crate::base::sorting::Sort;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::go::regex::{Outcome, quote_meta};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&OVERLAPPING_JOBS, &POSSIBLE_OVERLAP], checks: &[Check::Project(check)] };

static OVERLAPPING_JOBS: Rule = Rule {
    name: "overlapping-jobs",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two jobs with the same name or context both run on a branch that the configuration names. Prow \
        compares branch patterns as text, and so misses that `release-1.1` also matches `release-1.10`. Both jobs \
        start, and the last to report decides the status. Anchor the wider pattern, or skip that branch.",
};

static POSSIBLE_OVERLAP: Rule = Rule {
    name: "possible-overlap",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "Two jobs with the same name or context would both run on a branch that the configuration does not \
        name. Nothing is wrong until such a branch is created.",
};

/// How many jobs of one name or context are compared pair by pair, for branches that nothing names.
const MAX_COMPARED: usize = 32;
/// After this many comparisons that used up their budget, no more branches are searched for.
const MAX_UNDECIDED: usize = 4;

/// A filter, with what is needed to compare it.
struct Reach {
    filter: Filter,
    /// Examples of what it takes beyond plain names; none if it lists only names.
    open: Option<Vec<String>>,
}

impl Reach {
    fn new(filter: Filter) -> Self {
        let samples = filter.samples();
        let is_open = samples.is_empty() || !samples.iter().all(Sample::is_name);
        let examples = samples.into_iter().filter(|sample| !sample.is_name()).map(|sample| sample.text);
        Self { filter, open: is_open.then(|| examples.filter(|text| BRANCH.flaw(text).is_none()).collect()) }
    }

    /// A plain name matches only itself here: `main` and `dev` do not count as meeting on `maindev`.
    fn invented_branch(&self, other: &Self, undecided: &mut usize) -> Option<String> {
        let mut examples = self.open.iter().chain(&other.open).flatten();
        examples.find(|name| self.filter.takes(name) && other.filter.takes(name)).cloned().or_else(|| {
            self.open.as_ref().and(other.open.as_ref()).filter(|_| *undecided < MAX_UNDECIDED)?;
            let outcome = Filter::common_branch(&[&self.filter, &other.filter]);
            *undecided += usize::from(outcome == Outcome::Undecided);
            outcome.example()
        })
    }
}

struct Comparison<'a, 'c> {
    cx: &'a Context<'c>,
    reaches: FxHashMap<Lists<'a>, Option<Rc<Reach>>>,
    invented: FxHashMap<(Lists<'a>, Lists<'a>), Option<String>>,
    undecided: usize,
    /// For the repository at hand: its named branches, and the indexes of those that each filter takes.
    names: Vec<String>,
    taken: FxHashMap<Lists<'a>, Vec<usize>>,
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut named = NamedBranches::new(cx);
    let mut comparison = Comparison {
        cx,
        reaches: FxHashMap::default(),
        invented: FxHashMap::default(),
        undecided: 0,
        names: Vec::new(),
        taken: FxHashMap::default(),
    };
    for (repo, jobs) in [JobKind::Presubmit, JobKind::Postsubmit].into_iter().flat_map(|kind| cx.jobs_by_repo(kind)) {
        let groups = groups(&jobs);
        if !groups.is_empty() {
            comparison.names = named.of(repo);
            comparison.taken.clear();
            let mut reported = FxHashSet::default();
            groups.iter().for_each(|group| comparison.compare(group, &mut reported, out));
        }
    }
}

/// The jobs that share a name, and those of several names that report to one context.
fn groups<'a>(jobs: &[&'a Job]) -> Vec<Vec<&'a Job>> {
    let repeated = |key: fn(&'a Job) -> &'a str| {
        let mut counts: FxHashMap<&str, usize> = FxHashMap::with_capacity_and_hasher(jobs.len(), Default::default());
        jobs.iter().for_each(|job| *counts.entry(key(job)).or_default() += 1);
        let is_any = counts.len() < jobs.len();
        Vec::from_iter(jobs.iter().copied().filter(|job| is_any && counts[key(job)] > 1))
    };
    let (mut by_name, mut by_context) = (repeated(|job| &job.name), repeated(|job| &job.when.context));
    by_name.sort_on(|job| &job.name);
    by_context.retain(|job| !job.when.skip_report);
    by_context.sort_on(|job| &job.when.context);
    let same_name = by_name.chunk_by(|a, b| a.name == b.name).filter(|group| group.len() > 1);
    let sharing = by_context.chunk_by(|a, b| a.when.context == b.when.context);
    let sharing = sharing.filter(|group| group.iter().any(|job| job.name != group[0].name));
    same_name.chain(sharing).map(<[_]>::to_vec).collect()
}

impl<'a> Comparison<'a, '_> {
    fn reach(&mut self, job: &'a Job) -> Option<Rc<Reach>> {
        let make = || Filter::new(lists(job), &self.cx.regexes).map(|filter| Rc::new(Reach::new(filter)));
        self.reaches.entry(lists(job)).or_insert_with(make).clone()
    }

    /// A job is in `reported` once a finding points at it.
    fn compare(&mut self, group: &[&'a Job], reported: &mut FxHashSet<*const Job>, out: &mut Findings) {
        let cx = self.cx;
        let members: Vec<_> = group.iter().filter_map(|&job| Some((job, self.reach(job)?))).collect();
        let mut first_on = vec![None; self.names.len()];
        let mut met = false;
        for (job, reach) in &members {
            let takes = |index: &usize| reach.filter.takes(&self.names[*index]);
            for &index in
                self.taken.entry(lists(job)).or_insert_with(|| (0..self.names.len()).filter(takes).collect()).iter()
            {
                let Some(first) = first_on[index] else {
                    first_on[index] = Some(*job);
                    continue;
                };
                met = true;
                let (wide, narrow) = wider_first(job, first, &self.names[index]);
                if !wide.overlaps_for_prow(narrow, &cx.regexes) && reported.insert(wide) {
                    report(cx, &OVERLAPPING_JOBS, (wide, narrow), &self.names[index], out);
                }
            }
        }
        if met {
            return;
        }
        for (index, (job, reach)) in members.iter().enumerate().take(MAX_COMPARED) {
            for (other, other_reach) in
                members[..index].iter().filter(|(_, other)| reach.open.is_some() || other.open.is_some())
            {
                let undecided = &mut self.undecided;
                let invent = || {
                    reach.invented_branch(other_reach, undecided).filter(|_| !job.overlaps_for_prow(other, &cx.regexes))
                };
                if let Some(branch) = self.invented.entry((lists(job), lists(other))).or_insert_with(invent) {
                    let (wide, narrow) = wider_first(job, other, branch);
                    if reported.insert(wide) {
                        report(cx, &POSSIBLE_OVERLAP, (wide, narrow), branch, out);
                    }
                }
            }
        }
    }
}

/// The job to edit is the one that does not name the branch.
fn wider_first<'a>(a: &'a Job, b: &'a Job, branch: &str) -> (&'a Job, &'a Job) {
    let names_it = a.when.branches.iter().any(|pattern| pattern.replace(['^', '$', '\\'], "") == branch);
    if names_it || b.when.branches.is_empty() { (b, a) } else { (a, b) }
}

/// The entry of `branches` that takes a branch, or else the `skip_branches` that let it through.
fn cause(cx: &Context<'_>, job: &Job, branch: &str) -> Place {
    let takes = |pattern: &String| cx.regexes.get(pattern).is_ok_and(|regex| regex.is_match(branch));
    match job.when.branches.iter().position(takes) {
        Some(index) => job.at.get("branches").item(index),
        None => job.field_at("skip_branches"),
    }
}

fn report(cx: &Context<'_>, rule: &Rule, (wide, narrow): (&Job, &Job), branch: &str, out: &mut Findings) {
    let run = if rule.level == Severity::Note { "would both run on a branch named" } else { "both run on" };
    let message = if wide.name == narrow.name {
        format!("two jobs named `{}` {run} `{branch}`", wide.name)
    } else {
        format!("`{}` and `{}` {run} `{branch}`, and report as `{}`", wide.name, narrow.name, wide.when.context)
    };
    let at = cause(cx, wide, branch);
    let help = match at.text().filter(|pattern| !pattern.ends_with('$') && !pattern.contains(['*', '+', '|'])) {
        Some(pattern) if pattern.ends_with(char::is_alphanumeric) && pattern.replace(['^', '\\'], "") != branch => {
            format!("anchor it: `^{}$`", pattern.trim_start_matches('^'))
        }
        _ => format!("narrow this job's branches, or add `^{}$` to its `skip_branches`", quote_meta(branch)),
    };
    out.now_checking(wide)
        .add(rule, at, message)
        .label(cause(cx, narrow, branch), "the other job's branches")
        .help(help);
}
