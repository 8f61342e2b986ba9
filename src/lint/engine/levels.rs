//! The level of a rule in a file, from `rules` and `overrides` in the project file.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::base::finding::Finding;
use crate::lint::{Family, Prow, Rule, rules};
use crate::project::model::{Level, Override, Settings};

pub struct Levels<'a> {
    settings: &'a Settings,
    overrides: Vec<Compiled<'a>>,
}

struct Compiled<'a> {
    paths: Gitignore,
    /// For each pattern, a text that every match has. Looking for it is much quicker than matching.
    clues: Vec<&'a str>,
    entry: &'a Override,
}

impl<'a> Levels<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let compiled = settings.overrides.iter().filter_map(|entry| {
            let clues = entry.paths.iter().map(|pattern| clue(pattern)).collect();
            Some(Compiled { paths: matcher(&entry.paths).ok()?, clues, entry })
        });
        Self { settings, overrides: compiled.collect() }
    }

    /// Whether no finding of the rule can be left, in any file. What Prow may refuse is never off.
    pub fn is_off(&self, rule: &Rule) -> bool {
        let mut levels = self.overrides.iter().filter_map(|it| it.entry.rules.get(rule.name));
        rule.prow == Prow::Passes
            && self.settings.rules.get(rule.name) == Some(&Level::Off)
            && levels.all(|level| *level == Level::Off)
    }

    /// Whether its checks need not run. The engine asks for obstacles even if they are not shown.
    pub fn turns_off(&self, family: &Family) -> bool {
        family.rules.iter().all(|rule| self.is_off(rule) && !rules::is_obstacle(rule.name))
    }

    /// Gives each finding the project's level for it, and removes those that are off.
    pub fn apply(&self, findings: &mut Vec<Finding>) {
        if self.overrides.is_empty() && self.settings.rules.is_empty() {
            return;
        }
        let mut known = FxHashMap::default();
        let levels = findings
            .iter()
            .map(|it| *known.entry((it.span.path(), it.rule, it.refused_by_prow)).or_insert_with(|| self.of(it)));
        let mut levels = Vec::from_iter(levels).into_iter();
        findings.retain_mut(|found| match levels.next().flatten() {
            Some(level) => level.severity().map(|severity| found.severity = severity).is_some(),
            None => true,
        });
    }

    /// The last override that covers the file and names the rule wins.
    pub fn of(&self, finding: &Finding) -> Option<Level> {
        if finding.refused_by_prow {
            return None;
        }
        let (rule, file) = (finding.rule, finding.span.path());
        let level = |it: &Compiled<'_>| it.entry.rules.get(rule).copied().filter(|_| it.covers(file));
        self.overrides.iter().rev().find_map(level).or_else(|| self.settings.rules.get(rule).copied())
    }
}

pub fn matcher(patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new("");
    patterns.iter().try_for_each(|pattern| builder.add_line(None, pattern).map(drop))?;
    builder.build()
}

/// The longest run of plain characters before any bracket.
fn clue(pattern: &str) -> &str {
    let plain = pattern.split(['[', '{']).next().unwrap_or("");
    plain.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).max_by_key(|run| run.len()).unwrap_or("")
}

impl Compiled<'_> {
    fn covers(&self, file: &str) -> bool {
        self.clues.iter().any(|clue| file.contains(clue))
            && self.paths.matched_path_or_any_parents(file.trim_start_matches('/'), false).is_ignore()
    }
}
