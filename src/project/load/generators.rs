//! The `configMapGenerator`s of kustomize that deliver Prow's files.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{InputFile, Inputs, Role};
use crate::base::fault::Fault;
use crate::base::files::{Files, Gzip};
use crate::base::paths::{normalized, plainly_below, relative_path};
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
    let plain = || files.iter().filter(is_plain).map(|file| &file.path);
    let paths = LazyCell::new(|| plain().map(|path| normalized(path)).collect::<FxHashSet<_>>());
    let parent = |path: &PathBuf| path.parent().map(normalized);
    // Those of the job folder are among its files, which spares a look into each of its folders.
    let ends_like = |path: &Path, name: &str| {
        path.as_os_str().as_encoded_bytes().ends_with(name.as_bytes()) && path.ends_with(name)
    };
    let is_one = |path: &&PathBuf| FILE_NAMES.iter().any(|name| ends_like(path, name));
    let listed: FxHashSet<PathBuf> = plain().filter(is_one).filter_map(parent).collect();
    let jobs = inputs.jobs.as_deref().map(normalized);
    let is_below_jobs = |folder: &Path| jobs.as_ref().is_some_and(|jobs| folder != jobs && folder.starts_with(jobs));
    let bare_jobs = jobs.as_deref().filter(|_| listed.is_empty());
    let start = |path| bare_jobs.filter(|jobs| plainly_below(jobs, path).is_some()).or_else(|| Path::parent(path));
    let mut parents: Vec<&Path> = plain().map(PathBuf::as_path).filter_map(start).collect();
    parents.dedup_by_key(|folder| folder.as_os_str());
    let parents: Vec<PathBuf> = parents.into_iter().map(normalized).collect();
    let mut seen = FxHashSet::default();
    let mut folders = BTreeSet::new();
    for parent in &parents {
        let above = parent.ancestors().take_while(|folder| seen.insert(folder.as_os_str()));
        let inside = above.filter(|folder| folder.starts_with(&inputs.top));
        folders.extend(inside.filter(|folder| !is_below_jobs(folder) || listed.contains(*folder)));
    }
    let all: Vec<Kustomization> =
        folders.into_iter().filter_map(|folder| read_kustomization(tree, &inputs.root, folder)?.ok()).collect();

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
