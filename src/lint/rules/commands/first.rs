//! The first thing that each container runs. Nothing has yet changed its folder or made a file.

use super::inline::Inline;
use super::invocation::{Invocation, Operand, WRAPPERS, invocations, is_shell};
use crate::base::source::Span;
use crate::project::resolve::Job;

/// Commands that leave the files and the folder as they are.
const HARMLESS: [&str; 4] = ["", "set", "export", "echo"];

/// For each container, its words without wrappers. A shell that is given a file counts as a wrapper.
pub fn first_command(job: &Job) -> Vec<Vec<(String, Span)>> {
    let starts_in_clone =
        |call: &Invocation<'_>| call.container_index().is_some() && call.container.working_dir.is_none();
    invocations(job).filter(starts_in_clone).filter_map(|call| words(&call)).collect()
}

fn words(call: &Invocation<'_>) -> Option<Vec<(String, Span)>> {
    let program = call.program?;
    let word = |position: usize| Some((call.get(position)?.to_owned(), call.at(position).span()));
    let Some(shell) = call.shells().find(|shell| shell.position == program) else {
        return Some((program..).map_while(word).collect());
    };
    match shell.operand {
        Operand::File => word(shell.operand_position).filter(|(path, _)| path.contains('/')).map(|script| vec![script]),
        Operand::Script => {
            let inline = Inline::parse(call, &shell).filter(|inline| inline.script.error.is_none())?;
            let (text, script) = (inline.text(), &inline.script);
            let command = script.commands.iter().find(|it| it.is_captured || !HARMLESS.contains(&it.program(text)))?;
            // In a function or behind a condition, it may run later or never.
            let before = &text[..command.range.start];
            let is_plain = script.functions.is_empty()
                && !before.split_whitespace().any(|it| ["if", "while", "until", "||"].contains(&it));
            let words = command.words.iter().skip(command.assignments).filter(|_| is_plain);
            let words = words
                .skip_while(|word| WRAPPERS[..3].contains(&&text[(*word).clone()]) || is_shell(&text[(*word).clone()]));
            Some(words.map(|word| (text[word.clone()].to_owned(), inline.span(word.clone()))).collect())
        }
        Operand::Argument | Operand::UnsplitOption => None,
    }
}
