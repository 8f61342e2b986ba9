//! The parser's events, with their ranges in the file.
//!
//! The parser follows YAML 1.2. Where it stops at something that Prow reads, it is given a copy
//! of the file with that spot respelled, and the offsets are mapped back.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScanError};

use super::limits;
use super::locate::is_rare_break;

pub struct Input<'a> {
    text: Cow<'a, str>,
    /// From each of these offsets on, the copy is this many bytes ahead of the file.
    shifts: Vec<(usize, isize)>,
}

pub struct Located<'a> {
    pub event: Event<'a>,
    pub range: Range<usize>,
    pub column: usize,
}

impl<'a> Input<'a> {
    pub fn new(file: &'a str) -> Self {
        let mut text = Cow::Borrowed(file);
        if !file.is_ascii() && file.contains(is_rare_break) {
            text = file.replace('\u{85}', " \n").replace(['\u{2028}', '\u{2029}'], "  \n").into();
        }
        Self { text, shifts: Vec::new() }
    }

    pub fn events(&self, with_comments: bool) -> impl Iterator<Item = Result<Located<'_>, ScanError>> {
        let options = granit_parser::options! {
            block_scalar_eof_without_line_feed: true,
            block_scalar_indent_at_least_one: true,
            bom_inside_document_as_content: true,
            emit_unresolved_aliases: true,
            emit_anchor_events: true,
            emit_comments: with_comments,
            max_buffered_comment_events: usize::MAX,
        };
        Parser::new_from_str_with_options(&self.text, options).map(|parsed| {
            let (event, span) = parsed?;
            let start = self.offset(&span.start);
            Ok(Located { event, range: start..self.offset(&span.end).max(start), column: span.start.col() })
        })
    }

    /// The offset in the file.
    pub fn offset(&self, marker: &Marker) -> usize {
        let at = marker.byte_offset().unwrap_or(self.text.len());
        let earlier = &self.shifts[..self.shifts.partition_point(|&(from, _)| from <= at)];
        at.saturating_add_signed(earlier.last().map_or(0, |&(_, ahead)| -ahead))
    }

    /// Whether the error was at something that Prow reads, so that parsing is worth another try.
    pub fn respell(&mut self, error: &ScanError) -> bool {
        let Some((range, spelling)) = self.respelling(error) else { return false };
        let (done, ahead) = self.shifts.last().copied().unwrap_or_default();
        if self.shifts.len() >= limits::RESPELLINGS || range.start < done {
            return false;
        }
        self.shifts.push((range.start + spelling.len(), ahead + spelling.len() as isize - range.len() as isize));
        self.text.to_mut().replace_range(range, spelling);
        true
    }

    fn respelling(&self, error: &ScanError) -> Option<(Range<usize>, &'static str)> {
        let at = error.marker().byte_offset()?;
        let rest = self.text.get(at..)?;
        match error.kind() {
            ErrorKind::CommentNotSeparated
            | ErrorKind::InvalidTrailingSingleQuotedScalar
            | ErrorKind::InvalidTrailingDoubleQuotedScalar
                if rest.starts_with('#') =>
            {
                Some((at..at, " "))
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                let escape = at + unknown_escape(rest)?;
                self.text[escape..].starts_with("\\'").then_some((escape..escape + 2, "'"))
            }
            ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with("-,") || rest.starts_with("-]") => {
                Some((at..at + 1, "'-'"))
            }
            _ => None,
        }
    }
}

/// The offsets of the backslashes that start an escape in double-quoted text.
pub fn escapes(text: &str) -> impl Iterator<Item = usize> {
    let mut escaped = None;
    memchr::memchr_iter(b'\\', text.as_bytes()).filter(move |&at| {
        let starts_one = escaped != Some(at);
        escaped = starts_one.then_some(at + 1);
        starts_one
    })
}

pub fn unknown_escape(text: &str) -> Option<usize> {
    escapes(text).find(|&at| !text[at + 1..].starts_with(|c| "0abtnvfreN_LPxuU \"/\\\t\r\n".contains(c)))
}
