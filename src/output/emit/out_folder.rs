//! Bringing the folder of `build` or `render` up to date, without touching what others keep there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::base::mark::has_mark;
use crate::base::paths::relative_path;
use crate::base::transaction::Transaction;
use crate::project::load::{Ignore, walk};

/// Contents by path, with `/`, below the folder.
pub type Files = BTreeMap<String, String>;

/// How a folder differs from what it should hold.
pub struct OutFolder<'a> {
    command: &'static str,
    folder: PathBuf,
    pub outdated: Vec<(&'a str, &'a str)>,
    pub obsolete: Vec<String>,
}

impl<'a> OutFolder<'a> {
    pub fn compare(command: &'static str, folder: &Path, files: &'a Files) -> Self {
        let is_current = |name: &str, content: &str| {
            let path = folder.join(name);
            path.is_file() && fs::read(path).is_ok_and(|found| found == content.as_bytes())
        };
        let outdated = files.iter().map(|(name, content)| (name.as_str(), content.as_str()));
        let present = if folder.is_dir() { walk(folder, Ignore::GitFolder).files } else { Vec::new() };
        let present = present.iter().map(|path| relative_path(folder, path));
        Self {
            command,
            folder: folder.to_owned(),
            outdated: outdated.filter(|(name, content)| !is_current(name, content)).collect(),
            obsolete: present.filter(|name| !files.contains_key(name) && has_mark(command, folder, name)).collect(),
        }
    }

    pub fn is_current(&self) -> bool {
        self.outdated.is_empty() && self.obsolete.is_empty()
    }

    pub fn update(&self) -> Result<()> {
        for (name, _) in &self.outdated {
            let path = self.folder.join(name);
            if path.is_file() && !has_mark(self.command, &self.folder, name) && !is_report(&path, name) {
                bail!(
                    "{} is in the way, and `plimsoll {}` did not write it: move it, or choose another --out",
                    path.display(),
                    self.command
                );
            }
        }
        let mut transaction = Transaction::new(&self.folder);
        self.outdated.iter().for_each(|(name, content)| transaction.write(name, content.as_bytes()));
        self.obsolete.iter().for_each(|name| transaction.remove(name));
        transaction.commit().with_context(|| format!("{} is left as it was", self.folder.display()))
    }
}

/// The reports have no room for a comment, and are only ever replaced, not removed.
fn is_report(path: &Path, name: &str) -> bool {
    let telltale = match name {
        "report.json" => "\"nodes\"",
        "report.html" => "plimsoll",
        _ => return false,
    };
    fs::read_to_string(path).is_ok_and(|text| text.contains(telltale))
}
