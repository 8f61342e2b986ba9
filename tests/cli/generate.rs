use std::fs;

use serde_json::{Value, json};

use crate::support::{Repo, periodic};

const TEMPLATE: &str = "templates/e2e.yaml";
const MAIN: &str = "jobs/generated/e2e-main.yaml";
const RELEASE: &str = "jobs/generated/e2e-release-1.2.yaml";

const E2E: &str = r#"output: jobs/generated/e2e-{{branch}}.yaml
matrix:
  branch: [main, release-1.2]
  kubernetes: ["1.34", "1.35"]
exclude:
- {branch: release-1.2, kubernetes: "1.35"}
defaults:
  decorate: true
periodics:
- name: e2e-{{branch}}-{{kubernetes}}
  interval: 6h
  spec:
    containers:
    - image: registry.example/e2e:{{kubernetes}}
      command: [make, e2e]
"#;

fn with_template(template: &str) -> Repo {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("by-hand", "")));
    repo.append("plimsoll.yaml", "templates: [templates]\n");
    repo.write(TEMPLATE, template);
    repo
}

fn generated(template: &str) -> Repo {
    let repo = with_template(template);
    repo.run(&["generate"]).expect_status(0);
    repo
}

/// The generated jobs as Prow reads them.
fn jobs(repo: &Repo) -> Vec<Value> {
    let rows = repo.run(&["jobs", "--format", "jsonl"]).expect_status(0).stdout;
    let rows = rows.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["file"] != "jobs/a.yaml").map(|row| row["job"].clone()).collect()
}

fn names(repo: &Repo) -> Vec<String> {
    let mut names: Vec<_> = jobs(repo).iter().map(|job| job["name"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names
}

#[test]
fn output_is_plain_yaml_in_the_order_of_the_template() {
    let repo = generated(E2E);
    assert_eq!(names(&repo), ["e2e-main-1.34", "e2e-main-1.35", "e2e-release-1.2-1.34"]);
    let expected = "\
# jobs/generated/e2e-release-1.2.yaml: written by `plimsoll generate`. Do not edit.
# Change templates/e2e.yaml instead, then run `plimsoll generate`.
periodics:
- name: e2e-release-1.2-1.34
  interval: 6h
  spec:
    containers:
    - image: registry.example/e2e:1.34
      command:
      - make
      - e2e
  decorate: true
";
    assert_eq!(repo.read(RELEASE), expected);
    assert_eq!(repo.run(&["generate"]).expect_status(0).stdout, "");
    assert!(repo.findings().is_empty());
}

#[test]
fn stale_output_is_reported_and_then_put_right() {
    let repo = with_template(E2E);
    assert_eq!(
        repo.run(&["generate", "--check"]).expect_status(1).stdout,
        format!("missing {MAIN}\nmissing {RELEASE}\n")
    );
    assert!(!repo.path("jobs/generated").exists());
    repo.run(&["generate"]).expect_status(0);
    repo.run(&["generate", "--check"]).expect_status(0);

    repo.replace(MAIN, "6h", "7h");
    assert_eq!(repo.findings(), ["templates/e2e.yaml:1 error stale-generated-jobs"]);
    assert_eq!(repo.run(&["generate"]).expect_status(0).stdout, format!("updated {MAIN}\n"));

    repo.replace(TEMPLATE, "[main, release-1.2]", "[main]");
    let expected =
        [format!("{RELEASE}:1 error stale-generated-jobs"), format!("{TEMPLATE}:6 warning unused-matrix-exclusion")];
    assert_eq!(repo.findings(), expected);
    repo.run(&["generate", "--check"]).expect_status(1);
    assert_eq!(repo.run(&["generate"]).expect_status(0).stdout, format!("removed {RELEASE}\n"));

    fs::remove_file(repo.path(TEMPLATE)).unwrap();
    repo.run(&["generate"]).expect_status(0);
    assert!(!repo.path(MAIN).exists() && repo.path("jobs/a.yaml").exists());
}

#[test]
fn a_fault_anywhere_leaves_every_file_as_it_was() {
    let repo = generated(E2E);
    let before = repo.read(MAIN);
    repo.replace(TEMPLATE, "6h", "7h");
    repo.write(RELEASE, "# mine now\n");
    assert!(repo.run(&["generate"]).expect_status(1).stderr.contains("not marked as generated"));
    assert_eq!((repo.read(MAIN), repo.read(RELEASE)), (before.clone(), "# mine now\n".to_owned()));

    fs::remove_dir_all(repo.path("templates")).unwrap();
    assert!(repo.run(&["generate"]).expect_status(1).stderr.contains("cannot read `templates`"));
    assert_eq!(repo.read(MAIN), before);
}

#[test]
fn output_stays_in_the_job_folder() {
    let outside = Repo::empty();
    let absolute = outside.path("x.yaml").display().to_string();
    for output in ["../x.yaml", "jobs/../../x.yaml", &absolute, "config.yaml", "jobs/x.txt", "jobs/link/x.yaml"] {
        let repo = with_template(&E2E.replace("jobs/generated/e2e-{{branch}}.yaml", output));
        #[cfg(unix)]
        std::os::unix::fs::symlink(outside.root(), repo.path("jobs/link")).unwrap();
        repo.run(&["generate"]).expect_status(1);
        assert_eq!(repo.findings(), ["templates/e2e.yaml:1 error invalid-job-template"], "{output}");
    }
    assert_eq!(fs::read_dir(outside.root()).unwrap().count(), 0);
}

#[test]
fn one_mistake_is_one_finding_at_the_template_with_its_cell() {
    let repo = generated(&E2E.replace("decorate: true", "decorate: true\n  job_queue_name: q-{{branch}}\n  clustr: x"));
    let missing_queue = "templates/e2e.yaml:9 error undefined-queue";
    assert_eq!(repo.findings(), [missing_queue, missing_queue, "templates/e2e.yaml:10 warning unknown-field"]);
    let finding = &repo.run(&["check", "--format", "json"]).json()["diagnostics"][0];
    assert_eq!(finding["message"], "there is no queue `q-main` (for branch=main, kubernetes=1.34, and 1 more)");
    let labels: Vec<_> =
        finding["labels"].as_array().unwrap().iter().map(|label| json!([label["file"], label["line"]])).collect();
    assert!(labels.contains(&json!([TEMPLATE, 3])) && labels.iter().any(|label| label[0] == MAIN), "{labels:?}");
}

#[test]
fn values_keep_their_type_and_cannot_change_the_structure() {
    let awkward = ["a: b\n- c", "yes", "1e3", "{{limit}}", "<&\">", " # x", "", "~"];
    let template = r#"output: jobs/x.yaml
matrix:
  text: [AWKWARD]
  limit: [2]
  version: [1.30]
periodics:
- name: x
  interval: 1h
  decorate: true
  max_concurrency: "{{limit}}"
  annotations:
    v{{version}}: '{{version}}'
    kept: '{{.Spec.Job}} {{ .Version }} \{{limit}} {{limit}}'
  reporter_config:
    slack: {report_template: '{{if .Spec.Refs}}{{limit}}{{end}}'}
  spec:
    containers:
    - {image: i, command: [echo, "{{text}}"]}
"#;
    let job = &jobs(&generated(&template.replace("AWKWARD", &json!(awkward).to_string())))[0];
    assert_eq!(job["max_concurrency"], 2);
    assert_eq!(job["annotations"], json!({"v1.30": "1.30", "kept": "{{.Spec.Job}} {{ .Version }} {{limit}} 2"}));
    assert_eq!(job["reporter_config"]["slack"]["report_template"], "{{if .Spec.Refs}}{{limit}}{{end}}");
    assert_eq!(job["spec"]["containers"][0]["command"].as_array().unwrap()[1..], awkward);
}

#[test]
fn layers_are_merged_for_each_type() {
    let repo = with_template(
        r#"extends: templates/shared.yaml
output: jobs/x.yaml
matrix:
  target: [{name: arm, gpu: true, cluster: big}, {name: x86}]
include:
- {target: {name: s390}}
jobs:
- name: "{{job.type}}-{{target.name}}"
  types: [presubmit, periodic]
  when: "{{or (ne target.name 's390') (eq job.type 'periodic')}}"
  use: ["{{choose target.gpu 'gpu'}}"]
  cluster: "{{target.cluster}}"
  labels: {dropped: null}
  periodic: {interval: 1h}
  spec:
    containers:
    - command: [make]
      env: [{name: B, value: own}]
- {name: lint, types: presubmit, spec: {containers: [{command: [lint]}]}}
"#,
    );
    let shared = r#"defaults:
  repo: org/repo
  decorate: true
  cluster: small
  labels: {kept: a, dropped: b}
  presubmit: {always_run: true}
  spec:
    containers:
    - {image: base, env: [{name: A, value: base}, {name: B, value: base}]}
mixins:
  gpu:
    spec:
      containers:
      - {image: cuda, env: [{name: C, value: gpu}]}
"#;
    repo.write("templates/shared.yaml", shared);
    repo.run(&["generate"]).expect_status(0);
    assert_eq!(
        names(&repo),
        ["lint", "periodic-arm", "periodic-s390", "periodic-x86", "presubmit-arm", "presubmit-x86"]
    );
    let jobs = jobs(&repo);
    let job = |name: &str| jobs.iter().find(|job| job["name"] == name).unwrap();
    let (arm, x86) = (job("presubmit-arm"), job("periodic-x86"));
    assert_eq!([&arm["cluster"], &x86["cluster"], &x86["interval"]], ["big", "small", "1h"]);
    assert_eq!([&arm["labels"], &arm["always_run"]], [&json!({"kept": "a"}), &json!(true)]);
    let env = json!([{"name": "A", "value": "base"}, {"name": "B", "value": "own"}, {"name": "C", "value": "gpu"}]);
    let container = &arm["spec"]["containers"][0];
    assert_eq!(
        [&container["image"], &container["command"], &container["env"]],
        [&json!("cuda"), &json!(["make"]), &env]
    );
}

#[test]
fn expressions() {
    let cases = [
        ("{{escape_regex branch}}", r"release-1\.9"),
        ("{{slug ' A/b_1.2 '}} {{upper (replace branch '.' '_')}} {{lower 'X'}}", "a-b-1-2 RELEASE-1_9 x"),
        ("{{lt branch '1.10'}} {{gte branch 'v1.9.0'}} {{not (contains list 'c')}}", "true true true"),
        ("{{join list '+'}} {{list.[1]}} {{lookup map 'k'}} {{default (lookup map 'z') 'none'}}", "a+b b v none"),
        ("{{#each list as |x|}}{{@index}}={{x}}{{#unless @last}},{{/unless}}{{/each}}", "0=a,1=b"),
        (
            "{{#each map}}{{@key}}:{{this}}:{{../branch}}{{/each}} {{#with map}}{{k}}{{this.k}}{{/with}}",
            "k:v:release-1.9 vv",
        ),
        ("{{#each list}}{{#each ../list}}{{../this}}{{this}}{{@../index}} {{/each}}{{/each}}", "aa0 ab0 ba1 bb1 "),
        ("{{#with map}}{{./k}}{{/with}} {{./branch}}", "v release-1.9"),
        ("{{#with map}}{{#each list}}{{../k}}{{/each}}{{/with}}", "vv"),
        ("{{#each list}}{{#with this}}{{@index}}{{this}}{{#unless @last}},{{/unless}}{{/with}}{{/each}}", "0a,1b"),
        ("{{#if (eq branch 'main')}}a{{else if (and list map)}}b{{else}}c{{/if}}{{! note }}", "b"),
        ("{{concat job.name '/' job.type}} {{spread 'H(7-7) 3 * * *'}}", "x/periodic 7 3 * * *"),
    ];
    let arguments = json!(cases.map(|(written, _)| written));
    let template = format!(
        "output: jobs/x.yaml\nvars: {{branch: release-1.9, list: [a, b], map: {{k: v}}}}\nperiodics:\n- name: x\n  \
         interval: 1h\n  spec:\n    containers:\n    - {{image: i, command: [a, '{{{{list}}}}'], args: {arguments}}}\n"
    );
    let container = &jobs(&generated(&template))[0]["spec"]["containers"][0];
    assert_eq!(container["args"], json!(cases.map(|(_, expected)| expected)));
    assert_eq!(container["command"], json!(["a", "a", "b"]));
}

#[test]
fn faults_name_their_line_and_cause() {
    let hundred = json!((0..100).collect::<Vec<_>>());
    let huge = format!("matrix:\n  a: {hundred}\n  b: {hundred}");
    let doubling: String = (0..40).map(|n| format!("v{}: '{{{{v{n}}}}}{{{{v{n}}}}}', ", n + 1)).collect();
    let doubling = format!("vars: {{v0: x, {doubling}}}\ndefaults:");
    let deep = format!("x{}{}", "{{#if branch}}".repeat(400), "{{/if}}".repeat(400));
    let (many, deepest) = ("x{{branch}}".repeat(1001), "x{{#if branch}}".repeat(50));
    let deepest = format!("{deepest}{{{{not {}typo{}}}}}{}", "(not ".repeat(50), ")".repeat(50), "{{/if}}".repeat(50));
    let brackets = format!("x{{{{not {}}}}}", "(not ".repeat(5000));
    for (old, new, line, cause) in [
        ("e2e:{{kubernetes}}", "e2e:{{kubernets}}", 14, "did you mean `kubernetes`?"),
        ("6h", "x{{#if brnch}}{{/if}}", 11, "did you mean `branch`?"),
        ("6h", "x{{slugg branch}}", 11, "did you mean `slug`?"),
        ("6h", "x{{slug branch branch}}", 11, "{{slug TEXT}}"),
        ("6h", "x{{branch.name}}", 11, "`branch` has no key `name`"),
        ("6h", "x{{job}}", 11, "is a map"),
        ("6h", "x{{#if branch}}", 11, "never closed"),
        ("6h", "x{{if .Spec.Refs}}", 11, r"\{{"),
        ("6h", "x{{> partial}}", 11, "no partials"),
        ("6h", "{{branch}}", 11, "quote a value"),
        ("6h", &many, 11, "limit of 1000"),
        ("6h", &deepest, 11, "no variable `typo`"),
        ("6h", &deep, 11, "limit of 50"),
        ("6h", &brackets, 11, "limit of 50"),
        ("6h", "6h\n  when: branch == main", 12, "one expression"),
        ("6h", "6h\n  use: gpu", 12, "no mixin `gpu`"),
        ("exclude:", "excludes:", 5, "did you mean `exclude`?"),
        ("{branch: release", "{brunch: release", 6, "did you mean `branch`?"),
        ("defaults:", "extends: templates/e2e.yaml\ndefaults:", 7, "extends itself"),
        ("defaults:", &doubling, 7, "past the limit"),
        ("matrix:", &huge, 6, "40000 cells"),
    ] {
        let repo = with_template(&E2E.replace(old, new));
        let report = repo.run(&["check", "--format", "json"]).expect_status(1).json();
        let [finding] = &report["diagnostics"].as_array().unwrap()[..] else { panic!("{cause}: {report}") };
        let said = format!("{} {}", finding["message"].as_str().unwrap(), finding["help"].as_str().unwrap_or(""));
        assert!(finding["line"] == line && said.contains(cause), "{cause}: {finding}");
    }
}

#[test]
fn the_example_is_up_to_date() {
    Repo::copy_of("examples/acme").run(&["generate", "--check"]).expect_status(0);
}
