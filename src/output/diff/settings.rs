//! Changes to every setting of `config.yaml`, `plugins.yaml` and the project file, and to presets.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::fields::{self, FieldChange, NamedChange, side_by_side};
use super::plugins::{self, PluginChange};
use super::{defaults, written};
use crate::project::load::Role;
use crate::project::model::shape::Shape;
use crate::project::model::{ConfigFile, Plugins, Preset, Settings};
use crate::project::resolve::Project;

static CONFIG: LazyLock<Shape> = LazyLock::new(Shape::of::<ConfigFile>);
static PLUGINS: LazyLock<Shape> = LazyLock::new(Shape::of::<Plugins>);
static PROJECT: LazyLock<Shape> = LazyLock::new(Shape::of::<Settings>);

/// The sections of `config.yaml` that are compared as jobs and presets, or that Prow ignores.
const NOT_SETTINGS: [&str; 5] = ["presubmits", "postsubmits", "periodics", "presets", "prow_ignored"];

/// After supplements and defaults.
#[derive(Serialize, JsonSchema)]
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

fn config(project: &Project) -> Value {
    let files = project.files_of(Role::Config).chain(project.files_of(Role::SupplementalConfig));
    let mut config = written::merged(files, &CONFIG, &NOT_SETTINGS);
    defaults::fill_config(&mut config);
    config
}

/// Without the section `plugins`, which the loader reads from its two forms.
fn plugin_config(project: &Project) -> Value {
    let supplements = project.files_of(Role::SupplementalPlugins).filter(|_| project.merges_plugin_supplements());
    let mut config = written::merged(project.files_of(Role::Plugins).chain(supplements), &PLUGINS, &["plugins"]);
    defaults::fill_plugins(&mut config);
    config
}

fn project_file(project: &Project) -> Value {
    let mut settings = written::merged(project.files_of(Role::Settings), &PROJECT, &[]);
    defaults::fill_project(&mut settings);
    settings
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
            written::merge(presets.entry(name).or_insert(Value::Null), parts);
        }
    }
    presets
}
