//! Values with a syntax of their own. The YAML decoder recognises and checks them by their serde names.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::syntax::go::duration::Duration;

const DURATION_PATTERN: &str = r"^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$";

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Duration")]
        struct Nanoseconds(i64);
        Nanoseconds::deserialize(deserializer).map(|nanoseconds| Self(nanoseconds.0))
    }
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl JsonSchema for Duration {
    fn schema_name() -> Cow<'static, str> {
        "Duration".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": DURATION_PATTERN, "description": "A Go duration, such as 1h30m."})
    }
}

/// A duration that may also be written as a number of nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct DecorationDuration(pub Duration);

impl<'de> Deserialize<'de> for DecorationDuration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "ProwDuration")]
        struct Nanoseconds(i64);
        Nanoseconds::deserialize(deserializer).map(|nanoseconds| Self(Duration(nanoseconds.0)))
    }
}

impl JsonSchema for DecorationDuration {
    fn schema_name() -> Cow<'static, str> {
        "DecorationDuration".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Duration>(), {"type": "integer"}]})
    }
}

/// A time in RFC 3339.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
pub struct Timestamp(pub String);
