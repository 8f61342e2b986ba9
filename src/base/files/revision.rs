//! The files of a git revision, under the paths that they have in the work tree. Nothing is written anywhere.

mod objects;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};

use super::{Disk, FileKind, Files, Skip, Walk};
use crate::base::git;
use crate::base::paths::{normalized, relative_path};
use objects::Objects;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
const MAX_LINK_HOPS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

/// What is outside the repository has no history, and is read from the disk.
pub struct Revision {
    top_level: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
    /// Those whose files are not among `blobs`.
    closed_submodules: Vec<Submodule>,
    /// The first file that the revision lists and git could not give.
    lost: OnceLock<String>,
}

struct Blob {
    id: String,
    is_link: bool,
    objects: Arc<Objects>,
}

struct Submodule {
    folder: PathBuf,
    /// It is not checked out, and git's index names the same commit.
    is_unchanged: bool,
    was_needed: OnceLock<()>,
}

impl Revision {
    /// Of the repository that holds `folder`. `REV...` is the merge base of REV and `HEAD`.
    pub fn new(folder: &Path, revision: &str) -> Result<Self> {
        let tree = format!("{}^{{tree}}", one_commit(folder, revision)?);
        let found = git::output(folder, &["rev-parse", "--show-toplevel", "--verify", "--end-of-options", &tree]);
        let found = found.with_context(|| format!("cannot find the revision `{revision}` for {}", folder.display()))?;
        let (top_level, tree) = found.trim_end().rsplit_once('\n').context("git returned no tree")?;
        Self::of_tree(Disk.real_path(Path::new(top_level))?, tree)
    }

    /// The files of a bare clone's `HEAD`, as if they were checked out in its folder.
    pub fn of_bare_clone(folder: &Path) -> Result<Self> {
        Self::of_tree(Disk.real_path(folder)?, "HEAD")
    }

    fn of_tree(top_level: PathBuf, tree: &str) -> Result<Self> {
        let (blobs, closed_submodules, lost) = Default::default();
        let mut revision = Self { top_level: top_level.clone(), blobs, closed_submodules, lost };
        revision.add_tree(&top_level, tree)?;
        Ok(revision)
    }

    /// That of the repository, or of a submodule that is checked out at `top`.
    fn add_tree(&mut self, top: &Path, tree: &str) -> Result<()> {
        let (listing, objects) = (git::output(top, &["ls-tree", "-r", "-z", tree])?, Arc::new(Objects::of(top)));
        let mut submodules: BTreeMap<&str, [Option<&str>; 2]> = BTreeMap::new();
        for ([mode, _, id], path) in entries(&listing) {
            if mode == SUBMODULE_MODE {
                submodules.entry(path).or_default()[0] = Some(id);
            } else {
                let blob = Blob { id: id.to_owned(), is_link: mode == LINK_MODE, objects: Arc::clone(&objects) };
                self.blobs.insert(top.join(path), blob);
            }
        }
        let index = match Disk.exists(&top.join(".gitmodules")) {
            true => git::output(top, &["-c", "core.fsmonitor=false", "ls-files", "--stage", "-z"])?,
            false => String::new(),
        };
        for ([_, id, _], path) in entries(&index).filter(|([mode, ..], _)| *mode == SUBMODULE_MODE) {
            submodules.entry(path).or_default()[1] = Some(id);
        }
        for (path, [then, now]) in submodules {
            let folder = top.join(path);
            let is_checked_out = Disk.exists(&folder.join(".git"));
            if !is_checked_out || then.is_some_and(|commit| self.add_tree(&folder, commit).is_err()) {
                let is_unchanged = !is_checked_out && then == now;
                self.closed_submodules.push(Submodule { folder, is_unchanged, was_needed: OnceLock::new() });
            }
        }
        Ok(())
    }

    /// The submodules that were looked into and may have changed, but whose commits are not here to compare.
    pub fn unread_submodules(&self) -> impl Iterator<Item = &Path> {
        let unread = self.closed_submodules.iter().filter(|it| !it.is_unchanged && it.was_needed.get().is_some());
        unread.map(|submodule| submodule.folder.as_path())
    }

    fn need_submodules(&self, is_needed: impl Fn(&Path) -> bool) {
        self.closed_submodules.iter().filter(|it| is_needed(&it.folder)).for_each(|it| _ = it.was_needed.set(()));
    }

    /// Fails if some file that was asked for is missing from the clone, so that nothing is concluded from its absence.
    pub fn ensure_complete(&self) -> Result<()> {
        match self.lost.get() {
            Some(name) => bail!("git does not have the old {name}: fetch it first"),
            None => Ok(()),
        }
    }

    fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.top_level)
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.blobs.range(folder.to_owned()..).map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
    }

    fn content(&self, path: &Path, blob: &Blob, limit: u64) -> io::Result<Vec<u8>> {
        blob.objects.read(&blob.id, limit).inspect_err(|_| _ = self.lost.set(relative_path(&self.top_level, path)))
    }

    /// Follows links, whether or not anything is at their end.
    fn resolve(&self, path: &Path, hops: &mut usize) -> io::Result<PathBuf> {
        path.components().try_fold(PathBuf::new(), |folder, step| {
            let next = normalized(&folder.join(step));
            match self.blobs.get(&next) {
                Some(blob) if blob.is_link => {
                    *hops += 1;
                    if *hops > MAX_LINK_HOPS {
                        return Err(io::Error::other("its symlinks form a loop"));
                    }
                    let target = self.content(&next, blob, MAX_LINK_BYTES)?;
                    self.resolve(&folder.join(&*String::from_utf8_lossy(&target)), hops)
                }
                _ if self.holds(&next) || self.top_level.starts_with(&next) => Ok(next),
                // A link on the disk may lead into the repository.
                _ => Ok(Disk.real_path(&next).unwrap_or(next)),
            }
        })
    }
}

fn one_commit(folder: &Path, revision: &str) -> Result<String> {
    let Some(branch) = revision.strip_suffix("...") else {
        // A search of commit messages may have any text.
        let is_range = revision.contains("..") && !revision.contains([':', '{']);
        ensure!(
            !is_range,
            "`{revision}` is a range, but the other side is always the work tree: use `REV` or `REV...`"
        );
        return Ok(revision.to_owned());
    };
    git::output(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{branch}^{{commit}}")])
        .with_context(|| format!("cannot find the revision `{branch}` for {}", folder.display()))?;
    let base = git::output(folder, &["merge-base", "--end-of-options", branch, "HEAD"]).ok();
    let base = base.with_context(|| {
        format!("`{branch}` and HEAD have no common ancestor: in a shallow clone, fetch more history first")
    })?;
    Ok(base.trim_end().to_owned())
}

/// The three words and the path of each entry, as `ls-tree` and `ls-files --stage` print them.
fn entries(listing: &str) -> impl Iterator<Item = ([&str; 3], &str)> {
    listing.split_terminator('\0').filter_map(|entry| {
        let (details, path) = entry.split_once('\t')?;
        Some((Vec::from_iter(details.split(' ')).try_into().ok()?, path))
    })
}

impl Files for Revision {
    fn read_start(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let real = self.real_path(path)?;
        match self.blobs.get(&real) {
            Some(blob) => self.content(&real, blob, limit),
            None if self.holds(&real) => Err(ErrorKind::IsADirectory.into()),
            None => Disk.read_start(path, limit),
        }
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match self.real_path(path)? {
            real if self.blobs.contains_key(&real) => Ok(FileKind::File),
            real if self.holds(&real) => Ok(FileKind::Folder),
            real => Disk.kind(&real),
        }
    }

    fn is_link(&self, path: &Path) -> bool {
        let path = normalized(path);
        if self.holds(&path) { self.blobs.get(&path).is_some_and(|blob| blob.is_link) } else { Disk.is_link(&path) }
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let real = self.resolve(path, &mut 0)?;
        self.need_submodules(|folder| real.starts_with(folder));
        let has_submodule = || self.closed_submodules.iter().any(|submodule| submodule.folder.starts_with(&real));
        let exists =
            if self.holds(&real) { self.below(&real).next().is_some() || has_submodule() } else { Disk.exists(&real) };
        if exists { Ok(real) } else { Err(ErrorKind::NotFound.into()) }
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        let real = match self.real_path(path) {
            Ok(real) if !self.holds(&real) => return Disk.walk(path, skip),
            Ok(real) if self.blobs.contains_key(&real) => return Walk { files: vec![path.into()], ..Walk::default() },
            Ok(real) => real,
            Err(error) => return Walk { errors: vec![(path.into(), error.kind().to_string())], ..Walk::default() },
        };
        self.need_submodules(|folder| folder.starts_with(&real));
        let ways = self.below(&real).filter_map(|file| file.strip_prefix(&real).ok());
        let wanted = ways.filter(|way| !way.iter().any(|name| skip.skips(name)));
        Walk { files: wanted.map(|way| path.join(way)).collect(), ..Walk::default() }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let folder = normalized(folder);
        if !self.holds(&folder) {
            return Disk.list(&folder);
        }
        let names = self.below(&folder).filter_map(|file| file.strip_prefix(&folder).ok()?.iter().next());
        let mut found: Vec<PathBuf> = names.map(|name| folder.join(name)).collect();
        found.dedup();
        found
    }

    fn is_on_disk(&self, path: &Path) -> bool {
        self.read(path).is_ok_and(|then| Disk.read(path).is_ok_and(|now| then == now))
    }
}
