//! The disk, with a record of what was asked of it, so that a later change to any answer can be noticed.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::{Disk, FileKind, Files, Skip, Walk};

#[derive(Default)]
pub struct Watched(Mutex<Answers>);

#[derive(Clone, Default)]
struct Answers {
    stamps: FxHashMap<PathBuf, Stamp>,
    /// Without a [`Skip`], the listing of one folder.
    listings: Vec<(PathBuf, Option<Skip>, Vec<PathBuf>)>,
}

#[derive(Clone, PartialEq)]
enum Stamp {
    Absent,
    /// Its own times change with every file in it, also with those that do not matter.
    Folder,
    File {
        length: u64,
        modified: Option<SystemTime>,
        changed: (i64, i64),
    },
}

impl Stamp {
    fn of(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => Self::Folder,
            Ok(found) => Self::File { length: found.len(), modified: found.modified().ok(), changed: changed(&found) },
            Err(_) => Self::Absent,
        }
    }
}

/// Unlike the time of modification, `cp -p` and its like cannot set this back.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> (i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn changed(_: &Metadata) -> (i64, i64) {
    (0, 0)
}

impl Watched {
    pub fn has_changed(&self) -> bool {
        // Other threads go on reading meanwhile.
        let answers = self.answers().clone();
        let now =
            |path: &Path, skip: &Option<Skip>| skip.map_or_else(|| Disk.list(path), |it| Disk.walk(path, it).files);
        answers.stamps.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
            || answers.listings.iter().any(|(path, skip, files)| now(path, skip) != *files)
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Before the file is looked at, so that a change in between counts as a change.
    fn stamp(&self, path: &Path) {
        if !self.answers().stamps.contains_key(path) {
            let stamp = Stamp::of(path);
            self.answers().stamps.entry(path.to_owned()).or_insert(stamp);
        }
    }

    fn keep_listing(&self, folder: &Path, skip: Option<Skip>, files: &[PathBuf]) {
        let listings = &mut self.answers().listings;
        if !listings.iter().any(|(known, how, _)| known == folder && *how == skip) {
            listings.push((folder.to_owned(), skip, files.to_vec()));
        }
    }
}

impl Files for Watched {
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        // What can be read only once cannot be watched, and standard input carries a server's messages.
        if self.kind(path)? == FileKind::Other {
            return Err(io::Error::other(super::disk::NOT_A_FILE));
        }
        Disk.read_start(path, limit)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.stamp(path);
        Disk.kind(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        Disk.is_link(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.stamp(path);
        Disk.real_path(path)
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        let walk = Disk.walk(path, skip);
        self.keep_listing(path, Some(skip), &walk.files);
        walk
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let files = Disk.list(folder);
        self.keep_listing(folder, None, &files);
        files
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_to_what_was_asked_counts() {
        let changes = |name: &str| {
            let folder = tempfile::tempdir().unwrap();
            let (disk, path) = (Watched::default(), |name: &str| folder.path().join(name));
            fs::create_dir(path("jobs")).unwrap();
            fs::write(path("read"), "a").unwrap();
            disk.read(&path("read")).unwrap();
            assert!(disk.walk(&path("jobs"), Skip::Copies).files.is_empty() && !disk.exists(&path("absent")));
            assert!(disk.is_folder(folder.path()) && !disk.has_changed());
            fs::write(path(name), "ab").unwrap();
            disk.has_changed()
        };
        assert_eq!(
            ["read", "absent", "jobs/new", "jobs/..copy", "other"].map(changes),
            [true, true, true, false, false]
        );
    }
}
