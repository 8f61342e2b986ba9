//! The files of one commit of a clone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::Result;

use crate::base::git;
use crate::base::sorting::CollectMap;
use crate::syntax::go::glob::clean;

const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const MAX_LINK_HOPS: usize = 8;

pub struct Tree {
    folder: PathBuf,
    files: BTreeMap<String, File>,
}

struct File {
    id: String,
    is_link: bool,
    /// A link or a submodule, below which there may be anything.
    is_open: bool,
    text: OnceLock<Option<String>>,
}

impl Tree {
    pub(super) fn read(folder: &Path, commit: &str) -> Result<Self> {
        let listing = git::output(folder, &["ls-tree", "-r", "-z", commit])?;
        let files = listing.split_terminator('\0').filter_map(|entry| {
            let (details, path) = entry.split_once('\t')?;
            let [mode, _, id] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
            let is_open = [LINK, SUBMODULE].contains(&mode);
            Some((path.to_owned(), File { id: id.to_owned(), is_link: mode == LINK, is_open, text: OnceLock::new() }))
        });
        Ok(Self { folder: folder.to_owned(), files: files.collect_map() })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Whether it is certain that nothing is at this clean path.
    pub fn lacks(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let mut above = path.match_indices('/').filter_map(|(end, _)| self.files.get(&path[..end]));
        let is_folder = self.files.range(folder.clone()..).next().is_some_and(|(next, _)| next.starts_with(&folder));
        !(path == "."
            || path.starts_with("..")
            || self.files.contains_key(path)
            || is_folder
            || above.any(|file| file.is_open))
    }

    /// Through links. Nothing if the clone does not have it.
    pub fn text(&self, path: &str) -> Option<&str> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let file = self.files.get(&path)?;
            let text =
                file.text.get_or_init(|| git::output(&self.folder, &["cat-file", "blob", &file.id]).ok()).as_deref()?;
            if !file.is_link {
                return Some(text);
            }
            path = clean(&format!("{path}/../{text}"));
        }
        None
    }
}
