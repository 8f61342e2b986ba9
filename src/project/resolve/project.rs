//! A loaded and resolved repository: what every command starts from.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Job;
use crate::base::files::Files;
use crate::project::load::{InputFile, Loaded, RepoKey, Role, Start, load};
use crate::project::model::{Config, JobKind, Plugins, Preset};
use crate::syntax::go::regex::RegexCache;
use crate::syntax::yaml::Place;

/// Dereferences to what was [`Loaded`].
pub struct Project {
    /// What it was read from, and where anything else about it is looked up.
    pub tree: Arc<dyn Files>,
    pub(super) loaded: Loaded,
    pub config: Arc<Config>,
    pub decorates_all_jobs: bool,
    pub plugins: Option<Arc<Plugins>>,
    /// In the order in which Prow applies them; the first `central_presets` are not from in-repo files.
    pub presets: Vec<Arc<Preset>>,
    pub central_presets: usize,
    /// By file, in Prow's order of files.
    pub jobs: Vec<Job>,
    /// Jobs with a value that could not be decoded. Nothing may be concluded from what they lack.
    pub broken_jobs: Vec<Job>,
    pub repo_keys: Vec<RepoKey>,
    pub regexes: RegexCache,
    pub(super) has_all_presets: bool,
    pub(super) incomplete: Vec<Role>,
}

impl Deref for Project {
    type Target = Loaded;

    fn deref(&self) -> &Loaded {
        &self.loaded
    }
}

impl Project {
    pub fn open(tree: Arc<dyn Files>, start: &Start) -> Self {
        Self::open_after(tree, start, None)
    }

    /// Shares each file that is the same with an `earlier` version, which must have the same root.
    pub fn open_after(tree: Arc<dyn Files>, start: &Start, earlier: Option<&Self>) -> Self {
        let loaded = load(&*tree, start, earlier.into_iter().flat_map(|it| it.files.iter().chain(&it.manifest_files)));
        super::resolve(tree, loaded)
    }

    /// The same project as other files have it: by its project file if they have that, else by today's paths.
    /// The two share each file that is the same in both.
    pub fn reopen(&self, tree: Arc<dyn Files>) -> Self {
        let start = match self.files_of(Role::Settings).find(|file| tree.exists(&file.path)) {
            Some(file) => Start::ProjectFile(file.path.clone(), self.inputs.others.clone()),
            None => Start::Paths(Box::new(self.inputs.clone())),
        };
        Self::open_after(tree, &start, Some(self))
    }

    /// The same project, if Prow loaded these files too.
    pub fn with_files(&self, more: impl IntoIterator<Item = Arc<InputFile>>) -> Self {
        let mut loaded = self.loaded.clone();
        let before_in_repo = loaded.files.partition_point(|file| file.role != Role::InRepo);
        loaded.files.splice(before_in_repo..before_in_repo, more);
        super::resolve(Arc::clone(&self.tree), loaded)
    }

    /// The same project with a new version of one file, and without the jobs of all the others.
    pub fn with_only_jobs_of(&self, new: &Arc<InputFile>) -> Self {
        let (mut loaded, is_it) =
            (self.loaded.clone(), |file: &InputFile| file.role == new.role && file.name == new.name);
        loaded.files.iter_mut().filter(|file| is_it(file)).for_each(|file| *file = Arc::clone(new));
        super::resolve_jobs_of(Arc::clone(&self.tree), loaded, is_it)
    }

    /// The jobs, then the broken ones.
    pub fn all_jobs(&self) -> impl Iterator<Item = &Job> {
        self.jobs.iter().chain(&self.broken_jobs)
    }

    /// Whether `config.yaml` and its supplements were read whole, so that what is absent from `config` is unset.
    pub fn knows_config(&self) -> bool {
        self.inputs.config.is_some() && self.knows(&[Role::Config, Role::SupplementalConfig])
    }

    /// The same for what the config says about this job's repository.
    pub fn knows_config_for(&self, job: &Job) -> bool {
        self.knows_config() && !(job.in_repo && job.repo.is_empty())
    }

    /// Whether Prow is given a job path, and not only a config.
    pub fn has_job_path(&self) -> bool {
        self.inputs.jobs.is_some() || self.files_of(Role::Jobs).next().is_some()
    }

    /// A ConfigMap's manifest may hold several files, which all have its name.
    pub fn files_by_name(&self) -> FxHashMap<&str, Vec<&InputFile>> {
        let mut files: FxHashMap<&str, Vec<&InputFile>> = FxHashMap::default();
        files.reserve(self.files.len());
        self.files.iter().for_each(|file| files.entry(&file.name).or_default().push(file));
        files
    }

    /// The central presets, and for an in-repo job those of its own repository.
    pub fn presets_of(&self, repo: Option<&str>) -> Vec<&Arc<Preset>> {
        let files = self.files.iter().filter(|file| file.role != Role::InRepo || Some(&*file.repo) == repo);
        files.flat_map(|file| &file.definitions.presets).collect()
    }

    /// Whether every job and preset of the inputs is in `jobs` and `presets`.
    pub fn knows_jobs(&self) -> bool {
        self.knows(&[Role::Config, Role::Jobs, Role::InRepo])
    }

    /// Whether every preset is in `presets`. An absent config may have more. A bad value within a job hides none.
    pub fn knows_presets(&self) -> bool {
        self.has_all_presets && self.inputs.config.is_some()
    }

    /// Whether no job can exist beyond `jobs`: a precondition for calling something unused.
    pub fn knows_every_job(&self) -> bool {
        let has_jobs =
            self.inputs.config.is_some() && (self.inputs.jobs.is_some() || self.jobs.iter().any(|job| !job.in_repo));
        has_jobs && self.knows_jobs() && !self.config.in_repo_config.is_enabled_anywhere()
    }

    /// The plugin configuration, if there is one and it was read whole.
    pub fn known_plugins(&self) -> Option<&Plugins> {
        self.plugins.as_deref().filter(|_| self.knows(&[Role::Plugins, Role::SupplementalPlugins]))
    }

    fn knows(&self, roles: &[Role]) -> bool {
        !self.incomplete.iter().any(|role| roles.contains(role))
    }

    pub fn files_of(&self, role: Role) -> impl Iterator<Item = &InputFile> {
        self.files.iter().map(Arc::as_ref).filter(move |file| file.role == role)
    }

    /// A dotted path in `config.yaml` or a supplement.
    pub fn config_at(&self, path: &str) -> Place {
        self.find_in_config(|root| root.path(path))
    }

    /// Where `locate` finds something in `config.yaml` or a supplement; else as near as it gets in `config.yaml`.
    pub fn find_in_config(&self, locate: impl Fn(&Place) -> Place) -> Place {
        self.find_in([Role::Config, Role::SupplementalConfig], locate)
    }

    /// A dotted path in `plugins.yaml` or a supplement.
    pub fn plugins_at(&self, path: &str) -> Place {
        self.find_in_plugins(|root| root.path(path))
    }

    pub fn find_in_plugins(&self, locate: impl Fn(&Place) -> Place) -> Place {
        self.find_in([Role::Plugins, Role::SupplementalPlugins], locate)
    }

    fn find_in(&self, roles: [Role; 2], locate: impl Fn(&Place) -> Place) -> Place {
        let places = || roles.into_iter().flat_map(|role| self.files_of(role)).map(|file| locate(&file.root));
        places().find(Place::exists).or_else(|| places().next()).unwrap_or_default()
    }

    /// The jobs of one type for each repository.
    pub fn jobs_by_repo(&self, kind: JobKind) -> BTreeMap<&str, Vec<&Job>> {
        let mut repos: BTreeMap<&str, Vec<&Job>> = BTreeMap::new();
        for run in self.jobs.chunk_by(|a, b| (a.kind, &a.repo) == (b.kind, &b.repo)).filter(|run| run[0].kind == kind) {
            repos.entry(&run[0].repo).or_default().extend(run);
        }
        repos
    }
}
