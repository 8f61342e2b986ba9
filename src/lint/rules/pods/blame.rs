//! Which line to edit for a violation, when a job, its presets and decoration all had a hand in the pod.

use std::collections::BTreeSet;

use crate::analysis::pod::{Author, DecoratedPod};
use crate::base::finding::Label;
use crate::base::fix::{Fix, Suggestion};
use crate::base::source::Span;
use crate::syntax::kube::pod::{Location, Step, Violation};

pub struct Blame<'a> {
    pub span: Span,
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub fixes: Vec<Fix>,
    /// The field that the violation is about, if that is not written.
    pub lacking_field: Option<&'a str>,
    message: &'a str,
    /// Prow makes the part from the setting at `span`, so that one mistake there can be wrong in several ways.
    is_derived: bool,
}

impl<'a> Blame<'a> {
    pub fn new(pod: &DecoratedPod, violation: &'a Violation) -> Self {
        let (edit, other) = match &violation.other {
            Some(other) if distance(pod, other) < distance(pod, &violation.at) => (other, Some(&violation.at)),
            other => (&violation.at, other.as_ref()),
        };
        let at = pod.locate(edit);
        // What is misspelt is the value, or its key.
        let respell = |meant: &Suggestion| {
            BTreeSet::from([at.span(), at.key_span()]).iter().flat_map(|it| meant.fixes(it)).collect()
        };
        let mut blame = Self {
            span: at.span(),
            fixes: violation.suggestion.as_ref().map(respell).unwrap_or_default(),
            labels: Vec::new(),
            help: violation.help.clone(),
            lacking_field: match edit.path.last() {
                Some(Step::Key(field)) if !at.exists() => Some(field),
                _ => None,
            },
            message: &violation.message,
            is_derived: pod.is_derived(edit.origin),
        };
        if let Some(other) = other {
            blame.show_other_end(pod, other);
        }
        if let Author::Preset(preset) = pod.author(edit.origin) {
            blame.label(pod.job.preset_label_at(preset), "a job that gets this preset");
        }
        if blame.is_derived {
            let help = blame.help.take().map(|help| format!("; {help}")).unwrap_or_default();
            blame.help = Some(format!("decoration creates a volume and a mount from this setting{help}"));
        }
        if pod.is_censoring_copy(violation.at.origin) {
            blame.explain_censoring(pod);
        }
        blame
    }

    pub fn follows_from(&self, earlier: &[Blame]) -> bool {
        earlier.iter().any(|it| it.span == self.span && (self.is_derived || it.message == self.message))
    }

    fn show_other_end(&mut self, pod: &DecoratedPod, other: &Location) {
        let message = match pod.author(other.origin) {
            Author::Job => "conflicts with this".to_owned(),
            Author::Preset(preset) => format!("conflicts with this, from preset `{}`", preset.name()),
            Author::Decoration => "conflicts with what decoration takes from here".to_owned(),
            Author::Prow => {
                self.help = Some("Prow adds its own to the pod, so change this one".to_owned());
                return;
            }
        };
        self.label(pod.locate(other), &message);
    }

    fn explain_censoring(&mut self, pod: &DecoratedPod) {
        if let Some(setting) = pod.job.decoration_at("censor_secrets") {
            self.label(setting, "this copies every mount of a Secret to the sidecar");
        }
        let help =
            "the problem is in the sidecar's copies: they need distinct paths, and the sidecar is not privileged";
        self.help = Some(help.to_owned());
    }

    fn label(&mut self, at: impl Into<Span>, message: &str) {
        let span = at.into();
        if span != self.span {
            self.labels.push(Label { span, message: message.to_owned() });
        }
    }
}

/// Of two ends, the one that is shared by fewer jobs is the one to edit.
fn distance(pod: &DecoratedPod, end: &Location) -> u8 {
    match pod.author(end.origin) {
        Author::Job => 0,
        Author::Preset(preset) if !preset.labels.is_empty() => 1,
        Author::Preset(_) => 2,
        Author::Decoration => 3,
        Author::Prow => 4,
    }
}
