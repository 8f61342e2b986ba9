//! Findings for programs. Paths start at the repository root.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::finding::{Finding as Diagnostic, Severity};
use crate::base::source::Span;

/// The output of `plimsoll check --format json`.
#[derive(Serialize, JsonSchema)]
pub struct Findings<'a> {
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    location: Location<'a>,
    labels: Vec<Label<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Label<'a> {
    #[serde(flatten)]
    location: Location<'a>,
    message: &'a str,
}

/// Lines and columns start at 1.
#[derive(Serialize, JsonSchema)]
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
    pub fn new(diagnostics: &'a [Diagnostic]) -> Self {
        let finding = |diagnostic: &'a Diagnostic| Finding {
            rule: diagnostic.rule,
            severity: diagnostic.severity,
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
            location: (&diagnostic.span).into(),
            labels: diagnostic
                .labels
                .iter()
                .map(|label| Label { location: (&label.span).into(), message: &label.message })
                .collect(),
        };
        Self { diagnostics: diagnostics.iter().map(finding).collect() }
    }
}
