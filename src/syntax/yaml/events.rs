//! The parser's events, with their ranges in the file.
//!
//! The parser follows YAML 1.2. Where it refuses or misreads what Prow reads, it is given a copy
//! of the file with that spot respelled, and the offsets are mapped back.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, ScanError, StructureStyle};

use super::limits;
use super::locate::is_rare_break;

pub struct Input<'a> {
    text: Cow<'a, str>,
    /// From each of these offsets on, the copy is this many bytes ahead of the file.
    shifts: Vec<(usize, isize)>,
}

pub struct Located<'a> {
    pub event: &'a Event<'a>,
    pub range: Range<usize>,
    pub column: usize,
}

/// Why there are no more events.
pub struct Stop {
    pub kind: ErrorKind,
    pub at: usize,
    respelling: Option<Respelling>,
}

/// A range of the copy, and what to put there.
type Respelling = (Range<usize>, String);

type Parsed<'a> = Result<(Event<'a>, granit_parser::Span), ScanError>;

impl<'a> Input<'a> {
    pub fn new(file: &'a str) -> Self {
        let mut text = Cow::Borrowed(file);
        if !file.is_ascii() && file.contains(is_rare_break) {
            text = file.replace('\u{85}', " \n").replace(['\u{2028}', '\u{2029}'], "  \n").into();
        }
        Self { text, shifts: Vec::new() }
    }

    pub fn events(&self, with_comments: bool) -> impl Iterator<Item = Parsed<'_>> {
        self.events_from(0, with_comments)
    }

    fn events_from(&self, start: usize, with_comments: bool) -> impl Iterator<Item = Parsed<'_>> {
        let options = granit_parser::options! {
            block_scalar_eof_without_line_feed: true,
            block_scalar_indent_at_least_one: true,
            bom_inside_document_as_content: true,
            emit_unresolved_aliases: true,
            emit_anchor_events: true,
            emit_comments: with_comments,
            max_buffered_comment_events: usize::MAX,
        };
        Parser::new_from_str_with_options(&self.text[start..], options)
    }

    /// Borrows the event, which is too large to move for each of a million.
    #[inline]
    pub fn locate<'e>(&self, parsed: &'e Parsed<'e>) -> Result<Located<'e>, Stop> {
        let (event, span) = parsed.as_ref().map_err(|error| Stop {
            kind: error.kind().clone(),
            at: self.offset(error.marker()),
            respelling: self.respell_refused(error, 0),
        })?;
        let start = self.offset(&span.start);
        if let Some(respelling) = span.byte_range().and_then(|range| self.respell_misread(event, range)) {
            return Err(Stop { kind: ErrorKind::InvalidColonPlacement, at: start, respelling: Some(respelling) });
        }
        Ok(Located { event, range: start..self.offset(&span.end).max(start), column: span.start.col() })
    }

    /// The offset in the file.
    fn offset(&self, marker: &Marker) -> usize {
        let at = marker.byte_offset().unwrap_or(self.text.len());
        let earlier = &self.shifts[..self.shifts.partition_point(|&(from, _)| from <= at)];
        at.saturating_add_signed(earlier.last().map_or(0, |&(_, ahead)| -ahead))
    }

    /// Whether the parser stopped at something that Prow reads, so that it is worth another try.
    pub fn respell(&mut self, stop: &Stop) -> bool {
        if !stop.respelling.clone().is_some_and(|respelling| self.apply(respelling)) {
            return false;
        }
        let mut from = 0;
        while self.next_respelling(&mut from).is_some_and(|respelling| self.apply(respelling)) {}
        true
    }

    /// Reads on from a line that starts with a key, and moves `from` to the last such line. What follows one means
    /// the same without the lines above, so no part of the file is read again for each respelling.
    fn next_respelling(&self, from: &mut usize) -> Option<Respelling> {
        let line_of_first_token = |at: usize| {
            Some(self.text[..at].trim_end_matches([' ', '-'])).filter(|it| it.ends_with('\n')).map(str::len)
        };
        'restart: loop {
            let (base, mut brackets) = (*from, 0_usize);
            for parsed in self.events_from(base, false) {
                let (event, span) = match parsed {
                    Ok(found) => found,
                    Err(error) => {
                        if let Some(respelling) = self.respell_refused(&error, base) {
                            return Some(respelling);
                        }
                        // A line that is indented less than the first.
                        let at = base + error.marker().byte_offset()?;
                        *from = line_of_first_token(at).filter(|line| brackets == 0 && *line > *from)?;
                        continue 'restart;
                    }
                };
                let range = span.byte_range().map(|range| base + range.start..base + range.end)?;
                if let Some(respelling) = self.respell_misread(&event, range.clone()) {
                    return Some(respelling);
                }
                match event {
                    Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                        brackets += usize::from(brackets > 0 || style == StructureStyle::Flow)
                    }
                    Event::SequenceEnd { .. } | Event::MappingEnd { .. } => brackets = brackets.saturating_sub(1),
                    Event::Scalar { style: ScalarStyle::Plain { implicit: false, .. }, .. }
                        if brackets == 0 && self.text[range.end..].starts_with(':') =>
                    {
                        *from = line_of_first_token(range.start).unwrap_or(*from);
                    }
                    _ => {}
                }
            }
            return None;
        }
    }

    fn apply(&mut self, (range, spelling): Respelling) -> bool {
        if self.shifts.len() >= limits::RESPELLINGS {
            return false;
        }
        let growth = spelling.len() as isize - range.len() as isize;
        let index = self.shifts.partition_point(|&(from, _)| from <= range.start);
        let ahead = self.shifts[..index].last().map_or(0, |&(_, ahead)| ahead);
        self.shifts.insert(index, (range.end, ahead));
        for (from, ahead) in &mut self.shifts[index..] {
            (*from, *ahead) = ((*from).max(range.end).saturating_add_signed(growth), *ahead + growth);
        }
        self.text.to_mut().replace_range(range, &spelling);
        true
    }

    fn respell_refused(&self, error: &ScanError, base: usize) -> Option<Respelling> {
        let at = base + error.marker().byte_offset()?;
        let rest = self.text.get(at..)?;
        match error.kind() {
            ErrorKind::CommentNotSeparated
            | ErrorKind::InvalidTrailingSingleQuotedScalar
            | ErrorKind::InvalidTrailingDoubleQuotedScalar
                if rest.starts_with('#') =>
            {
                Some((at..at, " ".into()))
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                let escape = at + unknown_escape(rest)?;
                self.text[escape..].starts_with("\\'").then(|| (escape..escape + 2, "'".into()))
            }
            ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with("-,") || rest.starts_with("-]") => {
                Some((at..at + 1, "'-'".into()))
            }
            _ => None,
        }
    }

    /// For Prow the colon in `[a:]` is part of the text, and that in `*a: b` is not part of the name.
    fn respell_misread(&self, event: &Event<'_>, range: Range<usize>) -> Option<Respelling> {
        match event {
            Event::Scalar { value, style: ScalarStyle::Plain { implicit: false, .. }, .. } => {
                let after = self.text.as_bytes().get(range.end..)?;
                matches!(after, [b':', b',' | b']' | b'}', ..])
                    .then(|| (range.start..range.end + 1, format!("'{}:'", value.replace('\'', "''"))))
            }
            Event::UnresolvedAlias { name, .. } if name.len() > 1 && name.ends_with(':') => {
                Some((range.end - 1..range.end - 1, " ".into()))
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
