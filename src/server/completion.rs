//! What can be written at a position: fields, their choices, and the names that the project has.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::cursor::Part;
use super::markdown;
use super::names::{self, Name};
use super::protocol::{self, TextEdit};
use super::shapes::Kind;
use super::spot::Spot;
use crate::analysis::Analysis;
use crate::base::source::Source;
use crate::lint::rules::{self, annotations};
use crate::project::load::Role;
use crate::project::model::Preset;
use crate::project::model::shape::Layout;
use crate::syntax::kube::pod::CHOICES;
use crate::syntax::yaml;

#[derive(Default)]
struct Offer {
    key: Option<String>,
    /// With a key, it is written after it.
    value: Option<Value>,
    /// Whether a key's value goes on the lines below it.
    is_nested: bool,
    detail: String,
    /// Markdown.
    explanation: String,
}

impl Offer {
    fn key(key: &str) -> Self {
        Self { key: Some(key.to_owned()), ..Self::default() }
    }

    fn value(value: impl Into<Value>) -> Self {
        Self { value: Some(value.into()), ..Self::default() }
    }
}

const PROPERTY: u8 = 10;
const VALUE: u8 = 12;

pub fn at(spot: &Spot<'_>) -> Vec<Value> {
    let name = Name::at(spot);
    let mut offers = name.as_ref().map(|name| project_names(spot, name)).unwrap_or_default();
    offers.extend(labels(spot).into_iter().chain(project_annotations(spot)).chain(rule_names(spot)));
    for layout in spot.kind.layouts(&spot.cursor.path) {
        offers.extend(layout.fields().filter(|_| spot.may_be_key()).map(field));
        offers.extend(choices(spot, layout).into_iter().filter(|_| spot.may_be_value()).map(Offer::value));
    }
    offers.retain(|offer| offer.key.as_ref().is_none_or(|key| !spot.cursor.siblings.contains(key)));
    let word = name.map_or(spot.cursor.word.clone(), |name| name.at);
    // Of equal offers the first stays, which is the one of the file's own schema.
    BTreeMap::from_iter(offers.into_iter().rev().map(|offer| item(spot, offer, &word))).into_values().collect()
}

fn field((name, layout): (&str, Layout<'_>)) -> Offer {
    Offer {
        is_nested: matches!(layout.json_type(), Some("object" | "array")),
        explanation: layout.description().unwrap_or_default().to_owned(),
        ..Offer::key(name)
    }
}

fn choices(spot: &Spot<'_>, layout: Layout<'_>) -> Vec<Value> {
    let of_kubernetes = CHOICES.iter().filter(|(path, _)| spot.is_value_of(path)).flat_map(|(_, values)| *values);
    let switches = [true, false].into_iter().filter(|_| layout.json_type() == Some("boolean"));
    layout.choices().chain(of_kubernetes.copied()).map(Value::from).chain(switches.map(Value::from)).collect()
}

/// Those that are defined. Only where the project defines none of a kind, those that it uses.
fn project_names(spot: &Spot<'_>, name: &Name) -> Vec<Offer> {
    let analysis = Analysis::new(spot.file.project());
    let graph = analysis.graph();
    let nodes = graph.nodes_of(name.kind).map(|(node, _)| graph.node(node));
    let (defined, mut used): (Vec<_>, Vec<_>) = nodes.partition(|node| node.is_defined());
    used.retain(|node| node.name != spot.text()[name.at.clone()].trim());
    let offers = if defined.is_empty() { used } else { defined }.into_iter().map(|node| {
        let offer = if name.is_key { Offer::key(node.written_name()) } else { Offer::value(node.written_name()) };
        Offer { is_nested: true, detail: name.kind.to_string(), ..offer }
    });
    offers.collect()
}

fn labels(spot: &Spot<'_>) -> Vec<Offer> {
    let (is_key, is_value) = (spot.is_key_in("labels"), spot.is_value_of("labels.*"));
    let offer = |preset: &Preset, key: &String, value: &String| Offer {
        key: is_key.then(|| key.clone()),
        detail: format!("preset in {}", preset.at.span()),
        explanation: markdown::excerpt(&preset.at.extent()),
        ..Offer::value(value.as_str())
    };
    let all = names::presets(spot).flat_map(|preset| preset.labels.iter().map(move |label| (preset, label)));
    let wanted = all.filter(|(_, (key, _))| is_key || (is_value && spot.key() == Some(key)));
    wanted.map(|(preset, (key, value))| offer(preset, key, value)).collect()
}

/// Those that other tools read, and the project's own, with the values that their schemas list.
fn project_annotations(spot: &Spot<'_>) -> Vec<Offer> {
    let own = &spot.file.project().settings.annotations;
    if spot.is_key_in("annotations") {
        let known = annotations::grammar::KEYS.iter().map(|(key, _)| *key);
        return known.chain(own.keys().map(String::as_str)).map(Offer::key).collect();
    }
    let schema = spot.key().filter(|_| spot.is_value_of("annotations.*")).and_then(|key| own.get(key));
    let listed = schema.and_then(|schema| schema["enum"].as_array()).into_iter().flatten();
    listed.map(|value| Offer::value(value.as_str().map_or_else(|| value.to_string(), str::to_owned))).collect()
}

fn rule_names(spot: &Spot<'_>) -> Vec<Offer> {
    let is_wanted = spot.kind == Kind::Input(Role::Settings) && spot.is_key_in("rules");
    let wanted = rules::all().filter(|_| is_wanted);
    wanted.map(|rule| Offer { explanation: rule.explanation.to_owned(), ..Offer::key(rule.name) }).collect()
}

/// With its label.
fn item(spot: &Spot<'_>, offer: Offer, word: &Range<usize>) -> (String, Value) {
    let cursor = &spot.cursor;
    let is_in_string = cursor.is_quoted || *word != cursor.word;
    let scalar = |value: &Value| match value {
        Value::String(text) if is_in_string || is_plain(text) => text.clone(),
        other => other.to_string(),
    };
    let (label, text) = match (&offer.key, &offer.value) {
        (Some(key), _) if cursor.part == Part::Key || is_in_string => (key.clone(), scalar(&json!(key))),
        (Some(key), Some(value)) => {
            let entry = format!("{}: {}", scalar(&json!(key)), scalar(value));
            (entry.clone(), entry)
        }
        (Some(key), None) => (key.clone(), scalar(&json!(key)) + if offer.is_nested { ":" } else { ": " }),
        (None, Some(Value::String(text))) => (text.clone(), scalar(&json!(text))),
        (None, value) => (json!(value).to_string(), json!(value).to_string()),
    };
    let space = if !is_in_string && spot.text()[..word.start].ends_with([':', '-']) { " " } else { "" };
    let range = protocol::Range::of(&spot.file.document.source, word.clone());
    let mut item = json!({
        "label": label,
        "kind": if offer.key.is_some() { PROPERTY } else { VALUE },
        "textEdit": TextEdit { range, new_text: format!("{space}{text}") },
    });
    if !offer.detail.is_empty() {
        item["detail"] = offer.detail.into();
    }
    if !offer.explanation.is_empty() {
        item["documentation"] = markdown::content(offer.explanation);
    }
    (label, item)
}

/// Whether a string reads as itself without quotes, even in brackets.
fn is_plain(text: &str) -> bool {
    let list = yaml::parse(Source::new("", format!("a: [{text}]"))).root.unwrap_or_default().get("a");
    list.item(0).as_str() == Some(text)
}
