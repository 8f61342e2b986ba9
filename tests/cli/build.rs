use std::collections::BTreeMap;
use std::fs;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Repo, periodic};

const BUILD: [&str; 3] = ["build", "--out", "out"];
const CHECK: [&str; 4] = ["build", "--out", "out", "--check"];

fn with_updater(maps: &str) -> Repo {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "")));
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\nrules: {undelivered-input: off}\n");
    repo.write(
        "plugins.yaml",
        format!("plugins:\n  acme/infra:\n    plugins: [config-updater]\nconfig_updater:\n  maps:\n{maps}"),
    );
    repo
}

fn contents(repo: &Repo) -> BTreeMap<String, Vec<u8>> {
    let entries = ignore::WalkBuilder::new(repo.path("out")).standard_filters(false).build().flatten();
    let files = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    files
        .map(|path| (path.strip_prefix(repo.path("out")).unwrap().display().to_string(), fs::read(&path).unwrap()))
        .collect()
}

fn names(repo: &Repo) -> Vec<String> {
    contents(repo).into_keys().filter(|name| !name.starts_with("report.")).collect()
}

/// Bytes that gzip cannot shrink.
fn noise(length: usize) -> Vec<u8> {
    let states =
        std::iter::successors(Some(1_u64), |state| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1)));
    states.map(|state| (state >> 56) as u8).take(length).collect()
}

#[test]
fn the_example_builds_the_same_every_time() {
    let repo = Repo::copy_of("examples/acme");
    repo.run(&BUILD).expect_status(0);
    let first = contents(&repo);
    assert!(first.contains_key("report.json") && first.contains_key("report.html"));
    insta::assert_snapshot!(repo.read("out/default/kustomization.yaml"), @r"
    # default/kustomization.yaml: written by `plimsoll build`. Do not edit.
    apiVersion: kustomize.config.k8s.io/v1beta1
    kind: Kustomization
    resources:
    - prow/config.yaml
    - prow/job-config.yaml
    - prow/plugins.yaml
    ");
    let elsewhere = Repo::copy_of("examples/acme");
    let mut one_thread = std::process::Command::new(crate::support::BINARY);
    crate::support::Run::of(one_thread.args(BUILD).env("RAYON_NUM_THREADS", "1").current_dir(elsewhere.root()))
        .expect_status(0);
    assert!(contents(&elsewhere) == first);
}

#[test]
fn without_an_updater_the_usual_maps_are_built() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", "")));
    repo.run(&BUILD).expect_status(0);
    assert_eq!(
        names(&repo),
        ["default/kustomization.yaml", "default/prow/config.yaml", "default/prow/job-config.yaml"]
    );
    assert!(repo.read("out/default/prow/job-config.yaml").contains("  a.yaml: |\n    periodics:\n"));
}

#[test]
fn gzip_keys_clusters_and_partitions_follow_the_updater() {
    let repo = with_updater(
        "    jobs/**/*.yaml: {partitioned_names: [jobs-0, jobs-1], gzip: true, use_full_path_as_key: true}\n    \
         config.yaml: {name: config, key: main.yaml, clusters: {../east: [a, b]}}\n",
    );
    repo.run(&BUILD).expect_status(0);
    assert_eq!(
        names(&repo),
        [
            "%2E.%2Feast/a/config.yaml",
            "%2E.%2Feast/b/config.yaml",
            "%2E.%2Feast/kustomization.yaml",
            "default/kustomization.yaml",
            "default/prow/jobs-0.yaml",
            "default/prow/jobs-1.yaml",
        ]
    );
    assert!(repo.read("out/%2E.%2Feast/a/config.yaml").contains("  main.yaml: |"));
    // The first byte of the SHA-256 of `jobs-a.yaml` is 200.
    let partition = repo.read("out/default/prow/jobs-0.yaml");
    let packed = partition.lines().find_map(|line| line.strip_prefix("  jobs-a.yaml: ")).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(BASE64_STANDARD.decode(packed.trim_matches('"')).unwrap().as_slice())
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(text, repo.read("jobs/a.yaml"));
}

#[test]
fn check_fails_exactly_when_the_output_is_stale() {
    let repo = with_updater("    jobs/*.yaml: {name: job-config}\n    config.yaml: {name: config}\n");
    repo.run(&CHECK).expect_status(1);
    assert!(!repo.path("out").exists());
    repo.run(&BUILD).expect_status(0);
    repo.write("out/notes.txt", "ours");
    repo.run(&CHECK).expect_status(0);
    repo.append("jobs/a.yaml", "# a comment\n");
    assert!(repo.run(&CHECK).expect_status(1).stderr.contains("job-config.yaml"));
}

#[test]
fn a_build_among_the_inputs_neither_hides_them_nor_becomes_one() {
    let repo = with_updater("    '**/*.{yaml,json}': {name: all}\n");
    repo.run(&["build", "--out", "."]).expect_status(0);
    repo.run(&["build", "--out", ".", "--check"]).expect_status(0);
    assert!(repo.read("default/prow/all.yaml").contains("plugins.yaml:"));
}

#[test]
fn only_its_own_stale_files_are_removed() {
    let repo =
        with_updater("    config.yaml: {name: config, clusters: {old: [prow]}}\n    '**/*.yaml.txt': {name: texts}\n");
    repo.run(&BUILD).expect_status(0);
    repo.write("out/mine/copy.yaml", repo.read("out/old/prow/config.yaml"));
    repo.replace("plugins.yaml", "old:", "new:");
    repo.run(&BUILD).expect_status(1);
    repo.run(&["build", "--out", "out", "--force"]).expect_status(0);
    assert_eq!(names(&repo), ["mine/copy.yaml", "new/kustomization.yaml", "new/prow/config.yaml"]);
    assert!(!repo.path("out/old").exists());
}

#[test]
fn a_failed_build_leaves_the_output_as_it_was() {
    let repo = with_updater("    config.yaml: {name: config}\n");
    repo.run(&BUILD).expect_status(0);
    repo.write("out/default/prow/plugins.yaml", "written: by hand\n");
    let before = contents(&repo);
    repo.append("config.yaml", "# changed\n");
    repo.append("plugins.yaml", "    plugins.yaml: {name: plugins}\n");
    assert!(repo.run(&BUILD).expect_status(2).stderr.contains("did not write it"));
    repo.replace("jobs/a.yaml", "1h", "1d");
    repo.run(&["build", "--out", "out", "--force"]).expect_status(1);
    assert!(contents(&repo) == before);
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_or_among_the_jobs() {
    let (repo, outside) = (with_updater("    config.yaml: {name: config}\n"), Repo::empty());
    fs::create_dir(repo.path("out")).unwrap();
    std::os::unix::fs::symlink(outside.root(), repo.path("out/default")).unwrap();
    repo.run(&BUILD).expect_status(2);
    assert_eq!(fs::read_dir(outside.root()).unwrap().count(), 0);
    repo.run(&["build", "--out", "jobs/out"]).expect_status(2);
}

#[test]
fn size_is_watched_and_large_maps_are_marked() {
    let repo = with_updater("    data/*: {name: data, gzip: true}\n");
    let built = |length, flags: &[&str]| {
        repo.write("data/blob", noise(length));
        repo.run(&[BUILD.as_slice(), flags].concat()).status
    };
    let is_marked =
        || repo.read("out/default/prow/data.yaml").contains("argocd.argoproj.io/sync-options: ServerSideApply=true");
    assert_eq!((built(100_000, &[]), is_marked(), repo.findings().len()), (0, false, 0));
    assert_eq!((built(1_000_000, &[]), is_marked()), (0, true));
    assert_eq!(repo.findings(), ["plugins.yaml:6 warning config-map-nearly-full"]);
    assert_eq!((built(1_100_000, &[]), built(1_100_000, &["--force"])), (1, 0));
    assert_eq!(repo.findings(), ["plugins.yaml:6 error config-map-too-large"]);
}

#[test]
fn a_sample_of_many_files_condemns_only_a_map_that_is_too_large() {
    let repo = with_updater("    data/*: {name: data, gzip: true}\n");
    // Sorted by size, each of the first few runs of files starts with one that does not shrink.
    for number in 0..1280 {
        let is_odd = number % 10 == 0 && number < 160;
        let length = 20_000 + number;
        repo.write(format!("data/{number}"), if is_odd { noise(length) } else { vec![b'a'; length] });
    }
    assert_eq!(repo.findings(), [""; 0]);
    (0..1280).for_each(|number| repo.write(format!("data/{number}"), noise(2048 + number % 2)));
    assert!(repo.run(&["check"]).stdout.contains("would hold about 2.53 MiB"));
}

#[test]
fn job_files_that_would_not_arrive_are_reported() {
    let repo = with_updater("    jobs/*.yaml: {name: job-config}\n");
    repo.write("jobs/b.yml", format!("periodics:\n{}", periodic("missed", "")));
    repo.write("jobs/c d.yaml", format!("periodics:\n{}", periodic("spaced", "")));
    repo.write("jobs/e.yaml.disabled", format!("periodics:\n{}", periodic("parked", "")));
    assert_eq!(
        repo.findings(),
        ["jobs/b.yml:1 warning undelivered-job-file", "jobs/c d.yaml:1 error invalid-config-map"]
    );
}

#[test]
fn a_secret_among_the_jobs_stops_the_build() {
    let repo = with_updater("    jobs/*.yaml: {name: job-config}\n");
    repo.write("jobs/token.yaml", "apiVersion: v1\nkind: Secret\nstringData: {token: hunter2}\n");
    let run = repo.run(&BUILD).expect_status(1);
    assert!(run.stderr.contains("secret-in-config-map") && !run.stderr.contains("hunter2"), "{run:?}");
    assert!(!repo.path("out").exists());
}
