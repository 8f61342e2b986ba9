//! Go's `text/template`: a parser with Go's verdict, and a walk that finds where execution would fail.

mod access;
mod ast;
mod compare;
mod functions;
mod lexer;
mod literal;
mod parser;
#[cfg(test)]
mod tests;
mod types;
mod value;
mod walk;

pub use ast::Template;
pub use value::{Data, Known};
pub use walk::{Cause, Failure, Reach};

/// How Prow sets a template up before parsing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// Go's name for the template, which a `define` can call or clash with.
    pub name: &'static str,
    /// Whether `replace OLD NEW TEXT` exists beside the built-in functions.
    pub has_replace: bool,
}

impl Dialect {
    pub const fn named(name: &'static str) -> Self {
        Self { name, has_replace: false }
    }
}
