//! What a build would take away from Prow: a GitOps tool removes from the cluster what leaves OUT.
//!
//! A manifest does not say where its keys came from. A key is taken to be a file's if it has that file's name or text.

use std::collections::BTreeSet;

use super::OutFolder;
use super::manifests::{FLUX_PRUNE, location};
use crate::analysis::delivery::{ConfigMap, Plan, matters, prow_inputs};
use crate::base::files::{Disk, Files, Gzip, decode};
use crate::base::paths::{base_name, relative_path};
use crate::base::source::Source;
use crate::base::words::closest;
use crate::project::load::{InputFile, Role, Wrapper};
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place, Step};

/// One sentence for each manifest that would be removed although it is still needed, or lose an input that still exists.
pub fn losses(project: &Project, plan: &Plan, out: &OutFolder) -> Vec<String> {
    let (differences, change, mut losses) = (out.differences(), Change { project, plan, out }, Vec::new());
    for name in &differences.obsolete {
        let reason = change.why_needed(&change.present(name));
        losses.extend(reason.map(|reason| format!("{name} would be removed, but {reason}")));
    }
    for (map, name) in
        plan.maps.iter().map(|map| (map, path_of(map))).filter(|(_, name)| differences.outdated.contains(&&**name))
    {
        losses.extend(change.lost_from(map, &change.present(&name)).map(|lost| format!("{name} would lose {lost}")));
    }
    losses
}

fn path_of(map: &ConfigMap) -> String {
    let (cluster, resource) = location(map);
    format!("{cluster}/{resource}")
}

struct Change<'a> {
    project: &'a Project,
    plan: &'a Plan,
    out: &'a OutFolder,
}

impl Change<'_> {
    fn present(&self, name: &str) -> Place {
        let bytes = Disk.read_start(&self.out.folder.join(name), u64::MAX).unwrap_or_default();
        yaml::parse(Source::new(name, String::from_utf8_lossy(&bytes))).root.unwrap_or_default()
    }

    fn is_named_for(&self, key: &str, file: &str) -> bool {
        let inputs = &self.project.inputs;
        key.ends_with(base_name(file))
            && (key == base_name(file) || key == relative_path(&inputs.top, &inputs.root.join(file)).replace('/', "-"))
    }

    fn inputs_of<'s>(&'s self, key: &'s Wrapper) -> impl Iterator<Item = &'s InputFile> {
        let old = decode(&key.key, key.bytes(), Gzip::Unpack).ok().filter(|old| !old.text.trim().is_empty());
        let has_text = move |file: &InputFile| {
            old.as_ref().zip(file.source.as_ref()).is_some_and(|(old, now)| old.text == now.text)
        };
        prow_inputs(self.project)
            .map(|file| &**file)
            .filter(move |file| self.is_named_for(&key.key, &file.name) || has_text(file))
    }

    fn lost_from(&self, map: &ConfigMap, present: &Place) -> Option<String> {
        let is_partition = |other: &&ConfigMap| {
            (&other.cluster, &other.namespace) == (&map.cluster, &map.namespace)
                && other.at.is_same_node(&map.at)
                && other.roles == map.roles
        };
        let entries = self.plan.maps.iter().filter(is_partition).chain([map]).flat_map(|map| map.entries.values());
        let mut kept: BTreeSet<&String> = entries.map(|entry| &entry.file).collect();
        self.plan.mounted.missing.iter().for_each(|missing| _ = kept.remove(&missing.file.name));
        let keys = Wrapper::all_of(present);
        keys.iter().filter(|old| !map.entries.contains_key(&old.key)).find_map(|old| {
            // Deployments name the key of the config and of the plugins. Any key will do for the others.
            let is_lost =
                |file: &&InputFile| matches!(file.role, Role::Config | Role::Plugins) || !kept.contains(&file.name);
            let file = self
                .inputs_of(old)
                .filter(|file| matters(file) && (map.roles.contains(&file.role) || is_protected(present)))
                .find(is_lost)?;
            Some(format!("the key `{}`, although `{}` still exists", old.key, file.name))
        })
    }

    fn why_needed(&self, manifest: &Place) -> Option<String> {
        let (name_at, keys) = (manifest.path("metadata.name"), Wrapper::all_of(manifest));
        let name = name_at.text()?;
        // A file that OUT has in a map of another name shares its key with this one by chance.
        let (mut settled, mut files) = (BTreeSet::new(), Vec::from_iter(prow_inputs(self.project).map(|it| &it.name)));
        let mut is_moved = false;
        for map in &self.plan.maps {
            let (held, is_new) =
                (map.entries.values().map(|entry| &entry.file), !Disk.exists(&self.out.folder.join(path_of(map))));
            is_moved |= is_new && map.name == name;
            if is_new || map.name == name { files.extend(held) } else { settled.extend(held) }
        }
        let is_held =
            |file: &&&String| !settled.contains(**file) && keys.iter().any(|old| self.is_named_for(&old.key, file));
        let names_it =
            |at: &Place| at.get("name").text() == Some(name) || at.get("partitioned_names").find(name).exists();
        if let Some(file) = files.iter().find(is_held) {
            Some(format!("it holds `{file}`, which still exists"))
        } else if let Some(idle) = self.plan.idle.iter().find(|idle| names_it(&idle.at)) {
            Some(format!("the config updater still has an entry for it, `{}`, which delivers nothing", idle.glob))
        } else if let Some(typo) = self.typo_in_updater() {
            Some(format!("that may be because Prow has no field `{typo}` in `config_updater`"))
        } else {
            (is_moved || is_protected(manifest)).then(|| "it may still be mounted".to_owned())
        }
    }

    fn typo_in_updater(&self) -> Option<&str> {
        let mut unknown = self.project.files_of(Role::Plugins).flat_map(|file| &file.unknown_fields);
        let typo = unknown.find(|field| match field.parent.first() {
            Some(Step::Key(section)) => section == "config_updater",
            _ => closest(&field.name, ["config_updater"]).is_some(),
        });
        Some(&typo?.name)
    }
}

fn is_protected(manifest: &Place) -> bool {
    manifest.path("metadata.annotations").entry(FLUX_PRUNE).exists()
}
