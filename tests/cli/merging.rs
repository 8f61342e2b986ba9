//! What is said of Tide and branch protection.

use rayon::prelude::*;

use crate::support::Repo;

const POD: &str = "decorate: true, spec: {containers: [{image: 'example.org/ci:1', command: [make]}]}";

/// The inside of `tide` and of `branch-protection`, and the presubmits of `org/repo`, separated by `; `.
pub fn project(tide: &str, protection: &str, jobs: &str) -> Repo {
    let jobs: String = jobs.split_terminator("; ").map(|job| format!("  - {{{job}, {POD}}}\n")).collect();
    let repo = Repo::with_jobs(&if jobs.is_empty() { jobs } else { format!("presubmits:\n  org/repo:\n{jobs}") });
    repo.append("config.yaml", &format!("tide: {{{tide}}}\nbranch-protection: {{{protection}}}\n"));
    repo
}

/// Errors and warnings, each as its severity, rule, message and help.
fn findings(repo: &Repo) -> Vec<String> {
    let report = repo.run(&["check", "--format", "json"]).json();
    let all = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] != "note");
    all.map(|it| ["severity", "rule", "message", "help"].map(|key| it[key].as_str().unwrap_or("")).join(" ")).collect()
}

/// Each row is a [`project`] and its one finding, if any, in which `...` matches any text.
///
/// `QUERY` means a query that covers `org/repo`, and `REPO(...)` a policy of that repository.
fn expect(rows: &[[&str; 4]]) {
    let expand = |text: &str| {
        let text = text.replace("QUERY", "queries: [{repos: [org/repo]}]");
        let Some((before, rest)) = text.split_once("REPO(") else { return text };
        format!("{before}orgs: {{org: {{repos: {{repo: {{{}", rest.replacen(')', "}}}}", 1))
    };
    rows.par_iter().for_each(|row @ [tide, protection, jobs, wanted]| {
        let found = findings(&project(&expand(tide), &expand(protection), jobs));
        assert_eq!(found.len(), usize::from(!wanted.is_empty()), "{row:#?}{found:#?}");
        assert!(found.iter().all(|it| wanted.split("...").all(|part| it.contains(part))), "{row:#?}{found:#?}");
    });
}

const UNIT: &str = "name: unit, always_run: true";
const REQUIRED: &str = "QUERY, context_options: {required-contexts: [unit]}";
const FOLLOW: &str = "QUERY, context_options: {from-branch-protection: true}";
const PROTECT_UNIT: &str = "REPO(protect: true, required_status_checks: {contexts: [unit]})";

#[test]
#[rustfmt::skip]
fn a_contradiction_is_an_error_where_a_query_covers_the_branch() {
    let on_releases = r"name: unit, optional: true, branches: ['^release-\d+$']";
    let options = "context_options: {required-contexts: [unit]}";
    expect(&[
        [REQUIRED, "", on_releases, "error invalid-context-policy...such as `release-1`"],
        [options, "", on_releases, "warning invalid-context-policy"],
        [&format!("queries: [{{repos: [org/repo], excludedBranches: [release-1]}}], {options}"), "", on_releases, "error invalid-context-policy"],
        [&format!("queries: [{{orgs: [org], excludedRepos: [org/repo]}}], {options}"), "", on_releases, "warning invalid-context-policy"],
        [REQUIRED, "", "name: unit, skip_branches: [^master$]", "error invalid-context-policy...required if present"],
        [REQUIRED, "", UNIT, ""],
        ["queries: [{orgs: [org]}], context_options: {required-contexts: [a], optional-contexts: [a]}", "", "", "error invalid-context-policy...in `org`"],
        ["QUERY, context_options: {optional-regex-contexts: ['*-lint']}", "", UNIT, "error invalid-context-policy...not a valid regex"],
        [FOLLOW, PROTECT_UNIT, "name: unit", "error invalid-context-policy"],
        [FOLLOW, &format!("require_manually_triggered_jobs: true, {PROTECT_UNIT}"), "name: unit", ""],
    ]);
}

#[test]
#[rustfmt::skip]
fn two_jobs_contradict_each_other_only_on_a_branch_that_is_meant_to_exist() {
    let jobs = |a: &str, b: &str| format!("{UNIT}, branches: ['{a}']; name: unit, optional: true, branches: ['{b}']");
    expect(&[
        ["QUERY", "", &jobs("^release-.*", r"^release-1\.\d+$"), "error invalid-context-policy...`release-1.1`"],
        ["QUERY", "", &jobs("^v.+", "-lts$"), ""],
        ["QUERY", "", &jobs("^main$", "^main$"), "error duplicate-job"],
    ]);
}

#[test]
#[rustfmt::skip]
fn required_contexts_need_a_job_that_reports_them() {
    let requiring = |contexts: &str| format!("QUERY, context_options: {{required-contexts: [{contexts}]}}");
    let two_branches = format!("{UNIT}, branches: [^main$]; name: old, branches: [^stable$]");
    expect(&[
        [&requiring("units"), "", UNIT, "warning misspelt-context...did you mean `unit`"],
        [&requiring("units, unit"), "", UNIT, ""],
        [REQUIRED, "", &format!("{UNIT}, context: ci/unit-tests"), "warning misspelt-context...`ci/unit-tests`"],
        [&requiring("e2e-1.30, build-amd64"), "", "name: e2e-1.31; name: build-arm64", ""],
        [REQUIRED, "", &two_branches, "warning unreported-context...`stable`"],
        [REQUIRED, "", &format!("{UNIT}, branches: [^main$]"), ""],
        ["", PROTECT_UNIT, &format!("{UNIT}, skip_report: true"), "warning unreported-context...never reports"],
        ["", PROTECT_UNIT, "name: unit", ""],
    ]);
}

#[test]
#[rustfmt::skip]
fn tide_must_ask_for_what_github_requires() {
    let review = "REPO(protect: true, required_pull_request_reviews: {required_approving_review_count: 1})";
    let linear = "REPO(protect: true, required_linear_history: true)";
    let own_context = "REPO(protect: true, required_status_checks: {contexts: [tide]})";
    let blocking = "QUERY, github_merge_blocks_policy: {org: block}";
    expect(&[
        ["QUERY", PROTECT_UNIT, &format!("{UNIT}, optional: true"), "warning tide-ignores-context"],
        ["QUERY", PROTECT_UNIT, UNIT, ""],
        ["QUERY", review, "", "warning tide-ignores-review"],
        [blocking, review, "", ""],
        ["queries: [{repos: [org/repo], author: bot}]", review, "", ""],
        ["QUERY", linear, "", "warning merge-commit-on-linear-branch"],
        ["QUERY, merge_method: {org: squash}", linear, "", ""],
        [blocking, own_context, "", "warning tide-waits-for-itself"],
        ["QUERY", own_context, "", ""],
    ]);
}

#[test]
#[rustfmt::skip]
fn protection_that_is_never_sent_is_reported() {
    let owners = "required_pull_request_reviews: {require_code_owner_reviews: true}";
    let counted = "required_pull_request_reviews: {required_approving_review_count: 0}";
    expect(&[
        ["", "REPO(protect: false)", UNIT, "warning protection-disabled...allow_disabled_job_policies"],
        ["", "allow_disabled_job_policies: true, REPO(protect: false)", UNIT, ""],
        ["", "enforce_admins: true, REPO(protect: false)", "", "warning protection-disabled...allow_disabled_policies"],
        ["", "enforce_admins: true, REPO(protect: true)", "", ""],
        ["", "REPO(enforce_admins: true, branches: {main: {}})", "", "warning protect-unset...`main`"],
        ["", &format!("REPO(protect: true, {owners})"), "", "warning reviews-without-count"],
        ["", &format!("{counted}, REPO(protect: true, {owners})"), "", ""],
        ["", "include: [^release-], REPO(protect: true, exclude: [-rc$])", "", "warning ignored-branch-list...`release-rc`"],
        ["", "include: [^release-], REPO(protect: true, exclude: [^bot/])", "", ""],
        ["", "REPO(branches: {main: {protect: true, exclude: [x]}})", "", "warning ignored-branch-list...on a branch"],
        ["context_options: {orgs: {other: {from-branch-protection: true}}}", "REPO(protect: true)", "", "warning no-protection-to-follow...`other`"],
    ]);
}

#[test]
#[rustfmt::skip]
fn one_query_can_undo_another() {
    let queries = |a: &str, b: &str| format!("queries: [{{{a}}}, {{{b}}}]");
    let (all_but, only) = ("orgs: [org], excludedRepos: [org/repo], labels: [lgtm]", "repos: [org/repo], labels: [lgtm]");
    expect(&[
        [&queries(only, &format!("{only}, includedBranches: [main], milestone: v1")), "", "", "warning shadowed-query...milestone"],
        [&queries(&format!("{only}, excludedBranches: [main]"), &format!("{only}, includedBranches: [main], milestone: v1")), "", "", ""],
        [&queries(only, "repos: [org/repo], labels: [lgtm, bug], includedBranches: [main]"), "", "", ""],
        [&queries(only, "repos: [org/repo], labels: [lgtm, pick], includedBranches: [v1]"), "", "", "warning shadowed-query...`pick`"],
        [&queries("orgs: [org], labels: ['lgtm,trivial']", only), "", "", "warning shadowed-query...`lgtm`"],
        [&queries("orgs: [org], labels: [lgtm, qa]", only), "", "", ""],
        [&queries(all_but, only), "", "", "warning cancelled-query"],
        [&queries(all_but, &format!("{only}, missingLabels: [hold]")), "", "", ""],
        [&queries(all_but, &format!("{only}, missingLabels: []")), "", "", ""],
    ]);
}

#[test]
#[rustfmt::skip]
fn keys_must_be_names_that_prow_looks_up() {
    expect(&[
        ["merge_method: {'*': squash}", "", "", "warning pattern-as-name"],
        ["merge_method: {org: {'*': {'^release-': squash}}}, batch_size_limit: {'*': 5}", "", "", ""],
        ["merge_method: {'org/repo@release-.*': squash}", "", "", "warning pattern-as-name"],
        ["merge_method: {org/repo: {main: squash}}", "", "", "warning malformed-repo-name"],
        ["batch_size_limit: {'org/*': 5}", "", "", "warning pattern-as-name"],
        ["batch_size_limit: {'https://github.com/org/repo': 5}", "", "", "warning malformed-repo-name...write `org/repo`"],
        ["batch_size_limit: {'https://review.example/tools.git': 5}", "", "", ""],
        ["", "orgs: {org/repo: {protect: true}}", "", "warning malformed-repo-name"],
    ]);
}

#[test]
fn the_project_file_can_say_that_tide_is_an_app() {
    let repo = project("queries: [{orgs: [org]}]", "orgs: {org: {protect: true}}", UNIT);
    assert!(findings(&repo).is_empty());
    repo.append("plimsoll.yaml", "tide_github_app: true\n");
    let found = findings(&repo);
    assert!(matches!(&found[..], [only] if only.starts_with("warning batch-blocked-by-pending-context")), "{found:?}");
    repo.replace("jobs/a.yaml", "always_run: true", "optional: true");
    assert!(findings(&repo).is_empty());
}

#[test]
fn checkconfig_never_fails_on_a_contradiction_without_strict() {
    let repo = project("queries: [{orgs: [org]}], context_options: {optional-contexts: [unit]}", "", UNIT);
    let paths = ["--config-path=config.yaml", "--job-config-path=jobs"];
    repo.run(&[&["checkconfig"], &paths[..]].concat()).expect_status(0);
    repo.run(&[&["checkconfig", "--strict"], &paths[..]].concat()).expect_status(1);
    repo.run(&[&["check", "--exclude-warning=tide-context-policy"], &paths[..]].concat()).expect_status(1);
}
