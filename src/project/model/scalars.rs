//! Values with a syntax of their own. The YAML decoder recognises and checks them by their serde names.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::syntax::go::duration::Duration;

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

/// A time in RFC 3339.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Timestamp(pub String);
