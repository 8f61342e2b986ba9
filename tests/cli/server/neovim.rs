//! The server under a real Neovim, set up as the book says.

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Repo, Run, project_path};

#[test]
#[ignore = "needs nvim 0.11 or later"]
fn a_finding_appears_and_is_fixed_and_a_preset_completes_and_opens() {
    let (repo, home) = (Repo::copy_of("examples/acme"), Repo::empty());
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "-l"]).arg(project_path("tests/cli/server/neovim.lua"));
    nvim.arg(project_path("examples/editors/neovim.lua")).current_dir(repo.root()).env("PATH", path);
    let run = Run::of(nvim.env("XDG_STATE_HOME", home.root())).expect_status(0);
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("ok: ")).count(), 6, "{run:?}");
    assert!(repo.read(super::JOBS).contains("      preset-go-cache: \"true\"\n      preset-registry-push: \"true\"\n"));
}
