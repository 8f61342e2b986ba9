//! Decodes the tree into structs as Prow does, by way of JSON and Go's `encoding/json`.
//!
//! A struct describes its Go counterpart with these conventions:
//! - A field renamed `<embed>` (or `<embed2>`, `<embed3>`) is an embedded struct. It receives the keys
//!   that its parent does not name.
//! - A `Place` renamed `<place>` is where the struct itself is. Any other `Place` is that
//!   field's value, not decoded.
//! - Newtypes named `Quantity`, `Duration`, `ProwDuration`, `Time` and `Timestamp` are checked as such.
//! - A field that is deserialized with `shared` is decoded once for all that are written alike.
//! - `OwnDecoder` marks a type that has its own `UnmarshalJSON`.

mod collections;
mod error;
mod fields;
mod leaves;
mod markers;
mod shared;
mod structs;
#[cfg(test)]
mod tests;
mod value;

use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::limits;
use super::place::Place;
use super::tree::{Document, NO_NODE, NodeId};
use crate::base::fault::{Fault, FaultKind};
pub use markers::OwnDecoder;
pub use shared::{forget_shared, shared};
use value::{Mode, Value};

/// Whether a number or boolean may fill a string. Prow allows it only while it knows the target's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coercion {
    On,
    Off,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Item,
}

#[derive(Clone, Debug)]
pub struct UnknownField {
    pub name: String,
    /// Its value.
    pub at: Place,
    /// From the root of the document to the map that holds it, with keys as they are written.
    pub parent: Vec<Step>,
    /// It is inside a type with its own decoder, where Prow does not look for unknown fields.
    pub unchecked_by_prow: bool,
}

#[derive(Default)]
pub struct Decoder {
    pub faults: Vec<Fault>,
    pub unknown: Vec<UnknownField>,
    /// The entries of all structs being decoded, innermost last.
    slots: Vec<fields::Slot>,
    /// The nodes from the start of the decoding down to the current one.
    trail: Vec<NodeId>,
    /// An alias or a second pass may lead to a node again, but it is reported once.
    reported: FxHashSet<(NodeId, Option<FaultKind>)>,
    /// Values that their own type refused.
    left_out: Vec<NodeId>,
    /// The size of all structs decoded so far.
    spent: usize,
    /// How many faults and unknown fields were met, repeats included.
    remarks: usize,
}

impl Decoder {
    /// Records each bad value and puts its zero value in its place, so that one run finds them all.
    pub fn decode<T: DeserializeOwned + Default>(&mut self, at: &Place, coercion: Coercion) -> T {
        let mut decoded = None;
        let mut pass = |value: Value<'_, '_>| T::deserialize(value).map(|value| decoded = Some(value));
        let is_usable = self.make_passes(at, coercion, size_of::<T>(), &mut pass);
        decoded.filter(|_| is_usable).unwrap_or_default()
    }

    /// Tells whether the last pass gave the value.
    fn make_passes(
        &mut self,
        at: &Place,
        coercion: Coercion,
        bytes: usize,
        pass: &mut dyn FnMut(Value<'_, '_>) -> Result<(), error::Error>,
    ) -> bool {
        if self.is_exhausted() {
            return false;
        }
        self.reported.clear();
        self.left_out.clear();
        self.pay_for(1, bytes);
        let spent = self.spent;
        loop {
            self.spent = spent;
            self.slots.clear();
            self.trail.clear();
            let mut run = Run { document: at.document(), start: at, decoder: self };
            let mode = Mode { coerces: coercion == Coercion::On, is_blank: !at.exists(), ..Mode::default() };
            // A type that returns an error cannot go on, so the pass is repeated without that value.
            let outcome = pass(Value::new(&mut run, at.node(), mode));
            if run.decoder.is_exhausted() {
                self.faults.push(too_large(at));
                return false;
            }
            let Err(error) = outcome else { return true };
            let node = error.node.unwrap_or(at.node());
            if at.exists() {
                run.report_error(node, &error);
            }
            if node == at.node() || self.left_out.len() >= limits::REFUSED_VALUES {
                return false;
            }
            self.left_out.push(node);
        }
    }

    fn pay_for(&mut self, count: usize, bytes_each: usize) {
        self.spent = self.spent.saturating_add(count.saturating_mul(bytes_each));
    }

    /// Whether the file is too large to decode. Its last fault then says so.
    pub fn is_exhausted(&self) -> bool {
        self.spent > limits::DECODED_BYTES
    }
}

fn too_large(at: &Place) -> Fault {
    let mebibytes = limits::DECODED_BYTES >> 20;
    let message = format!("up to here, the file decodes to over {mebibytes} MiB, which is plimsoll's limit");
    Fault::new(FaultKind::Value, at.span(), message).with_help("split the file, or use fewer aliases of large values")
}

/// One pass over one value.
struct Run<'a> {
    document: &'a Document,
    start: &'a Place,
    decoder: &'a mut Decoder,
}

impl Run<'_> {
    fn report(&mut self, node: NodeId, fault: Fault) {
        self.decoder.remarks += 1;
        if self.decoder.reported.insert((self.document.resolve(node), Some(fault.kind))) {
            self.decoder.faults.push(fault);
        }
    }

    fn report_unknown(&mut self, node: NodeId, unchecked_by_prow: bool) {
        self.decoder.remarks += 1;
        self.refuse_non_finite(node);
        if self.decoder.reported.insert((node, None)) {
            let (name, at) = (self.document.key(node).to_owned(), self.start.at(node));
            self.decoder.unknown.push(UnknownField { name, at, parent: self.path(), unchecked_by_prow });
        }
    }

    #[inline]
    fn is_left_out(&self, node: NodeId) -> bool {
        !self.decoder.left_out.is_empty() && self.decoder.left_out.contains(&node)
    }

    /// Above the start of the decoding, this is the path at which the value is written.
    fn path(&self) -> Vec<Step> {
        let document = self.document;
        let parent = |&node: &NodeId| Some(document.written(node).parent).filter(|&it| it != NO_NODE);
        let is_merge = |node: NodeId| document.key(node) == "<<";
        let mut nodes: Vec<_> = std::iter::successors(Some(self.start.node()), parent)
            .filter(|node| parent(node).is_some_and(|it| document.written(*node).keyed || !is_merge(it)))
            .filter(|&node| !is_merge(node))
            .collect();
        nodes.reverse();
        let step =
            |&node: &NodeId| document.key_node(node).map_or(Step::Item, |it| Step::Key(document.text(it).into()));
        nodes.iter().chain(&self.decoder.trail).map(step).collect()
    }
}
