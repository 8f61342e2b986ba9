//! What a kustomization's patches do to the objects that limit or place a pod.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::files::{Files, Gzip};
use crate::base::paths::relative_path;
use crate::project::load::generators::read_kustomization;
use crate::project::load::objects::{Document, documents};
use crate::project::model::kustomize::{Kustomization, merge_directive};
use crate::syntax::yaml::{self, Place};

/// A patch without any of these changes nothing that is read of such an object.
const READ_FIELDS: [&str; 8] =
    ["spec", "status", "labels", "handler", "overhead", "scheduling", "globalDefault", "$patch"];

#[derive(Default)]
pub struct Patches {
    pub files: Vec<PathBuf>,
    /// Strategic merge patches, in the order in which they are applied.
    merges: Vec<Document>,
    /// The `target` of each patch that has one and may matter.
    targets: Vec<Place>,
}

impl Patches {
    pub fn of(kustomization: &Kustomization, tree: &dyn Files, root: &Path) -> Self {
        let mut found = Self::default();
        found.add(kustomization, tree, root, &mut BTreeSet::new());
        found
    }

    /// A component patches the objects of the kustomization that takes it in.
    fn add(&mut self, kustomization: &Kustomization, tree: &dyn Files, root: &Path, seen: &mut BTreeSet<PathBuf>) {
        for folder in kustomization.at.get("components").items().filter_map(|it| Some(kustomization.path(it.text()?))) {
            if let Some(Ok(component)) = read_kustomization(tree, root, &folder).filter(|_| seen.insert(folder)) {
                self.add(&component, tree, root, seen);
            }
        }
        for entry in kustomization.patches() {
            // The older form of an entry is a path, or else the patch itself.
            let forms = [entry.get("patch"), entry.get("path"), entry.clone()];
            let Some((text, at)) = forms.iter().find_map(|at| Some((at.text()?, at))) else { continue };
            let roots = if entry.get("patch").exists() || text.contains(": ") {
                yaml::embedded_documents(at)
            } else {
                let path = self.files.push_mut(kustomization.path(text));
                let source = tree.read_source(path, &relative_path(root, path), Gzip::Refuse);
                source.map(|source| yaml::parse_all(source).0).unwrap_or_default()
            };
            let has_field = |root: &Place| READ_FIELDS.iter().any(|field| root.extent().text().contains(field));
            let may_matter = roots.is_empty() || roots.iter().any(has_field);
            match entry.get("target") {
                target if target.exists() => self.targets.extend(may_matter.then_some(target)),
                _ => self.merges.extend(roots.iter().flat_map(documents)),
            }
        }
    }

    /// Those to merge into an object that goes by these names, or else one that cannot be followed.
    pub fn of_object(&self, object: &Document, names: [&str; 2], namespace: &str) -> Result<Vec<Place>, Place> {
        // A target's fields are regexes.
        let may_select = |field: Place, values: &[&str]| {
            field.text().is_none_or(|it| values.contains(&it) || it.contains(['*', '+', '?', '|', '[', '(', '^', '$']))
        };
        let may_take = |it: &&Place| may_select(it.get("kind"), &[&object.kind]) && may_select(it.get("name"), &names);
        if let Some(target) = self.targets.iter().find(may_take) {
            return Err(target.clone());
        }
        let is_for_it = |patch: &Place| {
            patch.path("metadata.name").text().is_some_and(|name| names.contains(&name))
                && patch.path("metadata.namespace").text().is_none_or(|it| it == namespace || namespace.is_empty())
        };
        let of_kind = self.merges.iter().filter_map(|patch| patch.of_kind(&object.group, &object.kind));
        of_kind.filter(is_for_it).map(|patch| merge_directive(&patch).map_or(Ok(patch), Err)).collect()
    }
}
