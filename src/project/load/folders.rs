//! Which files of the job folder and the supplemental folders Prow loads.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::discover::job_files_by_content;
use super::inputs::{Mode, Supplemental};
use super::prowignore::Prowignore;
use super::{InputFile, Loader, Role};
use crate::base::files::{Skip, Walk};
use crate::base::parallel;
use crate::base::paths::is_yaml;
use crate::syntax::yaml::PROJECT_ALIASED_NODES;

/// For work that is far less than reading them.
const FILES_PER_TASK: usize = 128;

#[derive(Default)]
pub(super) struct JobPath {
    pub files: Vec<Arc<InputFile>>,
    /// The other files, which Prow skips because of their names.
    pub unloaded: Vec<PathBuf>,
    /// All that is in the folder, if it is one.
    pub listing: Option<Arc<Walk>>,
}

impl Loader<'_> {
    /// A folder `is_mixed` if it cannot be what Prow is given, since it holds the config or the whole repository.
    pub(super) fn job_path(&self, path: &Path, is_mixed: bool) -> JobPath {
        if !self.tree.is_folder(path) {
            return JobPath { files: self.unwrapped(self.file(path, Role::Jobs)), ..JobPath::default() };
        }
        let goes_by_content = is_mixed && self.mode != Mode::Checkconfig;
        let all = self.tree.walk(path, if goes_by_content { Skip::CopiesAndGit } else { Skip::Copies });
        let (mut listing, mut unloaded) = (self.without_ignored(all.clone(), path), Vec::new());
        if goes_by_content {
            let wanted = FxHashSet::from_iter(job_files_by_content(self.tree, path));
            listing.files.retain(|file| wanted.contains(file));
        } else {
            unloaded.extend(listing.files.extract_if(.., |path| !is_yaml(path)));
        }
        let unwrapped =
            |files: &[Arc<InputFile>]| files.iter().cloned().flat_map(|file| self.unwrapped(file)).collect();
        let files = parallel::flat_map_runs(&self.each(&listing, Role::Jobs), FILES_PER_TASK, unwrapped);
        JobPath { files, unloaded, listing: Some(Arc::new(all)) }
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
        let bytes = |path| if listing.has_no_links { self.tree.read_plain(path) } else { self.tree.read(path) };
        let mut read = parallel::map(&listing.files, |path| self.file_unless_inflated(path, role, bytes(path)));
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
        let mut files = parallel::into_map(read, |file| file.unwrap_or_else(|started| Arc::new(started.finish())));
        files.extend(listing.errors.iter().map(|(path, cause)| self.unreadable(path, role, cause)));
        files
    }

    /// Applies the `.prowignore` of `top`, and those in the listing.
    pub(super) fn without_ignored(&self, mut listing: Walk, top: &Path) -> Walk {
        let outermost = top.join(Prowignore::FILE_NAME);
        let may_be_one =
            |path: &&PathBuf| path.as_os_str().as_encoded_bytes().ends_with(Prowignore::FILE_NAME.as_bytes());
        let candidates = listing.files.iter().filter(may_be_one).filter(|path| **path != outermost).chain([&outermost]);
        let ignored = Prowignore::among(self.tree, candidates);
        listing.files.retain(|path| !ignored.hides(path));
        let crash = |path| (path, "Prow crashes on a pattern that is only `/`".to_owned());
        listing.errors.extend(ignored.fatal.into_iter().map(crash));
        listing
    }
}
