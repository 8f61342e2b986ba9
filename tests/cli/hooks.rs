//! The hooks, under the real `pre-commit`.

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Repo, Run, project_path};

const JOBS: &str = "jobs/widgets/widgets.yaml";

struct Workplace {
    repo: Repo,
    cache: Repo,
    path: String,
}

impl Workplace {
    fn new(path: String) -> Self {
        Self { repo: Repo::copy_of("examples/acme").committed(), cache: Repo::empty(), path }
    }

    fn run(&self, script: &str) -> Run {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(self.repo.root())
            .env("PATH", &self.path)
            .env("PRE_COMMIT_HOME", self.cache.root());
        // The hook's build of plimsoll then finds its dependencies compiled.
        Run::of(shell.env("CARGO_TARGET_DIR", project_path("target")))
    }

    fn commit(&self) -> Run {
        self.run("git add . && git -c user.name=test -c user.email=test@example.com commit -m Change")
    }
}

#[test]
#[ignore = "needs pre-commit"]
fn three_commands_and_then_only_a_new_mistake_fails_the_commit() {
    let work =
        Workplace::new(format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap()));
    work.repo.replace(JOBS, "    always_run: true\n", "    always_run: true\n    old_mistake: 1\n");
    work.run("rm plimsoll.yaml; plimsoll init --hook; plimsoll check --write-baseline; pre-commit install")
        .expect_status(0);
    work.commit().expect_status(0);
    work.repo.replace(JOBS, "    always_run: true\n", "    always_run: true\n    new_mistake: 1\n");
    let refused = work.commit().expect_status(1).stderr;
    assert!(refused.contains(&format!("{JOBS}:13:5")) && !refused.contains("`old_mistake`"), "{refused}");
}

/// A path on which nothing can be compiled with Rust.
fn path_without_cargo() -> String {
    let path = std::env::var("PATH").unwrap();
    let folders = std::env::split_paths(&path).filter(|folder| !folder.join("cargo").exists());
    std::env::join_paths(folders).unwrap().into_string().unwrap()
}

#[test]
#[ignore = "needs pre-commit, and a wheel in PLIMSOLL_WHEEL"]
fn the_wheel_installs_and_runs_as_a_hook_without_rust() {
    let wheel = std::env::var("PLIMSOLL_WHEEL").unwrap();
    let (work, environment) = (Workplace::new(path_without_cargo()), Repo::empty());
    work.run("command -v cargo || command -v plimsoll || exit 9").expect_status(9);
    let folder = environment.root().display().to_string();
    work.run(&format!("python3 -m venv '{folder}'; '{folder}/bin/pip' install --no-index '{wheel}'")).expect_status(0);
    work.run(&format!("'{folder}/bin/plimsoll' build --out out")).expect_status(0);
    assert!(work.repo.read("out/default/prow/job-config.yaml").contains("widgets.yaml"));

    let config = std::fs::read_to_string(project_path("examples/ci/pre-commit.yaml")).unwrap();
    work.repo.write(".pre-commit-config.yaml", config.replace("PATH_OR_URL_OF_THE_WHEEL", &wheel));
    work.run("pre-commit install").expect_status(0);
    work.commit().expect_status(0);
    work.repo.replace(JOBS, "job_queue_name: devices", "job_queue_name: device");
    assert!(work.commit().expect_status(1).stderr.contains("did you mean `devices`?"));
}

#[test]
#[ignore = "needs pre-commit, and builds the last commit of plimsoll"]
fn the_published_hooks_generate_check_fix_and_build() {
    let work = Workplace::new(std::env::var("PATH").unwrap());
    let head =
        Run::of(Command::new("git").args(["rev-parse", "HEAD"]).current_dir(project_path(""))).expect_status(0).stdout;
    let hooks = "[{id: plimsoll-generate}, {id: plimsoll-check}, {id: plimsoll-build}]";
    let config =
        format!("repos:\n- repo: file://{}\n  rev: {}\n  hooks: {hooks}\n", env!("CARGO_MANIFEST_DIR"), head.trim());
    work.repo.write(".pre-commit-config.yaml", config);
    work.run("pre-commit install").expect_status(0);
    work.commit().expect_status(0);
    assert!(work.repo.read("out/default/prow/job-config.yaml").contains("widgets.yaml"));

    work.repo.replace("templates/widgets-e2e.yaml", "golang:1.26", "golang:1.27");
    assert!(work.commit().expect_status(1).stderr.contains("files were modified by this hook"));
    work.commit().expect_status(0);

    work.repo.replace(JOBS, "job_queue_name: devices", "job_queue_name: device");
    assert!(work.commit().expect_status(1).stderr.contains("did you mean `devices`?"));

    work.repo.replace(".pre-commit-config.yaml", "plimsoll-check", "plimsoll-fix");
    assert!(work.commit().expect_status(1).stderr.contains("fixed 1 finding"));
    assert!(work.repo.read(JOBS).contains("job_queue_name: devices"));
}
