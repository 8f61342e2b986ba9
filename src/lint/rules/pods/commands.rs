//! Commands written as if a shell would split them, and shells that do not get their script.

use k8s_openapi::api::core::v1::Container;

use super::containers;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&UNSPLIT_COMMAND, &SHELL_WITHOUT_C, &IGNORED_SHELL_ARGUMENTS], checks: &[Check::Job(check)] };

static UNSPLIT_COMMAND: Rule = Rule {
    name: "unsplit-command",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A program and its arguments are in one string. No shell splits `command` and `args`, so the whole \
        string is looked up as the name of a program, and the job fails on every run. Make each word a separate item, \
        or run the string with `sh -c`.",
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

const SHELLS: [&str; 6] = ["bash", "sh", "zsh", "dash", "ash", "ksh"];

/// A container's `command` and `args`, as the one list that is run.
struct Words<'a> {
    job: &'a Job,
    list: &'static str,
    index: usize,
    command: &'a [String],
    args: &'a [String],
}

impl Words<'_> {
    fn get(&self, position: usize) -> Option<&str> {
        self.command.iter().chain(self.args).nth(position).map(String::as_str)
    }

    fn at(&self, position: usize) -> Place {
        let container = self.job.at.get("spec").get(self.list).item(self.index);
        match position.checked_sub(self.command.len()) {
            Some(position) => container.get("args").item(position),
            None => container.get("command").item(position),
        }
    }
}

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    for (list, index, Container { command, args, .. }) in containers(job) {
        let (command, args) = (command.as_deref().unwrap_or_default(), args.as_deref().unwrap_or_default());
        let words = Words { job, list, index, command, args };
        if command.first().is_some_and(|program| holds_arguments(program)) {
            out.add(&UNSPLIT_COMMAND, words.at(0), "this whole string is treated as the name of a program")
                .help("make each word a separate item, or put `sh` and `-c` before it");
        } else if let Some(position) = (0..2).find(|position| words.get(*position).is_some_and(is_shell)) {
            // The shell may be the argument of a wrapper, such as `env` or `runner.sh`.
            shell(&words, position, out);
        }
    }
}

fn has_words(text: &str) -> bool {
    text.trim().contains(char::is_whitespace)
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

fn is_shell(word: &str) -> bool {
    SHELLS.iter().any(|shell| word.strip_suffix(shell).is_some_and(|path| path.is_empty() || path.ends_with("bin/")))
}

fn shell(words: &Words<'_>, start: usize, out: &mut Findings) {
    let mut position = start + 1;
    let mut has_c = false;
    while let Some(option) = words.get(position).filter(|word| word.starts_with(['-', '+'])) {
        if has_words(option) {
            out.add(&UNSPLIT_COMMAND, words.at(position), "the shell treats this whole string as one option")
                .help("make the option and what follows it separate items");
            return;
        }
        let letters = if option.starts_with("--") { "" } else { option };
        if letters.contains('s') {
            return;
        }
        has_c |= letters.contains('c');
        position += 1 + letters.matches(['o', 'O']).count() + usize::from(matches!(option, "--rcfile" | "--init-file"));
    }
    let Some(script) = words.get(position) else { return };
    if !has_c && (holds_arguments(script) || script.contains('\n')) {
        out.add(&SHELL_WITHOUT_C, words.at(position), "the shell treats this as a file name")
            .label(words.at(start), "the shell")
            .help("put `-c` before it");
    } else if has_c && words.get(position + 1).is_some() && !reads_arguments(script) {
        out.add(&IGNORED_SHELL_ARGUMENTS, words.at(position + 1), "the shell runs only the first string after `-c`")
            .label(words.at(position), "this is the whole script")
            .help("move this and what follows into the script");
    }
}

fn reads_arguments(script: &str) -> bool {
    let is_parameter =
        |rest: &str| rest.trim_start_matches(['{', '!']).starts_with(|c: char| c.is_ascii_digit() || "@*#".contains(c));
    // These read the parameters without naming them.
    let is_implicit = |word: &str| matches!(word, "source" | "." | "getopts" | "for");
    script.split('$').skip(1).any(is_parameter) || script.split_whitespace().any(is_implicit)
}
