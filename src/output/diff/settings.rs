//! Changes to every setting of `config.yaml`, `plugins.yaml` and the project file, and to presets.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{self, FieldChange, NamedChange, side_by_side};
use super::plugins::{self, PluginChange};
use crate::analysis::effective::{config, merge, plugin_config, project_file};
use crate::project::load::Role;
use crate::project::model::Preset;
use crate::project::resolve::Project;

/// After supplements and defaults.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SettingChanges {
    /// Of `config.yaml`.
    pub config: Vec<FieldChange>,
    /// Of `plugins.yaml`, apart from those that are given for each repository.
    pub plugins: Vec<FieldChange>,
    /// Of `plimsoll.yaml`, with its policies.
    pub project: Vec<FieldChange>,
}

pub fn compare(before: &Project, after: &Project) -> (SettingChanges, Vec<PluginChange>) {
    let of_both = |read: fn(&Project) -> Value| fields::compare(&read(before), &read(after));
    let mut changes = SettingChanges { config: of_both(config), plugins: Vec::new(), project: of_both(project_file) };
    // A file that does not parse turns no plugin off: hook keeps what it has. That gets a warning.
    if after.plugins.is_some() && after.known_plugins().is_none() {
        return (changes, Vec::new());
    }
    let [mut old, mut new] = [before, after].map(plugin_config);
    let by_repo = plugins::compare((before, &mut old), (after, &mut new));
    changes.plugins = fields::compare(&old, &new);
    (changes, by_repo)
}

/// Jobs that are not among the inputs may use a preset too, so one counts even if no job here changes with it.
pub fn presets(before: &Project, after: &Project) -> Vec<NamedChange> {
    let changes = side_by_side(presets_by_name(before), presets_by_name(after)).filter_map(|(name, old, new)| {
        let fields = old.as_ref().zip(new.as_ref()).map(|(old, new)| fields::compare(old, new));
        let change = NamedChange::between(name, old, new).filter(|_| fields != Some(Vec::new()))?;
        Some(NamedChange { fields: fields.unwrap_or_default(), ..change })
    });
    changes.collect()
}

fn presets_by_name(project: &Project) -> BTreeMap<String, Value> {
    let mut presets = BTreeMap::new();
    for file in &project.files {
        for preset in &file.definitions.presets {
            let Preset { at: _, labels: _, env, volumes, volume_mounts, tolerations } = &**preset;
            let mut parts =
                json!({"env": env, "volumes": volumes, "volumeMounts": volume_mounts, "tolerations": tolerations});
            fields::drop_blanks(&mut parts);
            let name = match (file.role, file.repo.as_str()) {
                (Role::InRepo, "") => format!("{} of this repository", preset.name()),
                (Role::InRepo, repo) => format!("{} of {repo}", preset.name()),
                _ => preset.name(),
            };
            merge(presets.entry(name).or_insert(Value::Null), parts);
        }
    }
    presets
}
