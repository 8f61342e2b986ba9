//! `branches` and `skip_branches` of one job.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::alternative::{Alternative, Sample};
use super::mistakes::{self, CATCH_ALL_PATTERN, DEAD_PATTERN, GLOB_AS_REGEX, Mistake};
use super::repairs;
use super::target::BRANCH;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::go::regex::{Outcome, Regex, RegexCache, quote_meta, search};

pub static FAMILY: Family = Family {
    rules: &[&JOB_NEVER_RUNS, &UNANCHORED_BRANCH, &DEAD_PATTERN, &GLOB_AS_REGEX, &CATCH_ALL_PATTERN],
    checks: &[Check::Project(check)],
};

static JOB_NEVER_RUNS: Rule = Rule {
    name: "job-never-runs",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "No valid branch name passes a job's `branches` and `skip_branches`, so not even `/test` starts it. \
        `skip_branches` always wins. To disable a job on purpose, write `.*` in `skip_branches`.",
};

static UNANCHORED_BRANCH: Rule = Rule {
    name: "unanchored-branch",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A postsubmit names a branch without `^` and `$`. Entries are regexes that match anywhere in a \
        name, so a push to `revert-12-main` also starts a job for `main`, with its secrets.",
};

/// The two lists as written: jobs with equal ones run on the same branches.
pub(super) type Lists<'a> = (&'a [String], &'a [String]);

pub(super) fn lists(job: &Job) -> Lists<'_> {
    (&job.when.branches, &job.when.skip_branches)
}

/// The two lists as Prow compiles them.
pub(super) struct Filter {
    wanted: Option<Arc<Regex>>,
    skipped: Option<Arc<Regex>>,
}

impl Filter {
    /// None if a pattern is invalid.
    pub fn new((wanted, skipped): Lists<'_>, regexes: &RegexCache) -> Option<Self> {
        let compile = |list: &[String]| (!list.is_empty()).then(|| regexes.get(&list.join("|"))).transpose().ok();
        Some(Self { wanted: compile(wanted)?, skipped: compile(skipped)? })
    }

    pub fn takes(&self, branch: &str) -> bool {
        self.wanted.iter().all(|regex| regex.is_match(branch))
            && !self.skipped.iter().any(|regex| regex.is_match(branch))
    }

    /// What `branches` has in mind. Empty without that list.
    pub fn samples(&self) -> Vec<Sample> {
        self.wanted.as_deref().map(Alternative::samples).unwrap_or_default()
    }

    /// Looks for a branch that all of the filters take.
    pub fn common_branch(filters: &[&Self]) -> Outcome {
        let wanted: Vec<_> = filters.iter().filter_map(|filter| filter.wanted.as_deref()).collect();
        let skipped = filters.iter().filter_map(|filter| filter.skipped.as_deref());
        search(&wanted, &Vec::from_iter(skipped.chain([BRANCH.impossible()])))
    }

    fn takes_nothing(&self) -> bool {
        let guess = self.wanted.iter().flat_map(|regex| Alternative::top(regex)).next();
        let guess = guess.map_or_else(|| "x".to_owned(), |top| top.sample().padded());
        (BRANCH.flaw(&guess).is_some() || !self.takes(&guess)) && Self::common_branch(&[self]) == Outcome::Impossible
    }

    /// Whether it says in so many words that it takes nothing.
    fn is_parked(&self) -> bool {
        self.skipped.iter().any(|regex| Alternative::top(regex).any(|top| top.is_blanket()))
            || self.wanted.iter().any(|regex| Alternative::top(regex).all(|top| top.is_blanket()))
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut never_runs: FxHashMap<Lists<'_>, bool> = FxHashMap::default();
    let mut mistakes: FxHashMap<&str, Vec<Mistake>> = FxHashMap::default();
    for job in cx.jobs.iter().filter(|job| job.kind != JobKind::Periodic) {
        out.now_checking(job);
        let decide = || Filter::new(lists(job), &cx.regexes).is_some_and(|it| !it.is_parked() && it.takes_nothing());
        if *never_runs.entry(lists(job)).or_insert_with(decide) {
            report_never_runs(cx, job, out);
            continue;
        }
        for (field, list) in [("branches", &job.when.branches), ("skip_branches", &job.when.skip_branches)] {
            for (index, pattern) in list.iter().enumerate() {
                let find = || cx.regexes.get(pattern).map(|regex| mistakes::find(&regex, &BRANCH, suspicion));
                for mistake in mistakes.entry(pattern).or_insert_with(|| find().unwrap_or_default()) {
                    mistake.report(&job.at.get(field).item(index), out);
                }
            }
        }
        if job.kind == JobKind::Postsubmit {
            unanchored(cx, job, out);
        }
    }
}

fn report_never_runs(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let entries = |list: &[String]| -> Vec<_> {
        list.iter().enumerate().filter_map(|(index, pattern)| Some((index, cx.regexes.get(pattern).ok()?))).collect()
    };
    let (wanted, skipped) = (entries(&job.when.branches), entries(&job.when.skip_branches));
    let (wanted_at, skipped_at) = (job.at.get("branches"), job.at.get("skip_branches"));
    let tops = || wanted.iter().flat_map(|(index, regex)| Alternative::top(regex).map(move |top| (*index, top)));

    if let Some((index, regex)) = skipped.iter().find(|(_, regex)| mistakes::matches_everything(regex, &BRANCH)) {
        let entry = if regex.as_str().is_empty() { "an empty entry".into() } else { format!("`{}`", regex.as_str()) };
        out.add(&JOB_NEVER_RUNS, skipped_at.item(*index), format!("the job never runs: {entry} skips every branch"))
            .help("remove or narrow it; to disable the job on purpose, write `.*`");
        return;
    }
    let dead = tops().map(|(index, top)| Some((index, mistakes::dead(&top, &top.sample(), &BRANCH)?)));
    if let Some((index, mistake)) = dead.collect::<Option<Vec<_>>>().and_then(|dead| dead.into_iter().next()) {
        out.add(&JOB_NEVER_RUNS, wanted_at.item(index), format!("the job never runs, because {}", mistake.message))
            .help(&mistake.help)
            .fix(mistake.fix(&wanted_at.item(index)));
        return;
    }
    let culprit = skipped.iter().find(|(_, regex)| tops().any(|(_, top)| regex.is_match(&top.sample().text)));
    let at = culprit.map_or(skipped_at.clone(), |(index, _)| skipped_at.item(*index));
    let finding = out.add(&JOB_NEVER_RUNS, at, "the job never runs: every branch that it matches is also skipped");
    finding.help("`skip_branches` wins over `branches`: narrow it, or remove it");
    if wanted_at.exists() {
        finding.label(wanted_at, "the job's branches");
    }
}

fn suspicion(alternative: &Alternative<'_>, sample: &Sample) -> Option<Mistake> {
    let text = alternative.text();
    let (message, help) = match ["refs/heads/", "refs/tags/"].into_iter().find(|prefix| sample.text.starts_with(prefix))
    {
        Some(prefix) => (
            format!("`{text}` does not match: Prow strips `{prefix}` from the name first"),
            format!("remove `{prefix}`"),
        ),
        None if sample.is_spelled && sample.text.contains(',') => (
            format!("`{text}` matches only a branch with a comma in its name"),
            "give each branch its own entry".into(),
        ),
        None => return None,
    };
    Some(Mistake {
        rule: &DEAD_PATTERN,
        range: alternative.range(),
        message,
        help,
        meant: repairs::cleaned(alternative),
    })
}

fn unanchored(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let is_plain = |name: &str| {
        name.ends_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c))
    };
    for (index, name) in job.when.branches.iter().enumerate().filter(|(_, name)| is_plain(name)) {
        let example = format!("revert-12-{name}");
        if job.runs_on_branch(&example, &cx.regexes) {
            let message = format!("`{name}` also matches other branches, such as `{example}`");
            let (at, meant) = (job.at.get("branches").item(index), format!("^{}$", quote_meta(name)));
            // `release-1` may be meant as the start of a name.
            out.add(&UNANCHORED_BRANCH, &at, message).help(format!("write `{meant}`")).offer(at.rewritten(&meant));
        }
    }
}
