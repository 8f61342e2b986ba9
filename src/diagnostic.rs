//! The one type for findings. Output formats only render it.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Advice.
    Note,
    /// It works otherwise than written, or the files cannot settle it.
    Warning,
    /// Prow or Kubernetes refuses it, or it can never work.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// Another place that a finding concerns, such as the other end of a conflict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub severity: Severity,
    /// The text to edit.
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub labels: Vec<Label>,
    /// Prow itself refuses this, so no level, comment or baseline may hide it.
    pub refused_by_prow: bool,
}

impl Diagnostic {
    pub fn new(rule: &'static str, severity: Severity, span: Span, message: String) -> Self {
        Self { rule, severity, span, message, help: None, labels: Vec::new(), refused_by_prow: false }
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn label(&mut self, at: impl Into<Span>, message: impl Into<String>) -> &mut Self {
        self.labels.push(Label { span: at.into(), message: message.into() });
        self
    }

    /// For a rule whose findings differ in weight.
    pub fn severity(&mut self, severity: Severity) -> &mut Self {
        self.severity = severity;
        self
    }

    /// Offers the candidate that `written` is most likely a slip for. Without one, the help stays as it is.
    pub fn suggest<'a>(&mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> &mut Self {
        match closest(written, candidates) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// What is wrong with a part of a template or an expression, before it is placed in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Bytes of that text.
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Nobody types a longer one, and a distance takes the square of the length.
const LONGEST_NAME: usize = 512;

/// The candidate within a typing slip of `written`. Case and separators do not count as distance.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_NAME {
        return None;
    }
    let letters = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let wanted = letters(written);
    let tolerance = match wanted.len() {
        0..=2 => 0,
        3..=6 => 1,
        7..=15 => 2,
        _ => 3,
    };
    candidates
        .into_iter()
        .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= 8)
        .map(|candidate| (strsim::osa_distance(&wanted, &letters(candidate)), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Each in backticks, with commas between them.
pub fn quoted(names: impl IntoIterator<Item = impl fmt::Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::closest;

    #[test]
    fn closest_finds_slips_and_nothing_else() {
        let fields = ["always_run", "cluster", "cron"];
        assert_eq!(closest("alwaysRun", fields), Some("always_run"));
        assert_eq!(closest("clsuter", fields), Some("cluster"));
        assert_eq!(closest("colour", fields), None);
    }
}
