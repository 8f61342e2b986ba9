//! The one way to read files, wherever they are kept. Paths are absolute.

mod disk;
mod overlay;
mod recording;
mod revision;
mod text;
mod watched;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fault::Fault;
use super::paths::normalized;
use super::source::{Source, Span};
use super::transaction::STAGING_PREFIX;

pub use disk::Disk;
pub use overlay::Overlay;
pub use recording::Recording;
pub use revision::Revision;
pub use text::{Gzip, decode, encode_like};
pub use watched::Watched;

/// The limit on an input's size, before and after gzip.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub trait Files: Send + Sync {
    /// At most the first `limit` bytes of a file.
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// Of what a link leads to.
    fn kind(&self, path: &Path) -> io::Result<FileKind>;

    fn is_link(&self, path: &Path) -> bool;

    /// With every link resolved.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf>;

    /// All below a folder in the order in which Prow lists it, or else the one file at `path`.
    fn walk(&self, path: &Path, skip: Skip) -> Walk;

    /// What is directly in a folder, in order.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// Whether a library that opens `path` itself, as SQLite does, gets this very file.
    fn is_on_disk(&self, path: &Path) -> bool;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        within_limit(self.read_start(path, MAX_FILE_BYTES + 1)?)
    }

    /// For what a walk has just listed as a file that is not a link.
    fn read_plain(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path)
    }

    /// Reads a file only to see whether it is an input.
    fn glance(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read(path)
    }

    /// The text of a file that is printed as `name`.
    fn read_source(&self, path: &Path, name: &str, gzip: Gzip) -> Result<Arc<Source>, Fault> {
        decode(name, self.read(path).map_err(|error| Fault::unreadable(Span::of_file(name), name, error))?, gzip)
    }

    fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_ok()
    }

    fn is_file(&self, path: &Path) -> bool {
        self.kind(path).is_ok_and(|kind| kind == FileKind::File)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.kind(path).is_ok_and(|kind| kind == FileKind::Folder)
    }

    /// Where a path that need not exist yet would really be.
    fn destination(&self, path: &Path) -> PathBuf {
        path.components().fold(PathBuf::new(), |so_far, step| {
            let next = normalized(&so_far.join(step));
            self.real_path(&next).unwrap_or(next)
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    File,
    Folder,
    /// A pipe or a device.
    Other,
}

/// What a walk leaves out.
#[derive(Clone, Copy, PartialEq)]
pub enum Skip {
    Nothing,
    /// The second copy that a mounted ConfigMap keeps of its files, under names that start with `..`.
    Copies,
    /// Those copies, and `.git`.
    CopiesAndGit,
    /// What is hidden, what git ignores, and folders of these names.
    Uninteresting(&'static [&'static str]),
}

impl Skip {
    fn skips(self, name: &OsStr) -> bool {
        let bytes = name.as_encoded_bytes();
        bytes.starts_with(STAGING_PREFIX.as_bytes())
            || match self {
                Self::Nothing => false,
                Self::Copies => bytes.starts_with(b".."),
                Self::CopiesAndGit => bytes.starts_with(b"..") || name == ".git",
                Self::Uninteresting(names) => bytes.starts_with(b".") || names.iter().any(|it| name == *it),
            }
    }
}

#[derive(Clone, Default)]
pub struct Walk {
    /// Links are among them. Links to folders are not followed.
    pub files: Vec<PathBuf>,
    /// What could not be listed, and why.
    pub errors: Vec<(PathBuf, String)>,
    /// Whether it is known that none of the files is a link.
    pub has_no_links: bool,
}

fn within_limit(bytes: Vec<u8>) -> io::Result<Vec<u8>> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = format!("it is larger than plimsoll's limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
    }
    Ok(bytes)
}
