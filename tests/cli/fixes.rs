//! `check --fix` and `--diff`.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Repo, periodic};

const JOBS: &str = "jobs/a.yaml";

fn findings(repo: &Repo, flags: &[&str]) -> Vec<Value> {
    let report = repo.run(&[&["check", "--notes", "--format=json"], flags].concat()).json();
    report["diagnostics"].as_array().unwrap().clone()
}

fn snapshot(repo: &Repo) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(repo.root()).into_iter().flatten().filter(|it| it.file_type().is_file());
    files.map(|it| (it.path().to_owned(), fs::read(it.path()).unwrap())).collect()
}

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

/// As a program would that reads the JSON.
fn apply(text: &str, edits: &[Value]) -> String {
    let offset = |line: &Value, column: &Value| {
        let start: usize = text.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1).map(str::len).sum();
        start + text[start..].chars().take(column.as_u64().unwrap() as usize - 1).map(char::len_utf8).sum::<usize>()
    };
    edits.iter().rev().fold(text.to_owned(), |mut text, edit| {
        let range = offset(&edit["line"], &edit["column"])..offset(&edit["end_line"], &edit["end_column"]);
        text.replace_range(range, edit["text"].as_str().unwrap());
        text
    })
}

/// What every case is held to, given its findings. `is_dropped` if a fix of it is known to bring a new error.
pub fn problem(repo: &Repo, flags: &[&str], before: &[Value], is_dropped: bool) -> Option<String> {
    let tally = |all: &[Value], like: &Value| {
        all.iter().filter(|it| ["rule", "file", "message"].iter().all(|key| it[key] == like[key])).count()
    };
    let syntax_errors = |all: &[Value]| all.iter().filter(|it| it["rule"] == "yaml-syntax").count();
    for finding in before {
        let file = finding["file"].as_str().unwrap();
        let choices = list(finding, "choices").iter().map(|choice| list(choice, "edits"));
        for edits in choices.chain([list(finding, "edits")]).filter(|edits| !edits.is_empty()) {
            let Ok(text) = fs::read_to_string(repo.path(file)) else { continue };
            repo.write(file, apply(text.trim_start_matches('\u{feff}'), edits));
            let after = findings(repo, flags);
            repo.write(file, text);
            if syntax_errors(&after) > syntax_errors(before) || tally(&after, finding) >= tally(before, finding) {
                return Some(format!("these edits do not fix their finding: {edits:?}"));
            }
        }
    }
    if before.iter().all(|finding| list(finding, "edits").is_empty()) {
        return is_dropped.then(|| "there is no fix to drop".to_owned());
    }
    let fix = || repo.run(&[&["check", "--notes", "--fix"], flags].concat());
    let (run, after, files) = (fix(), findings(repo, flags), snapshot(repo));
    if run.stderr.contains("would bring a new error") != is_dropped {
        return Some(format!("wanted a dropped fix: {is_dropped}\n{}{}", run.stdout, run.stderr));
    }
    let is_new_error = |it: &&Value| it["severity"] == "error" && tally(&after, it) > tally(before, it);
    let is_left = |it: &&Value| !is_dropped && !list(it, "edits").is_empty();
    let wrong = after.iter().find(|it| is_new_error(it) || is_left(it)).map(|it| format!("after --fix: {it}"));
    wrong.or_else(|| (fix().status != run.status || snapshot(repo) != files).then(|| "a second run differs".into()))
}

fn project(fields: &str) -> Repo {
    let presets = "presets:\n- labels: {preset-cache: \"true\"}\n  env: [{name: CACHE, value: /cache}]\n";
    let job = "presubmits:\n  org/repo:\n  - name: unit\n    decorate: true\n";
    let spec = "spec:\n  containers:\n  - image: registry.example/ci:v1\n    command: [make]";
    let fields = if fields.contains("SPEC") { fields.replace("SPEC", spec) } else { format!("{fields}\n{spec}") };
    let fields: String = fields.lines().map(|line| format!("    {line}\n")).collect();
    let repo = Repo::with_jobs(&format!("{job}{fields}"));
    repo.write("jobs/presets.yaml", presets);
    repo.append("plimsoll.yaml", "rules: {unused-queue: off}\n");
    repo.replace("config.yaml", "plank:\n", "plank:\n  job_queue_capacities: {devices: 1, lab-1: 1}\n");
    repo
}

#[track_caller]
fn assert_fixes(cases: &[(&str, &str)]) {
    for (written, wanted) in cases {
        let repo = project(written);
        assert_eq!(problem(&repo, &[], &findings(&repo, &[]), false), None, "{written}");
        assert_eq!(repo.read(JOBS), project(wanted).read(JOBS), "{written}");
        assert_eq!(repo.findings(), [""; 0], "{written}");
    }
}

#[test]
fn keys_names_and_values() {
    assert_fixes(&[
        ("'alwaysRun':  true # é", "'always_run':  true # é"),
        ("job_queue_name: \"devcies\"", "job_queue_name: \"devices\""),
        ("labels: {preset-cahce: 'True'}", "labels: {preset-cache: 'true'}"),
        ("labels: {preset-cache: yes}", "labels: {preset-cache: \"true\"}"),
        ("branche: ^main$", "branches: [^main$]"),
        ("always_run: \"true\"", "always_run: true"),
        ("SPEC\n    imagePullPolicy: always", "SPEC\n    imagePullPolicy: Always"),
        ("SPEC\n    env: [{name: GO, value: 1.20}]", "SPEC\n    env: [{name: GO, value: \"1.20\"}]"),
        (
            "annotations:\n  description: Note: slow\n  b: @c",
            "annotations:\n  description: \"Note: slow\"\n  b: \"@c\"",
        ),
        ("decoration_config: {timeout: 1d}", "decoration_config: {timeout: 24h}"),
        (
            "SPEC\n    resources: {limits: {memory: 512m, cpu: 500M}}",
            "SPEC\n    resources: {limits: {memory: 512Mi, cpu: 500m}}",
        ),
        ("SPEC\n    resources: {limits: {memory: 4 GiB}}", "SPEC\n    resources: {limits: {memory: 4Gi}}"),
    ]);
}

#[test]
fn depths() {
    assert_fixes(&[
        ("# long\ntimeout: 4h\nSPEC", "SPEC\ndecoration_config:\n  # long\n  timeout: 4h"),
        ("env:\n- name: A\n  value: b\nSPEC", "SPEC\n    env:\n    - name: A\n      value: b"),
        ("SPEC\n    serviceAccountName: robot\n    tty: true", "SPEC\n    tty: true\n  serviceAccountName: robot"),
        (
            "description: Tests.\npreset-cache: 'true'\nSPEC",
            "SPEC\nannotations:\n  description: Tests.\nlabels:\n  preset-cache: 'true'",
        ),
        (
            "SPEC\n    resources:\n      limits:\n        memroy: 1Gi\n      cpu: 1\n      requests: {cpu: 1}",
            "SPEC\n    resources:\n      limits:\n        memory: 1Gi\n        cpu: 1\n      requests: {cpu: 1}",
        ),
        ("SPEC\n  always_run: true", "SPEC\nalways_run: true"),
        ("annotations:\n  preset-cache: \"true\"\nSPEC", "SPEC\nlabels:\n  preset-cache: \"true\""),
        ("timeout: 4h\ngrace_period: 1m\nSPEC", "SPEC\ndecoration_config:\n  timeout: 4h\n  grace_period: 1m"),
    ]);
}

#[test]
fn patterns() {
    assert_fixes(&[
        ("run_if_changed: *.go", r#"run_if_changed: "\\.go$""#),
        ("run_if_changed: '^docs/*.md$|^/a/|^/b/'", "run_if_changed: '^docs/.*.md$|^a/|^b/'"),
        (r"run_if_changed: '\\.md$| ^go.mod'", r"run_if_changed: '\.md$|^go.mod'"),
        (r"run_if_changed: \.{md,txt}$", r"run_if_changed: \.(md|txt)$"),
        ("branches: [^release-*$, refs/heads/main]", "branches: [^release-.*$, ^main]"),
    ]);
}

#[test]
fn comments() {
    assert_fixes(&[
        ("# plimsoll: ignore[closed-queue] see #12\noptional: true", "optional: true"),
        ("optional: true  # plimsoll: ignore[closed-queue, wrong-unit, dead-pattern]", "optional: true"),
        ("optional: true # a # plimsoll: ignore[closed-queue] # b", "optional: true # a # b"),
        ("x: 1 # plimsoll: ignore[wrong-unit, unknown-feild] ours", "x: 1 # plimsoll: ignore[unknown-field] ours"),
    ]);
}

#[test]
fn schedules() {
    for (written, wanted) in
        [("0 6, 18 * * *", "0 6,18 * * *"), ("0 */ 2 * * *", "0 */2 * * *"), ("0 1 * * 7", "0 1 * * 0")]
    {
        let jobs =
            |cron| format!("periodics:\n{}", periodic("a", "")).replace("interval: 1h", &format!("cron: {cron}"));
        let repo = Repo::with_jobs(&jobs(written));
        repo.run(&["check", "--fix", "--strict"]).expect_status(0);
        assert_eq!(repo.read(JOBS), jobs(wanted));
    }
}

#[test]
fn a_choice_is_offered_and_not_made() {
    for (written, choices) in [
        ("job_queue_name: lab-2", 1),
        ("run_if_changed: /docs/", 2),
        ("SPEC\n  securityContext:\n    runAsUser: 1\n    resources: {}", 2),
        ("labels:\n  a: b\n  optional: true", 2),
        ("SPEC\n    resources: {limits: {memory: 4GB}}", 2),
        ("resources: {limits: {cpu: 1}}", 2),
        ("job_queue_name: &name device\ncontext: *name", 1),
        ("labels: &shared\n  a: b\nannotations:\n  preset-cache: 'true'\nSPEC\n  nodeSelector: *shared", 1),
        ("optional: true\noptinal: false", 0),
    ] {
        let repo = project(written);
        let (found, files) = (findings(&repo, &[]), snapshot(&repo));
        assert_eq!(list(&found[0], "choices").len(), choices, "{written}");
        assert_eq!(problem(&repo, &[], &found, false), None, "{written}");
        let run = repo.run(&["check", "--fix", "--strict"]).expect_status(1);
        assert!(snapshot(&repo) == files && !run.stderr.contains("can be fixed"), "{written}");
    }
}

#[test]
fn a_preset_that_jobs_select_by_true_does_not_get_a_yes_in_quotes() {
    let repo = project("labels: {preset-cache: 'true'}");
    repo.replace("jobs/presets.yaml", "\"true\"", "yes");
    let found = findings(&repo, &[]);
    assert_eq!((list(&found[0], "edits").len(), list(&found[0], "choices").len()), (0, 2));
}

#[test]
fn a_fix_that_does_harm_is_dropped_and_the_others_are_made() {
    let jobs = |fields: [&str; 4]| {
        let jobs = ["a", "b", "c", "d"].into_iter().zip(fields).map(|(name, fields)| periodic(name, fields));
        format!("periodics:\n{}", String::from_iter(jobs))
    };
    let (negative, twice) = ("max_concurency: -1", "clustr: a\nclutser: b");
    let repo = Repo::with_jobs(&jobs([&format!("hiden: true\n{negative}"), negative, twice, "hiden: true"]));
    repo.append("plimsoll.yaml", "rules: {duplicate-key: off}\n");
    let run = repo.run(&["check", "--fix"]).expect_status(0);
    let wanted = jobs([&format!("hidden: true\n{negative}"), negative, "cluster: a\nclutser: b", "hidden: true"]);
    assert_eq!(repo.read(JOBS), wanted);
    assert!(run.stderr.contains("fixed 3 findings in 1 file; 2 more would bring"), "{run:?}");
    assert!(!run.stderr.contains("can be fixed"), "{run:?}");
}

#[test]
fn an_old_error_does_not_stop_a_fix_and_still_fails_the_run() {
    let repo = project("alwaysrun: true\nmax_concurrency: -1");
    assert!(repo.run(&["check"]).expect_status(1).stderr.contains("1 can be fixed with --fix"));
    repo.run(&["check", "--fix"]).expect_status(1);
    assert!(repo.read(JOBS).contains("always_run: true"));
}

#[test]
fn encodings_and_line_ends_are_kept() {
    let encodings: [fn(String) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let repo = project("timeout: 4h # 🪁\noptinal: true");
        repo.write(JOBS, encode(repo.read(JOBS)));
        repo.run(&["check", "--fix", "--strict"]).expect_status(0);
        let wanted = project("optional: true\nSPEC\ndecoration_config:\n  timeout: 4h # 🪁").read(JOBS);
        assert_eq!(fs::read(repo.path(JOBS)).unwrap(), encode(wanted));
    }
}

#[test]
fn the_patch_is_what_fix_does_and_changes_nothing() {
    let [shown, fixed] = [(); 2].map(|()| {
        let repo = project("timeout: 4h\noptinal: true");
        repo.write("jobs/b.yaml", format!("\u{feff}periodcs:\n{}", periodic("b", "")).replace('\n', "\r\n").trim_end());
        repo.committed()
    });
    let run = shown.run(&["check", "--diff", "--strict"]).expect_status(1);
    assert!(run.stderr.contains("would fix 3 findings in 2 files"), "{run:?}");
    shown.git(&["diff", "--exit-code"]).expect_status(0);
    shown.write(".git/fixes.patch", run.stdout);
    shown.git(&["apply", ".git/fixes.patch"]).expect_status(0);
    fixed.run(&["check", "--fix", "--strict"]).expect_status(0);
    assert_eq!(shown.git(&["diff"]).stdout, fixed.git(&["diff"]).stdout);
}

#[test]
fn only_what_is_shown_is_fixed() {
    let repo = project("optinal: true");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.write("jobs/b.yaml", format!("periodics:\n{}", periodic("b", "hiden: true\njob_queue_name: device")));
    let files = snapshot(&repo);
    repo.run(&["check", "--fix", JOBS]).expect_status(0);
    repo.run(&["check", "--fix", "--baseline=absent.json"]).expect_status(1);
    assert!(snapshot(&repo) == files);
    repo.run(&["check", "--fix", "--rule=undefined-queue"]).expect_status(0);
    assert!(repo.read("jobs/b.yaml").contains("hiden: true\n  job_queue_name: devices"));
    repo.run(&["check", "--fix", "--strict"]).expect_status(0);
    assert!(repo.read(JOBS).contains("optinal"));
    repo.run(&["check", "--fix", "--no-baseline"]).expect_status(0);
    assert!(repo.read(JOBS).contains("optional"));
}

#[test]
fn generated_files_and_those_with_a_secret_are_left() {
    let repo = Repo::copy_of("examples/acme");
    repo.replace("templates/widgets-e2e.yaml", "defaults:\n", "defaults:\n  hiden: true\n");
    repo.run(&["generate"]).expect_status(0);
    repo.write(
        "jobs/theirs.yaml",
        format!("# THIS FILE IS AUTOGENERATED\nperiodics:\n{}", periodic("a", "hiden: true")),
    );
    repo.write("jobs/secret.yaml", format!("periodics:\n{}---\nkind: Secret\n", periodic("b", "hiden: true")));
    let files = snapshot(&repo);
    assert_eq!(repo.run(&["check", "--diff", "--strict"]).expect_status(1).stdout, "");
    repo.run(&["check", "--fix", "--strict"]).expect_status(1);
    assert!(snapshot(&repo) == files);
    let offered = findings(&repo, &[]).into_iter().filter(|it| !list(it, "choices").is_empty());
    assert_eq!(Vec::from_iter(offered.map(|it| it["file"].clone())), ["templates/widgets-e2e.yaml"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_leads_no_fix_out_of_the_repository() {
    let (repo, outside) = (project("optional: true"), Repo::empty());
    for (owner, name) in [(&repo, "inside"), (&outside, "outside")] {
        owner.write("shared/job", format!("periodics:\n{}", periodic(name, "hiden: true")));
        std::os::unix::fs::symlink(owner.path("shared/job"), repo.path(format!("jobs/{name}.yaml"))).unwrap();
    }
    repo.run(&["check", "--fix"]).expect_status(0);
    assert!(repo.path("jobs/inside.yaml").is_symlink() && repo.read("shared/job").contains("hidden"));
    assert!(outside.read("shared/job").contains("hiden"));
}

#[test]
fn a_config_in_a_config_map_is_fixed_in_place() {
    let repo = project("optional: true");
    let wrapped = |config: &str| {
        let lines: String = config.lines().map(|line| format!("    {line}\n")).collect();
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: config}}\ndata:\n  config.yaml: |\n{lines}")
    };
    let config = repo.read("config.yaml");
    repo.write("config.yaml", wrapped(&format!("{config}log_levl: info\nsinker: {{}}\nmax_pod_age: 1d")));
    repo.run(&["check", "--fix", "--strict"]).expect_status(0);
    assert_eq!(repo.read("config.yaml"), wrapped(&format!("{config}log_level: info\nsinker: {{max_pod_age: 24h}}")));
}

#[test]
fn sarif_has_the_edits() {
    let log = project("optinal: true").run(&["check", "--format=sarif"]).json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let wanted = serde_json::json!([{
        "deletedRegion": {"startLine": 5, "startColumn": 5, "endLine": 5, "endColumn": 12},
        "insertedContent": {"text": "optional"},
    }]);
    assert_eq!((&change["artifactLocation"]["uri"], &change["replacements"]), (&JOBS.into(), &wanted));
}
