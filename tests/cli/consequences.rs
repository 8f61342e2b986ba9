//! One mistake in the example gives one finding, at the line to edit.

use crate::support::Repo;

const JOBS: &str = "jobs/widgets/widgets.yaml";
const CONFIG: &str = "prow/config.yaml";
const PLUGINS: &str = "prow/plugins.yaml";
const SETTINGS: &str = "plimsoll.yaml";

/// The example without its house rules, which judge a job by themselves.
fn example() -> Repo {
    let repo = Repo::copy_of("examples/acme");
    repo.write(SETTINGS, repo.read(SETTINGS).split_once("policies:").unwrap().0);
    repo
}

fn findings(repo: &Repo) -> Vec<String> {
    repo.run(&["check", "--format", "short"]).stdout.lines().map(str::to_owned).collect()
}

#[track_caller]
fn assert_one(repo: &Repo, file: &str, text: &str, rule: &str) {
    let line = repo.read(file).lines().position(|line| line.contains(text)).unwrap() + 1;
    let found = findings(repo);
    let is_wanted = |only: &str| only.starts_with(&format!("{file}:{line}:")) && only.contains(&format!("[{rule}]"));
    assert!(matches!(&found[..], [only] if is_wanted(only)), "`{text}` gives {found:#?}");
}

#[test]
fn each_mistake_gives_one_finding_at_its_line() {
    for (file, old, new, rule) in [
        (JOBS, "cron: 0 2 * * *", "intervall: 2h", "ambiguous-schedule"),
        (JOBS, "name: pull-widgets-unit", "nmae: pull-widgets-unit", "invalid-job-name"),
        (JOBS, "command: [make, soak]", "comand: [make, soak]", "missing-command"),
        (JOBS, "image: registry.example/ci/docs", "imgae: registry.example/ci/docs", "invalid-pod"),
        (JOBS, "max_concurrency: 3", "max_concurency: 3", "unknown-field"),
        (JOBS, "job_queue_name: releases", "job_queue_name: relaeses", "undefined-queue"),
        (JOBS, "acme/widgets:\n  - name: pull", "github.com/acme/widgets:\n  - name: pull", "malformed-repo-name"),
        (CONFIG, "clonerefs: registry", "cloneref: registry", "incomplete-decoration"),
        (CONFIG, "channel:", "chanel:", "missing-slack-channel"),
        (CONFIG, "decorate_all_jobs: true", "decorate_all_jobs: ture", "invalid-value"),
        (PLUGINS, "approve,", "aprove,", "unknown-plugin"),
        (PLUGINS, "trigger,", "triger,", "unknown-plugin"),
        (PLUGINS, "name: job-config", "nmae: job-config", "invalid-config-map"),
        (SETTINGS, "config: prow", "confg: prow", "invalid-project-setting"),
    ] {
        let repo = example();
        repo.replace(file, old, new);
        assert_one(&repo, file, new.lines().next().unwrap(), rule);
    }
}

#[test]
fn a_rule_that_is_off_hides_no_other() {
    let repo = example();
    repo.append(SETTINGS, "rules: {invalid-pod: off}\n");
    repo.replace(JOBS, "image: registry.example/ci/docs", "imgae: registry.example/ci/docs");
    assert_one(&repo, JOBS, "imgae", "unknown-field");
}

#[test]
fn what_many_jobs_lack_is_reported_once() {
    let repo = example();
    repo.replace(CONFIG, "devices: 4", "devises: 4");
    let text = repo.run(&["check"]).stdout;
    assert!(text.matches("error[").count() == 1 && text.contains("the same in 1 more place"), "{text}");

    let repo = example();
    repo.replace(CONFIG, "  - config:\n", "  - cluster: trusted\n    config:\n");
    assert_eq!(repo.run(&["check"]).stdout.matches("[incomplete-decoration]").count(), 1);
}

#[test]
fn a_pasted_preset_is_not_blamed_on_its_jobs() {
    let repo = example();
    repo.append("jobs/presets.yaml", "- labels: {preset-go-cache: 'true'}\n  env: [{name: GOCACHE, value: x}]\n");
    assert_one(&repo, "jobs/presets.yaml", "{preset-go-cache", "duplicate-preset");
}

#[test]
fn a_policy_with_a_misspelt_key_blames_no_job() {
    let repo = example();
    repo.append(SETTINGS, "policies:\n- name: a\n  whenn: kind == 'presubmit'\n  require: job.cluster != 'trusted'\n");
    assert_one(&repo, SETTINGS, "whenn", "invalid-project-setting");
}
