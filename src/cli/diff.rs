//! `plimsoll diff`

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Status;
use super::console::Console;
use super::locate::{PathFlags, is_loadable};
use crate::analysis::Analysis;
use crate::base::files::{Disk, Files, Recording, Revision};
use crate::base::finding::Finding;
use crate::lint::{self, Options, Outcome};
use crate::output::diff::{Diff, ListLengths, Version};
use crate::output::printable;
use crate::project::load::{Inputs, PROJECT_FILE, Start, Survey, project_file_below};
use crate::project::resolve::Project;

#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare the work tree with; `REV...` is where HEAD branched off from REV
    #[arg(value_name = "REV")]
    revision: String,
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// In text output, list every job and branch in each group
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    /// For a pull request comment
    Markdown,
    Json,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let (start, disk) = (args.paths.locate(args.dir.as_deref())?, Recording::of(Arc::new(Disk)));
    let after = ManuallyDrop::new(Project::open(disk.clone(), &start));
    let revision = Arc::new(Revision::new(&after.inputs.root, &args.revision)?);
    let history = Recording::of(revision.clone());
    let before = ManuallyDrop::new(match discovered_at_revision(args, &start)? {
        Some(start) => Project::open_after(history.clone(), &start, Some(&after)),
        None => after.reopen(history.clone()),
    });
    let (old, new, loading) = (Analysis::new(&before), Analysis::new(&after), Options::loading());
    // Prow also runs the jobs that get into its maps in other ways.
    let mounted = [old.as_mounted(), new.as_mounted()];
    // The rules also read files that have no effect.
    let (read_before, read_after) = (history.paths(), disk.paths());
    let outcome = lint::run(&new, &loading);
    if !is_loadable(&after, &outcome, console)? {
        return Ok(Status::Failed);
    }
    let (refused_before, refused_after) = (refusals(lint::run(&old, &loading)), refusals(outcome));
    let [old, new] = [(&old, &mounted[0]), (&new, &mounted[1])]
        .map(|(plain, mounted)| plain.of_same_plan(mounted.as_ref().unwrap_or(plain.project)));
    let unread_submodules = revision.unread_submodules().map(Path::to_owned).collect();
    let diff = Diff::new(
        &Version { analysis: &old, read: read_before, refusals: refused_before, unread_submodules },
        &Version { analysis: &new, read: read_after, refusals: refused_after, unread_submodules: Vec::new() },
    )?;
    revision.ensure_complete()?;
    match args.format {
        Format::Text => {
            console.print(diff.text(&args.revision, if args.all { ListLengths::WHOLE } else { ListLengths::SHORT }))?
        }
        Format::Markdown => console.print(diff.markdown(&args.revision))?,
        Format::Json => {
            for warning in &diff.warnings {
                console.say(&format!("warning: {}: {}", printable(&warning.subject), warning.problem.words()));
            }
            console.print_json(&diff)?
        }
    }
    Ok(Status::Fine)
}

fn refusals(outcome: Outcome) -> Vec<Finding> {
    outcome.findings.into_iter().filter(|finding| finding.refused_by_prow).collect()
}

/// If today's inputs were found by a search, the revision gets one too: a deleted file is not among today's.
fn discovered_at_revision(args: &Args, today: &Start) -> Result<Option<Start>> {
    let (Start::Paths(today), false) = (today, args.paths.names_files()?) else { return Ok(None) };
    let folder = Disk.real_path(args.dir.as_deref().unwrap_or(Path::new(".")))?;
    // Apart from the other, since a search also asks for files that a partial clone need not have.
    let revision = Revision::new(&today.root, &args.revision)?;
    let above = folder.ancestors().map(|folder| folder.join(PROJECT_FILE)).find(|file| revision.exists(file));
    if let Some(file) = above.or_else(|| project_file_below(&revision, &folder).ok()?) {
        return Ok(Some(Start::ProjectFile(file, today.others.clone())));
    }
    let search = |folder: &Path| {
        let mut instances = Survey::of(&revision, folder).instances();
        instances.retain(|layout| layout.config.is_some() || today.config.is_none());
        instances.pop().filter(|_| instances.is_empty())
    };
    let found = search(&folder).or_else(|| (folder != today.root).then(|| search(&today.root))?);
    let inputs = found.map(|layout| Inputs { others: today.others.clone(), ..layout.into_inputs(today.root.clone()) });
    Ok(inputs.map(|inputs| Start::Paths(Box::new(inputs))))
}
