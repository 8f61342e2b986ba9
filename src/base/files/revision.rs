//! The files of a git revision, under the paths that they have in the work tree. Nothing is written anywhere.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, bail};

use super::{Disk, FileKind, Files, Skip, Walk};
use crate::base::git;
use crate::base::paths::{normalized, relative_path};

const LINK_MODE: &str = "120000";
const MAX_LINK_HOPS: usize = 40;
const MAX_LINK_BYTES: u64 = 4096;

/// What is outside the repository has no history, and is read from the disk.
pub struct Revision {
    top_level: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
    objects: Mutex<ObjectReader>,
    /// The first file that the revision lists and git could not give.
    lost: OnceLock<String>,
}

struct Blob {
    id: String,
    is_link: bool,
}

impl Revision {
    /// Of the repository that holds `folder`.
    pub fn new(folder: &Path, revision: &str) -> Result<Self> {
        let tree = format!("{revision}^{{tree}}");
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
        let listing = git::output(&top_level, &["ls-tree", "-r", "-z", tree])?;
        let blobs = listing.split_terminator('\0').filter_map(|entry| {
            let (details, path) = entry.split_once('\t')?;
            let [mode, "blob", id] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((top_level.join(path), Blob { id: id.to_owned(), is_link: mode == LINK_MODE }))
        });
        let (blobs, objects) = (blobs.collect(), Mutex::new(ObjectReader::start(&top_level)?));
        Ok(Self { top_level, blobs, objects, lost: OnceLock::new() })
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
        let read = self.objects.lock().unwrap_or_else(PoisonError::into_inner).read(&blob.id, limit);
        read.inspect_err(|_| _ = self.lost.set(relative_path(&self.top_level, path)))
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
        let exists = if self.holds(&real) { self.below(&real).next().is_some() } else { Disk.exists(&real) };
        if exists { Ok(real) } else { Err(ErrorKind::NotFound.into()) }
    }

    fn walk(&self, path: &Path, skip: Skip) -> Walk {
        let real = match self.real_path(path) {
            Ok(real) if !self.holds(&real) => return Disk.walk(path, skip),
            Ok(real) if self.blobs.contains_key(&real) => return Walk { files: vec![path.into()], errors: Vec::new() },
            Ok(real) => real,
            Err(error) => return Walk { files: Vec::new(), errors: vec![(path.into(), error.kind().to_string())] },
        };
        let ways = self.below(&real).filter_map(|file| file.strip_prefix(&real).ok());
        let wanted = ways.filter(|way| !way.iter().any(|name| skip.skips(name)));
        Walk { files: wanted.map(|way| path.join(way)).collect(), errors: Vec::new() }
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

/// One `git cat-file`, which answers for every file.
struct ObjectReader {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(top_level: &Path) -> Result<Self> {
        let mut command = git::command(top_level, &["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().context(git::CANNOT_RUN)?;
        let answers = BufReader::with_capacity(1 << 16, process.stdout.take().context("git returned no output")?);
        Ok(Self { process, answers })
    }

    fn read(&mut self, id: &str, limit: u64) -> io::Result<Vec<u8>> {
        self.process.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: u64 =
            header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or(ErrorKind::NotFound)?;
        let mut content = vec![0; size.min(limit) as usize];
        self.answers.read_exact(&mut content)?;
        // A line break follows the content.
        io::copy(&mut (&mut self.answers).take(size - content.len() as u64 + 1), &mut io::sink())?;
        Ok(content)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // Waiting closes its input, on which it ends.
        let _ = self.process.wait();
    }
}
