//! `plimsoll checkconfig`

use anyhow::{Result, ensure};

use super::Status;
use super::console::Console;
use super::inputs::PathFlags;
use super::prow_flags::WarningFlags;
use crate::diagnostic::Severity;
use crate::output::text;
use crate::rules::{self, Scope};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    #[command(flatten)]
    warnings: WarningFlags,
    #[command(flatten)]
    paths: PathFlags,
}

/// Like Prow's tool, writes to standard error, and ends with 1 when flags are well-formed but make no sense.
pub fn run(args: &Args, console: &Console) -> Result<Status> {
    Ok(verdict(args, console).unwrap_or_else(|error| {
        console.say(&format!("error: {error:#}"));
        Status::Failed
    }))
}

fn verdict(args: &Args, console: &Console) -> Result<Status> {
    let has_config = args.paths.config_path.as_ref().is_some_and(|path| !path.as_os_str().is_empty());
    ensure!(has_config, "--config-path is required");
    let options = args.warnings.options(Scope::Checkconfig)?;
    let project = args.paths.open(None)?;
    let outcome = rules::run(&project, &options);
    console.complain(&outcome.diagnostics, &project.inputs.root);
    console.say(&text::tally(&outcome.diagnostics));
    Ok(Status::failed_if(outcome.refused || (args.warnings.strict && outcome.has(Severity::Warning))))
}
