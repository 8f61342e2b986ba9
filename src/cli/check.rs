//! `plimsoll check`

use std::io;
use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::console::{Console, paths};
use super::inputs::PathFlags;
use super::prow_flags::{WarningFlags, say_skipped};
use crate::diagnostic::Severity;
use crate::output::{counted, json, text};
use crate::rules::{self, Scope};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    warnings: WarningFlags,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    Text,
    /// One line for each finding
    Short,
    Json,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let options = args.warnings.options(Scope::Everything)?;
    let project = args.paths.open(args.dir.as_deref())?;
    say_skipped(&options, console);
    let mut outcome = rules::run(&project, &options);
    outcome.diagnostics.retain(|diagnostic| args.notes || diagnostic.severity > Severity::Note);

    let (found, paths) = (&outcome.diagnostics, paths(&project.inputs.root));
    match args.format {
        Format::Text => console.print(text::full(found, &paths, console.colors(&io::stdout())))?,
        Format::Short => console.print(text::short(found, &paths))?,
        Format::Json => console.print_json(&json::Findings::new(found))?,
    }
    if matches!(args.format, Format::Text | Format::Short) {
        let (jobs, files) =
            (counted(project.jobs.len() + project.broken_jobs.len(), "job"), counted(project.files.len(), "file"));
        console.say(&format!("checked {jobs} in {files}: {}", text::tally(found)));
    }
    Ok(Status::failed_if(outcome.has(Severity::Error) || (args.warnings.strict && outcome.has(Severity::Warning))))
}
