//! Finding, reading and decoding a repository's files. A fault in them is data for the rules, never an `Err`.

mod central;
mod checkouts;
pub mod cluster_status;
mod containerd;
mod definitions;
mod discover;
mod edge;
mod folders;
mod generators;
mod in_repo;
mod input_file;
mod inputs;
mod loader;
mod manifests;
mod objects;
mod plugins;
mod prowignore;
mod reader;
pub mod repository;
mod signs;
mod testgrid;
mod wrapped;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use checkouts::is_bare;
pub use definitions::{Definition, RepoKey};
pub use discover::{Layout, Survey, project_file_above, project_file_below, projects_for};
pub use in_repo::has_in_repo_jobs;
pub use input_file::{Content, InputFile, Role};
pub use inputs::{
    Found, InRepoInput, Inputs, Mode, OtherRepos, PROJECT_FILE, Start, Supplemental, git_top_level, top_of,
};
pub use prowignore::Prowignore;
pub use signs::Signs;
pub use wrapped::Wrapper;

use crate::base::files::{Files, Walk};
use crate::base::parallel;
use crate::base::paths::is_within;
use crate::project::model::kustomize::{Generator, is_kustomization};
use crate::project::model::{Infrastructure, Settings};
use loader::Loader;
use repository::KnownNames;

/// Everything that was read, before anything is merged or given defaults.
#[derive(Clone)]
pub struct Loaded {
    pub inputs: Inputs,
    pub settings: Arc<Settings>,
    /// The project file and Prow's own files, in the order in which Prow loads them.
    pub files: Vec<Arc<InputFile>>,
    pub manifest_files: Vec<Arc<InputFile>>,
    pub infrastructure: Arc<Infrastructure>,
    /// Files in the job folder that Prow skips because of their names.
    pub unloaded_files: Vec<PathBuf>,
    /// All that is in the job folder.
    pub job_listing: Option<Arc<Walk>>,
    /// The repositories whose in-repo jobs were looked for.
    pub in_repos: Vec<InRepoInput>,
    /// The files that belong to other repositories, by their printed names.
    pub foreign: FxHashMap<String, Foreign>,
    /// The clones that `checkouts` finds, by `org/repo`.
    pub checkouts: BTreeMap<String, PathBuf>,
    /// Those that deliver some of `files`.
    pub generators: Vec<Generator>,
    /// Why `central` could not be followed.
    pub central_problem: Option<String>,
}

impl Loaded {
    pub fn has_plugins(&self) -> bool {
        self.inputs.plugins.is_some()
            || self.files.iter().take_while(|it| it.role <= Role::Plugins).any(|it| it.role == Role::Plugins)
    }

    /// If not, Prow loads no supplemental plugin file, and checkconfig only checks where they are.
    pub fn merges_plugin_supplements(&self) -> bool {
        self.has_plugins() && !self.inputs.supplemental_plugins.suffix.is_empty()
    }

    pub fn has_generated_job_map(&self) -> bool {
        let mut listed = self.generators.iter().flat_map(|generator| &generator.files);
        self.inputs.jobs.as_ref().is_some_and(|jobs| listed.any(|file| is_within(&file.path, jobs)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Foreign {
    Central,
    Checkout,
}

/// Each of the `earlier` files is taken as it is while its bytes are the same.
pub fn load<'a>(tree: &'a dyn Files, start: &'a Start, earlier: impl Iterator<Item = &'a Arc<InputFile>>) -> Loaded {
    let reusable = earlier.filter(|file| file.wrapper.is_none() && !file.is_only_in_map);
    let earlier = reusable.map(|file| ((file.role, file.path.as_path()), file)).collect();
    let loader = Loader { tree, root: start.root(), mode: Mode::default(), repo: "", earlier: &earlier };
    let (mut files, mut settings) = (Vec::new(), Arc::default());
    let mut inputs = match start {
        Start::Paths(inputs) => Inputs::clone(inputs),
        Start::ProjectFile(path, others) => {
            if let Content::Settings(read) = &files.push_mut(loader.file(path, Role::Settings)).content {
                settings = Arc::clone(read);
            }
            Inputs { others: others.clone(), ..Inputs::from_settings(tree, start.root(), &settings) }
        }
    };
    let central_problem = central::follow(&loader, &settings, &mut inputs).err().map(|error| format!("{error:#}"));
    let loader = Loader { mode: inputs.mode, ..loader };
    let ((shared, (infrastructure, manifest_files)), jobs) = parallel::join(
        || (loader.shared_files(&inputs), manifests::read(&loader, &inputs, &settings)),
        || loader.own_jobs(&inputs),
    );
    let from_central = shared.iter().filter(|_| inputs.central.is_some());
    let mut foreign: FxHashMap<_, _> = from_central.map(|file| (file.name.clone(), Foreign::Central)).collect();
    files.extend(shared.into_iter().chain(jobs.files));

    let generators =
        if inputs.mode == Mode::Checkconfig { Vec::new() } else { generators::find(tree, &inputs, &files) };
    let pattern = inputs.others.checkouts.clone().or_else(|| Some(inputs.root.join(settings.checkouts.as_ref()?)));
    let checkouts =
        pattern.map(|pattern| checkouts::find(tree, &pattern, &KnownNames::new(&files))).unwrap_or_default();
    let in_repos = in_repo::find(tree, (&inputs, &settings), &files, &checkouts);
    for input in &in_repos {
        let read = loader.in_repo(input);
        foreign.extend(
            read.iter().filter(|_| input.found == Found::InCheckout).map(|it| (it.name.clone(), Foreign::Checkout)),
        );
        files.extend(read);
    }
    let infrastructure = Arc::new(infrastructure);
    let mut loaded = Loaded {
        inputs,
        settings,
        files,
        manifest_files,
        infrastructure,
        unloaded_files: jobs.unloaded,
        job_listing: jobs.listing,
        in_repos,
        foreign,
        checkouts,
        generators,
        central_problem,
    };
    // Prow then sees only what the generators list.
    if loaded.has_generated_job_map() {
        loaded.files.retain(|file| file.role != Role::Jobs || !is_kustomization(&file.path));
    }
    loaded
}
