use super::*;

const ALPHA: &str = "shipwright.io/v1alpha1";
const BETA: &str = "shipwright.io/v1beta1";
const REQUIRED: &str = "strategy: {kind: ClusterBuildStrategy, name: s}, output: {image: i}";

fn build(version: &str, metadata: &str, spec: &str) -> String {
    let source = if version == ALPHA && !spec.contains("source:") { "source: {}," } else { "" };
    object(version, "Build", metadata, &format!("spec: {{{REQUIRED}, {source} {spec}}}"))
}

fn run(metadata: &str, spec: &str) -> String {
    object(BETA, "BuildRun", metadata, &format!("spec: {{build: {{name: b}}, {spec}}}"))
}

fn strategy(parameters: &str) -> String {
    let parameters = parameters.replace("{name", "{description: d, name");
    let parts = "steps: [{name: build}], volumes: [{name: cache, overridable: true}, {name: fixed}]";
    object(BETA, "ClusterBuildStrategy", "s", &format!("spec: {{{parts}, parameters: [{parameters}]}}"))
}

fn owned_by(name: &str, uid: &str) -> String {
    format!("ownerReferences: [{{apiVersion: {BETA}, kind: Build, name: {name}, uid: {uid}}}]")
}

/// Each as `LINE SEVERITY RULE`.
fn findings(objects: &[String]) -> Vec<String> {
    deployed(&[], objects).findings().iter().map(|finding| finding.replace("deploy/a.yaml:", "")).collect()
}

#[test]
fn retention_has_the_types_and_fields_of_its_version() {
    let (refused, undecodable) = (Some("1 error invalid-build-retention"), Some("1 error invalid-build-duration"));
    for (version, retention, expected) in [
        (BETA, "failedLimit: 1, succeededLimit: 10000, ttlAfterFailed: 1h30m, atBuildDeletion: true", None),
        (BETA, "failedLimit: '3'", refused),
        (BETA, "failedLimit: 1.5", refused),
        (BETA, "atBuildDeletion: 'true'", refused),
        (BETA, "ttlAfterSuccess: 1h", refused),
        (BETA, "ttlAfterFailed: 7d", undecodable),
        (BETA, "ttlAfterSucceeded: 30", undecodable),
        (ALPHA, "failedLimit: 10001", Some("1 warning invalid-build-retention")),
    ] {
        let found = findings(&[build(version, "b", &format!("retention: {{{retention}}}"))]);
        assert_eq!(found, Vec::from_iter(expected), "{retention}");
    }
    assert_eq!(findings(&[run("r", "retention: {ttlAfterFailed: 1h}")]), NOTHING);
    assert_eq!(findings(&[run("r", "retention: {failedLimit: 1}")]), ["1 error invalid-build-retention"]);
}

#[test]
fn annotations_are_judged_by_what_reads_them() {
    let annotated = |annotation: &str, source: &str| {
        findings(&[build(
            ALPHA,
            &format!("b, annotations: {{{annotation}}}"),
            &format!("source: {{url: u, {source}}}"),
        )])
    };
    assert_eq!(
        annotated("build.shipwright.io/build-runs-deletion: 'true'", ""),
        ["1 warning ignored-build-annotation"]
    );
    assert_eq!(annotated("build.shipwright.io/referenced.secret: 'true'", ""), NOTHING);
    let verify = "build.shipwright.io/verify.repository: 'yes'";
    assert_eq!(annotated(verify, ""), ["1 error invalid-verify-annotation"]);
    assert_eq!(annotated(verify, "credentials: {name: c}"), ["1 warning invalid-verify-annotation"]);
}

#[test]
fn a_value_needs_one_complete_source_of_the_right_type() {
    let defined = strategy("{name: one, default: ''}, {name: many, type: array, defaults: []}");
    for (value, is_valid) in [
        ("name: one, secretValue: {name: s, key: k}", true),
        ("name: many, values: [{value: a}]", true),
        ("name: one, secretValue: {name: s}", false),
        ("name: one, value: a, configMapValue: {name: s, key: k}", false),
        ("name: many, value: a", false),
        ("name: many, values: [{}]", false),
        ("name: shp-output-image, value: a", false),
    ] {
        let found = findings(&[build(BETA, "b", &format!("paramValues: [{{{value}}}]")), defined.clone()]);
        assert_eq!(found, Vec::from_iter((!is_valid).then_some("1 error invalid-build-parameter")), "{value}");
    }
}

#[test]
fn a_missing_value_fails_only_the_run() {
    let objects = [strategy("{name: dockerfile}"), build(BETA, "b", ""), run("r", "")];
    assert_eq!(findings(&objects[..2]), NOTHING);
    assert_eq!(findings(&objects), ["3 error missing-build-parameter"]);
    assert_eq!(findings(&[objects[0].clone(), build(ALPHA, "b", "dockerfile: Containerfile"), run("r", "")]), NOTHING);
}

#[test]
fn only_a_run_that_has_started_may_outlive_its_build() {
    let other = build(BETA, "other", "");
    assert_eq!(findings(&[other.clone(), run("r", "")]), ["2 error missing-build"]);
    let finished = object(BETA, "BuildRun", "r", "spec: {build: {name: b}}, status: {taskRunName: t}");
    assert_eq!(findings(&[other, finished]), NOTHING);
}

#[test]
fn an_exported_owner_reference_must_agree_with_the_build() {
    let (keeps, deletes) =
        (build(BETA, "b, uid: u1", ""), build(BETA, "b, uid: u1", "retention: {atBuildDeletion: true}"));
    let (free, owned) = (run("r, uid: u2", ""), run(&format!("r, uid: u2, {}", owned_by("b", "u1")), ""));
    assert_eq!(findings(&[keeps.clone(), free.clone()]), NOTHING);
    assert_eq!(findings(&[deletes.clone(), owned.clone()]), NOTHING);
    assert_eq!(findings(&[deletes.clone(), run("r", "")]), NOTHING);
    assert_eq!(findings(&[keeps, owned]), ["2 warning build-ownership-mismatch"]);
    assert_eq!(findings(&[deletes.clone(), free]), ["2 warning build-ownership-mismatch"]);
    assert_eq!(
        findings(&[deletes, run(&format!("r, {}", owned_by("b", "old")), "")]),
        ["2 warning dangling-owner-reference"]
    );
}

#[test]
fn a_run_goes_only_with_the_last_of_its_owners() {
    let other_owner = "ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: c, uid: u}]";
    let deletes = build(BETA, "b", "retention: {atBuildDeletion: true}");
    let repo = deployed(&[], &[deletes, run("alone", ""), run(&format!("shared, {other_owner}"), "")]);
    let build = reported(&repo, "build/b");
    assert_eq!(build["deleted_with_it"], serde_json::json!(["build-run/alone"]));
    assert_eq!(build["left_behind"], serde_json::json!(["build-run/shared"]));
}

#[test]
fn the_crd_and_the_controller_each_refuse_some_builds() {
    let (crd, controller) = ("1 error invalid-build-object", "1 error invalid-build-setting");
    let (doubtful, overriding) = ("1 warning invalid-build-setting", "1 error invalid-build-override");
    for (spec, expected) in [
        ("source: {type: Git, git: {url: u, depth: 1}}, volumes: [{name: cache, emptyDir: {}}]", ""),
        ("source: {type: Local}, tolerations: [{key: k, operator: Exists}], env: [{name: A, value: a}]", ""),
        ("trigger: {when: [{name: t, type: Pipeline, objectRef: {name: p, status: [Succeeded]}}]}", ""),
        ("source: {type: Git, git: {URL: u}}", crd),
        ("source: {type: Git, git: {url: u, revision: 1.5}}", crd),
        ("paramValues: [{value: a}]", crd),
        ("trigger: {when: [{name: t, type: GitHub, github: {events: []}}]}", crd),
        ("dockerfile: Containerfile", "1 warning unknown-build-field"),
        ("source: {type: git, git: {url: u}}", controller),
        ("source: {type: Git}", doubtful),
        ("env: [{name: LD_PRELOAD}]", doubtful),
        ("env: [{name: A, value: a, valueFrom: {}}]", controller),
        ("trigger: {when: [{name: t, type: Image}]}", controller),
        ("tolerations: [{key: k, value: v}]", controller),
        ("tolerations: [{key: k, operator: Exists, effect: NoExecute}]", controller),
        ("nodeSelector: {a: b c}", controller),
        ("volumes: [{name: fixed}]", overriding),
    ] {
        assert_eq!(findings(&[build(BETA, "b", spec), strategy("")]).join(", "), expected, "{spec}");
    }
    assert_eq!(findings(&[build(BETA, "Upper", "")]), [crd]);
}

#[test]
fn a_required_field_may_be_in_either_copy() {
    let patch = object(BETA, "Build", "b", "spec: {timeout: 1h}");
    assert_eq!(findings(&[patch.clone(), build(BETA, "b", "")]), NOTHING);
    assert_eq!(findings(&[patch]), ["1 error invalid-build-object"; 2]);
}

#[test]
fn a_run_overrides_only_what_it_may() {
    let sized = |step: &str| run("r", &format!("stepResources: [{{name: {step}, resources: {{}}}}]"));
    assert_eq!(findings(&[sized("build"), build(BETA, "b", ""), strategy("")]), NOTHING);
    assert_eq!(findings(&[sized("push"), build(BETA, "b", ""), strategy("")]), ["1 error invalid-build-override"]);
    let embedding = |own| object(BETA, "BuildRun", "r", &format!("spec: {{build: {{spec: {{{REQUIRED}}}}}, {own}}}"));
    assert_eq!(findings(&[embedding("env: []")]), NOTHING);
    assert_eq!(findings(&[embedding("timeout: 1h")]), ["1 error invalid-build-override"]);
}

#[test]
fn a_patch_may_leave_the_build_and_the_source_to_its_base() {
    let source = "source: {type: Git, git: {url: 'https://git.example/a'}}";
    let bases = [build(BETA, "b", source), run("r", "")];
    let patches = [
        object(BETA, "Build", "b", "spec: {output: {timestamp: SourceTimestamp}}"),
        object(BETA, "BuildRun", "r", "spec: {timeout: 10m}"),
    ];
    assert_eq!(findings(&[bases, patches.clone()].concat()), NOTHING);
    let alone = findings(&patches);
    assert!(
        ["1 error invalid-build-setting", "2 error missing-build"].iter().all(|it| alone.contains(&it.to_string()))
    );
}

#[test]
fn no_fix_turns_on_the_deletion_of_runs() {
    let fixable = |name: &str| {
        let repo = deployed(&[], &[build(ALPHA, &format!("b, annotations: {{build.build.dev/{name}: 'true'}}"), "")]);
        assert_eq!(repo.findings(), ["deploy/a.yaml:1 warning ignored-build-annotation"]);
        !repo.run(&["check", "--diff"]).stdout.is_empty()
    };
    assert_eq!(["verify.repository", "build-run-deletion"].map(fixable), [true, false]);
}
