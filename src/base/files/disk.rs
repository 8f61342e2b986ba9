//! The files of this machine.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use walkdir::{DirEntry, WalkDir};

use super::{FileKind, Files, MAX_FILE_BYTES, Skip, Walk, within_limit};
use crate::base::paths::is_yaml;

pub const NOT_A_FILE: &str = "it is a pipe or a device, not a file";

pub struct Disk;

impl Files for Disk {
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let metadata = fs::metadata(path)?;
        // Opening a pipe waits for a writer, possibly forever. One from the shell has a writer.
        let is_from_shell =
            || ["/dev/stdin", "/dev/null", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it));
        if !metadata.is_file() && !metadata.is_dir() && !is_from_shell() {
            return Err(io::Error::other(NOT_A_FILE));
        }
        read_at_most(File::open(path)?, metadata.len(), limit)
    }

    fn read_plain(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        within_limit(read_at_most(file, length, MAX_FILE_BYTES + 1)?)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(match fs::metadata(path)? {
            found if found.is_file() => FileKind::File,
            found if found.is_dir() => FileKind::Folder,
            _ => FileKind::Other,
        })
    }

    fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        if matches!(skip, Skip::Uninteresting(_)) {
            return walk_as_git_would(path, skip);
        }
        let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !skip.skips(entry.file_name());
        let mut walk = Walk { has_no_links: true, ..Walk::default() };
        for entry in WalkDir::new(path)
            .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
            .into_iter()
            .filter_entry(is_wanted)
        {
            walk.has_no_links &= entry.as_ref().is_ok_and(|entry| !entry.path_is_symlink());
            match entry {
                Ok(entry) if entry.file_type().is_file() => walk.files.push(entry.into_path()),
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => match (self.kind(entry.path()).ok(), entry.depth()) {
                    (Some(FileKind::Folder), 0) => {}
                    (Some(FileKind::Other), 1..) if !is_yaml(entry.path()) => {}
                    (Some(FileKind::Other), 1..) => walk.errors.push((entry.into_path(), NOT_A_FILE.to_owned())),
                    _ => walk.files.push(entry.into_path()),
                },
                Err(error) => {
                    let cause = error.io_error().map_or_else(|| error.to_string(), |cause| cause.kind().to_string());
                    walk.errors.push((error.path().unwrap_or(path).to_owned(), cause));
                }
            }
        }
        walk
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name();
        entries.into_iter().flatten().map(DirEntry::into_path).collect()
    }

    fn is_on_disk(&self, _: &Path) -> bool {
        true
    }
}

fn read_at_most(file: File, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(expected.min(limit) as usize + 1)?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn walk_as_git_would(folder: &Path, skip: Skip) -> Walk {
    let mut builder = WalkBuilder::new(folder);
    builder.sort_by_file_name(Ord::cmp).filter_entry(move |entry| !skip.skips(entry.file_name()));
    let entries = builder.build().flatten().filter(|entry| !entry.file_type().is_some_and(|kind| kind.is_dir()));
    Walk { files: entries.map(ignore::DirEntry::into_path).collect(), ..Walk::default() }
}
