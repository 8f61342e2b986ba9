//! The `configMapGenerator`s of kustomize that deliver Prow's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{InputFile, Inputs, Role};
use crate::base::fault::Fault;
use crate::base::files::{Files, Gzip};
use crate::base::paths::{normalized, relative_path};
use crate::project::model::kustomize::{FILE_NAMES, Generator, Kustomization};
use crate::syntax::yaml;

/// Nothing, if the folder has none.
pub fn read_kustomization(tree: &dyn Files, root: &Path, folder: &Path) -> Option<Result<Kustomization, Fault>> {
    let path = FILE_NAMES.iter().map(|name| folder.join(name)).find(|path| tree.is_file(path))?;
    Some(tree.read_source(&path, &relative_path(root, &path), Gzip::Refuse).and_then(|source| {
        let mut parsed = yaml::parse(source);
        parsed.root.map(|at| Kustomization { folder: normalized(folder), at }).ok_or_else(|| parsed.faults.remove(0))
    }))
}

pub fn read_text(tree: &dyn Files, path: &Path) -> Option<String> {
    Some(tree.read_source(path, "", Gzip::Refuse).ok()?.text.clone())
}

/// kustomize reads no file outside a kustomization's folder, so only the folders above the inputs are searched.
pub fn find(tree: &dyn Files, inputs: &Inputs, files: &[Arc<InputFile>]) -> Vec<Generator> {
    let is_plain = |file: &&Arc<InputFile>| file.role != Role::Settings && file.wrapper.is_none();
    let paths: FxHashSet<PathBuf> = files.iter().filter(is_plain).map(|file| normalized(&file.path)).collect();
    // Those of the job folder are among its files, which spares a look into each of its folders.
    let is_listed = |folder: &Path| FILE_NAMES.iter().any(|name| paths.contains(&folder.join(name)));
    let jobs = inputs.jobs.as_deref().map(normalized);
    let parents: FxHashSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
    let above = parents.iter().flat_map(|folder| folder.ancestors()).filter(|folder| folder.starts_with(&inputs.top));
    let folders = FxHashSet::from_iter(above).into_iter().filter(|folder| {
        jobs.as_ref().is_none_or(|jobs| *folder == jobs || !folder.starts_with(jobs) || is_listed(folder))
    });
    let folders = BTreeSet::from_iter(folders).into_iter();
    let all: Vec<Kustomization> =
        folders.filter_map(|folder| read_kustomization(tree, &inputs.root, folder)?.ok()).collect();

    let mut found = Vec::new();
    for kustomization in &all {
        let includer = |inner: &&Kustomization| {
            let takes_it =
                |outer: &&Kustomization| outer.resources().iter().any(|path| path.as_ref() == Some(&inner.folder));
            all.iter().filter(|outer| outer.folder < inner.folder).find(takes_it)
        };
        let mut generators = kustomization.generators("configMapGenerator");
        generators.retain(|generator| generator.files.iter().any(|file| paths.contains(&file.path)));
        for layer in std::iter::successors(Some(kustomization), includer) {
            for generator in &mut generators {
                let is_changed = |other: &Generator| !other.is_certain && other.name == generator.name;
                generator.is_certain &= !layer.may_change("ConfigMap", |path| read_text(tree, path))
                    && !layer.generators("configMapGenerator").iter().any(is_changed);
                layer.rename(&mut generator.name, &mut generator.namespace);
            }
        }
        found.extend(generators);
    }
    found
}
