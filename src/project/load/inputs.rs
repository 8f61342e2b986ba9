//! Which files make up a project.

use std::path::{Path, PathBuf};

use crate::base::files::Files;
use crate::base::paths::normalized;
use crate::project::model::Settings;

pub const PROJECT_FILE: &str = "plimsoll.yaml";

/// What loading starts from.
pub enum Start {
    ProjectFile(PathBuf, Option<InRepoInput>),
    Paths(Box<Inputs>),
}

impl Start {
    pub fn root(&self) -> &Path {
        match self {
            Self::ProjectFile(path, _) => path.parent().unwrap_or(path),
            Self::Paths(inputs) => &inputs.root,
        }
    }

    pub(super) fn in_repo(&self) -> Option<&InRepoInput> {
        match self {
            Self::ProjectFile(_, in_repo) => in_repo.as_ref(),
            Self::Paths(inputs) => inputs.in_repo.as_ref(),
        }
    }
}

/// Absolute paths, from flags, a project file or discovery.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// The project's folder, where printed paths start.
    pub root: PathBuf,
    /// The repository's top, where the config updater's globs start.
    pub top: PathBuf,
    /// Absent only when a project file fails to name one.
    pub config: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    pub jobs: Option<PathBuf>,
    pub supplemental_config: Supplemental,
    pub supplemental_plugins: Supplemental,
    pub in_repo: Option<InRepoInput>,
}

/// Folders whose files with this suffix add to a main file.
#[derive(Clone, Debug, Default)]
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
#[derive(Clone, Debug)]
pub struct InRepoInput {
    pub repo: String,
    pub folder: PathBuf,
}

impl Inputs {
    /// If not, Prow loads no supplemental plugin file, and checkconfig only checks where they are.
    pub fn merges_plugin_supplements(&self) -> bool {
        self.plugins.is_some() && !self.supplemental_plugins.suffix.is_empty()
    }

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
    pub(super) fn with_supplements(root: &Path, folders: Vec<PathBuf>) -> Self {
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
