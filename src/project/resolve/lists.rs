//! The one place where presets are merged into a job: its lists, as references that know where each item is written.

use k8s_openapi::api::core::v1::{Toleration, Volume, VolumeMount};

use super::Job;
use crate::project::model::Preset;
use crate::syntax::kube::list::append;
use crate::syntax::kube::spec::{Container, EnvVar, PodSpec};
use crate::syntax::yaml::Place;

/// An item of one of the lists that presets add to.
pub struct ListItem<'a, T> {
    pub value: &'a T,
    pub owner: Owner<'a>,
    /// The field of the owner that holds it.
    pub list: &'static str,
    pub index: usize,
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Pod(&'a Job),
    Container(&'a Job, usize),
    Preset(&'a Preset),
}

impl<T> Clone for ListItem<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ListItem<'_, T> {}

impl<'a, T> ListItem<'a, T> {
    pub fn at(&self) -> Place {
        let holder = match self.owner {
            Owner::Pod(job) => job.at.get("spec"),
            Owner::Container(job, index) => job.container_at(index),
            Owner::Preset(preset) => preset.at.clone(),
        };
        holder.get(self.list).item(self.index)
    }

    pub fn preset(&self) -> Option<&'a Preset> {
        match self.owner {
            Owner::Preset(preset) => Some(preset),
            Owner::Pod(_) | Owner::Container(..) => None,
        }
    }
}

impl Job {
    /// As written: without what presets add.
    #[inline]
    pub fn containers(&self) -> &[Container] {
        self.spec.as_ref().map_or(&[], |spec| &spec.containers)
    }

    pub fn container_at(&self, index: usize) -> Place {
        self.at.path("spec.containers").item(index)
    }

    #[inline]
    pub fn env(&self, container: usize) -> impl Iterator<Item = ListItem<'_, EnvVar>> {
        let own = self.containers().get(container).and_then(|container| container.env.as_deref());
        self.merged("env", Owner::Container(self, container), own, |preset| &preset.env)
    }

    #[inline]
    pub fn mounts(&self, container: usize) -> impl Iterator<Item = ListItem<'_, VolumeMount>> {
        let own = self.containers().get(container).and_then(|container| container.volume_mounts.as_deref());
        self.merged("volumeMounts", Owner::Container(self, container), own, |preset| &preset.volume_mounts)
    }

    #[inline]
    pub fn volumes(&self) -> impl Iterator<Item = ListItem<'_, Volume>> {
        let own = self.spec.as_ref().and_then(|spec| spec.volumes.as_deref());
        self.merged("volumes", Owner::Pod(self), own, |preset| &preset.volumes)
    }

    pub fn tolerations(&self) -> impl Iterator<Item = ListItem<'_, Toleration>> {
        let own = self.spec.as_ref().and_then(|spec| spec.tolerations.as_deref());
        self.merged("tolerations", Owner::Pod(self), own, |preset| &preset.tolerations)
    }

    #[inline]
    fn merged<'a, T>(
        &'a self,
        list: &'static str,
        owner: Owner<'a>,
        own: Option<&'a [T]>,
        added: fn(&Preset) -> &Vec<T>,
    ) -> impl Iterator<Item = ListItem<'a, T>> {
        let from_presets = self.presets.iter().map(move |preset| (Owner::Preset(preset), added(preset).as_slice()));
        std::iter::once((owner, own.unwrap_or_default())).chain(from_presets).flat_map(move |(owner, values)| {
            values.iter().enumerate().map(move |(index, value)| ListItem { value, owner, list, index })
        })
    }

    /// The label that makes a preset apply to this job; the job's name if the preset applies to all.
    pub fn preset_label_at(&self, preset: &Preset) -> Place {
        preset.labels.keys().next().map_or_else(|| self.name_at(), |label| self.at.get("labels").entry(label))
    }

    /// The labels, with their values, that select none of the job's presets.
    pub fn idle_labels(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_idle = |key: &String| !self.presets.iter().any(|preset| preset.labels.contains_key(key));
        self.labels.iter().filter(move |(key, _)| is_idle(key)).map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// A copy of `spec` with the presets merged in. It is large: rules use the iterators instead.
    pub fn pod_spec(&self) -> Option<PodSpec> {
        let mut spec = PodSpec::clone(self.spec.as_ref()?);
        for (index, container) in spec.containers.iter_mut().enumerate() {
            append(&mut container.env, of_presets(self.env(index)));
            append(&mut container.volume_mounts, of_presets(self.mounts(index)));
        }
        append(&mut spec.volumes, of_presets(self.volumes()));
        append(&mut spec.tolerations, of_presets(self.tolerations()));
        Some(spec)
    }
}

fn of_presets<'a, T: Clone + 'a>(merged: impl Iterator<Item = ListItem<'a, T>>) -> Vec<T> {
    merged.filter(|item| item.preset().is_some()).map(|item| item.value.clone()).collect()
}
