//! Listing a folder in the order in which Prow does.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::base::paths::is_yaml;

#[derive(Clone, Copy, PartialEq)]
pub enum Ignore {
    Nothing,
    GitFolder,
    /// The others all skip the copies in a mounted ConfigMap.
    NotEvenCopies,
}

#[derive(Default)]
pub struct Walk {
    /// Links to files are among them. Links to folders are not followed.
    pub files: Vec<PathBuf>,
    /// What could not be listed, and why.
    pub errors: Vec<(PathBuf, String)>,
}

pub fn walk(folder: &Path, ignore: Ignore) -> Walk {
    let mut builder = WalkBuilder::new(folder);
    // A mounted ConfigMap keeps a second copy of its files under names that start with `..`.
    builder.standard_filters(false).sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let name = entry.file_name().as_encoded_bytes();
        ignore == Ignore::NotEvenCopies
            || !(name.starts_with(b"..") || (ignore == Ignore::GitFolder && name == b".git"))
    });
    let mut walk = Walk::default();
    for entry in builder.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {}
            Ok(entry) if entry.depth() > 0 && is_endless(&entry) => {
                if is_yaml(entry.path()) {
                    walk.errors.push((entry.into_path(), "it is a pipe or a device, not a file".to_owned()));
                }
            }
            Ok(entry) => walk.files.push(entry.into_path()),
            Err(error) => walk.errors.push(located(folder, &error)),
        }
    }
    walk
}

/// Opening a pipe waits for a writer, possibly for ever.
fn is_endless(entry: &ignore::DirEntry) -> bool {
    !entry.file_type().is_some_and(|kind| kind.is_file())
        && entry.path().metadata().is_ok_and(|target| !target.is_file() && !target.is_dir())
}

fn located(folder: &Path, error: &ignore::Error) -> (PathBuf, String) {
    match error {
        ignore::Error::WithPath { path, err } => located(path, err),
        ignore::Error::WithDepth { err, .. } => located(folder, err),
        ignore::Error::Io(cause) => (folder.to_owned(), cause.kind().to_string()),
        other => (folder.to_owned(), other.to_string()),
    }
}
