//! The files of a repository that one of the updater's globs matches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::leaks::{Boundary, Leak, find_secret};
use super::payload::Content;
use super::prow_inputs;
use crate::base::files::Skip;
use crate::base::mark::Writer;
use crate::base::paths::relative_path;
use crate::project::load::Role;
use crate::project::resolve::Project;
use crate::syntax::go::glob::Glob;

/// A file that can go into a map.
#[derive(Clone)]
pub struct File {
    /// As it is printed. An input that is reached through a link keeps its own name.
    pub name: String,
    pub content: Arc<Content>,
    /// Empty unless it is one of Prow's inputs.
    pub roles: Vec<Role>,
    pub leak: Option<Leak>,
}

/// Reads each file once. The content of an input is what was checked, and is not read again.
pub struct Matcher<'a> {
    project: &'a Project,
    boundary: Boundary,
    /// By printed name.
    known: FxHashMap<String, File>,
    input_names: FxHashMap<PathBuf, &'a str>,
    real_folders: FxHashMap<PathBuf, PathBuf>,
}

impl<'a> Matcher<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (known, input_names, real_folders) = Default::default();
        let mut matcher = Self { project, boundary: Boundary::of(project), known, input_names, real_folders };
        for input in prow_inputs(project) {
            let Some(source) = &input.source else { continue };
            if !matcher.known.contains_key(&input.name) {
                let real = matcher.real_path(&input.path);
                matcher.add(&input.name, &real, Content::of_source(source));
                matcher.input_names.insert(real, &input.name);
            }
            matcher.known.entry(input.name.clone()).and_modify(|file| file.roles.push(input.role));
        }
        matcher
    }

    /// Each with its path from the repository's top.
    pub fn files(&mut self, pattern: &str) -> Result<Vec<(String, File)>, String> {
        let (glob, top) = (Glob::new(pattern)?, &self.project.inputs.top);
        let paths = self.project.tree.walk(&start(top, pattern), Skip::CopiesAndGit).files;
        let named = paths.iter().map(|path| (relative_path(top, path), path)).filter(|(name, _)| glob.matches(name));
        let files = named.filter_map(|(name, path)| Some((name, self.file(path)?)));
        // Otherwise a wide glob would put the last build into the next.
        Ok(files.filter(|(name, file)| !is_built(name, &file.content)).collect())
    }

    pub fn file(&mut self, path: &Path) -> Option<File> {
        let (tree, mut name) = (&self.project.tree, relative_path(&self.project.inputs.root, path));
        if !self.known.contains_key(&name) {
            let real = self.real_path(path);
            match self.input_names.get(&real) {
                Some(input) => name = (*input).to_owned(),
                // A link that leads nowhere stays, to be reported.
                None if tree.is_file(path) || !tree.exists(path) => {
                    self.add(&name, &real, Content::of_bytes(tree.read(path)));
                }
                None => return None,
            }
        }
        self.known.get(&name).cloned()
    }

    fn add(&mut self, name: &str, real: &Path, content: Arc<Content>) {
        let leak = match self.boundary.holds(real) {
            true => content.source(name).and_then(|source| find_secret(&source)).map(Leak::Secret),
            false => Some(Leak::Outside),
        };
        self.known.insert(name.to_owned(), File { name: name.to_owned(), content, roles: Vec::new(), leak });
    }

    /// Resolves each folder once, since a project has many files in few folders.
    fn real_path(&mut self, path: &Path) -> PathBuf {
        let tree = &self.project.tree;
        match path.parent().zip(path.file_name()).filter(|_| !tree.is_link(path)) {
            Some((folder, name)) => {
                let resolve = || tree.real_path(folder).unwrap_or_else(|_| folder.to_owned());
                self.real_folders.entry(folder.to_owned()).or_insert_with(resolve).join(name)
            }
            None => tree.destination(path),
        }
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
fn start(top: &Path, pattern: &str) -> PathBuf {
    let fixed_steps = pattern.split('/').take_while(|step| !step.contains(['*', '{', '[', '?', '\\', '!']));
    let fixed: PathBuf = fixed_steps.filter(|step| !matches!(*step, "" | "." | "..")).collect();
    top.join(fixed)
}
