//! The one type for findings. Output formats only render it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::fix::{Fix, Suggestion};
use crate::base::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Advice.
    Note,
    /// It does not do what it appears to, or the files are not enough to be sure.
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

/// What a finding is about, beyond its place. A baseline entry accepts a finding only for the same subject.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    /// None for what many jobs share, such as a preset.
    pub job: Option<Arc<JobSubject>>,
    pub policy: Option<String>,
    /// What is missing, or the repository or key concerned.
    pub name: Option<String>,
    pub cluster: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobSubject {
    /// The job's own text, which tells it from every other job.
    pub extent: Span,
    /// Its name, or its start if the name is written elsewhere.
    pub heading: Span,
    /// Where the job takes in the finding's text, if it has that text through an alias.
    pub alias: Option<Span>,
    pub kind: &'static str,
    pub repo: String,
    pub name: String,
}

/// Where a finding was before it was traced to its job template.
#[derive(Clone, Debug)]
pub struct Generated {
    pub span: Span,
    /// The cell of the matrix, as `axis=value`.
    pub cell: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// Before the project's levels.
    pub own_severity: Severity,
    /// The text to edit.
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    pub labels: Vec<Label>,
    pub subject: Subject,
    /// Those of the findings that were joined with this one after silencing, because they are at the same place.
    pub other_subjects: Vec<Subject>,
    /// Shared by the findings of a rule that have one cause. Without it, equal messages tell that.
    pub group: Option<String>,
    /// Alternatives, of which at most one is certain.
    pub fixes: Vec<Fix>,
    /// Fields that are absent here, of which one would have prevented the finding.
    pub lacking_fields: Vec<String>,
    pub generated: Option<Generated>,
    /// Prow itself refuses this, so no level, comment or baseline may hide it.
    pub refused_by_prow: bool,
}

impl Finding {
    pub fn new(rule: &'static str, severity: Severity, span: Span, message: String) -> Self {
        Self {
            rule,
            severity,
            own_severity: severity,
            span,
            message,
            help: None,
            labels: Vec::new(),
            subject: Subject::default(),
            other_subjects: Vec::new(),
            group: None,
            fixes: Vec::new(),
            lacking_fields: Vec::new(),
            generated: None,
            refused_by_prow: false,
        }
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
        (self.severity, self.own_severity) = (severity, severity);
        self
    }

    /// Needed where one place can be wrong for several names, so that accepting one does not accept the next.
    pub fn about(&mut self, name: impl Into<String>) -> &mut Self {
        self.subject.name = Some(name.into());
        self
    }

    pub fn in_cluster(&mut self, alias: &str) -> &mut Self {
        self.subject.cluster = Some(alias.to_owned());
        self
    }

    pub fn group(&mut self, cause: impl Into<String>) -> &mut Self {
        self.group = Some(cause.into());
        self
    }

    /// A misspelling of one of these fields is then reported as the cause.
    pub fn lacks<'a>(&mut self, fields: impl IntoIterator<Item = &'a str>) -> &mut Self {
        self.lacking_fields.extend(fields.into_iter().map(str::to_owned));
        self
    }

    /// Offers the candidates that `written` may be a typo of. Without one, the help stays as it is.
    pub fn suggest<'a>(&mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> &mut Self {
        if let Some(suggestion) = Suggestion::new(written, candidates) {
            (self.help, self.fixes) = (Some(suggestion.help()), suggestion.fixes(&self.span));
        }
        self
    }

    pub fn fix(&mut self, fixes: impl IntoIterator<Item = Fix>) -> &mut Self {
        self.fixes.extend(fixes);
        self
    }

    /// Adds fixes among which the user has to choose.
    pub fn offer(&mut self, fixes: impl IntoIterator<Item = Fix>) -> &mut Self {
        self.fix(fixes.into_iter().map(|fix| fix.certain_if(false)))
    }

    /// Makes `meant` the fix, if the finding points at just `written`.
    pub fn replace(&mut self, written: &str, meant: &str) -> &mut Self {
        self.replace_if(true, written, meant)
    }

    /// The same, but only as an offer unless it `is_certain`.
    pub fn replace_if(&mut self, is_certain: bool, written: &str, meant: &str) -> &mut Self {
        self.fix(Fix::replacing(&self.span, written, meant).map(|fix| fix.certain_if(is_certain)))
    }

    pub fn certain_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.is_certain)
    }

    /// Gives the former place. A fix comes along only to the same text.
    pub fn move_to(&mut self, span: Span) -> Span {
        if span != self.span {
            self.fixes = self.fixes.drain(..).filter_map(|fix| fix.moved(&self.span, &span)).collect();
        }
        std::mem::replace(&mut self.span, span)
    }

    /// Equal for the findings that say the same thing.
    pub fn cause(&self) -> (&'static str, &str) {
        (self.rule, self.group.as_ref().unwrap_or(&self.message))
    }

    /// In the file that Prow reads.
    pub fn span_for_prow(&self) -> &Span {
        self.generated.as_ref().map_or(&self.span, |generated| &generated.span)
    }
}
