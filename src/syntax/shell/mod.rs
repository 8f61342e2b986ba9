//! Shell scripts, read as bash reads them. Nothing is expanded or run.
//!
//! The grammar and the scanner call each other, since where a `$(` ends depends on the commands in it.

mod condition;
mod grammar;
mod here_document;
mod outline;
mod parser;
#[cfg(test)]
mod tests;
mod word;

pub use outline::{Command, Error, EscapedBlank, Problem, Script, Variable};
pub use word::{is_assignment, variables_in};

/// Of compound commands, quotes and substitutions, counted together.
pub const MAX_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Takes as ordinary text what only bash gives a meaning to, such as `[[` and `$'`.
    pub posix: bool,
    /// Patterns such as `!(a|b)` are on from the start.
    pub extglob: bool,
}

/// Stops at the first error, as a shell does. What came before it is still in the outline.
pub fn parse(text: &str, options: Options) -> Script {
    let mut parser = parser::Parser::new(text, options);
    parser.script.error = parser.program().err();
    parser.script
}
