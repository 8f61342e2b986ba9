//! A line that ends in `#! RULE` must get that finding, and no other line may get one of these rules.

use crate::support::{Repo, periodic};

#[track_caller]
fn assert_marks(repo: &Repo) {
    let mut wanted = Vec::new();
    for file in ["config.yaml", "jobs/a.yaml", "plimsoll.yaml"] {
        for (number, line) in (1..).zip(repo.read(file).lines()) {
            wanted.extend(line.split_once("#! ").map(|(_, rule)| format!("{file}:{number} {rule}")));
        }
    }
    let report = repo.run(&["check", "--notes", "--format", "json"]).json();
    let found = report["diagnostics"].as_array().unwrap().iter();
    let found = found.map(|it| (it["file"].as_str().unwrap(), &it["line"], it["rule"].as_str().unwrap()));
    let found: Vec<String> = found
        .filter(|(.., rule)| wanted.iter().any(|mark| mark.ends_with(&format!(" {rule}"))))
        .map(|(file, line, rule)| format!("{file}:{line} {rule}"))
        .collect();
    assert!(!wanted.is_empty());
    assert_eq!(found, wanted, "{report:#}");
}

/// One periodic for each item, which gives its further fields.
fn periodics(fields: &[&str]) -> Repo {
    let jobs: String =
        fields.iter().enumerate().map(|(index, fields)| periodic(&format!("job-{index}"), fields)).collect();
    Repo::with_jobs(&format!("periodics:\n{jobs}"))
}

/// One periodic for each item, which gives the fields of its container.
fn containers(fields: &[&str]) -> Repo {
    let job = |(index, fields)| {
        format!("- name: job-{index}\n  interval: 1h\n  spec:\n    containers:\n    - image: ci:v1\n      {fields}\n")
    };
    Repo::with_jobs(&format!("periodics:\n{}", fields.iter().enumerate().map(job).collect::<String>()))
}

/// A debug build crashes if it finds fault with a pod of a shape that has passed.
#[test]
fn a_sound_pod_vouches_for_no_other_that_differs_in_what_is_checked() {
    let from_secret = "valueFrom: {secretKeyRef: {name: a, key: b}}";
    let repo = containers(&[
        &format!("env: [{{name: A, {from_secret}}}]"),
        &format!("env: [{{name: A, value: a, {from_secret}}}] #! invalid-pod"),
        "imagePullPolicy: Always",
        "imagePullPolicy: always #! invalid-pod",
        "securityContext: {runAsUser: 1}",
        "securityContext: {runAsUser: -1} #! invalid-pod",
        "ports: [{containerPort: 80}]",
        "ports: [{containerPort: 80000}] #! invalid-pod",
        "args: [a]",
        "args: [b]",
    ]);
    repo.replace("jobs/a.yaml", "ci:v1\n      args: [b]", "'ci:v1 ' #! invalid-pod\n      args: [b]");
    assert_marks(&repo);
}

#[test]
fn pods_of_one_shape_each_run_their_own_image() {
    let repo = containers(&["args: [a]", "args: [b]", "args: [c]"]);
    repo.replace("jobs/a.yaml", "ci:v1\n      args: [b]", "ci:v2\n      args: [b]");
    let users = |image: &str| {
        let listed = repo.run(&["report", "--uses", &format!("image/{image}")]).expect_status(0).stdout;
        ["job-0", "job-1", "job-2"].map(|job| listed.contains(job))
    };
    assert_eq!([users("ci:v1"), users("ci:v2")], [[true, false, true], [false, true, false]]);
}

#[test]
fn known_annotations() {
    let repo = periodics(&[
        "annotations: {testgrid-dashboards: 'a,'} #! malformed-annotation",
        "annotations: {fork-per-release-cron: '0 1 * * *', fork-per-release-periodic-interval: 1h} #! malformed-annotation",
        "annotations: {testgrid-dashboard: a, testgrid-tab-name: b} #! misspelt-annotation",
        "annotations: {testgrid-description: a} #! misspelt-annotation",
        "annotations: {testgrid-alert-email: a@b.example} #! ignored-annotation",
        "annotations: {testgrid-create-test-group: 'false', testgrid-days-of-results: '3'} #! ignored-annotation",
        "labels: {testgrid-dashboards: a} #! ignored-annotation",
        "annotations: {testgrid-owner: a} #! misspelt-annotation",
        "annotations: {testgrid-days-of-results: '3', testgrid.io/a: a, descriptions: b, fork-per-release: mine}",
    ]);
    repo.append("plimsoll.yaml", "annotations: {descriptions: true, fork-per-release: {type: string}}\n");
    assert_marks(&repo);
}

#[test]
fn annotation_schemas() {
    let repo = periodics(&[
        "annotations: {retries: '3', owner: a@b.example, remote: a, endless: a}",
        "annotations: {retries: '9'} #! annotation-schema-violation",
        "annotations: {owner: nobody} #! annotation-schema-violation",
        "annotations: {retires: '1'} #! misspelt-annotation",
    ]);
    repo.append(
        "plimsoll.yaml",
        "annotations:
  retries: {$ref: '#/$defs/few', $defs: {few: {type: integer, maximum: 5}}}
  owner: {format: email, x-note: free}
  endless: {$ref: '#'}
  remote:
    anyOf:
    - $ref: https://schemas.invalid/a.json #! invalid-annotation-schema
    - $ref: other.json #! invalid-annotation-schema
  dangling:
    type: string
    $ref: '#/$defs/gone' #! invalid-annotation-schema
  keyword:
    maxlength: 3 #! invalid-annotation-schema
  wrong-type:
    title: a
    type: text #! invalid-annotation-schema
  wrong-pattern:
    title: a
    pattern: '(' #! invalid-annotation-schema
  wrong-format:
    title: a
    format: mail #! invalid-annotation-schema
  wrong-draft:
    title: a
    $schema: https://schemas.invalid/draft #! invalid-annotation-schema
  no-schema: string #! invalid-annotation-schema
",
    );
    assert_marks(&repo);
}

#[test]
fn preset_labels() {
    let repo = periodics(&[
        "labels: {preset-cahce: 'true'} #! unmatched-preset-label",
        "labels: {preset-removed: 'true'} #! unmatched-preset-label",
        "labels: {preset-removed: 'true'} #! unmatched-preset-label",
        "labels: {preset-go: old} #! unmatched-preset-label",
        "labels: {preset-cloud: 'true'} #! unmatched-preset-label",
        "annotations: {preset-go: new} #! preset-in-annotations",
        "labels: {preset-cache: 'false', team: blue}",
        "labels: {team: red}",
    ]);
    repo.append(
        "jobs/a.yaml",
        "presets:
- labels: {preset-cache: 'true'}
- labels: {preset-go: new}
- labels: {preset-cloud: 'true', region: east}
- labels: {team: red}
- labels: {preset-idle: 'true'} #! unused-preset
",
    );
    assert_marks(&repo);
    repo.append("config.yaml", "in_repo_config: {enabled: {'*': true}}\n");
    assert!(!repo.run(&["check", "--notes"]).stdout.contains("unused-preset"));
    repo.write("jobs/b.yaml", "presets: [");
    assert!(!repo.run(&["check"]).stdout.contains("unmatched-preset-label"));
}

#[test]
fn units() {
    assert_marks(&containers(&[
        "resources: {requests: {memory: 2000m}} #! wrong-unit",
        "resources: {limits: {memory: 4}} #! wrong-unit",
        "resources: {requests: {cpu: 500M}} #! wrong-unit",
        "resources: {requests: {cpu: 500m, memory: 1288490188800m, ephemeral-storage: 0}}",
    ]));
}

#[test]
fn pods_and_concurrency() {
    assert_marks(&Repo::with_jobs(
        "postsubmits:
  org/a:
  - name: build
    max_concurrency: 1
    spec:
      volumes:
      - {name: idle, emptyDir: {}} #! unmounted-volume
      - {name: docker, hostPath: {path: /var/run/docker.sock}} #! runtime-socket
      containers:
      - image: registry.example:5000/ci
        imagePullPolicy: IfNotPresent #! stale-latest-image
        volumeMounts: [{name: docker, mountPath: /docker.sock}]
  org/b:
  - name: build #! conflicting-concurrency
    spec: {containers: [{image: 'ci:latest'}]}
  org/c:
  - name: build
    max_concurrency: 1
    spec: {containers: [{image: 'ci:v1', imagePullPolicy: IfNotPresent}]}
",
    ));
}

#[test]
fn slack() {
    let repo = periodics(&[
        "reporter_config: {slack: {channel: a}} #! silent-slack-report",
        "extra_refs: [{org: org, repo: a, base_ref: main}]\nreporter_config: {slack: {channel: a}}",
        "extra_refs: [{org: org, repo: a, base_ref: main}]\nreporter_config: {slack: {report: true}} #! silent-slack-report",
        "reporter_config: {slack: {channel: a, job_states_to_report: []}}",
        "reporter_config: {slack: {report: false}}",
    ]);
    repo.append(
        "config.yaml",
        "slack_reporter_configs:
  org: {channel: a, job_states_to_report: [failure], job_types_to_report: [postsubmit]}
  org/b: {channel: a, job_types_to_report: [periodic]} #! silent-slack-report
  org/c: {channel: a, job_states_to_report: [error], job_types_to_report: [periodics]} #! unknown-slack-filter
",
    );
    assert_marks(&repo);
}
