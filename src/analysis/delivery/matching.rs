//! The files of a repository that one of the updater's globs matches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::payload::Content;
use crate::base::files::Skip;
use crate::base::mark::Writer;
use crate::base::paths::relative_path;
use crate::project::resolve::Project;
use crate::syntax::go::glob::Glob;

/// Knows the content of each file by its printed name. That of an input is what was checked, and is not read again.
pub struct Matcher<'a> {
    project: &'a Project,
    known: FxHashMap<String, Arc<Content>>,
}

impl<'a> Matcher<'a> {
    pub fn new(project: &'a Project) -> Self {
        let sources = project.files.iter().chain(&project.manifest_files).filter_map(|file| file.source.as_ref());
        Self { project, known: sources.map(|source| (source.path.clone(), Content::of_source(source))).collect() }
    }

    pub fn files(&mut self, pattern: &str) -> Result<Vec<(String, Arc<Content>)>, String> {
        let (glob, root) = (Glob::new(pattern)?, &self.project.inputs.root);
        let paths = self.project.tree.walk(&start(root, pattern), Skip::CopiesAndGit).files;
        let named = paths.iter().map(|path| (relative_path(root, path), path)).filter(|(name, _)| glob.matches(name));
        let files = named.filter_map(|(name, path)| Some((self.content(&name, path)?, name)));
        // Otherwise a wide glob would put the last build into the next.
        Ok(files.filter(|(content, name)| !is_built(name, content)).map(|(content, name)| (name, content)).collect())
    }

    pub fn content(&mut self, name: &str, path: &Path) -> Option<Arc<Content>> {
        let tree = &self.project.tree;
        if !self.known.contains_key(name) && tree.is_file(path) {
            self.known.insert(name.to_owned(), Content::of_bytes(tree.read(path)));
        }
        self.known.get(name).cloned()
    }
}

/// OUT may be any folder above the file.
fn is_built(name: &str, content: &Content) -> bool {
    let Ok(bytes) = content.bytes() else { return false };
    let mut ways = std::iter::successors(Some(name), |way| Some(way.split_once('/')?.1));
    let is_marked = |way| Writer::Build.wrote(way, bytes);
    matches!(bytes, [b'#' | b'{' | b'<', ..]) && ways.any(is_marked)
}

/// As far as a glob has no wildcard.
fn start(root: &Path, pattern: &str) -> PathBuf {
    let fixed_steps = pattern.split('/').take_while(|step| !step.contains(['*', '{', '[', '?', '\\', '!']));
    let fixed: PathBuf = fixed_steps.filter(|step| !matches!(*step, "" | "." | "..")).collect();
    root.join(fixed)
}
