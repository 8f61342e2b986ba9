//! Which text to underline for a node, or for a part of its string.

use std::ops::Range;

use super::tree::{Document, Kind, Node, NodeId, Style};
use crate::base::source::Span;

pub fn value(document: &Document, id: NodeId) -> Span {
    let node = document.node(id);
    let text = &document.source.text;
    let is_scalar = !matches!(node.kind, Kind::List | Kind::Map | Kind::Null) && node.style != Style::Block;
    if is_scalar && first_line(text, node.range()) == node.range() {
        return document.span(node.range());
    }
    let shown = document.written(document.key_node(id).unwrap_or(id));
    document.span(first_line(text, shown.range()))
}

pub fn key(document: &Document, id: NodeId) -> Span {
    document.key_node(id).map_or_else(|| value(document, id), |key| document.span(document.written(key).range()))
}

pub fn first_line(text: &str, range: Range<usize>) -> Range<usize> {
    let written = text.get(range.clone()).unwrap_or_default();
    match memchr::memchr2(b'\n', b'\r', written.as_bytes()) {
        Some(end) => range.start..range.start + written[..end].trim_end().len(),
        None => range,
    }
}

/// Skips blanks, line breaks and comments.
pub fn next_token(text: &str, from: usize) -> usize {
    let mut rest = text.get(from..).unwrap_or_default();
    loop {
        rest = rest.trim_start_matches(|c| is_space(c) || is_rare_break(c));
        if !rest.starts_with('#') {
            return text.len() - rest.len();
        }
        rest = rest.trim_start_matches(|c| c != '\n' && c != '\r' && !is_rare_break(c));
    }
}

pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\n' | '\r')
}

/// The line breaks that YAML 1.1 has and 1.2 has not.
pub fn is_rare_break(character: char) -> bool {
    matches!(character, '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Where some bytes of a scalar's text are written.
pub fn within(document: &Document, id: NodeId, wanted: Range<usize>) -> Option<Range<usize>> {
    let (node, decoded) = (document.node(id), document.text(id));
    decoded.get(wanted.clone())?;
    if !node.decoded {
        return Some(node.first as usize + wanted.start..node.first as usize + wanted.end);
    }
    let (mut start, mut end, mut paired) = (None, text_start(node), 0);
    for (character, written) in spellings(document, id).take_while(|(character, _)| character.start < wanted.end) {
        start = start.or((character.start == wanted.start).then_some(written.start));
        (paired, end) = (character.end, written.end);
    }
    (paired == wanted.end).then(|| start.unwrap_or(end)..end)
}

fn quote_length(node: Node) -> usize {
    usize::from(matches!(node.style, Style::SingleQuoted | Style::DoubleQuoted))
}

fn text_start(node: Node) -> usize {
    if node.decoded { node.range().start + quote_length(node) } else { node.first as usize }
}

/// The bytes of each character of a scalar's text, with those that spell it in the file.
///
/// Folding and indentation change only whitespace, so the other characters pair off.
pub fn spellings(document: &Document, id: NodeId) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let node = document.node(id);
    let text = document.source.text.get(..node.range().end.saturating_sub(quote_length(node))).unwrap_or_default();
    let mut at = text_start(node);
    document.text(id).char_indices().map_while(move |(offset, character)| {
        let mut next = spelling(text.get(at..)?, node.style);
        while let Some((len, true)) = next.filter(|_| !is_space(character)) {
            at += len;
            next = spelling(text.get(at..)?, node.style);
        }
        let start = at;
        match next {
            Some((len, blank)) if blank == is_space(character) => at += len,
            _ if is_space(character) => {}
            _ => return None,
        }
        Some((offset..offset + character.len_utf8(), start..at))
    })
}

/// How many bytes spell the next character, and whether that is whitespace.
fn spelling(rest: &str, style: Style) -> Option<(usize, bool)> {
    let mut characters = rest.chars();
    let first = characters.next()?;
    Some(match (style, first) {
        (Style::SingleQuoted, '\'') => (2, false),
        (Style::DoubleQuoted, '\\') => {
            let escape = characters.next()?;
            let len = match escape {
                'x' => 4,
                'u' => 6,
                'U' => 10,
                _ => return Some((1 + escape.len_utf8(), is_space(escape) || matches!(escape, 't' | 'n' | 'r'))),
            };
            (len, is_space(char::from_u32(u32::from_str_radix(rest.get(2..len)?, 16).ok()?)?))
        }
        _ => (first.len_utf8(), is_space(first)),
    })
}
