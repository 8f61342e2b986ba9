//! plimsoll replaces and removes only what it wrote, and reads a revision without writing anything.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::support::{BINARY, Repo, Run, periodic};

#[test]
fn what_format_1_wrote_is_still_ours() {
    let repo = Repo::copy_of("fixtures/formats/1");
    repo.run(&["check", "--strict"]).expect_status(0);
    assert_eq!(repo.run(&["generate"]).expect_status(0).stdout, "");
    repo.replace("templates/e2e.yaml", "release-1.2", "release-1.3");
    let changes = repo.run(&["generate"]).expect_status(0).stdout;
    assert!(changes.contains("removed jobs/generated/e2e-release-1-2.yaml"), "{changes}");
    repo.append("config.yaml", "# edited\n");
    repo.run(&["build", "--out=out"]).expect_status(0);
    assert!(repo.read("out/default/prow/config.yaml").contains("# edited"));
    assert!(
        ["out/report.json", "out/report.html"]
            .iter()
            .all(|name| repo.read(name).contains("written by `plimsoll build`"))
    );
    serde_json::from_str::<serde_json::Value>(&repo.read("out/report.json")).unwrap();
}

#[test]
fn a_copy_of_a_generated_file_is_the_users() {
    let repo = Repo::copy_of("fixtures/formats/1-joined");
    repo.copy_in("fixtures/formats/2", "");
    repo.write("jobs/mine.yaml", repo.read("jobs/e2e.yaml").replace("ci-e2e", "ci-mine"));
    assert_eq!(repo.run(&["generate"]).expect_status(0).stdout, "");
}

#[test]
fn a_page_that_speaks_of_plimsoll_is_not_replaced() {
    let repo = Repo::copy_of("examples/acme");
    repo.write("out/report.html", "<!doctype html>\n<html lang=\"en\">\nOur notes on plimsoll");
    repo.run(&["build", "--out=out"]).expect_status(2);
    assert!(repo.read("out/report.html").contains("Our notes") && !repo.path("out/default").exists());
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    let repo = Repo::copy_of("examples/acme");
    repo.run(&["build", "--out=out"]).expect_status(0);
    let path = repo.path("out/default/prow/config.yaml");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    repo.append("prow/config.yaml", "# edited\n");
    repo.run(&["build", "--out=out"]).expect_status(0);
    assert!(repo.read("out/default/prow/config.yaml").contains("# edited"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn out_cannot_reach_the_job_folder() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "")));
    symlink("jobs", repo.path("link")).unwrap();
    for out in ["link", "link/deeper", "absent/../link/deeper"] {
        assert!(repo.run(&["build", "--out", out]).expect_status(2).stderr.contains("job folder"), "{out}");
        repo.run(&["render", "--all", "--out", out]).expect_status(2);
    }
    fs::rename(repo.path("jobs"), repo.path("periodics")).unwrap();
    repo.replace("plimsoll.yaml", "jobs: jobs", "jobs: periodics");
    repo.run(&["render", "--all", "--out=."]).expect_status(2);
    assert_eq!(fs::read_dir(repo.path("periodics")).unwrap().count(), 1);
}

#[test]
fn runs_at_once_each_leave_a_whole_folder() {
    let jobs = |prefix: &str| (0..150).map(|number| periodic(&format!("{prefix}-{number}"), "")).collect::<String>();
    let repos = ["a", "b", "c", "d"].map(|prefix| Repo::with_jobs(&format!("periodics:\n{}", jobs(prefix))));
    let out = Repo::empty();
    let target = out.path("fresh");
    std::thread::scope(|scope| {
        for repo in &repos {
            scope.spawn(|| repo.run(&["render", "--all", "--out", target.to_str().unwrap()]).expect_status(0));
        }
    });
    let names = fs::read_dir(target.join("periodics")).unwrap().map(|entry| entry.unwrap().file_name());
    let prefixes: Vec<u8> = names.map(|name| name.as_encoded_bytes()[0]).collect();
    assert_eq!(prefixes, [prefixes[0]; 150]);
    assert_eq!(fs::read_dir(target).unwrap().count(), 1);
}

#[test]
fn a_revision_is_read_through_its_links_with_no_temporary_folder() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "colour: red")));
    fs::rename(repo.path("jobs"), repo.path("real")).unwrap();
    symlink("real", repo.path("jobs")).unwrap();
    let repo = repo.committed();
    repo.append("real/a.yaml", &periodic("two", ""));
    let run = |arguments: &[&str]| {
        Run::of(Command::new(BINARY).args(arguments).current_dir(repo.root()).env("TMPDIR", repo.path("absent")))
    };
    assert_eq!(run(&["diff", "HEAD", "--format=json"]).expect_status(0).json()["jobs"].as_array().unwrap().len(), 1);
    run(&["check", "--strict", "--since=HEAD"]).expect_status(0);
}
