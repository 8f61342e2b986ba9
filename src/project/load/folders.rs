//! Which files of the job folder, the supplemental folders and a repository's own config Prow loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::inputs::{InRepoInput, Supplemental};
use super::prowignore::Prowignore;
use super::{InputFile, Loader, Role};
use crate::base::files::{Skip, Walk};
use crate::base::paths::is_yaml;

impl Loader<'_> {
    /// The job files, and the other files that Prow skips because of their names.
    pub(super) fn job_path(&self, path: &Path) -> (Vec<Arc<InputFile>>, Vec<PathBuf>) {
        if !self.tree.is_folder(path) {
            return (vec![self.file(path, Role::Jobs)], Vec::new());
        }
        let mut listing = self.without_ignored(self.tree.walk(path, Skip::Copies), path);
        let unloaded = listing.files.extract_if(.., |path| !is_yaml(path)).collect();
        (self.each(&listing, Role::Jobs), unloaded)
    }

    pub(super) fn supplements(&self, input: &Supplemental, role: Role) -> Vec<Arc<InputFile>> {
        let of_folder = |folder: &PathBuf| {
            let mut listing = self.tree.walk(folder, Skip::Copies);
            listing.files.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(input.suffix.as_bytes()));
            self.each(&listing, role)
        };
        input.folders.iter().flat_map(of_folder).collect()
    }

    /// Reads `.prow/` if there is one, else `.prow.yaml` if there is one.
    pub(super) fn in_repo(&self, in_repo: &InRepoInput) -> Vec<Arc<InputFile>> {
        let (folder, file) = (in_repo.folder.join(".prow"), in_repo.folder.join(".prow.yaml"));
        if self.tree.is_file(&folder) {
            return vec![self.unreadable(&folder, Role::InRepo, "Prow needs this to be a folder")];
        }
        if !self.tree.is_folder(&folder) {
            return Vec::from_iter(self.tree.exists(&file).then(|| self.file(&file, Role::InRepo)));
        }
        let mut listing = self.without_ignored(self.tree.walk(&folder, Skip::Nothing), &in_repo.folder);
        listing.files.retain(|path| is_yaml(path));
        self.each(&listing, Role::InRepo)
    }

    fn each(&self, listing: &Walk, role: Role) -> Vec<Arc<InputFile>> {
        // Files differ widely in size, so each is a task of its own.
        let mut files: Vec<_> = listing.files.par_iter().with_max_len(1).map(|path| self.file(path, role)).collect();
        files.extend(listing.errors.iter().map(|(path, cause)| self.unreadable(path, role, cause)));
        files
    }

    /// Applies the `.prowignore` of `top`, and those in the listing.
    fn without_ignored(&self, mut listing: Walk, top: &Path) -> Walk {
        let outermost = top.join(Prowignore::FILE_NAME);
        let candidates = listing.files.iter().filter(|path| **path != outermost).chain([&outermost]);
        let ignored = Prowignore::among(self.tree, candidates);
        listing.files.retain(|path| !ignored.hides(path));
        let crash = |path| (path, "Prow crashes on a pattern that is only `/`".to_owned());
        listing.errors.extend(ignored.fatal.into_iter().map(crash));
        listing
    }
}
