use serde_json::Value;

use crate::support::{Repo, periodic};

const WIDGETS: &str = "jobs/widgets/widgets.yaml";

fn diagnostics(repo: &Repo) -> Vec<Value> {
    let run = repo.run(&["check", "--notes", "--format", "json"]);
    assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
    let is_ours =
        |found: &Value| ["policy", "exception", "setting"].iter().any(|word| text(found, "rule").contains(word));
    run.json()["diagnostics"].as_array().unwrap().iter().filter(|found| is_ours(found)).cloned().collect()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap()
}

fn line_of(repo: &Repo, place: &Value) -> String {
    let line = place["line"].as_u64().unwrap() as usize;
    repo.read(text(place, "file")).lines().nth(line - 1).unwrap().trim().to_owned()
}

/// Each finding as `SEVERITY RULE: the text of its line`.
fn found(repo: &Repo) -> Vec<String> {
    let describe = |it: &Value| format!("{} {}: {}", text(it, "severity"), text(it, "rule"), line_of(repo, it));
    diagnostics(repo).iter().map(describe).collect()
}

fn with_policies(policies: &str) -> Repo {
    let jobs = [periodic("one", "labels: {b: '', a: '', c: ''}"), periodic("two", "annotations: {size: 'big, old'}")];
    let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.concat()));
    repo.append("plimsoll.yaml", &format!("policies:\n{policies}"));
    repo
}

#[test]
fn each_policy_of_the_example_fails_at_the_line_to_edit() {
    assert_eq!(found(&Repo::copy_of("examples/acme")), [""; 0]);
    let table = [
        ("no-presubmit-in-trusted", "always_run: true", "cluster: trusted", "cluster: trusted"),
        ("no-secrets-for-presubmits", "preset-go-cache", "preset-registry-push", "preset-registry-push: \"true\""),
        ("guaranteed-resources", "resources: *large", "resources: {}", "resources: {}"),
        (
            "fits-a-node",
            "resources: *large",
            "resources:\n          limits: &x {cpu: 8, memory: 1Gi}\n          requests: *x",
            "limits: &x {cpu: 8, memory: 1Gi}",
        ),
        ("quick-presubmits", "timeout: 2h", "timeout: 151m", "timeout: 151m"),
        (
            "builder-needs-credentials",
            "preset-registry-push: \"true\"",
            "preset-registry-push: \"false\"",
            "preset-registry-push: \"false\"",
        ),
        ("publish-from-reviewed-branches", "[^main$, ", "[main, ", r"branches: [main, '^release-\d+\.\d+$']"),
        ("job-names", "name: ci-widgets-soak", "name: soak", "- name: soak"),
        ("owned-jobs", "team: docs", "owner: docs", "annotations:"),
    ];
    for (policy, old, new, line) in table {
        let repo = Repo::copy_of("examples/acme");
        repo.replace(WIDGETS, old, new);
        let findings = diagnostics(&repo);
        let [finding] = findings.as_slice() else { panic!("{policy}: {findings:#?}") };
        assert!(text(finding, "message").contains(&format!("`{policy}`")), "{finding:#}");
        assert_eq!((text(finding, "file"), line_of(&repo, finding).as_str()), (WIDGETS, line));
        assert_eq!(text(finding, "severity"), if policy == "quick-presubmits" { "warning" } else { "error" });
        assert!(finding["labels"].as_array().unwrap().iter().any(|label| label["file"] == "plimsoll.yaml"));
    }
}

#[test]
fn the_schema_of_the_example_refuses_an_unknown_team() {
    let repo = Repo::copy_of("examples/acme");
    repo.replace(WIDGETS, "team: docs", "team: dcos");
    let run = repo.run(&["check"]).expect_status(1);
    assert!(
        run.stdout.contains("annotation-schema-violation") && run.stdout.contains("did you mean `docs`?"),
        "{run:?}"
    );
}

#[test]
fn true_expressions_pass_and_their_negations_fail() {
    let truths = [
        "!job.hidden && job.job_queue_name == '' && job.max_concurrency == 0 && job.spec.volumes == []",
        "job.labels['absent'] == '' && !('absent' in job.labels) && !has(job.hidden) && has(job.spec)",
        "job.spec.containers.all(c, !c.securityContext.privileged && size(c.resources.limits) == 0)",
        "!has(job.pipeline_run_spec.pipelineRef) && job.pipeline_run_spec.pipelineRef.name == ''",
        "job.pipeline_run_spec.params.all(p, false) && !('a' in job.pipeline_run_spec.params)",
        "job.spec.containers.all(c, quantity(c.resources.limits.cpu) == 0)",
        "kind == 'periodic' && repo == '' && file == 'jobs/a.yaml' && job.namespace != ''",
        "quantity('1000m') == 1 && quantity('1Gi') > quantity('1G') && quantity('') == 0 && 1 < quantity('2')",
        "duration(job.interval) == duration('60m') && duration('1h') + duration('1s') > duration('1h')",
        "job.name == 'two' || job.labels.map(key, key) == ['a', 'b', 'c']",
        "job.name == 'one' || 'old' in commaList(job.annotations.size)",
        r"job.name.matches(r'^\Q\E(one|two)$') && 'A,b'.lowerAscii().split(',')[0].size() == int('1')",
        "[1, 2].filter(n, n > 1) == [2] && [1, 2].exists_one(n, n == 1) && 'abc'.substring(1) == 'bc'",
        "!job.runsOn('main')",
    ];
    let policies = |sign: &str| -> String {
        truths
            .iter()
            .enumerate()
            .map(|(n, truth)| format!("- name: p{n}\n  require: |\n    {sign}({truth})\n"))
            .collect()
    };
    assert_eq!(found(&with_policies(&policies(""))), [""; 0]);
    let violations = found(&with_policies(&policies("!")));
    assert_eq!(violations.iter().filter(|line| line.starts_with("error policy-violation")).count(), 2 * truths.len());
}

#[test]
fn a_broken_policy_is_one_error_at_its_own_line() {
    let doubling = format!("require: size(['ab']{}) > 0 || true", ".map(s, s + s)".repeat(30));
    let looping = format!("require: ({}true{})", "[1,2,3,4,5,6,7,8,9].all(n, ".repeat(12), ")".repeat(12));
    let failing = "require: int(job.name) > 0";
    for line in ["require: job.clustr == ''", "require: (", "require: !job.hidden", failing, &doubling, &looping] {
        let repo = with_policies(&format!("- name: p\n  level: note\n  {line}\n"));
        assert_eq!(found(&repo), [format!("error invalid-policy: {line}")]);
    }
}

#[test]
fn an_incomplete_policy_is_an_error() {
    let repo = with_policies(
        "- name: a\n- require: 'true'\n- name: b\n  when:\n  require: 'false'\n- {name: b, require: 'true', except: [{reason: x}]}\n",
    );
    let lines = ["- name: a", "- require: 'true'", "when:"].into_iter();
    let lines = lines.chain(["- {name: b, require: 'true', except: [{reason: x}]}"; 2]);
    assert_eq!(found(&repo), lines.map(|line| format!("error invalid-policy: {line}")).collect::<Vec<_>>());
}

#[test]
fn exceptions_excuse_jobs_and_idle_ones_are_noted() {
    let except = "  except:\n  - {job: one, file: jobs/}\n  - job: gone\n  - {job: two, file: job}\n";
    assert_eq!(
        found(&with_policies(&format!("- name: p\n  require: job.hidden\n{except}"))),
        [
            "error policy-violation: - name: two",
            "note unused-policy-exception: - job: gone",
            "note unused-policy-exception: - {job: two, file: job}",
        ]
    );
}

#[test]
fn a_policy_that_is_off_finds_nothing() {
    assert_eq!(found(&with_policies("- {name: p, require: 'false', level: off}\n")), [""; 0]);
}

#[test]
fn constants_are_shared_and_typed() {
    let policy = |require: &str| {
        let repo = with_policies(&format!("- name: p\n  require: {require}\n"));
        repo.append("plimsoll.yaml", "constants:\n  names: [one, three]\n  most: {cpu: 4}\n");
        found(&repo)
    };
    assert_eq!(
        policy("job.name in constants.names && constants.most.cpu == 4"),
        ["error policy-violation: - name: two"]
    );
    for mistake in ["job.name in constants.nams", "job.max_concurrency in constants.names", "job.name in names"] {
        assert_eq!(policy(mistake), [format!("error invalid-policy: require: {mistake}")]);
    }
}

#[test]
fn sums_of_quantities_are_exact() {
    let holds = [
        "quantity('1100m') + quantity('2200m') == quantity('3300m')",
        "quantity('1100m') * 3.0 == 3.3 && quantity('300m') - quantity('100m') == quantity('200m')",
        "commaList('100m, 200m').map(q, quantity(q)).sum() == quantity('300m')",
        "job.spec.volumes.map(v, quantity(v.name)).sum() == 0.0 && [1, 2].sum() == 3",
        "commaList('1h, 30m').map(d, duration(d)).sum() == duration('90m')",
    ];
    let policies = (0..).zip(holds).map(|(n, it)| format!("- name: p{n}\n  require: {it}\n"));
    assert_eq!(found(&with_policies(&policies.collect::<String>())), [""; 0]);
}

#[test]
fn a_pattern_excuses_only_whole_names() {
    let except =
        |entry: &str| found(&with_policies(&format!("- name: p\n  require: 'false'\n  except:\n  - {entry}\n")));
    assert_eq!(except("pattern: t.o|one"), [""; 0]);
    assert_eq!(except("pattern: o.*"), ["error policy-violation: - name: two"]);
    assert_eq!(except("pattern: n|tw").len(), 3);
    assert!(except("pattern: a)|(.*").contains(&"error invalid-policy: - pattern: a)|(.*".to_owned()));
    assert_eq!(except("job: o.e").len(), 3);
}

#[test]
fn a_key_is_unique_unless_a_value_is_the_same() {
    let jobs = [("a", "x", 1), ("b", "y", 1), ("c", "x", 1), ("d", "x", 2)].map(|(name, team, most)| {
        periodic(name, &format!("labels: {{team: {team}}} # {name}\nmax_concurrency: {most} # {name}"))
    });
    let policy = |more: &str| {
        let repo = Repo::with_jobs(&format!("periodics:\n{}", jobs.concat()));
        repo.append("plimsoll.yaml", &format!("policies:\n- name: p\n  unique: '[kind, job.labels.team]'\n{more}"));
        found(&repo)
    };
    let repeated = |name| format!("error policy-violation: labels: {{team: x}} # {name}");
    assert_eq!(policy(""), [repeated("c"), repeated("d")]);
    assert_eq!(policy("  except: [{job: a}]\n"), [repeated("d")]);
    assert_eq!(policy("  when: job.name != 'd'\n  except: [{job: b}]\n")[0], repeated("c"));
    assert_eq!(policy("  unless_same: job.max_concurrency\n"), ["error policy-violation: max_concurrency: 2 # d"]);
}

#[test]
fn presets_and_settings_are_judged_at_their_lines() {
    let repo = with_policies(
        "- {name: a, for: presets, require: \"preset.env.all(e, e.name != 'TOKEN')\"}
- {name: b, for: config, require: config.pod_namespace == 'ci' && config.tide.sync_period != ''}
- {name: c, for: config, require: \"'hold' in plugins.plugins['org'].plugins\"}
- {name: d, for: config, require: duration(config.sinker.max_pod_age) == duration('24h')}
- {name: e, require: job.namespace == config.pod_namespace && size(jobs.one) == 1}\n",
    );
    repo.write("jobs/b.yaml", "presets:\n- labels: {preset-a: 'true'}\n  env:\n  - name: A\n  - name: TOKEN\n");
    assert!(found(&repo).iter().any(|it| it.starts_with("error invalid-policy: - {name: c")), "{:?}", found(&repo));
    repo.write("plugins.yaml", "plugins:\n  org:\n    plugins: [trigger]\n");
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    let lines = ["pod_namespace: test-pods", "- name: TOKEN", "plugins: [trigger]"];
    assert_eq!(found(&repo), lines.map(|line| format!("error policy-violation: {line}")));
}

#[test]
fn testgrid_is_judged_as_its_configurator_joins_it() {
    let annotations = "annotations:\n  testgrid-dashboards: first, second\n  testgrid-alert-email: a@example.com";
    let repo = Repo::with_jobs(&format!("periodics:\n{}", periodic("one", annotations)));
    let policies = "policies:
- {name: mail, for: tabs, require: tab.alert_options.alert_mail_to_addresses != ''}
- {name: grouped, for: dashboards, require: size(dashboard.groups) == 1 && size(dashboard.dashboard_tab) > 0}
- {name: ours, for: test-groups, require: test_group.name in jobs}
- {name: prefix, for: dashboard-groups, require: \"dashboard_group.dashboard_names.all(d, d in dashboards)\"}
- {name: shown, require: job.name in test_groups}\n";
    repo.append("plimsoll.yaml", policies);
    assert_eq!(found(&repo).iter().filter(|it| it.starts_with("error invalid-policy")).count(), 5);
    repo.append("plimsoll.yaml", "testgrid: [grid.yaml]\n");
    repo.write(
        "grid.yaml",
        "dashboard_groups:\n- {name: all, dashboard_names: [first]}\ndashboards:\n- name: first\n- name: second\n  dashboard_tab:
  - {name: old, test_group_name: old, alert_options: {alert_mail_to_addresses: b@example.com}}
test_groups:\n- {name: old, gcs_prefix: a/b}\n",
    );
    let lines = ["- name: second", "- {name: old, gcs_prefix: a/b}", "testgrid-dashboards: first, second"];
    assert_eq!(found(&repo), lines.map(|line| format!("error policy-violation: {line}")));
}
