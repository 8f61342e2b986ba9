//! Shares out the entries of a map among the fields of a struct and of those it embeds.

use std::ops::Range;

use serde::de::{DeserializeSeed, IntoDeserializer, MapAccess};

use super::error::Error;
use super::value::{Mode, Value};
use super::{Run, markers};
use crate::base::fault::{Fault, FaultKind};
use crate::base::sorting::Sort;
use crate::syntax::yaml::locate;
use crate::syntax::yaml::tree::{Kind, NodeId, names_field};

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
    name: &'static str,
    names: &'static [&'static str],
    is_embedded: bool,
    slots: Range<usize>,
    /// Two keys may name one field.
    has_rivals: bool,
    unvisited: Range<usize>,
    /// Where to look for `<place>` and `<embed>`, which come after the struct's own fields.
    markers: std::slice::Iter<'static, &'static str>,
    current: &'static str,
    value: NodeId,
    earlier: Vec<NodeId>,
    /// A field that Go fills with its zero value and prints, where k8s-openapi would leave it out.
    always_set: Option<&'static str>,
    is_zero: bool,
}

fn position_among(names: &[&str], key: &str) -> Option<usize> {
    let Some(first) = key.bytes().next().filter(|_| key.is_ascii()) else {
        return names.iter().position(|name| names_field(key, name));
    };
    let is_alike = |name: &str| name.len() == key.len() && name.as_bytes()[0].eq_ignore_ascii_case(&first);
    let start = names.iter().position(|name| is_alike(name))?;
    let exact = names[start..].iter().position(|name| *name == key);
    Some(start + exact.or_else(|| names[start..].iter().position(|name| name.eq_ignore_ascii_case(key)))?)
}

fn is_marker(name: &str) -> bool {
    name.as_bytes().first() == Some(&b'<')
}

impl<'r, 'a> Fields<'r, 'a> {
    pub fn new(mut map: Value<'r, 'a>, name: &'static str, names: &'static [&'static str]) -> Self {
        let is_embedded = map.embedded_in.is_some();
        let slots = map.embedded_in.take().unwrap_or_else(|| {
            let values = map.map_values();
            let slots = &mut map.run.decoder.slots;
            slots.extend(values.iter().map(|&value| Slot { value, claim: Claim::Free }));
            slots.len() - values.len()..slots.len()
        });
        let Value { run, node, mode, .. } = map;
        let mut claimed = 0_u128;
        let mut has_rivals = false;
        for slot in run.decoder.slots[slots.clone()].iter_mut().filter(|slot| slot.claim == Claim::Free) {
            let key = run.document.key(slot.value);
            let found = position_among(names, key);
            if let Some(index) = found.filter(|_| !is_marker(key)) {
                slot.claim = Claim::Field(index);
                has_rivals |= claimed & 1 << (index % 128) != 0;
                claimed |= 1 << (index % 128);
            }
        }
        Self {
            run,
            node,
            mode,
            name,
            names,
            is_embedded,
            unvisited: slots.clone(),
            slots,
            has_rivals,
            markers: names.iter(),
            current: "",
            value: node,
            earlier: Vec::new(),
            always_set: (name == "ResourceFieldSelector").then_some("divisor"),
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
                self.current = self.names[index];
                self.always_set.take_if(|field| *field == self.current);
                return Some(self.current);
            }
        }
        if let Some(field) = self.always_set.take() {
            self.is_zero = true;
            return Some(field);
        }
        if let Some(marker) = self.markers.find(|name| is_marker(name)) {
            self.current = marker;
            return Some(marker);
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
                .with_help(format!("keep one, spelled `{}`", self.names[index]));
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

    /// For a field that comes from an embedded struct, Prow's converter goes on with the type
    /// of that struct and not with the field's own.
    fn field_mode(&self) -> Mode {
        let coerces = self.mode.coerces;
        Mode {
            coerces: coerces && !self.is_embedded && !is_embedded_in_kubernetes(self.name, self.current),
            mistaken_for_job: coerces && self.is_embedded && self.name == "JobBase",
            ..self.mode
        }
    }
}

/// k8s-openapi has flattened what these types embed in Go.
fn is_embedded_in_kubernetes(owner: &str, field: &str) -> bool {
    match owner {
        "Volume" => field != "name",
        "EphemeralContainer" => field != "targetContainerName",
        "Probe" => matches!(field, "exec" | "httpGet" | "tcpSocket" | "grpc"),
        "ConfigMapEnvSource"
        | "ConfigMapKeySelector"
        | "ConfigMapProjection"
        | "ConfigMapVolumeSource"
        | "SecretEnvSource"
        | "SecretKeySelector"
        | "SecretProjection" => field == "name",
        _ => false,
    }
}

impl<'de> MapAccess<'de> for Fields<'_, '_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.advance().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        if self.is_zero {
            return seed.deserialize(Value::new(
                self.run,
                self.node,
                Mode { is_blank: true, never_unset: true, ..self.mode },
            ));
        }
        if !is_marker(self.current) {
            return self.run.descend(seed, self.value, self.field_mode(), &self.earlier);
        }
        let embedded_in = (self.current != markers::PLACE).then(|| self.slots.clone());
        seed.deserialize(Value { embedded_in, ..Value::new(self.run, self.node, self.mode) })
    }
}
