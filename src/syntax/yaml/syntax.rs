//! Words syntax errors, and looks for their usual causes.

use std::ops::Range;

use granit_parser::ErrorKind;

use super::locate::first_line;
use super::{events, limits, strict};
use crate::base::fault::Problem;
use crate::base::source::Source;

const QUOTE_IT: &str = "if this is text, put it in quotes";
const ODD_SPACE: &str = "YAML does not treat a non-breaking or wide space as a space";
const ALIGN_IT: &str = "line it up with the other keys or items of its level";

pub fn explain(source: &Source, kind: &ErrorKind, at: usize, open_bracket: Option<usize>) -> Problem {
    let text = source.text.as_str();
    if let Some((bracket, open)) = open_bracket.and_then(|it| Some((it, never_closed(&text[it..])?)))
        && bracket < at
    {
        return explain(source, &ErrorKind::UnclosedFlowCollection { open }, bracket, None);
    }
    // An error at the end of the file is shown on the last line that has something to see.
    let at = text.floor_char_boundary(at.min(text.trim_end().len().saturating_sub(1)));
    let line = source.line_range(source.position(at).line);
    conflict_marker(text).or_else(|| lookalike(source, at)).unwrap_or_else(|| {
        let indentation = text[line.clone()].len() - text[line.clone()].trim_start().len();
        match text[line.start..line.start + indentation].find('\t') {
            Some(offset) if !matches!(kind, ErrorKind::UnclosedFlowCollection { .. }) => tab(line.start + offset),
            _ => describe(text, kind, first_line(text, at..text.len())),
        }
    })
}

/// Text in another language that explains a refusal: the fence of a pasted snippet, or a template's tag.
pub fn foreign_text(source: &Source, refusal: &Problem) -> Option<Problem> {
    let number = source.position(refusal.range.start).line;
    // A fence can be read as the end of the value above it, and then only the next line fails.
    let mut lines = [number, number.saturating_sub(1).max(1)].map(|number| source.line_range(number)).into_iter();
    if let Some(fence) = lines.find(|line| source.text[line.clone()].trim_start().starts_with("```")) {
        let message = "this is a Markdown fence, which is not YAML";
        return Some(Problem::with_remedy(fence, message, "remove both fences that came with the pasted text"));
    }
    let line = &source.text[source.line_range(number)];
    let is_template = ["{{`", "{{-", "{%", ".Values."].iter().any(|sign| line.contains(sign));
    is_template.then(|| refusal.clone().help("this looks like a template: render it first, as with `helm template`"))
}

fn describe(text: &str, kind: &ErrorKind, range: Range<usize>) -> Problem {
    use ErrorKind::*;
    let at = range.start;
    let (message, help) = match kind {
        TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar => {
            return tab(text[at..].find('\t').map_or(at, |offset| at + offset));
        }
        RecursionLimitExceeded => return too_deep(range),
        UnknownQuotedScalarEscape => {
            let range = events::unknown_escape(&text[at..]).map_or(range, |offset| at + offset..at + offset + 2);
            let help = "double the backslash, or use single quotes, in which it is an ordinary character";
            return Problem::with_remedy(range, "this backslash does not start a valid YAML escape", help);
        }
        UnclosedFlowCollection { open } => {
            let close = if *open == '[' { ']' } else { '}' };
            return Problem::with_remedy(
                range,
                format!("this `{open}` is never closed"),
                format!("add `{close}`; {QUOTE_IT}"),
            );
        }
        MismatchedFlowCollectionEnd { open, close } => {
            let help = format!("make the brackets match; {QUOTE_IT}");
            return Problem::with_remedy(range, format!("a `{open}` is closed by `{close}`"), help);
        }
        UnexpectedCharacter { character } => {
            return Problem::with_remedy(
                range,
                format!("unquoted text cannot start with `{character}`"),
                "put it in quotes",
            );
        }
        MappingValueNotAllowed | InvalidColonPlacement | MappingKeyNotAllowed => (
            "a key cannot start here",
            "if the `: ` is part of a value, put the value in quotes; otherwise check the indentation of this \
             line and the one above",
        ),
        SimpleKeyExpected | InvalidSimpleKey => {
            ("this line is inside a map, but is not `key: value`", "add `: ` after the key, or indent the line further")
        }
        ExpectedBlockMappingKey => ("this does not fit the map above it, where a key should come next", ALIGN_IT),
        ExpectedBlockSequenceEntry => ("this does not fit the list above it, where `- ` should come next", ALIGN_IT),
        InvalidIndentation | InvalidBlockScalarIndent | InvalidQuotedScalarIndent | InvalidFlowScalarIndent => {
            ("the indentation of this line does not match any level above it", ALIGN_IT)
        }
        BlockSequenceEntryNotAllowed | BlockEntryInFlowCollection => (
            "a list item cannot start here",
            "start the item on a line of its own; if the `-` is text, put it in quotes",
        ),
        ExpectedFlowSequenceSeparator | UnexpectedEofFlowSequence => (
            "a `,` or `]` is missing before this",
            "separate the items and close the list; quote text that has brackets",
        ),
        ExpectedFlowMappingSeparator | UnexpectedEofFlowMapping | UnexpectedEofImplicitFlowMapping => (
            "a `,` or `}` is missing before this",
            "separate the entries and close the map; quote text that has braces",
        ),
        MisplacedFlowCollectionEnd => ("this bracket closes nothing", QUOTE_IT),
        UnclosedQuotedScalar | DocumentIndicatorInQuotedScalar => {
            ("this quote is never closed", "add the closing quote")
        }
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => (
            "text follows a closing quote",
            "put the whole value in one pair of quotes, or close a quote that was left open above",
        ),
        MissingAnchorOrAliasName => ("unquoted text cannot start with `*` or `&`", "put it in quotes"),
        InvalidBlockScalarHeader | ZeroBlockScalarIndent => {
            ("text follows `|` or `>` on the same line", "start the text on the next line, or put the value in quotes")
        }
        CommentInterceptedScalar => {
            ("a comment interrupts unquoted text", "move the comment, or check the indentation of the line after it")
        }
        ExpectedNodeContent => ("a value is missing here", "add the value, or remove the stray punctuation"),
        _ => return Problem::with_remedy(range, format!("this is not valid YAML: {kind}"), QUOTE_IT),
    };
    Problem::with_remedy(range, message, help)
}

/// The bracket that starts `rest`, if there are too few closing ones after it.
fn never_closed(rest: &str) -> Option<char> {
    let (open, close) = if rest.starts_with('[') { ('[', ']') } else { ('{', '}') };
    let mut depth = 0;
    let closes = rest.chars().any(|character| {
        depth += i32::from(character == open) - i32::from(character == close);
        depth == 0
    });
    (!closes).then_some(open)
}

fn conflict_marker(text: &str) -> Option<Problem> {
    let starts_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
    let at =
        ["<<<<<<< ", ">>>>>>> "].iter().find_map(|it| text.match_indices(it).map(|(at, _)| at).find(starts_line))?;
    let help = "resolve the conflict and remove its markers";
    Some(Problem::with_remedy(first_line(text, at..text.len()), "a merge conflict is left in this file", help))
}

/// A character pasted from a web page, where syntax is expected on the line of the error or the one above.
fn lookalike(source: &Source, at: usize) -> Option<Problem> {
    let number = source.position(at).line;
    [number, number - 1].into_iter().find_map(|number| {
        let line = source.line_range(number);
        let written = &source.text[line.clone()];
        let (offset, character) = written.char_indices().find(|(_, character)| !character.is_ascii())?;
        let before = written[..offset].trim_end();
        if before.contains('#') || !(before.is_empty() || before.ends_with([':', '-', '[', '{', ','])) {
            return None;
        }
        let (message, help) = match character {
            '‘' | '’' | '“' | '”' if line.contains(&at) => {
                ("curly quotes are not YAML quotes", "use `\"` or `'`")
            }
            '–' | '—' if before.is_empty() => ("a long dash does not start a list item", "use `-`"),
            _ if character.is_whitespace() => (ODD_SPACE, "use plain spaces"),
            _ => return None,
        };
        Some(Problem::with_remedy(line.start + offset..line.start + offset + 1, message, help))
    })
}

pub fn tab(at: usize) -> Problem {
    Problem::with_remedy(at..at + 1, "a tab cannot indent a line or follow the dash of an item", "use spaces")
}

pub fn too_deep(range: Range<usize>) -> Problem {
    let message = format!("maps and lists nest over {} levels deep, which is plimsoll's limit", limits::DEPTH);
    Problem::with_remedy(range, message, "flatten the value")
}

pub fn unknown_alias(name: &str, range: Range<usize>) -> Problem {
    if name.contains(char::is_whitespace) {
        return Problem::with_remedy(range, ODD_SPACE, "use plain spaces");
    }
    if !name.chars().all(strict::is_name_character) {
        return Problem::with_remedy(
            range,
            "unquoted text cannot start with `*`, which marks an alias",
            "put it in quotes",
        );
    }
    let help = format!("define the anchor earlier in the same file; {QUOTE_IT}");
    Problem::with_remedy(range, "this alias has no anchor above it", help)
}

pub fn collection_as_key(text: &str, at: usize) -> Problem {
    let range = first_line(text, at..text.len());
    let is_template = |from: usize| text.get(from..).is_some_and(|it| it.starts_with("{{"));
    if is_template(at) || is_template(at.saturating_sub(1)) {
        return Problem::with_remedy(
            range,
            "unquoted `{{` starts a map inside a map, not a template",
            "put the value in quotes",
        );
    }
    Problem::with_remedy(range, "a map or list cannot be a key", QUOTE_IT)
}
