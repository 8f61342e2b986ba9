//! What is said of branch, path and trigger patterns, and of crons.

use crate::support::Repo;

const POD: &str = "decorate: true, spec: {containers: [{image: 'example.org/ci:1', command: [make]}]}";
const RULES: &str = "dead-pattern glob-as-regex catch-all-pattern leading-slash job-never-runs unanchored-branch \
    overlapping-jobs possible-overlap greedy-trigger cron-time-zone cron-never-fires misleading-cron uneven-cron";

/// Each row is the fields of some jobs, separated by `; `, and the start and a part of the one finding, if any.
fn expect(section: &str, rows: &[(&str, &str, &str)]) {
    for (jobs, start, part) in rows {
        let name =
            |index, fields: &str| if fields.contains("name:") { String::new() } else { format!("name: job{index},") };
        let jobs =
            jobs.split("; ").enumerate().map(|(index, job)| format!("  - {{{} {job}, {POD}}}\n", name(index, job)));
        let yaml = format!("{section}\n{}", String::from_iter(jobs));
        let report = Repo::with_jobs(&yaml).run(&["check", "--notes", "--format", "json"]).json();
        let found: Vec<_> = (report["diagnostics"].as_array().unwrap().iter())
            .filter(|it| it["severity"] == "error" || RULES.split(' ').any(|rule| it["rule"] == rule))
            .map(|it| ["severity", "rule", "message", "help"].map(|key| it[key].as_str().unwrap_or("")).join(" "))
            .collect();
        assert_eq!(found.len(), usize::from(!start.is_empty()), "{yaml}{found:#?}");
        assert!(found.iter().all(|it| it.starts_with(start) && it.contains(part)), "{yaml}{found:#?}");
    }
}

const PRESUBMITS: &str = "presubmits:\n  org/repo:";
const POSTSUBMITS: &str = "postsubmits:\n  org/repo:";

#[test]
#[rustfmt::skip]
fn paths() {
    expect(PRESUBMITS, &[
        (r"run_if_changed: '^docs/|\\.md$'", "warning dead-pattern", "one backslash"),
        (r#"run_if_changed: "^(a|b)\\.go$\n""#, "warning dead-pattern", "line break"),
        (r#"run_if_changed: "^api/|^cmd/\n""#, "warning dead-pattern", "`^cmd/` matches no path"),
        ("run_if_changed: '^(api/| cmd/| pkg/)'", "warning dead-pattern", "` cmd/`"),
        ("run_if_changed: '^api/| ^cmd/'", "warning dead-pattern", "` ^cmd/` matches no path: there is a space"),
        ("run_if_changed: '^(docs/|README)$'", "warning dead-pattern", "trailing `/`"),
        ("run_if_changed: '^LICENSE$/'", "warning dead-pattern", "anchor"),
        ("run_if_changed: '^/(api|cmd)/'", "warning dead-pattern", "leading `/`"),
        ("run_if_changed: './hack/'", "warning dead-pattern", "`./`"),
        ("run_if_changed: '^(cmd/*|pkg/*)$'", "warning glob-as-regex", "`cmd/name`"),
        ("run_if_changed: 'test_*.py'", "warning glob-as-regex", "`test_name.py`"),
        ("run_if_changed: '^pkg/*/types.go'", "warning glob-as-regex", "`pkg/name/types.go`"),
        (r"run_if_changed: '\.{yaml,yml}$'", "warning glob-as-regex", "braces"),
        ("skip_if_only_changed: '^(docs/|)'", "warning catch-all-pattern", "stray `|`"),
        ("run_if_changed: '/staging/src/'", "warning leading-slash", "`staging/src/name`"),
        (r"run_if_changed: '^docs/*|/(a|b)/|\.ya*ml$|^My Files/|/OWNERS$|^a{1,2}/'", "", ""),
        ("run_if_changed: '^$'; run_if_changed: '.*'; run_if_changed: '^(|.*/)OWNERS$'", "", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn branches() {
    expect(PRESUBMITS, &[
        ("branches: ['main, dev']", "error job-never-runs", "a space"),
        ("branches: ['^v1$', '^v2$'], skip_branches: [dev, '^v']", "error job-never-runs", "also skipped"),
        ("skip_branches: ['v*']", "error job-never-runs", "`v*` skips every branch"),
        (r"branches: [main, 'v1\\.2']", "warning dead-pattern", "backslash"),
        ("branches: ['main,dev']", "warning dead-pattern", "comma"),
        ("skip_branches: [refs/heads/dev]", "warning dead-pattern", "`refs/heads/`"),
        ("branches: ['^release-*$']", "warning glob-as-regex", "`release-2.0`"),
        ("branches: [main, '']", "warning catch-all-pattern", "empty entry"),
        ("skip_branches: ['.*']; branches: ['^$']; branches: ['^v'], skip_branches: ['^v1']", "", ""),
        (r"branches: ['^release-*', '^v0*\d+$', '^café$']; branches: ['(a', 'b)']", "", ""),
        ("branches: ['a.{40}$'], skip_branches: ['a.{40}$']", "", ""),
    ]);
    expect(POSTSUBMITS, &[
        ("branches: [v1.2]", "note unanchored-branch", r"`^v1\.2$`"),
        ("branches: ['^main$', '^release-']", "", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn overlaps() {
    expect(PRESUBMITS, &[
        ("name: a, branches: [v1.10]; name: a, branches: [v1.1]", "warning overlapping-jobs", "`^v1.1$`"),
        ("name: a, branches: [main]; name: a, branches: ['^main$']", "warning overlapping-jobs", "on `main`"),
        ("context: c, branches: ['^v']; context: c, branches: ['2$']; branches: [v2]", "warning overlapping-jobs", "on `v2`"),
        ("context: c, branches: ['^v.+']; context: c, branches: ['-lts$']", "note possible-overlap", "`v-lts`"),
        ("name: a, branches: [main]; name: a, branches: [main]", "error duplicate-job", ""),
        ("name: a, branches: [main]; name: a, branches: [dev]; name: a, branches: ['^v.*']", "", ""),
        ("name: a, branches: [v1.1], skip_branches: [v1.10]; name: a, branches: [v1.10]", "", ""),
        ("context: c, skip_report: true, branches: [v1]; context: c, branches: [v10]", "", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn triggers() {
    expect(PRESUBMITS, &[
        ("trigger: /test unit, rerun_command: /test unit; name: unit-race", "warning greedy-trigger", "`/test unit-race`"),
        ("name: go1.2; name: go1-2", "warning greedy-trigger", "also starts `go1.2`"),
        ("trigger: '/test unit$', rerun_command: /test unit; name: unit-race; name: unit", "", ""),
        ("trigger: /test a, rerun_command: /test a, branches: [main]; name: ab, branches: [dev]", "", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn crons() {
    expect("periodics:", &[
        ("cron: 'TZ=UTC 0 3 * * *'", "error cron-time-zone", "UTC"),
        ("cron: '0 0 31 4 *'", "warning cron-never-fires", "no day 31 in month 4"),
        ("cron: ', * * * *'", "warning cron-never-fires", "no minute"),
        ("cron: '0 6, 18 * * *'", "warning misleading-cron", "minute 6 of hour 18"),
        ("cron: '*/5 * * * * *'", "warning misleading-cron", "every minute of every hour"),
        ("cron: '* */12 * * *'", "warning misleading-cron", "60 times in hour 0,12"),
        ("cron: '0 */48 * * *'", "warning misleading-cron", "step of 48"),
        ("cron: '0 0 1-7 * MON'", "warning misleading-cron", "also on weekday 1"),
        ("cron: '@every -1h'", "warning misleading-cron", "every second"),
        ("cron: '0 */18 * * *'", "note uneven-cron", "hour 0,18"),
        ("cron: '* * 30 2 *'; cron: '5 15-23/24 * * *'; cron: '* 9-17 * * 1-5'; cron: '30 0 3 * * *'", "", ""),
    ]);
}
