//! The protocol's positions and addresses, and the parts of its messages that are read.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use crate::base::source::Source;

/// Both count from 0, and `character` is in UTF-16 code units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

impl Position {
    pub fn of(source: &Source, offset: usize) -> Self {
        let at = source.position(offset);
        let before = &source.text.as_bytes()[source.line_range(at.line).start..offset];
        let is_ascii = before.len() == at.column - 1;
        let pairs = if is_ascii { 0 } else { before.iter().filter(|byte| **byte >= FIRST_OF_FOUR_BYTES).count() };
        Self { line: at.line as u32 - 1, character: (at.column - 1 + pairs) as u32 }
    }

    /// A position past the end of its line, or of the text, is at that end.
    pub fn offset(self, source: &Source) -> usize {
        let (line, mut units) = (source.line_range(self.line as usize + 1), 0);
        let found = source.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > self.character as usize
        });
        found.map_or(line.end, |(at, _)| line.start + at)
    }
}

/// The characters that take four bytes in UTF-8 are those that take two units in UTF-16.
const FIRST_OF_FOUR_BYTES: u8 = 0xf0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

impl Range {
    pub fn of(source: &Source, bytes: std::ops::Range<usize>) -> Self {
        Self { start: Position::of(source, bytes.start), end: Position::of(source, bytes.end) }
    }

    pub fn bytes(self, source: &Source) -> std::ops::Range<usize> {
        self.start.min(self.end).offset(source)..self.start.max(self.end).offset(source)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Location {
    pub uri: String,
    pub range: Range,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextEdit {
    pub range: Range,
    pub new_text: String,
}

#[derive(Deserialize)]
pub struct Identifier {
    pub uri: String,
}

#[derive(Deserialize)]
pub struct Opened {
    pub uri: String,
    pub version: i64,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Change {
    /// Without it, the text is that of the whole document.
    pub range: Option<Range>,
    pub text: String,
}

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path =
        if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")).into() } else { path };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}

/// Nothing for what is not a file of this machine, such as a buffer with no name.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(if cfg!(windows) { rest.strip_prefix('/')? } else { rest }).decode_utf8().ok()?;
    Some(PathBuf::from(&*path)).filter(|path| path.is_absolute())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_are_clamped() {
        let source = Source::new("a.yaml", "a\r\né😀b\rc");
        let offset = |line, character| Position { line, character }.offset(&source);
        assert_eq!(Position::of(&source, 9), Position { line: 1, character: 3 });
        assert_eq!([offset(1, 1), offset(1, 2), offset(1, 3), offset(1, 99)], [5, 5, 9, 10]);
        assert_eq!([offset(0, 99), offset(2, 0), offset(u32::MAX, u32::MAX)], [1, 11, 12]);
    }

    #[cfg(unix)]
    #[test]
    fn a_path_survives_as_an_address() {
        let path = Path::new("/a b/é#%?.yaml");
        assert_eq!(uri_of(path), "file:///a%20b/%C3%A9%23%25%3F.yaml");
        assert_eq!(path_of(&uri_of(path)).as_deref(), Some(path));
        assert_eq!(["untitled:1", "file://host/a", "file:"].map(path_of), [None, None, None]);
    }
}
