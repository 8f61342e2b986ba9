//! The nodes of a document, packed. They take more memory than anything else in a project.

use std::ops::Range;

use super::tree::{Kind, Node, NodeId, Style};

/// Four nodes in five are short scalars that read as they are written, which fit in their slot. The rest are kept whole.
#[derive(Clone, Default)]
pub struct Nodes {
    slots: Vec<Slot>,
    whole: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Where the text starts in the file, or else the index in `whole`.
    at: u32,
    len: u8,
    /// How many nodes earlier its parent is, or 0 if it is kept whole.
    to_parent: u8,
    kind: Kind,
    /// A `Style` in the low bits, and `KEYED`.
    flags: u8,
}

const KEYED: u8 = 4;
const STYLES: [Style; 4] = [Style::Plain, Style::SingleQuoted, Style::DoubleQuoted, Style::Block];

/// On each side of the text.
#[inline(always)]
fn quotes(style: Style) -> u32 {
    (style != Style::Plain).into()
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Node> {
        (0..self.len() as NodeId).map(|id| self.get(id))
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.whole.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, node: Node) -> NodeId {
        let (id, Node { kind, style, .. }) = (self.len() as NodeId, node);
        let flags = style as u8 | if node.keyed { KEYED } else { 0 };
        let is_as_written =
            node.first == node.start + quotes(style) && node.first + node.len + quotes(style) == node.end;
        let is_scalar = !matches!(kind, Kind::List | Kind::Map | Kind::Alias);
        let slot = match (u8::try_from(node.len), u8::try_from(id.saturating_sub(node.parent))) {
            (Ok(len), Ok(to_parent @ 1..)) if is_scalar && !node.decoded && is_as_written => {
                Slot { at: node.first, len, to_parent, kind, flags }
            }
            _ => {
                self.whole.push(node);
                Slot { at: self.whole.len() as u32 - 1, len: 0, to_parent: 0, kind, flags }
            }
        };
        self.slots.push(slot);
        id
    }

    #[inline(always)]
    pub fn get(&self, id: NodeId) -> Node {
        let Slot { at, len, to_parent, kind, flags } = self.slots[id as usize];
        if to_parent == 0 {
            return self.whole[at as usize];
        }
        let (parent, len) = (id - u32::from(to_parent), u32::from(len));
        let (style, keyed) = (STYLES[usize::from(flags % KEYED)], flags & KEYED != 0);
        let (start, end) = (at - quotes(style), at + len + quotes(style));
        Node { kind, style, decoded: false, keyed, parent, start, end, first: at, len }
    }

    /// Where the text of a string is in the file, if it fits in its slot.
    #[inline(always)]
    pub fn bare_string(&self, id: NodeId) -> Option<Range<usize>> {
        let Slot { at, len, to_parent, kind, .. } = self.slots[id as usize];
        (to_parent != 0 && kind == Kind::String).then(|| at as usize..at as usize + usize::from(len))
    }

    #[inline]
    pub fn kind(&self, id: NodeId) -> Kind {
        self.slots[id as usize].kind
    }

    #[inline]
    pub fn is_keyed(&self, id: NodeId) -> bool {
        self.slots[id as usize].flags & KEYED != 0
    }

    /// A list or a map, whose extent and children are known only at its end.
    pub fn collection_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.whole[self.slots[id as usize].at as usize]
    }
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(all: I) -> Self {
        let mut nodes = Self::default();
        all.into_iter().for_each(|node| _ = nodes.push(node));
        nodes
    }
}

#[cfg(test)]
mod tests {
    use super::super::tree::NO_NODE;
    use super::*;

    #[test]
    fn a_node_comes_back_as_it_was_whether_or_not_it_fits() {
        let scalar = |len: u32, parent| Node { first: 7, len, parent, ..Node::new(Kind::String, 7..7 + len as usize) };
        let mut all = vec![scalar(1, NO_NODE), scalar(255, 0), scalar(256, 0), scalar(0, 0)];
        all.extend([
            Node { decoded: true, ..all[1] },
            Node { style: Style::Block, ..all[1] },
            Node { first: 8, ..all[1] },
        ]);
        all.extend(STYLES[1..].iter().map(|&style| Node { style, start: 6, end: 9, ..scalar(1, 0) }));
        all.extend([Node { keyed: true, ..all[1] }; 300]);
        let nodes = Nodes::from_iter(all.clone());
        assert_eq!(Vec::from_iter(nodes.iter()), all);
        assert_eq!(nodes.whole.len(), 5 + (all.len() - 256));
    }
}
