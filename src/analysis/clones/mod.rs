//! The repositories under test, as their clones have them. Only git is asked, so a bare clone will do.

mod makefile;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

pub use makefile::lacks_target;
pub use tree::Tree;

use crate::base::files::{Disk, Files};
use crate::base::git;
use crate::base::sorting::CollectMap;
use crate::project::load::is_bare;
use crate::project::resolve::Project;

/// Each clone is read when it is first asked for.
pub struct Clones<'a> {
    read: BTreeMap<String, (&'a PathBuf, OnceLock<Result<Repository>>)>,
}

impl<'a> Clones<'a> {
    pub fn new(project: &'a Project) -> Self {
        let read = project.checkouts.iter().map(|(name, folder)| (name.to_lowercase(), (folder, OnceLock::new())));
        Self { read: read.collect_map() }
    }

    /// Nothing for a repository with no clone. GitHub takes a name in any case.
    pub fn get(&self, name: &str) -> Option<&Result<Repository>> {
        let (folder, read) = self.read.get(&name.to_lowercase())?;
        Some(read.get_or_init(|| Repository::read(folder)))
    }

    pub fn usable(&self, name: &str) -> Option<&Repository> {
        self.get(name)?.as_ref().ok()
    }
}

pub struct Repository {
    pub folder: PathBuf,
    /// The day of its newest commit, as `YYYY-MM-DD`.
    pub date: String,
    /// The most recently changed first.
    pub branches: Vec<Ref>,
    pub tags: Vec<Ref>,
    /// False for a clone of one branch, as CI systems make them.
    pub has_all_branches: bool,
}

pub struct Ref {
    pub name: String,
    commit: String,
    tree: OnceLock<Option<Tree>>,
}

impl Repository {
    fn read(folder: &Path) -> Result<Self> {
        let is_bare = is_bare(&Disk, folder);
        // Otherwise git would answer for some repository above the folder.
        ensure!(is_bare || Disk.exists(&folder.join(".git")), "it is not a git repository");
        let format = "--format=%(refname) %(objectname) %(committerdate:short)";
        let listing = git::output(
            folder,
            &["for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes", "refs/tags"],
        )?;
        let (mut branches, mut tags, mut date, mut seen) = (Vec::new(), Vec::new(), "", FxHashSet::default());
        for line in listing.lines() {
            let [full_name, commit, day] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
            let new = |name: &str| Ref { name: name.to_owned(), commit: commit.to_owned(), tree: OnceLock::new() };
            let remote = full_name.strip_prefix("refs/remotes/").and_then(|rest| Some(rest.split_once('/')?.1));
            match full_name.strip_prefix("refs/heads/").or(remote) {
                Some(name) if name != "HEAD" && seen.insert(name) => branches.push(new(name)),
                Some(_) => {}
                None => tags.extend(full_name.strip_prefix("refs/tags/").map(new)),
            }
            date = date.max(day);
        }
        ensure!(!branches.is_empty(), "it has no branch");
        let refspecs = git::output(folder, &["config", "--get-regexp", r"^remote\..*\.fetch$"]).unwrap_or_default();
        let has = |name: &str| Disk.exists(&folder.join(if is_bare { "" } else { ".git" }).join(name));
        let has_all_branches = match refspecs.is_empty() {
            false => refspecs.contains('*'),
            // Prow's clonerefs fetches one branch into a repository with no remote.
            true => branches.len() > 1 || !(has("shallow") || has("FETCH_HEAD")),
        };
        Ok(Self { folder: folder.to_owned(), date: date.to_owned(), branches, tags, has_all_branches })
    }

    pub fn find(&self, name: &str) -> Option<&Ref> {
        self.branches.iter().chain(&self.tags).find(|known| known.name == name)
    }

    /// Nothing if the clone lacks it, as a partial one may.
    pub fn tree<'r>(&self, of: &'r Ref) -> Option<&'r Tree> {
        of.tree.get_or_init(|| Tree::read(&self.folder, &of.commit).ok()).as_ref()
    }
}
