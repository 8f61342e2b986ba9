//! `plimsoll server`

use std::io;

use anyhow::Result;

use super::Status;
use super::locate::PathFlags;
use crate::project::load::projects_for;
use crate::server::{Finder, serve};

#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this, and it is the only transport
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    paths: PathFlags,
}

pub fn run(args: &Args) -> Result<Status> {
    super::process::fit_threads_to_address_space();
    let names_in_repo = args.paths.prow_yaml_repo_name.is_some() || args.paths.prow_yaml_path.is_some();
    let finder: Finder = if args.paths.names_files()? || names_in_repo {
        let start = args.paths.locate(None)?;
        Box::new(move |_, _| vec![start.clone()])
    } else {
        Box::new(projects_for)
    };
    // The protocol asks for a failure if the editor leaves without a shutdown.
    Ok(Status::failed_if(!serve(io::stdin(), io::stdout(), finder)?))
}
