//! A handle on a value in a file.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::tree::{Document, Kind, Node, NodeId, Style, names_field};
use super::{limits, locate};
use crate::base::source::{Source, Span};

static NOWHERE: LazyLock<Document> =
    LazyLock::new(|| Document { nodes: [Node::new(Kind::Null, 0..0)].into_iter().collect(), ..Document::default() });

/// A value of a document, with aliases and merges resolved. The default is in no file.
///
/// Navigation never fails: a missing step stays on the nearest ancestor that exists,
/// and `exists` is false from then on.
#[derive(Clone, Default)]
pub struct Place {
    document: Option<Arc<Document>>,
    node: NodeId,
    exists: bool,
}

impl Place {
    pub(super) fn new(document: &Arc<Document>, node: NodeId) -> Self {
        Self { document: Some(Arc::clone(document)), node, exists: true }
    }

    #[inline]
    pub(super) fn document(&self) -> &Document {
        self.document.as_deref().unwrap_or_else(|| &NOWHERE)
    }

    pub(super) fn node(&self) -> NodeId {
        self.node
    }

    /// Another node of the same document.
    pub(super) fn at(&self, node: NodeId) -> Self {
        Self { document: self.document.clone(), node, exists: self.exists }
    }

    fn step(&self, child: Option<NodeId>) -> Self {
        child.map_or_else(|| Self { exists: false, ..self.clone() }, |child| self.at(child))
    }

    fn kind(&self) -> Option<Kind> {
        self.exists.then(|| self.document().kind(self.node))
    }

    fn item_nodes(&self) -> &[NodeId] {
        if self.exists { self.document().items(self.node) } else { &[] }
    }

    #[inline]
    fn value_nodes(&self) -> &[NodeId] {
        if self.exists { self.document().values(self.node) } else { &[] }
    }

    /// The field of a struct, in any case. Of several spellings, the one that wins in Prow.
    pub fn get(&self, field: &str) -> Self {
        let document = self.document();
        let mut winner = None;
        for &value in self.value_nodes() {
            // Beyond ASCII, a longer key may name the field.
            if document.is_ascii && !document.key_may_have_length(value, field.len()) {
                continue;
            }
            let key = document.key(value);
            if names_field(key, field) && winner.is_none_or(|other| document.key(other) <= key) {
                winner = Some(value);
                // No other spelling in ASCII sorts after this one.
                if document.is_ascii && !key.bytes().any(|byte| byte.is_ascii_uppercase()) {
                    break;
                }
            }
        }
        self.step(winner)
    }

    /// The entry of a map, by the exact text that Prow makes of its key: `on` is `true`.
    pub fn entry(&self, key: &str) -> Self {
        self.step(self.document().entry(self.node, key).filter(|_| self.exists))
    }

    pub fn item(&self, index: usize) -> Self {
        self.step(self.item_nodes().get(index).copied())
    }

    /// The first item of a list that has this text, as written or as coerced.
    pub fn find(&self, text: &str) -> Self {
        let document = self.document();
        let has_text = |&item: &NodeId| match document.kind(item) {
            Kind::List | Kind::Map => false,
            _ => document.text(item) == text || document.scalar(item).coerced().is_some_and(|it| it == text),
        };
        self.step(self.item_nodes().iter().copied().find(has_text))
    }

    /// Follows fields and indexes, as in `spec.containers.0.env`.
    pub fn path(&self, dotted: &str) -> Self {
        dotted.split('.').fold(self.clone(), |at, step| step.parse().map_or_else(|_| at.get(step), |it| at.item(it)))
    }

    pub fn exists(&self) -> bool {
        self.exists
    }

    /// Written, and not null.
    pub fn has_value(&self) -> bool {
        self.exists && !self.is_null()
    }

    /// Written, but with no value.
    pub fn is_null(&self) -> bool {
        self.kind() == Some(Kind::Null)
    }

    pub fn is_map(&self) -> bool {
        self.kind() == Some(Kind::Map)
    }

    pub fn is_list(&self) -> bool {
        self.kind() == Some(Kind::List)
    }

    /// Only for a scalar that resolves to a string.
    pub fn as_str(&self) -> Option<&str> {
        (self.kind()? == Kind::String).then(|| self.document().text(self.node))
    }

    /// The text of any scalar. That of null is empty.
    pub fn text(&self) -> Option<&str> {
        (!matches!(self.kind()?, Kind::List | Kind::Map)).then(|| self.document().text(self.node))
    }

    pub fn items(&self) -> impl Iterator<Item = Place> + '_ {
        self.item_nodes().iter().map(|&item| self.at(item))
    }

    /// The entries that take effect, in the order of the file.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Place)> + '_ {
        self.value_nodes().iter().map(|&value| (self.document().key(value), self.at(value)))
    }

    pub fn to_json(&self) -> serde_json::Value {
        if self.exists { self.document().to_json(self.node) } else { serde_json::Value::Null }
    }

    /// What to underline: a scalar on one line, else the key, else the first line.
    pub fn span(&self) -> Span {
        locate::value(self.document(), self.node)
    }

    pub fn key_span(&self) -> Span {
        locate::key(self.document(), self.node)
    }

    /// From the key to the end of the value.
    pub fn extent(&self) -> Span {
        let document = self.document();
        let start = document.written(document.key_node(self.node).unwrap_or(self.node)).range().start;
        document.span(start..document.written(self.node).range().end)
    }

    /// The text outside this value's extent that it takes in through aliases and merges.
    /// Each comes with the alias in this value that leads to it, unless a `<<` does.
    pub fn borrowed_text(&self) -> Vec<(Span, Option<Span>)> {
        let (document, own) = (self.document(), self.extent());
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![(self.node, own.clone(), None)];
        while let Some((node, mut around, mut alias)) = pending.pop() {
            let written = self.at(node).extent();
            if document.written(node).kind == Kind::Alias && own.contains(&written) {
                alias = Some(written.clone());
            }
            for text in [written, document.span(document.node(node).range())] {
                if !around.contains(&text) {
                    found.extend((!own.contains(&text)).then(|| (text.clone(), alias.clone())));
                    around = text;
                }
            }
            if seen.insert(document.resolve(node)) {
                let children = document.items(node).iter().chain(document.values(node));
                pending.extend(children.map(|&child| (child, around.clone(), alias.clone())));
            }
        }
        found
    }

    pub fn is_in_document_with_aliases(&self) -> bool {
        self.document().aliased_nodes > 0
    }

    /// By how many keys and values aliases make the document grow beyond a few times its written size.
    pub fn alias_excess(&self) -> u64 {
        self.document().aliased_nodes.saturating_sub(limits::FREE_ALIAS_FACTOR * self.document().nodes.len() as u64)
    }

    /// The text of each value of the document that an alias stands for.
    pub fn aliased_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let document = self.document();
        let targets = document.nodes.iter().filter(|node| node.kind == Kind::Alias).map(|alias| alias.first);
        FxHashSet::from_iter(targets).into_iter().map(|target| document.written(target).range())
    }

    /// A string under `|`, whose lines are written as they read.
    pub fn is_literal_block(&self) -> bool {
        let header = self.extent().text().lines().next().is_some_and(|line| line.contains('|'));
        header && self.document().written(self.node).style == Style::Block
    }

    /// The entries and items that lead from here down to the start of `span`, each with its key if it has one.
    pub fn way_to(&self, span: &Span) -> impl Iterator<Item = (Option<&str>, Place)> {
        let (document, point) = (self.document(), span.start());
        let child = move |&node: &NodeId| {
            let children = if document.kind(node) == Kind::List { document.items(node) } else { document.values(node) };
            // They are in the order of the file, unless a `<<` brought some.
            let likeliest =
                children.partition_point(|&child| document.written(child).range().end < point.range().start);
            children
                .get(likeliest)
                .into_iter()
                .chain(children)
                .copied()
                .find(|&child| self.at(child).extent().contains(&point))
        };
        let nodes = std::iter::successors(self.exists.then_some(self.node), child).skip(1);
        nodes.map(move |node| (document.key_node(node).map(|key| document.text(key)), self.at(node)))
    }

    /// Where these bytes of the decoded string are written.
    pub fn span_within(&self, range: Range<usize>) -> Span {
        let found = self.text().and_then(|_| locate::within(self.document(), self.node, range));
        found.map_or_else(|| self.span(), |range| self.document().span(range))
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.document().source
    }

    /// True also for two aliases of one anchor.
    pub fn is_same_node(&self, other: &Place) -> bool {
        let document = self.document();
        self.exists
            && other.exists
            && std::ptr::eq(document, other.document())
            && document.resolve(self.node) == document.resolve(other.node)
    }
}

impl From<&Place> for Span {
    fn from(place: &Place) -> Self {
        place.span()
    }
}

impl From<Place> for Span {
    fn from(place: Place) -> Self {
        place.span()
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", if self.exists { "" } else { "absent from " }, self.span())
    }
}
