//! `plimsoll checkconfig`

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Status;
use super::console::Console;
use super::locate::PathFlags;
use super::prow_flags::{OWNERS_PRESENCE, WarningFlags, say_skipped};
use crate::analysis::Analysis;
use crate::base::finding::Severity;
use crate::lint::{self, Options, Outcome, Scope};
use crate::output::findings::text;
use crate::output::printable;
use crate::project::load::cluster_status::{self, Status as ClusterStatus};
use crate::project::resolve::Project;

#[derive(clap::Args)]
#[command(args_override_self = true)]
#[command(after_help = "Flags take one dash or two. The GitHub, storage and cache flags are accepted but ignored.")]
pub struct Args {
    #[command(flatten)]
    warnings: WarningFlags,
    #[command(flatten)]
    paths: PathFlags,
    #[arg(hide = true)]
    surplus: Vec<OsString>,
}

/// Like Prow's tool, writes to standard error, and ends with 1 when flags are well-formed but make no sense.
pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let mut outcome = None;
    let status = verdict(args, console, &mut outcome).unwrap_or_else(|error| {
        console.say(&format!("error: {error:#}"));
        Status::Failed
    });
    outcome.as_ref().map_or(Ok(()), Outcome::ensure_complete)?;
    Ok(status)
}

fn verdict(args: &Args, console: &Console, outcome: &mut Option<Outcome>) -> Result<Status> {
    if let Some(word) = args.surplus.first() {
        console.say(&format!(
            "ignored `{}` and everything after it: parsing stops at the first non-flag argument",
            word.display()
        ));
    }
    let has_config = args.paths.config_path.as_ref().is_some_and(|path| !path.as_os_str().is_empty());
    ensure!(has_config, "--config-path is required");
    let options = args.warnings.options(Scope::Checkconfig)?;
    let project = args.paths.open_as_checkconfig()?;
    let outcome = outcome.insert(lint::run(&Analysis::new(&project), &options));
    let findings = lint::join_by_place(outcome.findings.clone());
    console.complain(&findings, &project.inputs.root);
    say_skipped(&options, console);
    say_unread(args, &project, &options, console);
    console.say(&text::tally(&findings));
    let needs_token = project.plugins.is_some() && options.warnings.has(OWNERS_PRESENCE);
    ensure!(
        !needs_token || args.warnings.has_github_token(),
        "checkconfig cannot run {OWNERS_PRESENCE} without --github-token-path: pass --exclude-warning={OWNERS_PRESENCE}"
    );
    Ok(Status::failed_if(outcome.is_refused() || (args.warnings.strict && outcome.has(Severity::Warning))))
}

/// Names the files that a user may take to have been checked.
fn say_unread(args: &Args, project: &Project, options: &Options, console: &Console) {
    let other_name = |path: &&PathBuf| path.is_file() && !path.ends_with(".prow.yaml");
    if let Some(path) = args.paths.prow_yaml_path.as_ref().filter(other_name) {
        console.say(&format!(
            "--prow-yaml-path only selects the folder: `.prow/` or `.prow.yaml` next to `{}` is read",
            path.display()
        ));
    }
    if !options.warnings.has("validate-cluster-field") {
        return;
    }
    let location = &project.config.plank.build_cluster_status_file;
    let cause = match cluster_status::read(&*project.tree, location) {
        ClusterStatus::Remote => "is in a bucket, and plimsoll opens no network connection",
        ClusterStatus::Missing => "has not been written",
        _ => return,
    };
    console.say(&format!("skipped the cluster names in validate-cluster-field: `{}` {cause}", printable(location)));
}
