//! What `check` prints, and the files that are made from the code.

use std::fs;

use serde_json::Value;

use crate::support::{Repo, periodic, plimsoll, project_path};

#[test]
fn the_broken_example_as_text() {
    let run = plimsoll(&project_path("examples/broken"), &["check"]).expect_status(1);
    insta::assert_snapshot!(run.stdout + &run.stderr);
}

#[test]
fn counts_for_each_rule() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "a: 1\nb: 2\nmax_concurrency: -1")));
    insta::assert_snapshot!(repo.run(&["check", "--statistics"]).stdout, @r"
    COUNT  LEVEL    RULE
    1      error    negative-concurrency
    2      warning  unknown-field
    ");
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let is_coloured = |flags: &[&str]| {
        plimsoll(&project_path("examples/broken"), &[&["check"], flags].concat()).stdout.contains('\u{1b}')
    };
    assert_eq!([is_coloured(&[]), is_coloured(&["--color", "always"])], [false, true]);
}

#[test]
fn text_in_a_github_annotation_stays_text() {
    let repo = Repo::with_jobs("");
    repo.write("jobs/a,b.yaml", format!("periodics:\n{}", periodic("one", r#""100%\n::error::x": 1"#)));
    insta::assert_snapshot!(
        repo.run(&["check", "--format", "github"]).stdout.lines().last().unwrap(),
        @r"::warning file=jobs/a%2Cb.yaml,line=3,col=3,title=plimsoll unknown-field::Prow has no field `100%25\n::error::x` here, and ignores it"
    );
}

#[test]
fn sarif_has_rule_help_and_paths_from_the_working_directory() {
    let log = plimsoll(&project_path(""), &["check", "examples/broken", "--format", "sarif"]).json();
    let run = &log["runs"][0];
    let result =
        run["results"].as_array().unwrap().iter().find(|result| result["ruleId"] == "undefined-queue").unwrap();
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert!(rule["help"]["text"].as_str().unwrap().contains("job_queue_capacities"));
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "examples/broken/jobs/widgets.yaml");
    assert_eq!(location["region"]["startLine"], 25);
}

#[test]
fn explain_and_completions_answer() {
    let run = |arguments: &[&str]| plimsoll(&project_path(""), arguments);
    assert!(run(&["explain", "long-job-names"]).expect_status(0).stdout.starts_with("long-job-name\n"));
    assert!(run(&["explain", "closed-queu"]).expect_status(2).stderr.contains("`closed-queue`"));
    assert!(run(&["completions", "bash"]).expect_status(0).stdout.contains("--write-baseline"));
}

#[test]
fn the_prow_job_in_the_ci_examples_is_clean() {
    for name in ["prow-presubmit", "dead-jobs"] {
        let job = fs::read_to_string(project_path(&format!("examples/ci/{name}.yaml"))).unwrap();
        assert_eq!(Repo::with_jobs(&job).findings(), [""; 0]);
    }
}

#[test]
fn each_name_prints_its_own_schema() {
    let listing = plimsoll(&project_path(""), &["schema", "?"]).stderr;
    for name in listing.split_once("[possible values: ").unwrap().1.split_once(']').unwrap().0.split(", ") {
        let stored = fs::read_to_string(project_path(&format!("schemas/{name}.json"))).unwrap();
        assert!(plimsoll(&project_path(""), &["schema", name]).expect_status(0).stdout == stored, "{name}");
    }
}

/// `UPDATE=1 cargo test` rewrites it.
#[test]
fn the_rule_reference_is_current() {
    let current = plimsoll(&project_path(""), &["explain", "--markdown"]).expect_status(0).stdout;
    let file = project_path("book/src/rules.md");
    if std::env::var_os("UPDATE").is_some() {
        fs::write(&file, &current).unwrap();
    }
    assert!(fs::read_to_string(file).unwrap() == current, "rules.md is stale: run `UPDATE=1 cargo test`");
}

#[test]
fn json_outputs_follow_their_schemas() {
    let outputs: [(&str, &str, &[&str]); _] = [
        ("check-output", "broken", &["check", "--format=json"]),
        ("jobs-output", "acme", &["jobs", "--format=jsonl", "--name=post-widgets-images"]),
        ("report-output", "acme", &["report", "--format=json"]),
        ("report-output", "acme", &["report", "--format=json", "--job=pull-widgets-unit"]),
        ("capacity-output", "acme", &["capacity", "--format=json"]),
        ("tide-output", "acme", &["tide", "acme/widgets", "--branch=main", "--format=json"]),
    ];
    for (name, example, command) in outputs {
        let folder = project_path("examples").join(example);
        let schema: Value = plimsoll(&folder, &["schema", name]).json();
        if let Err(error) = jsonschema::validate(&schema, &plimsoll(&folder, command).json()) {
            panic!("{name}: {error}");
        }
    }
}
