//! Which files of the job folder and the supplemental folders Prow loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::discover::job_files_by_content;
use super::inputs::{Mode, Supplemental};
use super::prowignore::Prowignore;
use super::{InputFile, Loader, Role};
use crate::base::files::{Skip, Walk};
use crate::base::paths::is_yaml;
use crate::syntax::yaml::PROJECT_ALIASED_NODES;

impl Loader<'_> {
    /// The job files, and the other files that Prow skips because of their names.
    ///
    /// A folder `is_mixed` if it cannot be what Prow is given, since it holds the config or the whole repository.
    pub(super) fn job_path(&self, path: &Path, is_mixed: bool) -> (Vec<Arc<InputFile>>, Vec<PathBuf>) {
        if !self.tree.is_folder(path) {
            return (self.unwrapped(self.file(path, Role::Jobs)), Vec::new());
        }
        let (listing, unloaded) = if is_mixed && self.mode != Mode::Checkconfig {
            let mut listing = self.without_ignored(self.tree.walk(path, Skip::CopiesAndGit), path);
            let wanted = FxHashSet::from_iter(job_files_by_content(self.tree, path));
            listing.files.retain(|file| wanted.contains(file));
            (listing, Vec::new())
        } else {
            let mut listing = self.without_ignored(self.tree.walk(path, Skip::Copies), path);
            let unloaded = listing.files.extract_if(.., |path| !is_yaml(path)).collect();
            (listing, unloaded)
        };
        (self.each(&listing, Role::Jobs).into_iter().flat_map(|file| self.unwrapped(file)).collect(), unloaded)
    }

    pub(super) fn supplements(&self, input: &Supplemental, role: Role) -> Vec<Arc<InputFile>> {
        let of_folder = |folder: &PathBuf| {
            let mut listing = self.tree.walk(folder, Skip::Copies);
            listing.files.retain(|path| path.as_os_str().as_encoded_bytes().ends_with(input.suffix.as_bytes()));
            self.each(&listing, role)
        };
        input.folders.iter().flat_map(of_folder).collect()
    }

    pub(super) fn each(&self, listing: &Walk, role: Role) -> Vec<Arc<InputFile>> {
        // Files differ widely in size, so each is a task of its own.
        let paths = listing.files.par_iter().with_max_len(1);
        let mut read: Vec<_> = paths.map(|path| self.file_unless_inflated(path, role)).collect();
        let mut total = 0;
        for (file, path) in read.iter_mut().zip(&listing.files) {
            let excess = file.as_ref().map_or_else(|started| started.alias_excess(), |file| file.root.alias_excess());
            total += excess;
            if excess > 0 && total > PROJECT_ALIASED_NODES {
                let cause = format!(
                    "with it, the aliases in this folder's files stand for over {PROJECT_ALIASED_NODES} keys and values, \
                    which is plimsoll's limit. Use presets for what many jobs share"
                );
                *file = Ok(self.unreadable(path, role, &cause));
            }
        }
        let finished = read.into_par_iter().map(|file| file.unwrap_or_else(|started| Arc::new(started.finish())));
        let mut files: Vec<_> = finished.collect();
        files.extend(listing.errors.iter().map(|(path, cause)| self.unreadable(path, role, cause)));
        files
    }

    /// Applies the `.prowignore` of `top`, and those in the listing.
    pub(super) fn without_ignored(&self, mut listing: Walk, top: &Path) -> Walk {
        let outermost = top.join(Prowignore::FILE_NAME);
        let candidates = listing.files.iter().filter(|path| **path != outermost).chain([&outermost]);
        let ignored = Prowignore::among(self.tree, candidates);
        listing.files.retain(|path| !ignored.hides(path));
        let crash = |path| (path, "Prow crashes on a pattern that is only `/`".to_owned());
        listing.errors.extend(ignored.fatal.into_iter().map(crash));
        listing
    }
}
