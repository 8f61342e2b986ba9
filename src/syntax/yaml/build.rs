//! Builds one document from the parser's events.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use granit_parser::{Event, ScalarStyle, StructureStyle, Tag};
use rustc_hash::FxHashMap;

use super::aliases::{Expansion, Size};
use super::entries::Keys;
use super::nodes::Nodes;
use super::place::Place;
use super::scalar::{self, Scalar};
use super::tree::{Document, Kind, NO_NODE, Node, NodeId, Style};
use super::{entries, limits, locate, strict, syntax};
use crate::base::fault::{Fault, Problem};
use crate::base::source::Source;

/// The tables of a larger file are not kept.
const MAX_SPARE_BYTES: usize = 256 << 10;

thread_local!(static SPARE_TABLES: RefCell<Option<(Nodes, Vec<NodeId>, String)>> = const { RefCell::new(None) });

/// A collection that has begun and not ended.
struct Open {
    node: NodeId,
    kind: Kind,
    is_flow: bool,
    has_key: bool,
    anchor: usize,
    /// Where its children begin in `Builder::pending`.
    first_child: usize,
    size_before: Size,
    height: usize,
    /// Those that were ordinary.
    keys: Keys,
}

#[derive(Clone, Copy)]
struct Anchored {
    node: NodeId,
    size: Size,
    height: usize,
}

pub struct Builder<'a> {
    text: &'a str,
    document: Document,
    faults: Vec<Fault>,
    open: Vec<Open>,
    pending: Vec<NodeId>,
    anchors: FxHashMap<usize, Anchored>,
    expansion: Expansion,
    /// The end of the last token.
    cursor: usize,
    is_complete: bool,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self {
            text: &source.text,
            document: Document { source: Arc::clone(source), is_portable: true, ..Document::default() },
            faults: Vec::new(),
            open: Vec::new(),
            pending: Vec::new(),
            anchors: FxHashMap::default(),
            expansion: Expansion::default(),
            cursor: 0,
            is_complete: false,
        }
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The bracket of the innermost flow collection that is still open.
    pub fn open_bracket(&self) -> Option<usize> {
        let starts =
            self.open.iter().rev().filter(|it| it.is_flow).map(|it| self.document.written(it.node).range().start);
        starts.into_iter().find(|&at| self.text[at..].starts_with(['[', '{']))
    }

    /// The root, which is null if there was no event, and the faults that did not stop the parse.
    pub fn finish(mut self) -> (Place, Vec<Fault>) {
        if self.document.nodes.len() == 0 {
            self.document.nodes.push(Node::new(Kind::Null, 0..0));
        }
        self.document.aliased_nodes = self.expansion.aliased.nodes;
        self.document.is_portable &= self.document.aliased_nodes == 0;
        // A copy has no room to spare, whereas the allocator ignores a request to shrink by less than half.
        let root = Place::new(&Arc::new(self.document.clone()), 0);
        let Document { mut nodes, mut children, mut strings, .. } = self.document;
        if self.text.len() < MAX_SPARE_BYTES && SPARE_TABLES.with_borrow(Option::is_none) {
            nodes.clear();
            children.clear();
            strings.clear();
            SPARE_TABLES.set(Some((nodes, children, strings)));
        }
        (root, self.faults)
    }

    pub fn accept(&mut self, event: &Event<'_>, range: Range<usize>) -> Result<(), Problem> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let (style, value) = match style {
                    ScalarStyle::Plain { implicit, .. } => (Style::Plain, if *implicit { "" } else { value }),
                    ScalarStyle::SingleQuoted { .. } => (Style::SingleQuoted, &**value),
                    ScalarStyle::DoubleQuoted { .. } => (Style::DoubleQuoted, &**value),
                    _ => (Style::Block, &**value),
                };
                self.scalar(value, style, tag.as_deref(), *anchor_id, range)
            }
            Event::SequenceStart { style, anchor_id, tag, .. } | Event::MappingStart { style, anchor_id, tag, .. } => {
                let kind = if matches!(event, Event::MappingStart { .. }) { Kind::Map } else { Kind::List };
                self.skip_lead(properties(*anchor_id, tag.as_deref()));
                let is_flow = *style == StructureStyle::Flow;
                // The parser starts a list that is no deeper than its key after the first dash.
                let first = locate::next_token(self.text, self.cursor).min(range.start);
                let starts_at_dash = kind == Kind::List && !is_flow && self.text[first..].starts_with('-');
                self.begin(kind, is_flow, *anchor_id, if starts_at_dash { first..range.end } else { range })
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(range),
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id, range),
            Event::Anchor { name, .. } => strict::anchor_name(name, range),
            Event::UnresolvedAlias { name, .. } => Err(syntax::unknown_alias(name, range)),
            Event::DocumentStart { explicit, .. } => {
                self.start_document(if *explicit { range.end } else { range.start });
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub fn start_document(&mut self, at: usize) {
        self.cursor = at;
    }

    pub fn set_ascii(&mut self, is_ascii: bool) {
        self.document.is_ascii = is_ascii;
    }

    /// Builds in the tables that the last document of this thread has left, which are large enough and in the cache.
    pub fn reuse_tables(&mut self) {
        let Document { nodes, children, strings, .. } = &mut self.document;
        (*nodes, *children, *strings) = SPARE_TABLES.take().unwrap_or_default();
    }

    /// A map or list without a tag. An `anchor` of 0 is none.
    #[inline]
    pub fn open(&mut self, kind: Kind, is_flow: bool, anchor: usize, range: Range<usize>) -> Result<(), Problem> {
        self.cursor = range.start;
        self.begin(kind, is_flow, anchor, range)
    }

    /// An unquoted scalar on one line, without anchor or tag.
    #[inline(always)]
    pub fn bare(&mut self, range: Range<usize>) -> Result<(), Problem> {
        let value = &self.text[range.clone()];
        let meaning = scalar::resolve(value);
        let (first, len) = (range.start as u32, value.len() as u32);
        let node = Node { first, len, ..Node::new(meaning.kind(), range.clone()) };
        if value != "<<" && !meaning.is_non_finite() && self.add_ordinary(node, value) {
            return Ok(());
        }
        self.scalar(value, Style::Plain, None, 0, range)
    }

    /// A quoted string without anchor or tag, which reads as it is written.
    pub fn quoted(&mut self, style: Style, range: Range<usize>) -> Result<(), Problem> {
        let value = &self.text[range.start + 1..range.end - 1];
        let (first, len) = (range.start as u32 + 1, value.len() as u32);
        let node = Node { style, first, len, ..Node::new(Kind::String, range.clone()) };
        if self.add_ordinary(node, value) { Ok(()) } else { self.scalar(value, style, None, 0, range) }
    }

    /// Nearly every scalar is a value or a string key in a block, and needs none of the checks. Tells whether it was.
    #[inline(always)]
    fn add_ordinary(&mut self, node: Node, value: &str) -> bool {
        let Some(open) = self.open.last_mut() else { return false };
        let is_key = open.kind == Kind::Map && !open.has_key;
        if open.is_flow || self.expansion.total.nodes >= limits::NODES || (is_key && node.kind != Kind::String) {
            return false;
        }
        self.cursor = node.end as usize;
        let id = self.document.nodes.push(Node { parent: open.node, keyed: open.has_key, ..node });
        self.expansion.count_node(value.len());
        open.has_key = is_key;
        if is_key {
            open.keys.add(value);
        } else {
            self.pending.push(id);
        }
        true
    }

    #[inline]
    fn wants_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.kind == Kind::Map && !open.has_key)
    }

    #[inline]
    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_flow)
    }

    #[inline]
    fn push(&mut self, mut node: Node) -> NodeId {
        (node.parent, node.keyed) = self.open.last().map_or((NO_NODE, false), |open| (open.node, open.has_key));
        self.document.nodes.push(node)
    }

    fn with_text(&mut self, mut node: Node, text: &str) -> Node {
        let at = node.start as usize + usize::from(matches!(node.style, Style::SingleQuoted | Style::DoubleQuoted));
        node.decoded = self.text.get(at..at + text.len()) != Some(text);
        node.first = if node.decoded { self.document.strings.len() } else { at } as u32;
        node.len = text.len() as u32;
        if node.decoded {
            self.document.strings.push_str(text);
        }
        node
    }

    pub fn scalar(
        &mut self,
        value: &str,
        style: Style,
        tag: Option<&Tag>,
        anchor: usize,
        range: Range<usize>,
    ) -> Result<(), Problem> {
        let is_left_out = style == Style::Plain && value.is_empty();
        let range = if is_left_out { self.skip_lead(properties(anchor, tag)) } else { range };
        match style {
            Style::Plain if self.in_flow() => strict::plain_in_flow(value, range.clone())?,
            Style::DoubleQuoted => strict::escapes(self.text, range.clone())?,
            _ => {}
        }
        if self.in_flow() && self.wants_key() {
            strict::key_in_flow(self.text, self.cursor, range.clone())?;
        }
        let (meaning, binary) = match tag {
            Some(tag) => {
                self.document.is_portable = false;
                tagged(tag, value, &range)?
            }
            None if style == Style::Plain => (scalar::resolve(value), None),
            None => (Scalar::String, None),
        };
        self.document.has_non_finite |= meaning.is_non_finite();
        self.cursor = range.end;
        let mut node = Node { style, ..Node::new(meaning.kind(), range) };
        if style == Style::Block {
            let written = self.text.get(node.range()).unwrap_or_default();
            node.end = node.start + written.trim_end_matches(locate::is_space).len() as u32;
        }
        let node = self.with_text(node, binary.as_deref().unwrap_or(value));
        let id = self.push(node);
        self.expansion.count_node(value.len());
        self.attach(Anchored { node: id, size: Size { nodes: 1, bytes: value.len() as u64 }, height: 0 }, anchor)
    }

    /// Moves past the `:`, `-` or `?` before a node, and past its anchor and tag, which no event covers.
    /// Their range is where an omitted value would be.
    fn skip_lead(&mut self, properties: usize) -> Range<usize> {
        let indicator = self.open.last().map(|open| match open.kind {
            Kind::Map if open.has_key => ':',
            _ if open.is_flow => ',',
            Kind::Map => '?',
            _ => '-',
        });
        let mut start = self.cursor;
        let next = locate::next_token(self.text, start);
        if indicator.is_some_and(|it| self.text[next..].starts_with(it)) {
            (start, self.cursor) = (next, next + 1);
        } else if self.wants_key() {
            (start, self.cursor) = (next, next);
        }
        for _ in 0..properties {
            let rest = &self.text[locate::next_token(self.text, self.cursor)..];
            self.cursor = self.text.len() - rest.trim_start_matches(|c| !locate::is_space(c)).len();
        }
        start..self.cursor
    }

    #[inline]
    fn begin(&mut self, kind: Kind, is_flow: bool, anchor: usize, range: Range<usize>) -> Result<(), Problem> {
        if self.wants_key() {
            return Err(syntax::collection_as_key(self.text, range.start));
        }
        if self.open.len() >= limits::DEPTH {
            return Err(syntax::too_deep(range));
        }
        if is_flow {
            self.cursor = range.end;
        }
        let node = self.push(Node::new(kind, range));
        if kind == Kind::List
            && self.document.key_node(node).is_some_and(|it| entries::is_merge_key(&self.document, it))
        {
            self.expansion.discount_node();
        }
        let (first_child, size_before) = (self.pending.len(), self.expansion.total);
        self.expansion.count_node(0);
        self.open.push(Open {
            node,
            kind,
            is_flow,
            has_key: false,
            anchor,
            first_child,
            size_before,
            height: 0,
            keys: Keys::default(),
        });
        Ok(())
    }

    pub fn end(&mut self, range: Range<usize>) -> Result<(), Problem> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let written = &self.pending[open.first_child..];
        let first = self.document.children.len();
        let len = if open.kind == Kind::Map && !open.keys.are_distinct(written.len()) {
            entries::settle(&mut self.document, written, &mut self.faults)?
        } else {
            // There are too few to be worth a call to copy them.
            for &child in written {
                self.document.children.push(child);
            }
            written.len()
        };
        let mut end = written.last().map_or(range.end as u32, |&last| self.document.written(last).end);
        if open.is_flow && matches!(self.text.as_bytes().get(range.start), Some(b']' | b'}')) && !range.is_empty() {
            self.cursor = range.start + 1;
            end = self.cursor as u32;
        }
        let node = self.document.nodes.collection_mut(open.node);
        (node.first, node.len, node.start, node.end) = (first as u32, len as u32, node.start.min(end), end);
        self.pending.truncate(open.first_child);
        let size = self.expansion.total.since(open.size_before);
        self.attach(Anchored { node: open.node, size, height: open.height + 1 }, open.anchor)
    }

    pub fn alias(&mut self, anchor: usize, range: Range<usize>) -> Result<(), Problem> {
        let Some(&target) = self.anchors.get(&anchor) else {
            let help = "point the alias at an anchor that ends before it";
            return Err(Problem::with_remedy(range, "this alias is inside the value that it refers to", help));
        };
        if self.open.len() + target.height > limits::DEPTH {
            return Err(syntax::too_deep(range));
        }
        self.expansion.count_alias(target.size);
        let help = "use fewer aliases of large values, or split the file";
        if self.expansion.is_too_much_for_prow() {
            return Err(Problem::with_remedy(range, "aliases expand to more of this document than Prow allows", help));
        }
        if self.expansion.is_too_much_text() {
            let message =
                format!("aliases expand to over {} MiB, which is plimsoll's limit", limits::ALIASED_BYTES >> 20);
            return Err(Problem::with_remedy(range, message, help));
        }
        self.cursor = range.end;
        let node = self.push(Node { first: target.node, ..Node::new(Kind::Alias, range) });
        self.attach(Anchored { node, ..target }, 0)
    }

    /// Puts a finished node into the collection around it.
    #[inline(always)]
    fn attach(&mut self, finished: Anchored, anchor: usize) -> Result<(), Problem> {
        if self.expansion.total.nodes > limits::NODES {
            return Err(self.too_many_nodes(finished.node));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, finished);
        }
        let is_key = self.wants_key();
        if is_key {
            self.convert_key(finished.node)?;
        }
        let Some(open) = self.open.last_mut() else {
            self.is_complete = true;
            return Ok(());
        };
        open.has_key = is_key;
        open.height = open.height.max(finished.height);
        if !is_key {
            self.pending.push(finished.node);
        }
        Ok(())
    }

    #[cold]
    fn too_many_nodes(&self, last: NodeId) -> Problem {
        let message = format!("the document has over {} keys and values, which is plimsoll's limit", limits::NODES);
        Problem::with_remedy(self.document.written(last).range(), message, "split the file")
    }

    /// Leaves a string as the last node, for the value that follows.
    fn convert_key(&mut self, key: NodeId) -> Result<(), Problem> {
        let range = self.document.written(key).range();
        let text = match self.document.kind(key) {
            Kind::String if self.document.written(key).kind == Kind::String => {
                if entries::is_merge_key(&self.document, key) {
                    self.expansion.discount_node();
                }
                return Ok(());
            }
            Kind::String => self.document.text(key).to_owned(),
            Kind::List | Kind::Map => return Err(syntax::collection_as_key(self.text, range.start)),
            kind => self.document.scalar(key).coerced_key().ok_or_else(|| {
                let what = if kind == Kind::Null { "is empty or null" } else { "is a number too large for Prow" };
                Problem::with_remedy(range.clone(), format!("this key {what}"), "write the key as a string in quotes")
            })?,
        };
        let node = self.with_text(Node { style: Style::Block, ..Node::new(Kind::String, range) }, &text);
        self.push(node);
        Ok(())
    }
}

fn properties(anchor: usize, tag: Option<&Tag>) -> usize {
    usize::from(anchor != 0) + usize::from(tag.is_some())
}

/// The meaning of a scalar that has a tag, and its text if the tag changes that.
fn tagged(tag: &Tag, value: &str, range: &Range<usize>) -> Result<(Scalar, Option<String>), Problem> {
    let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
    let refusal = || {
        let message = format!("this value does not match its tag `!!{name}`");
        Problem::with_remedy(range.clone(), message, "correct the value, or remove the tag")
    };
    let meaning = match (&*name, scalar::resolve(value)) {
        ("binary", _) => {
            let bytes =
                base64::prelude::BASE64_STANDARD.decode(value.replace(['\n', '\r'], "")).map_err(|_| refusal())?;
            return Ok((Scalar::String, Some(String::from_utf8_lossy(&bytes).into_owned())));
        }
        ("null", it @ Scalar::Null) | ("bool", it @ Scalar::Bool(_)) | ("int", it @ Scalar::Int(_)) => it,
        ("float", it @ (Scalar::Int(_) | Scalar::Float(_))) => it.into_float(),
        ("timestamp", Scalar::String) if value.as_bytes().get(4) == Some(&b'-') => Scalar::String,
        ("null" | "bool" | "int" | "float" | "timestamp", _) => return Err(refusal()),
        _ => Scalar::String,
    };
    Ok((meaning, None))
}
