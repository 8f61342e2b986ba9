//! Commands written as if a shell would read them, and shells that do not get their script.

use super::invocation::{Invocation, Operand, Shell, has_words, invocations, is_shell, name_of};
use crate::base::byte_set::ByteSet;
use crate::base::finding::Severity;
use crate::base::words::is_among;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::shell::is_assignment;

pub static FAMILY: Family = Family {
    rules: &[&UNSPLIT_COMMAND, &SHELL_WITHOUT_C, &IGNORED_SHELL_ARGUMENTS, &OPERATOR_WITHOUT_SHELL],
    checks: &[Check::Pod(check)],
};

static UNSPLIT_COMMAND: Rule = Rule {
    name: "unsplit-command",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A program and its arguments are in one string. No shell splits `command` and `args`, nor does a \
        wrapper such as `runner.sh`, so the whole string is looked up as the name of a program, and the job fails on \
        every run. Make each word a separate item, or run the string with `sh -c`.",
};

static SHELL_WITHOUT_C: Rule = Rule {
    name: "shell-without-c",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A shell is given a script without `-c`. It treats the script as a file name, and exits with 127 on \
        every run.",
};

static IGNORED_SHELL_ARGUMENTS: Rule = Rule {
    name: "ignored-shell-arguments",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Extra arguments follow the script of `sh -c`, and the script does not read them. They only become \
        `$0`, `$1` and so on: `[sh, -c, make, test]` runs plain `make`, which may well pass. Join them into one \
        string.",
};

static OPERATOR_WITHOUT_SHELL: Rule = Rule {
    name: "operator-without-shell",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A command has `&&`, `|`, `>` or other shell syntax, but no shell reads it. The program gets it as \
        one more argument, and so does not run what follows. Put the whole command into one string after `sh -c`.",
};

/// These join their arguments, and give them to a shell.
const JOINERS: [&str; 6] = ["eval", "gcloud", "hyperfine", "parallel", "ssh", "watch"];
/// These give their own meaning to `;`, `|`, `<` and the like.
const PUNCTUATED: [&str; 10] = ["[", "awk", "cut", "expr", "fd", "find", "grep", "sed", "test", "tr"];

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    for call in invocations(job) {
        let found = out.found.len();
        program(&call, out);
        // After a program that we do not know, `bash` may be the value of a flag.
        let is_run = |shell: &Shell| shell.position < 2 || Some(shell.position) == call.program;
        if let Some(first) = call.shells().next().filter(|shell| is_run(shell) && out.found.len() == found) {
            shell(&call, &first, out);
        }
        if out.found.len() == found {
            operators(&call, out);
        }
    }
}

fn program(call: &Invocation<'_>, out: &mut Findings) {
    let Some((position, word)) = call.program.and_then(|position| Some((position, call.get(position)?))) else {
        return;
    };
    let finding = if holds_arguments(word) {
        out.add(&UNSPLIT_COMMAND, call.at(position), "this whole string is treated as the name of a program")
            .help("make each word a separate item, or put `sh` and `-c` before it")
    } else if is_assignment(word) {
        out.add(&OPERATOR_WITHOUT_SHELL, call.at(position), "this assignment is treated as the name of a program")
            .help("set the variable under `env`, or put an item `env` before it")
    } else {
        return;
    };
    if position > 0 {
        finding.label(call.at(0), "this runs its arguments as they are");
    }
}

/// Allows a path such as `/opt/my tools/run`, whose spaces are in the names of folders.
fn holds_arguments(program: &str) -> bool {
    let is_path = || {
        let starts_argument = |word: &str| word.starts_with(['-', '/', '.']);
        program.starts_with('/')
            && program.rsplit('/').next().is_some_and(|name| !has_words(name))
            && !program.split_whitespace().skip(1).any(starts_argument)
            && !program.split_whitespace().next().is_some_and(is_shell)
    };
    has_words(program) && !is_path() && !program.contains(":\\")
}

fn shell(call: &Invocation<'_>, shell: &Shell, out: &mut Findings) {
    let (position, Some(word)) = (shell.operand_position, call.get(shell.operand_position)) else { return };
    match shell.operand {
        Operand::UnsplitOption => {
            out.add(&UNSPLIT_COMMAND, call.at(position), "the shell treats this whole string as one option")
                .help("make the option and what follows it separate items");
        }
        Operand::File if word == "-c" || holds_arguments(word) || word.contains('\n') => {
            out.add(&SHELL_WITHOUT_C, call.at(position), "the shell treats this as a file name")
                .label(call.at(shell.position), "the shell")
                .help(if word == "-c" {
                    "remove the item before it, which ends the options"
                } else {
                    "put `-c` before it"
                });
        }
        Operand::Script if call.get(position + 1).is_some() && !reads_arguments(word) => {
            out.add(&IGNORED_SHELL_ARGUMENTS, call.at(position + 1), "the shell runs only the first string after `-c`")
                .label(call.at(position), "this is the whole script")
                .help("move this and what follows into the script");
        }
        _ => {}
    }
}

fn reads_arguments(script: &str) -> bool {
    let is_parameter =
        |rest: &str| rest.trim_start_matches(['{', '!']).starts_with(|c: char| c.is_ascii_digit() || "@*#".contains(c));
    // These read the parameters without naming them.
    let is_implicit = |word: &str| matches!(word, "source" | "." | "getopts" | "for");
    script.split('$').skip(1).any(is_parameter) || script.split_whitespace().any(is_implicit)
}

fn operators(call: &Invocation<'_>, out: &mut Findings) {
    // The image's entrypoint may be a shell.
    let Some(program) = call.program else { return };
    let end = call.inline_shell().map_or(usize::MAX, |shell| shell.position);
    let is_make = call.get(program).is_some_and(|word| name_of(word) == "make");
    let (mut is_punctuated, mut previous) = (false, "");
    for (position, word) in call.words().enumerate().take(end).skip(program) {
        let name = name_of(word);
        if !is_make && is_among(&JOINERS, name) {
            return;
        }
        let is_value = |operator: &str| operator.len() == 1 && (is_punctuated || takes_punctuation(previous));
        if let Some(operator) = operator_in(word, is_make).filter(|operator| !is_value(operator)) {
            let start = word.find(operator).unwrap_or_default();
            let at = call.at(position).span_within(start..start + operator.len());
            out.add(
                &OPERATOR_WITHOUT_SHELL,
                at,
                format!("no shell reads this `{operator}`, so it is only an argument"),
            )
            .label(call.at(program), "this program gets it")
            .help("put the whole command into one string, after `sh` and `-c`");
            return;
        }
        // As an argument, `test` is the name of a target.
        is_punctuated |= is_among(&PUNCTUATED, name) && (word != "test" || position == program);
        previous = word;
    }
}

/// An argument of another program than make may well be a script of its own.
fn operator_in(word: &str, is_make: bool) -> Option<&str> {
    let word = word.trim();
    match word {
        "&&" | "||" | "|" | "|&" | ";" | "&" | "<" | ">" | ">>" | "2>" | "&>" | "2>&1" | ">&2" => Some(word),
        ">/dev/null" | "2>/dev/null" | "&>/dev/null" => Some(word),
        _ if const { &ByteSet::of(b"&|") }.find(word.as_bytes()).is_none() => None,
        _ => ["&&", "||"].into_iter().find(|operator| {
            word.split_once(operator).is_some_and(|(before, after)| {
                (before.is_empty() && after.starts_with(' '))
                    || (after.is_empty() && before.ends_with(' '))
                    || (is_make && !before.contains('='))
            })
        }),
    }
}

fn takes_punctuation(flag: &str) -> bool {
    let names_separator = || ["sep", "delim"].iter().any(|name| flag.contains(name));
    matches!(flag, "-d" | "-F" | "-s" | "-t") || (flag.starts_with("--") && !flag.contains('=') && names_separator())
}
