//! What kustomize makes of the manifests: which files it takes in, under which names, and what it generates.
//!
//! A file that no kustomization lists still counts as it is written, since it may be applied some other way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::patches::Patches;
use crate::base::fault::Fault;
use crate::base::files::Files;
use crate::base::paths::normalized;
use crate::project::load::generators::{read_kustomization, read_text};
use crate::project::load::objects::{Applied, Document, Layer};
use crate::project::model::kustomize::{Generator, Kustomization, env_entries, is_kustomization};
use crate::project::model::objects::{Keys, Metadata, Object, Objects};

/// Overlays can multiply the ways to one base.
const MAX_CHAINS: usize = 2000;

/// A kustomization, and then each that takes in the one before.
type Chain = Vec<Arc<Layer>>;

pub struct Resources {
    by_file: BTreeMap<PathBuf, Vec<Chain>>,
    chains: Vec<Chain>,
    patch_files: BTreeSet<PathBuf>,
    /// False if there may be objects from a remote base or a plugin.
    pub is_whole: bool,
}

impl Default for Resources {
    fn default() -> Self {
        Self { by_file: BTreeMap::new(), chains: Vec::new(), patch_files: BTreeSet::new(), is_whole: true }
    }
}

impl Resources {
    pub fn follow<'a>(tree: &dyn Files, root: &Path, files: impl Iterator<Item = &'a PathBuf>) -> Self {
        let mut found = Self::default();
        let mut waiting: Vec<PathBuf> =
            files.filter(|path| is_kustomization(path)).filter_map(|path| Some(normalized(path.parent()?))).collect();
        let (mut layers, mut included) = (BTreeMap::new(), BTreeSet::new());
        while let Some(folder) = waiting.pop() {
            // One that does not parse is listed as a file, and reported as that.
            let read = (!layers.contains_key(&folder)).then(|| read_kustomization(tree, root, &folder)).flatten();
            let Some(kustomization) = read.and_then(|read| found.keep_file(root, read)) else { continue };
            for path in kustomization.resources() {
                match path {
                    Some(path) if tree.is_folder(&path) => {
                        waiting.extend(included.insert(path.clone()).then_some(path))
                    }
                    Some(path) if tree.is_file(&path) => {}
                    // It may be remote, or made by a script.
                    _ => found.is_whole = false,
                }
            }
            found.is_whole &= !kustomization.has_plugins();
            let may_change =
                ["Secret", "ConfigMap"].iter().any(|kind| kustomization.may_change(kind, |path| read_text(tree, path)));
            let patches = Patches::of(&kustomization, tree, root);
            found.patch_files.extend(patches.files.iter().cloned());
            layers.insert(folder, Arc::new(Layer { kustomization, patches, may_change_keys: may_change }));
        }
        let mut open: Vec<Chain> = layers
            .iter()
            .filter(|(folder, _)| !included.contains(*folder))
            .map(|(_, top)| vec![Arc::clone(top)])
            .collect();
        while let Some(chain) = open.pop() {
            if found.chains.len() == MAX_CHAINS {
                found.is_whole = false;
                break;
            }
            for path in chain[0].kustomization.resources().into_iter().flatten() {
                match layers.get(&path) {
                    Some(inner) if chain.iter().any(|outer| Arc::ptr_eq(outer, inner)) => {}
                    Some(inner) => open.push([&[Arc::clone(inner)], &chain[..]].concat()),
                    None if tree.is_file(&path) => found.by_file.entry(path).or_default().push(chain.clone()),
                    None => found.is_whole = false,
                }
            }
            found.chains.push(chain);
        }
        found
    }

    fn keep_file(&mut self, root: &Path, read: Result<Kustomization, Fault>) -> Option<Kustomization> {
        let name = read.as_ref().map_or_else(|fault| fault.span.path(), |it| &it.at.source().path);
        self.by_file.entry(normalized(&root.join(name))).or_default();
        read.ok()
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_file.keys()
    }

    /// The object once for each way in which it is taken in.
    ///
    /// kustomize renames what Prow's Deployments refer to along with them, so in the service cluster names stay.
    pub fn applied<'a>(&'a self, path: &Path, document: &'a Document, is_service: bool) -> Vec<Applied<'a>> {
        let chains = self
            .by_file
            .get(&normalized(path))
            .filter(|it| !it.is_empty() && (!is_service || document.is_shipwrights()));
        let is_patch = !is_service && chains.is_none() && self.patch_files.contains(&normalized(path));
        let applied = |layers: &'a [Arc<Layer>]| Applied { document, layers, is_patch };
        chains.map_or_else(|| vec![applied(&[])], |chains| chains.iter().map(|chain| applied(chain)).collect())
    }

    pub fn add_generated(&self, tree: &dyn Files, objects: &mut Objects) {
        for (list, listed) in
            [("secretGenerator", &mut objects.secrets), ("configMapGenerator", &mut objects.config_maps)]
        {
            let of_chain = |chain: &Chain| {
                Vec::from_iter(chain[0].kustomization.generators(list).into_iter().map(|it| generated(tree, it, chain)))
            };
            listed.extend(self.chains.iter().flat_map(of_chain));
        }
    }
}

fn generated(tree: &dyn Files, generator: Generator, chain: &Chain) -> Object<Keys> {
    let Generator { at, mut name, mut namespace, has_hash, files, literals, env_files, is_certain } = generator;
    chain.iter().for_each(|layer| layer.kustomization.rename(&mut name, &mut namespace));
    // kustomize cannot put the hash into a job, so no job finds the object. One that is merged into another is that other.
    if has_hash && is_certain {
        name += "-HASH";
    }
    // An env file is often not in git.
    let env_keys =
        |path: &PathBuf| Some(Vec::from_iter(env_entries(&read_text(tree, path)?).map(|(key, _)| key.to_owned())));
    let from_env: Option<Vec<Vec<String>>> = env_files.iter().map(env_keys).collect();
    let named = files.into_iter().map(|file| file.key).chain(literals.into_iter().map(|(key, _)| key));
    let keys = from_env.map(|more| named.chain(more.into_iter().flatten()).collect());
    let is_settled = is_certain && !chain.iter().any(|layer| layer.may_change_keys);
    Object { at, meta: Metadata { name, namespace, ..Metadata::default() }, body: Keys(keys.filter(|_| is_settled)) }
}
