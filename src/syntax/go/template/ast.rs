//! The tree of a parsed template. Plain text is left out, since printing it cannot fail.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::functions::Function;
use super::literal::Literal;

pub struct Template<'t> {
    pub(super) text: &'t str,
    pub(super) name: &'static str,
    /// The template itself under its name, and each `define` and `block`.
    pub(super) bodies: BTreeMap<Vec<u8>, Body<'t>>,
    /// Variables that `=` changes somewhere, so that their type depends on the path taken.
    pub(super) reassigned: BTreeSet<&'t str>,
}

#[derive(Default)]
pub struct Body<'t> {
    pub nodes: Vec<Node<'t>>,
    pub has_text: bool,
}

impl Body<'_> {
    pub fn is_blank(&self) -> bool {
        self.nodes.is_empty() && !self.has_text
    }
}

pub enum Node<'t> {
    Action(Pipeline<'t>),
    /// `if` or `with`, and each `else if` or `else with` after it.
    Choice {
        moves_dot: bool,
        arms: Vec<(Pipeline<'t>, Body<'t>)>,
        otherwise: Body<'t>,
    },
    Loop {
        over: Pipeline<'t>,
        body: Body<'t>,
        otherwise: Body<'t>,
    },
    Call {
        name: Vec<u8>,
        range: Range<usize>,
        argument: Option<Pipeline<'t>>,
    },
    Break,
    Continue,
}

pub struct Pipeline<'t> {
    pub variables: Vec<Name<'t>>,
    /// `=` rather than `:=`.
    pub assigns: bool,
    pub commands: Vec<Command<'t>>,
    pub range: Range<usize>,
}

pub struct Command<'t> {
    pub head: Operand<'t>,
    pub arguments: Vec<Operand<'t>>,
}

/// A term and the chain of fields after it.
pub struct Operand<'t> {
    pub term: Term<'t>,
    pub fields: Vec<Name<'t>>,
    pub range: Range<usize>,
}

pub enum Term<'t> {
    Dot,
    Variable(Name<'t>),
    Function(Function),
    Literal(Literal),
    Group(Box<Pipeline<'t>>),
}

pub struct Name<'t> {
    pub text: &'t str,
    pub range: Range<usize>,
}
