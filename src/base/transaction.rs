//! Changing several files of a folder, all or none.
//!
//! New contents are written aside first, so a full disk fails before anything is touched. Each file is then replaced
//! by a rename, so a killed process leaves every file whole, old or new, and the next run finishes the work.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub const STAGING_PREFIX: &str = ".plimsoll-staging-";

/// While it lives, no other plimsoll writes to its folder. Begin it before looking at what the folder holds.
pub struct Transaction {
    folder: PathBuf,
    /// Absent where a folder cannot be locked, as on Windows.
    lock: Option<File>,
    journal: Journal,
    prunes_folders: bool,
}

/// A path below the folder, with its new content or `None` for removal.
pub type FileChange<'a> = (&'a Path, Option<&'a [u8]>);

/// What has been done so far, to take it back.
#[derive(Default)]
struct Journal {
    created_folders: Vec<PathBuf>,
    /// Each changed file, and where its old content is kept if it had any.
    changed: Vec<(PathBuf, Option<PathBuf>)>,
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.journal.created_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

impl Transaction {
    /// Waits for any other that has the folder.
    pub fn begin(folder: &Path) -> Result<Self> {
        let mut begun = Self { folder: folder.into(), lock: None, journal: Journal::default(), prunes_folders: false };
        begun.journal.create_folder(folder)?;
        begun.lock = File::open(folder).ok().filter(|handle| handle.lock().is_ok());
        Ok(begun)
    }

    /// Also removes the folders that a removal leaves empty.
    pub fn pruning_folders(mut self) -> Self {
        self.prunes_folders = true;
        self
    }

    pub fn commit(mut self, changes: &[FileChange<'_>]) -> Result<()> {
        changes.iter().try_for_each(|(name, _)| self.stays_inside(name))?;
        self.apply(changes)?;
        self.journal.created_folders.clear();
        Ok(())
    }

    fn stays_inside(&self, name: &Path) -> Result<()> {
        ensure!(
            name.components().all(|step| matches!(step, Component::Normal(_))),
            "{} is outside the folder",
            name.display()
        );
        let mut steps = name.ancestors().filter(|step| !step.as_os_str().is_empty()).map(|step| self.folder.join(step));
        if let Some(link) = steps.find(|path| path.is_symlink()) {
            bail!("{} is a symlink, and plimsoll does not write through symlinks", link.display());
        }
        let target = self.folder.join(name);
        ensure!(!target.exists() || target.is_file(), "{} already exists, and is not a file", target.display());
        Ok(())
    }

    fn apply(&mut self, changes: &[FileChange<'_>]) -> Result<()> {
        self.clear_abandoned_staging();
        if changes.is_empty() {
            return Ok(());
        }
        let (folder, journal) = (&self.folder, &mut self.journal);
        let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder);
        let staging = staging.with_context(|| format!("cannot write to {}", folder.display()))?;
        let staged = |kind: &str, index: usize| staging.path().join(format!("{kind}{index}"));
        let cannot_write = |name: &Path| format!("cannot write {}", folder.join(name).display());
        for (index, (name, content)) in changes.iter().enumerate() {
            let Some(content) = content else { continue };
            stage(&staged("new", index), content, &folder.join(name)).with_context(|| cannot_write(name))?;
        }
        for (index, (name, content)) in changes.iter().enumerate() {
            let replaced =
                journal.replace(&folder.join(name), content.map(|_| staged("new", index)), staged("old", index));
            if let Err(error) = replaced {
                journal.restore_files();
                return Err(error.context(cannot_write(name)));
            }
        }
        for (name, _) in changes.iter().filter(|(_, content)| self.prunes_folders && content.is_none()) {
            let mut parents = name.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            // Only an empty folder can be removed this way.
            let _ = parents.try_for_each(|parent| fs::remove_dir(folder.join(parent)));
        }
        Ok(())
    }

    /// Without the lock, such a folder may be another run's.
    fn clear_abandoned_staging(&self) {
        if self.lock.is_none() {
            return;
        }
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// The new file gets the mode of the one that it replaces.
fn stage(path: &Path, content: &[u8], replaced: &Path) -> std::io::Result<()> {
    fs::write(path, content)?;
    fs::metadata(replaced).map_or(Ok(()), |old| fs::set_permissions(path, old.permissions()))
}

impl Journal {
    fn create_folder(&mut self, folder: &Path) -> Result<()> {
        let missing: Vec<&Path> =
            folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.is_dir()).collect();
        for path in missing.into_iter().rev() {
            match fs::create_dir(path) {
                Ok(()) => self.created_folders.push(path.to_owned()),
                // Another run has just made it.
                Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => {}
                Err(error) => return Err(error).with_context(|| format!("cannot create {}", path.display())),
            }
        }
        Ok(())
    }

    fn replace(&mut self, target: &Path, new: Option<PathBuf>, backup: PathBuf) -> Result<()> {
        let existed = target.exists();
        if existed {
            fs::copy(target, &backup)?;
        }
        match new {
            Some(new) => {
                self.create_folder(target.parent().unwrap_or(target))?;
                fs::rename(new, target)?;
            }
            None => fs::remove_file(target)?,
        }
        self.changed.push((target.to_owned(), existed.then_some(backup)));
        Ok(())
    }

    fn restore_files(&self) {
        for (target, backup) in self.changed.iter().rev() {
            let _ = backup.as_ref().map_or_else(|| fs::remove_file(target), |backup| fs::rename(backup, target));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_half_way_takes_everything_back() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("kept"), "old").unwrap();
        fs::write(folder.path().join("removed"), "old").unwrap();
        let new = Some(&b"new"[..]);
        let changes = [("kept", new), ("removed", None), ("fresh/file", new), ("kept/below-a-file", new)];
        let changes = changes.map(|(name, content)| (Path::new(name), content));
        assert!(Transaction::begin(folder.path()).unwrap().commit(&changes).is_err());
        assert_eq!(fs::read_to_string(folder.path().join("kept")).unwrap(), "old");
        assert_eq!(fs::read_to_string(folder.path().join("removed")).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
