//! A program's arguments, as Go's `flag` package reads them.

use super::{Day, Program, ValueKind};
use crate::syntax::yaml::Place;

#[derive(Clone)]
pub struct Flag {
    /// Without dashes.
    pub name: String,
    pub value: String,
    /// The argument that holds the name.
    pub name_at: Place,
    /// The argument that holds the value.
    pub at: Place,
}

impl Flag {
    /// The value, unless a variable or a template fills it in later.
    pub fn literal(&self) -> Option<&str> {
        Some(self.value.as_str()).filter(|value| !has_placeholder(value))
    }

    pub fn boolean(&self) -> Option<bool> {
        boolean(&self.value)
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    let is_among = |spellings: [&str; 6]| spellings.contains(&text);
    let is_true = is_among(["1", "t", "T", "true", "True", "TRUE"]);
    (is_true || is_among(["0", "f", "F", "false", "False", "FALSE"])).then_some(is_true)
}

/// Kubernetes' `$(NAME)`, and what scripts and template engines commonly replace.
pub fn has_placeholder(text: &str) -> bool {
    let is_capitals = text.len() > 5 && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_capitals
        || ["$", "{{", "__"].iter().any(|sign| text.contains(sign))
        || ['%', '@'].iter().any(|sign| text.matches(*sign).count() > 1)
        || text.split_once('<').is_some_and(|(_, rest)| rest.contains('>'))
}

#[derive(Default)]
pub struct Arguments {
    pub flags: Vec<Flag>,
    /// The first argument that is not a flag, at which Go stops, and all that follow it.
    pub unread: Vec<Place>,
    /// A last argument that needs a value.
    pub dangling: Option<Place>,
    /// A shell, or a variable, that may pass any flags.
    pub hidden_by: Option<Place>,
}

impl Arguments {
    pub(super) fn parse(words: Vec<Place>, program: &Program, built: Option<Day>) -> Self {
        let mut parsed = Self::default();
        let mut words = words.into_iter().peekable();
        let is_plain = |at: &Place| at.text().is_some_and(|text| !text.starts_with('-'));
        while let Some(at) = words.next() {
            let text = at.text().unwrap_or_default();
            let (head, value) = text.split_once('=').map_or((text, None), |(head, value)| (head, Some(value)));
            if at.text().is_none() || has_placeholder(head) {
                // It may turn into a flag that takes the next word.
                words.next_if(is_plain);
                parsed.hidden_by.get_or_insert(at);
                continue;
            }
            let Some(name) = flag_name(text) else {
                parsed.unread = std::iter::once(at).chain(words).collect();
                break;
            };
            let kind = program.definition(name, built).map(|definition| definition.kind);
            let next = match kind {
                _ if value.is_some() => None,
                Some(ValueKind::Boolean) => None,
                Some(_) if words.peek().is_none() => {
                    parsed.dangling = Some(at.clone());
                    break;
                }
                Some(_) => words.next(),
                None => words.next_if(is_plain),
            };
            // A template's `{{ NAME }}` reads as a mapping.
            let value = next.as_ref().map(|next| next.text().unwrap_or("{{")).or(value).unwrap_or("true").to_owned();
            let value_at = next.unwrap_or_else(|| at.clone());
            parsed.flags.push(Flag { name: name.to_owned(), value, name_at: at.clone(), at: value_at });
        }
        parsed
    }
}

/// The name in `-name`, `--name` or `--name=value`.
pub fn flag_name(word: &str) -> Option<&str> {
    let rest = word.strip_prefix("--").or_else(|| word.strip_prefix('-')).filter(|rest| !rest.is_empty())?;
    rest.split('=').next()
}
