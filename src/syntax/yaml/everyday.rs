//! A quick reader for the YAML that nearly every job file keeps to: block maps and lists, strings, `[a, b]`, anchors.
//!
//! The full parser took half the time of `check`. This one never reports a fault: at the first thing outside its
//! subset it gives up, and the full parser reads the file. Tests hold the two to the same tree.

use std::mem::take;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::build::Builder;
use super::place::Place;
use super::scan;
use super::strings::{block_scalar, quoted};
use super::tree::{Kind, Style};
use crate::base::fault::Fault;
use crate::base::sorting::Sort;
use crate::base::source::Source;

/// YAML allows an implicit key 1,024 characters.
const MAX_KEY_BYTES: usize = 1000;

pub fn read(source: &Arc<Source>) -> Option<(Place, Vec<Fault>)> {
    let text = source.text.as_str();
    let is_ascii = text.bytes().fold(true, |all, byte| all & ((byte.wrapping_sub(b' ') < 0x5f) | (byte == b'\n')));
    if !text.ends_with('\n') || !(is_ascii || has_only_common_characters(text)) {
        return None;
    }
    let (decoded, anchors) = Default::default();
    let mut reader = Reader { text, at: 0, column: None, builder: Builder::new(source), decoded, anchors, anchor: 0 };
    reader.builder.reuse_tables();
    reader.builder.set_ascii(is_ascii);
    reader.next_content();
    if reader.column? == 0 && reader.rest().starts_with(b"---\n") {
        reader.at += "---\n".len();
        reader.next_content();
    }
    reader.builder.start_document(reader.at);
    (reader.column? == 0).then(|| reader.map(0))??;
    let (root, mut faults) = reader.builder.finish();
    faults.sort_on(|fault| fault.span.range().start);
    Some((root, faults))
}

fn has_only_common_characters(text: &str) -> bool {
    let has_no_control = text.bytes().fold(true, |all, byte| all & ((byte >= b' ' && byte != 0x7f) | (byte == b'\n')));
    let is_rare = |c| matches!(c, '\u{80}'..='\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    // The first bytes of those.
    let mut candidates = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    has_no_control && !candidates.any(|at| text[at..].starts_with(is_rare))
}

/// The text ends in a line break, so there is a byte after each that is not one.
struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Between values: the column of `at`, which is the next content, or `None` at the end of the file.
    column: Option<usize>,
    builder: Builder<'a>,
    decoded: String,
    /// An anchor is known by where it is written, counted from 1.
    anchors: FxHashMap<&'a str, usize>,
    /// That of the next value, or 0.
    anchor: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn skip_spaces(&mut self) -> usize {
        let spaces = scan::spaces(self.rest());
        self.at += spaces;
        spaces
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).map_or(0, |end| end + 1);
    }

    /// From the start of a line, past blank lines and comments.
    #[inline(always)]
    fn next_content(&mut self) {
        self.column = loop {
            let column = self.skip_spaces();
            match self.rest().first() {
                None => break None,
                Some(b'\n' | b'#') => self.skip_line(),
                Some(_) => break Some(column),
            }
        };
    }

    /// Moves on to the next content if nothing but a comment is left on this line.
    #[inline(always)]
    fn finish_line(&mut self) -> Option<()> {
        match (self.skip_spaces(), self.rest().first()?) {
            (_, b'\n') => self.at += 1,
            (1.., b'#') => self.skip_line(),
            _ => return None,
        }
        self.next_content();
        Some(())
    }

    fn is_at_dash(&self) -> bool {
        matches!(self.rest(), [b'-', b' ' | b'\n', ..])
    }

    fn map(&mut self, column: usize) -> Option<()> {
        self.builder.open(Kind::Map, false, take(&mut self.anchor), self.at..self.at).ok()?;
        while self.column == Some(column) {
            let (style, range) = self.key()?;
            self.emit(style, range.clone())?;
            self.at = range.end + 1;
            self.value(column, Kind::Map)?;
        }
        (self.column < Some(column)).then(|| self.builder.end(self.at..self.at).ok())?
    }

    fn list(&mut self, column: usize) -> Option<()> {
        self.builder.open(Kind::List, false, take(&mut self.anchor), self.at..self.at).ok()?;
        while self.column == Some(column) && self.is_at_dash() {
            self.at += 1;
            self.value(column, Kind::List)?;
        }
        (self.column <= Some(column)).then(|| self.builder.end(self.at..self.at).ok())?
    }

    /// What follows the `:` or `-` of a map or list at `parent`.
    fn value(&mut self, parent: usize, within: Kind) -> Option<()> {
        let start = self.at;
        if let Some(end) = self.bare_value(parent) {
            return self.builder.bare(start + 1..end).ok();
        }
        let mut is_at_line_end = self.finish_line().is_some();
        if !is_at_line_end && matches!(self.rest(), [b'&', ..]) {
            self.anchor = self.at + 1;
            let name = self.anchor_name()?;
            self.anchors.insert(name, self.anchor);
            is_at_line_end = self.finish_line().is_some();
        }
        let column = if !is_at_line_end {
            if within == Kind::Map || self.anchor != 0 {
                return self.leaf(parent);
            }
            parent + 1 + (self.at - start)
        } else {
            let is_nested =
                |column: &usize| *column > parent || (*column == parent && within == Kind::Map && self.is_at_dash());
            let Some(column) = self.column.filter(is_nested) else {
                return self.builder.scalar("", Style::Plain, None, 0, 0..0).ok().filter(|()| self.anchor == 0);
            };
            column
        };
        self.column = Some(column);
        match () {
            () if self.is_at_dash() => self.list(column),
            () if self.key().is_some() => self.map(column),
            () => self.leaf(parent),
        }
    }

    /// The commonest value: one space, then unquoted text without `:` or `#` that ends with its line. Gives its end.
    #[inline(always)]
    fn bare_value(&mut self, parent: usize) -> Option<usize> {
        let [b' ', rest @ ..] = self.rest() else { return None };
        let length = is_bare(rest).then(|| scan::to_punctuation(rest))?;
        let [b'!'..=u8::MAX, b'\n', next_line @ ..] = &rest[length - 1..] else { return None };
        let (indent, end) = (scan::spaces(next_line), self.at + 1 + length);
        (indent <= parent && !matches!(next_line.get(indent)?, b'\n' | b'#')).then_some(())?;
        (self.at, self.column) = (end + 1 + indent, Some(indent));
        Some(end)
    }

    /// What follows the `&` or `*` at `at`, up to a space or the end of the line.
    fn anchor_name(&mut self) -> Option<&'a str> {
        let rest = &self.text[self.at + 1..];
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?;
        self.at += 1 + length;
        (length > 0 && rest[length..].starts_with([' ', '\n'])).then(|| &rest[..length])
    }

    /// The key at `at`, if a `:` follows it at once.
    #[inline(always)]
    fn key(&mut self) -> Option<(Style, Range<usize>)> {
        let rest = self.rest();
        if let length @ 1..=MAX_KEY_BYTES = scan::to_punctuation(rest)
            && rest[0].is_ascii_alphabetic()
            && matches!(rest[length - 1..], [b'!'..=u8::MAX, b':', b' ' | b'\n', ..])
        {
            return Some((Style::Plain, self.at..self.at + length));
        }
        self.any_key()
    }

    fn any_key(&mut self) -> Option<(Style, Range<usize>)> {
        let (style, range) = self.flow_scalar(0, false)?;
        let has_colon = matches!(self.text.as_bytes()[range.end..], [b':', b' ' | b'\n', ..]);
        let is_one_line = style == Style::Plain || !self.text[range.clone()].contains('\n');
        let is_marker = self.column == Some(0) && matches!(self.rest(), [b'-' | b'.', ..]);
        (has_colon && is_one_line && !is_marker && range.len() <= MAX_KEY_BYTES).then_some((style, range))
    }

    /// A value that is not a block map or list.
    fn leaf(&mut self, parent: usize) -> Option<()> {
        match self.rest() {
            [b'|' | b'>', ..] => {
                let range = block_scalar(self.text, self.at, parent, &mut self.decoded)?;
                self.at = range.end;
                self.emit(Style::Block, range)?;
                self.next_content();
                return Some(());
            }
            [b'*', ..] if self.anchor == 0 => {
                let (start, name) = (self.at, self.anchor_name()?);
                self.builder.alias(*self.anchors.get(name)?, start..self.at).ok()?;
            }
            [b'[', ..] => self.flow_list(parent)?,
            [b'{', b'}', ..] => {
                self.builder.open(Kind::Map, true, take(&mut self.anchor), self.at..self.at + 1).ok()?;
                self.at += 1;
                self.close_bracket()?;
            }
            _ => self.item(parent, false)?,
        }
        self.finish_line()
    }

    fn flow_list(&mut self, parent: usize) -> Option<()> {
        self.builder.open(Kind::List, true, take(&mut self.anchor), self.at..self.at + 1).ok()?;
        self.at += 1;
        self.skip_spaces();
        while self.rest().first()? != &b']' {
            self.item(parent, true)?;
            self.skip_spaces();
            match self.rest().first()? {
                b',' => self.at += 1,
                b']' => break,
                _ => return None,
            }
            self.skip_spaces();
        }
        self.close_bracket()
    }

    fn close_bracket(&mut self) -> Option<()> {
        self.at += 1;
        self.builder.end(self.at - 1..self.at).ok()
    }

    fn item(&mut self, parent: usize, in_brackets: bool) -> Option<()> {
        if let Some((style, length)) = simply_quoted(self.rest()).filter(|_| self.anchor == 0) {
            self.at += length;
            return self.builder.quoted(style, self.at - length..self.at).ok();
        }
        let (style, range) = self.flow_scalar(parent, in_brackets)?;
        self.at = range.end;
        if style == Style::Plain && !in_brackets && self.continuation(parent).is_some() {
            return self.folded(range, parent);
        }
        self.emit(style, range)
    }

    /// Where an unquoted string that has come to `at` goes on, on the very next line.
    fn continuation(&self, parent: usize) -> Option<usize> {
        let [b'\n', line @ ..] = self.rest() else { return None };
        let indent = scan::spaces(line);
        (indent > parent && !matches!(line.get(indent)?, b'\n' | b'#')).then_some(self.at + 1 + indent)
    }

    /// An unquoted string over several lines, as Go's YAML library writes a long one.
    fn folded(&mut self, first_line: Range<usize>, parent: usize) -> Option<()> {
        self.decoded.clear();
        self.decoded.push_str(&self.text[first_line.clone()]);
        while let Some(start) = self.continuation(parent) {
            let length = plain_length(&self.text.as_bytes()[start..], false).filter(|length| *length > 0)?;
            self.at = start + length;
            self.decoded.extend([" ", &self.text[start..self.at]]);
        }
        self.builder.scalar(&self.decoded, Style::Plain, None, take(&mut self.anchor), first_line.start..self.at).ok()
    }

    /// The string at `at`. A quoted one is left in `decoded`.
    fn flow_scalar(&mut self, parent: usize, in_brackets: bool) -> Option<(Style, Range<usize>)> {
        let rest = self.rest();
        let style = match rest {
            [b'\'', ..] => Style::SingleQuoted,
            [b'"', ..] => Style::DoubleQuoted,
            [b'-', b' ' | b'\n' | b',' | b'[' | b']' | b'{' | b'}', ..] => return None,
            [
                b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@'
                | b'`' | b'\n',
                ..,
            ] => return None,
            _ => return Some((Style::Plain, self.at..self.at + plain_length(rest, in_brackets)?)),
        };
        Some((style, self.at..quoted(self.text, self.at, parent, &mut self.decoded)?))
    }

    #[inline(always)]
    fn emit(&mut self, style: Style, range: Range<usize>) -> Option<()> {
        if style == Style::Plain && self.anchor == 0 {
            return self.builder.bare(range).ok();
        }
        let value = if style == Style::Plain { &self.text[range.clone()] } else { &self.decoded };
        self.builder.scalar(value, style, None, take(&mut self.anchor), range).ok()
    }
}

/// Whether text that starts so can only be unquoted.
#[inline(always)]
fn is_bare(text: &[u8]) -> bool {
    matches!(text, [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'/' | b'.' | b'^', ..] | [b'-', b'-' | b'a'..=b'z', ..])
}

/// The style and length of a quoted string on one line that has no escapes.
#[inline]
fn simply_quoted(text: &[u8]) -> Option<(Style, usize)> {
    let [quote @ (b'"' | b'\''), inside @ ..] = text else { return None };
    let length = scan::to_any(inside, [*quote, b'\\', b'\n']);
    let style = if *quote == b'"' { Style::DoubleQuoted } else { Style::SingleQuoted };
    matches!(inside[length..], [end, next, ..] if end == *quote && next != *quote).then_some((style, length + 2))
}

/// Of an unquoted string, as far as it goes on this line.
fn plain_length(rest: &[u8], in_brackets: bool) -> Option<usize> {
    let end = if in_brackets {
        rest.iter().position(|byte| matches!(byte, b'\n' | b':' | b'#' | b',' | b'[' | b']' | b'{' | b'}'))?
    } else {
        let ends_it = |at: &usize| match rest[*at] {
            b':' => matches!(rest.get(at + 1), Some(b' ' | b'\n')),
            b'#' => matches!(rest[..*at], [.., b' ']),
            _ => true,
        };
        let next = |from: usize| Some(from + scan::to_punctuation(&rest[from..])).filter(|at| *at < rest.len());
        let mut at = next(0)?;
        while !ends_it(&at) {
            at = next(at + 1)?;
        }
        at
    };
    Some(rest[..end].trim_ascii_end().len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::super::parse::read_with_full_parser;
    use super::*;

    const SAMPLE: &str = "# top\n---\na:\n  b: c d # note\n  'e''f': \"g\\n\\\"h\\u2192\\xe9 \\\n    \\ i\"\n  list:\n  - x: 1\n    y:\n  - - --z\n    -\n  - [a, 'b', -c ]\n  -  {}\n  text: |\n    one\n\n      two\n  folded: >-\n    one\n    two\n\n     three\n    four\n  long: 'one\n\n    two\n    three'\n  plain: one\n    - two\n   'three\n  items:\n  - one\n    two\nurl:\n    http://a#b\n<<:\n  a: é\nm: &m\n  k: &s v\n  l: &l\n  - &i\n    x: *s\n  - *i\n  - &f [a]\nn:\n  <<: *m\n  o: *l # c\n";
    const PIECES: &[&str] = &[
        "", " ", "  ", "\n", "\n  ", "\n    ", "- ", "-", ":", ": ", "#", " #", "'", "\"", "\\", "|", ">", "[", "]",
        ",", "{", "}", "a", "~", "?", "&", "&a ", "*", "*s", "\\u", "d8", "+", "---\n", "...\n", "é",
    ];

    /// Whether the quick reader took the text. If so, its tree is the full parser's.
    fn agrees(text: &str) -> bool {
        let source = Source::new("a.yaml", text);
        let Some((quick, quick_faults)) = read(&source) else { return false };
        let (full, mut faults) = read_with_full_parser(&source);
        let Some(full) = full else { panic!("only the quick reader takes {text:?}: {faults:?}") };
        let (ours, theirs) = (quick.document(), full.document());
        if let Some(pair) = ours.nodes.iter().zip(theirs.nodes.iter()).find(|(ours, theirs)| ours != theirs) {
            panic!("{pair:?} in {text:?}");
        }
        assert_eq!(
            (ours.nodes.len(), &ours.children, &ours.strings),
            (theirs.nodes.len(), &theirs.children, &theirs.strings),
            "{text:?}"
        );
        faults
            .retain(|fault| !quick_faults.iter().any(|ours| ours.span == fault.span && ours.message == fault.message));
        assert!(faults.is_empty(), "{faults:?} in {text:?}");
        true
    }

    #[test]
    fn takes_everyday_yaml_and_leaves_the_rest() {
        assert!(agrees(SAMPLE));
        for other in ["a: !b c\n", "a: b\n\n  c\n", "a: {b: c}\n", "a: b\n---\nc: d\n", "a:\tb\n", "- a\n", "a: b"] {
            assert!(!agrees(other), "{other:?}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 6000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn edited_text_gives_the_same_tree(edits in prop::collection::vec((0..SAMPLE.len(), 0..4_usize, 0..PIECES.len()), 1..4)) {
            let mut text = SAMPLE.to_owned();
            for (at, removed, piece) in edits {
                text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + removed), PIECES[piece]);
            }
            agrees(&text);
        }
    }

    #[test]
    #[ignore = "needs PLIMSOLL_CORPORA, a folder of real Prow repositories"]
    #[expect(clippy::disallowed_methods, reason = "the test reads real files")]
    fn real_configurations_give_the_same_tree() {
        let entries = ignore::Walk::new(std::env::var("PLIMSOLL_CORPORA").unwrap()).flatten();
        let texts: Vec<String> = entries.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()).collect();
        let taken: usize = texts.iter().filter(|text| agrees(text)).map(String::len).sum();
        let all: usize = texts.iter().map(String::len).sum();
        assert!(taken > all / 2, "{taken} of {all} bytes");
        println!("{taken} of {all} bytes");
    }
}
