//! Files that remember which of them were read.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::{FileKind, Files, Skip, Walk};
use crate::base::paths::normalized;

pub struct Recording {
    files: Arc<dyn Files>,
    read: Mutex<BTreeSet<PathBuf>>,
}

impl Recording {
    pub fn of(files: Arc<dyn Files>) -> Arc<Self> {
        Arc::new(Self { files, read: Mutex::default() })
    }

    /// Every path so far, whether or not it could be read.
    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Files for Recording {
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).insert(normalized(path));
        self.files.read_start(path, limit)
    }

    fn glance(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.glance(path)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.files.kind(path)
    }

    fn is_link(&self, path: &Path) -> bool {
        self.files.is_link(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.real_path(path)
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        self.files.walk(path, skip)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.files.list(folder)
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.files.is_on_disk(path)
    }
}
