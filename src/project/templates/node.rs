//! YAML values that keep their order of keys, and the place in a template that each comes from.

use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::matrix::Cell;
use crate::syntax::yaml::Place;

#[derive(Clone, Default)]
pub struct Node {
    pub value: Value,
    pub at: Place,
    /// Set on a job or a preset: what it was made for.
    pub cell: Option<Arc<Cell>>,
}

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Text(String),
    /// A number or a boolean, and how it is written.
    Typed(Json, String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Typed(truth.into(), truth.to_string())
    }
}

impl Node {
    pub fn new(value: Value, at: &Place) -> Self {
        Self { value, at: at.clone(), cell: None }
    }

    /// As written, with nothing filled in.
    pub fn literal(at: &Place) -> Self {
        let value = match at.text() {
            None if at.is_list() => Value::List(at.items().map(|item| Self::literal(&item)).collect()),
            None => Value::Map(at.entries().map(|(key, value)| (key.to_owned(), Self::literal(&value))).collect()),
            Some(_) if at.is_null() => Value::Null,
            Some(text) => match at.to_json() {
                // A version such as 1.30 must not become 1.3.
                Json::Number(number) if text.contains('.') && number.to_string() != text => Value::Text(text.into()),
                typed @ (Json::Number(_) | Json::Bool(_)) => Value::Typed(typed, text.into()),
                _ => Value::Text(text.into()),
            },
        };
        Self::new(value, at)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) | Value::Typed(_, text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Node)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// A list's items, nothing for null, or the value alone.
    pub fn into_items(self) -> Vec<Node> {
        match self.value {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            _ => vec![self],
        }
    }

    /// An entry of a map, or an item of a list by its number.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value);
        entry.or_else(|| self.items().get(key.parse::<usize>().ok()?))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_true(&self) -> bool {
        match &self.value {
            Value::Null => false,
            Value::Text(text) => !text.is_empty(),
            Value::Typed(typed, _) => *typed != false && *typed != 0,
            Value::List(items) => !items.is_empty(),
            Value::Map(entries) => !entries.is_empty(),
        }
    }

    /// Scalars are equal if they are written alike, so `1.34` equals `"1.34"`.
    pub fn equals(&self, other: &Node) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Typed(one, _), Value::Typed(two, _)) => one == two,
            (Value::List(one), Value::List(two)) => {
                one.len() == two.len() && one.iter().zip(two).all(|(a, b)| a.equals(b))
            }
            (Value::Map(one), Value::Map(two)) => {
                one.len() == two.len() && one.iter().all(|(key, a)| other.get(key).is_some_and(|b| a.equals(b)))
            }
            _ => self.text().is_some() && self.text() == other.text(),
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "empty",
            Value::Text(_) | Value::Typed(..) => "a single value",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }

    fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    pub fn depth(&self) -> usize {
        self.children().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    /// About the bytes that a copy takes.
    pub fn size(&self) -> usize {
        let keys: usize = self.entries().iter().map(|(key, _)| key.len()).sum();
        size_of::<Self>() + self.text().map_or(0, str::len) + keys + self.children().map(Self::size).sum::<usize>()
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Typed(typed, _) => typed.serialize(serializer),
            Value::List(items) => items.serialize(serializer),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}
