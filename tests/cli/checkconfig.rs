//! What the cases cannot say about `checkconfig`: usage, notices, and files outside the repository.

use std::process::Command;

use crate::support::{BINARY, Repo, Run, periodic};

fn checkconfig(repo: &Repo, flags: &[&str]) -> Run {
    repo.run(&[&["checkconfig", "-config-path", "config.yaml", "-job-config-path=jobs"], flags].concat())
}

fn with_periodic(fields: &str) -> Repo {
    Repo::with_jobs(&format!("periodics:\n{}", periodic("nightly", fields)))
}

fn with_status_file(cluster: &str, location: impl FnOnce(&Repo) -> String) -> Repo {
    let repo = with_periodic(&format!("cluster: {cluster}"));
    repo.append("config.yaml", &format!("  build_cluster_status_file: {}\n", location(&repo)));
    repo
}

#[test]
fn flags_are_read_as_go_reads_them() {
    let warned = with_periodic("path_alias: example.org/x");
    for (flags, status) in [
        (&["-strict"][..], 1),
        (&["-strict=1"], 1),
        (&["--strict", "--strict=F"], 0),
        (&["--strict", "false"], 1),
        (&["word", "--strict"], 0),
        (&["--", "--strict"], 0),
        (&["--exclude-warning", "--strict"], 0),
        (&["--strict", "-help"], 0),
        (&["--strict", "--h"], 0),
        (&["--prow-yaml-path=x"], 1),
        (&["--supplemental-prow-config-dir="], 1),
        (&["--strict=yes"], 2),
        (&["---strict"], 2),
        (&["-no-such-flag"], 2),
        (&["--warnings"], 2),
        (&["--github-hourly-tokens=many"], 2),
        (&["--github-client.initial-delay=1"], 2),
    ] {
        assert_eq!(checkconfig(&warned, flags).status, status, "{flags:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_named_checkconfig_is_that_command() {
    let repo = with_periodic("max_concurrency: -1");
    std::os::unix::fs::symlink(BINARY, repo.path("checkconfig")).unwrap();
    let run = |flags: &[&str]| Run::of(Command::new(repo.path("checkconfig")).args(flags).current_dir(repo.root()));
    run(&["-config-path=config.yaml"]).expect_status(0);
    run(&["-config-path=config.yaml", "-job-config-path=jobs"]).expect_status(1);
}

#[test]
fn checks_that_need_a_network_are_said_to_be_skipped() {
    let repo = with_status_file("build", |_| "gs://example-bucket/status.json".to_owned());
    let app =
        checkconfig(&repo, &["--strict", "--github-app-id=1", "--github-app-private-key-path=key"]).expect_status(0);
    assert!(app.stderr.contains("skipped validate-github-app-installation"), "{app:?}");
    assert!(app.stderr.contains("skipped the cluster names in validate-cluster-field"), "{app:?}");

    assert!(repo.run(&["check", "--expensive-checks"]).stderr.contains("skipped verify-owners-presence"));

    repo.write("plugins.yaml", "plugins: {}\n");
    let owners = ["--plugin-config=plugins.yaml", "--warnings=verify-owners-presence", "--github-token-path=token"];
    assert!(checkconfig(&repo, &owners).expect_status(0).stderr.contains("skipped verify-owners-presence"));
    assert!(checkconfig(&repo, &owners[..2]).expect_status(1).stderr.contains("without --github-token-path"));
}

#[cfg(unix)]
#[test]
fn a_local_status_file_lists_the_clusters() {
    let repo = with_status_file("arm-builds", |repo| repo.path("status.json").display().to_string());
    let strict = |content: &str| {
        repo.write("status.json", content);
        checkconfig(&repo, &["--strict"])
    };
    strict(r#"{"arm-builds": "Error"}"#).expect_status(0);
    assert!(strict(r#"{"arm-build": "Reachable"}"#).expect_status(1).stderr.contains("did you mean `arm-build`?"));
    let garbled = strict(r#""private text""#).expect_status(1);
    assert!(garbled.stderr.contains("unusable-cluster-status") && !garbled.stderr.contains("private"), "{garbled:?}");
}

#[test]
fn retired_names_say_since_when_and_what_replaces_them() {
    let repo = with_periodic("");
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    repo.write("plugins.yaml", "plugins:\n  org: [transfer-issue]\nowners:\n  labels_blacklist: [lgtm]\n");
    assert_eq!(repo.findings(), ["plugins.yaml:2 warning retired-plugin", "plugins.yaml:4 warning retired-field"]);
    let text = repo.run(&["check"]).expect_status(0).stdout;
    assert!(
        ["August 2026", "`issue-management`", "June 2022", "`labels_denylist`"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn a_label_that_tide_ignores_is_one_finding_for_all_repositories() {
    let repo = with_periodic("");
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    repo.write("plugins.yaml", "plugins:\n  org: [hold]\n");
    repo.append("config.yaml", "tide:\n  queries:\n  - repos: [org/a, org/b, org/c]\n");
    assert_eq!(repo.findings().iter().filter(|finding| finding.ends_with("plugin-ignored-by-tide")).count(), 1);
}
