//! Runs `fixtures/cases`, whose README has the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::write::GzEncoder;
use rayon::prelude::*;
use serde_json::Value;

use crate::fixes;
use crate::support::{BINARY, Repo, Run, plimsoll, project_path};

const MARK: &str = " #!";

pub struct Case {
    header: Vec<(String, String)>,
    files: BTreeMap<String, String>,
    marks: BTreeSet<(String, u64)>,
}

impl Case {
    pub fn read(path: &Path) -> Self {
        let mut case = Self { header: Vec::new(), files: BTreeMap::new(), marks: BTreeSet::new() };
        let mut file = None;
        for line in fs::read_to_string(path).unwrap().split_terminator('\n') {
            if let Some(name) = line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --")) {
                case.files.insert(name.to_owned(), String::new());
                file = Some(name.to_owned());
            } else if let Some(name) = &file {
                let text = case.files.get_mut(name).unwrap();
                *text += line.strip_suffix(MARK).unwrap_or(line);
                text.push('\n');
                if line.ends_with(MARK) {
                    case.marks.insert((name.clone(), text.matches('\n').count() as u64));
                }
            } else if let Some((key, value)) = line.split_once(": ") {
                case.header.push((key.to_owned(), value.to_owned()));
            }
        }
        let base = || fs::read_to_string(project_path("fixtures/cases/base-config.yaml")).unwrap();
        case.files.entry("config.yaml".to_owned()).or_insert_with(base);
        case
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.header.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn unpack(&self) -> Repo {
        let repo = Repo::empty();
        self.files.iter().for_each(|(name, text)| repo.write(name, text));
        for (_, value) in self.header.iter().filter(|(key, _)| key == "encode") {
            let (name, how) = value.split_once(' ').unwrap();
            encode(&repo.path(name), how);
        }
        repo
    }

    pub fn flags(&self) -> Vec<&str> {
        let mut flags = vec!["--config-path=config.yaml"];
        flags.extend(self.files.keys().any(|name| name.starts_with("jobs/")).then_some("--job-config-path=jobs"));
        flags.extend(self.files.contains_key("plugins.yaml").then_some("--plugin-config=plugins.yaml"));
        flags.extend(self.get("args").unwrap_or("").split_whitespace());
        flags
    }

    /// The flags for every command but `checkconfig`.
    pub fn project_flags(&self) -> Vec<&str> {
        if self.files.contains_key("plimsoll.yaml") { Vec::new() } else { self.flags() }
    }

    fn rules(&self) -> impl Iterator<Item = &str> {
        self.get("rule").into_iter().flat_map(|names| names.split(", "))
    }

    /// Whether `rule:` is about what `check` finds, and not about `checkconfig`.
    fn wants_finding(&self) -> bool {
        matches!(self.get("want"), Some("error" | "warning" | "finding" | "note"))
    }

    fn problem(&self) -> Option<String> {
        let repo = self.unpack();
        if let Some(script) = self.files.get("run.sh") {
            let names =
                |rule: &str| script.lines().any(|line| line.trim_start().starts_with("says ") && line.contains(rule));
            let unnamed = self.rules().find(|rule| !names(rule)).map(|rule| format!("no `says` names {rule}"));
            return unnamed.or_else(|| script_problem(&repo, script));
        }
        let expects_finding = self.wants_finding() || self.get("upstream") != Some("pass");
        if expects_finding && self.get("rule").is_none() {
            return Some("it expects a finding, and has no `rule:`".to_owned());
        }
        self.checkconfig_problem(&repo).or_else(|| self.check_problem(&repo))
    }

    fn checkconfig_problem(&self, repo: &Repo) -> Option<String> {
        let run = |extra: &[&str]| repo.run(&[&["checkconfig"], self.flags().as_slice(), extra].concat());
        let strict = run(&["--strict"]);
        let verdict = match (strict.status, if strict.status == 0 { 0 } else { run(&[]).status }) {
            (0, 0) => "pass",
            (1, 0) => "warn",
            (1, 1) => "fail",
            _ => "something else",
        };
        let is_reported = |rule: &str| match rule {
            "none" => !strict.stderr.contains("error[") && !strict.stderr.contains("warning["),
            _ => strict.stderr.contains(&format!("[{rule}]")),
        };
        let has_rules = self.wants_finding() || self.rules().all(is_reported);
        (Some(verdict) != self.get("upstream") || !has_rules)
            .then(|| format!("checkconfig says {verdict}\n{}", strict.stderr))
    }

    fn check_problem(&self, repo: &Repo) -> Option<String> {
        let run = repo.run(&[&["check", "--notes", "--format", "json"], self.project_flags().as_slice()].concat());
        // Some flags are checkconfig's alone.
        if self.get("want").is_none() && run.status == 2 {
            return None;
        }
        let report = run.json();
        let findings = report["diagnostics"].as_array().unwrap();
        let of = |severity: &'static str| findings.iter().filter(move |finding| finding["severity"] == severity);
        let is_marked = |place: &Value| {
            self.marks.is_empty()
                || self.marks.contains(&(place["file"].as_str().unwrap().to_owned(), place["line"].as_u64().unwrap()))
        };
        let is_at_mark =
            |finding: &Value| is_marked(finding) || finding["labels"].as_array().unwrap().iter().any(is_marked);
        let found = |severity| self.rules().all(|rule| of(severity).any(|it| it["rule"] == rule && is_at_mark(it)));
        let want = self.get("want").unwrap_or("anything");
        let holds = match want {
            "anything" => true,
            "error" => run.status == 1 && found("error"),
            "warning" => run.status == 0 && found("warning"),
            "finding" => found("error") || found("warning"),
            "note" => run.status == 0 && of("warning").next().is_none() && found("note"),
            "no-error" => run.status == 0,
            "clean" => run.status == 0 && of("warning").next().is_none(),
            other => panic!("unknown want: {other}"),
        };
        (!holds)
            .then(|| format!("wanted {want} of {:?} at {:?}\n{}", self.get("rule"), self.marks, run.stdout))
            .or_else(|| fixes::problem(repo, &self.project_flags(), findings, self.get("fix") == Some("dropped")))
    }
}

fn script_problem(repo: &Repo, script: &str) -> Option<String> {
    fs::remove_file(repo.path("run.sh")).unwrap();
    let prelude = fs::read_to_string(project_path("fixtures/cases/prelude.sh")).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", &(prelude + script)]).current_dir(repo.root()).env("PLIMSOLL", BINARY);
    let run = Run::of(bash.env("BASE_CONFIG", project_path("fixtures/cases/base-config.yaml")));
    (run.status != 0).then_some(run.stderr)
}

fn encode(path: &Path, how: &str) {
    let bytes = fs::read(path).unwrap();
    let text = || String::from_utf8(bytes.clone()).unwrap();
    let encoded = match how {
        "crlf" => text().replace('\n', "\r\n").into_bytes(),
        "bom" => format!("\u{feff}{}", text()).into_bytes(),
        "utf16" => format!("\u{feff}{}", text()).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "no-final-newline" => text().trim_end_matches('\n').into(),
        "gzip" => {
            let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
            encoder.write_all(&bytes).unwrap();
            encoder.finish().unwrap()
        }
        "sqlite" => {
            fs::remove_file(path).unwrap();
            return rusqlite::Connection::open(path).unwrap().execute_batch(&text()).unwrap();
        }
        other => panic!("unknown encoding: {other}"),
    };
    fs::write(path, encoded).unwrap();
}

pub fn case_files(area: &str) -> Vec<PathBuf> {
    let folder = fs::read_dir(project_path("fixtures/cases").join(area)).unwrap();
    folder.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn run_area(area: &str) {
    let paths = case_files(area);
    assert!(!paths.is_empty());
    let problem = |path: &PathBuf| Some(format!("{}: {}", path.display(), Case::read(path).problem()?));
    let problems: Vec<String> = paths.par_iter().filter_map(problem).collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn every_rule_has_a_case() {
    let areas = case_files("").into_iter().filter(|path| path.is_dir());
    let cases: Vec<Case> =
        areas.flat_map(|area| case_files(area.to_str().unwrap())).map(|path| Case::read(&path)).collect();
    let named: BTreeSet<&str> = cases.iter().flat_map(Case::rules).collect();
    let listing = plimsoll(&project_path(""), &["explain"]).expect_status(0).stdout;
    let rules: BTreeSet<&str> = listing.lines().skip(1).filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(Vec::from_iter(rules.symmetric_difference(&named)), [&"none"]);
}

macro_rules! areas {
    ($($area:ident,)+) => {
        $(#[test]
        fn $area() {
            run_area(&stringify!($area).replace('_', "-"));
        })+

        #[test]
        fn every_folder_is_run() {
            let folders = case_files("").into_iter().filter(|path| path.is_dir());
            let names: Vec<_> = folders.map(|path| path.file_name().unwrap().to_string_lossy().replace('-', "_")).collect();
            assert_eq!(names, [$(stringify!($area)),+]);
        }
    };
}

areas! {
    annotations,
    branch_protection,
    checkouts,
    decoration,
    delivery,
    deployment,
    files,
    fixes,
    flags,
    inrepo,
    job_templates,
    jobs,
    layouts,
    periodics,
    plugins,
    pods,
    policies,
    presets,
    project_file,
    prow_config,
    queues,
    regex,
    reported,
    review,
    runtimeclass,
    scheduling,
    selectors,
    shipwright,
    silencing,
    supplemental,
    suppressions,
    templates,
    tide_config,
    yaml,
}
