mod revisions;
mod settings;
mod unseen;

use serde_json::{Value, json};

use crate::support::{Repo, periodic};

const WIDGETS: &str = "jobs/widgets/widgets.yaml";

fn example() -> Repo {
    Repo::copy_of("examples/acme").committed()
}

fn diff(repo: &Repo) -> Value {
    repo.run(&["diff", "HEAD", "--format=json"]).expect_status(0).json()
}

fn text(repo: &Repo) -> String {
    repo.run(&["diff", "HEAD"]).expect_status(0).stdout
}

#[track_caller]
fn assert_says(repo: &Repo, lines: &[&str]) {
    let text = text(repo);
    for line in lines {
        assert!(text.lines().any(|said| said.trim() == *line), "lacks {line:?}:\n{text}");
    }
    assert_eq!(diff(repo)["unchanged"], false);
}

#[track_caller]
fn assert_unchanged(repo: &Repo) {
    assert_eq!(text(repo), "No effective changes since HEAD\n");
    assert_eq!(diff(repo)["unchanged"], true);
}

fn names(jobs: &Value) -> Vec<&str> {
    jobs.as_array().unwrap().iter().map(|job| job["name"].as_str().unwrap()).collect()
}

#[test]
fn moving_and_reformatting_are_not_changes() {
    let repo = example();
    std::fs::rename(repo.path("jobs/presets.yaml"), repo.path("jobs/widgets/z.yaml")).unwrap();
    std::fs::rename(repo.path(WIDGETS), repo.path("jobs/moved.yaml")).unwrap();
    repo.replace("jobs/moved.yaml", "timeout: 2h", "timeout: 120m # as before");
    repo.replace("jobs/moved.yaml", "cpu: \"1\"", "cpu: 1000m");
    let status = repo.git(&["status", "--porcelain"]).stdout;
    assert_eq!(repo.run(&["diff", "HEAD"]).expect_status(0).stdout, "No effective changes since HEAD\n");
    assert_eq!(repo.git(&["status", "--porcelain"]).stdout, status);
}

#[test]
fn an_edit_to_a_preset_is_one_group_of_the_jobs_that_carry_it() {
    let repo = example();
    repo.replace("jobs/presets.yaml", "key: token", "key: lab-token");
    repo.replace(WIDGETS, "[make, soak]", "[make, soak, V=1]");
    let diff = diff(&repo);
    let group = &diff["groups"][0];
    assert_eq!(group["cause"]["name"], "preset preset-device-lab=true");
    assert_eq!(names(&group["jobs"]), ["pull-widgets-devices", "ci-widgets-soak"]);
    assert_eq!(
        group["fields"],
        json!([{"field": "spec.containers[*].env[LAB_TOKEN].valueFrom.secretKeyRef.key", "before": "token", "after": "lab-token"}])
    );
    assert_eq!(
        (&diff["groups"][1]["cause"], names(&diff["groups"][1]["jobs"])),
        (&Value::Null, vec!["ci-widgets-soak"])
    );
    jsonschema::validate(&repo.run(&["schema", "diff-output"]).json(), &diff).unwrap();
}

#[test]
fn effects_on_merging_access_and_limits() {
    let repo = example();
    repo.replace(
        WIDGETS,
        "    always_run: true\n    labels:\n",
        "    always_run: true\n    optional: true\n    labels:\n      preset-device-lab: 'true'\n",
    );
    repo.replace("prow/config.yaml", "devices: 4", "devices: 6");
    repo.replace("jobs/infra/infra.yaml", "ci-infra-prune-images", "ci-infra-prune");
    let text = repo.run(&["diff", "HEAD"]).expect_status(0).stdout;
    let without_sizes: Vec<&str> = text.split("\n\n").filter(|section| !section.starts_with("ConfigMaps")).collect();
    assert!(text.contains("size of default/prow/job-config"), "{text}");
    insta::assert_snapshot!(without_sizes.join("\n\n"));
}

#[test]
fn what_a_build_takes_with_it() {
    let repo = Repo::with_jobs("");
    repo.append("plimsoll.yaml", "manifests: [builds.yaml]\n");
    let object = |kind, name, spec| {
        format!("---\napiVersion: shipwright.io/v1beta1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n")
    };
    repo.write(
        "builds.yaml",
        object("Build", "app", "{retention: {atBuildDeletion: false}}")
            + &object("BuildRun", "app-1", "{build: {name: app}}"),
    );
    let repo = repo.committed();
    repo.replace("builds.yaml", "false", "true");
    let change = &diff(&repo)["builds"][0];
    assert_eq!((&change["build"], &change["runs_now_deleted"]), (&json!("app"), &json!(["app-1"])));
}

#[test]
fn markdown_fits_a_comment_and_keeps_text_as_text() {
    let jobs = |note: &str| {
        (0..900)
            .map(|n| periodic(&format!("job-{n}"), &format!("annotations: {{note: '{note}{n}'}}")))
            .collect::<String>()
    };
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs("old"))).committed();
    repo.write("jobs/a.yaml", format!("periodics:\n{}", jobs("``` @everyone <b>")));
    let markdown = repo.run(&["diff", "HEAD", "--format=markdown"]).expect_status(0).stdout;
    assert!(markdown.len() < 65_536 && markdown.contains("more do not fit"));
    assert!(
        markdown.contains("````diff\n~ annotations.note: old0 → ``` @everyone <b>0\n````\n"),
        "{}",
        &markdown[..600]
    );
}

#[test]
fn the_revision_may_have_another_layout_or_no_project_file() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", "")));
    let settings = repo.read("plimsoll.yaml");
    std::fs::remove_file(repo.path("plimsoll.yaml")).unwrap();
    let repo = repo.committed();
    repo.write("plimsoll.yaml", settings);
    assert_eq!(diff(&repo)["jobs"], json!([]));
    let repo = repo.committed();
    std::fs::rename(repo.path("jobs"), repo.path("ci")).unwrap();
    repo.replace("plimsoll.yaml", "jobs: jobs", "jobs: ci");
    assert_eq!(diff(&repo)["jobs"], json!([]));
    assert!(repo.run(&["diff", "nowhere"]).expect_status(2).stderr.contains("`nowhere`"));
}
