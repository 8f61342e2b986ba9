//! Maps that the repository spells out: as manifests, or as generators of kustomize.

use std::collections::BTreeSet;

use super::leaks::{Leak, find_secret};
use super::matching::{File, Matcher};
use super::payload::Content;
use super::{Builder, Conflict, Sender};
use crate::base::paths::relative_path;
use crate::project::load::{InputFile, Wrapper};
use crate::project::model::kustomize::env_entries;
use crate::project::resolve::Project;

const CLUSTER: &str = "default";

fn or_prows<'a>(namespace: &'a str, project: &'a Project) -> &'a str {
    if namespace.is_empty() { project.config.prowjob_namespace() } else { namespace }
}

fn value(name: &str, bytes: Vec<u8>) -> File {
    File {
        name: name.to_owned(),
        content: Content::of_bytes(Ok(bytes)),
        roles: Vec::new(),
        leak: None,
        is_wrapper: false,
    }
}

/// Each ConfigMap that holds an input stays the map that it is, with all its keys.
pub fn add_manifests(project: &Project, matcher: &mut Matcher<'_>, builder: &mut Builder) {
    builder.sender = Sender::Manifest;
    let own = project.files.iter().filter(|file| !project.foreign.contains_key(&file.name));
    let wrapped: Vec<(&InputFile, &Wrapper)> = own.filter_map(|file| Some((&**file, file.wrapper.as_ref()?))).collect();
    let mut seen = BTreeSet::new();
    for (file, Wrapper { map, .. }) in wrapped.iter().filter(|(_, wrapper)| seen.insert(wrapper.map.extent())) {
        let (name, namespace) = (map.path("metadata.name"), map.path("metadata.namespace"));
        let id = [CLUSTER, or_prows(namespace.text().unwrap_or(""), project), name.text().unwrap_or("")];
        let inside = wrapped.iter().filter(|(_, wrapper)| wrapper.map.is_same_node(map));
        builder.map(id, &Vec::from_iter(inside.map(|(file, _)| file.role)), &map.get("metadata"));
        let outside = (!matcher.is_in_repository(&file.path)).then_some(Leak::Outside);
        for key in Wrapper::all_of(map) {
            let file = value(&map.source().path, key.bytes());
            let secret =
                || find_secret(&file.content.source(&key.key)?, true).map(|_| Leak::Secret(key.value.key_span()));
            let leak = outside.clone().or_else(secret);
            builder.put(id, &key.key, &File { leak, ..file }, false, &key.value);
        }
    }
}

pub fn add_generators(project: &Project, matcher: &mut Matcher<'_>, builder: &mut Builder) {
    builder.sender = Sender::Generator;
    for generator in &project.generators {
        let (id, source) =
            ([CLUSTER, or_prows(&generator.namespace, project), &generator.name], &generator.at.source().path);
        // Overlays that are alternatives to each other make maps of one name.
        if generator.is_certain && builder.maps.contains_key(&id.map(str::to_owned)) {
            continue;
        }
        builder.map(id, &[], &generator.at);
        let mut literals = generator.literals.clone();
        let listed = generator.files.iter().map(|file| (&file.path, Some(&file.key), file.at.clone()));
        for (path, key, at) in
            listed.chain(generator.env_files.iter().map(|path| (path, None, generator.at.get("envs"))))
        {
            match (matcher.file(path).filter(|_| project.tree.exists(path)), key) {
                (Some(file), Some(key)) => builder.put(id, key, &file, false, &at),
                (Some(File { name, leak: Some(leak), .. }), None) => _ = builder.plan.leaks.insert(name, (leak, at)),
                (Some(file), None) => {
                    let text = file.content.source(&file.name).unwrap_or_default();
                    literals.extend(env_entries(&text.text).map(|(key, value)| (key.to_owned(), value.to_owned())));
                }
                (None, _) => builder
                    .plan
                    .conflicts
                    .push(Conflict::Absent { file: relative_path(&project.inputs.root, path), at }),
            }
        }
        for (key, text) in literals {
            builder.put(id, &key, &value(source, text.into_bytes()), false, &generator.at);
        }
    }
}
