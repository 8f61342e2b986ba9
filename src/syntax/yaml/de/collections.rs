//! Hands out the items of a list and the entries of a map.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use serde::de::{DeserializeSeed, MapAccess, SeqAccess};

use super::Run;
use super::error::{Error, LIST, MAP};
use super::value::{Mode, Value};
use crate::syntax::yaml::tree::{Kind, NodeId, names_field};

/// The string fields of Prow's `JobBase`.
const JOB_STRINGS: [&str; 5] = ["name", "agent", "cluster", "namespace", "job_queue_name"];

impl<'a> Run<'a> {
    /// Decodes a child of the current node.
    #[inline]
    fn descend<'de, S: DeserializeSeed<'de>>(&mut self, seed: S, node: NodeId, mode: Mode) -> Result<S::Value, Error> {
        let mut decoded = seed.deserialize(self.enter(node, mode));
        self.leave(node, decoded.as_mut().err());
        decoded
    }

    #[inline]
    pub(super) fn enter(&mut self, node: NodeId, mode: Mode) -> Value<'_, 'a> {
        self.decoder.trail.push(node);
        Value::new(self, node, mode)
    }

    /// An error is at the innermost node that it passes.
    #[inline]
    pub(super) fn leave(&mut self, node: NodeId, error: Option<&mut Error>) {
        self.decoder.trail.pop();
        if let Some(error) = error {
            error.node.get_or_insert(node);
        }
    }
}

impl<'a> Value<'_, 'a> {
    /// The values of this map, after those of its earlier spellings, which Go decodes into the same map.
    pub fn map_values(&mut self) -> Cow<'a, [NodeId]> {
        let document = self.run.document;
        let values = |value: &mut Value<'_, 'a>| match value.kind() {
            Kind::Map => document.values(value.node),
            _ => {
                value.mismatch(MAP);
                &[]
            }
        };
        if self.earlier.is_empty() {
            return values(self).into();
        }
        let spellings = self.earlier.iter().copied().chain([self.node]);
        spellings.flat_map(|node| values(&mut Value::new(self.run, node, self.mode))).copied().collect()
    }
}

pub struct Items<'r, 'a> {
    run: &'r mut Run<'a>,
    items: std::slice::Iter<'a, NodeId>,
    unpaid: usize,
    mode: Mode,
}

impl<'r, 'a> Items<'r, 'a> {
    pub fn new(Value { run, node, mode, earlier, .. }: Value<'r, 'a>) -> Self {
        let items = Value { earlier, ..Value::new(run, node, mode) }.read(|list| match list.kind() {
            Kind::List => list.run.document.items(list.node),
            _ => {
                list.mismatch(LIST);
                &[]
            }
        });
        Self { run, items: items.iter(), unpaid: items.len(), mode: Mode { mistaken_for_job: false, ..mode } }
    }

    fn advance(&mut self, item_bytes: usize) -> Option<NodeId> {
        // A list is paid for in advance, so that one too long is never allocated.
        self.run.decoder.pay_for(std::mem::take(&mut self.unpaid), item_bytes);
        if self.run.decoder.is_exhausted() {
            return None;
        }
        self.items.find(|&&item| !self.run.is_left_out(item)).copied()
    }
}

impl<'de> SeqAccess<'de> for Items<'_, '_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        match self.advance(size_of::<S::Value>()) {
            Some(item) => self.run.descend(seed, item, self.mode).map(Some),
            None => Ok(None),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

pub struct Entries<'r, 'a> {
    run: &'r mut Run<'a>,
    values: Cow<'a, [NodeId]>,
    next: usize,
    current: NodeId,
    mode: Mode,
}

impl<'r, 'a> Entries<'r, 'a> {
    pub fn new(mut map: Value<'r, 'a>) -> Self {
        let mut values = map.map_values();
        if let Cow::Owned(joined) = &mut values {
            let mut keys = FxHashSet::default();
            joined.reverse();
            joined.retain(|&value| keys.insert(map.run.document.key(value)));
            joined.reverse();
        }
        Self { run: map.run, values, next: 0, current: map.node, mode: map.mode }
    }

    /// Moves to the next entry, and gives its key.
    fn advance(&mut self) -> Option<NodeId> {
        if self.run.decoder.is_exhausted() {
            return None;
        }
        loop {
            self.current = *self.values.get(self.next)?;
            self.next += 1;
            let key = self.run.document.key_node(self.current)?;
            if !self.run.is_left_out(key) && !self.run.is_left_out(self.current) {
                return Some(key);
            }
        }
    }

    fn value_mode(&self) -> Mode {
        let is_job_string = || JOB_STRINGS.iter().any(|it| names_field(self.run.document.key(self.current), it));
        let coerces = self.mode.coerces
            || self.mode.mistaken_for_job && self.run.document.kind(self.current) != Kind::String && is_job_string();
        Mode { coerces, mistaken_for_job: false, ..self.mode }
    }
}

impl<'de> MapAccess<'de> for Entries<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.advance().map(|key| self.run.descend(seed, key, self.mode)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        self.run.decoder.pay_for(1, size_of::<(String, S::Value)>());
        self.run.descend(seed, self.current, self.value_mode())
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.values.len() - self.next)
    }
}
