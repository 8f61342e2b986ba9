//! Parsing the Handlebars in one string.

use std::ops::Range;

use handlebars::{Template, TemplateErrorReason};

use super::{MAX_EXPRESSION_DEPTH, Result, fault, fault_with_help};
use crate::yaml::Place;

pub const ESCAPE_HELP: &str = r"to keep braces for Prow or another tool, write `\{{`";

pub fn parse(text: &str, at: &Place) -> Result<Template> {
    let mut escaped = String::with_capacity(text.len());
    let (mut copied, mut nesting) = (0, Nesting::default());
    for (start, _) in text.match_indices("{{").filter(|(start, _)| !text[..*start].ends_with('\\')) {
        let inside = &text[start + 2..];
        if is_go_action(inside) {
            escaped.extend([&text[copied..start], r"\"]);
            copied = start;
        } else if start >= nesting.read_to && nesting.read(start + 2, inside) > MAX_EXPRESSION_DEPTH {
            return Err(fault(at, format!("this nests deeper than the limit of {MAX_EXPRESSION_DEPTH}")));
        }
    }
    escaped.push_str(&text[copied..]);
    Template::compile(&escaped).map_err(|error| match error.reason() {
        TemplateErrorReason::MismatchingClosedHelper(opened, closed) => {
            fault(at, format!("`{{{{#{opened}}}}}` is closed by `{{{{/{closed}}}}}`"))
        }
        _ if !nesting.blocks.is_empty() => {
            fault_with_help(at, "a block is never closed", "end `{{#if …}}` with `{{/if}}`")
        }
        _ => fault_with_help(at, "the `{{…}}` in this string is not valid Handlebars", ESCAPE_HELP),
    })
}

/// `{{.Spec.Job}}`, `{{ .Version }}` or `{{- .Name}}`, but not Handlebars' `{{../name}}`.
fn is_go_action(inside: &str) -> bool {
    let inside = inside.strip_prefix("- ").unwrap_or(inside).trim_start();
    inside.starts_with('.') && !inside.starts_with("..")
}

/// Handlebars' parser recurses without a limit, so depth is measured first.
#[derive(Default)]
struct Nesting {
    /// For each open block, how many levels it and its `else if`s make.
    blocks: Vec<usize>,
    read_to: usize,
}

impl Nesting {
    /// Takes in the tag that starts at `offset`, and returns the greatest depth within it.
    fn read(&mut self, offset: usize, rest: &str) -> usize {
        let head = rest.trim_start_matches(|c: char| c == '~' || c.is_whitespace());
        let is_comment = head.starts_with('!');
        if head.starts_with('#') {
            self.blocks.push(1);
        } else if head.starts_with('/') {
            self.blocks.pop();
        } else if let Some(levels) =
            self.blocks.last_mut().filter(|_| head.starts_with("else ") || head.starts_with('^'))
        {
            *levels += 1;
        }
        let (mut depth, mut deepest, mut quote, mut escaped) = (0usize, 0, None, false);
        for (at, character) in rest.char_indices() {
            self.read_to = offset + at;
            match (quote, character) {
                (None, '}') if depth == 0 && rest[at..].starts_with("}}") => break,
                _ if is_comment => {}
                (Some(open), _) => quote = Some(open).filter(|_| escaped || character != open),
                (None, '"' | '\'') => quote = Some(character),
                (None, '(' | '[' | '{') => depth += 1,
                (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
                (None, _) => {}
            }
            escaped = !escaped && character == '\\';
            deepest = deepest.max(depth);
        }
        self.blocks.iter().sum::<usize>() + deepest
    }
}

/// Where a name stands within the `{{…}}` of a string.
pub fn find_name(text: &str, name: &str) -> Option<Range<usize>> {
    let is_name_character = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let stands_alone = |range: &Range<usize>| {
        let before = &text[..range.start];
        before.rfind("{{") > before.rfind("}}")
            && !before.ends_with(is_name_character)
            && !text[range.end..].starts_with(is_name_character)
    };
    text.match_indices(name).map(|(start, _)| start..start + name.len()).find(stands_alone)
}
