//! Decoding the parts of one file, and keeping what was wrong with them.

use serde::de::DeserializeOwned;

use crate::base::fault::Fault;
use crate::syntax::yaml::{Coercion, Decoder, Parsed, Place, UnknownField};

pub struct Reader {
    root: Place,
    faults: Vec<Fault>,
    decoder: Decoder,
}

impl Reader {
    pub fn new(parsed: Parsed) -> Self {
        Self { root: parsed.root.unwrap_or_default(), faults: parsed.faults, decoder: Decoder::default() }
    }

    pub fn root(&self) -> &Place {
        &self.root
    }

    pub fn decode_root<T: DeserializeOwned + Default>(&mut self, coercion: Coercion) -> T {
        if self.root.exists() { self.decoder.decode(&self.root, coercion) } else { T::default() }
    }

    /// The value, and whether it was decoded without a fault.
    pub fn decode<T: DeserializeOwned + Default>(&mut self, at: &Place, coercion: Coercion) -> (T, bool) {
        let known = self.decoder.faults.len();
        let value = self.decoder.decode(at, coercion);
        (value, !self.decoder.faults[known..].iter().any(|fault| fault.kind.is_fatal()))
    }

    /// A section that Prow parses once more on its own: with coercion, and with no search for unknown fields.
    pub fn decode_apart<T: DeserializeOwned + Default>(&mut self, at: &Place) -> T {
        let known = self.decoder.unknown.len();
        let value = self.decoder.decode(at, Coercion::On);
        self.decoder.unknown[known..].iter_mut().for_each(|field| field.unchecked_by_prow = true);
        value
    }

    pub fn is_exhausted(&self) -> bool {
        self.decoder.is_exhausted()
    }

    pub fn finish(mut self) -> (Place, Vec<Fault>, Vec<UnknownField>) {
        if self.is_exhausted() {
            return (self.root, Vec::from_iter(self.decoder.faults.pop()), Vec::new());
        }
        self.faults.append(&mut self.decoder.faults);
        (self.root, self.faults, self.decoder.unknown)
    }
}
