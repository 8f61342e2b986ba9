//! Runs the commands that the README and the book show.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use crate::support::{BINARY, Repo, Run, project_path};

/// The lines of a page's shell blocks that call plimsoll.
fn commands(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap().replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).map(|line| line.replace("cargo run --release --", "plimsoll"));
    // What follows a pipe is another project's program.
    lines
        .filter(|line| line.starts_with("plimsoll "))
        .map(|line| line.split(" | ").next().unwrap().to_owned())
        .collect()
}

/// The example, in git, with this project's `examples/` beside it for the commands that name them.
fn repository_for(command: &str) -> Repo {
    if command.contains("examples/") {
        let repo = Repo::empty();
        repo.copy_in("examples", "examples");
        return repo;
    }
    let repo = Repo::copy_of("examples/acme").committed();
    repo.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]).expect_status(0);
    let status = r#"{"startTime": "2026-01-01T00:00:00Z", "state": "pending"}"#;
    let run = format!(r#"{{"spec": {{"job": "ci-widgets-soak", "type": "periodic"}}, "status": {status}}}"#);
    repo.write("runs.json", format!(r#"{{"items": [{run}]}}"#));
    if command.starts_with("plimsoll init") {
        fs::remove_file(repo.path("plimsoll.yaml")).unwrap();
    }
    repo
}

#[cfg(unix)]
#[test]
fn every_command_in_the_docs_works() {
    let book = fs::read_dir(project_path("book/src")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> =
        book.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([project_path("README.md")]).collect();
    let all: Vec<String> = pages.iter().flat_map(|page| commands(page)).collect();
    assert!(all.len() > 20, "{all:?}");
    let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let failure = |command: &String| {
        let repo = repository_for(command);
        let run = Run::of(Command::new("sh").args(["-c", command]).env("PATH", &path).current_dir(repo.root()));
        (run.status != i32::from(command.contains("examples/broken"))).then(|| format!("{command}\n{}", run.stderr))
    };
    let failures: Vec<String> = all.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_page_is_in_the_summary_and_every_link_leads_to_one() {
    let folder = project_path("book/src");
    let summary = fs::read_to_string(folder.join("SUMMARY.md")).unwrap();
    for entry in fs::read_dir(&folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if !name.ends_with(".md") {
            continue;
        }
        assert!(name == "SUMMARY.md" || summary.contains(&format!("({name})")), "{name} is not in the summary");
        let text = fs::read_to_string(folder.join(&name)).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| target.ends_with(".md") || target.ends_with(".png")) {
            assert!(target.contains("://") || folder.join(target).exists(), "{name} links to {target}");
        }
    }
}
