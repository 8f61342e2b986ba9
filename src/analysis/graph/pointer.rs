//! How to find the line of a reference. Few are ever asked for, so none is looked up in advance.

use crate::analysis::pod::Pods;
use crate::project::model::Preset;
use crate::project::resolve::Job;
use crate::syntax::kube::pod::Origin;
use crate::syntax::yaml::Place;

#[derive(Clone)]
pub enum Base<'a> {
    Job(&'a Job),
    /// A part of the job's pod.
    Pod(&'a Job, Origin),
    PresetVariable(&'a Preset, u32),
    PresetVolume(&'a Preset, u32),
    /// The label by which a job selects a preset.
    PresetLabel(&'a Job, &'a Preset),
    Known(Place),
}

pub struct Pointer<'a> {
    base: Base<'a>,
    /// Dotted, with `#` for `index`.
    path: &'static str,
    index: u32,
}

impl<'a> Base<'a> {
    pub fn at(&self, path: &'static str) -> Pointer<'a> {
        self.at_item(path, 0)
    }

    pub fn at_item(&self, path: &'static str, index: u32) -> Pointer<'a> {
        Pointer { base: self.clone(), path, index }
    }
}

impl From<Place> for Pointer<'_> {
    fn from(at: Place) -> Self {
        Self { base: Base::Known(at), path: "", index: 0 }
    }
}

impl<'a> Pointer<'a> {
    pub fn place(&self, pods: &Pods<'a>) -> Place {
        self.follow(self.path, pods)
    }

    /// Where one of the keys of a Secret or a ConfigMap is named, or else the object.
    pub fn key_place(&self, key: &str, pods: &Pods<'a>) -> Place {
        let holder = self.follow(self.path.rsplit_once('.').map_or("", |(holder, _)| holder), pods);
        let items = holder.get("items");
        let mut keys = items.items().chain([holder]).map(|at| at.get("key"));
        keys.find(|at| at.text() == Some(key)).unwrap_or_else(|| self.place(pods))
    }

    fn follow(&self, path: &str, pods: &Pods<'a>) -> Place {
        let mut steps = path.split('.').filter(|step| !step.is_empty());
        let start = match self.base {
            Base::Job(job) => job.field_at(steps.next().unwrap_or("name")),
            Base::Pod(job, origin) => match pods.of_any_agent(job) {
                Some(pod) if pod.is_derived(origin) => return pod.place(origin),
                pod => pod.map_or_else(|| job.name_at(), |pod| pod.place(origin)),
            },
            Base::PresetVariable(preset, index) => preset.at.get("env").item(index as usize),
            Base::PresetVolume(preset, index) => preset.at.get("volumes").item(index as usize),
            Base::PresetLabel(_, preset) if preset.labels.is_empty() => preset.at.clone(),
            Base::PresetLabel(job, preset) => job.preset_label_at(preset),
            Base::Known(ref at) => at.clone(),
        };
        steps.fold(start, |at, step| if step == "#" { at.item(self.index as usize) } else { at.get(step) })
    }
}
