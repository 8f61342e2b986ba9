//! Quick fixes, the fix of a whole file, and comments that silence.

use super::*;
use crate::support::periodic;

const FILE: &str = "jobs/a.yaml";

impl Editor {
    fn actions(&mut self, name: &str, marked: &str) -> Vec<Value> {
        list(&self.ask("textDocument/codeAction", self.at(name, marked))).to_vec()
    }

    fn act(&mut self, name: &str, action: &Value) {
        assert_eq!(action["edit"]["changes"].as_object().unwrap().len(), 1);
        self.apply(name, list(&action["edit"]["changes"][self.uri(name)]));
        self.settle();
    }
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| text(&action["title"])).collect()
}

#[test]
fn a_certain_fix_is_preferred_and_is_for_the_present_text() {
    let (repo, mut editor) = example(&[JOBS]);
    editor.replace(JOBS, "job_queue_name: devices", "job_queue_name: \"devicse\" # 😀");
    let actions = editor.actions(JOBS, "‸job_queue_name");
    assert_eq!(titles(&actions), ["Write `devices`"]);
    assert_eq!(actions[0]["isPreferred"], true);
    assert_eq!(actions[0]["diagnostics"], json!(editor.diagnostics[JOBS]));
    editor.act(JOBS, &actions[0]);
    assert_eq!(editor.texts[JOBS], repo.read(JOBS).replacen("name: devices", "name: \"devices\" # 😀", 1));
    assert!(editor.rules().is_empty() && editor.actions(JOBS, "‸job_queue_name").is_empty());
}

#[test]
fn a_choice_is_offered_and_none_is_preferred() {
    let (_repo, mut editor) = example(&[JOBS, CONFIG]);
    editor.replace(CONFIG, "releases: 1", "releases: 1\n    pool-a: 1\n    pool-b: 1");
    editor.replace(JOBS, "job_queue_name: devices", "job_queue_name: pool-c");
    let actions = editor.actions(JOBS, "‸pool-c");
    assert_eq!(titles(&actions)[..2], ["Write `pool-a`", "Write `pool-b`"]);
    assert!(actions.iter().all(|action| action["isPreferred"] == false));
}

#[test]
fn fixing_all_gives_the_text_of_check_fix_and_leaves_other_files() {
    let repo = Repo::copy_of("examples/acme");
    repo.replace(JOBS, "max_concurrency", "max_concurency");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    for (name, old, new) in
        [(JOBS, "always_run", "alwaysrun"), (JOBS, "releases", "relaeses"), (CONFIG, "max_pod", "maxpod")]
    {
        repo.replace(name, old, new);
    }
    let abilities =
        json!({"textDocument": {"codeAction": {"dataSupport": true, "resolveSupport": {"properties": ["edit"]}}}});
    let mut editor = Editor::spawn(repo.root(), &[]).initialized(abilities);
    editor.open(JOBS);
    let offered = editor.actions(JOBS, "‸prow_ignored");
    assert!(offered.len() == 1 && offered[0]["edit"].is_null());
    let resolved = editor.ask("codeAction/resolve", offered[0].clone());
    let mut on_save = editor.at(JOBS, "‸alwaysrun");
    on_save["context"]["only"] = json!(["source.fixAll"]);
    assert_eq!(editor.ask("textDocument/codeAction", on_save), json!([resolved]));

    editor.act(JOBS, &resolved);
    assert_eq!(editor.rules(), [format!("{CONFIG} unknown-field")]);
    repo.run(&["check", "--fix", JOBS]);
    assert_eq!(editor.texts[JOBS], repo.read(JOBS));
    assert!(editor.texts[JOBS].contains("max_concurency"));
}

/// Takes the offer to ignore a rule, and gives the new comment with the line after it.
#[track_caller]
fn ignore(editor: &mut Editor, name: &str, marked: &str, rule: &str) -> String {
    let (actions, title) = (editor.actions(name, marked), format!("Ignore `{rule}` here"));
    let mut expected = editor.rules();
    expected.remove(expected.iter().position(|it| it.ends_with(rule.split(':').next().unwrap())).unwrap());
    editor.act(name, actions.iter().find(|it| it["title"] == title).unwrap_or_else(|| panic!("{actions:#?}")));
    assert_eq!(editor.rules(), expected);
    let lines = editor.texts[name].split_inclusive('\n').skip_while(|line| !line.contains(&format!("ignore[{rule}]")));
    lines.take(2).collect()
}

#[test]
fn a_comment_silences_one_finding_and_never_lands_in_a_string() {
    let script = "[bash, -c]\n      args:\n      - |\n        make\n        make $PULL_NUMBER";
    let jobs = format!("periodics:\n{}", periodic("a", "first: 1\nsecond: 2").replace("[make]", script));
    let repo = Repo::with_jobs(&jobs.replace('\n', "\r\n"));
    let mut editor = editing(&repo, &[FILE]);
    assert_eq!(
        ignore(&mut editor, FILE, "‸second", "unknown-field"),
        "  # plimsoll: ignore[unknown-field]\r\n  second: 2\r\n"
    );
    let comment = ignore(&mut editor, FILE, "$‸PULL", "unset-prow-variable");
    assert_eq!(comment, "      # plimsoll: ignore[unset-prow-variable]\r\n      - |\r\n");

    let repo = Repo::empty();
    repo.write("prow.yaml", MANIFEST.replace("      interval", "      first: 1\n      interval"));
    let comment = ignore(&mut editing(&repo, &["prow.yaml"]), "prow.yaml", "‸first", "unknown-field");
    assert_eq!(comment, "      # plimsoll: ignore[unknown-field]\n      first: 1\n");
}

#[test]
fn a_comment_names_its_policy_and_goes_to_the_job_that_takes_an_anchor() {
    let (_repo, mut editor) = example(&[JOBS]);
    editor.replace(JOBS, "limits: {cpu: \"4\"", "limits: {cpu: \"5\"");
    editor.replace(JOBS, "push]\n        resources: *large", "push]\n        resources: *small");
    let comment = ignore(&mut editor, JOBS, "requests: {cpu: ‸\"4\"", "policy-violation:guaranteed-resources");
    assert!(comment.ends_with("resources: *large\n"), "{comment}");
}

#[test]
fn no_comment_is_offered_where_it_would_do_nothing() {
    let jobs = periodic("a", "max_concurrency: -1\n# plimsoll: ignore[unknown-field]\nagent: kubernetes");
    let repo = Repo::with_jobs(&format!("periodics:\n{jobs}"));
    let mut editor = editing(&repo, &[FILE]);
    assert_eq!(editor.rules().len(), 2);
    let actions = [editor.actions(FILE, "‸-1"), editor.actions(FILE, "‸ignore")].concat();
    assert!(titles(&actions).iter().all(|title| !title.starts_with("Ignore")), "{actions:?}");
}
