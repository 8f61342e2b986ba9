//! The maps of a project that does not say how its files are delivered: those that Prow's sample Deployments mount.

use super::matching::Matcher;
use super::{Builder, NEARLY_FULL_BYTES, Sender, prow_inputs, usual_map_name};
use crate::base::paths::{base_name, relative_path};
use crate::project::load::{InputFile, Role, Supplemental};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

/// For each kind of input that nothing else delivers.
pub fn add_maps(project: &Project, matcher: &mut Matcher<'_>, builder: &mut Builder) {
    builder.sender = Sender::Usual;
    let generated = builder.maps.values().filter(|map| map.sender == Sender::Generator);
    let delivered: Vec<Role> = generated.flat_map(|map| map.roles.clone()).collect();
    let (namespace, at) = (project.config.prowjob_namespace(), project.find_in_config(Place::clone));
    let sources = project.files_of(Role::Jobs).filter_map(|file| file.source.as_ref());
    let needs_gzip = sources.map(|source| source.bytes().len() as u64).sum::<u64>() > NEARLY_FULL_BYTES;
    for input in prow_inputs(project).filter(|input| !delivered.contains(&input.role)) {
        let Some(mut file) = matcher.file(&input.path).filter(|_| input.source.is_some()) else { continue };
        // A file with two roles goes into the map of each.
        file.roles = vec![input.role];
        let key = match input.role {
            // The Deployments name these keys, whatever the files are called.
            Role::Config => "config.yaml".to_owned(),
            Role::Plugins => "plugins.yaml".to_owned(),
            Role::SupplementalConfig => supplement_key(input, &project.inputs.supplemental_config),
            Role::SupplementalPlugins => supplement_key(input, &project.inputs.supplemental_plugins),
            _ => base_name(&input.name).to_owned(),
        };
        let gzip = input.role == Role::Jobs && needs_gzip && !input.is_gzipped();
        builder.put(["default", namespace, usual_map_name(input.role)], &key, &file, gzip, &at);
    }
}

/// Supplements often share one name, so the key is the path in their folder, with its name if there are several.
fn supplement_key(file: &InputFile, supplemental: &Supplemental) -> String {
    let folder = supplemental.folders.iter().find(|folder| file.path.starts_with(folder));
    let prefix = folder.filter(|_| supplemental.folders.len() > 1).and_then(|folder| folder.parent());
    let start = prefix.or(folder.filter(|folder| **folder != file.path).map(|folder| folder.as_path()));
    start.map_or_else(|| base_name(&file.name).to_owned(), |start| relative_path(start, &file.path).replace('/', "-"))
}
