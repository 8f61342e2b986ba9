//! Other files, with some of them replaced: an editor's unsaved text, or fixes that are being tried.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{FileKind, Files, Skip, Walk};
use crate::base::sorting::{CollectMap, Sort};

pub struct Overlay {
    below: Arc<dyn Files>,
    /// By real path, so that a file is replaced under each of its names.
    contents: BTreeMap<PathBuf, Arc<[u8]>>,
}

impl Overlay {
    /// The files need not exist below.
    pub fn new(below: Arc<dyn Files>, contents: BTreeMap<PathBuf, Arc<[u8]>>) -> Self {
        let contents = contents.into_iter().map(|(path, bytes)| (below.destination(&path), bytes)).collect_map();
        Self { below, contents }
    }

    fn content(&self, path: &Path) -> Option<&[u8]> {
        // Resolving a path is slow, and only a link can have another name than its file.
        let may_be_replaced =
            self.contents.keys().any(|it| it.file_name() == path.file_name()) || self.below.is_link(path);
        may_be_replaced.then(|| self.contents.get(&self.below.destination(path)))?.map(Arc::as_ref)
    }

    /// The way from `folder` to each file in it that exists only here.
    fn added_in(&self, folder: &Path) -> Vec<&Path> {
        let added = Vec::from_iter(self.contents.keys().filter(|path| !self.below.exists(path)));
        if added.is_empty() {
            return Vec::new();
        }
        let folder = self.below.destination(folder);
        added.into_iter().filter_map(|path| path.strip_prefix(&folder).ok()).collect()
    }
}

impl Files for Overlay {
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.content(path) {
            Some(bytes) => Ok(bytes[..limit.min(bytes.len() as u64) as usize].to_vec()),
            None => self.below.read_start(path, limit),
        }
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.below.kind(path).or_else(|error| match self.added_in(path).first() {
            Some(rest) if rest.as_os_str().is_empty() => Ok(FileKind::File),
            Some(_) => Ok(FileKind::Folder),
            None => Err(error),
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        self.below.is_link(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.below.real_path(path).or_else(|_| self.kind(path).map(|_| self.below.destination(path)))
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        let added = self.added_in(path);
        if added.is_empty() {
            return self.below.walk(path, skip);
        }
        let mut walk = if self.below.exists(path) { self.below.walk(path, skip) } else { Walk::default() };
        let wanted = added.into_iter().filter(|rest| !rest.iter().any(|name| skip.skips(name)));
        walk.files.extend(wanted.map(|rest| path.iter().chain(rest).collect()));
        walk.files.sort_with(Ord::cmp);
        // A buffer may be reached through a link to a folder.
        walk.has_no_links = false;
        walk
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut listed = self.below.list(folder);
        listed.extend(self.added_in(folder).into_iter().filter_map(|rest| Some(folder.join(rest.iter().next()?))));
        listed.sort_with(Ord::cmp);
        listed.dedup();
        listed
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.content(path).is_none() && self.below.is_on_disk(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Disk;

    #[test]
    fn replaced_and_added_files_are_seen_in_their_order() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["a.yaml", "z.yaml"] {
            std::fs::write(path(name), "saved").unwrap();
        }
        let contents = ["a.yaml", "new/b.yaml"].map(|name| (path(name), Arc::from(&b"typed"[..])));
        let overlay = Overlay::new(Arc::new(Disk), contents.into());
        let files = overlay.walk(folder.path(), Skip::Nothing).files;
        assert_eq!(files, ["a.yaml", "new/b.yaml", "z.yaml"].map(path));
        assert_eq!(Vec::from_iter(files.iter().map(|it| overlay.read(it).unwrap())), [b"typed", b"typed", b"saved"]);
        assert!(overlay.is_folder(&path("new")) && overlay.is_file(&files[1]) && !overlay.exists(&path("other")));
        assert_eq!(overlay.list(folder.path()), ["a.yaml", "new", "z.yaml"].map(path));
    }
}
