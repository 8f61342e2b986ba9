//! What jobs clone, and which images they run.

use crate::support::{Repo, periodic};

const POD: &str = "spec: {containers: [{image: 'registry.example/ci:v1', command: [make]}]}";
const OWN: &str = "org: org, repo: repo, base_ref: main";

/// What `check` finds in one job of `org/repo`, as `SEVERITY RULE`.
fn findings(kind: &str, fields: &str, config: &str) -> String {
    let repo = Repo::with_jobs(&format!("{kind}:\n  org/repo:\n  - {{name: a, decorate: true, {fields}, {POD}}}\n"));
    repo.append("config.yaml", config);
    repo.findings().join(", ").replace("jobs/a.yaml:3 ", "")
}

#[test]
fn refs_clash_by_their_paths() {
    let (fails, races) = ("error duplicate-ref", "warning duplicate-ref");
    let other = "org: org, repo: other, base_ref: main";
    for (fields, expected) in [
        (format!("extra_refs: [{{{OWN}, path_alias: github.com/org/repo/}}]"), fails),
        (format!("path_alias: a, extra_refs: [{{{OWN}, path_alias: ./a}}]"), fails),
        (format!("extra_refs: [{{{OWN}, repo_link: 'https://github.com/org/repo'}}]"), fails),
        (format!("extra_refs: [{{{other}}}, {{{other}}}]"), fails),
        (format!("extra_refs: [{{{other}, path_alias: github.com/org/repo}}]"), races),
        (format!("path_alias: a, extra_refs: [{{{OWN}}}]"), ""),
        (format!("extra_refs: [{{{other}}}, {{{other}, path_alias: old}}]"), ""),
        (format!("extra_refs: [{{{OWN}}}], decoration_config: {{skip_cloning: true}}"), ""),
        (format!("extra_refs: [{{{OWN}, clone_uri: 'https://git.example/org/repo'}}]"), ""),
    ] {
        for kind in ["presubmits", "postsubmits"] {
            assert_eq!(findings(kind, &fields, ""), expected, "{kind} {fields}");
        }
    }
    let on_another_host = "github: {link_url: 'https://git.example'}\n";
    assert_eq!(findings("postsubmits", &format!("extra_refs: [{{{OWN}}}]"), on_another_host), "");
}

#[test]
fn an_extra_ref_needs_a_repository_and_a_branch() {
    for (fields, is_valid) in [
        ("org: a, repo: b, base_ref: release/1.7", true),
        ("repo: b, base_ref: main, clone_uri: 'https://git.example/b'", true),
        ("org: a, repo: b, base_sha: abc123", false),
        ("org: a, repo: b, baseRef: main", false),
        ("org: a, repo: b, base_ref: ^main$", false),
        ("org: a, repo: a/b, base_ref: main", false),
        ("repo: b, base_ref: main", false),
    ] {
        let expected = if is_valid { "" } else { "error invalid-extra-ref" };
        assert_eq!(findings("postsubmits", &format!("extra_refs: [{{{fields}}}]"), ""), expected, "{fields}");
    }
    let uncloned = "extra_refs: [{org: a, repo: b}], decoration_config: {skip_cloning: true}";
    assert_eq!(findings("postsubmits", uncloned, ""), "");
}

#[test]
fn a_periodics_alias_is_harmless_only_if_a_ref_has_the_same() {
    let with = |alias: &str| {
        let fields = format!("path_alias: a\nextra_refs: [{{{OWN}, path_alias: {alias}}}]");
        Repo::with_jobs(&format!("periodics:\n{}", periodic("a", &fields))).findings()
    };
    assert_eq!(with("a"), [""; 0]);
    assert_eq!(with("b"), ["jobs/a.yaml:3 warning ignored-clone-option"]);
}

#[test]
fn a_utility_image_is_reported_once_where_it_is_written() {
    let repo = Repo::with_jobs(&format!("periodics:\n{}{}", periodic("a", ""), periodic("b", "")));
    repo.replace("config.yaml", "sidecar:v1", "Sidecar:v1");
    // These jobs clone nothing.
    repo.replace("config.yaml", "clonerefs:v1", "clonerefs:v1:v2");
    assert_eq!(repo.findings(), ["config.yaml:12 error invalid-image"]);
}
