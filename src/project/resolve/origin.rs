//! Where a value of a job's row is written. A path is the keys and indexes from the job down.

use super::{Job, ListItem};
use crate::project::model::Preset;
use crate::syntax::yaml::Place;

impl Job {
    /// In the job's own text, or through its aliases.
    pub fn written_at(&self, path: &[&str]) -> Place {
        descend(self.at.clone(), path)
    }

    /// If the value is in something that a preset adds.
    pub fn preset_part_at(&self, path: &[&str]) -> Option<(&Preset, Place)> {
        match path {
            ["spec", "volumes", rest @ ..] => nth(self.volumes(), rest),
            ["spec", "tolerations", rest @ ..] => nth(self.tolerations(), rest),
            ["spec", "containers", index, "env", rest @ ..] => nth(self.env(index.parse().ok()?), rest),
            ["spec", "containers", index, "volumeMounts", rest @ ..] => nth(self.mounts(index.parse().ok()?), rest),
            _ => None,
        }
    }

    /// If the value is one of decoration, which plank's defaults may give.
    pub fn default_at(&self, path: &[&str]) -> Option<Place> {
        self.decoration_at(&path.strip_prefix(&["decoration_config"])?.join("."))
    }
}

fn nth<'a, T: 'a>(mut parts: impl Iterator<Item = ListItem<'a, T>>, steps: &[&str]) -> Option<(&'a Preset, Place)> {
    let (index, rest) = steps.split_first()?;
    let part = parts.nth(index.parse().ok()?)?;
    Some((part.preset()?, descend(part.at(), rest)))
}

/// Follows keys, indexes and the texts of items.
pub fn descend(from: Place, steps: &[&str]) -> Place {
    steps.iter().fold(from, |at, step| match (at.is_list(), step.parse()) {
        (true, Ok(index)) => at.item(index),
        (true, Err(_)) => at.find(step),
        (false, _) => Some(at.entry(step)).filter(Place::exists).unwrap_or_else(|| at.get(step)),
    })
}
