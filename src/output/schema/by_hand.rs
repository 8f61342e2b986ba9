//! The schemas that cannot be derived, because their types are not decoded field by field.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::transform::Transform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::base::sorted_map::SortedMap;
use crate::project::model::choices::BUILT_IN_PLUGINS;
use crate::project::model::offers::usually;
use crate::project::model::plugins::{EnabledPlugins, OrgPlugins};
use crate::project::model::{DecorationDuration, Deferred};
use crate::syntax::go::duration::Duration;
use crate::syntax::yaml::OwnDecoder;

const DURATION_PATTERN: &str = r"^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$";

impl<V: JsonSchema> JsonSchema for SortedMap<V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        BTreeMap::<String, V>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        BTreeMap::<String, V>::json_schema(generator)
    }
}

impl<T: JsonSchema> JsonSchema for OwnDecoder<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl<T: JsonSchema> JsonSchema for Deferred<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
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

impl JsonSchema for DecorationDuration {
    fn schema_name() -> Cow<'static, str> {
        "DecorationDuration".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [generator.subschema_for::<Duration>(), {"type": "integer"}]})
    }
}

impl JsonSchema for EnabledPlugins {
    fn schema_name() -> Cow<'static, str> {
        "EnabledPlugins".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let current = generator.subschema_for::<BTreeMap<String, OrgPlugins>>();
        let mut old = generator.subschema_for::<BTreeMap<String, Vec<String>>>();
        usually(BUILT_IN_PLUGINS).transform(&mut old);
        json_schema!({"anyOf": [current, old]})
    }
}
