//! Refuses what YAML 1.2 allows and Prow's parser does not.

use std::ops::Range;

use super::events;
use super::locate::{first_line, next_token};
use crate::base::fault::Problem;

/// The first character that Prow refuses anywhere, even in a comment.
pub fn characters(text: &str) -> Result<(), Problem> {
    let is_ordinary = |byte: u8| (b' '..=b'~').contains(&byte) | (byte == b'\n');
    // With no early exit, this compiles to vector instructions.
    if text.bytes().fold(true, |all, byte| all & is_ordinary(byte)) {
        return Ok(());
    }
    let is_refused = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    };
    let Some((at, character)) = text.char_indices().find(|&(_, character)| is_refused(character)) else {
        return Ok(());
    };
    if character == '\0' {
        let message = "Prow does not read NUL bytes, such as those of UTF-16 without a byte order mark";
        return Err(Problem::with_remedy(at..at + 1, message, "save the file as UTF-8"));
    }
    let code = u32::from(character);
    Err(Problem::with_remedy(
        at..at + character.len_utf8(),
        format!("the invisible character U+{code:04X} is not allowed, even in a comment"),
        format!("remove it, or write it as `\\u{code:04X}` in double quotes"),
    ))
}

/// The `%` lines that come next.
pub fn directives(text: &str, from: usize) -> Result<(), Problem> {
    let mut at = next_token(text, from);
    while text[at..].starts_with('%') {
        let line = first_line(text, at..text.len());
        let mut words = text[line.clone()].split_whitespace();
        if !matches!((words.next(), words.next()), (Some("%YAML"), Some("1.1")) | (Some("%TAG"), _)) {
            return Err(Problem::with_remedy(
                line,
                "Prow supports only the directives `%YAML 1.1` and `%TAG`",
                "remove this line",
            ));
        }
        at = next_token(text, line.end);
    }
    Ok(())
}

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

pub fn anchor_name(name: &str, range: Range<usize>) -> Result<(), Problem> {
    let Some(character) = name.chars().find(|&character| !is_name_character(character)) else { return Ok(()) };
    Err(Problem::with_remedy(
        range,
        format!("the name of an anchor cannot contain `{character}`"),
        "use only letters, digits, `-` and `_`; if this is text that starts with `&`, put it in quotes",
    ))
}

pub fn plain_in_flow(value: &str, range: Range<usize>) -> Result<(), Problem> {
    let what = match value {
        _ if value.starts_with(':') => "start with `:`",
        _ if value.contains('?') => "contain `?`",
        _ => return Ok(()),
    };
    Err(Problem::with_remedy(
        range,
        format!("inside `[...]` or `{{...}}`, unquoted text cannot {what}"),
        "put it in quotes",
    ))
}

/// `previous` is the end of the token before the key.
pub fn key_in_flow(text: &str, previous: usize, key: Range<usize>) -> Result<(), Problem> {
    let colon = next_token(text, key.end);
    let contains = |range, wanted: &[char]| text.get(range).is_some_and(|it: &str| it.contains(wanted));
    if text[colon..].starts_with(':') && contains(key.start..colon, &['\n']) && !contains(previous..key.start, &['?']) {
        let help = "put the key and its `:` on one line, or add the `,` that is missing";
        return Err(Problem::with_remedy(first_line(text, key), "this key is not on the same line as its `:`", help));
    }
    Ok(())
}

pub fn escapes(text: &str, quoted: Range<usize>) -> Result<(), Problem> {
    let written = text.get(quoted.clone()).unwrap_or_default();
    for offset in events::escapes(written) {
        let at = quoted.start + offset;
        match written.as_bytes()[offset + 1..] {
            [b'/', ..] => {
                return Err(Problem::with_remedy(
                    at..at + 2,
                    "Prow does not support the escape `\\/`",
                    "write `/` alone",
                ));
            }
            [b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => {
                let help = "write the character itself, or one escape of eight digits, as in `\\U0001F600`";
                return Err(Problem::with_remedy(at..at + 6, "Prow does not read surrogate pairs", help));
            }
            _ => {}
        }
    }
    Ok(())
}
