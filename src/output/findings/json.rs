//! Findings for programs. Paths start at the repository root.

use serde::Serialize;

use crate::base::finding::{self, Finding, Severity};
use crate::base::fix::Fix;
use crate::base::source::Span;

/// The output of `plimsoll check --format json`.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Findings<'a> {
    diagnostics: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(rename = "Finding"))]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    location: Location<'a>,
    labels: Vec<Label<'a>>,
    /// What the finding is about. There are several when jobs share the text, or one line is wrong for several names.
    subjects: Vec<Subject<'a>>,
    /// What `--fix` does about it. Empty unless there is exactly one right answer.
    edits: Vec<Edit<'a>>,
    /// Other ways to fix it, among which a person has to choose.
    choices: Vec<Choice<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Choice<'a> {
    title: &'a str,
    edits: Vec<Edit<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Subject<'a> {
    /// Null for what many jobs share, such as a preset.
    job: Option<Job<'a>>,
    policy: Option<&'a str>,
    /// What is missing, or the repository or key concerned.
    name: Option<&'a str>,
    cluster: Option<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Job<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    /// Empty for a periodic.
    repo: &'a str,
    name: &'a str,
}

impl<'a> From<&'a finding::Subject> for Subject<'a> {
    fn from(subject: &'a finding::Subject) -> Self {
        Self {
            job: subject.job.as_ref().map(|job| Job { kind: job.kind, repo: &job.repo, name: &job.name }),
            policy: subject.policy.as_deref(),
            name: subject.name.as_deref(),
            cluster: subject.cluster.as_deref(),
        }
    }
}

/// Replaces the text from the position up to, and not including, the end.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Edit<'a> {
    #[serde(flatten)]
    location: Location<'a>,
    end_line: usize,
    end_column: usize,
    text: &'a str,
}

fn edits(fix: &Fix) -> Vec<Edit<'_>> {
    let edits = fix.edits.iter().map(|edit| {
        let end = edit.span.source().position(edit.span.range().end);
        Edit { location: (&edit.span).into(), end_line: end.line, end_column: end.column, text: &edit.text }
    });
    edits.collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Label<'a> {
    #[serde(flatten)]
    location: Location<'a>,
    message: &'a str,
}

/// Lines and columns start at 1.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Location<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

impl<'a> From<&'a Span> for Location<'a> {
    fn from(span: &'a Span) -> Self {
        let position = span.position();
        Self { file: span.path(), line: position.line, column: position.column }
    }
}

impl<'a> Findings<'a> {
    pub fn new(findings: &'a [Finding]) -> Self {
        let entry = |finding: &'a Finding| Entry {
            rule: finding.rule,
            severity: finding.severity,
            message: &finding.message,
            help: finding.help.as_deref(),
            location: (&finding.span).into(),
            labels: finding
                .labels
                .iter()
                .map(|label| Label { location: (&label.span).into(), message: &label.message })
                .collect(),
            subjects: std::iter::once(&finding.subject).chain(&finding.other_subjects).map(Subject::from).collect(),
            edits: finding.certain_fix().map(edits).unwrap_or_default(),
            choices: (finding.fixes.iter().filter(|fix| !fix.is_certain))
                .map(|fix| Choice { title: &fix.title, edits: edits(fix) })
                .collect(),
        };
        Self { diagnostics: findings.iter().map(entry).collect() }
    }
}
