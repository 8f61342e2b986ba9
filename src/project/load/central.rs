//! `central`: a clone of the repository that holds the instance's config.

use anyhow::{Context, Result, bail, ensure};

use super::{Content, Inputs, Loader, PROJECT_FILE, Role, Survey};
use crate::base::paths::normalized;
use crate::project::model::Settings;

/// Adds the clone's config, plugins, supplements and job folder to `inputs`.
pub fn follow(loader: &Loader<'_>, settings: &Settings, inputs: &mut Inputs) -> Result<()> {
    let Some(written) = &settings.central else { return Ok(()) };
    let (tree, folder) = (loader.tree, normalized(&inputs.root.join(written)));
    let names_own = inputs.config.is_some() || inputs.plugins.is_some() || !settings.supplemental.is_empty();
    ensure!(!names_own, "`central` takes the place of `config`, `plugins` and `supplemental`");
    ensure!(tree.is_folder(&folder), "there is no folder `{written}`: clone the repository of the config there");
    let theirs = if tree.exists(&folder.join(PROJECT_FILE)) {
        let file = loader.file(&folder.join(PROJECT_FILE), Role::Settings);
        let (Content::Settings(settings), true) = (&file.content, file.is_whole()) else {
            bail!("`{}` cannot be read", file.name)
        };
        Inputs::from_settings(tree, &folder, settings)
    } else {
        let mut instances = Survey::of(tree, &folder).instances();
        ensure!(instances.len() < 2, "`{written}` has several Prow configs: name the folder of one");
        instances.pop().unwrap_or_default().into_inputs(folder.clone())
    };
    inputs.config = Some(theirs.config.with_context(|| format!("there is no Prow config in `{written}`"))?);
    (inputs.plugins, inputs.central) = (theirs.plugins, Some((folder, theirs.jobs)));
    (inputs.supplemental_config, inputs.supplemental_plugins) =
        (theirs.supplemental_config, theirs.supplemental_plugins);
    Ok(())
}
