use crate::support::{Repo, periodic};

#[test]
fn a_broken_file_or_job_hides_nothing_else() {
    let jobs = [periodic("one", "hidden: 3\njob_queue_name: gpu"), periodic("two", "max_concurrency: -1")];
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.concat()));
    repo.write("jobs/b.yaml", "periodics: [\n");
    let findings = repo.findings();
    assert_eq!(
        findings[..3],
        [
            "jobs/a.yaml:3 error invalid-value",
            "jobs/a.yaml:4 error undefined-queue",
            "jobs/a.yaml:12 error negative-concurrency"
        ]
    );
    assert!(findings.len() == 4 && findings[3].ends_with("error yaml-syntax"), "{findings:?}");
}

#[test]
fn only_a_fault_that_may_hide_a_preset_silences_an_undefined_volume() {
    let mounting = periodic("two", "") + "      volumeMounts: [{name: cache, mountPath: /cache}]\n";
    let repo = Repo::with_jobs(&format!("periodics:\n{mounting}"));
    repo.write("jobs/b.yaml", format!("periodics:\n{}", periodic("one", "hidden: 3")));
    assert_eq!(repo.findings(), ["jobs/a.yaml:9 error undefined-volume", "jobs/b.yaml:3 error invalid-value"]);
    repo.write("jobs/b.yaml", "presets:\n- volumes: {name: cache}\n");
    assert_eq!(repo.findings(), ["jobs/b.yaml:2 error invalid-value"]);
}

#[test]
fn a_broken_config_causes_no_findings_in_jobs() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "job_queue_name: gpu")));
    repo.write("config.yaml", "plank: a: b\n");
    assert_eq!(repo.findings(), ["config.yaml:1 error yaml-syntax"]);
}

#[test]
fn a_fault_in_a_preset_is_reported_once_at_the_preset() {
    let jobs = [periodic("one", ""), periodic("two", "")].concat();
    let repo = Repo::with_jobs(&format!("presets:\n- env:\n  - {{name: CI, value: x}}\nperiodics:\n{jobs}"));
    assert_eq!(repo.findings(), ["jobs/a.yaml:3 error reserved-in-pod"]);
}

#[test]
fn unknown_fields_come_with_advice() {
    let help = |fields: &str| {
        let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", fields)));
        repo.run(&["check", "--format", "json"]).json()["diagnostics"][0]["help"].clone()
    };
    assert_eq!(help("maxConcurrency: 1"), "did you mean `max_concurrency`?");
    assert_eq!(help("timeout: 1h"), "this belongs under `decoration_config`");
    assert_eq!(help("env: []"), "this belongs under `spec.containers[]`");
    assert_eq!(help("optional: false"), "only presubmits have this field");
    assert_eq!(help("decoration_config: {cluster: a}"), "this belongs at an outer level, next to `decoration_config`");
}

#[test]
fn exit_statuses_tell_findings_from_failure() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "colour: red")));
    repo.run(&["check"]).expect_status(0);
    repo.run(&["check", "--strict"]).expect_status(1);
    repo.run(&["check", "--config-path", "absent.yaml"]).expect_status(1);
    repo.run(&["check", "--no-such-flag"]).expect_status(2);
    Repo::empty().run(&["check"]).expect_status(2);
}

#[test]
fn a_tree_without_a_project_file_is_searched() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "max_concurrency: -1")));
    std::fs::remove_file(repo.path("plimsoll.yaml")).unwrap();
    assert_eq!(repo.findings(), ["jobs/a.yaml:3 error negative-concurrency"]);
    repo.write("staging/config.yaml", repo.read("config.yaml"));
    let run = repo.run(&["check"]).expect_status(2);
    assert!(run.stderr.contains("staging/config.yaml") && run.stderr.contains("--config-path"), "{run:?}");
}

#[test]
fn the_search_finds_jobs_in_any_spelling_and_leaves_room_for_more() {
    for (file, text, folder) in [
        ("jobs/org/cronjobs/a.yaml", "'periodics' : []\n", "jobs"),
        ("ci/org/repo/a.yaml", "{\n  \"periodics\": []\n}\n", "ci"),
        ("deploy/ci/a.yaml", "  periodics: []\n", "deploy/ci"),
    ] {
        let repo = Repo::empty();
        repo.write("config.yaml", "pod_namespace: test-pods\n");
        repo.write("deploy/values.yaml", "replicas: 1\n");
        repo.write(file, text);
        repo.run(&["init"]).expect_status(0);
        let written = repo.read("plimsoll.yaml");
        assert!(written.contains(&format!("\njobs: {folder}\n")), "{written}");
    }
}

#[test]
fn the_project_file_sets_levels_and_is_checked_itself() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "colour: red")));
    repo.append("plimsoll.yaml", "rules:\n  unknown-field: off\n");
    assert_eq!(repo.findings(), [""; 0]);
    repo.append("plimsoll.yaml", "  unknown-feild: note\n  invalid-cron: off\nplugins: absent.yaml\n");
    assert_eq!(
        repo.findings(),
        [
            "plimsoll.yaml:5 error invalid-project-setting",
            "plimsoll.yaml:6 error invalid-project-setting",
            "plimsoll.yaml:7 error unreadable-file"
        ]
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "\"\\e[2J\": 1")));
    repo.write("jobs/b.yaml", "# \u{1b}[2J\n");
    for format in ["text", "short"] {
        let run = repo.run(&["check", "--format", format]);
        assert!(run.stdout.contains("[2J") && !run.stdout.contains('\u{1b}'), "{run:?}");
    }
}

#[test]
fn long_names_are_notes_where_they_are_a_habit() {
    let padding = "x".repeat(63);
    let colliding: String = (0..4).map(|n| periodic(&format!("{padding}{n}"), "")).collect();
    let repo = Repo::with_jobs(&format!("periodics:\n{colliding}"));
    assert_eq!(repo.findings().concat().matches("warning long-job-name").count(), 4);
    repo.append("jobs/a.yaml", &periodic(&format!("{padding}4"), ""));
    assert_eq!(repo.findings(), [""; 0]);
    repo.run(&["checkconfig", "--strict", "--config-path=config.yaml", "--job-config-path=jobs"]).expect_status(1);
}
