//! Levels by path, suppression comments, baselines and `init`.

use crate::support::{Repo, periodic, project_path};

fn repo_with(jobs: &[(&str, &str)]) -> Repo {
    Repo::with_jobs(&format!(
        "periodics:\n{}",
        jobs.iter().map(|(name, fields)| periodic(name, fields)).collect::<String>()
    ))
}

#[test]
fn the_last_override_that_covers_a_file_sets_the_level() {
    let repo = repo_with(&[("one", "colour: red")]);
    repo.write("jobs/legacy/b.yaml", format!("periodics:\n{}", periodic("two", "colour: red")));
    repo.write("jobs/legacy/c.yaml", format!("periodics:\n{}", periodic("three", "colour: red")));
    repo.append(
        "plimsoll.yaml",
        "rules: {unknown-field: error}\noverrides:\n- {paths: [jobs/legacy], rules: {unknown-field: off}}\n\
         - {paths: ['c.*'], rules: {unknown-field: warning}}\n",
    );
    assert_eq!(repo.findings(), ["jobs/a.yaml:3 error unknown-field", "jobs/legacy/c.yaml:3 warning unknown-field"]);
    repo.append("plimsoll.yaml", "- {paths: ['{a'], rules: {invalid-cron: off}}\n");
    assert_eq!(repo.findings()[2..], ["plimsoll.yaml:7 error invalid-project-setting"; 2]);
}

#[test]
fn a_comment_silences_its_line_or_its_job_and_no_more() {
    let repo = repo_with(&[
        ("one", "colour: red # plimsoll: ignore[unknown-field] read by our own tool\nshape: round"),
        ("two # plimsoll: ignore[unknown-field]", "colour: red\nshape: round"),
        (
            "three",
            "# plimsoll: ignore[unknown-field]\ncolour: red\nannotations: {a: '# plimsoll: ignore[unknown-field]'}\nshape: round",
        ),
    ]);
    assert_eq!(repo.findings(), ["jobs/a.yaml:4 warning unknown-field", "jobs/a.yaml:24 warning unknown-field"]);
}

#[test]
fn comments_that_silence_nothing_are_reported() {
    let repo = repo_with(&[(
        "one",
        "hidden: true # plimsoll: ignore[unknown-field]\n\
         tags: [] # plimsoll: ignore[unknown-feild]\n\
         labels: {} # plimsoll: ignore unknown-field\n\
         max_concurrency: -1 # plimsoll: ignore[negative-concurrency]",
    )]);
    assert_eq!(
        repo.findings(),
        [
            "jobs/a.yaml:3 warning unused-suppression",
            "jobs/a.yaml:4 warning invalid-suppression",
            "jobs/a.yaml:5 warning invalid-suppression",
            "jobs/a.yaml:6 error negative-concurrency",
            "jobs/a.yaml:6 warning invalid-suppression",
        ]
    );
}

#[test]
fn checkconfig_takes_no_notice_of_comments() {
    let repo = repo_with(&[("one", "path_alias: a # plimsoll: ignore[ignored-clone-option]")]);
    repo.run(&["check", "--strict"]).expect_status(0);
    repo.run(&["checkconfig", "--strict", "--config-path=config.yaml", "--job-config-path=jobs"]).expect_status(1);
}

#[test]
fn a_baseline_follows_moved_jobs_and_lets_new_findings_through() {
    let repo = repo_with(&[("old", "colour: red")]);
    repo.run(&["check", "--strict", "--write-baseline"]).expect_status(0);
    repo.write("jobs/a.yaml", "");
    repo.write(
        "jobs/b.yaml",
        format!("periodics:\n{}{}", periodic("new", "colour: red"), periodic("old", "colour: red")),
    );
    assert_eq!(repo.findings(), ["jobs/b.yaml:3 warning unknown-field"]);
    assert_eq!(repo.run(&["check", "--no-baseline", "--format=short"]).stdout.lines().count(), 2);
}

#[test]
fn what_prow_refuses_stays_out_of_a_baseline() {
    let repo = repo_with(&[("one", "max_concurrency: -1\ncolour: red")]);
    repo.run(&["check", "--write-baseline", "known.json"]).expect_status(1);
    let run = repo.run(&["check", "--baseline", "known.json", "--format=short"]).expect_status(1);
    assert!(run.stdout.contains("negative-concurrency") && !run.stdout.contains("unknown-field"), "{run:?}");
}

#[test]
fn a_bad_baseline_is_a_finding_and_other_files_are_not_overwritten() {
    let repo = repo_with(&[("one", "")]);
    repo.run(&["check", "--baseline", "absent.json"]).expect_status(1);
    repo.write("future.json", r#"{"version": 3}"#);
    assert!(repo.run(&["check", "--baseline", "future.json"]).expect_status(1).stdout.contains("newer plimsoll"));
    repo.run(&["check", "--write-baseline", "config.yaml"]).expect_status(2);
    repo.run(&["check"]).expect_status(0);
}

#[test]
fn stored_files_of_format_1_still_work() {
    let run = crate::support::plimsoll(&project_path("fixtures/formats/1"), &["check", "--strict"]).expect_status(0);
    assert!(run.stderr.contains("(1 more in the baseline)"), "{run:?}");
    crate::support::plimsoll(&project_path("fixtures/formats/1"), &["generate", "--check"]).expect_status(0);
}

#[test]
fn init_finds_the_inputs_and_overwrites_nothing() {
    let repo = Repo::copy_of("examples/acme");
    std::fs::remove_file(repo.path("plimsoll.yaml")).unwrap();
    repo.write("extra/acme/tools/_prowconfig.yaml", "tide:\n  merge_method:\n    acme/tools: rebase\n");
    repo.run(&["init", "--hook"]).expect_status(0);
    let written = repo.read("plimsoll.yaml");
    assert!(
        written
            .starts_with("config: prow/config.yaml\nplugins: prow/plugins.yaml\njobs: jobs\nsupplemental:\n- extra\n"),
        "{written}"
    );
    assert!(repo.read(".pre-commit-config.yaml").contains("plimsoll check --strict"));
    assert_eq!(repo.findings(), ["prow/plugins.yaml:12 warning undelivered-input"]);
    repo.run(&["init"]).expect_status(2);
}

#[test]
fn a_flag_is_not_the_name_of_a_baseline() {
    let repo = Repo::copy_of("examples/acme");
    repo.run(&["check", "--write-baseline", "--strict"]).expect_status(0);
    assert!(repo.path("plimsoll-baseline.json").exists());
}
