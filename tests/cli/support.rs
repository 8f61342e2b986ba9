use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_plimsoll");

pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn expect_status(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

pub fn plimsoll(folder: &Path, arguments: &[&str]) -> Run {
    Run::of(Command::new(BINARY).args(arguments).current_dir(folder))
}

/// A temporary repository.
pub struct Repo(TempDir);

impl Repo {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a project file, the cases' base config, and these jobs in `jobs/a.yaml`.
    pub fn with_jobs(jobs: &str) -> Self {
        let repo = Self::empty();
        repo.write("plimsoll.yaml", "config: config.yaml\njobs: jobs\n");
        repo.write("config.yaml", fs::read(project_path("fixtures/cases/base-config.yaml")).unwrap());
        repo.write("jobs/a.yaml", jobs);
        repo
    }

    /// A copy of a folder of this project.
    pub fn copy_of(folder: &str) -> Self {
        let repo = Self::empty();
        repo.copy_in(folder, "");
        repo
    }

    pub fn copy_in(&self, folder: &str, to: &str) {
        let from = project_path(folder);
        for entry in ignore::WalkBuilder::new(&from).standard_filters(false).build().flatten() {
            if entry.path().is_file() {
                self.write(
                    Path::new(to).join(entry.path().strip_prefix(&from).unwrap()),
                    fs::read(entry.path()).unwrap(),
                );
            }
        }
    }

    pub fn git(&self, arguments: &[&str]) -> Run {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        Run::of(git.args(arguments).current_dir(self.root()))
    }

    /// With all its files committed to git.
    pub fn committed(self) -> Self {
        for arguments in [&["init"][..], &["add", "."], &["commit", "-m", "Start"]] {
            self.git(arguments).expect_status(0);
        }
        self
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        plimsoll(self.root(), arguments)
    }

    /// What `check` finds, each as `FILE:LINE SEVERITY RULE`.
    pub fn findings(&self) -> Vec<String> {
        let report = self.run(&["check", "--format", "json"]).json();
        let text = |finding: &Value, key: &str| finding[key].as_str().unwrap().to_owned();
        let line = |f: &Value| format!("{}:{} {} {}", text(f, "file"), f["line"], text(f, "severity"), text(f, "rule"));
        report["diagnostics"].as_array().unwrap().iter().map(line).collect()
    }
}

/// A valid periodic, as a list item, with more fields.
pub fn periodic(name: &str, fields: &str) -> String {
    let fields: String = fields.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "- name: {name}\n{fields}  interval: 1h\n  decorate: true\n  spec:\n    containers:\n    - image: registry.example/ci:v1\n      command: [make]\n"
    )
}
