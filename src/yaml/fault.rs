//! What can be wrong with a YAML file.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use crate::diagnostic::Label;
use crate::source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// The file never got as far as being text.
    Unreadable,
    /// Prow cannot parse the file, or it is over a limit.
    Syntax,
    /// A value of the wrong type or form, which Prow refuses.
    Value,
    /// A key given twice, or one field in two cases.
    DuplicateKey,
    /// A key lost under a later `<<` that gives it another value.
    OverriddenByMerge,
    /// Content after the first document.
    IgnoredDocument,
    /// A number or boolean turned into a string that differs from what was written.
    Coerced,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub labels: Vec<Label>,
}

impl Fault {
    pub fn new(kind: FaultKind, span: Span, message: impl Into<String>) -> Self {
        Self { kind, span, message: message.into(), help: None, labels: Vec::new() }
    }

    pub fn unreadable(span: Span, name: &str, cause: impl Display) -> Self {
        Self::new(FaultKind::Unreadable, span, format!("cannot read `{name}`: {cause}"))
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(super) fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }
}

/// Why parsing stopped.
#[derive(Debug)]
pub(super) struct Refusal {
    pub range: Range<usize>,
    message: String,
    help: String,
}

impl Refusal {
    pub fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: help.into() }
    }

    pub fn into_fault(self, source: &Arc<Source>) -> Fault {
        Fault::new(FaultKind::Syntax, Span::new(source, self.range), self.message).with_help(self.help)
    }
}
