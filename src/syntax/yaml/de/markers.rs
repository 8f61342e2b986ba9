//! Types that ask the `Deserializer` for something other than data.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use serde::de::Deserializer;
use serde::{Deserialize, Serialize};

use crate::syntax::yaml::place::Place;

pub const PLACE: &str = "<place>";
pub const OWN_DECODER: &str = "<own decoder>";

thread_local! {
    /// serde has no way to pass a value of our own from a `Deserializer` to a visitor.
    static HANDED_OVER: Cell<Option<Place>> = const { Cell::new(None) };
}

pub fn hand_over(place: Place) {
    HANDED_OVER.set(Some(place));
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(PLACE, serde::de::IgnoredAny)?;
        Ok(HANDED_OVER.take().unwrap_or_default())
    }
}

/// Marks a Go type with its own `UnmarshalJSON`. Inside it, Prow neither coerces nor looks for unknown fields.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename = "<own decoder>")]
pub struct OwnDecoder<T>(pub T);

impl<T> Deref for OwnDecoder<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for OwnDecoder<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> Serialize for OwnDecoder<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
