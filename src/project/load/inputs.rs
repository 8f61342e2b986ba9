//! Which files make up a project.

use std::path::{Path, PathBuf};

use crate::base::files::Files;
use crate::base::paths::normalized;
use crate::project::model::Settings;

pub const PROJECT_FILE: &str = "plimsoll.yaml";

/// What loading starts from.
#[derive(Clone, PartialEq)]
pub enum Start {
    ProjectFile(PathBuf, OtherRepos),
    Paths(Box<Inputs>),
}

/// What flags say of other repositories. It holds with a project file too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OtherRepos {
    pub in_repo: Option<InRepoInput>,
    /// An absolute pattern.
    pub checkouts: Option<PathBuf>,
}

impl Start {
    pub fn with_checkouts(mut self, pattern: Option<PathBuf>) -> Self {
        match &mut self {
            Self::ProjectFile(_, others) => others.checkouts = pattern,
            Self::Paths(inputs) => inputs.others.checkouts = pattern,
        }
        self
    }

    pub fn root(&self) -> &Path {
        match self {
            Self::ProjectFile(path, _) => path.parent().unwrap_or(path),
            Self::Paths(inputs) => &inputs.root,
        }
    }
}

/// Absolute paths, from flags, a project file or discovery.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    /// The project's folder, where printed paths start.
    pub root: PathBuf,
    /// The repository's top, where the config updater's globs start.
    pub top: PathBuf,
    /// Absent in a project that has only jobs.
    pub config: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    pub jobs: Option<PathBuf>,
    pub supplemental_config: Supplemental,
    pub supplemental_plugins: Supplemental,
    pub others: OtherRepos,
    pub mode: Mode,
    /// The folder of the clone that `central` names, and its job folder.
    pub central: Option<(PathBuf, Option<PathBuf>)>,
    /// Files that look like job files, and that discovery did not take.
    pub left_out: Vec<PathBuf>,
}

/// How much is read besides the paths that are named.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    /// Just what Prow's checkconfig reads, in the way that it does.
    Checkconfig,
    /// Also ConfigMap manifests and kustomizations, for what they stand for.
    Flags,
    /// Also the repository's own in-repo jobs.
    #[default]
    Repository,
}

/// Folders whose files with this suffix add to a main file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Supplemental {
    pub folders: Vec<PathBuf>,
    /// `folders` as flags spell them, which matters to checkconfig. Empty with a project file.
    pub spellings: Vec<String>,
    pub suffix: String,
}

impl Supplemental {
    pub const CONFIG_SUFFIX: &str = "_prowconfig.yaml";
    pub const PLUGINS_SUFFIX: &str = "_pluginconfig.yaml";
}

/// A repository with its own `.prow.yaml` or `.prow/` in `folder`.
#[derive(Clone, Debug, PartialEq)]
pub struct InRepoInput {
    /// Empty if its name is not known, or if the config does not enable its jobs.
    pub repo: String,
    pub folder: PathBuf,
    pub found: Found,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    ByFlag,
    /// In the project's own repository, whose name this is.
    Here(Option<String>),
    InCheckout,
}

impl Inputs {
    pub fn from_settings(tree: &dyn Files, root: &Path, settings: &Settings) -> Self {
        let path = |path: &String| (!path.is_empty()).then(|| root.join(path));
        Self {
            top: settings.root.as_ref().and_then(|top| top_of(tree, root, top)).unwrap_or_else(|| root.to_owned()),
            config: path(&settings.config),
            plugins: settings.plugins.as_ref().and_then(path),
            jobs: settings.jobs.as_ref().and_then(path),
            ..Self::with_supplements(root, settings.supplemental.iter().map(|folder| root.join(folder)).collect())
        }
    }

    /// With folders that hold supplements of both kinds, under Prow's usual names.
    pub fn with_supplements(root: &Path, folders: Vec<PathBuf>) -> Self {
        let named =
            |suffix: &str| Supplemental { folders: folders.clone(), spellings: Vec::new(), suffix: suffix.into() };
        Self {
            root: root.to_owned(),
            top: root.to_owned(),
            supplemental_config: named(Supplemental::CONFIG_SUFFIX),
            supplemental_plugins: named(Supplemental::PLUGINS_SUFFIX),
            ..Self::default()
        }
    }
}

pub fn git_top_level<'a>(tree: &dyn Files, folder: &'a Path) -> Option<&'a Path> {
    folder.ancestors().find(|folder| tree.exists(&folder.join(".git")))
}

/// What `root` in a project file names, if that holds the project's folder and does not leave git's work tree.
pub fn top_of(tree: &dyn Files, folder: &Path, written: &str) -> Option<PathBuf> {
    let top = normalized(&folder.join(written));
    let is_in_work_tree = git_top_level(tree, folder).is_none_or(|top_level| top.starts_with(top_level));
    (Path::new(written).is_relative() && folder.starts_with(&top) && is_in_work_tree).then_some(top)
}
