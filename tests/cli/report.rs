use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Repo, periodic};

fn sample() -> Repo {
    Repo::copy_of("fixtures/report")
}

fn report(repo: &Repo, flags: &[&str]) -> String {
    repo.run(&[&["report"], flags].concat()).expect_status(0).stdout
}

fn document(repo: &Repo, flags: &[&str]) -> Value {
    serde_json::from_str(&report(repo, &[&["--format", "json"], flags].concat())).unwrap()
}

fn ids(document: &Value, kind: &str) -> Vec<String> {
    let nodes = document["nodes"].as_array().unwrap().iter().filter(|node| node["kind"] == kind);
    nodes.map(|node| node["id"].as_str().unwrap().to_owned()).collect()
}

fn node<'a>(document: &'a Value, id: &str) -> &'a Value {
    document["nodes"].as_array().unwrap().iter().find(|node| node["id"] == id).unwrap()
}

#[test]
fn text() {
    let repo = sample();
    let overview = report(&repo, &[]);
    // The number of findings changes with the rules.
    let tally = overview.lines().find(|line| line.ends_with("see `plimsoll check`")).unwrap();
    insta::assert_snapshot!("overview", overview.replace(tally, "  [findings]"));
    insta::assert_snapshot!("job", report(&repo, &["--job", "publish"]));
    insta::assert_snapshot!("uses", report(&repo, &["--uses", "secret/registry-login"]));
}

#[test]
fn each_job_definition_is_a_node_and_each_edge_has_its_ends_and_line() {
    let whole = document(&sample(), &[]);
    assert_eq!(ids(&whole, "job"), ["job/publish", "job/sweep", "job/train", "job/unit", "job/unit#2"]);
    let edges = whole["edges"].as_array().unwrap();
    let mount = json!({
        "from": "preset/preset-registry=true", "to": "secret/registry-login", "kind": "mounts",
        "file": "jobs/presets.yaml", "line": 7,
    });
    assert!(edges.contains(&mount));
    let known: BTreeSet<_> = whole["nodes"].as_array().unwrap().iter().map(|node| node["id"].as_str()).collect();
    assert!(edges.iter().all(|edge| known.contains(&edge["from"].as_str()) && known.contains(&edge["to"].as_str())));
    assert_eq!(node(&whole, "queue/gpu")["capacity"], 2);
}

#[test]
fn demand_stands_beside_what_the_cluster_has() {
    let whole = document(&sample(), &[]);
    let cpu = json!({"demand": 4.0, "available": 16.0, "limited_by": "nodes"});
    assert_eq!([&node(&whole, "cluster/default")["cpu"], &node(&whole, "queue/gpu")["cpu"]], [&cpu, &cpu]);
    assert_eq!(node(&whole, "cluster/default")["unlimited_jobs"], 2);
}

#[test]
fn a_build_says_which_runs_go_with_it() {
    let whole = document(&sample(), &[]);
    let fates = |build| ["deleted_with_it", "left_behind"].map(|fate| node(&whole, build)[fate].clone());
    assert_eq!(fates("build/ci/app"), [json!(["build-run/ci/app-1"]), json!([])]);
    assert_eq!(fates("build/ci/docs"), [json!([]), json!(["build-run/ci/docs-1"])]);
}

#[test]
fn starts_are_counted_by_hour() {
    let starts = &document(&sample(), &[])["periodic_starts"];
    assert_eq!([&starts["cron"][3], &starts["cron"][4], &starts["interval"][4]], [1.0, 0.0, 0.5]);
}

#[test]
fn uses_goes_through_presets_and_takes_short_names() {
    let repo = sample();
    let users = |name| ids(&document(&repo, &["--uses", name]), "job");
    assert_eq!(users("secret/registry-login"), ["job/publish", "job/train"]);
    assert_eq!(users("preset/preset-registry"), ["job/publish"]);
    assert_eq!(users("image/registry.example/ci/go"), ["job/unit", "job/unit#2"]);
    assert_eq!(users("image/registry.example/ci/go:1.25"), ["job/unit#2"]);
    assert!(users("queue/retired").is_empty());
}

#[test]
fn job_takes_every_job_of_the_name_and_both_flags_give_the_way_between() {
    let repo = sample();
    assert_eq!(ids(&document(&repo, &["--job", "unit"]), "job"), ["job/unit", "job/unit#2"]);
    let way = document(&repo, &["--job", "publish", "--uses", "secret/registry-login"]);
    assert_eq!((way["nodes"].as_array().unwrap().len(), way["edges"].as_array().unwrap().len()), (3, 2));
    assert!(report(&repo, &["--job", "sweep", "--uses", "secret/registry-login"]).contains("does not use"));
}

#[test]
fn the_flags_narrow_every_format() {
    let repo = sample();
    for format in ["text", "json", "dot", "html"] {
        for flags in [["--job", "train"], ["--uses", "queue/gpu"]] {
            let output = report(&repo, &[&["--format", format], &flags[..]].concat());
            assert!(output.contains("train") && !output.contains("sweep"), "{format} {flags:?}");
        }
    }
}

#[test]
fn an_unknown_name_gets_suggestions() {
    let repo = sample();
    for (flag, name, meant) in [
        ("--uses", "secret/registry-logn", "`secret/registry-login`"),
        ("--uses", "secrets/old-cloud", "`secret/old-cloud`"),
        ("--uses", "gpu", "`queue/gpu`"),
        ("--uses", "cluster/gpu", "`queue/gpu`"),
        ("--job", "publ", "`publish`"),
    ] {
        let run = repo.run(&["report", flag, name]).expect_status(2);
        assert!(run.stdout.is_empty() && run.stderr.contains(meant), "{run:?}");
    }
}

#[test]
fn nothing_is_called_unused_while_jobs_may_be_out_of_sight() {
    let repo = sample();
    let nodes =
        ["queue/retired", "preset/preset-old-cloud=true", "secret/old-cloud", "service-account/former-deployer"];
    assert_eq!(document(&repo, &[])["unused"], json!({"certain": true, "nodes": nodes}));
    repo.append("config.yaml", "in_repo_config:\n  enabled: {example-org: true}\n");
    assert_eq!(document(&repo, &[])["unused"]["certain"], false);
    assert!(!report(&repo, &[]).contains("unused"));
}

#[test]
fn a_finding_belongs_to_the_node_that_contains_it() {
    let repo = sample();
    let owners = |flags| {
        let findings = document(&repo, flags)["findings"].as_array().unwrap().clone();
        let limits = findings.into_iter().filter(|finding| finding["rule"] == "unreachable-limit");
        limits.map(|finding| finding["node"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(owners(&[]), ["job/train"]);
    assert!(owners(&["--job", "sweep"]).is_empty());
}

#[test]
fn long_lists_are_cut_unless_all_is_asked_for() {
    let jobs: String = (10..40).map(|number| periodic(&format!("job-{number}"), "")).collect();
    let repo = Repo::with_jobs(&format!("periodics:\n{jobs}"));
    let short = report(&repo, &[]);
    assert!(short.contains("and 25 more") && !short.contains("job-39"), "{short}");
    assert!(report(&repo, &["--all"]).contains("job-39"));
}

#[test]
fn users_text_stays_text() {
    let repo = sample();
    repo.replace("jobs/app.yaml", "registry.example/ci/cuda:v2", r#""</script>\"]; \\N &lt; \e[2J{{data}}""#);
    assert!(!report(&repo, &["--job", "train"]).contains('\x1b'));
    let dot = report(&repo, &["--format", "dot"]);
    assert!(dot.contains(r#"label="image\n</script>\"]; \\N &amp;lt; \\u{1b}[2J{{data}}""#), "{dot}");
    assert_eq!(report(&repo, &["--format", "html"]).matches("</script>").count(), 2);
}

#[test]
fn job_shows_what_runs_with_which_variables_and_resources() {
    let repo = sample();
    let container =
        "command: [sh, -c]\n      args: [\"make 'it'\\nmake train\"]\n      env: [{name: EPOCHS, value: '3'}]";
    repo.replace("jobs/app.yaml", "command: [make, train]", container);
    repo.replace("jobs/app.yaml", "  max_concurrency: 3\n", "  labels: {preset-old-cloud: 'true'}\n");
    insta::assert_snapshot!("command", report(&repo, &["--job", "train"]));
    let train = |flags| node(&document(&repo, flags), "job/train").clone();
    assert_eq!(train(&["--job", "train"])["containers"][0]["command"][2], "make 'it'\nmake train");
    let whole = train(&[]);
    assert_eq!(
        json!([whole["cores"], whole["bytes"], whole["timeout"], whole["containers"]]),
        json!([4.0, 8_u64 << 30, 7200, null])
    );
}

#[test]
fn an_image_is_summed_up_by_tag() {
    let jobs: String = (10..40).map(|number| periodic(&format!("job-{number}"), "")).collect();
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.replacen("ci:v1", "ci:v0", 4)));
    let short = report(&repo, &["--uses", "image/ci"]);
    insta::assert_snapshot!("tags", short);
    assert!(report(&repo, &["--uses", "image/ci", "--all"]).contains("job-39"));
    assert!(report(&repo, &["--uses", "image/registry.example/ci:v1"]).contains("job-39"));
    let every = report(&repo, &["--uses", "image/"]);
    assert!(every.contains("2 tags") && every.contains("prow/sidecar\n  1 tag, used by 30 periodics"), "{every}");
}

#[test]
fn a_repository_says_what_blocks_a_merge_on_each_branch() {
    let repo = sample();
    repo.append(
        "config.yaml",
        "tide:\n  queries:\n  - {repos: [example-org/app], labels: ['lgtm,ok'], includedBranches: [main]}\n",
    );
    repo.append("config.yaml", "branch-protection:\n  orgs:\n    example-org:\n      protect: true\n");
    let whole = document(&repo, &[]);
    let merging = &node(&whole, "repo/example-org/app")["merging"];
    let demands =
        |index: usize| json!([merging[index]["branches"], merging[index]["queries"], merging[index]["contexts"]]);
    let on_main = json!({"context": "unit", "job": "job/unit", "tide": "required", "github": true});
    assert_eq!(demands(0), json!([["main"], ["tide-query/1"], [on_main]]));
    assert_eq!(demands(1), json!([["release-1"], [], [{"context": "unit", "job": "job/unit#2", "github": true}]]));
    assert_eq!(demands(2), json!([null, [], []]));
    assert_eq!(node(&whole, "tide-query/1")["asks"], json!(["the labels `lgtm` or `ok`"]));
}
