//! What files of settings say, as JSON in one spelling. The model's schema guides this, so no field is named here.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::project::load::InputFile;
use crate::project::model::shape::{Layout, Shape};
use crate::project::model::{DecorationDuration, Level};
use crate::syntax::yaml::{Coercion, Decoder, Place};

/// A main file with its supplements, without the sections in `skipped`.
pub fn merged<'a>(files: impl Iterator<Item = &'a InputFile>, shape: &Shape, skipped: &[&str]) -> Value {
    let mut all = json!({});
    for file in files {
        merge(&mut all, fields(&file.root, shape.root(), skipped));
    }
    all
}

/// Of two values for one setting both are kept, so that a change to either shows.
pub fn merge(all: &mut Value, part: Value) {
    match (all, part) {
        (all @ Value::Null, part) => *all = part,
        (Value::Object(all), Value::Object(part)) => {
            part.into_iter().for_each(|(key, value)| merge(all.entry(key).or_insert(Value::Null), value))
        }
        (Value::Array(all), Value::Array(part)) => all.extend(part),
        (all, part) if *all != part => *all = json!([all.take(), part]),
        _ => {}
    }
}

pub fn value(at: &Place, layout: Layout<'_>) -> Value {
    if at.is_map() && is_struct(layout) {
        fields(at, layout, &[])
    } else if let Some(values) = layout.values().filter(|_| at.is_map()) {
        at.entries().map(|(key, at)| (key, entry(&at, values))).collect()
    } else if let Some(items) = layout.items().filter(|_| at.is_list()) {
        at.items().map(|at| value(&at, items)).collect()
    } else if at.text().is_some() && !at.is_null() {
        scalar(at, layout)
    } else {
        at.to_json()
    }
}

fn is_struct(layout: Layout<'_>) -> bool {
    layout.fields().next().is_some()
}

/// Without those that are unknown, or that Go cannot tell from unset.
fn fields(at: &Place, layout: Layout<'_>, skipped: &[&str]) -> Value {
    // The schemas of Kubernetes' types do not say which fields are pointers.
    let keeps_zeros = layout.type_name().is_some_and(|name| name.starts_with("io.k8s."));
    let mut known = Map::new();
    for (key, at) in at.entries() {
        // Go takes `ſ` for `s` too.
        let key = key.to_uppercase().to_lowercase();
        let is_wanted = |name: &str| name.eq_ignore_ascii_case(&key) && !skipped.contains(&name);
        let Some((name, field)) = layout.fields().find(|(name, _)| is_wanted(name)) else { continue };
        let value = value(&at, field);
        let is_plain = !keeps_zeros && !field.is_optional() && field.json_type().is_some();
        if !(value.is_null() || is_plain && is_zero(&value)) {
            merge(known.entry(name).or_insert(Value::Null), value);
        }
    }
    known.into()
}

/// An empty list is not: for some of Prow's settings, it turns the default off.
fn is_zero(value: &Value) -> bool {
    value == "" || value == false || value == 0 || value.as_object().is_some_and(Map::is_empty)
}

/// A key of a map counts even if it has no value.
fn entry(at: &Place, layout: Layout<'_>) -> Value {
    match value(at, layout) {
        Value::Null if is_struct(layout) && !layout.is_optional() => json!({}),
        Value::Null => "null".into(),
        value => value,
    }
}

fn scalar(at: &Place, layout: Layout<'_>) -> Value {
    fn decoded<T: DeserializeOwned + Default>(at: &Place) -> T {
        Decoder::default().decode(at, Coercion::On)
    }
    match layout.type_name().unwrap_or("") {
        "Duration" | "DecorationDuration" => json!(decoded::<DecorationDuration>(at)),
        "Level" if decoded::<Option<Level>>(at) == Some(Level::Off) => "off".into(),
        name if name.ends_with(".Quantity") => decoded::<Quantity>(at).0.into(),
        _ if layout.json_type() == Some("string") => decoded::<String>(at).into(),
        _ => at.to_json(),
    }
}
