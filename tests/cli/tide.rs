use serde_json::{Value, json};

use crate::merging::project;
use crate::support::Repo;

const QUERY: &str = "queries: [{repos: [org/repo], excludedBranches: [frozen], labels: [lgtm], missingLabels: [hold]}]";
const JOBS: &str = "name: unit, always_run: true; name: docs, run_if_changed: ^docs/; \
    name: e2e, skip_if_only_changed: ^docs/, optional: true; name: old, always_run: true, branches: [^stable$]";

fn ask(repo: &Repo, branch: &str, more: &[&str]) -> Value {
    repo.run(&[&["tide", "org/repo", "--branch", branch, "--format", "json"], more].concat()).expect_status(0).json()
}

fn obstacles(answer: &Value) -> Vec<&str> {
    answer["obstacles"].as_array().unwrap().iter().map(|fact| fact["subject"].as_str().unwrap()).collect()
}

#[test]
fn jobs_and_contexts_follow_the_branch_and_the_files() {
    let tide =
        format!("{QUERY}, context_options: {{from-branch-protection: true}}, batch_size_limit: {{'*': 9, org: 4}}");
    let repo = project(&tide, "orgs: {org: {protect: true, required_status_checks: {contexts: [cla]}}}", JOBS);
    let answer = ask(&repo, "main", &["--changed", "docs/a.md"]);
    assert_eq!(answer["triggered"], json!(["docs", "unit"]));
    assert_eq!(answer["required_contexts"], json!(["cla", "unit"]));
    assert_eq!(answer["required_if_present_contexts"], json!(["docs"]));
    assert_eq!(answer["optional_contexts"], json!(["e2e"]));
    assert_eq!(answer["batch_size_limit"], 4);
    assert_eq!(
        answer["started_jobs"][0],
        json!({"subject": "docs", "says": "`docs/a.md` changed", "file": "jobs/a.yaml", "line": 4})
    );
    assert!(obstacles(&answer).is_empty());
    assert_eq!(ask(&repo, "stable", &["--changed", "main.go"])["triggered"], json!(["e2e", "old", "unit"]));
}

#[test]
fn the_narrowest_merge_method_wins_and_a_label_overrides_it() {
    let methods = "org: {'*': {'^release-': rebase}}, org/repo: squash, org/repo@release-1: merge";
    let repo = project(&format!("{QUERY}, merge_label: keep-commits, merge_method: {{{methods}}}"), "", "");
    assert_eq!(ask(&repo, "main", &[])["merge_method"], "squash");
    assert_eq!(ask(&repo, "release-2", &[])["merge_method"], "rebase");
    assert_eq!(ask(&repo, "release-1", &[])["merge_method"], "merge");
    assert_eq!(ask(&repo, "main", &["--label", "keep-commits"])["merge_method"], "merge");
}

#[test]
fn it_tells_what_is_in_the_way() {
    let repo = project(QUERY, "orgs: {org: {protect: true, required_status_checks: {contexts: [docs]}}}", JOBS);
    let docs = ["--changed", "docs/a.md"];
    assert_eq!(obstacles(&ask(&repo, "frozen", &docs)), ["frozen"]);
    assert_eq!(obstacles(&ask(&repo, "main", &["--label", "hold"])), ["lgtm", "hold", "docs"]);
    let text = repo.run(&["tide", "org/repo", "--branch", "main"]).expect_status(0).stdout;
    assert!(text.contains("does not merge") && text.contains("comment `/test docs`  config.yaml:"), "{text}");

    repo.write("plugins.yaml", "plugins: {org: {plugins: [lgtm]}}\n");
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    assert_eq!(obstacles(&ask(&repo, "main", &docs)), ["trigger"]);
}

#[test]
fn a_typo_in_the_repository_is_pointed_out() {
    let repo = project(QUERY, "", JOBS);
    let run = repo.run(&["tide", "org/rpeo", "--branch", "main"]).expect_status(0);
    assert!(run.stderr.contains("did you mean `org/repo`") && run.stdout.contains("no Tide query"), "{run:?}");
    repo.run(&["tide", "repo", "--branch", "main"]).expect_status(2);
}

#[test]
fn the_milestone_and_the_author_can_be_in_the_way() {
    let queries = "queries: [{repos: [org/repo], author: Robot}, {repos: [org/repo], labels: [lgtm], milestone: v2}]";
    let repo = project(queries, "", "");
    let table: [(&[&str], &[&str]); 7] = [
        (&[], &[]),
        (&["--label=lgtm"], &["v2"]),
        (&["--label=lgtm", "--milestone=v1"], &["v2"]),
        (&["--label=lgtm", "--milestone=v2"], &[]),
        (&["--label=other", "--milestone=v1", "--author=someone"], &["v2", "lgtm"]),
        (&["--label=other", "--author=@robot"], &[]),
        (&["--author=someone"], &[]),
    ];
    for (flags, expected) in table {
        assert_eq!(obstacles(&ask(&repo, "main", flags)), expected, "{flags:?}");
    }
    let only_for_robot = project("queries: [{repos: [org/repo], author: robot}]", "", "");
    for flag in ["--author=someone", "--label=lgtm"] {
        assert_eq!(obstacles(&ask(&only_for_robot, "main", &[flag])), ["robot"]);
    }
}

#[test]
fn long_lists_are_behind_a_flag_but_no_obstacle_is() {
    let jobs = Vec::from_iter((10..40).map(|n| format!("name: job-{n}, always_run: {}", n < 25))).join("; ");
    let labels = Vec::from_iter((10..22).map(|n| format!("label-{n}"))).join(", ");
    let repo = project(&format!("queries: [{{repos: [org/repo], labels: [{labels}]}}]"), "", &jobs);
    let text = |flag| repo.run(&["tide", "org/repo", "--branch=main", flag]).expect_status(0).stdout;
    let (short, whole) = (text("--label=other"), text("--all"));
    assert_eq!(short.matches("this label is missing").count(), 12);
    assert!(short.contains("job-10 and 14 more") && short.contains("15 jobs") && short.contains("--all"), "{short}");
    assert!((10..40).all(|n| whole.contains(&format!("job-{n}"))) && !whole.contains("--all"), "{whole}");
}

#[test]
fn a_branch_that_github_may_match_loosely_gets_a_caveat() {
    let repo = project("queries: [{repos: [org/repo], includedBranches: [main]}]", "", "");
    let says = |branch| ask(&repo, branch, &[])["obstacles"][0]["says"].to_string();
    assert!(says("main-next").contains("may take it for `main`") && !says("mainline").contains("may take"));
}
