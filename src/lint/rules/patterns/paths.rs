//! `run_if_changed` and `skip_if_only_changed`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::alternative::{Alternative, Sample};
use super::mistakes::{self, CATCH_ALL_PATTERN, DEAD_PATTERN, GLOB_AS_REGEX, Mistake};
use super::repairs;
use super::target::PATH;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::go::regex::Regex;

pub static FAMILY: Family = Family {
    rules: &[&DEAD_PATTERN, &GLOB_AS_REGEX, &CATCH_ALL_PATTERN, &LEADING_SLASH],
    checks: &[Check::Project(check)],
};

static LEADING_SLASH: Rule = Rule {
    name: "leading-slash",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A path pattern starts with `/folder/`, so it misses that folder at the top of the repository: \
        changed paths have no leading slash. Write `^folder/`, or `(^|/)folder/` for any depth.",
};

#[derive(Default)]
struct Verdict {
    mistakes: Vec<Mistake>,
    /// Alternatives that start with `/folder/`, each with the path that it misses.
    slashed: Vec<(Range<usize>, String)>,
}

fn patterns(job: &Job) -> impl Iterator<Item = (&'static str, &str)> {
    let when = &job.when;
    [("run_if_changed", when.run_if_changed.as_str()), ("skip_if_only_changed", &when.skip_if_only_changed)]
        .into_iter()
        .filter(|(_, pattern)| !pattern.is_empty())
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut verdicts: FxHashMap<&str, Verdict> = FxHashMap::default();
    for job in &cx.jobs {
        out.now_checking(job);
        for (field, pattern) in patterns(job) {
            let judge = || cx.regexes.get(pattern).map(|regex| judge(&regex)).unwrap_or_default();
            let verdict = verdicts.entry(pattern).or_insert_with(judge);
            verdict.mistakes.iter().for_each(|mistake| mistake.report(&job.at.get(field), out));
            for (range, missed) in &verdict.slashed {
                let folder = first_folder(missed).unwrap_or_default();
                let message = format!("this does not match `{missed}`: changed paths do not start with `/`");
                let (at, rest) = (job.at.get(field), pattern[range.clone()].trim_start_matches(['\\', '/']));
                out.add(&LEADING_SLASH, at.span_within(range.clone()), message)
                    .help(format!("write `^{folder}/`, or `(^|/){folder}/` for any depth"))
                    .offer(
                        ["^", "(^|/)"].iter().filter_map(|start| at.spliced(range.clone(), &format!("{start}{rest}"))),
                    );
            }
        }
    }
}

fn judge(regex: &Regex) -> Verdict {
    let slashed = Alternative::top(regex).filter_map(|top| {
        let written = top.text().trim_start_matches('\\').strip_prefix('/')?;
        let mut missed = top.sample().text.strip_prefix('/')?.to_owned();
        if missed.ends_with('/') {
            missed += PATH.placeholder;
        }
        // `/(a|b)/` is the usual way to name folders at any depth.
        (written.starts_with(first_folder(&missed)?) && !regex.is_match(&missed)).then(|| (top.range(), missed))
    });
    Verdict { mistakes: mistakes::find(regex, &PATH, suspicion), slashed: slashed.collect() }
}

fn first_folder(path: &str) -> Option<&str> {
    path.split_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty())
}

fn suspicion(alternative: &Alternative<'_>, sample: &Sample) -> Option<Mistake> {
    let text = alternative.text();
    let has_braces = || text.split('{').skip(1).any(|rest| rest.contains(',') && rest.contains('}'));
    let (rule, problem, help) =
        if sample.text.starts_with(' ') || sample.text.ends_with(' ') || alternative.has_outer_space() {
            (&DEAD_PATTERN, "matches only paths with that space in them", mistakes::STRAY_SPACE)
        } else if sample.text.starts_with("./") && text.trim_start_matches(['^', '\\']).starts_with("./") {
            (
                &DEAD_PATTERN,
                "misses the top of the repository: changed paths do not start with `./`",
                "write `^` instead of `./`",
            )
        } else if has_braces() && sample.text.contains('{') && sample.text.contains(',') {
            (&GLOB_AS_REGEX, "matches only paths with those braces in them", "write `(a|b)` instead of `{a,b}`")
        } else {
            return None;
        };
    let meant =
        if rule.name == GLOB_AS_REGEX.name { repairs::without_braces(text) } else { repairs::cleaned(alternative) };
    Some(Mistake { rule, range: alternative.range(), message: format!("`{text}` {problem}"), help: help.into(), meant })
}
