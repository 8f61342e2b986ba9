//! Backslashes that were meant to continue a line, and escape a space instead.

use super::MAX_FINDINGS_IN_STRING;
use super::inline::Inline;
use super::invocation::Invocation;
use crate::base::finding::Severity;
use crate::base::fix::Fix;
use crate::base::source::Span;
use crate::lint::{Findings, Prow, Rule};

pub static STRAY_BACKSLASH: Rule = Rule {
    name: "stray-backslash",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A backslash that should continue a line is followed by a space. Either the space was typed, or YAML \
        made it from the line break, as it does in every style but `|`. The program then gets an argument such as \
        `\" --flag\"`, which it does not take for a flag. Outside a script, the program gets the backslash itself.",
};

const BLANKS: [char; 2] = [' ', '\t'];

/// Each costs a search for where it is written.
const MAX_CANDIDATES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stray {
    BeforeBlanks,
    BeforeComment,
    Folded,
    /// The lines were joined by hand, or by a generator.
    BeforeFlag,
}

/// Each with its offset in the script.
pub fn strays(inline: &Inline<'_>) -> impl Iterator<Item = (usize, Stray)> {
    let (text, script) = (inline.text(), &inline.script);
    let candidates = script.escaped_blanks.iter().filter(|blank| script.reaches(blank.at)).take(MAX_CANDIDATES);
    candidates.filter_map(move |blank| {
        let (at, after) = (blank.at, &text[blank.at + 2..]);
        let starts_word = text[..at].ends_with([' ', '\t', '\n', '&', '|', ';']);
        let rest = after.trim_start_matches(BLANKS);
        let stray = if !starts_word && !after.trim_start().starts_with('-') {
            return None;
        } else if rest.starts_with('\n') {
            Stray::BeforeBlanks
        } else if ends_line(&inline.span(at..at + 1)) {
            if rest.is_empty() { Stray::BeforeBlanks } else { Stray::Folded }
        } else if blank.in_quotes || !starts_word {
            return None;
        } else if rest.starts_with('#') {
            Stray::BeforeComment
        } else if after.starts_with('-') {
            Stray::BeforeFlag
        } else {
            return None;
        };
        Some((at, stray))
    })
}

/// Whether this backslash is the last thing on its line of the file.
fn ends_line(backslash: &Span) -> bool {
    let after = &backslash.source().text[backslash.range().end..];
    backslash.text().ends_with('\\') && after.trim_start_matches(BLANKS).starts_with(['\n', '\r'])
}

/// With the blanks that follow it in the file.
pub fn with_blanks(span: &Span) -> Span {
    let (text, range) = (&span.source().text, span.range());
    Span::new(span.source(), range.start..text.len() - text[range.end..].trim_start_matches(BLANKS).len())
}

/// Gives the offset of each.
pub fn in_script(inline: &Inline<'_>, out: &mut Findings) -> Vec<usize> {
    let mut found = Vec::from_iter(strays(inline));
    let offsets = found.iter().map(|(at, _)| *at).collect();
    // Lines that were joined are one mistake, however many they are.
    let mut is_first = true;
    found.retain(|(_, stray)| !matches!(stray, Stray::Folded | Stray::BeforeFlag) || std::mem::take(&mut is_first));
    for (at, stray) in found.into_iter().take(MAX_FINDINGS_IN_STRING) {
        let (message, help) = match stray {
            Stray::BeforeBlanks => ("a space follows this backslash, so the line is not continued", "remove the space"),
            Stray::BeforeComment => {
                ("a comment follows this backslash, so the line is not continued", "move the comment above the command")
            }
            Stray::Folded => (
                "YAML joins these lines with a space, which the backslash makes a part of the next word",
                "write the script under `|`, or remove the backslashes at the ends of its lines",
            ),
            Stray::BeforeFlag => {
                ("this backslash makes the space a part of the next word", "remove it, and any others like it")
            }
        };
        let span = inline.span(at..at + 1);
        let padded = with_blanks(&span);
        if stray == Stray::BeforeBlanks && ends_line(&span) && padded != span {
            let fix = Fix::write(padded.clone(), span.text()).titled("Remove the space");
            out.add(&STRAY_BACKSLASH, padded, message).help(help).fix([fix]);
        } else {
            out.add(&STRAY_BACKSLASH, span, message).help(help);
        }
    }
    offsets
}

/// A command that was pasted from a terminal, with its backslashes.
pub fn in_arguments(call: &Invocation<'_>, script: Option<usize>, out: &mut Findings) {
    for (position, word) in call.words().enumerate().filter(|(position, _)| Some(*position) != script) {
        let alone = memchr::memchr_iter(b'\\', word.as_bytes()).filter(|&at| {
            let (before, after) = (&word[..at], &word[at + 1..]);
            before.ends_with(' ') && (after.is_empty() || after.starts_with(' '))
        });
        let mut spans = alone.take(MAX_CANDIDATES).map(|at| call.at(position).span_within(at..at + 1));
        if let Some(span) = spans.find(ends_line) {
            out.add(&STRAY_BACKSLASH, span, "this backslash continues no line, and becomes a part of the argument")
                .help("remove it, and any others like it");
        }
    }
}
