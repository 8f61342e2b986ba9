//! Changing several files of a folder, all or none.
//!
//! New contents are written aside first, so a full disk fails before anything is touched. Each file is then replaced
//! by a rename, so a killed process leaves every file whole, old or new, and the next run finishes the work.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

const STAGING_PREFIX: &str = ".plimsoll-staging-";

pub struct Transaction<'a> {
    folder: &'a Path,
    /// Paths below the folder, each with its new content or `None` for removal.
    changes: Vec<(PathBuf, Option<&'a [u8]>)>,
}

/// What has been done so far, to take it back.
#[derive(Default)]
struct Journal {
    created_folders: Vec<PathBuf>,
    /// Each changed file, and where its old content is kept if it had any.
    changed: Vec<(PathBuf, Option<PathBuf>)>,
}

impl<'a> Transaction<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, changes: Vec::new() }
    }

    pub fn write(&mut self, name: impl Into<PathBuf>, content: &'a [u8]) {
        self.changes.push((name.into(), Some(content)));
    }

    pub fn remove(&mut self, name: impl Into<PathBuf>) {
        self.changes.push((name.into(), None));
    }

    pub fn commit(self) -> Result<()> {
        self.changes.iter().try_for_each(|(name, _)| self.stays_inside(name))?;
        let mut journal = Journal::default();
        let result = journal.create_folder(self.folder).and_then(|()| self.apply(&mut journal));
        if result.is_err() {
            journal.created_folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        result
    }

    fn stays_inside(&self, name: &Path) -> Result<()> {
        ensure!(
            name.components().all(|step| matches!(step, Component::Normal(_))),
            "{} leaves the folder",
            name.display()
        );
        let mut steps = name.ancestors().filter(|step| !step.as_os_str().is_empty()).map(|step| self.folder.join(step));
        if let Some(link) = steps.find(|path| path.is_symlink()) {
            bail!("{} is a link, and plimsoll does not write through links", link.display());
        }
        let target = self.folder.join(name);
        ensure!(!target.exists() || target.is_file(), "{} is in the way, and is not a file", target.display());
        Ok(())
    }

    fn apply(&self, journal: &mut Journal) -> Result<()> {
        self.clear_abandoned_staging();
        if self.changes.is_empty() {
            return Ok(());
        }
        let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(self.folder);
        let staging = staging.with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let staged = |kind: &str, index: usize| staging.path().join(format!("{kind}{index}"));
        let cannot_write = |name: &Path| format!("cannot write {}", self.folder.join(name).display());
        for (index, (name, content)) in self.changes.iter().enumerate() {
            content
                .map_or(Ok(()), |content| fs::write(staged("new", index), content))
                .with_context(|| cannot_write(name))?;
        }
        for (index, (name, content)) in self.changes.iter().enumerate() {
            let replaced =
                journal.replace(&self.folder.join(name), content.map(|_| staged("new", index)), staged("old", index));
            if let Err(error) = replaced {
                journal.restore_files();
                return Err(error.context(cannot_write(name)));
            }
        }
        for (name, _) in self.changes.iter().filter(|(_, content)| content.is_none()) {
            let mut parents = name.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            // Only an empty folder can be removed this way.
            let _ = parents.try_for_each(|parent| fs::remove_dir(self.folder.join(parent)));
        }
        Ok(())
    }

    fn clear_abandoned_staging(&self) {
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

impl Journal {
    fn create_folder(&mut self, folder: &Path) -> Result<()> {
        let missing: Vec<&Path> =
            folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.is_dir()).collect();
        for path in missing.into_iter().rev() {
            fs::create_dir(path).with_context(|| format!("cannot create {}", path.display()))?;
            self.created_folders.push(path.to_owned());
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
        let mut transaction = Transaction::new(folder.path());
        transaction.write("kept", b"new");
        transaction.remove("removed");
        transaction.write("fresh/file", b"new");
        transaction.write("kept/below-a-file", b"new");
        assert!(transaction.commit().is_err());
        assert_eq!(fs::read_to_string(folder.path().join("kept")).unwrap(), "old");
        assert_eq!(fs::read_to_string(folder.path().join("removed")).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
