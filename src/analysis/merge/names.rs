//! From branch patterns to branch names: those that a pattern spells out, and examples of the others.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::project::resolve::Job;
use crate::syntax::go::regex::syntax::{CharSet, Kind, Node};
use crate::syntax::go::regex::{Outcome, Regex, RegexCache, quote_meta, search};

/// What an invented branch name should look like.
const ORDINARY_NAME: &str = r"^\w+([-./]\w+)*$";
/// Examples of a branch on which no pattern has a say.
const USUAL_NAMES: [&str; 3] = ["main", "master", "develop"];
const MAX_SAMPLES: usize = 64;
const MAX_NAME_LENGTH: usize = 255;

/// Whether text that should be a name is a regex or a glob instead. Git allows most of these signs in no name.
pub fn is_pattern(text: &str) -> bool {
    text.contains(['^', '*', '?', '[', '\\', '|']) || text.ends_with('$') || text.contains(".+")
}

pub(super) fn is_branch_name(text: &str) -> bool {
    let odd = |c: char| c.is_control() || matches!(c, ' ' | '~' | ':');
    let open_ended = text.starts_with(['-', '.', '/']) || text.ends_with(['-', '.', '/']);
    !text.is_empty() && !is_pattern(text) && !open_ended && !text.contains(odd) && !text.contains("..")
}

/// A pair of `branches` and `skip_branches`, compiled.
pub(super) struct BranchFilter {
    only: Option<Arc<Regex>>,
    skip: Option<Arc<Regex>>,
}

impl BranchFilter {
    pub const ANY: Self = Self { only: None, skip: None };

    /// Gives nothing if a list is not a valid regex.
    pub fn new(only: &[impl AsRef<str>], skip: &[impl AsRef<str>], regexes: &RegexCache) -> Option<Self> {
        fn join(patterns: &[impl AsRef<str>]) -> Option<String> {
            (!patterns.is_empty()).then(|| patterns.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("|"))
        }
        let compile = |pattern: Option<String>| pattern.map(|pattern| regexes.get(&pattern)).transpose().ok();
        Some(Self { only: compile(join(only))?, skip: compile(join(skip))? })
    }

    pub fn takes(&self, branch: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.is_match(branch))
            && !self.skip.as_ref().is_some_and(|skip| skip.is_match(branch))
    }

    pub fn spelled_out(&self) -> impl Iterator<Item = String> {
        let all = self.only.iter().chain(&self.skip).flat_map(|regex| samples(regex.syntax()));
        all.filter(Sample::is_name).map(|sample| sample.text)
    }

    /// A branch outside `named` for each open-ended alternative of the filter.
    pub fn examples(&self, named: &BTreeSet<String>, regexes: &RegexCache) -> Vec<String> {
        let fits = |name: &String| is_branch_name(name) && !named.contains(name) && self.takes(name);
        let Some(only) = &self.only else {
            let usual = USUAL_NAMES.into_iter().map(str::to_owned).find(fits);
            return usual.or_else(|| self.invent(named, regexes)).into_iter().collect();
        };
        let open = samples(only.syntax()).into_iter().filter(|sample| !sample.is_name());
        let guesses: Vec<_> =
            open.map(|sample| [sample.text.clone(), sample.text + "9.9"].into_iter().find(fits)).collect();
        let invented = guesses.contains(&None).then(|| self.invent(named, regexes));
        guesses.into_iter().chain(invented).flatten().collect()
    }

    fn invent(&self, named: &BTreeSet<String>, regexes: &RegexCache) -> Option<String> {
        let ordinary = regexes.get(ORDINARY_NAME).ok()?;
        let taken: Vec<_> = named.iter().filter(|name| self.takes(name)).map(|name| quote_meta(name)).collect();
        let taken = Regex::new(&format!("^(?:{})$", taken.join("|"))).ok()?;
        let all_of: Vec<&Regex> = self.only.as_deref().into_iter().chain([&*ordinary]).collect();
        let none_of: Vec<&Regex> = self.skip.as_deref().into_iter().chain([&taken]).collect();
        search(&all_of, &none_of).example()
    }
}

/// Whether `wide` runs wherever `narrow` does by the entry of its `branches` that gives it this branch.
pub fn takes_all_of(wide: &Job, narrow: &Job, branch: &str, regexes: &RegexCache) -> bool {
    let filter = |job: &Job| BranchFilter::new(&job.when.branches, &job.when.skip_branches, regexes);
    let (Some(outer), Some(inner), Ok(ordinary)) = (filter(wide), filter(narrow), regexes.get(ORDINARY_NAME)) else {
        return false;
    };
    // Nobody who writes `release-\d+` has `x-release-1` in mind.
    let entries = narrow.when.branches.iter().filter_map(|entry| regexes.get(&format!("^(?:{entry})")).ok());
    entries.filter(|entry| entry.is_match(branch)).any(|entry| {
        let is_empty = |with: Option<&Regex>, without: Option<&Regex>| {
            let all_of: Vec<&Regex> = [&*entry, &*ordinary].into_iter().chain(with).collect();
            let none_of: Vec<&Regex> = inner.skip.as_deref().into_iter().chain(without).collect();
            search(&all_of, &none_of) == Outcome::Impossible
        };
        outer.only.as_deref().is_none_or(|only| is_empty(None, Some(only)))
            && outer.skip.as_deref().is_none_or(|skip| is_empty(Some(skip), None))
    })
}

/// The text that one alternative of a pattern suggests.
#[derive(Clone, Default)]
struct Sample {
    text: String,
    /// Some of it represents a class or a repetition.
    invented: bool,
}

impl Sample {
    fn is_name(&self) -> bool {
        !self.invented && is_branch_name(&self.text)
    }
}

fn samples(node: &Node) -> Vec<Sample> {
    match &node.kind {
        Kind::Look(_) => vec![Sample::default()],
        Kind::Char(CharSet::One(c)) => vec![Sample { text: c.to_string(), invented: false }],
        // A lone dot is nearly always the dot of a version.
        Kind::Char(CharSet::Dot { .. }) => vec![Sample { text: ".".to_owned(), invented: false }],
        Kind::Char(class) => vec![Sample { text: class.example().into_iter().collect(), invented: true }],
        Kind::Choice(options) => options.iter().flat_map(samples).collect(),
        Kind::Sequence(items) => items.iter().fold(vec![Sample::default()], append),
        Kind::Repeat { node, .. } if matches!(node.kind, Kind::Char(CharSet::Dot { .. })) => {
            vec![Sample { text: "x".to_owned(), invented: true }]
        }
        Kind::Repeat { node, min: 0, max: Some(1) } => {
            std::iter::once(Sample::default()).chain(samples(node)).collect()
        }
        Kind::Repeat { node, min, .. } => {
            let times = |sample: &Sample| (*min).min(MAX_NAME_LENGTH / sample.text.len().max(1)).max(1);
            samples(node)
                .iter()
                .map(|sample| Sample { text: sample.text.repeat(times(sample)), invented: true })
                .collect()
        }
    }
}

fn append(mut heads: Vec<Sample>, item: &Node) -> Vec<Sample> {
    if let Some(c) = item.as_char() {
        heads.iter_mut().for_each(|head| head.text.push(c));
        return heads;
    }
    let tails = samples(item);
    let join = |head: &Sample, tail: &Sample| Sample {
        text: [&*head.text, &tail.text].concat(),
        invented: head.invented || tail.invented,
    };
    let joined = heads.iter().flat_map(|head| tails.iter().map(move |tail| join(head, tail)));
    joined.take(MAX_SAMPLES.max(tails.len())).filter(|sample| sample.text.len() <= MAX_NAME_LENGTH).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(only: &[&str], skip: &[&str]) -> (Vec<String>, Vec<String>) {
        let regexes = RegexCache::default();
        let filter = BranchFilter::new(only, skip, &regexes).unwrap();
        let named: BTreeSet<String> = filter.spelled_out().collect();
        let examples = filter.examples(&named, &regexes);
        (named.into_iter().collect(), examples)
    }

    #[test]
    fn plain_alternatives_are_names_and_the_others_get_examples() {
        let (named, examples) = names(&["^(main|release-.*)$", "v1.2(-lts)?", r"^hotfix/\d+$", "^stable-"], &[]);
        assert_eq!(named, ["main", "v1.2", "v1.2-lts"]);
        assert_eq!(examples, ["release-x", "hotfix/1", "stable-9.9"]);
    }

    #[test]
    fn an_example_avoids_what_is_skipped_or_named() {
        assert_eq!(names(&[], &["^main$"]).1, ["master"]);
        assert_eq!(names(&[r"^v\d$"], &["^v1$", "[2-4]"]).1, ["v5"]);
        assert!(names(&[r"^v\d$"], &["v"]).1.is_empty());
    }

    #[test]
    fn a_pattern_with_countless_alternatives_gives_few() {
        assert_eq!(names(&[&"(aa|bb)".repeat(60)], &[]).0.len(), MAX_SAMPLES);
    }
}
