//! Parsing the Handlebars in one string.

use std::ops::Range;

use handlebars::{Template, TemplateErrorReason};

use super::{MAX_EXPRESSIONS, MAX_NESTING, Result, fault, fault_with_help};
use crate::syntax::yaml::Place;

pub const ESCAPE_HELP: &str = r"to keep braces for Prow or another tool, write `\{{`";

pub fn parse(text: &str, at: &Place) -> Result<Template> {
    let starts: Vec<usize> = text.match_indices("{{").map(|(start, _)| start).collect();
    if starts.len() > MAX_EXPRESSIONS {
        return Err(fault(at, format!("this string has more than the limit of {MAX_EXPRESSIONS} expressions")));
    }
    let mut escaped = String::with_capacity(text.len());
    let (mut copied, mut tags) = (0, Vec::new());
    for start in starts {
        let (before, inside) = (&text[..start], &text[start + 2..]);
        if before.ends_with('\\') && !before.ends_with(r"\\") {
            continue;
        }
        if is_go_action(inside) {
            escaped.extend([&text[copied..start], r"\"]);
            copied = start;
        } else {
            tags.push(inside.trim_start_matches(|c: char| c == '~' || c.is_whitespace()));
        }
    }
    escaped.push_str(&text[copied..]);

    // Handlebars' parser recurses without a limit, so what can nest is counted first.
    let count = |head: &str| tags.iter().filter(|tag| tag.starts_with(head)).count();
    if count("#") + count("else") + count("^") > MAX_NESTING || tags.iter().any(|tag| brackets(tag) > MAX_NESTING) {
        return Err(fault(at, format!("this string has more than the limit of {MAX_NESTING} blocks or brackets")));
    }
    Template::compile(&escaped).map_err(|error| match error.reason() {
        TemplateErrorReason::MismatchingClosedHelper(opened, closed) => {
            fault(at, format!("`{{{{#{opened}}}}}` is closed by `{{{{/{closed}}}}}`"))
        }
        _ if count("#") > count("/") => {
            fault_with_help(at, "a block is never closed", "end `{{#if …}}` with `{{/if}}`")
        }
        _ => fault_with_help(at, "the `{{…}}` in this string is not valid Handlebars", ESCAPE_HELP),
    })
}

/// `{{.Spec.Job}}`, `{{ .Version }}` or `{{- .Name}}`, but not Handlebars' `{{./name}}` or `{{../name}}`.
fn is_go_action(inside: &str) -> bool {
    let inside = inside.strip_prefix("- ").unwrap_or(inside).trim_start();
    inside.starts_with('.') && !inside.starts_with("..") && !inside.starts_with("./")
}

/// How many brackets are opened before the tag that `rest` starts with ends.
fn brackets(rest: &str) -> usize {
    if rest.starts_with('!') {
        return 0;
    }
    let (mut opened, mut braces, mut quote, mut escaped) = (0, 0usize, None, false);
    for character in rest.chars() {
        opened += usize::from("([{".contains(character));
        match (quote, character) {
            (Some(open), _) => quote = Some(open).filter(|_| escaped || character != open),
            (None, '"' | '\'') => quote = Some(character),
            (None, '{') => braces += 1,
            (None, '}') if braces == 0 => break,
            (None, '}') => braces -= 1,
            (None, _) => {}
        }
        escaped = !escaped && character == '\\';
    }
    opened
}

/// Where a name is within the `{{…}}` of a string.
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
