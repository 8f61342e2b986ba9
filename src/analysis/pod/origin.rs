//! The way back from a part of the pod to the line that it comes from.

use super::DecoratedPod;
use crate::project::model::Preset;
use crate::syntax::kube::pod::{Location, Origin, Part, Step};
use crate::syntax::yaml::Place;

#[derive(Clone, Copy)]
pub(super) enum Root<'a> {
    /// A dotted path in the job.
    Job(&'static str),
    /// An item of the list at a dotted path in the job.
    Container(&'static str, usize),
    Preset(&'a Preset),
    /// A dotted path in the decoration config, whose value reaches the pod as it is.
    Decoration(&'static str),
    /// A dotted path in the decoration config, from whose value Prow makes the part.
    Setting(&'static str),
    /// The sidecar's copy of a secret mount.
    Censored(Origin),
    Prow,
}

#[derive(Clone, Copy)]
pub(super) enum Inside<'a> {
    Whole,
    Field(&'static str),
    Index(usize),
    Item(&'static str, usize),
    /// An entry of the map at a dotted path.
    Entry(&'static str, &'a str),
}

/// Who put a part in the pod.
#[derive(Clone, Copy)]
pub enum Author<'a> {
    Job,
    Preset(&'a Preset),
    /// A setting of the job's `decoration_config` or of plank's defaults.
    Decoration,
    /// Prow, whatever the settings.
    Prow,
}

pub(super) struct Origins<'a>(Vec<(Root<'a>, Inside<'a>)>);

/// That of all the parts that no file has a line for.
pub(super) const PROW: Origin = Origin::CONSTANT;

impl<'a> Origins<'a> {
    pub fn new() -> Self {
        let mut table = Vec::with_capacity(48);
        table.push((Root::Prow, Inside::Whole));
        Self(table)
    }

    #[inline]
    pub fn part<T>(&mut self, value: T, root: Root<'a>, inside: Inside<'a>) -> Part<T> {
        self.0.push((root, inside));
        Part { value, origin: Origin(self.0.len() - 1) }
    }

    #[inline]
    pub fn whole<T>(&mut self, value: T, root: Root<'a>) -> Part<T> {
        self.part(value, root, Inside::Whole)
    }

    /// Looks through the sidecar's copies.
    fn get(&self, origin: Origin) -> (Root<'a>, Inside<'a>) {
        match self.0[origin.0] {
            (Root::Censored(original), _) => self.0[original.0],
            entry => entry,
        }
    }
}

impl<'a> DecoratedPod<'a> {
    pub fn author(&self, origin: Origin) -> Author<'a> {
        match self.origins.get(origin).0 {
            Root::Job(_) | Root::Container(..) => Author::Job,
            Root::Preset(preset) => Author::Preset(preset),
            Root::Decoration(_) | Root::Setting(_) => Author::Decoration,
            Root::Censored(_) | Root::Prow => Author::Prow,
        }
    }

    /// Whether this is the sidecar's copy of a mount, which `censor_secrets` makes.
    pub fn is_censoring_copy(&self, origin: Origin) -> bool {
        matches!(self.origins.0[origin.0].0, Root::Censored(_))
    }

    /// Whether Prow makes this part from a decoration setting that looks nothing like it.
    pub fn is_derived(&self, origin: Origin) -> bool {
        matches!(self.origins.get(origin).0, Root::Setting(_))
    }

    /// Whether this is, or is in, one of the job's own `initContainers`.
    pub fn is_in_init_container(&self, origin: Origin) -> bool {
        matches!(self.origins.get(origin).0, Root::Container(super::assemble::INIT_CONTAINERS, _))
    }

    /// Where a part is written; the job's name for one that Prow adds by itself.
    pub fn place(&self, origin: Origin) -> Place {
        let (root, inside) = self.origins.get(origin);
        let start = match root {
            Root::Job(path) => self.job.field_at(path),
            Root::Container(list, index) => self.job.at.path(list).item(index),
            Root::Preset(preset) => preset.at.clone(),
            Root::Decoration(path) | Root::Setting(path) => match self.job.decoration_at(path) {
                Some(at) => at,
                None => return self.job.name_at(),
            },
            Root::Censored(_) | Root::Prow => return self.job.name_at(),
        };
        match inside {
            Inside::Whole => start,
            Inside::Field(field) => start.get(field),
            Inside::Index(index) => start.item(index),
            Inside::Item(list, index) => start.get(list).item(index),
            Inside::Entry(map, key) => start.path(map).entry(key),
        }
    }

    /// Where a field inside a part is written, or the nearest thing around it that is.
    pub fn locate(&self, location: &Location) -> Place {
        let start = self.place(location.origin);
        if self.is_derived(location.origin) || location.origin == PROW {
            return start;
        }
        location.path.iter().fold(start, |at, step| match step {
            Step::Index(index) => at.item(*index),
            Step::Key(key) => Some(at.entry(key)).filter(Place::exists).unwrap_or_else(|| at.get(key)),
        })
    }
}
