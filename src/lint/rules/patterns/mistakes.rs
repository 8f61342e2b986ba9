//! Faults that one pattern shows by itself, whether it is about branches or paths.

use std::ops::Range;

use super::alternative::{Alternative, Obstacle, Sample};
use super::repairs;
use super::target::Target;
use crate::base::finding::Severity;
use crate::base::fix::Fix;
use crate::base::sorting::Sort;
use crate::lint::{Findings, Prow, Rule};
use crate::syntax::go::regex::syntax::{Kind, Node};
use crate::syntax::go::regex::{Outcome, Regex, search};
use crate::syntax::yaml::Place;

pub static DEAD_PATTERN: Rule = Rule {
    name: "dead-pattern",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A branch or path pattern, or one of its alternatives, cannot match what it was written for. The \
        usual causes are a doubled backslash, a line break or space from a folded YAML scalar, `^/` in a path, \
        `refs/heads/` in a branch, and a missing `|`. A pattern such as `^$` is assumed to be intentional.",
};

pub static GLOB_AS_REGEX: Rule = Rule {
    name: "glob-as-regex",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A branch or path pattern is written as a glob, and as a regex misses what the glob would match. In a \
        regex `*` repeats the character before it, so write `.*`. A loose `^release-*` or `^docs/*` works as intended \
        and is not reported.",
};

pub static CATCH_ALL_PATTERN: Rule = Rule {
    name: "catch-all-pattern",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A branch or path pattern matches everything by accident, usually through an empty alternative: a \
        stray `|`, or an empty entry in a list. A plain `.*` is not reported.",
};

pub const STRAY_SPACE: &str = "remove the space; YAML turns each line break in a multi-line string into a space";

/// How many `*` of one pattern are tried as globs.
const MAX_STARS: usize = 50;

/// A finding about a pattern, wherever it is written.
pub struct Mistake {
    pub rule: &'static Rule,
    pub range: Range<usize>,
    pub message: String,
    pub help: String,
    /// What to write in the place of the range.
    pub meant: Option<String>,
}

impl Mistake {
    pub fn report(&self, at: &Place, out: &mut Findings) {
        let span = if self.range.is_empty() { at.span() } else { at.span_within(self.range.clone()) };
        out.add(self.rule, span, &self.message).help(&self.help).fix(self.fix(at));
    }

    pub fn fix(&self, at: &Place) -> Option<Fix> {
        at.spliced(self.range.clone(), self.meant.as_ref()?)
    }
}

/// A check of one alternative for what could match, but hardly as it was meant.
pub type Suspicion = fn(&Alternative<'_>, &Sample) -> Option<Mistake>;

pub fn find(regex: &Regex, target: &Target, suspicion: Suspicion) -> Vec<Mistake> {
    let mut mistakes = find_with_guesses(regex, target, suspicion);
    for Mistake { range, meant, .. } in &mut mistakes {
        let pattern = regex.as_str();
        meant.take_if(|meant| {
            let Ok(repaired) = Regex::new(&[&pattern[..range.start], meant, &pattern[range.end..]].concat()) else {
                return true;
            };
            // Another guess there is a step on the way, as from `^/docs/*$`.
            let is_stuck = |left: &Mistake| {
                left.meant.is_none()
                    && left.range.start <= range.start + meant.len()
                    && (range.start < left.range.end || left.range.is_empty())
            };
            find_with_guesses(&repaired, target, suspicion).iter().any(is_stuck)
        });
    }
    mistakes
}

fn find_with_guesses(regex: &Regex, target: &Target, suspicion: Suspicion) -> Vec<Mistake> {
    if let Some(mistake) = catch_all(regex, target) {
        return vec![mistake];
    }
    let mut mistakes = Vec::new();
    let mut pending: Vec<_> = Alternative::top(regex).filter(|top| !top.is_blanket()).collect();
    while let Some(alternative) = pending.pop() {
        let sample = alternative.sample();
        match dead(&alternative, &sample, target).or_else(|| suspicion(&alternative, &sample)) {
            Some(mistake) => mistakes.push(mistake),
            // In `(^|/)` and its like, an alternative that cannot match does no harm.
            None => pending.extend(alternative.inner().into_iter().filter(|inner| inner.text().len() > 2)),
        }
    }
    // A habit that shows in several alternatives is one mistake.
    mistakes.sort_with(|a, b| (&a.help, a.range.start).cmp(&(&b.help, b.range.start)));
    mistakes.dedup_by(|a, b| a.help == b.help);
    mistakes.extend(glob(regex, target));
    mistakes
}

pub fn matches_everything(regex: &Regex, target: &Target) -> bool {
    regex.is_match("x") && search(&[], &[regex, target.impossible()]) == Outcome::Impossible
}

fn catch_all(regex: &Regex, target: &Target) -> Option<Mistake> {
    if !matches_everything(regex, target) || Alternative::top(regex).any(|top| top.is_blanket()) {
        return None;
    }
    let (pattern, noun) = (regex.as_str(), target.noun);
    let is_empty = |alternative: &Alternative<'_>| alternative.text().is_empty();
    let (message, help) = if pattern.is_empty() {
        (format!("an empty entry matches every {noun}"), "remove it")
    } else if Alternative::top(regex).any(|top| is_empty(&top) || top.inner().iter().any(is_empty)) {
        (format!("an empty alternative makes this match every {noun}"), "remove the stray `|`")
    } else {
        let message = format!("`{pattern}` matches every {noun}, because it also matches the empty string");
        (message, "`*` and `?` make what comes before them optional: for any text, write `.*`")
    };
    Some(Mistake { rule: &CATCH_ALL_PATTERN, range: 0..0, message, help: help.into(), meant: None })
}

pub fn dead(alternative: &Alternative<'_>, sample: &Sample, target: &Target) -> Option<Mistake> {
    let (cause, help) = match alternative.obstacle(sample, target)? {
        Obstacle::Needs(flaw) => (format!("it only matches one with {}", flaw.what), flaw.remedy),
        Obstacle::Anchor if alternative.has_outer_space() => {
            ("there is a space outside its anchors".into(), STRAY_SPACE)
        }
        Obstacle::Anchor => (
            "an anchor in it can never match".into(),
            "nothing can come before `^` or after `$`: look for a stray character or a missing `|`",
        ),
    };
    let message = format!("`{}` matches no {}: {cause}", alternative.text().trim_end_matches('\n'), target.noun);
    Some(Mistake {
        rule: &DEAD_PATTERN,
        range: alternative.range(),
        message,
        help: help.into(),
        meant: repairs::cleaned(alternative),
    })
}

/// Reads each `*` after a plain character as a glob's, and sees whether the regex matches what that would.
fn glob(regex: &Regex, target: &Target) -> Option<Mistake> {
    let pattern = regex.as_str();
    let mut stars = Vec::new();
    starred_characters(regex.syntax(), &mut stars);
    stars.into_iter().take(MAX_STARS).find_map(|(c, range)| {
        let (before, after) = (pattern[..range.end].strip_suffix('*')?, &pattern[range.end..]);
        // `0*1` and `ya*ml` are regexes indeed.
        let goes_on = after.starts_with(|next: char| next.is_alphanumeric() || "[(".contains(next));
        if c != '/' && (goes_on || after.starts_with(r"\d")) {
            return None;
        }
        let as_glob = Regex::new(&[before, target.placeholder, after].concat()).ok()?;
        let example = Sample::through(&as_glob, &(before.len()..before.len())).text;
        if target.flaw(&example).is_some() || !as_glob.is_match(&example) || regex.is_match(&example) {
            return None;
        }
        let message = format!("this does not match `{example}`: in a regex, `*` only repeats the `{c}` before it");
        let meant = format!("{}.*", &before[range.start..]);
        let help = format!("write `{meant}` for any text after it");
        Some(Mistake { rule: &GLOB_AS_REGEX, range, message, help, meant: Some(meant) })
    })
}

fn starred_characters(node: &Node, found: &mut Vec<(char, Range<usize>)>) {
    match &node.kind {
        Kind::Repeat { node: repeated, min: 0, max: None } => {
            found.extend(repeated.as_char().map(|c| (c, node.range.clone())));
        }
        Kind::Sequence(parts) | Kind::Choice(parts) => parts.iter().for_each(|part| starred_characters(part, found)),
        _ => {}
    }
}
