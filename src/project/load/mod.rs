//! Finding, reading and decoding a repository's files. A fault in them is data for the rules, never an `Err`.

pub mod cluster_status;
mod containerd;
mod definitions;
mod discover;
mod edge;
mod folders;
mod input_file;
mod inputs;
mod manifests;
mod objects;
mod plugins;
mod prowignore;
mod reader;
mod testgrid;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use definitions::{Definition, RepoKey};
pub use discover::{Layout, discover, project_file_below};
pub use input_file::{Content, InputFile, Role};
pub use inputs::{InRepoInput, Inputs, PROJECT_FILE, Start, Supplemental, git_top_level, top_of};
pub use prowignore::Prowignore;

use crate::base::files::Files;
use crate::base::paths::relative_path;
use crate::project::model::{Infrastructure, Settings};

/// Everything that was read, before anything is merged or given defaults.
pub struct Loaded {
    pub inputs: Inputs,
    pub settings: Arc<Settings>,
    /// The project file and Prow's own files, in the order in which Prow loads them.
    pub files: Vec<Arc<InputFile>>,
    pub manifest_files: Vec<Arc<InputFile>>,
    pub infrastructure: Arc<Infrastructure>,
    /// Files in the job folder that Prow skips because of their names.
    pub unloaded_files: Vec<PathBuf>,
}

/// Each of the `earlier` files is taken as it is while its bytes are the same.
pub fn load<'a>(tree: &'a dyn Files, start: &'a Start, earlier: impl Iterator<Item = &'a Arc<InputFile>>) -> Loaded {
    let earlier = earlier.map(|file| ((file.role, file.path.as_path()), file)).collect();
    let loader = Loader { tree, root: start.root(), in_repo: start.in_repo(), earlier };
    let (mut files, mut settings) = (Vec::new(), Arc::default());
    let inputs = match start {
        Start::Paths(inputs) => Inputs::clone(inputs),
        Start::ProjectFile(path, in_repo) => {
            if let Content::Settings(read) = &files.push_mut(loader.file(path, Role::Settings)).content {
                settings = Arc::clone(read);
            }
            Inputs { in_repo: in_repo.clone(), ..Inputs::from_settings(tree, start.root(), &settings) }
        }
    };
    let ((central, (infrastructure, manifest_files)), (jobs, unloaded_files)) = rayon::join(
        || (loader.config_and_plugins(&inputs), manifests::read(&loader, &inputs, &settings)),
        || inputs.jobs.as_ref().map(|path| loader.job_path(path)).unwrap_or_default(),
    );
    files.extend(central.into_iter().chain(jobs).chain(inputs.in_repo.iter().flat_map(|it| loader.in_repo(it))));
    Loaded { inputs, settings, files, manifest_files, infrastructure: Arc::new(infrastructure), unloaded_files }
}

struct Loader<'a> {
    tree: &'a dyn Files,
    root: &'a Path,
    in_repo: Option<&'a InRepoInput>,
    earlier: FxHashMap<(Role, &'a Path), &'a Arc<InputFile>>,
}

impl Loader<'_> {
    fn config_and_plugins(&self, inputs: &Inputs) -> Vec<Arc<InputFile>> {
        let mut files = Vec::from_iter(inputs.config.as_ref().map(|path| self.file(path, Role::Config)));
        files.extend(self.supplements(&inputs.supplemental_config, Role::SupplementalConfig));
        files.extend(inputs.plugins.as_ref().map(|path| self.file(path, Role::Plugins)));
        files.extend(self.supplements(&inputs.supplemental_plugins, Role::SupplementalPlugins));
        files
    }

    fn file(&self, path: &Path, role: Role) -> Arc<InputFile> {
        let bytes = match self.tree.read(path) {
            Ok(bytes) => bytes,
            Err(error) => return self.unreadable(path, role, &error.to_string()),
        };
        let is_unchanged = |file: &InputFile| file.source.as_ref().is_some_and(|source| source.bytes() == bytes);
        if let Some(file) = self.earlier.get(&(role, path)).filter(|file| is_unchanged(file)) {
            return Arc::clone(file);
        }
        let repo = self.in_repo.map_or("", |in_repo| &in_repo.repo);
        Arc::new(InputFile::parse(role, path, self.name(path), bytes, repo))
    }

    fn unreadable(&self, path: &Path, role: Role, cause: &str) -> Arc<InputFile> {
        Arc::new(InputFile::unreadable(role, path, self.name(path), cause))
    }

    /// The path as it is printed.
    fn name(&self, path: &Path) -> String {
        relative_path(self.root, path)
    }
}
