//! Asking git, which is never allowed to fetch.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub const CANNOT_RUN: &str = "cannot run git";

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A partial clone would otherwise fetch what it lacks.
    command.arg("-C").arg(folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    // A hook inherits these, as paths from a folder that need not be `folder`.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command
}

pub fn output(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = command(folder, arguments).output().context(CANNOT_RUN)?;
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The `org/repo` at the end of the address of the remote `origin`.
pub fn origin(folder: &Path) -> Option<String> {
    let address = output(folder, &["config", "--get", "remote.origin.url"]).ok()?;
    let mut names = address.trim_end().trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
    let (repo, org) = (names.next()?, names.next()?);
    Some(format!("{org}/{repo}"))
}
