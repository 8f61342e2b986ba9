//! Which presets a job's labels select.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::sorted_map::SortedMap;
use crate::project::model::Preset;

pub struct PresetIndex<'a> {
    presets: &'a [Arc<Preset>],
    by_first_label: FxHashMap<&'a str, Vec<usize>>,
    unlabelled: Vec<usize>,
}

impl<'a> PresetIndex<'a> {
    pub fn new(presets: &'a [Arc<Preset>]) -> Self {
        let mut index = Self { presets, by_first_label: FxHashMap::default(), unlabelled: Vec::new() };
        for (position, preset) in presets.iter().enumerate() {
            match preset.labels.keys().next() {
                Some(label) => index.by_first_label.entry(label).or_default().push(position),
                None => index.unlabelled.push(position),
            }
        }
        index
    }

    /// In the order of their definition, which is the order of what they add.
    pub fn matching(&self, labels: &SortedMap<String>) -> Vec<Arc<Preset>> {
        let candidates = labels.keys().filter_map(|label| self.by_first_label.get(label.as_str())).flatten();
        let selected =
            |position: &usize| self.presets[*position].labels.iter().all(|(label, value)| labels.has(label, value));
        let mut positions = Vec::with_capacity(16);
        positions.extend(candidates.copied().filter(selected));
        positions.extend(&self.unlabelled);
        positions.sort_unstable();
        positions.iter().map(|position| Arc::clone(&self.presets[*position])).collect()
    }
}
