//! Edits that remove a finding.

use std::ops::Range;

use super::source::Span;
use super::words::{is_plain_typo, near};
use crate::base::sorting::Sort;

/// More would be a list to read, not a choice to make.
const MOST_CHOICES: usize = 4;

/// Text to put in the place of a span.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fix {
    /// As a menu shows it, such as "Write `interval`".
    pub title: String,
    /// In one file and in its order. They do not overlap.
    pub edits: Vec<Edit>,
    /// It is the one right answer, so `--fix` applies it. Any other is only offered.
    pub is_certain: bool,
}

impl Fix {
    pub fn new(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        let mut edits = Vec::from_iter(edits);
        edits.sort_with(Ord::cmp);
        Self { title: title.into(), edits, is_certain: true }
    }

    pub fn write(span: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(format!("Write `{text}`"), [Edit { span, text }])
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    pub fn as_help(&self) -> String {
        self.title.chars().take(1).flat_map(char::to_lowercase).chain(self.title.chars().skip(1)).collect()
    }

    pub fn certain_if(self, is_certain: bool) -> Self {
        Self { is_certain: self.is_certain && is_certain, ..self }
    }

    /// If `at` is just `written`, in quotes or not, and `meant` can stand there without any escape.
    pub fn replacing(at: &Span, written: &str, meant: &str) -> Option<Self> {
        let inner = unquoted(at);
        let is_harmless = |c: char| c.is_alphanumeric() || "-_./".contains(c) || written.contains(c);
        (inner.text() == written && meant.chars().all(is_harmless)).then(|| Self::write(inner, meant))
    }

    /// The same fix, for another place that has the same text as `from`.
    pub fn moved(mut self, from: &Span, to: &Span) -> Option<Self> {
        let is_literal = self.edits.iter().all(|edit| !edit.text.contains(['\\', '"', '\'', '\n', ',', '[', '{']));
        let (from, to) = match from.text() == to.text() {
            true => (from.clone(), to.clone()),
            false => is_literal.then(|| (unquoted(from), unquoted(to)))?,
        };
        for edit in &mut self.edits {
            let shifted = |at: usize| to.range().start + at - from.range().start;
            let Range { start, end } = edit.span.range();
            (from.text() == to.text() && from.contains(&edit.span)).then_some(())?;
            edit.span = Span::new(to.source(), shifted(start)..shifted(end));
        }
        Some(self)
    }
}

fn unquoted(span: &Span) -> Span {
    let Range { start, end } = span.range();
    let is_quoted = matches!(span.text().as_bytes(), [first @ (b'"' | b'\''), .., last] if first == last);
    if is_quoted { Span::new(span.source(), start + 1..end - 1) } else { span.clone() }
}

/// What a misspelt name may have been meant as.
#[derive(Clone, Debug)]
pub struct Suggestion {
    written: String,
    /// The likeliest first. Never empty.
    names: Vec<String>,
    /// The first is the only one that `written` is plainly a typo of.
    is_certain: bool,
}

impl Suggestion {
    pub fn new<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let names = near(written, candidates);
        let (first, others) = names.split_first()?;
        let is_certain = is_plain_typo(written, first) && !others.iter().any(|other| is_plain_typo(written, other));
        let names = names.into_iter().take(MOST_CHOICES).map(str::to_owned).collect();
        Some(Self { written: written.to_owned(), names, is_certain })
    }

    pub fn likeliest(&self) -> &str {
        &self.names[0]
    }

    pub fn help(&self) -> String {
        format!("did you mean `{}`?", self.likeliest())
    }

    pub fn fixes(&self, at: &Span) -> Vec<Fix> {
        let fix = |(index, name): (usize, &String)| {
            Some(Fix::replacing(at, &self.written, name)?.certain_if(self.is_certain && index == 0))
        };
        self.names.iter().enumerate().filter_map(fix).collect()
    }
}

/// `edits` are in order, and do not overlap.
pub fn edited<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.extend([&text[done..edit.span.range().start], &edit.text]);
        done = edit.span.range().end;
    }
    result + &text[done..]
}
