//! Visiting every branch that can exist, and reporting each line once.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;

use rustc_hash::FxHashSet;

use crate::analysis::merge::{Branch, Merging, Repo, is_pattern};
use crate::base::finding::Finding;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::lint::{Context, Findings, Rule, Scope};

/// A branch that is looked at. It prints as the end of "on ...".
pub struct VisitedBranch<'a> {
    pub branch: Branch<'a>,
    /// Otherwise it is an example, which represents others.
    pub is_named: bool,
    /// The repository's clone has it.
    pub is_real: bool,
}

impl<'a> Deref for VisitedBranch<'a> {
    type Target = Branch<'a>;

    fn deref(&self) -> &Branch<'a> {
        &self.branch
    }
}

impl fmt::Display for VisitedBranch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}`{}` ", if self.is_named || self.is_real { "" } else { "a branch such as " }, self.name)?;
        match (self.repo.org, self.repo.name) {
            ("", _) => write!(f, "of any repository"),
            (org, "") => write!(f, "in `{org}`"),
            _ => write!(f, "of `{}`", self.repo.full_name),
        }
    }
}

/// The repositories that have a name come first, since they make the better examples.
pub fn repos<'a>(merging: &Merging<'a>) -> impl Iterator<Item = Repo<'a>> {
    let mut names = Vec::from_iter(merging.names());
    names.sort_on(|(org, name)| (org.is_empty(), name.is_empty()));
    names.into_iter().map(|(org, name)| merging.repo(org, name))
}

/// Visits the named branches, then the others: those of the repository's clone, or else examples.
pub fn each_branch(cx: &Context<'_>, repo: &Repo<'_>, mut visit: impl FnMut(&VisitedBranch<'_>)) {
    if is_pattern(&repo.full_name) {
        return;
    }
    let named = repo.named_branches();
    let clone = cx
        .analysis
        .clones
        .usable(&repo.full_name)
        .filter(|clone| clone.has_all_branches && cx.options.scope == Scope::Everything);
    let real = clone
        .map(|clone| clone.branches.iter().map(|it| it.name.clone()).filter(|name| !named.contains(name)).collect());
    let others: BTreeSet<String> = real.unwrap_or_else(|| repo.example_branches(&named));
    let mut all: Vec<_> =
        named.iter().map(|name| (name, true)).chain(others.iter().map(|name| (name, false))).collect();
    all.sort_on(|(name, is_named)| (!is_named, !matches!(name.as_str(), "main" | "master")));
    for (name, is_named) in all {
        visit(&VisitedBranch {
            branch: repo.branch(name),
            is_named,
            is_real: clone.is_some_and(|it| it.find(name).is_some()),
        });
    }
}

/// One line of the config can be wrong for hundreds of branches. The first of them is the example.
pub struct Once<'a> {
    out: &'a mut Findings,
    seen: FxHashSet<(&'static str, Span)>,
}

impl<'a> Once<'a> {
    pub fn new(out: &'a mut Findings) -> Self {
        Self { out, seen: FxHashSet::default() }
    }

    pub fn add(&mut self, rule: &Rule, at: impl Into<Span>, message: fmt::Arguments<'_>) -> Option<&mut Finding> {
        let at = at.into();
        self.seen.insert((rule.name, at.clone())).then(|| self.out.add(rule, at, message.to_string()))
    }
}
