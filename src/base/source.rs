//! Files as text, and ranges within them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// In a longer line, columns are counted from the nearest block, not from the start.
const BLOCK_BYTES: usize = 1024;

/// The decoded text of one input file.
#[derive(Default)]
pub struct Source {
    /// As printed: relative to the repository root, with `/`.
    pub path: String,
    pub text: String,
    /// The bytes of the file, where they are not those of `text`.
    stored: Option<Vec<u8>>,
    /// Empty if a `\r` ends some line. It gives most positions, for much less than `line_starts` takes.
    breaks_before_blocks: Vec<u32>,
    line_starts: OnceLock<Vec<u32>>,
    characters_before_blocks: OnceLock<Vec<usize>>,
    mentions_secret: OnceLock<bool>,
    confidential: OnceLock<()>,
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    pub const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self::of(path.into(), text.into()))
    }

    pub fn stored_as(path: &str, text: String, bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { stored: Some(bytes), ..Self::of(path.into(), text) })
    }

    fn of(path: String, text: String) -> Self {
        let (mut breaks_before_blocks, mut total) = (Vec::new(), 0);
        if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            breaks_before_blocks.extend(text.as_bytes().chunks(BLOCK_BYTES).map(|block| {
                let before = total;
                total += breaks(block) as u32;
                before
            }));
        }
        Self { path, text, breaks_before_blocks, ..Self::default() }
    }

    /// The file as it was read, before unpacking and decoding.
    pub fn bytes(&self) -> &[u8] {
        self.stored.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub fn is_gzipped(&self) -> bool {
        self.bytes().starts_with(Self::GZIP_MAGIC)
    }

    /// Whether the text has `Secret` or `SecretList` at the end of a word, or Kustomize's `secretGenerator`.
    pub fn mentions_secret(&self) -> bool {
        const STEM: &str = "ecret";
        let is_mention = |at: usize| {
            let after = &self.text[at + STEM.len()..];
            let ends_word = || !after.trim_start_matches("List").starts_with(char::is_alphanumeric);
            after.starts_with("Generator") || (self.text[..at].ends_with('S') && ends_word())
        };
        *self.mentions_secret.get_or_init(|| memchr::memmem::find_iter(self.text.as_bytes(), STEM).any(is_mention))
    }

    /// Keeps this file's lines out of all output, because it holds a Secret.
    pub fn mark_confidential(&self) {
        self.confidential.get_or_init(|| ());
    }

    pub fn is_confidential(&self) -> bool {
        self.confidential.get().is_some()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let (line, start) = self.line_at(offset);
        let before = match &self.text[start..offset] {
            short if short.len() <= BLOCK_BYTES => short.chars().count(),
            _ => self.characters_before(offset) - self.characters_before(start),
        };
        Position { line, column: before + 1 }
    }

    /// Its number and its start.
    fn line_at(&self, offset: usize) -> (usize, usize) {
        let (bytes, block) = (self.text.as_bytes(), offset / BLOCK_BYTES);
        let near = (block * BLOCK_BYTES).saturating_sub(BLOCK_BYTES);
        let start = memchr::memrchr(b'\n', &bytes[near..offset]).map(|at| near + at + 1).or((near == 0).then_some(0));
        if let (Some(before), Some(start)) = (self.breaks_before_blocks.get(block), start) {
            return (*before as usize + breaks(&bytes[block * BLOCK_BYTES..offset]) + 1, start);
        }
        let line = self.line_starts().partition_point(|&start| start as usize <= offset);
        (line, self.line_starts()[line - 1] as usize)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let block_start = |block: usize| self.text.floor_char_boundary(block * BLOCK_BYTES);
        let totals = self.characters_before_blocks.get_or_init(|| {
            let mut totals = vec![0];
            for block in 0..self.text.len() / BLOCK_BYTES {
                totals.push(totals[block] + self.text[block_start(block)..block_start(block + 1)].chars().count());
            }
            totals
        });
        let block = offset / BLOCK_BYTES;
        totals[block] + self.text[block_start(block)..offset].chars().count()
    }

    /// The bytes of a line (from 1), without its line break. Empty past the end of the file.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(line.saturating_sub(1));
        start..start + self.text[start..start_of(line)].trim_end_matches(['\n', '\r']).len()
    }
}

fn breaks(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// A byte range of a file. It is always within the file, on character boundaries.
#[derive(Clone, Default)]
pub struct Span {
    source: Arc<Source>,
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let end = source.text.ceil_char_boundary(range.end).max(start);
        Self { source: Arc::clone(source), start: start as u32, end: end as u32 }
    }

    /// Represents a file as a whole, such as one that cannot be read.
    pub fn of_file(path: impl Into<String>) -> Self {
        Self::new(&Source::new(path, ""), 0..0)
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn path(&self) -> &str {
        &self.source.path
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    pub fn position(&self) -> Position {
        self.source.position(self.start as usize)
    }

    /// The empty span at this one's start.
    pub fn start(&self) -> Self {
        Self { end: self.start, ..self.clone() }
    }

    pub fn contains(&self, other: &Span) -> bool {
        self.start <= other.start && other.end <= self.end && self.is_in_file_of(other)
    }

    fn is_in_file_of(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source) || self.path() == other.path()
    }
}

impl From<&Span> for Span {
    fn from(span: &Span) -> Self {
        span.clone()
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.end) == (other.start, other.end) && self.is_in_file_of(other)
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.path(), self.start, self.end).hash(state);
    }
}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Self) -> Ordering {
        let files =
            if Arc::ptr_eq(&self.source, &other.source) { Ordering::Equal } else { self.path().cmp(other.path()) };
        files.then((self.start, self.end).cmp(&(other.start, other.end)))
    }
}

/// `file:line`
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path(), self.position().line)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:{}", self.position().column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_and_every_kind_of_line_end() {
        let source = Source::new("a.yaml", "a\r\néb\rc\n");
        assert_eq!(source.position(5), Position { line: 2, column: 2 });
        assert_eq!(source.position(7), Position { line: 3, column: 1 });
        assert_eq!(&source.text[source.line_range(1)], "a");
        assert_eq!(&source.text[source.line_range(9)], "");
    }

    #[test]
    fn columns_of_a_long_line_count_characters() {
        let source = Source::new("a.yaml", format!("é\n{}", "€".repeat(2000)));
        for index in 0..=2000 {
            assert_eq!(source.position(3 + 3 * index), Position { line: 2, column: index + 1 });
        }
    }

    #[test]
    fn counting_lines_by_block_agrees_with_their_index() {
        let lines =
            (0..300).map(|index| "x".repeat(index * index % 97 + if index % 50 == 7 { 2500 } else { 0 }) + "\n");
        let source = Source::new("a.yaml", lines.collect::<String>());
        for offset in 0..=source.text.len() {
            let Position { line, column } = source.position(offset);
            assert_eq!(source.line_range(line).start + column - 1, offset);
            assert!(offset <= source.line_range(line).end);
        }
    }

    #[test]
    fn spans_are_clamped_to_their_file() {
        let source = Source::new("a.yaml", "é");
        assert_eq!(Span::new(&source, 1..40).text(), "é");
    }
}
