//! Bringing the folder of `build` or `render` up to date, without touching what others keep there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::base::files::{Disk, Files, Skip};
use crate::base::mark::{MARK_BYTES, Writer};
use crate::base::paths::{is_within, relative_path};
use crate::base::transaction::Transaction;
use crate::project::resolve::Project;

/// Texts by their paths, with `/`, below the folder.
pub type Contents = BTreeMap<String, String>;

/// What a folder should hold.
pub struct OutFolder {
    writer: Writer,
    pub(super) folder: PathBuf,
    contents: Contents,
}

/// How a folder differs from what it should hold.
pub struct Differences<'a> {
    pub outdated: Vec<&'a str>,
    pub obsolete: Vec<String>,
}

impl Differences<'_> {
    pub fn is_empty(&self) -> bool {
        self.outdated.is_empty() && self.obsolete.is_empty()
    }
}

impl OutFolder {
    /// Marks each of the `contents`. Fails if the folder or one of them would be in the job folder.
    pub fn new(writer: Writer, folder: &Path, project: &Project, mut contents: Contents) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        // From a folder that holds the whole repository, Prow is given only some files.
        let job_folder = project
            .inputs
            .jobs
            .as_ref()
            .filter(|jobs| project.inputs.config.is_some() || !is_within(&project.inputs.top, jobs));
        if let Some(jobs) = job_folder.map(|jobs| Disk.destination(jobs)) {
            let real = Disk.destination(&folder);
            ensure!(
                !is_within(&real, &jobs) && !contents.keys().any(|name| is_within(&real.join(name), &jobs)),
                "--out is inside the job folder, where Prow would read the manifests as jobs"
            );
        }
        contents.iter_mut().for_each(|(name, text)| *text = writer.mark(name, text));
        Ok(Self { writer, folder, contents })
    }

    pub fn differences(&self) -> Differences<'_> {
        let is_current = |name: &str, text: &str| {
            Disk.read_start(&self.folder.join(name), text.len() as u64 + 1).is_ok_and(|found| found == text.as_bytes())
        };
        let outdated = self.contents.iter().filter(|(name, text)| !is_current(name, text));
        let present = Disk.walk(&self.folder, Skip::CopiesAndGit).files;
        let present = present.iter().map(|path| relative_path(&self.folder, path));
        Differences {
            outdated: outdated.map(|(name, _)| name.as_str()).collect(),
            obsolete: present.filter(|name| !self.contents.contains_key(name) && self.is_ours(name)).collect(),
        }
    }

    /// Gives what it changed.
    pub fn update(&self) -> Result<Differences<'_>> {
        let transaction = Transaction::begin(&self.folder)?.pruning_folders();
        let differences = self.differences();
        for name in &differences.outdated {
            let path = self.folder.join(name);
            ensure!(
                !Disk.is_file(&path) || self.is_ours(name),
                "{} already exists, and `plimsoll {}` did not write it: move it, or choose another --out",
                path.display(),
                self.writer.command()
            );
        }
        let writes = differences.outdated.iter().map(|name| (Path::new(name), Some(self.contents[*name].as_bytes())));
        let changes: Vec<_> = writes.chain(differences.obsolete.iter().map(|name| (Path::new(name), None))).collect();
        transaction.commit(&changes).with_context(|| format!("{} is left as it was", self.folder.display()))?;
        Ok(differences)
    }

    fn is_ours(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        !Disk.is_link(&path) && Disk.read_start(&path, MARK_BYTES).is_ok_and(|start| self.writer.wrote(name, &start))
    }
}
