//! Flags that have come loose from their command.

use super::MAX_FINDINGS_IN_STRING;
use super::backslashes::with_blanks;
use super::inline::Inline;
use crate::base::finding::Severity;
use crate::base::fix::Fix;
use crate::base::source::Span;
use crate::lint::{Findings, Prow, Rule};
use crate::syntax::shell::Command;

pub static LOST_CONTINUATION: Rule = Rule {
    name: "lost-continuation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A script runs a flag as if it were a program. Usually the line before it lacks its backslash, or a \
        comment or an empty line is in between. The command runs without its remaining flags, and then the shell \
        fails with \"command not found\".",
};

/// `strays` are the offsets of the backslashes that were reported already.
pub fn check(inline: &Inline<'_>, strays: &[usize], out: &mut Findings) {
    let (text, script) = (inline.text(), &inline.script);
    let is_flag = |command: &&Command| {
        command.program(text).trim_start_matches(['"', '\'']).starts_with('-') && script.reaches(command.range.start)
    };
    for command in script.commands.iter().filter(is_flag).take(MAX_FINDINGS_IN_STRING) {
        let (program, start) = (command.program(text), command.range.start);
        let previous_line = text[..start].trim_end().rfind('\n').unwrap_or_default()..start;
        if strays.iter().any(|at| previous_line.contains(at))
            || script.functions.iter().any(|name| &text[name.clone()] == program)
        {
            continue;
        }
        let flag = inline.span(command.words[command.assignments].clone());
        let previous = script.commands.iter().filter(|it| it.range.end <= start).max_by_key(|it| it.range.end);
        let end = previous.filter(|it| !it.program(text).is_empty()).map(|it| it.range.end);
        let gap = end.map_or("", |end| &text[end..start]);
        let help = match end {
            _ if program == "-" => "this is inside the script, where `-` starts no item of a list",
            _ if command.assignments > 0 => "name the program; to assign its output, write `NAME=$(program ...)`",
            Some(end) if gap.trim_matches([' ', '\t']) == "\n" => {
                missing_backslash(inline, end, flag, out);
                continue;
            }
            _ if gap.trim_start().starts_with(['\\', '#']) || (gap.contains('\n') && gap.trim().is_empty()) => {
                "a comment or an empty line ends the command before it, even after a backslash"
            }
            _ => "join it to the command that it belongs to",
        };
        out.add(&LOST_CONTINUATION, flag, "the shell runs this as a program").help(help);
    }
}

/// `end` is that of the command on the line before `flag`.
fn missing_backslash(inline: &Inline<'_>, end: usize, flag: Span, out: &mut Findings) {
    let last_word = inline.text()[..end].rfind([' ', '\t', '\n']).map_or(0, |blank| blank + 1);
    let word = inline.span(last_word..end);
    let at = with_blanks(&word);
    // In a quoted YAML string, the line break is spelt in some other way.
    let gap = at.source().text.get(at.range().end..flag.range().start).unwrap_or_default();
    let fix = matches!(gap.trim_end_matches([' ', '\t']), "\n" | "\r\n").then(|| format!("{} \\", word.text()));
    out.add(&LOST_CONTINUATION, &at, "this line does not continue on the next, which starts with a flag")
        .label(flag, "the shell runs this as a program")
        .help("end the line with a backslash")
        .fix(fix.map(|text| Fix::write(at, text).titled("End the line with a backslash")));
}
