//! The files of a git revision, copied to a temporary folder as they are asked for. The work tree is not touched.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::file::MAX_FILE_BYTES;
use super::inputs::Inputs;
use super::reader::{Reader, Role};
use super::{Loaded, from_inputs, from_project_file};
use crate::base::paths::relative_path;
use crate::project::model::Settings;
use crate::syntax::yaml::Coercion;

const LINK_MODE: &str = "120000";
const MAX_LINK_HOPS: usize = 8;

pub struct Snapshot {
    top_level: PathBuf,
    folder: TempDir,
    blobs: BTreeMap<PathBuf, Blob>,
    copied: BTreeSet<PathBuf>,
}

struct Blob {
    id: String,
    is_link: bool,
}

impl Snapshot {
    /// Of the repository that holds `folder`.
    pub fn new(folder: &Path, revision: &str) -> Result<Self> {
        let tree = format!("{revision}^{{tree}}");
        let found = git_output(folder, &["rev-parse", "--show-toplevel", "--verify", "--end-of-options", &tree]);
        let found = found.with_context(|| format!("cannot find the revision `{revision}` for {}", folder.display()))?;
        let (top_level, tree) = found.trim_end().rsplit_once('\n').context("git named no tree")?;
        let top_level = Path::new(top_level).canonicalize()?;
        let listing = git_output(&top_level, &["ls-tree", "-r", "-z", tree])?;
        let blobs = listing.split_terminator('\0').filter_map(|entry| {
            let (details, path) = entry.split_once('\t')?;
            let [mode, "blob", id] = details.split(' ').collect::<Vec<_>>()[..] else { return None };
            let is_plain = Path::new(path).components().all(|step| matches!(step, Component::Normal(_)));
            is_plain.then(|| (path.into(), Blob { id: id.to_owned(), is_link: mode == LINK_MODE }))
        });
        let folder = TempDir::with_prefix("plimsoll-").context("cannot make a temporary folder")?;
        Ok(Self { top_level, folder, blobs: blobs.collect(), copied: BTreeSet::new() })
    }

    /// The project as it was: by its project file of that time if it had one, else by today's paths.
    pub fn load(&mut self, current: &Inputs, project_file: Option<&Path>) -> Result<Loaded> {
        let mut inputs = current.clone();
        inputs.root = self.counterpart(&inputs.root);
        inputs.paths_mut().for_each(|path| *path = self.counterpart(path));
        if let Some(in_repo) = &mut inputs.in_repo {
            in_repo.folder = self.counterpart(&in_repo.folder);
            self.copy(
                [".prow", ".prow.yaml", ".prowignore"]
                    .map(|name| in_repo.folder.join(name))
                    .iter()
                    .map(PathBuf::as_path),
            )?;
        }
        let project_file = project_file.map(|path| self.counterpart(path));
        self.copy(project_file.as_deref())?;
        let Some(project_file) = project_file.filter(|path| path.exists()) else {
            self.copy(inputs.paths_mut().map(|path| path.as_path()))?;
            return Ok(from_inputs(inputs));
        };
        let settings: Settings = Reader::open(&inputs.root, &project_file, Role::Settings).decode_root(Coercion::On);
        let of_clusters = settings.clusters.iter().flatten().flat_map(|(_, cluster)| &cluster.manifests);
        let manifests: Vec<PathBuf> =
            settings.manifests.iter().chain(of_clusters).map(|path| inputs.root.join(path)).collect();
        let mut named = Inputs::from_settings(&inputs.root, &settings);
        self.copy(named.paths_mut().map(|path| path.as_path()).chain(manifests.iter().map(PathBuf::as_path)))?;
        Ok(from_project_file(&project_file, inputs.in_repo))
    }

    /// Where a path of the work tree is in the snapshot. A path outside the repository stays as it is.
    fn counterpart(&self, path: &Path) -> PathBuf {
        let inside = relative_path(&self.top_level, path);
        if Path::new(&inside).starts_with("..") { path.to_owned() } else { self.folder.path().join(inside) }
    }

    /// Makes these files or folders of the snapshot exist, if the revision has them.
    pub fn copy<'a>(&mut self, paths: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        let mut wanted = Vec::new();
        for path in paths {
            let start = PathBuf::from(relative_path(self.folder.path(), path));
            let start = if start == Path::new(".") { PathBuf::new() } else { start };
            let below = self.blobs.range(start.clone()..).take_while(|(path, _)| path.starts_with(&start));
            for (path, _) in below.filter(|(path, _)| self.copied.insert(PathBuf::clone(path))) {
                wanted.push(path.clone());
            }
        }
        let mut ids = Vec::new();
        for path in &wanted {
            ids.extend(self.follow_links(path)?.map(|id| (id, self.folder.path().join(path))));
        }
        if ids.is_empty() { Ok(()) } else { self.write_blobs(&ids) }
    }

    /// No link is made in the snapshot, so none can lead out of it. A link to a file becomes a copy.
    fn follow_links(&self, path: &Path) -> Result<Option<&str>> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let Some(blob) = self.blobs.get(&path) else { break };
            if !blob.is_link {
                return Ok(Some(&blob.id));
            }
            let target = git_output(&self.top_level, &["cat-file", "blob", &blob.id])?;
            path = relative_path(&self.top_level, &self.top_level.join(&path).with_file_name(target)).into();
        }
        Ok(None)
    }

    fn write_blobs(&self, blobs: &[(&str, PathBuf)]) -> Result<()> {
        let mut requests = tempfile::tempfile_in(self.folder.path())?;
        requests.write_all(blobs.iter().flat_map(|(id, _)| [*id, "\n"]).collect::<String>().as_bytes())?;
        requests.rewind()?;
        let mut command = git(&self.top_level, &["cat-file", "--batch", "--buffer"]);
        let mut child =
            command.stdin(requests).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().context(NEEDS_GIT)?;
        let mut answers = BufReader::with_capacity(1 << 16, child.stdout.take().context("git has no output")?);
        let written = blobs.iter().try_for_each(|(_, path)| write_blob(&mut answers, path));
        drop(answers);
        child.wait()?;
        written
    }
}

fn write_blob(answers: &mut impl BufRead, path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default().display();
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
        bail!("git does not have the old {name}: fetch it first");
    };
    // One byte over the limit is enough for the loader to refuse the file.
    let kept = size.min(MAX_FILE_BYTES + 1);
    let mut content = Vec::with_capacity(kept as usize);
    answers.take(kept).read_to_end(&mut content)?;
    let skipped = std::io::copy(&mut answers.take(size - kept + 1), &mut std::io::sink())?;
    ensure!(content.len() as u64 + skipped == size + 1, "git stopped in the middle of {name}");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, content).with_context(|| format!("cannot write a temporary copy of {name}"))
}

const NEEDS_GIT: &str = "cannot run git";

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A partial clone would otherwise fetch what it lacks.
    command.arg("-C").arg(folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    command
}

fn git_output(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = git(folder, arguments).output().context(NEEDS_GIT)?;
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
