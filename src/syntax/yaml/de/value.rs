//! The `Deserializer`. Its generic methods stay thin, because each is compiled once for every type.
//!
//! Those for collections are never inlined, or each of serde's many wrappers would optimise the whole visitor again.

use std::ops::Range;

use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

use super::collections::{Entries, Items};
use super::error::Error;
use super::fields::Fields;
use super::{Run, markers, shared};
use crate::syntax::yaml::scalar::Scalar;
use crate::syntax::yaml::tree::{Kind, NodeId};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mode {
    pub coerces: bool,
    /// Prow takes the keys of this map for the fields of a job when it decides what to coerce.
    pub mistaken_for_job: bool,
    pub in_own_decoder: bool,
    /// The node gives only a position, and the value is the zero value.
    pub is_blank: bool,
    /// An `Option` here represents a Go field that is not a pointer, and so is never unset.
    pub never_unset: bool,
}

pub struct Value<'r, 'a> {
    pub(super) run: &'r mut Run<'a>,
    pub node: NodeId,
    pub mode: Mode,
    /// Values of the same field under other spellings, which Prow applies before this one.
    pub earlier: &'r [NodeId],
    /// For an embedded struct, the slots of the struct that embeds it.
    pub embedded_in: Option<Range<usize>>,
}

impl<'r, 'a> Value<'r, 'a> {
    pub(super) fn new(run: &'r mut Run<'a>, node: NodeId, mode: Mode) -> Self {
        Self { run, node, mode, earlier: &[], embedded_in: None }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        if self.mode.is_blank { Kind::Null } else { self.run.document.kind(self.node) }
    }

    pub fn scalar(&self) -> Scalar {
        if self.mode.is_blank { Scalar::Null } else { self.run.document.scalar(self.node) }
    }

    #[inline]
    pub fn text(&self) -> &'a str {
        self.run.document.text(self.node)
    }

    /// Null fits every type.
    pub fn mismatch(&mut self, wanted: &str) {
        if self.kind() != Kind::Null {
            self.run.mismatch(self.node, wanted);
        }
    }

    /// Reads this value, after checking the earlier spellings in the same way.
    pub fn read<T>(mut self, mut read: impl FnMut(&mut Value<'_, 'a>) -> T) -> T {
        for &node in self.earlier {
            read(&mut Value::new(self.run, node, self.mode));
        }
        read(&mut self)
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.integer(<$type>::MIN.into(), <$type>::MAX.into()) as $type)
        }
    )*};
}

impl<'de> Deserializer<'de> for Value<'_, '_> {
    type Error = Error;

    integers! {
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64
    }

    serde::forward_to_deserialize_any! { char bytes byte_buf unit unit_struct tuple tuple_struct }

    /// The value as it is in JSON.
    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.mode.coerces = false;
        self.mode.mistaken_for_job = false;
        match (self.kind(), self.scalar()) {
            (Kind::List, _) => visitor.visit_seq(Items::new(self)),
            (Kind::Map, _) => visitor.visit_map(Entries::new(self)),
            (_, Scalar::Null) => visitor.visit_unit(),
            (_, Scalar::Bool(value)) => visitor.visit_bool(value),
            (_, Scalar::String) => visitor.visit_str(self.text()),
            (_, number) => match number.whole().map(|whole| (i64::try_from(whole), u64::try_from(whole))) {
                Some((_, Ok(whole))) => visitor.visit_u64(whole),
                Some((Ok(whole), _)) => visitor.visit_i64(whole),
                _ => visitor.visit_f64(self.float()),
            },
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.run.refuse_non_finite(self.node);
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.boolean())
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.float())
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_f64(self.float())
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(&self.string())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.kind() == Kind::Null && !self.mode.never_unset {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match name {
            "Quantity" => visitor.visit_newtype_struct(self.quantity().into_deserializer()),
            "Time" | "Timestamp" => visitor.visit_newtype_struct(self.time().into_deserializer()),
            "Duration" => visitor.visit_newtype_struct(self.duration().into_deserializer()),
            "ProwDuration" => visitor.visit_newtype_struct(self.prow_duration().into_deserializer()),
            markers::PLACE => {
                markers::hand_over(self.run.start.at(self.node));
                visitor.visit_unit()
            }
            shared::SHARED => {
                let (start, Self { run, node, mode, earlier, .. }) = (self.offer_to_share(), self);
                let value = visitor.visit_newtype_struct(Value { earlier, ..Value::new(run, node, mode) })?;
                run.decoder.finish_sharing(start);
                Ok(value)
            }
            markers::OWN_DECODER => {
                self.mode = Mode { in_own_decoder: true, is_blank: self.mode.is_blank, ..Mode::default() };
                visitor.visit_newtype_struct(self)
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    #[inline(never)]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(Items::new(self))
    }

    #[inline(never)]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Entries::new(self))
    }

    #[inline(never)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(Fields::new(self, name, fields))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // By its text, so that a choice named `off` needs no quotes.
        match self.kind() {
            Kind::List | Kind::Map => Err(Error::unknown_variant("", choices)),
            _ => visitor.visit_enum(self.text().into_deserializer()),
        }
    }
}
