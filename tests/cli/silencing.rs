//! A comment, a baseline entry or an earlier revision hides the one finding that it names.

use crate::support::{Repo, periodic};

const SPEC: &str = "    containers:\n    - image: registry.example/ci:v1\n      command: [make]\n";
const TWO_POLICIES: &str = "policies:\n- {name: owned, require: has(job.annotations.team)}\n\
                            - {name: no-host, require: '!job.spec.hostNetwork'}\n";

fn with_jobs(jobs: &[(&str, &str)]) -> Repo {
    Repo::with_jobs(&format!(
        "periodics:\n{}",
        jobs.iter().map(|(name, more)| periodic(name, more)).collect::<String>()
    ))
}

/// A job whose spec has an anchor and this line.
fn anchoring(name: &str, line: &str) -> Repo {
    Repo::with_jobs(&format!(
        "periodics:\n- name: {name}\n  interval: 1h\n  decorate: true\n  spec: &spec\n    {line}\n{SPEC}"
    ))
}

fn aliasing(name: &str) -> String {
    format!("- name: {name}\n  interval: 1h\n  decorate: true\n  spec: *spec\n")
}

/// Each finding as `RULE JOB,JOB...`.
fn subjects(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let report = repo.run(&[&["check", "--format=json"], flags].concat()).json();
    let line = |finding: &serde_json::Value| {
        let subjects = finding["subjects"].as_array().unwrap().iter();
        let names: Vec<_> =
            subjects.map(|it| it["job"]["name"].as_str().or(it["name"].as_str()).unwrap_or("-")).collect();
        format!(
            "{} {}",
            finding["subjects"][0]["policy"].as_str().or(finding["rule"].as_str()).unwrap(),
            names.join(",")
        )
    };
    report["diagnostics"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn shared_text_is_reported_once_and_accepted_for_each_job() {
    let repo = anchoring("old", "colour: red");
    repo.append("jobs/a.yaml", &aliasing("older"));
    assert_eq!(subjects(&repo, &[]), ["unknown-field old,older"]);
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.append(
        "jobs/a.yaml",
        &(aliasing("new") + "- {name: merged, interval: 1h, decorate: true, spec: {<<: *spec}}\n"),
    );
    assert_eq!(subjects(&repo, &[]), ["unknown-field new,merged"]);
    assert!(repo.run(&["check"]).stdout.contains("`new` gets it through this alias"));
}

#[test]
fn an_alias_is_blamed_only_where_the_text_is_wrong_for_it() {
    let repo = anchoring("old", "serviceAccountName: uploader");
    repo.append("plimsoll.yaml", "clusters: {default: {manifests: [a.yaml]}, lab: {manifests: [b.yaml]}}\n");
    repo.write("a.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: other}}");
    repo.write("b.yaml", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: uploader}}");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.append("jobs/a.yaml", &(aliasing("new") + "  cluster: lab\n"));
    assert_eq!(subjects(&repo, &[]), [""; 0]);
    // The accepted job is now in another cluster that lacks the account.
    repo.replace("b.yaml", "uploader", "other");
    repo.replace("jobs/a.yaml", "- name: old\n", "- name: old\n  cluster: lab\n");
    assert_eq!(subjects(&repo, &[]), ["missing-service-account old,new"]);
}

#[test]
fn a_mistake_in_a_preset_is_not_that_of_its_users() {
    let repo = with_jobs(&[("old", "labels: {preset-a: 'true'}")]);
    repo.write("jobs/presets.yaml", "presets:\n- labels: {preset-a: 'true'}\n  env: [{name: A, vale: b}]\n");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.append("jobs/a.yaml", &periodic("new", "labels: {preset-a: 'true'}"));
    repo.run(&["check", "--strict"]).expect_status(0);
    repo.write("jobs/presets.yaml", "presets:\n- labels: {preset-a: 'true'}\n- env: [{name: A, vale: b}]\n");
    assert_eq!(subjects(&repo, &[]), ["unknown-field -"]);
}

#[test]
fn a_new_cell_and_a_new_repository_inherit_nothing() {
    let repo = Repo::copy_of("fixtures/formats/1-joined");
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.replace("templates/e2e.yaml", "[west, east]", "[north, west, east]");
    repo.replace("plugins.yaml", "example-org/sails", "example-org/sails, example-org/oars");
    repo.run(&["generate"]).expect_status(0);
    assert_eq!(
        subjects(&repo, &[]),
        ["plugin-not-enabled example-org/oars", "owned ci-e2e-north", "unmatched-preset-label ci-e2e-north"]
    );
}

#[test]
fn a_comment_names_one_policy_and_excuses_one_job() {
    let repo = anchoring("old # plimsoll: ignore[policy-violation:owned]", "hostNetwork: true");
    repo.append("plimsoll.yaml", TWO_POLICIES);
    assert_eq!(subjects(&repo, &[]), ["no-host old"]);
    repo.replace("jobs/a.yaml", "hostNetwork: true", "hostNetwork: true # plimsoll: ignore[policy-violation]");
    repo.append("jobs/a.yaml", &aliasing("new"));
    assert_eq!(subjects(&repo, &[]), ["no-host new", "owned new"]);
    repo.replace("jobs/a.yaml", "*spec", "*spec # plimsoll: ignore[policy-violation:no-host, owned]");
    assert_eq!(subjects(&repo, &[]), ["owned new", "invalid-suppression -"]);
    assert!(repo.run(&["check"]).stdout.contains("did you mean `policy-violation:owned`?"));
}

#[test]
fn a_comment_on_a_name_does_not_cover_an_alias() {
    let repo = anchoring("old # plimsoll: ignore[unknown-field]", "colour: red");
    repo.append("jobs/a.yaml", &aliasing("new"));
    assert_eq!(subjects(&repo, &[]), ["unknown-field new"]);
}

#[test]
fn every_format_names_the_policy_and_the_job() {
    let repo = with_jobs(&[("ci-one", ""), ("ci-two", "")]);
    repo.append("plimsoll.yaml", TWO_POLICIES);
    for format in ["text", "short", "json", "sarif", "github"] {
        let said = repo.run(&["check", "--format", format]).expect_status(1).stdout;
        assert!(["`owned`", "ci-one", "ci-two"].iter().all(|name| said.contains(name)), "{format}: {said}");
    }
}

#[test]
fn a_policy_that_fails_for_one_job_still_judges_the_others() {
    let repo = with_jobs(&[("one", "tags: []"), ("two", "tags: [b]")]);
    repo.append(
        "plimsoll.yaml",
        "policies: [{name: tagged, require: \"job.tags[0] == 'a'\"}]\nrules: {invalid-policy: off}\n",
    );
    assert_eq!(subjects(&repo, &[]), ["tagged two"]);
}

#[test]
fn a_thousand_equal_findings_are_one_entry_in_text_alone() {
    let names: Vec<String> = (0..1000).map(|number| format!("job-{number}")).collect();
    let repo = with_jobs(&names.iter().map(|name| (name.as_str(), "colour: red")).collect::<Vec<_>>());
    let text = repo.run(&["check"]).stdout;
    assert!(text.matches("[unknown-field]").count() == 1 && text.contains("999 more places"), "{text}");
    assert_eq!(repo.run(&["check", "--format=short"]).stdout.lines().count(), 1000);
}

#[test]
fn what_hides_other_findings_or_cannot_be_applied_is_never_accepted() {
    let edits: [(&str, &str); 4] = [
        ("plimsoll.yaml", "polices: []\n"),
        ("plimsoll.yaml", "---\nrules: {}\n"),
        ("plimsoll.yaml", "manifests: [absent]\n"),
        ("config.yaml", &"# padding\n".repeat(110_000)),
    ];
    for (file, text) in edits {
        let repo = with_jobs(&[("one", "")]);
        repo.append(file, text);
        let repo = repo.committed();
        for flags in [&["--write-baseline"][..], &[], &["--since=HEAD"]] {
            repo.run(&[&["check"], flags].concat()).expect_status(1);
        }
    }
}

#[test]
fn a_baseline_is_kept_while_something_cannot_be_checked() {
    let repo = with_jobs(&[("one", "")]);
    repo.append("plimsoll.yaml", TWO_POLICIES);
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    let written = repo.read("plimsoll-baseline.json");
    repo.replace("plimsoll.yaml", "has(job", "has((job");
    repo.run(&["check", "--write-baseline"]).expect_status(1);
    assert_eq!(repo.read("plimsoll-baseline.json"), written);
}

#[test]
fn a_baseline_over_the_limit_for_inputs_is_read() {
    let repo = with_jobs(&[("one", "colour: red")]);
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    repo.append("plimsoll-baseline.json", &" ".repeat(33 << 20));
    repo.run(&["check", "--strict"]).expect_status(0);
}

#[test]
fn version_1_accepts_what_it_did_and_no_other_policy() {
    let repo = Repo::copy_of("fixtures/formats/1-joined");
    assert!(repo.run(&["check", "--strict"]).expect_status(0).stderr.contains("is stricter"));
    repo.append("jobs/by-hand.yaml", &periodic("ci-new", "colour: red"));
    repo.append("plimsoll.yaml", "- {name: also, require: '!job.spec.containers[0].securityContext.privileged'}\n");
    assert_eq!(subjects(&repo, &[]).len(), 3);
}

#[test]
fn version_2_is_written_as_it_was_stored() {
    let repo = Repo::copy_of("fixtures/formats/1-joined");
    repo.copy_in("fixtures/formats/2", "");
    let stored = repo.read("plimsoll-baseline.json");
    assert!(!repo.run(&["check", "--strict"]).expect_status(0).stderr.contains("stricter"));
    repo.run(&["check", "--write-baseline"]).expect_status(0);
    assert_eq!(repo.read("plimsoll-baseline.json"), stored);
}

#[test]
fn since_reports_what_a_change_brings_also_in_files_that_it_does_not_touch() {
    let repo = with_jobs(&[("old", "colour: red\nlabels: {preset-a: 'true'}")]);
    repo.write("jobs/presets.yaml", "presets: [{labels: {preset-a: 'true'}}]\n");
    let repo = repo.committed();
    repo.git(&["mv", "jobs/a.yaml", "jobs/b.yaml"]);
    assert!(
        repo.run(&["check", "--strict", "--since=HEAD"]).expect_status(0).stderr.contains("1 more already in HEAD")
    );
    repo.write("jobs/presets.yaml", "");
    assert_eq!(subjects(&repo, &["--since=HEAD"]), ["unmatched-preset-label old"]);
    repo.run(&["check", "--since=no-such-branch"]).expect_status(2);
}

#[test]
fn narrowing_refuses_a_typo_and_keeps_what_stopped_the_check() {
    let repo = with_jobs(&[("one", "colour: red\npath_alias: a")]);
    repo.write("jobs/b.yaml", format!("periodics:\n{}", periodic("two", "colour: red")));
    assert_eq!(subjects(&repo, &["jobs/b.yaml"]), ["unknown-field two"]);
    assert_eq!(subjects(&repo, &["--only=jobs", "--rule=ignored-clone-option"]), ["ignored-clone-option one"]);
    for typo in
        ["--only=jobs/c.yaml", "--only=..//nowhere", "--rule=unknown-feild", "--rule=policy-violation:x", "jobs/c.yaml"]
    {
        repo.run(&["check", typo]).expect_status(2);
    }
    repo.run(&["check", "--write-baseline", "--only=jobs/b.yaml"]).expect_status(2);
    // The other end of this conflict is in the chosen file.
    repo.write("jobs/0.yaml", format!("periodics:\n{}", periodic("two", "")));
    assert_eq!(subjects(&repo, &["jobs/0.yaml"]), ["duplicate-job two"]);
    repo.append("config.yaml", "a: [\n");
    assert_eq!(subjects(&repo, &["--only=jobs/a.yaml", "--rule=closed-queue"]), ["yaml-syntax -"]);
}

#[test]
fn a_suggestion_comes_with_its_edit() {
    let repo = with_jobs(&[("one", "job_queue_name: 'gpus'")]);
    repo.replace("config.yaml", "plank:\n", "plank:\n  job_queue_capacities: {gpu: 1, gpu-s1: 1}\n");
    let report = repo.run(&["check", "--format=json", "--rule=undefined-queue"]).json();
    let edit = &report["diagnostics"][0]["edits"][0];
    assert_eq!((&edit["line"], &edit["column"], &edit["end_column"]), (&3.into(), &20.into(), &24.into()));
    assert_eq!(edit["text"], "gpu");
}
