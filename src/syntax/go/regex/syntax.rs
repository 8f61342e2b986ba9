//! A pattern's tree, with flags applied and each part's place in the text.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use regex_syntax::hir::ClassUnicode;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Char(CharSet),
    Look(Look),
    Repeat { node: Box<Node>, min: usize, max: Option<usize> },
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
}

impl Node {
    /// The parts that follow one another in it.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            Kind::Sequence(items) => items,
            _ => slice::from_ref(self),
        }
    }

    /// The alternatives that it offers.
    pub fn options(&self) -> &[Self] {
        match &self.kind {
            Kind::Choice(options) => options,
            _ => slice::from_ref(self),
        }
    }

    pub fn covers(&self, range: &Range<usize>) -> bool {
        self.range.start <= range.start && range.end <= self.range.end
    }

    pub(super) fn narrowed(&self, via: &Range<usize>) -> Self {
        match &self.kind {
            Kind::Choice(options) => {
                options.iter().find(|option| option.covers(via)).map_or_else(|| self.clone(), |only| only.narrowed(via))
            }
            Kind::Sequence(items) => {
                let items = items.iter().map(|item| item.narrowed(via)).collect();
                Self { kind: Kind::Sequence(items), range: self.range.clone() }
            }
            _ => self.clone(),
        }
    }

    pub(super) fn fewest_characters(&self) -> usize {
        match &self.kind {
            Kind::Char(_) => 1,
            Kind::Look(_) => 0,
            Kind::Repeat { node, min, .. } => node.fewest_characters().saturating_mul(*min),
            Kind::Sequence(items) => items.iter().map(Self::fewest_characters).fold(0, usize::saturating_add),
            Kind::Choice(options) => options.iter().map(Self::fewest_characters).min().unwrap_or(0),
        }
    }

    pub fn as_char(&self) -> Option<char> {
        match self.kind {
            Kind::Char(CharSet::One(c)) => Some(c),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CharSet {
    One(char),
    Dot { newline: bool },
    Class(Arc<ClassUnicode>),
}

impl CharSet {
    pub fn contains(&self, c: char) -> bool {
        match self {
            Self::One(only) => c == *only,
            Self::Dot { newline } => *newline || c != '\n',
            Self::Class(class) => {
                let ranges = class.ranges();
                ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
            }
        }
    }
}

/// A condition on a position between two characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    WordBoundary,
    NoWordBoundary,
}

/// All that a [`Look`] can tell about one side of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Edge,
    Newline,
    Word,
    Other,
}

impl Side {
    pub fn of(c: char) -> Self {
        match c {
            '\n' => Self::Newline,
            'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => Self::Word,
            _ => Self::Other,
        }
    }
}

impl Look {
    pub(super) fn holds(self, before: Side, after: Side) -> bool {
        match self {
            Self::TextStart => before == Side::Edge,
            Self::TextEnd => after == Side::Edge,
            Self::LineStart => matches!(before, Side::Edge | Side::Newline),
            Self::LineEnd => matches!(after, Side::Edge | Side::Newline),
            Self::WordBoundary => (before == Side::Word) != (after == Side::Word),
            Self::NoWordBoundary => (before == Side::Word) == (after == Side::Word),
        }
    }
}
