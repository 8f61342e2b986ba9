//! The files of a repository that one of the updater's globs matches.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::leaks::{Boundary, Leak, find_secret};
use super::mounting::matters;
use super::payload::Content;
use super::prow_inputs;
use crate::base::files::Skip;
use crate::base::mark::Writer;
use crate::base::paths::{base_name, is_yaml, plainly_below, relative_path};
use crate::base::source::Source;
use crate::project::load::{Role, Signs, Supplemental};
use crate::project::resolve::Project;
use crate::syntax::go::glob::Glob;

/// A file that can go into a map.
#[derive(Clone)]
pub struct File {
    /// As it is printed. An input that is reached through a link keeps its own name.
    pub name: String,
    pub content: Arc<Content>,
    /// Those that it has as an input, or would have if the project named such inputs.
    pub roles: Vec<Role>,
    pub leak: Option<Leak>,
    /// It is the manifest of a ConfigMap with inputs.
    pub is_wrapper: bool,
}

/// Reads each file once. The content of an input is what was checked, and is not read again.
pub struct Matcher<'a> {
    project: &'a Project,
    boundary: Boundary,
    /// By printed name.
    known: FxHashMap<String, File>,
    input_names: FxHashMap<OsString, &'a str>,
    real_folders: FxHashMap<PathBuf, PathBuf>,
    /// The files below a folder, each with its path from the repository's top.
    walks: FxHashMap<PathBuf, Rc<[(String, PathBuf)]>>,
}

impl<'a> Matcher<'a> {
    pub fn new(project: &'a Project) -> Self {
        let (known, input_names, real_folders, walks) = Default::default();
        let mut matcher = Self { project, boundary: Boundary::of(project), known, input_names, real_folders, walks };
        matcher.reuse_job_listing();
        let plain_folder = PlainFolder::of_jobs(project);
        for input in prow_inputs(project) {
            let Some(source) = &input.source else { continue };
            if !matcher.known.contains_key(&input.name) {
                let listed =
                    plain_folder.as_ref().filter(|_| input.role == Role::Jobs).and_then(|it| it.real_path(&input.path));
                let real = listed.unwrap_or_else(|| matcher.real_path(&input.path));
                // A link to some file of the machine must not print that file.
                if !matcher.boundary.holds(&real) && project.tree.is_link(&input.path) && !matters(input) {
                    source.mark_confidential();
                }
                matcher.add(&input.name, &real, Content::of_source(source), true);
                matcher.input_names.insert(real.into_os_string(), &input.name);
            }
            matcher.known.entry(input.name.clone()).and_modify(|file| file.roles.push(input.role));
        }
        matcher
    }

    fn reuse_job_listing(&mut self) {
        let Some((folder, listing)) = self.project.inputs.jobs.as_ref().zip(self.project.job_listing.as_ref()) else {
            return;
        };
        let is_in_git = |path: &Path| {
            path.to_string_lossy().contains(".git")
                && path.strip_prefix(folder).is_ok_and(|way| way.iter().any(|it| it == ".git"))
        };
        let outside_git = listing.files.iter().filter(|path| !is_in_git(path)).cloned();
        self.walks.insert(folder.clone(), named(&self.project.inputs.top, outside_git));
    }

    /// Each with its path from the repository's top.
    pub fn files(&mut self, pattern: &str) -> Result<Vec<(String, File)>, String> {
        let (glob, top) = (Glob::new(pattern)?, &self.project.inputs.top);
        let walk = Rc::clone(self.walks.entry(start(top, pattern)).or_insert_with_key(|folder| {
            named(top, self.project.tree.walk(folder, Skip::CopiesAndGit).files.into_iter())
        }));
        let matching = walk.iter().filter(|(name, _)| glob.matches(name));
        let files = matching.filter_map(|(name, path)| Some((name.clone(), self.file(path)?)));
        // Otherwise a wide glob would put the last build into the next.
        Ok(files
            .filter(|(name, file)| !file.content.bytes().is_ok_and(|bytes| Writer::Build.wrote_below(name, bytes)))
            .collect())
    }

    pub fn file(&mut self, path: &Path) -> Option<File> {
        let (tree, mut name) = (&self.project.tree, relative_path(&self.project.inputs.root, path));
        if !self.known.contains_key(&name) {
            let real = self.real_path(path);
            match self.input_names.get(real.as_os_str()) {
                Some(input) => name = (*input).to_owned(),
                // A link that leads nowhere stays, to be reported.
                None if tree.is_file(path) || !tree.exists(path) => {
                    self.add(&name, &real, Content::of_bytes(tree.read(path)), false);
                }
                None => return None,
            }
        }
        self.known.get(&name).cloned()
    }

    pub fn is_in_repository(&mut self, path: &Path) -> bool {
        let real = self.real_path(path);
        self.boundary.holds(&real)
    }

    fn add(&mut self, name: &str, real: &Path, content: Arc<Content>, is_input: bool) {
        let (is_inside, source) = (self.boundary.holds(real), content.source(name));
        let secret = || find_secret(source.as_ref()?, is_input).map(Leak::Secret);
        let leak = if is_inside { secret() } else { Some(Leak::Outside) };
        let roles = Vec::from_iter(source.as_ref().filter(|_| !is_input).and_then(|source| self.unnamed_role(source)));
        let is_wrapper = !is_input && self.project.files.iter().any(|file| file.wrapper.is_some() && file.name == name);
        self.known.insert(name.to_owned(), File { name: name.to_owned(), content, roles, leak, is_wrapper });
    }

    /// So that jobs or supplements are not delivered unchecked only because the project does not name their folder.
    fn unnamed_role(&self, source: &Arc<Source>) -> Option<Role> {
        let (inputs, name) = (&self.project.inputs, &source.path);
        let is_one = |of: &Supplemental| of.folders.is_empty() && !of.suffix.is_empty() && name.ends_with(&of.suffix);
        match () {
            () if is_one(&inputs.supplemental_config) => Some(Role::SupplementalConfig),
            () if is_one(&inputs.supplemental_plugins) => Some(Role::SupplementalPlugins),
            () if self.project.has_job_path() || !is_yaml(name.as_ref()) => None,
            () => {
                Some(Signs::of(source)).filter(|it| it.has_jobs && !it.is_config(base_name(name))).map(|_| Role::Jobs)
            }
        }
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

/// A folder without links in it, so that only its own path needs to be resolved.
struct PlainFolder<'a> {
    written: &'a Path,
    real: PathBuf,
}

impl<'a> PlainFolder<'a> {
    fn of_jobs(project: &'a Project) -> Option<Self> {
        let folder =
            project.inputs.jobs.as_ref().filter(|_| project.job_listing.as_ref().is_some_and(|it| it.has_no_links))?;
        Some(Self { written: folder, real: project.tree.real_path(folder).ok()? })
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        plainly_below(self.written, path).map(|way| self.real.join(way))
    }
}

fn named(top: &Path, paths: impl Iterator<Item = PathBuf>) -> Rc<[(String, PathBuf)]> {
    paths.map(|path| (relative_path(top, &path), path)).collect()
}

/// As far as a glob has no wildcard.
fn start(top: &Path, pattern: &str) -> PathBuf {
    let fixed_steps = pattern.split('/').take_while(|step| !step.contains(['*', '{', '[', '?', '\\', '!']));
    let fixed: PathBuf = fixed_steps.filter(|step| !matches!(*step, "" | "." | "..")).collect();
    top.join(fixed)
}
