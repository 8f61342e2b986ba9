//! Which rules a command asks for.

use std::collections::BTreeSet;

use crate::lint::{Family, Prow, rules};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Every rule, at the project's levels.
    #[default]
    Everything,
    /// What checkconfig reports, as it weighs it.
    Checkconfig,
    /// What keeps Prow from loading the config and the jobs.
    Loading,
}

#[derive(Debug, Default)]
pub struct Options {
    pub scope: Scope,
    pub warnings: ProwWarnings,
    pub required_annotations: Vec<String>,
    /// Run only the checks of this file and of jobs, as `run_on_file` does.
    pub only_file: Option<String>,
}

impl Options {
    pub fn loading() -> Self {
        Self { scope: Scope::Loading, ..Self::default() }
    }

    pub fn wants(&self, prow: Prow) -> bool {
        match (prow, self.scope) {
            (Prow::Refuses, _) => true,
            (_, Scope::Loading) => false,
            (Prow::Warns(name), _) => self.warnings.has(name),
            (Prow::AlwaysWarns, _) => true,
            (Prow::Passes, scope) => scope == Scope::Everything,
        }
    }

    pub fn wants_file(&self, name: &str) -> bool {
        self.only_file.as_ref().is_none_or(|only| only == name)
    }

    /// Generous, since a rule may report a finding differently than usual.
    pub fn may_want(&self, family: &Family) -> bool {
        family.rules.iter().any(|rule| match self.scope {
            // Reading a clone takes too long for every key that is typed.
            Scope::Everything => self.only_file.is_none() || !rules::needs_clones(rule),
            Scope::Checkconfig => rule.prow != Prow::Passes,
            Scope::Loading => rule.prow == Prow::Refuses,
        })
    }
}

/// The warnings of checkconfig that are on.
#[derive(Debug)]
pub struct ProwWarnings(BTreeSet<&'static str>);

impl ProwWarnings {
    pub const DEFAULT: &[&str] = &[
        "duplicate-job-refs",
        "long-job-names",
        "managed-webhooks",
        "mismatched-tide",
        "mismatched-tide-lenient",
        "missing-trigger",
        "needs-ok-to-test",
        "non-decorated-jobs",
        "periodic-default-clone-config",
        "required-job-annotations",
        "tide-context-policy",
        "tide-strict-branch",
        "unknown-fields",
        "validate-cluster-field",
        "validate-config-updater-acls",
        "validate-label",
        "validate-owners",
        "validate-supplemental-prow-config-hierarchy",
        "validate-unmanaged-branchconfig-has-no-subconfig",
        "validate-urls",
    ];
    pub const OPTIONAL: &[&str] = &[
        "unknown-fields-all",
        "valid-decoration-config",
        "validate-github-app-installation",
        "verify-owners-presence",
    ];

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::DEFAULT.iter().chain(Self::OPTIONAL).copied()
    }

    pub fn has(&self, name: &str) -> bool {
        debug_assert!(Self::names().any(|known| known == name), "checkconfig has no warning {name}");
        self.0.contains(name)
    }
}

impl Default for ProwWarnings {
    fn default() -> Self {
        Self::DEFAULT.iter().copied().collect()
    }
}

impl FromIterator<&'static str> for ProwWarnings {
    fn from_iter<I: IntoIterator<Item = &'static str>>(names: I) -> Self {
        Self(names.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_book_lists_the_rules_behind_each_warning() {
        let page = include_str!("../../../book/src/checkconfig.md");
        let quoted = |cell: &'static str| cell.split('`').skip(1).step_by(2).collect::<BTreeSet<_>>();
        let rows = page.split("## Warnings").nth(1).unwrap().split("\n## ").next().unwrap().lines();
        let rows = rows.filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
        let table: BTreeMap<_, _> =
            rows.map(|(warning, rest)| (warning, rest.split('|').collect::<Vec<_>>())).collect();
        assert_eq!(BTreeSet::from_iter(table.keys().copied()), ProwWarnings::names().collect());
        for (warning, cells) in table {
            assert_eq!(cells[0].trim() == "yes", ProwWarnings::DEFAULT.contains(&warning), "{warning}");
            let own: BTreeSet<_> =
                rules::all().filter(|rule| rule.prow == Prow::Warns(warning)).map(|rule| rule.name).collect();
            let listed = quoted(cells[1]);
            assert!(listed.is_superset(&own), "{warning} has the rules {own:?}");
            // Some rules report under more than one warning, or refuse as well.
            let may_report = |name| rules::find(name).is_some_and(|rule| rule.prow != Prow::Passes);
            assert!(if own.is_empty() { listed.iter().copied().all(may_report) } else { listed == own }, "{warning}");
        }
    }
}
