//! Words the faults of values.

use std::fmt;

use serde::de::{self, Expected, Unexpected};

use super::Run;
use crate::base::fault::{Fault, FaultKind};
use crate::base::fix::Fix;
use crate::syntax::yaml::locate;
use crate::syntax::yaml::scalar::{self, Scalar};
use crate::syntax::yaml::tree::{Kind, NO_NODE, NodeId};

pub const STRING: &str = "a string";
pub const BOOLEAN: &str = "`true` or `false`";
pub const INTEGER: &str = "a whole number";
pub const NUMBER: &str = "a number";
pub const LIST: &str = "a list";
pub const MAP: &str = "a map";

/// A type's own refusal of a value.
#[derive(Debug)]
pub struct Error {
    /// Boxed, since every decoded value is returned in a `Result` with it.
    reason: Box<Reason>,
    pub node: Option<NodeId>,
}

#[derive(Debug)]
enum Reason {
    Wanted(String),
    Choices(&'static [&'static str]),
    Other(String),
}

impl From<Reason> for Error {
    #[cold]
    fn from(reason: Reason) -> Self {
        Self { reason: Box::new(reason), node: None }
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Reason::Other(message.to_string()).into()
    }

    fn invalid_type(_: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        let wanted = wanted.to_string().replace("IntOrString", "a whole number or a string");
        Reason::Wanted(wanted).into()
    }

    fn invalid_value(found: Unexpected<'_>, wanted: &dyn Expected) -> Self {
        Self::invalid_type(found, wanted)
    }

    fn unknown_variant(_: &str, choices: &'static [&'static str]) -> Self {
        Reason::Choices(choices).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.reason {
            Reason::Wanted(text) | Reason::Other(text) => f.write_str(text),
            Reason::Choices(choices) => write!(f, "one of `{}`", choices.join("`, `")),
        }
    }
}

impl std::error::Error for Error {}

impl Run<'_> {
    pub(super) fn report_error(&mut self, node: NodeId, error: &Error) {
        match &*error.reason {
            Reason::Wanted(wanted) => self.mismatch(node, wanted),
            Reason::Other(reason) => self.invalid(node, "is not valid", reason, &[]),
            Reason::Choices(choices) => {
                let fault = self.wrong_value(node, &error.to_string());
                self.report(node, fault.with_suggestion(self.document.text(node), choices.iter().copied()));
            }
        }
    }

    /// Reports a value of the wrong type.
    pub(super) fn mismatch(&mut self, node: NodeId, wanted: &str) {
        let mut fault = self.wrong_value(node, wanted);
        fault.help = self.remedy(node, wanted);
        self.report(node, fault.with_fixes(self.conversion(node, wanted)));
    }

    /// Reports a value of the right type and the wrong form. The `reason` may quote it.
    /// Of the texts that may be `meant`, a single one is certain.
    pub(super) fn invalid(&mut self, node: NodeId, verdict: &str, reason: &str, meant: &[String]) {
        let mut message = format!("{} {verdict}", self.subject(node));
        if !self.document.source.is_confidential() {
            message = format!("{message}: {reason}");
        }
        let fault = Fault::new(FaultKind::Value, locate::value(self.document, node), message);
        let fixes = self.start.at(node).rewritten_as_one_of(meant);
        self.report(node, Fault { help: pasted(self.document.text(node)), fixes, ..fault });
    }

    pub(super) fn report_coercion(&mut self, node: NodeId, coerced: &str) {
        let Some(written) = self.shown(node).filter(|&written| written != coerced) else { return };
        let message = format!("{} is written `{written}`, but Prow reads it as `{coerced}`", self.subject(node));
        let fault = Fault::new(FaultKind::Coerced, locate::value(self.document, node), message)
            .with_help(format!("to keep it as written, put it in quotes: `\"{written}\"`"));
        let at = self.start.at(node);
        // As a label, `yes` may well rely on becoming the `true` that a preset or a selector asks for.
        let is_label =
            at.holder().is_some_and(|map| ["labels", "nodeSelector"].contains(&self.document.key(map.node())));
        let fixes = match is_label && self.document.kind(node) == Kind::Bool {
            true => at.rewritten_as_one_of(&[coerced, written]),
            false => Vec::from_iter(at.put_in_quotes()),
        };
        self.report(node, fault.with_fixes(fixes));
    }

    /// JSON has no infinity, so Prow fails on one even where it would not look at the value.
    pub(super) fn refuse_non_finite(&mut self, node: NodeId) {
        let document = self.document;
        if !document.has_non_finite {
            return;
        }
        if document.scalar(node).is_non_finite() {
            let message = format!("{} is not a finite number, which Prow refuses anywhere", self.subject(node));
            let fault = Fault::new(FaultKind::Value, locate::value(document, node), message);
            self.report(node, fault.with_help("if this is text, put it in quotes"));
        }
        for &child in document.items(node).iter().chain(document.values(node)) {
            self.refuse_non_finite(child);
        }
    }

    fn wrong_value(&self, node: NodeId, wanted: &str) -> Fault {
        let named = |noun: &str| self.shown(node).map_or(format!("a {noun}"), |text| format!("the {noun} `{text}`"));
        let found = match self.document.kind(node) {
            Kind::Null => "empty".into(),
            Kind::List => LIST.into(),
            Kind::Map => MAP.into(),
            Kind::Bool => named("boolean"),
            Kind::Int | Kind::Float => named("number"),
            Kind::String | Kind::Alias => named("string"),
        };
        let message = format!("{} must be {wanted}, but is {found}", self.subject(node));
        Fault::new(FaultKind::Value, locate::value(self.document, node), message)
    }

    fn remedy(&self, node: NodeId, wanted: &str) -> Option<String> {
        let text = self.document.text(node);
        let unquoted = scalar::resolve(text);
        let help = match (wanted, self.document.kind(node)) {
            (_, Kind::String) if let Some(help) = pasted(text) => return Some(help),
            (STRING, Kind::Bool | Kind::Int | Kind::Float) => {
                return Some(
                    self.shown(node).map_or("put it in quotes".into(), |it| format!("put it in quotes: `\"{it}\"`")),
                );
            }
            (STRING, Kind::Map) => "if this is text that contains `: ` or starts with `{`, put it in quotes",
            (STRING, Kind::List) => "give one value; if this is text that starts with `[`, put it in quotes",
            (BOOLEAN, Kind::String) if matches!(unquoted, Scalar::Bool(_)) => "remove the quotes",
            (INTEGER | NUMBER, Kind::String) if unquoted.whole().is_some() => "remove the quotes",
            (LIST, Kind::Map) => "start each item with `- `",
            (LIST, _) => "put it in `[...]`, or on a line of its own after `- `",
            (MAP, Kind::List) => "write `key: value` lines, with no `- ` before them",
            (MAP, _) => "write `key: value` lines, with a space after each `:`",
            _ => return None,
        };
        Some(help.into())
    }

    /// The same value, written as the type that is wanted.
    fn conversion(&self, node: NodeId, wanted: &str) -> Option<Fix> {
        let (at, unquoted) = (self.start.at(node), scalar::resolve(self.document.text(node)));
        match (wanted, self.document.kind(node)) {
            (STRING, Kind::Bool | Kind::Int | Kind::Float) => at.put_in_quotes(),
            // `- echo step: one` is a sentence. `- --flag: value` may be meant as `--flag=value`.
            (STRING, Kind::Map) if !at.is_flow() => {
                let is_sentence = at.entries().all(|(key, _)| key.contains(' '));
                Some(at.put_in_quotes()?.certain_if(is_sentence))
            }
            (BOOLEAN, Kind::String) if matches!(unquoted, Scalar::Bool(_)) => at.without_quotes(),
            (INTEGER | NUMBER, Kind::String) if unquoted.whole().is_some() => {
                // `010` without quotes is 8.
                at.without_quotes().filter(|_| unquoted.coerced().as_deref() == at.text())
            }
            (LIST, Kind::String) => at.put_in_list(),
            _ => None,
        }
    }

    /// The text of a scalar, if it is fit to quote in a message.
    fn shown(&self, node: NodeId) -> Option<&str> {
        let text = self.document.text(node);
        let is_short = (1..=80).contains(&text.len()) && !text.contains('\n');
        (is_short && !self.document.source.is_confidential()).then_some(text)
    }

    fn subject(&self, node: NodeId) -> String {
        let document = self.document;
        let written = document.written(node);
        match written.parent {
            NO_NODE => "the document".into(),
            _ if written.keyed => format!("`{}`", document.key(node)),
            map if document.kind(map) == Kind::Map => "this key".into(),
            list if document.written(list).keyed => format!("an item of `{}`", document.key(list)),
            _ => "this item".into(),
        }
    }
}

/// Word processors and web pages put these in the place of YAML's own punctuation.
fn pasted(text: &str) -> Option<String> {
    if text.starts_with(['‘', '’', '“', '”']) {
        return Some("curly quotes are not YAML quotes: use `\"`, or none".into());
    }
    text.contains('\u{a0}').then(|| "this contains a non-breaking space: use a plain one".into())
}
