//! Violations, their paths, and the kinds of check that many fields share.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{Origin, Part, items};
use crate::base::fix::Suggestion;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// A field, which may be absent, inside one part of the pod.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub origin: Origin,
    pub path: Vec<Step>,
}

/// What callers need to tell apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ViolationKind {
    Invalid,
    /// Some releases or settings of a cluster accept it.
    DependsOnCluster,
    NoContainerName,
    NoImage,
    RepeatedContainer,
    RepeatedVolume {
        name: String,
    },
    RepeatedMountPath {
        path: String,
        same_volume: bool,
    },
    UnknownVolume {
        name: String,
        for_device: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub fault: ViolationKind,
    pub at: Location,
    /// The other end of a conflict. The message reads the same from either end.
    pub other: Option<Location>,
    pub message: String,
    pub help: Option<String>,
    pub suggestion: Option<Suggestion>,
}

impl Violation {
    pub(super) fn against(&mut self, other: At) -> &mut Self {
        self.other = Some(other.location());
        self
    }

    pub(super) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub(super) fn fault(&mut self, fault: ViolationKind) -> &mut Self {
        self.fault = fault;
        self
    }

    pub(super) fn suggest<'a>(&mut self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> &mut Self {
        self.suggestion = Suggestion::new(written, candidates);
        self.help = self.suggestion.as_ref().map(Suggestion::help).or(self.help.take());
        self
    }
}

/// A path that lives on the stack, and is copied out only for a violation.
#[derive(Clone, Copy)]
pub(super) enum At<'p> {
    Part(Origin),
    Key(&'p At<'p>, &'p str),
    Index(&'p At<'p>, usize),
}

impl<T> Part<T> {
    pub(super) fn at(&self) -> At<'static> {
        At::Part(self.origin)
    }
}

impl At<'_> {
    pub fn key<'p>(&'p self, key: &'p str) -> At<'p> {
        At::Key(self, key)
    }

    pub fn index(&self, index: usize) -> At<'_> {
        At::Index(self, index)
    }

    #[inline]
    pub fn each<'p, 'v, T>(&'p self, list: &'v Option<Vec<T>>) -> impl Iterator<Item = (At<'p>, &'v T)> + Clone {
        items(list).iter().enumerate().map(|(index, item)| (self.index(index), item))
    }

    /// The innermost field's name, for messages.
    pub fn field(&self) -> &str {
        match self {
            At::Part(_) => "value",
            At::Key(_, key) => key,
            At::Index(list, _) => list.field(),
        }
    }

    fn location(self) -> Location {
        let (parent, step) = match self {
            At::Part(origin) => return Location { origin, path: Vec::new() },
            At::Key(parent, key) => (parent, Step::Key(key.into())),
            At::Index(parent, index) => (parent, Step::Index(index)),
        };
        let mut location = parent.location();
        location.path.push(step);
        location
    }
}

/// Says why a text is not of some form.
pub(super) type Form = fn(&str) -> Result<(), String>;

#[derive(Default)]
pub(super) struct Report {
    pub violations: Vec<Violation>,
}

impl Report {
    #[cold]
    pub fn refuse(&mut self, at: At, message: impl Into<String>) -> &mut Violation {
        let message = message.into();
        self.violations.push_mut(Violation {
            fault: ViolationKind::Invalid,
            at: at.location(),
            other: None,
            message,
            help: None,
            suggestion: None,
        })
    }

    /// For what Kubernetes 1.34 refuses unless a feature gate is on.
    pub fn gated(&mut self, at: At, what: &str, gate: &str) {
        self.refuse(at, format!("{what} needs the feature gate `{gate}`, which is off by default in Kubernetes 1.34"))
            .fault(ViolationKind::DependsOnCluster)
            .help("make sure that the build cluster has it on");
    }

    pub fn missing(&mut self, at: At) -> &mut Violation {
        let message = match at {
            At::Key(parent @ (At::Key(..) | At::Index(..)), key) => {
                format!("`{key}` is missing or empty in `{}`", parent.field())
            }
            _ => format!("`{}` is missing or empty", at.field()),
        };
        self.refuse(at, message).help("give it a value")
    }

    pub fn required(&mut self, at: At, value: &str) {
        if value.is_empty() {
            self.missing(at);
        }
    }

    pub fn valid(&mut self, at: At, what: &str, value: &str, form: Form) {
        if value.is_empty() && matches!(at, At::Key(..)) {
            self.missing(at);
        } else if let Err(why) = form(value) {
            self.refuse(at, format!("`{value}` is not a valid {what}: {why}"));
        }
    }

    #[inline]
    pub fn valid_if_set(&mut self, at: At, what: &str, value: &str, form: Form) {
        if !value.is_empty() {
            self.valid(at, what, value, form);
        }
    }

    pub fn one_of(&mut self, at: At, value: &str, allowed: &[&str]) {
        if allowed.contains(&value) {
            return;
        }
        let choices = format!("use {}", alternatives(allowed.iter().copied()));
        if value.is_empty() {
            self.missing(at).help(choices);
        } else {
            let violation = self.refuse(at, format!("`{}` cannot be `{value}`", at.field()));
            violation.help(choices).suggest(value, allowed.iter().copied());
        }
    }

    /// For a field where an empty string asks for the default.
    #[inline]
    pub fn one_of_or_default(&mut self, at: At, value: &Option<String>, allowed: &[&str]) {
        if !text(value).is_empty() {
            self.one_of(at, text(value), allowed);
        }
    }

    /// For a field where an empty string is a value like any other.
    #[inline]
    pub fn one_of_if_present(&mut self, at: At, value: &Option<String>, allowed: &[&str]) {
        if let Some(value) = value {
            self.one_of(at, value, allowed);
        }
    }

    #[inline]
    pub fn in_range(&mut self, at: At, value: Option<impl Into<i64>>, range: RangeInclusive<i64>) {
        let Some(value) = value.map(Into::into).filter(|value| !range.contains(value)) else { return };
        let bounds = match range.into_inner() {
            (least, i64::MAX) => format!("at least {least}"),
            (least, most) => format!("from {least} to {most}"),
        };
        self.refuse(at, format!("`{}` is {value}, and must be {bounds}", at.field()));
    }

    /// `fields` are names under `at`, each with whether it is set.
    pub fn at_most_one(&mut self, at: At, fields: &[(&str, bool)]) {
        let mut present = fields.iter().filter(|(_, set)| *set).map(|(name, _)| name);
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            self.refuse(at.key(second), format!("`{first}` and `{second}` cannot both be set"))
                .against(at.key(first))
                .help("keep one of them");
        }
    }

    pub fn exactly_one(&mut self, at: At, what: &str, fields: &[(&str, bool)]) {
        if fields.iter().all(|(_, set)| !set) {
            self.refuse(at, format!("{what} needs {}", alternatives(fields.iter().map(|(name, _)| *name))));
        }
        self.at_most_one(at, fields);
    }

    /// Refuses each non-empty `field` of the entries that an earlier entry has too.
    pub fn unique<'p, 'v>(&mut self, field: &str, what: &str, entries: impl Iterator<Item = (At<'p>, &'v str)>) {
        for ((first, _), (again, name)) in repeats(entries.filter(|(_, name)| !name.is_empty()), |(_, name)| *name) {
            self.refuse(again.key(field), format!("the {what} `{name}` is used twice")).against(first.key(field));
        }
    }
}

/// Each entry whose key an earlier one has, after the first of those.
pub fn repeats<T: Copy, K: Hash + Eq>(entries: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<(T, T)> {
    /// Up to here, comparing each with each is quicker than hashing.
    const FEW: usize = 16;
    let (mut found, most) = (Vec::new(), entries.size_hint().1);
    if most.is_some_and(|most| most <= FEW) {
        let mut seen = [None; FEW];
        for (index, entry) in entries.enumerate() {
            let first = seen[..index].iter().flatten().find(|first| key(first) == key(&entry));
            found.extend(first.map(|first| (*first, entry)));
            seen[index] = Some(entry);
        }
        return found;
    }
    let mut seen = FxHashMap::with_capacity_and_hasher(most.unwrap_or(0), Default::default());
    for entry in entries {
        match seen.entry(key(&entry)) {
            Entry::Occupied(first) => found.push((*first.get(), entry)),
            Entry::Vacant(slot) => drop(slot.insert(entry)),
        }
    }
    found
}

#[inline]
pub(super) fn text(value: &Option<String>) -> &str {
    value.as_deref().unwrap_or_default()
}

fn alternatives<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
