//! Settings as JSON, after supplements and defaults: what `diff` compares, and policies see.

mod defaults;
mod written;

use serde_json::Value;

pub use defaults::fill_repo;
pub use written::{merge, value};

use crate::project::load::Role;
use crate::project::model::shape::{CONFIG, PLUGINS, SETTINGS};
use crate::project::resolve::Project;

/// Without jobs and presets.
pub fn config(project: &Project) -> Value {
    let files = project.files_of(Role::Config).chain(project.files_of(Role::SupplementalConfig));
    let mut config = written::merged(files, &CONFIG, &[]);
    // The one setting that is kept with the jobs.
    if project.decorates_all_jobs {
        config["decorate_all_jobs"] = true.into();
    }
    defaults::fill_config(&mut config);
    config
}

/// Without the section `plugins`, which the loader reads from its two forms.
pub fn plugin_config(project: &Project) -> Value {
    let supplements = project.files_of(Role::SupplementalPlugins).filter(|_| project.merges_plugin_supplements());
    let mut config = written::merged(project.files_of(Role::Plugins).chain(supplements), &PLUGINS, &["plugins"]);
    defaults::fill_plugins(&mut config);
    config
}

pub fn project_file(project: &Project) -> Value {
    let mut settings = written::merged(project.files_of(Role::Settings), &SETTINGS, &[]);
    defaults::fill_project(&mut settings);
    settings
}
