//! The level of a rule in a file, from `rules` and `overrides` in the project file.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::base::finding::Finding;
use crate::project::model::{Level, Override, Settings};

pub struct Levels<'a> {
    settings: &'a Settings,
    overrides: Vec<(Gitignore, &'a Override)>,
}

impl<'a> Levels<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let compiled = settings.overrides.iter().filter_map(|entry| Some((matcher(&entry.paths).ok()?, entry)));
        Self { settings, overrides: compiled.collect() }
    }

    /// Gives each finding the project's level for it, and removes those that are off.
    pub fn apply(&self, findings: &mut Vec<Finding>) {
        findings.retain_mut(|found| match self.of(found) {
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
        let naming = self.overrides.iter().rev().filter_map(|(paths, entry)| Some((paths, entry.rules.get(rule)?)));
        let mut covering = naming.filter(|(paths, _)| covers(paths, file)).map(|(_, level)| level);
        covering.next().or_else(|| self.settings.rules.get(rule)).copied()
    }
}

pub fn matcher(patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new("");
    patterns.iter().try_for_each(|pattern| builder.add_line(None, pattern).map(drop))?;
    builder.build()
}

fn covers(paths: &Gitignore, file: &str) -> bool {
    paths.matched_path_or_any_parents(file.trim_start_matches('/'), false).is_ignore()
}
