//! A container's `command` and `args`, and the shell scripts in them.

#[cfg(test)]
mod agreement;
pub mod arguments;
mod backslashes;
mod continuations;
mod first;
mod inline;
mod invocation;
pub mod scripts;
mod syntax;
mod variables;

pub use first::first_command;

use crate::lint::Family;

/// In the text that these judge, `${NAME}` is ordinary shell, and not a placeholder.
pub static FAMILIES: &[&Family] = &[&arguments::FAMILY, &scripts::FAMILY];

/// Finding where a part of a string is written takes a pass over the string.
const MAX_FINDINGS_IN_STRING: usize = 20;
