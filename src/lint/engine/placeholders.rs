//! A value that is still to be filled in proves nothing about its field.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::finding::{Finding, Severity};
use crate::base::parallel;
use crate::base::source::Span;
use crate::lint::rules::files::reading::INVALID_VALUE;
use crate::lint::rules::project::unfinished::UNFILLED_PLACEHOLDER;
use crate::lint::rules::{holds_for_placeholders, leaves_things_unchecked};

const FINDINGS_PER_TASK: usize = 256;

/// Turns each finding about a placeholder into a note. Tells whether one of them was an error.
pub fn excuse(findings: &mut [Finding], keeps_undecoded: bool) -> bool {
    let was_error = AtomicBool::new(false);
    parallel::for_each(findings, FINDINGS_PER_TASK, |_, finding| {
        let is_undecoded = finding.rule == INVALID_VALUE.name;
        if holds_for_placeholders(finding.rule)
            || (leaves_things_unchecked(finding) && (!is_undecoded || keeps_undecoded))
        {
            return;
        }
        let Some(found) = in_or_around(&finding.span) else { return };
        was_error.fetch_or(finding.severity == Severity::Error, Relaxed);
        let (level, rest) =
            if is_undecoded { (Severity::Warning, ", nor is what depends on it") } else { (Severity::Note, "") };
        let message = format!("`{}` is a placeholder, so this is not checked{rest}", found.text());
        let mut note = Finding::new(UNFILLED_PLACEHOLDER.name, level, found, message);
        note.help(format!("if nothing fills it in: {}", finding.message)).subject.job = finding.subject.job.take();
        *finding = note;
    });
    was_error.into_inner()
}

/// A finding may point at one character of a placeholder, such as the `$` in a regex.
fn in_or_around(span: &Span) -> Option<Span> {
    let (text, range) = (&span.source().text, span.range());
    let is_in_word = |c: char| !c.is_whitespace() && !"\"',".contains(c);
    let start = text[..range.start].trim_end_matches(is_in_word).len();
    let end = text.len() - text[range.end..].trim_start_matches(is_in_word).len();
    let word = &text[start..end];
    let found = word
        .match_indices(['$', '_'])
        .find_map(|(at, _)| Some(start + at..start + at + length_of_placeholder(&word[at..])?));
    found.map(|range| Span::new(span.source(), range))
}

fn length_of_placeholder(text: &str) -> Option<usize> {
    let name_length = |rest: &str, is_letter: fn(&char) -> bool| {
        let length = rest.find(|c: char| !is_letter(&c) && !c.is_ascii_digit() && c != '_').unwrap_or(rest.len());
        rest.starts_with(|c: char| is_letter(&c)).then_some(length)
    };
    if let Some(rest) = text.strip_prefix("${") {
        let after = &rest[name_length(rest, char::is_ascii_alphabetic)?..];
        // A default may follow the name.
        return after.starts_with(['}', ':', '=', '-']).then(|| Some(text.find('}')? + 1))?;
    }
    let rest = text.strip_prefix("__")?;
    Some(rest[..name_length(rest, char::is_ascii_uppercase)?].rfind("__")? + "____".len())
}

#[cfg(test)]
mod tests {
    use super::length_of_placeholder;

    #[test]
    fn only_the_usual_forms_are_placeholders() {
        let lengths = ["${A_1}/x", "${a:=b}", "__NAME_2__-x", "__init__.py", "${2}", "$(A)", "${A", "__A"]
            .map(length_of_placeholder);
        assert_eq!(lengths, [Some(6), Some(7), Some(10), None, None, None, None, None]);
    }
}
