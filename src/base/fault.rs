//! What is wrong with an input, as the layers below the rules report it. A rule turns it into a finding.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use super::finding::Label;
use super::fix::{Fix, Suggestion};
use super::source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// The file never got as far as being text.
    Unreadable,
    /// The file cannot be read now, but a fresh copy of it may well do.
    BadCopy,
    /// The file does not parse, or it is over a limit.
    Syntax,
    /// The file is a template, which has to be rendered first.
    Unrendered,
    /// A value of the wrong type or form.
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

impl FaultKind {
    /// Whether the file reads, but without some of what is written in it.
    pub fn drops_content(self) -> bool {
        matches!(self, Self::DuplicateKey | Self::OverriddenByMerge | Self::IgnoredDocument)
    }

    /// Whether some of what the file says is unknown because of it.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Unreadable | Self::BadCopy | Self::Syntax | Self::Unrendered | Self::Value)
    }
}

/// A problem at a place in a file.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub labels: Vec<Label>,
    pub fixes: Vec<Fix>,
}

impl Fault {
    pub fn new(kind: FaultKind, at: impl Into<Span>, message: impl Into<String>) -> Self {
        Self { kind, span: at.into(), message: message.into(), help: None, labels: Vec::new(), fixes: Vec::new() }
    }

    pub fn unreadable(at: impl Into<Span>, name: &str, cause: impl Display) -> Self {
        Self::new(FaultKind::Unreadable, at, format!("cannot read `{name}`: {cause}"))
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_label(mut self, at: impl Into<Span>, message: impl Into<String>) -> Self {
        self.labels.push(Label { span: at.into(), message: message.into() });
        self
    }

    pub fn with_fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        Self { fixes: Vec::from_iter(fixes), ..self }
    }

    /// Offers the candidates that `written` may be a typo of. Without one, the help stays as it is.
    pub fn with_suggestion<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match Suggestion::new(written, candidates) {
            Some(meant) => Self { help: Some(meant.help()), fixes: meant.fixes(&self.span), ..self },
            None => self,
        }
    }
}

/// What a parser finds wrong with some bytes of its text, before that text is placed in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { range, message: message.into(), help: None }
    }

    pub fn with_remedy(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(range, message).help(help)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// For a problem in the whole text of a file.
    pub fn into_fault(self, source: &Arc<Source>) -> Fault {
        Fault { help: self.help, ..Fault::new(FaultKind::Syntax, Span::new(source, self.range), self.message) }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
