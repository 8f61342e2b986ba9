//! The server's findings are those of `check` on the same text.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};
use rayon::prelude::*;

use super::*;
use crate::cases::Case;
use crate::support::project_path;

/// Each as `FILE:LINE:COLUMN LEVEL RULE MESSAGE`. Only open files have their notes.
fn of_check(repo: &Repo, flags: &[&str], editor: &Editor) -> Option<BTreeSet<String>> {
    let run = repo.run(&[&["check", "--notes", "--format=json"], flags].concat());
    let report = (run.status != 2).then(|| run.json())?;
    let shown = list(&report["diagnostics"]).iter();
    let shown = shown.filter(|it| it["severity"] != "note" || editor.texts.contains_key(text(&it["file"])));
    let line = |it: &Value| {
        let [file, level, rule, message] = ["file", "severity", "rule", "message"].map(|key| text(&it[key]));
        let first = message.lines().next().unwrap_or_default();
        match repo.path(file).is_file() {
            true => format!("{file}:{}:{} {level} {rule} {first}", it["line"], it["column"]),
            false => format!("{level} {rule} {file}:{}: {first}", it["line"]),
        }
    };
    Some(shown.map(line).collect())
}

fn of_server(repo: &Repo, editor: &Editor) -> BTreeSet<String> {
    let line = |name: &String, it: &Value| {
        let level = ["", "error", "warning", "", "note"][it["severity"].as_u64().unwrap() as usize];
        let (start, message) = (&it["range"]["start"], text(&it["message"]).lines().next().unwrap_or_default());
        let (rule, line) = (text(&it["code"]), start["line"].as_u64().unwrap());
        if message.split_once(": ").is_some_and(|(place, _)| {
            place.ends_with(|it: char| it.is_ascii_digit()) && place.contains(':') && !place.contains(' ')
        }) {
            return format!("{level} {rule} {message}");
        }
        let column = match editor.texts.get(name).cloned().or_else(|| fs::read_to_string(repo.path(name)).ok()) {
            Some(file) => file[..offset_in(&file, start)].rsplit(['\n', '\u{feff}']).next().unwrap().chars().count(),
            None => start["character"].as_u64().unwrap() as usize,
        };
        format!("{name}:{}:{} {level} {rule} {message}", line + 1, column + 1)
    };
    let all = editor.diagnostics.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)));
    all.filter(|(_, it)| it["code"].is_string()).map(|(name, it)| line(name, it)).collect()
}

const TYPED: &[&str] = &["x", "é", "😀", " ", "\n", "\r\n", ": ", "- ", "\"", "[", "#", "*", "0", "\t", "{{", "s"];
const COMMENT: &str = " # plimsoll: ignore[unknown-field]";

/// Some bytes of a text, and what to put there.
fn random_edit(text: &str, random: &mut impl Rng) -> (std::ops::Range<usize>, String) {
    let mut somewhere = || text.floor_char_boundary(random.random_range(0..=text.len()));
    let line_at = |at: usize| {
        text[..at].rfind('\n').map_or(0, |it| it + 1)..text[at..].find('\n').map_or(text.len(), |it| at + it + 1)
    };
    // No position is between the two characters of a line end.
    let outside_line_end = |at: usize| at - usize::from(text[..at].ends_with('\r'));
    let (at, other) = (outside_line_end(somewhere()), line_at(somewhere()));
    let line = line_at(at);
    let line_end = line.start + text[line.clone()].trim_end().len();
    match random.random_range(0..8) {
        0 => (line, String::new()),
        1 => (line.start..line.start, text[other].to_owned()),
        2 => (line_end..line_end, COMMENT.to_owned()),
        3 | 4 => (at..outside_line_end(text.ceil_char_boundary(at + 1)), String::new()),
        _ => (at..at, TYPED[random.random_range(0..TYPED.len())].to_owned()),
    }
}

#[test]
fn after_each_of_200_random_edits() {
    let seed: u8 = std::env::var("PLIMSOLL_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let names =
        [JOBS, JOBS, JOBS, PRESETS, CONFIG, "prow/plugins.yaml", TEMPLATE, SETTINGS, "clusters/default/secrets.yaml"];
    let (unsaved, saved) = (Repo::copy_of("examples/acme"), Repo::copy_of("examples/acme"));
    for repo in [&unsaved, &saved] {
        repo.replace(JOBS, "    always_run: true\n", "    always_run: true\n    old_mistake: 1\n");
        repo.run(&["check", "--write-baseline"]).expect_status(0);
    }
    let (mut editor, mut rules) = (editing(&unsaved, &names[2..]), BTreeSet::new());
    for step in 0..200 {
        let name = names[random.random_range(0..names.len())];
        // A file that stayed broken would hide all that later edits do.
        let broken = editor.diagnostics.iter().find(|(_, all)| all.iter().any(|it| it["severity"] == 1));
        let broken = broken.map(|(name, _)| name.clone()).filter(|name| editor.texts.contains_key(name));
        for name in broken.into_iter().chain((step % 10 == 0).then(|| names.map(str::to_owned)).into_iter().flatten()) {
            editor.edit(&name, 0..editor.texts[&name].len(), &unsaved.read(&name));
        }
        let (bytes, typed) = random_edit(&editor.texts[name], &mut random);
        editor.edit(name, bytes.clone(), &typed);
        for method in ["completion", "hover", "definition", "references", "codeAction", "documentSymbol"] {
            let position = editor.position(name, bytes.start);
            let range = json!({"start": position, "end": position});
            let params = json!({"textDocument": {"uri": editor.uri(name)}, "position": position, "range": range});
            editor.ask(&format!("textDocument/{method}"), params);
        }
        editor.texts.iter().for_each(|(name, text)| saved.write(name, text));
        assert_eq!(Some(of_server(&saved, &editor)), of_check(&saved, &[], &editor), "seed {seed}, edit {step}");
        rules.extend(editor.diagnostics.values().flatten().map(|it| it["code"].to_string()));
    }
    assert!(rules.len() > 15 && editor.said.is_empty(), "{rules:?} {:?}", editor.said);
}

/// The first answer to a harmless edit must be the same too, or a finding would flicker with each key.
fn disagreement(case: &Case) -> Option<Option<String>> {
    let (repo, flags) = (case.unpack(), if case.get("upstream").is_some() { case.project_flags() } else { Vec::new() });
    case.get("args").is_none().then_some(())?;
    let mut editor = Editor::spawn(repo.root(), &flags).initialized(json!({}));
    let files = walkdir::WalkDir::new(repo.root()).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files =
        files.filter(|path| path.extension().is_some_and(|it| it == "yaml") && fs::read_to_string(path).is_ok());
    let names = Vec::from_iter(files.map(|path| path.strip_prefix(repo.root()).unwrap().display().to_string()));
    // With a project in a subfolder, `check` would print other paths or ask which is meant.
    names.iter().all(|name| !name.ends_with("/plimsoll.yaml")).then_some(())?;
    names.iter().for_each(|name| editor.open(name));
    editor.settle();
    let (expected, found) = (of_check(&repo, &flags, &editor)?, of_server(&repo, &editor));
    if found != expected {
        return Some(Some(format!("{:#?}", Vec::from_iter(found.symmetric_difference(&expected)))));
    }
    let is_plain = |name: &&String| name.starts_with("jobs/") && editor.texts[*name].ends_with('\n');
    let Some(name) = names.iter().find(is_plain) else { return Some(None) };
    let end = editor.texts[name].len();
    let version = editor.edit(name, end..end, "\n");
    let first = editor.first_answer(name, version).to_vec();
    editor.settle();
    Some(
        (first != editor.diagnostics[name])
            .then(|| format!("at first {first:#?}\nthen {:#?}", editor.diagnostics[name])),
    )
}

#[test]
fn in_every_case_and_layout() {
    let all = walkdir::WalkDir::new(project_path("fixtures/cases")).min_depth(2).into_iter().flatten();
    let paths =
        Vec::from_iter(all.map(walkdir::DirEntry::into_path).filter(|it| it.extension().is_some_and(|it| it == "txt")));
    let compared: Vec<_> = paths.par_iter().filter_map(|path| Some((path, disagreement(&Case::read(path))?))).collect();
    let problems =
        compared.iter().filter_map(|(path, problem)| Some(format!("{}: {}\n", path.display(), problem.as_ref()?)));
    assert_eq!(String::from_iter(problems), "");
    let layouts = compared.iter().filter(|(path, _)| path.parent().unwrap().ends_with("layouts")).count();
    assert!(compared.len() * 10 > paths.len() * 8 && layouts > 10, "{} and {layouts}", compared.len());
}
