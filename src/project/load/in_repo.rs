//! Jobs that a repository keeps in its own `.prow.yaml` or `.prow/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::checkouts::is_bare;
use super::inputs::{Found, InRepoInput, Inputs, Mode, git_top_level};
use super::repository::{only, repository_name};
use super::{Content, InputFile, Loader, Role};
use crate::base::files::{Files, Revision, Skip};
use crate::base::git;
use crate::base::paths::is_yaml;
use crate::project::model::{InRepoConfig, Settings};

pub fn has_in_repo_jobs(tree: &dyn Files, folder: &Path) -> bool {
    [".prow.yaml", ".prow"].iter().any(|name| tree.exists(&folder.join(name)))
}

/// The repositories whose jobs are read: the one that flags name or else the project's own, and then the checkouts.
pub fn find(
    tree: &dyn Files,
    (inputs, settings): (&Inputs, &Settings),
    files: &[Arc<InputFile>],
    checkouts: &BTreeMap<String, PathBuf>,
) -> Vec<InRepoInput> {
    let config =
        files.iter().filter(|file| file.role == Role::Config && file.is_whole()).find_map(|file| match &file.content {
            Content::Config { config, .. } => Some(&config.in_repo_config),
            _ => None,
        });
    let top = git_top_level(tree, &inputs.top).unwrap_or(&inputs.top);
    let has_own = inputs.mode == Mode::Repository && has_in_repo_jobs(tree, &inputs.top);
    let own = || has_own.then(|| own(inputs, settings, files, config));
    let mut found = Vec::from_iter(inputs.others.in_repo.clone().or_else(own));
    for (repo, folder) in checkouts.iter().filter(|(repo, _)| config.is_some_and(|it| it.is_enabled_for(repo))) {
        if tree.destination(folder) != top && found.iter().all(|other| other.repo != *repo) {
            found.push(InRepoInput { repo: repo.clone(), folder: folder.clone(), found: Found::InCheckout });
        }
    }
    found
}

fn own(inputs: &Inputs, settings: &Settings, files: &[Arc<InputFile>], config: Option<&InRepoConfig>) -> InRepoInput {
    let guess = || match config {
        Some(config) => {
            let enabled = config.enabled.iter().filter(|(_, is_on)| **is_on == Some(true)).map(|(scope, _)| scope);
            only(enabled).filter(|scope| scope.contains('/')).cloned()
        }
        None => git::origin(&inputs.top),
    };
    let name = repository_name(settings, &inputs.top, files).or_else(guess);
    let repo = name.clone().filter(|name| config.is_none_or(|config| config.is_enabled_for(name)));
    InRepoInput { repo: repo.unwrap_or_default(), folder: inputs.top.clone(), found: Found::Here(name) }
}

impl Loader<'_> {
    pub(super) fn in_repo(&self, input: &InRepoInput) -> Vec<Arc<InputFile>> {
        if input.found != Found::InCheckout || !is_bare(self.tree, &input.folder) {
            return Loader { repo: &input.repo, ..*self }.in_repo_files(&input.folder);
        }
        match Revision::of_bare_clone(&input.folder) {
            Ok(tree) => {
                Loader { tree: &tree, repo: &input.repo, ..*self }.in_repo_files(&self.tree.destination(&input.folder))
            }
            Err(error) => vec![self.unreadable(&input.folder, Role::InRepo, &format!("{error:#}"))],
        }
    }

    /// Reads `.prow/` if there is one, else `.prow.yaml` if there is one.
    fn in_repo_files(&self, top: &Path) -> Vec<Arc<InputFile>> {
        let (folder, file) = (top.join(".prow"), top.join(".prow.yaml"));
        if self.tree.is_file(&folder) {
            return vec![self.unreadable(&folder, Role::InRepo, "Prow needs this to be a folder")];
        }
        if !self.tree.is_folder(&folder) {
            return Vec::from_iter(self.tree.exists(&file).then(|| self.file(&file, Role::InRepo)));
        }
        let mut listing = self.without_ignored(self.tree.walk(&folder, Skip::Nothing), top);
        listing.files.retain(|path| is_yaml(path));
        self.each(&listing, Role::InRepo)
    }
}
