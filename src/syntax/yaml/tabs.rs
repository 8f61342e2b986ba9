//! Finds the tabs between tokens that Prow's parser refuses: those where a key could start.

use granit_parser::{Event, ScalarStyle, StructureStyle};

use super::events::{Input, Located};
use super::locate::{is_rare_break, next_token};

struct Walk<'a> {
    text: &'a str,
    cursor: usize,
    key_can_start: bool,
    /// After a plain scalar, the blanks that follow belong to it if they are right of this column.
    plain_indent: Option<usize>,
    dash_column: usize,
}

/// The first such tab before `end`.
pub fn first_misplaced(text: &str, input: &Input<'_>, end: usize) -> Option<usize> {
    memchr::memchr(b'\t', text.as_bytes().get(..end)?)?;
    let mut walk = Walk { text, cursor: 0, key_can_start: true, plain_indent: None, dash_column: 0 };
    walk.events(input, end).err().filter(|&tab| tab < end)
}

impl Walk<'_> {
    fn events(&mut self, input: &Input<'_>, end: usize) -> Result<(), usize> {
        // The column of each open block map, and None for a list.
        let mut blocks = Vec::new();
        let mut flow_depth = 0_usize;
        for parsed in input.events(false) {
            let Ok(Located { event, range, column }) = input.locate(&parsed) else { return Ok(()) };
            if range.start > end {
                break;
            }
            match event {
                Event::SequenceStart { style: StructureStyle::Flow, .. }
                | Event::MappingStart { style: StructureStyle::Flow, .. } => {
                    if flow_depth == 0 {
                        self.gap(range.start)?;
                    }
                    flow_depth += 1;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } if flow_depth > 0 => {
                    flow_depth -= 1;
                    self.token_ends(range.end, None);
                }
                _ if flow_depth > 0 => {}
                Event::SequenceStart { .. } => blocks.push(None),
                Event::MappingStart { .. } => blocks.push(Some(column)),
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => drop(blocks.pop()),
                Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. } => {}
                Event::Scalar { style: ScalarStyle::Plain { .. }, .. } => {
                    self.gap(range.start)?;
                    let indent = blocks.last().map_or(0, |block| block.unwrap_or(self.dash_column) + 1);
                    self.token_ends(range.end, Some(indent));
                }
                Event::Scalar { .. } | Event::Alias { .. } => {
                    self.gap(range.start)?;
                    self.token_ends(range.end, None);
                }
                _ => {}
            }
        }
        if flow_depth == 0 { self.gap(end) } else { Ok(()) }
    }

    fn token_ends(&mut self, end: usize, plain_indent: Option<usize>) {
        self.cursor = self.cursor.max(end);
        self.plain_indent = plain_indent;
        // A block scalar takes the line break after it.
        self.key_can_start = self.text.get(..end).is_some_and(|it| it.trim_end_matches(' ').ends_with(['\n', '\r']));
    }

    /// Walks over blanks, comments, indicators and properties.
    fn gap(&mut self, end: usize) -> Result<(), usize> {
        let mut in_comment = false;
        let mut previous = ' ';
        for (offset, character) in self.text.get(self.cursor..end).unwrap_or_default().char_indices() {
            let at = self.cursor + offset;
            match character {
                _ if matches!(character, '\n' | '\r') || is_rare_break(character) => {
                    (in_comment, self.key_can_start) = (false, true);
                }
                _ if in_comment => continue,
                ' ' => {}
                '\t' if self.key_can_start && self.plain_indent.is_none_or(|it| self.column(at) < it) => {
                    return Err(at);
                }
                '\t' => {}
                '|' | '>' if previous.is_whitespace() => return self.block_header(at),
                _ => {
                    self.plain_indent = None;
                    in_comment = character == '#';
                    self.key_can_start = matches!(character, '-' | '?')
                        && previous.is_whitespace()
                        && next_token(self.text, at + 1) > at + 1;
                    if self.key_can_start {
                        self.dash_column = self.column(at);
                    }
                }
            }
            previous = character;
        }
        Ok(())
    }

    /// Unless the header gives the indentation, the text cannot start with a tab.
    fn block_header(&self, at: usize) -> Result<(), usize> {
        let rest = self.text[at + 1..].trim_start_matches(['+', '-']);
        let body = rest.trim_start_matches(|c| c != '\n').trim_start_matches([' ', '\r', '\n']);
        if body.starts_with('\t') && !rest.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.text.len() - body.len());
        }
        Ok(())
    }

    /// Exact only as far as any indentation goes, so that a long line of tabs stays cheap.
    fn column(&self, at: usize) -> usize {
        let near = &self.text.as_bytes()[at.saturating_sub(1024)..at];
        memchr::memrchr2(b'\n', b'\r', near).map_or(near.len(), |line_break| near.len() - line_break - 1)
    }
}
