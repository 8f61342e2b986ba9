//! Compares our verdicts with those of `bash -n`, which parses a script and runs none of it.

#![expect(clippy::disallowed_methods, reason = "the test reads the corpora, and writes a project")]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::json;

use super::inline::Inline;
use super::invocation::invocations;
use super::syntax::{MALFORMED_CONDITION, SHELL_SYNTAX};
use crate::analysis::Analysis;
use crate::base::files::Disk;
use crate::lint::{self, Options, Rule};
use crate::project::load::Start;
use crate::project::resolve::Project;

const EDITS: usize = 1000;
const PIECES: [&str; 30] = [
    "\"", "'", "`", "(", ")", "{", "}", "[", "]", ";", ";;", "&", "&&", "|", "<", ">", "<<", "\\", "\n", "#", "$",
    "$(", "${", "[[", "]]", "if", "then", "fi", "do", "done",
];

fn open(folder: &Path) -> Project {
    Project::open(Arc::new(Disk), &Start::ProjectFile(folder.join("plimsoll.yaml"), Default::default()))
}

/// As the shell gets them.
fn scripts_of(project: &Project) -> Vec<String> {
    let calls = project.jobs.iter().flat_map(invocations);
    calls.filter_map(|call| Some(Inline::parse(&call, &call.inline_shell()?)?.text().to_owned())).collect()
}

fn edited(script: &str, random: &mut TestRng) -> String {
    let at = script.floor_char_boundary(random.random_range(0..=script.len()));
    let piece = PIECES[random.random_range(0..PIECES.len())];
    let line_start = script[..at].rfind('\n').map_or(0, |end| end + 1);
    let line_end = script[at..].find('\n').map_or(script.len(), |end| at + end + 1);
    let present = Vec::from_iter(PIECES.iter().flat_map(|piece| script.match_indices(piece)));
    let (range, new) = match random.random_range(0..8) {
        kind @ 0..=2 if !present.is_empty() => {
            let (start, old) = present[random.random_range(0..present.len())];
            (start..start + old.len(), if kind == 0 { piece } else { "" }.to_owned())
        }
        3 => (line_start..line_end, String::new()),
        4 => (at..script.len(), String::new()),
        5 => (line_start..line_start, format!("{piece} ")),
        _ => (at..at, piece.to_owned()),
    };
    [&script[..range.start], &new, &script[range.end..]].concat()
}

/// The indexes of the scripts in which each rule finds something, when each is the script of a job.
fn reported(scripts: &[String], rules: [&Rule; 2]) -> [BTreeSet<usize>; 2] {
    let job = |(index, script): (usize, &String)| {
        let container = json!({"image": "ci:v1", "command": ["bash", "-c", "--", script.replace('$', "$$")]});
        format!("- {}\n", json!({"name": index.to_string(), "interval": "1h", "spec": {"containers": [container]}}))
    };
    let folder = tempfile::tempdir().unwrap();
    let jobs: String = scripts.iter().enumerate().map(job).collect();
    fs::write(folder.path().join("config.yaml"), format!("periodics:\n{jobs}")).unwrap();
    fs::write(folder.path().join("plimsoll.yaml"), "config: config.yaml\n").unwrap();
    let (project, options) = (open(folder.path()), Options::default());
    assert_eq!(project.jobs.len(), scripts.len());
    let analysis = Analysis::new(&project);
    let outcome = lint::run(&analysis, &options);
    outcome.ensure_complete().unwrap();
    rules.map(|rule| {
        let found = outcome.findings.iter().filter(|finding| finding.rule == rule.name);
        found.map(|finding| finding.subject.job.as_ref().unwrap().name.parse().unwrap()).collect()
    })
}

fn bash_accepts(script: &str) -> bool {
    Command::new("bash").args(["-n", "-c", "--", script]).output().unwrap().status.success()
}

#[test]
#[ignore = "needs PLIMSOLL_CORPORA, a folder of real Prow repositories, and bash 5.2 or later"]
fn scripts_of_real_configurations_parse_as_in_bash() {
    let corpora = fs::read_dir(std::env::var("PLIMSOLL_CORPORA").unwrap()).unwrap();
    let real: BTreeSet<String> = corpora.flat_map(|corpus| scripts_of(&open(&corpus.unwrap().path()))).collect();
    let (count, mut scripts) = (real.len(), Vec::from_iter(real));
    let seed: u8 = std::env::var("PLIMSOLL_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    for _ in 0..EDITS {
        let original = random.random_range(0..count);
        scripts.push(edited(&scripts[original], &mut random));
    }

    let [errors, conditions] = reported(&scripts, [&SHELL_SYNTAX, &MALFORMED_CONDITION]);
    let refused: BTreeSet<usize> = (0..scripts.len()).filter(|&index| !bash_accepts(&scripts[index])).collect();
    let mut wrong = Vec::from_iter(errors.difference(&refused).map(|&index| &scripts[index]));
    // Bash gives up at a bad condition with the status 0. That shows in its not seeing a mistake further on.
    let is_read_whole = |script: &&String| !bash_accepts(&format!("{script}\n\n)"));
    wrong.extend(conditions.difference(&refused).map(|&index| &scripts[index]).filter(is_read_whole));
    let found = refused.iter().filter(|index| errors.contains(index) || conditions.contains(index)).count();
    println!("seed {seed}: {count} scripts and {EDITS} edits; bash refuses {}, and we find {found}", refused.len());
    assert!(wrong.is_empty(), "bash accepts {wrong:#?}");
    assert!(refused.len() > EDITS / 10 && found * 100 >= refused.len() * 95);
}
