//! What a build would take away from Prow: a GitOps tool removes from the cluster what leaves OUT.

use std::collections::BTreeSet;

use super::OutFolder;
use super::manifests::{FLUX_PRUNE, location};
use crate::analysis::delivery::{Plan, base_name, prow_inputs};
use crate::base::files::{Disk, Files};
use crate::base::paths::relative_path;
use crate::base::source::Source;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

/// One sentence for each manifest that would be removed although it is still needed, or lose a file that still exists.
pub fn losses(project: &Project, plan: &Plan, out: &OutFolder) -> Vec<String> {
    let (differences, mut losses) = (out.differences(), Vec::new());
    let change = Change { project, plan, out };
    for name in &differences.obsolete {
        let reason = change.why_needed(&change.present(name));
        losses.extend(reason.map(|reason| format!("{name} would be removed, but {reason}")));
    }
    for name in differences.outdated.iter().filter(|_| !plan.mounted.missing.is_empty()) {
        let (before, after) = (keys(&change.present(name)), keys(&parse(name, &out.contents[*name])));
        let mut missing = plan.mounted.missing.iter().map(|missing| &missing.file.name);
        let lost = missing.find(|file| change.is_among(file, &before) && !change.is_among(file, &after));
        losses.extend(lost.map(|file| format!("{name} would lose `{file}`, which still exists")));
    }
    losses
}

struct Change<'a> {
    project: &'a Project,
    plan: &'a Plan,
    out: &'a OutFolder,
}

impl Change<'_> {
    fn present(&self, name: &str) -> Place {
        let bytes = Disk.read_start(&self.out.folder.join(name), u64::MAX).unwrap_or_default();
        parse(name, &String::from_utf8_lossy(&bytes))
    }

    /// A manifest does not say where its keys came from, so this goes by the keys that the updater gives to a file.
    fn is_among(&self, file: &str, keys: &BTreeSet<String>) -> bool {
        let inputs = &self.project.inputs;
        let full_path = relative_path(&inputs.top, &inputs.root.join(file)).replace('/', "-");
        keys.contains(base_name(file)) || keys.contains(&full_path)
    }

    fn why_needed(&self, manifest: &Place) -> Option<String> {
        let (name_at, keys) = (manifest.path("metadata.name"), keys(manifest));
        let name = name_at.text()?;
        // A file that OUT has in a map of another name shares its key with this one by chance.
        let (mut settled, mut files) = (BTreeSet::new(), Vec::from_iter(prow_inputs(self.project).map(|it| &it.name)));
        for map in &self.plan.maps {
            let (cluster, resource) = location(map);
            let held = map.entries.values().map(|entry| &entry.file);
            match map.name != name && Disk.exists(&self.out.folder.join(cluster).join(resource)) {
                true => settled.extend(held),
                false => files.extend(held),
            }
        }
        let is_named =
            |at: &Place| at.get("name").text() == Some(name) || at.get("partitioned_names").find(name).exists();
        if let Some(file) = files.iter().find(|file| !settled.contains(*file) && self.is_among(file, &keys)) {
            Some(format!("it holds `{file}`, which still exists"))
        } else if let Some(idle) = self.plan.idle.iter().find(|idle| is_named(&idle.at)) {
            Some(format!("the config updater still has an entry for it, `{}`, which delivers nothing", idle.glob))
        } else {
            manifest
                .path("metadata.annotations")
                .entry(FLUX_PRUNE)
                .exists()
                .then(|| "Prow may still mount it".to_owned())
        }
    }
}

fn parse(name: &str, text: &str) -> Place {
    yaml::parse(Source::new(name, text)).root.unwrap_or_default()
}

fn keys(manifest: &Place) -> BTreeSet<String> {
    let sections = [manifest.get("data"), manifest.get("binaryData")];
    sections.iter().flat_map(Place::entries).map(|(key, _)| key.to_owned()).collect()
}
