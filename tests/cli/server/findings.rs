//! Which findings are published, where and when.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::periodic;

const NONE: [&str; 0] = [];

#[test]
fn a_files_own_findings_come_first_and_the_projects_after_a_pause() {
    let (repo, mut editor) = example(&[JOBS]);
    assert_eq!(editor.rules(), NONE);
    let version = editor.replace(JOBS, "devices\n    max_concurrency", "device\n    max_concurency");
    editor.first_answer(JOBS, version);
    assert_eq!(editor.marked(JOBS), ["unknown-field max_concurency"]);
    editor.first_answer(JOBS, version);
    assert_eq!(editor.marked(JOBS), ["undefined-queue device", "unknown-field max_concurency"]);
    assert_eq!(editor.diagnostics[JOBS][0]["message"], "there is no queue `device`\nhelp: did you mean `devices`?");

    // The project's finding moves with its line until the next full check.
    let version = editor.replace(JOBS, "presubmits:", "# é😀\n\npresubmits:");
    editor.first_answer(JOBS, version);
    assert_eq!(editor.marked(JOBS), ["undefined-queue device", "unknown-field max_concurency"]);
    let version = editor.replace(JOBS, "device\n    max_concurency", "devices\n    max_concurrency");
    editor.first_answer(JOBS, version);
    assert_eq!(editor.marked(JOBS), NONE);
    assert_eq!(repo.findings(), NONE);
}

#[test]
fn unsaved_text_reaches_other_files_until_it_is_closed() {
    let (_repo, mut editor) = example(&[CONFIG]);
    editor.replace(CONFIG, "    releases: 1\n", "");
    editor.wait_for(&[&format!("{JOBS} undefined-queue")]);
    editor.close(CONFIG);
    editor.wait_for(&[]);
}

#[test]
fn a_file_that_was_never_saved_is_checked_with_the_rest() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("a", "")));
    let mut editor = Editor::start(repo.root());
    editor.open_as("jobs/é new/b.yaml", &repo.read("jobs/a.yaml"));
    editor.settle();
    assert_eq!(editor.rules(), ["jobs/é new/b.yaml duplicate-job"]);
    let other_end = &editor.diagnostics["jobs/é new/b.yaml"][0]["relatedInformation"][0]["location"];
    assert_eq!(editor.name(&other_end["uri"]), "jobs/a.yaml");
}

#[test]
fn levels_comments_and_the_baseline_apply_from_the_first_answer() {
    let jobs = periodic("a", "old: 1\n# plimsoll: ignore[unknown-field]\nexcused: 1\ncluster: x\ncluster: default");
    let repo = Repo::with_jobs(&format!("periodics:\n{jobs}"));
    repo.append(SETTINGS, "rules: {duplicate-key: off, unknown-field: error}\n");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    let mut editor = editing(&repo, &["jobs/a.yaml"]);
    let version = editor.replace("jobs/a.yaml", "  old: 1", "  new: 1\n  old: 1");
    assert_eq!(editor.first_answer("jobs/a.yaml", version)[0]["severity"], 1);
    assert_eq!(editor.marked("jobs/a.yaml"), ["unknown-field new"]);
    editor.settle();
    assert_eq!(editor.marked("jobs/a.yaml"), ["unknown-field new"]);

    repo.write("plimsoll-baseline.json", "<<<<<<<");
    editor.wait_for(&[
        "jobs/a.yaml unknown-field",
        "jobs/a.yaml unknown-field",
        "plimsoll-baseline.json unreadable-file",
    ]);
}

#[test]
fn changes_on_disk_are_noticed_without_a_word_from_the_editor() {
    let (repo, mut editor) = example(&[]);
    repo.replace(JOBS, "always_run", "allways_run");
    editor.wait_for(&[&format!("{JOBS} unknown-field")]);
    repo.write("jobs/new/more.yaml", "periodic: []\n");
    editor.wait_for(&["jobs/new/more.yaml unknown-field", &format!("{JOBS} unknown-field")]);
    fs::remove_dir_all(repo.path("jobs/new")).unwrap();
    editor.wait_for(&[&format!("{JOBS} unknown-field")]);
}

#[test]
fn an_editor_that_watches_files_is_asked_to_and_is_heard() {
    let repo = Repo::copy_of("examples/acme");
    let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut editor = Editor::spawn(repo.root(), &[]).initialized(capabilities);
    editor.settle();
    assert_eq!(editor.said[0]["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    repo.replace(JOBS, "always_run", "allways_run");
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": editor.uri(JOBS), "type": 2}]}));
    editor.settle();
    assert_eq!(editor.rules(), [format!("{JOBS} unknown-field")]);
}

#[test]
fn positions_are_right_beyond_ascii_and_with_any_line_ends() {
    let jobs = "periodics: [{annotations: {é: 😀}, name: a, intervl: 1h}]\r\n# 😀\r\n😀é: 1\r\n";
    for mark in ["", "\u{feff}"] {
        let repo = Repo::with_jobs(&format!("{mark}{jobs}"));
        let mut editor = editing(&repo, &["jobs/a.yaml"]);
        let version = editor.replace("jobs/a.yaml", "intervl", "😀: 1, intervl");
        editor.first_answer("jobs/a.yaml", version);
        let marked = editor.marked("jobs/a.yaml");
        for expected in [" é", "unknown-field 😀", " intervl", "unknown-field 😀é"] {
            assert!(marked.iter().any(|it| it.ends_with(expected)), "{expected}: {marked:?}");
        }
    }
}

#[test]
fn templates_and_the_project_file_are_checked_as_they_are_typed() {
    let (_repo, mut editor) = example(&[TEMPLATE, SETTINGS]);
    editor.replace(TEMPLATE, "not kubernetes.blocking", "not kubernets.blocking");
    editor.wait_for(&[&format!("{TEMPLATE} invalid-job-template")]);
    editor.close(TEMPLATE);
    editor.replace(SETTINGS, "annotations:", "annotatons:");
    editor.settle();
    assert_eq!(editor.marked(SETTINGS), ["invalid-project-setting annotatons"]);
}

#[test]
fn what_is_not_checked_is_said_where_it_can_be_seen() {
    let (_repo, mut editor) = example(&[SETTINGS]);
    editor.open_as("elsewhere/jobs.yaml", "periodics: []\n");
    editor.open_as("elsewhere/other.yaml", "a: [\n");
    editor.replace(SETTINGS, "prow/plugins.yaml", "prow/gone.yaml");
    editor.settle();
    let message = |name: &str| text(&editor.diagnostics[name][0]["message"]).to_owned();
    assert!(message("elsewhere/jobs.yaml").starts_with("this file is not checked"));
    assert!(message(SETTINGS).contains("cannot read `prow/gone.yaml`"), "{}", message(SETTINGS));
    assert!(editor.diagnostics["elsewhere/other.yaml"].is_empty());
}

#[cfg(unix)]
#[test]
fn a_project_cannot_read_the_servers_own_input() {
    let repo = Repo::empty();
    repo.write(SETTINGS, "config: /dev/stdin\n");
    assert!(text(&editing(&repo, &[]).diagnostics[SETTINGS][0]["message"]).contains("a pipe or a device"));
}

#[test]
fn a_finding_with_no_file_to_show_it_in_is_a_message() {
    let repo = Repo::empty();
    let mut editor = Editor::spawn(repo.root(), &["--config-path=gone.yaml"]).initialized(json!({}));
    editor.settle();
    assert!(text(&editor.said[0]["params"]["message"]).contains("cannot read `gone.yaml`"), "{:?}", editor.said);
}

#[test]
fn each_instance_of_a_repository_is_checked_by_itself() {
    let repo = Repo::empty();
    for instance in ["a", "b"] {
        repo.write(format!("{instance}/config.yaml"), format!("plank:\n  job_queue_capacities: {{{instance}: 1}}\n"));
        let job = "- {name: x, interval: 1h, job_queue_name: a, agent: jenkins}";
        repo.write(format!("{instance}/jobs/x.yaml"), format!("periodics:\n{job}\n"));
    }
    let queues =
        |editor: Editor| Vec::from_iter(editor.rules().into_iter().filter(|it| it.contains("undefined-queue")));
    assert_eq!(queues(editing(&repo, &["a/jobs/x.yaml"])), ["b/jobs/x.yaml undefined-queue"]);
    for instance in ["a", "b"] {
        repo.write(format!("{instance}/{SETTINGS}"), "config: config.yaml\njobs: jobs\n");
    }
    assert_eq!(queues(editing(&repo, &[])), ["b/jobs/x.yaml undefined-queue"]);
    assert_eq!(queues(editing(&repo, &["a/jobs/x.yaml"])), NONE);
}

#[cfg(unix)]
#[test]
fn files_keep_the_editors_spelling_through_links() {
    let repo = Repo::empty();
    repo.copy_in("examples/acme", "real");
    std::os::unix::fs::symlink("real", repo.path("link")).unwrap();
    let mut editor = Editor::start(&repo.path("link"));
    editor.open(CONFIG);
    editor.replace(CONFIG, "    releases: 1\n", "  relases: 1\n");
    editor.wait_for(&[&format!("{JOBS} undefined-queue"), &format!("{CONFIG} unknown-field")]);
}
