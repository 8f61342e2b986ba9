//! What a container runs: its wrappers, its program, and any shell among its words.

use crate::base::words::is_among;
use crate::lint::rules::pods::containers;
use crate::project::resolve::Job;
use crate::syntax::kube::list::items;
use crate::syntax::kube::spec::Container;
use crate::syntax::shell::is_assignment;
use crate::syntax::yaml::Place;

const SHELLS: [&str; 6] = ["bash", "sh", "zsh", "dash", "ash", "ksh"];

/// These run their arguments as they are. The first four are in the CI images of Kubernetes, Istio and others.
pub const WRAPPERS: [&str; 12] = [
    "runner.sh",
    "runner",
    "wrapper.sh",
    "entrypoint",
    "dumb-init",
    "env",
    "nice",
    "nohup",
    "sudo",
    "time",
    "timeout",
    "tini",
];

/// Of the words of one command that name a shell.
const MAX_SHELLS: usize = 4;

/// A container's `command` and `args`, as the one list that is run.
pub struct Invocation<'a> {
    pub job: &'a Job,
    pub container: &'a Container,
    list: &'static str,
    index: usize,
    command: &'a [String],
    args: &'a [String],
    /// The position of the first word after the wrappers. None if the image's entrypoint decides what is run.
    pub program: Option<usize>,
}

pub struct Shell {
    pub position: usize,
    /// The first word after its options.
    pub operand_position: usize,
    pub operand: Operand,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Script,
    File,
    /// With `-s`, the script comes from standard input.
    Argument,
    UnsplitOption,
}

pub fn invocations(job: &Job) -> impl Iterator<Item = Invocation<'_>> {
    containers(job).map(move |(list, index, container)| {
        let (command, args) = (items(&container.command), items(&container.args));
        let call = Invocation { job, container, list, index, command, args, program: None };
        let program = std::iter::successors(Some(0), |&position| call.after_wrapper(position)).last();
        Invocation { program: program.filter(|&position| position > 0 || !command.is_empty()), ..call }
    })
}

impl<'a> Invocation<'a> {
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.command.iter().chain(self.args).map(String::as_str)
    }

    pub fn get(&self, position: usize) -> Option<&'a str> {
        self.command.get(position).or_else(|| self.args.get(position - self.command.len())).map(String::as_str)
    }

    pub fn at(&self, position: usize) -> Place {
        let container = self.job.at.get("spec").get(self.list).item(self.index);
        match position.checked_sub(self.command.len()) {
            Some(position) => container.get("args").item(position),
            None => container.get("command").item(position),
        }
    }

    /// None for an init container, which gets no variables from presets or from Prow.
    pub fn container_index(&self) -> Option<usize> {
        (self.list == "containers").then_some(self.index)
    }

    /// Where the command of a wrapper starts. An option that we do not know may change how the rest is read.
    fn after_wrapper(&self, position: usize) -> Option<usize> {
        let wrapper = name_of(self.get(position)?);
        if !is_among(&WRAPPERS, wrapper) {
            return None;
        }
        let is_own = |word: &str| match wrapper {
            "env" | "sudo" => matches!(word, "--" | "-i" | "-E") || is_assignment(word),
            _ => word == "--",
        };
        let next = (position + 1..).find(|&next| !self.get(next).is_some_and(is_own))?;
        (!self.get(next)?.starts_with('-')).then_some(next + usize::from(wrapper == "timeout"))
    }

    pub fn shells(&self) -> impl Iterator<Item = Shell> {
        let named = self.words().enumerate().filter(|(_, word)| is_shell(word));
        named.take(MAX_SHELLS).map(|(position, _)| self.shell_at(position))
    }

    /// The shell that is given a script with `-c`.
    pub fn inline_shell(&self) -> Option<Shell> {
        self.shells().find(|shell| shell.operand == Operand::Script && self.get(shell.operand_position).is_some())
    }

    fn shell_at(&self, position: usize) -> Shell {
        let mut shell = Shell { position, operand_position: position + 1, operand: Operand::File };
        while let Some(option) = self.get(shell.operand_position).filter(|word| word.starts_with(['-', '+'])) {
            if has_words(option) {
                return Shell { operand: Operand::UnsplitOption, ..shell };
            }
            let letters = if option.starts_with("--") { "" } else { option };
            if letters.contains('c') {
                shell.operand = Operand::Script;
            } else if letters.contains('s') && shell.operand == Operand::File {
                shell.operand = Operand::Argument;
            }
            let values =
                letters.matches(['o', 'O']).count() + usize::from(matches!(option, "--rcfile" | "--init-file"));
            shell.operand_position += 1 + values;
            if matches!(option, "-" | "--") {
                break;
            }
        }
        shell
    }
}

pub fn has_words(text: &str) -> bool {
    text.trim().contains(char::is_whitespace)
}

/// The name of an installed program. Any other path is a repository's own script, and is left whole.
pub fn name_of(program: &str) -> &str {
    /// No program that the rules know has a longer one.
    const LONGEST_NAME: usize = 16;
    let (bytes, mut start) = (program.as_bytes(), program.len());
    while start > 0 && bytes[start - 1] != b'/' && program.len() - start < LONGEST_NAME {
        start -= 1;
    }
    match bytes[..start] {
        [.., b'b', b'i', b'n', b'/'] if !has_words(&program[..start]) => &program[start..],
        _ => program,
    }
}

pub fn is_shell(word: &str) -> bool {
    matches!(word.as_bytes(), [.., b's', b'h']) && is_among(&SHELLS, name_of(word))
}
