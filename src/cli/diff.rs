//! `plimsoll diff`

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::Status;
use super::console::Console;
use super::locate::PathFlags;
use crate::analysis::Analysis;
use crate::base::files::Revision;
use crate::output::diff::{Diff, ListLengths};

#[derive(clap::Args)]
pub struct Args {
    /// The git revision to compare the work tree with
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
    let Some(after) = args.paths.open_loadable(args.dir.as_deref(), console)? else { return Ok(Status::Failed) };
    let revision = Arc::new(Revision::new(&after.inputs.root, &args.revision)?);
    let before = ManuallyDrop::new(after.reopen(revision.clone()));
    let (old, new) = (Analysis::new(&before), Analysis::new(&after));
    // Prow also runs the jobs that get into its maps in other ways.
    let mounted = [old.as_mounted(), new.as_mounted()];
    let [old, new] = [(&old, &mounted[0]), (&new, &mounted[1])]
        .map(|(plain, mounted)| plain.of_same_plan(mounted.as_ref().unwrap_or(plain.project)));
    let diff = Diff::new(&old, &new)?;
    revision.ensure_complete()?;
    for file in before.files.iter().filter(|file| !file.is_whole()) {
        console.say(&format!(
            "warning: {} cannot be read at {}, so what it defines shows as new",
            file.name, args.revision
        ));
    }
    match args.format {
        Format::Text => {
            console.print(diff.text(&args.revision, if args.all { ListLengths::WHOLE } else { ListLengths::SHORT }))?
        }
        Format::Markdown => console.print(diff.markdown(&args.revision))?,
        Format::Json => console.print_json(&diff)?,
    }
    Ok(Status::Fine)
}
