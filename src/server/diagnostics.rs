//! Findings as an editor shows them.

use serde::Serialize;

use super::difference::Difference;
use super::instance::Instance;
use super::protocol::{Location, Range};
use super::workspace::Workspace;
use crate::base::finding::{Finding, Severity};
use crate::base::source::{Source, Span};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub range: Range,
    severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    source: &'static str,
    message: String,
    related_information: Vec<Related>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Related {
    location: Location,
    message: String,
}

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;

impl Diagnostic {
    /// With the address to show it at. Nothing if the project has no file that could be opened.
    pub fn of(finding: &Finding, instance: &Instance, workspace: &Workspace) -> Option<(String, Self)> {
        let locate = |span: &Span| instance.location(span, workspace);
        let (Location { uri, range }, place) = match locate(&finding.span) {
            Some(location) => (location, String::new()),
            None => (stand_ins(&finding.span, instance).find_map(|it| locate(&it))?, format!("{}: ", finding.span)),
        };
        let help = finding.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
        let labels = finding.labels.iter();
        let related =
            labels.filter_map(|it| Some(Related { location: locate(&it.span)?, message: it.message.clone() }));
        let severity = match finding.severity {
            Severity::Error => ERROR,
            Severity::Warning => WARNING,
            Severity::Note => HINT,
        };
        let diagnostic = Self {
            range,
            severity,
            code: Some(finding.rule),
            related_information: related.collect(),
            ..Self::remark(format!("{place}{}{help}", finding.message))
        };
        Some((uri, diagnostic))
    }

    /// What no rule says, at the start of a file.
    pub fn remark(message: String) -> Self {
        let (range, related_information) = (Range::default(), Vec::new());
        Self { range, severity: INFORMATION, code: None, source: "plimsoll", message, related_information }
    }

    pub fn is_note(&self) -> bool {
        self.severity == HINT
    }

    /// Whether both say the same at one place, wherever the other places that they name have moved.
    pub fn repeats(&self, other: &Self) -> bool {
        (self.range, self.code, &self.message) == (other.range, other.code, &other.message)
    }
}

/// Where to show a finding whose own file cannot be opened: at the key that holds it, or else atop the project's files.
fn stand_ins(span: &Span, instance: &Instance) -> impl Iterator<Item = Span> {
    let files = || instance.project.files.iter();
    let key = files().filter(|file| file.name == span.path()).find_map(|file| file.wrapper.as_ref());
    key.map(|key| key.value.key_span()).into_iter().chain(files().map(|file| Span::of_file(&file.name)))
}

/// Diagnostics of the `old` text at their places in the `new`. Those in the part that differs are left out.
pub fn moved(diagnostics: &[Diagnostic], old: &Source, new: &Source) -> Vec<Diagnostic> {
    let difference = Difference::of(&old.text, &new.text);
    let moved = |it: &Diagnostic| {
        Some(Diagnostic { range: Range::of(new, difference.follow(it.range.bytes(old))?), ..it.clone() })
    };
    diagnostics.iter().filter_map(moved).collect()
}
