//! `plimsoll inputs`

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Status;
use super::console::{Console, paths};
use super::locate::PathFlags;
use crate::analysis::Analysis;
use crate::analysis::coverage::{files_read, gaps};
use crate::base::paths::relative_path;
use crate::base::words::{counted, some_of};
use crate::output::{Paths, table};
use crate::project::resolve::Project;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// List every file
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    paths: PathFlags,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let project = args.paths.open(args.dir.as_deref())?;
    console.print(describe(&project, args.all))?;
    Ok(Status::Fine)
}

pub fn describe(project: &Project, lists_all: bool) -> String {
    let paths = paths(&project.inputs.root);
    let named = |path: &PathBuf| relative_path(&project.inputs.root, path);
    let mut read = files_read(&Analysis::new(project));
    let broken = project.files.iter().chain(&project.manifest_files).filter(|file| !file.is_whole());
    read.push(("could not be read in full", broken.map(|file| file.name.clone()).collect()));
    read.push(("left out, though like job files", project.inputs.left_out.iter().map(named).collect()));
    let mut rows = Vec::new();
    for (role, files) in read {
        let cells = if lists_all || files.len() < 3 {
            Vec::from_iter(files.iter().map(|file| paths.show(file).into_owned()))
        } else {
            vec![summary(&files, &paths)]
        };
        rows.extend(cells.into_iter().map(|cell| [role.to_owned(), cell]));
    }
    if !project.checkouts.is_empty() {
        rows.push(["checkouts".to_owned(), some_of(&Vec::from_iter(project.checkouts.keys()))]);
    }
    let idle = Vec::from_iter(gaps(project).into_iter().map(|gap| [gap.lacking.to_owned(), gap.idle.to_owned()]));
    let idle = if idle.is_empty() {
        "No check lacks its input.\n".to_owned()
    } else {
        table(["WITHOUT", "THIS IS NOT CHECKED"], idle)
    };
    format!(
        "{}\n{}, {}.\n\n{idle}",
        table(["READ AS", "FILES"], rows),
        counted(project.all_jobs().count(), "job"),
        counted(project.presets.len(), "preset")
    )
}

fn summary(files: &[String], paths: &Paths) -> String {
    let folder =
        Path::new(&files[0]).ancestors().find(|folder| files.iter().all(|file| Path::new(file).starts_with(folder)));
    let folder = folder.map(Path::to_string_lossy).filter(|folder| !folder.is_empty());
    format!("{} in {}/", counted(files.len(), "file"), paths.show(folder.as_deref().unwrap_or(".")))
}

/// For the end of a run, which must not look as if it had checked these.
pub fn say_left_out(root: &Path, files: &[PathBuf], console: &Console) {
    let names = Vec::from_iter(files.iter().map(|path| relative_path(root, path)));
    if !names.is_empty() {
        console.say(&format!("note: not checked, because outside the job folder: {}", some_of(&names)));
    }
}
