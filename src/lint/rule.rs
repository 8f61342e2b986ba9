//! What a rule is made of, what it gets, and how it reports.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::OnceLock;

use crate::analysis::graph::Graph;
use crate::analysis::pod::Pods;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::lint::Options;
use crate::project::resolve::{Job, Project};
use crate::project::templates::Generation;

pub struct Rule {
    /// In kebab-case, after the problem. Users store it, so it never changes.
    pub name: &'static str,
    pub level: Severity,
    pub prow: Prow,
    /// Markdown. The first sentence says what is found; the rest, why it matters and what to do.
    pub explanation: &'static str,
}

impl Rule {
    /// The first sentence of the explanation.
    pub fn summary(&self) -> &'static str {
        self.explanation.find(". ").map_or(self.explanation, |end| &self.explanation[..=end])
    }
}

/// What Prow's checkconfig makes of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prow {
    /// It fails, with or without `--strict`. Such a finding cannot be silenced.
    Refuses,
    /// It warns, if the warning of this name is on.
    Warns(&'static str),
    /// It warns, whatever its flags.
    AlwaysWarns,
    /// It says nothing: the rule is our own.
    Passes,
}

/// Rules that share a file, and the functions that report them.
pub struct Family {
    pub rules: &'static [&'static Rule],
    pub checks: &'static [Check],
}

/// Checks run in parallel, in no set order.
pub enum Check {
    /// Runs once.
    Project(fn(&Context<'_>, &mut Findings)),
    /// Runs for each job that was decoded without a fault.
    Job(fn(&Context<'_>, &Job, &mut Findings)),
    /// Also runs for the other jobs, so it must judge only values that are there.
    JobAsWritten(fn(&Context<'_>, &Job, &mut Findings)),
}

/// Dereferences to the [`Project`].
pub struct Context<'a> {
    pub project: &'a Project,
    pub options: &'a Options,
    generation: OnceLock<Generation>,
    graph: OnceLock<Graph<'a>>,
    pods: OnceLock<Pods<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(project: &'a Project, options: &'a Options) -> Self {
        Self { project, options, generation: OnceLock::new(), graph: OnceLock::new(), pods: OnceLock::new() }
    }

    pub fn pods(&self) -> &Pods<'a> {
        self.pods.get_or_init(|| Pods::new(&self.project.jobs))
    }

    pub fn generation(&self) -> &Generation {
        self.generation.get_or_init(|| Generation::of(self.project))
    }

    pub fn graph(&self) -> &Graph<'a> {
        self.graph.get_or_init(|| Graph::new(self.project))
    }
}

impl Deref for Context<'_> {
    type Target = Project;

    fn deref(&self) -> &Project {
        self.project
    }
}

pub struct Reported {
    pub diagnostic: Finding,
    pub prow: Prow,
}

/// Findings of one rule with the same span and message are printed once. So a fault in a preset, a default or an
/// anchor is reported at that place, with a message that does not name the job.
#[derive(Default)]
pub struct Findings {
    pub found: Vec<Reported>,
}

impl Findings {
    pub fn add(&mut self, rule: &Rule, at: impl Into<Span>, message: impl Into<String>) -> &mut Finding {
        self.add_as(rule, rule.prow, at, message)
    }

    /// One finding for a mistake that shows in many places: at the first, with labels on the next few.
    pub fn add_first(
        &mut self,
        rule: &Rule,
        places: impl IntoIterator<Item = impl Into<Span>>,
        message: String,
    ) -> &mut Finding {
        const MOST_LABELS: usize = 3;
        let mut places: BTreeSet<Span> = places.into_iter().map(Into::into).collect();
        let finding = self.add(rule, places.pop_first().unwrap_or_default(), message);
        let unlabelled = places.len().saturating_sub(MOST_LABELS);
        for (number, at) in (1..=MOST_LABELS).zip(places) {
            match number == MOST_LABELS && unlabelled > 0 {
                true => finding.label(at, format!("also here, and in {unlabelled} more")),
                false => finding.label(at, "also here"),
            };
        }
        finding
    }

    /// For a rule whose findings checkconfig does not treat all alike.
    pub fn add_as(&mut self, rule: &Rule, prow: Prow, at: impl Into<Span>, message: impl Into<String>) -> &mut Finding {
        let diagnostic = Finding::new(rule.name, rule.level, at.into(), message.into());
        &mut self.found.push_mut(Reported { diagnostic, prow }).diagnostic
    }
}
