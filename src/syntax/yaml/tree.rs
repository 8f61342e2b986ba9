//! One document as a flat table of nodes.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;

use super::nodes::Nodes;
use super::scalar::{self, Scalar};
use super::scan;
use crate::base::source::{Source, Span};

pub type NodeId = u32;

/// The parent of the root.
pub const NO_NODE: NodeId = NodeId::MAX;

/// A map with more entries than this has them a second time in `children`, sorted by key.
pub const SMALL_MAP: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Int,
    Float,
    String,
    List,
    Map,
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub style: Style,
    /// The text is in `Document::strings`, because the file spells it otherwise.
    pub decoded: bool,
    /// It is a value in a map, and the node before it is its key.
    pub keyed: bool,
    /// The collection in which it is written.
    pub parent: NodeId,
    pub start: u32,
    pub end: u32,
    /// Where the text of a scalar or the children of a collection begin; the target of an alias.
    pub first: u32,
    pub len: u32,
}

impl Node {
    pub fn new(kind: Kind, range: Range<usize>) -> Self {
        let (start, end) = (range.start as u32, range.end as u32);
        Self { kind, style: Style::Plain, decoded: false, keyed: false, parent: NO_NODE, start, end, first: 0, len: 0 }
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn content(&self) -> Range<usize> {
        self.first as usize..self.first as usize + self.len as usize
    }
}

#[derive(Clone, Default)]
pub struct Document {
    pub source: Arc<Source>,
    pub nodes: Nodes,
    /// The items of lists, and the values that take effect in maps.
    pub children: Vec<NodeId>,
    pub strings: String,
    /// Some node is `.inf` or `.nan`, which Prow refuses even in fields that it ignores.
    pub has_non_finite: bool,
    /// The keys and values that aliases stand for.
    pub aliased_nodes: u64,
    /// Whether each value follows from its own text alone: there is no alias, no tag, and no string around it all.
    pub is_portable: bool,
    /// Whether the file is known to be all ASCII.
    pub is_ascii: bool,
}

impl Document {
    /// The node as it is written, which may be an alias.
    #[inline(always)]
    pub fn written(&self, id: NodeId) -> Node {
        self.nodes.get(id)
    }

    #[inline]
    pub fn resolve(&self, id: NodeId) -> NodeId {
        if self.nodes.kind(id) == Kind::Alias { self.written(id).first } else { id }
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> Node {
        self.written(self.resolve(id))
    }

    #[inline]
    pub fn kind(&self, id: NodeId) -> Kind {
        self.nodes.kind(self.resolve(id))
    }

    /// Empty for null and for a collection.
    #[inline(always)]
    pub fn text(&self, id: NodeId) -> &str {
        match self.nodes.bare_string(id) {
            Some(range) => &self.source.text[range],
            None => self.any_text(id),
        }
    }

    fn any_text(&self, id: NodeId) -> &str {
        let node = self.node(id);
        match node.kind {
            Kind::Null | Kind::List | Kind::Map => "",
            _ if node.decoded => &self.strings[node.content()],
            _ => &self.source.text[node.content()],
        }
    }

    /// `Scalar::String` also for a collection.
    pub fn scalar(&self, id: NodeId) -> Scalar {
        match self.kind(id) {
            Kind::Null => Scalar::Null,
            Kind::Bool | Kind::Int => scalar::resolve(self.text(id)),
            Kind::Float => scalar::resolve(self.text(id)).into_float(),
            _ => Scalar::String,
        }
    }

    #[inline(always)]
    fn children_of(&self, id: NodeId, kind: Kind) -> &[NodeId] {
        let node = self.node(id);
        if node.kind == kind { &self.children[node.content()] } else { &[] }
    }

    #[inline]
    pub fn items(&self, list: NodeId) -> &[NodeId] {
        self.children_of(list, Kind::List)
    }

    #[inline]
    pub fn values(&self, map: NodeId) -> &[NodeId] {
        self.children_of(map, Kind::Map)
    }

    #[inline]
    pub fn key_node(&self, value: NodeId) -> Option<NodeId> {
        self.nodes.is_keyed(value).then(|| value - 1)
    }

    /// The key, as Prow converts it, of a value in a map.
    #[inline(always)]
    pub fn key(&self, value: NodeId) -> &str {
        if self.nodes.is_keyed(value) { self.text(value - 1) } else { "" }
    }

    /// Spares reading the text of most keys, which is seldom in the cache.
    #[inline(always)]
    pub fn key_may_have_length(&self, value: NodeId, length: usize) -> bool {
        self.nodes.bare_string(value - 1).is_none_or(|key| key.len() == length)
    }

    pub fn entry(&self, map: NodeId, key: &str) -> Option<NodeId> {
        let values = self.values(map);
        if values.len() <= SMALL_MAP {
            return values
                .iter()
                .copied()
                .find(|&value| self.key_may_have_length(value, key.len()) && self.key(value) == key);
        }
        let sorted = &self.children[self.node(map).content().end..][..values.len()];
        sorted.binary_search_by(|&value| self.key(value).cmp(key)).ok().map(|index| sorted[index])
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(&self.source, range)
    }

    /// A value with its indentation and the blank lines after it, on which a `|` string in it may depend.
    pub fn defining_text(&self, id: NodeId) -> Span {
        let (text, node) = (self.source.text.as_bytes(), self.node(id).range());
        let (mut start, mut end) = (node.start, node.end);
        while start > 0 && matches!(text[start - 1], b' ' | b'-') {
            start -= 1;
        }
        while let after_spaces = end + scan::spaces(&text[end..])
            && end < text.len()
            && text.get(after_spaces).is_none_or(u8::is_ascii_whitespace)
        {
            end = text.len().min(after_spaces + 1);
        }
        self.span(start..end)
    }

    pub fn to_json(&self, id: NodeId) -> Value {
        match self.kind(id) {
            Kind::List => self.items(id).iter().map(|&item| self.to_json(item)).collect(),
            Kind::Map => self.values(id).iter().map(|&value| (self.key(value), self.to_json(value))).collect(),
            _ => match self.scalar(id) {
                Scalar::Null => Value::Null,
                Scalar::Bool(value) => value.into(),
                Scalar::String => self.text(id).into(),
                number => number.to_json().map_or(Value::Null, Value::Number),
            },
        }
    }

    pub fn same_value(&self, a: NodeId, b: NodeId) -> bool {
        if self.resolve(a) == self.resolve(b) {
            return true;
        }
        if self.kind(a) != self.kind(b) {
            return false;
        }
        let same_size = self.node(a).len == self.node(b).len;
        let is_in_b = |&value: &NodeId| self.entry(b, self.key(value)).is_some_and(|it| self.same_value(value, it));
        match self.kind(a) {
            Kind::List => same_size && self.items(a).iter().zip(self.items(b)).all(|(&a, &b)| self.same_value(a, b)),
            Kind::Map => same_size && self.values(a).iter().all(is_in_b),
            Kind::String => self.text(a) == self.text(b),
            _ => self.scalar(a) == self.scalar(b),
        }
    }
}

/// Whether Go's JSON decoder takes `key` for the field of this ASCII name.
#[inline(always)]
pub fn names_field(key: &str, field: &str) -> bool {
    match key.len().cmp(&field.len()) {
        Ordering::Less => false,
        Ordering::Equal => key.eq_ignore_ascii_case(field),
        Ordering::Greater => {
            let starts_alike = |(a, b): (u8, u8)| !a.is_ascii() || a.eq_ignore_ascii_case(&b);
            key.bytes().zip(field.bytes()).next().is_some_and(starts_alike) && folds_to(key, field)
        }
    }
}

/// Two letters beyond ASCII are `s` and `k` to Go.
fn folds_to(key: &str, field: &str) -> bool {
    let fold = |letter: char| match letter {
        '\u{17f}' => 's',
        '\u{212a}' => 'k',
        _ => letter.to_ascii_lowercase(),
    };
    !key.is_ascii() && key.chars().map(fold).eq(field.chars().map(fold))
}
