//! Shares out the entries of a map among the fields of a struct and of those it embeds.

use std::ops::Range;
use std::rc::Rc;

use serde::de::{DeserializeSeed, IntoDeserializer, MapAccess};

use super::error::Error;
use super::structs::Struct;
use super::value::{Mode, Value};
use super::{Run, markers};
use crate::base::fault::{Fault, FaultKind};
use crate::base::sorting::Sort;
use crate::syntax::yaml::locate;
use crate::syntax::yaml::tree::{Kind, NodeId};

#[derive(Clone, Copy)]
pub struct Slot {
    value: NodeId,
    claim: Claim,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Free,
    /// By the field of this index, in the struct that is taking its own fields now.
    Field(usize),
    Done,
}

pub struct Fields<'r, 'a> {
    run: &'r mut Run<'a>,
    node: NodeId,
    mode: Mode,
    of: Rc<Struct>,
    is_embedded: bool,
    slots: Range<usize>,
    /// Two keys may name one field.
    has_rivals: bool,
    unvisited: Range<usize>,
    /// `<place>` and `<embed>` come after the struct's own fields.
    markers_given: usize,
    /// The position of the field whose value is next.
    current: usize,
    value: NodeId,
    earlier: Vec<NodeId>,
    /// Until a value for it is met.
    always_set: Option<usize>,
    is_zero: bool,
}

impl<'r, 'a> Fields<'r, 'a> {
    pub fn new(mut map: Value<'r, 'a>, name: &'static str, names: &'static [&'static str]) -> Self {
        let is_embedded = map.embedded_in.is_some();
        let slots = map.embedded_in.take().unwrap_or_else(|| {
            let (start, values) = (map.run.decoder.slots.len(), map.map_values());
            for &value in &*values {
                map.run.decoder.slots.push(Slot { value, claim: Claim::Free });
            }
            start..start + values.len()
        });
        let Value { run, node, mode, .. } = map;
        let (of, mut claimed) = (Struct::of(name, names), 0_u128);
        let mut has_rivals = false;
        for slot in run.decoder.slots[slots.clone()].iter_mut().filter(|slot| slot.claim == Claim::Free) {
            if let Some(index) = of.position(run.document.key(slot.value)) {
                slot.claim = Claim::Field(index);
                has_rivals |= claimed & 1 << (index % 128) != 0;
                claimed |= 1 << (index % 128);
            }
        }
        Self {
            run,
            node,
            mode,
            always_set: of.always_set,
            of,
            is_embedded,
            unvisited: slots.clone(),
            slots,
            has_rivals,
            markers_given: 0,
            current: 0,
            value: node,
            earlier: Vec::new(),
            is_zero: false,
        }
    }

    /// Moves to the next field that has a value.
    fn advance(&mut self) -> Option<&'static str> {
        while let Some(at) = self.unvisited.next() {
            let Slot { value, claim: Claim::Field(index) } = self.run.decoder.slots[at] else { continue };
            self.value = if self.has_rivals { self.settle_rivals(index).unwrap_or(value) } else { value };
            self.run.decoder.slots[at].claim = Claim::Done;
            if self.run.document.kind(self.value) != Kind::Null && !self.run.is_left_out(self.value) {
                self.current = index;
                self.always_set.take_if(|field| *field == index);
                return Some(self.of.names[index]);
            }
        }
        if let Some(field) = self.always_set.take() {
            self.is_zero = true;
            return Some(self.of.names[field]);
        }
        if let Some(&marker) = self.of.markers.get(self.markers_given) {
            (self.current, self.markers_given) = (marker, self.markers_given + 1);
            return Some(self.of.names[marker]);
        }
        if !self.is_embedded {
            self.finish();
        }
        None
    }

    /// Takes all spellings of a field. Prow applies them in byte order, so the last one wins.
    fn settle_rivals(&mut self, index: usize) -> Option<NodeId> {
        let document = self.run.document;
        self.earlier.clear();
        for slot in &mut self.run.decoder.slots[self.slots.clone()] {
            if slot.claim == Claim::Field(index) {
                slot.claim = Claim::Done;
                self.earlier.push(slot.value);
            }
        }
        self.earlier.sort_on(|&value| document.key(value));
        let winner = self.earlier.pop()?;
        let key = document.key(winner);
        for &loser in self.earlier.iter().filter(|&&loser| document.key(loser) != key) {
            let message =
                format!("`{}` and `{key}` are the same field to Prow, which ignores case", document.key(loser));
            let fault = Fault::new(FaultKind::DuplicateKey, locate::key(document, loser), message)
                .with_label(locate::key(document, winner), "this one is applied last")
                .with_help(format!("keep one, spelled `{}`", self.of.names[index]));
            self.run.report(loser, fault);
        }
        // Null leaves a string, number or boolean as it was.
        let is_scalar = |value: &mut NodeId| !matches!(document.kind(*value), Kind::List | Kind::Map);
        if document.kind(winner) == Kind::Null {
            return self.earlier.pop_if(is_scalar).or(Some(winner));
        }
        Some(winner)
    }

    fn finish(&mut self) {
        for at in self.slots.clone() {
            if let Slot { value, claim: Claim::Free } = self.run.decoder.slots[at] {
                self.run.report_unknown(value, self.mode.in_own_decoder);
            }
        }
        self.run.decoder.slots.truncate(self.slots.start);
        self.slots.end = self.slots.start;
    }

    /// The value of the current field.
    fn enter(&mut self) -> Value<'_, 'a> {
        if self.is_zero {
            return Value::new(self.run, self.node, Mode { is_blank: true, never_unset: true, ..self.mode });
        }
        if self.markers_given == 0 {
            let mode = self.field_mode();
            return Value { earlier: &self.earlier, ..self.run.enter(self.value, mode) };
        }
        let embedded_in = (self.of.names[self.current] != markers::PLACE).then(|| self.slots.clone());
        Value { embedded_in, ..Value::new(self.run, self.node, self.mode) }
    }

    /// For a field that comes from an embedded struct, Prow's converter goes on with the type
    /// of that struct and not with the field's own.
    fn field_mode(&self) -> Mode {
        let coerces = self.mode.coerces;
        Mode {
            coerces: coerces && !self.is_embedded && !self.of.is_flattened[self.current],
            mistaken_for_job: coerces && self.is_embedded && self.of.is_job_base,
            ..self.mode
        }
    }
}

impl<'de> MapAccess<'de> for Fields<'_, '_> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.advance().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let mut decoded = seed.deserialize(self.enter());
        if !self.is_zero && self.markers_given == 0 {
            self.run.leave(self.value, decoded.as_mut().err());
        }
        decoded
    }
}
