//! Scripts that the shell cannot parse.

use super::backslashes;
use super::inline::Inline;
use crate::base::finding::{Finding, Severity};
use crate::lint::{Findings, Prow, Rule};
use crate::syntax::shell::{Error, Problem};

pub static SHELL_SYNTAX: Rule = Rule {
    name: "shell-syntax",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The script of `bash -c` or `sh -c` does not parse. The shell runs the lines before the mistake, and \
        then fails. It is a warning where the image, an alias or an unknown wrapper could change how the script is \
        read, and a note after a line that always exits.",
};

pub static MALFORMED_CONDITION: Rule = Rule {
    name: "malformed-condition",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A script has a `[[ ]]` or a `for (( ))` that bash cannot parse. Bash runs nothing from there on, and \
        in some versions it still exits with 0, so that the job passes.",
};

pub static UNCLOSED_HERE_DOCUMENT: Rule = Rule {
    name: "unclosed-here-document",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The line that should end a here-document has blanks around it. The document then takes in the rest \
        of the script, which never runs, and the job may well pass. Indent that line as far as the script's first.",
};

pub static UNCHECKED_SCRIPT: Rule = Rule {
    name: "unchecked-script",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A script is too long or too deeply nested to be checked, or uses syntax of zsh or ksh that bash \
        does not have. Move it into a file.",
};

const LONGEST_QUOTATION: usize = 40;

/// Tells whether all of the script that runs was understood.
pub fn check(inline: &Inline<'_>, out: &mut Findings) -> bool {
    let script = &inline.script;
    let padded = script.padded_delimiter.clone().filter(|at| script.reaches(at.start)).map(|at| inline.span(at));
    let (endless, unindent) = ("blanks keep this from ending the here-document", "remove the blanks around it");
    let Some(error) = &script.error else {
        if let Some(at) = padded {
            out.add(&UNCLOSED_HERE_DOCUMENT, at, endless).help(unindent);
        }
        return true;
    };
    let at = || inline.span(error.at.clone());
    if error.problem == Problem::TooComplex {
        out.add(&UNCHECKED_SCRIPT, at(), "this script is not checked, as it is nested too deeply");
        return false;
    } else if let name @ ("zsh" | "ksh") = inline.shell_name() {
        out.add(&UNCHECKED_SCRIPT, at(), format!("this script is not checked, as only {name} may understand this"));
        return false;
    }
    let finding = match padded {
        Some(padded) => out.add(&SHELL_SYNTAX, padded, endless).label(at(), "so this is never closed").help(unindent),
        None => report(inline, error, out),
    };
    let defines_alias = script.commands.iter().any(|command| command.program(inline.text()) == "alias");
    if script.exit.is_some() {
        finding.severity(Severity::Note).help("the script exits before it gets here: remove the rest");
    } else if defines_alias || !inline.is_run_directly() || error.problem == Problem::ExtendedPattern {
        finding.severity(Severity::Warning);
    }
    script.exit.is_some()
}

fn report<'a>(inline: &Inline<'_>, error: &Error, out: &'a mut Findings) -> &'a mut Finding {
    let text = inline.text();
    let written = &text[error.at.clone()];
    let token = shown(written);
    let message = match &error.problem {
        Problem::Unclosed("\"" | "'" | "`") => "this quote is never closed".to_owned(),
        Problem::Unclosed(closer) => format!("{token} has no `{closer}`"),
        Problem::Unfinished => format!("nothing follows {token}"),
        Problem::ExtendedPattern => format!("the shell does not expect {token} here, unless `extglob` is on"),
        Problem::Condition => format!("bash cannot parse the condition at {token}"),
        Problem::Unexpected(_) | Problem::TooComplex => format!("the shell does not expect {token} here"),
    };
    let rule = if error.problem == Problem::Condition { &MALFORMED_CONDITION } else { &SHELL_SYNTAX };
    let doubtful = inline.script.doubtful_quote.filter(|at| *at < error.at.start).map(|at| at..at + 1);
    let culprit = doubtful.clone().filter(|quote| &text[quote.clone()] == written);
    let finding = out.add(rule, inline.span(culprit.as_ref().unwrap_or(&error.at).clone()), message);
    let starts_line = text[..error.at.start].trim_end_matches([' ', '\t']).ends_with('\n');
    match &error.problem {
        Problem::Unexpected(_) if starts_line && matches!(written, "&&" | "||" | "|") => {
            finding.help("end the line before it with a backslash");
        }
        Problem::Unexpected(Some((opener, closer))) => {
            finding.label(inline.span(opener.clone()), format!("this still needs its `{closer}`"));
        }
        Problem::Unclosed("then" | "do" | "fi" | "done" | "esac") if !text.trim_end().contains('\n') => {
            finding.help("the script is all one line: separate its commands with `;`, or write it under `|`");
        }
        Problem::ExtendedPattern => {
            finding.help("quote it, or for a pattern put `shopt -s extglob` on an earlier line");
        }
        Problem::Condition if written != "(" => {
            finding.help("end it with `]]`, and put spaces around its brackets and operators");
        }
        _ => {}
    }
    if culprit.is_some() {
        finding.label(inline.span(error.at.clone()), "the quotes after it pair off wrongly, and this one is left over");
    } else if let Some(quote) = doubtful {
        finding.label(inline.span(quote), "perhaps this quote is not closed where it should be");
    } else if let Some((at, _)) = backslashes::strays(inline).next() {
        finding.label(inline.span(at..at + 1), "this escapes a space, and continues no line");
    }
    finding
}

fn shown(token: &str) -> String {
    match token.lines().next().unwrap_or_default() {
        "" => "the end of the line".to_owned(),
        line => format!("`{}`", &line[..line.floor_char_boundary(LONGEST_QUOTATION)]),
    }
}
