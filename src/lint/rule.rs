//! What a rule is made of, what it gets, and how it reports.

use std::ops::Deref;

use super::Options;
use crate::analysis::Analysis;
use crate::analysis::graph::Graph;
use crate::base::fault::Fault;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::project::load::InputFile;
use crate::project::resolve::{Job, Project};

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
///
/// A family is skipped if all its rules are off. If they all can be, it must also list those that it borrows.
pub struct Family {
    pub rules: &'static [&'static Rule],
    pub checks: &'static [Check],
}

/// Checks run in parallel, in no set order.
pub enum Check {
    /// Runs once.
    Project(fn(&Context<'_>, &mut Findings)),
    /// Runs for each of the project's `files`.
    File(fn(&Context<'_>, &InputFile, &mut Findings)),
    /// Runs for each job that was decoded without a fault.
    Job(fn(&Context<'_>, &Job, &mut Findings)),
    /// The same, but not for a job whose pod has passed as another job's. So it must judge only a job's type, `spec`,
    /// presets and decoration, and whether it clones code.
    Pod(fn(&Context<'_>, &Job, &mut Findings)),
    /// The same, but not for a job whose pod differs from one that has passed only in what it runs. So it must not judge
    /// commands, arguments, images or the values of variables.
    PodShape(fn(&Context<'_>, &Job, &mut Findings)),
    /// Like `Job`, but also runs for the other jobs, so it must judge only values that are there.
    JobAsWritten(fn(&Context<'_>, &Job, &mut Findings)),
}

/// Dereferences to the [`Project`].
pub struct Context<'a> {
    pub analysis: &'a Analysis<'a>,
    pub options: &'a Options,
}

impl<'a> Context<'a> {
    pub fn graph(&self) -> &'a Graph<'a> {
        self.analysis.graph()
    }
}

impl Deref for Context<'_> {
    type Target = Project;

    fn deref(&self) -> &Project {
        self.analysis.project
    }
}

/// Tells a job from the others of its project.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JobKey(usize);

impl From<&Job> for JobKey {
    fn from(job: &Job) -> Self {
        Self(std::ptr::from_ref(job).addr())
    }
}

/// A finding as a rule gives it, and each place of it with the job that was being checked.
pub struct Reported {
    pub finding: Box<Finding>,
    pub prow: Prow,
    pub places: Vec<(Span, Option<JobKey>)>,
}

/// Report a mistake at each of its places, and leave silencing and grouping to the engine.
///
/// Findings with the same place and message are printed once. So a message about a preset or a default must not name
/// the job.
#[derive(Default)]
pub struct Findings {
    pub found: Vec<Reported>,
    job: Option<JobKey>,
}

impl Findings {
    /// For a check that goes through the jobs by itself. Where jobs share text through an alias, what it reports next
    /// is then about this job alone.
    pub fn now_checking(&mut self, job: &Job) -> &mut Self {
        self.job = Some(job.into());
        self
    }

    pub fn add(&mut self, rule: &Rule, at: impl Into<Span>, message: impl Into<String>) -> &mut Finding {
        self.add_as(rule, rule.prow, at, message)
    }

    /// For a rule whose findings checkconfig does not treat all alike.
    pub fn add_as(&mut self, rule: &Rule, prow: Prow, at: impl Into<Span>, message: impl Into<String>) -> &mut Finding {
        self.push(rule, prow, vec![(at.into(), self.job)], message.into())
    }

    /// The same finding at each place where a job names something that is missing or unfit.
    pub fn add_each<'j>(
        &mut self,
        rule: &Rule,
        name: &str,
        uses: impl IntoIterator<Item = (&'j Job, impl Into<Span>)>,
        message: String,
    ) -> &mut Finding {
        let places = uses.into_iter().map(|(job, at)| (at.into(), Some(job.into()))).collect();
        self.push(rule, rule.prow, places, message).about(name).group(name)
    }

    pub fn add_fault(&mut self, rule: &Rule, fault: &Fault) -> &mut Finding {
        let finding = self.add(rule, &fault.span, &fault.message);
        (finding.help, finding.labels) = (fault.help.clone(), fault.labels.clone());
        finding.fix(fault.fixes.iter().cloned())
    }

    fn push(&mut self, rule: &Rule, prow: Prow, places: Vec<(Span, Option<JobKey>)>, message: String) -> &mut Finding {
        let first = places.first().map(|(span, _)| span.clone()).unwrap_or_default();
        let finding = Box::new(Finding::new(rule.name, rule.level, first, message));
        &mut self.found.push_mut(Reported { finding, prow, places }).finding
    }
}
