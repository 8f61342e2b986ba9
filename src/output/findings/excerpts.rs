//! The lines that one finding shows, from any number of files, as a single source for miette.
//!
//! miette would scan a whole file for each finding, and print whatever it holds. An excerpt is cut out through the
//! file's line index, and holds nothing that a terminal obeys.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::base::source::Span;
use crate::output::{Paths, is_active, printable};

/// Bytes of a long line to show on each side of a mark, and in it.
const MAX_SIDE: usize = 160;

pub struct Mark<'a> {
    pub span: &'a Span,
    /// None for the finding's own place.
    pub message: Option<&'a str>,
}

#[derive(Default)]
pub struct Excerpts {
    excerpts: Vec<Excerpt>,
    pub labels: Vec<LabeledSpan>,
}

struct Excerpt {
    /// Starts at `range.start` of its file.
    span: Span,
    name: String,
    text: String,
    /// Where the text starts among all excerpts.
    offset: usize,
}

impl Excerpts {
    /// The first mark comes first.
    pub fn new(marks: &[Mark<'_>], paths: &Paths) -> Self {
        let mut windows: Vec<Span> = Vec::new();
        for mark in marks {
            let window = surroundings(mark.span);
            let touches = |other: &Span| {
                other.path() == window.path()
                    && other.range().start <= window.range().end + 2
                    && window.range().start <= other.range().end + 2
            };
            match windows.iter_mut().find(|other| touches(other)) {
                Some(other) => {
                    let (a, b) = (other.range(), window.range());
                    *other = Span::new(window.source(), a.start.min(b.start)..a.end.max(b.end));
                }
                None => windows.push(window),
            }
        }
        let mut all = Self::default();
        let mut offset = 0;
        for span in windows {
            let text = inert(span.text()) + "\n";
            let next = offset + text.len() + 1;
            all.excerpts.push(Excerpt { name: printable(&paths.show(span.path())).into_owned(), span, text, offset });
            offset = next;
        }
        for mark in marks {
            let marked = Span::new(mark.span.source(), underlined(mark.span));
            let Some(excerpt) = all.excerpts.iter().find(|excerpt| excerpt.span.contains(&marked)) else { continue };
            let at = (excerpt.offset + marked.range().start - excerpt.span.range().start, marked.range().len());
            all.labels.push(match mark.message {
                Some(message) => LabeledSpan::new_with_span(Some(printable(message).into_owned()), at),
                None => LabeledSpan::new_primary_with_span(None, at),
            });
        }
        all
    }
}

/// The part of a span that is on its first line.
fn underlined(span: &Span) -> Range<usize> {
    let Range { start, end } = span.range();
    let line_end = span.source().line_range(span.position().line).end;
    start..end.min(line_end).min(start + MAX_SIDE).max(start)
}

/// A span's first line, and the one before it if both are short.
fn surroundings(span: &Span) -> Span {
    let (source, line, marked) = (span.source(), span.position().line, underlined(span));
    let (before, own) = (source.line_range(line.saturating_sub(1).max(1)), source.line_range(line));
    let start = if !before.is_empty() && marked.start - before.start <= MAX_SIDE { before.start } else { own.start };
    let end = own.end.min(marked.end + MAX_SIDE).max(marked.end);
    Span::new(source, start.max(marked.start.saturating_sub(MAX_SIDE))..end)
}

/// Keeps every character's length in bytes, so that offsets stay true.
fn inert(text: &str) -> String {
    let mut chars = text.chars().peekable();
    let mut inert = String::with_capacity(text.len() + 1);
    while let Some(c) = chars.next() {
        inert.push(match (c, c.len_utf8()) {
            ('\r', _) if chars.peek() != Some(&'\n') => '\n',
            ('\t' | '\n' | '\r', _) => c,
            _ if !is_active(c) => c,
            (_, 1) => '?',
            (_, 2) => '¿',
            _ => char::REPLACEMENT_CHARACTER,
        });
    }
    inert
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |excerpt: &&Excerpt| {
            excerpt.offset <= span.offset() && span.offset() + span.len() <= excerpt.offset + excerpt.text.len()
        };
        let excerpt = self.excerpts.iter().find(holds).ok_or(MietteError::OutOfBounds)?;
        // Without context, miette asks only for the position to print in the header.
        let skipped = if before == 0 { span.offset() - excerpt.offset } else { 0 };
        let position = excerpt.span.source().position(excerpt.span.range().start + skipped);
        let data = &excerpt.text.as_bytes()[skipped..];
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.name.clone(),
            data,
            (excerpt.offset + skipped, data.len()).into(),
            position.line - 1,
            position.column - 1,
            data.iter().filter(|byte| **byte == b'\n').count(),
        )))
    }
}
