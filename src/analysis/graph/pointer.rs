//! How to find the line of a reference. Few are ever asked for, so none is looked up in advance.

use super::{EdgeIndex, Graph};
use crate::syntax::kube::pod::Origin;
use crate::syntax::yaml::Place;

/// It names no job or preset, since that is the node that the edge leaves. So most edges can share their pointer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Job,
    /// A part of the job's pod.
    Pod(Origin),
    PresetVariable(u32),
    PresetVolume(u32),
    /// The label by which a job selects the preset that the edge leads to.
    PresetLabel,
    /// The whole of a job.
    Definition,
    /// One of the graph's `places`.
    Known(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pointer {
    base: Base,
    /// Dotted, with `#` for `index`.
    path: &'static str,
    index: u32,
}

impl Base {
    pub fn at(&self, path: &'static str) -> Pointer {
        self.at_item(path, 0)
    }

    pub fn at_item(&self, path: &'static str, index: u32) -> Pointer {
        Pointer { base: *self, path, index }
    }
}

impl Graph<'_> {
    /// Where the reference is written.
    pub fn edge_place(&self, edge: EdgeIndex) -> Place {
        self.follow(edge, self.edge(edge).pointer.path)
    }

    /// Where one of the keys of a Secret or a ConfigMap is named, or else the object.
    pub fn key_place(&self, edge: EdgeIndex, key: &str) -> Place {
        let holder = self.follow(edge, self.edge(edge).pointer.path.rsplit_once('.').map_or("", |(holder, _)| holder));
        let items = holder.get("items");
        let mut keys = items.items().chain([holder]).map(|at| at.get("key"));
        keys.find(|at| at.text() == Some(key)).unwrap_or_else(|| self.edge_place(edge))
    }

    fn follow(&self, edge: EdgeIndex, path: &str) -> Place {
        let (Pointer { base, index, .. }, ends) = (&self.edge(edge).pointer, &self.graph.raw_edges()[edge.index()]);
        let mut steps = path.split('.').filter(|step| !step.is_empty());
        let start =
            match (*base, self.node(ends.source()).job, self.preset(ends.source()).or(self.preset(ends.target()))) {
                (Base::Known(index), ..) => self.places[index].clone(),
                (Base::Definition, Some(job), _) => job.at.clone(),
                (Base::Job, Some(job), _) => job.field_at(steps.next().unwrap_or("name")),
                (Base::Pod(origin), Some(job), _) => match self.pods.outline(job) {
                    Some(pod) if pod.is_derived(origin) => return pod.place(origin),
                    pod => pod.map_or_else(|| job.name_at(), |pod| pod.place(origin)),
                },
                (Base::PresetVariable(index), _, Some(preset)) => preset.at.get("env").item(index as usize),
                (Base::PresetVolume(index), _, Some(preset)) => preset.at.get("volumes").item(index as usize),
                (Base::PresetLabel, _, Some(preset)) if preset.labels.is_empty() => preset.at.clone(),
                (Base::PresetLabel, Some(job), Some(preset)) => job.preset_label_at(preset),
                _ => unreachable!("a pointer fits the ends of its edge"),
            };
        steps.fold(start, |at, step| if step == "#" { at.item(*index as usize) } else { at.get(step) })
    }
}
