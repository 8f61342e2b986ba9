//! Times `plimsoll server` from an edit to its findings, and follows its memory.

#[path = "../../tests/cli/server/editor.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod editor;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use editor::Editor;

const EDITS: usize = 1000;

/// The server returns memory just after a check, so it is measured this much later.
const REST: Duration = Duration::from_millis(200);
const OPEN_FILES: usize = 20;
/// After this many edits to one file, the whole project is checked.
const EDITS_PER_PAUSE: usize = 10;

#[derive(Default)]
pub struct Measured {
    /// Seconds from each edit to the findings of its file, in order of size.
    pub answers: Vec<f64>,
    /// The same for each check of the whole project, without the pause before it.
    pub full_checks: Vec<f64>,
    /// Resident MiB after each check, from the first. Empty where there is no `/proc`.
    pub memory: Vec<f64>,
}

pub fn measure(project: &Path) -> Result<Measured> {
    let (files, mut editor) = (sample_of_files(project)?, Editor::start(&project.canonicalize()?));
    files.iter().for_each(|name| editor.open(name));
    editor.settle();
    let first = resident_mebibytes(&editor);
    let mut measured = make_edits(&mut editor, &files)?;
    measured.memory.splice(..0, first);
    measured.answers.sort_by(f64::total_cmp);
    measured.full_checks.sort_by(f64::total_cmp);
    Ok(measured)
}

/// Each edit makes another mistake, so that no text repeats.
fn make_edits(editor: &mut Editor, files: &[String]) -> Result<Measured> {
    let mut measured = Measured::default();
    for first in (0..EDITS).step_by(EDITS_PER_PAUSE) {
        let name = &files[first / EDITS_PER_PAUSE % files.len()];
        let end = editor.texts[name].len();
        for number in first..first + EDITS_PER_PAUSE {
            // A key at the top is a mistake in any job file, whatever its layout.
            let (key, start) = (format!("mistake_{number}"), Instant::now());
            let version = editor.edit(name, end..editor.texts[name].len(), &format!("\n{key}: 1\n"));
            let answer = editor.first_answer(name, version);
            measured.answers.push(start.elapsed().as_secs_f64());
            let names_key = |it: &Value| it["message"].as_str().is_some_and(|message| message.contains(&key));
            ensure!(answer.iter().any(names_key), "the first answer for {name} lacks the mistake");
        }
        let start = Instant::now();
        editor.settle();
        measured.full_checks.push(start.elapsed().as_secs_f64());
        measured.memory.extend(resident_mebibytes(editor));
        let version = editor.edit(name, end..editor.texts[name].len(), "");
        editor.first_answer(name, version);
    }
    Ok(measured)
}

/// The files of evenly spaced jobs. A file with more jobs is thus edited more often, as it is in real use.
fn sample_of_files(project: &Path) -> Result<Vec<String>> {
    let mut jobs = Command::new(env!("CARGO_BIN_EXE_plimsoll"));
    let rows = jobs.args(["jobs", "--format=jsonl"]).current_dir(project).output()?.stdout;
    let rows: Vec<Value> = serde_json::Deserializer::from_slice(&rows).into_iter().collect::<Result<_, _>>()?;
    let mut files = Vec::from_iter(rows.iter().filter_map(|row| row["file"].as_str()));
    files.retain(|name| std::fs::read(project.join(name)).is_ok_and(|text| !is_generated(&text)));
    let pick = |index: usize| files.get((2 * index + 1) * files.len() / (2 * OPEN_FILES)).map(|it| it.to_string());
    (0..OPEN_FILES).map(pick).collect::<Option<_>>().context("the project has no job file to edit")
}

/// By `plimsoll generate`. The findings of such a file are shown in its template.
fn is_generated(text: &[u8]) -> bool {
    String::from_utf8_lossy(&text[..text.len().min(500)]).contains("written by `plimsoll generate`")
}

fn resident_mebibytes(editor: &Editor) -> Option<f64> {
    std::thread::sleep(REST);
    let status = std::fs::read_to_string(format!("/proc/{}/status", editor.server.id())).ok()?;
    Some(status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}
