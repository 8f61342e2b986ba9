//! Counts how large a document is with its aliases expanded, without expanding them.

use super::limits;

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub nodes: u64,
    pub bytes: u64,
}

impl Size {
    fn add(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.bytes += other.bytes;
    }

    pub fn since(self, earlier: Self) -> Self {
        Self { nodes: self.nodes - earlier.nodes, bytes: self.bytes - earlier.bytes }
    }
}

#[derive(Default)]
pub struct Expansion {
    pub total: Size,
    pub aliased: Size,
}

impl Expansion {
    pub fn count_node(&mut self, bytes: usize) {
        self.total.add(Size { nodes: 1, bytes: bytes as u64 });
    }

    /// Prow does not count a `<<` key, nor the list after one.
    pub fn discount_node(&mut self) {
        self.total.nodes -= 1;
    }

    pub fn count_alias(&mut self, target: Size) {
        self.count_node(0);
        self.total.add(target);
        self.aliased.add(target);
    }

    /// The share of nodes that may come from aliases falls from 99% to 10% as the document grows.
    pub fn is_too_much_for_prow(&self) -> bool {
        let with_document_node = (self.total.nodes + 1) as f64;
        let growth = ((with_document_node - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
        with_document_node > 1000.0 && self.aliased.nodes as f64 / with_document_node > 0.99 - 0.89 * growth
    }

    pub fn is_too_much_text(&self) -> bool {
        self.aliased.bytes > limits::ALIASED_BYTES
    }
}
