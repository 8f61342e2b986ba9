//! Cases that are worked out from the rules of plank and horologium.

mod history;
mod plain;
mod seeded;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::Repo;

/// The simulated Monday, at 00:00 UTC.
const MONDAY: i64 = 1_704_067_200;
const HOUR: i64 = 3600;

/// A job that requests one CPU and 1 GiB, with more fields.
fn job(name: &str, timeout: &str, fields: Value) -> Value {
    let resources = json!({"requests": {"cpu": "1", "memory": "1Gi"}});
    let mut job = json!({
        "name": name, "decorate": true, "decoration_config": {"timeout": timeout},
        "spec": {"containers": [{"image": "registry.example/ci:v1", "command": ["make"], "resources": resources}]},
    });
    job.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    job
}

/// `plank` is a map of more settings for plank.
fn project(plank: Value, jobs: Value) -> Repo {
    let repo = Repo::with_jobs(&format!("{jobs:#}"));
    let settings: String =
        plank.as_object().unwrap().iter().map(|(key, value)| format!("  {key}: {value}\n")).collect();
    repo.replace("config.yaml", "plank:\n", &format!("plank:\n{settings}"));
    repo
}

fn periodics(jobs: &[Value]) -> Repo {
    project(json!({}), json!({"periodics": jobs}))
}

fn capacity(repo: &Repo, flags: &[&str]) -> Value {
    repo.run(&[&["capacity", "--format=json"], flags].concat()).expect_status(0).json()
}

/// One figure of each of these jobs.
fn figures<const N: usize>(capacity: &Value, key: &str, names: [&str; N]) -> [i64; N] {
    let jobs = capacity["jobs"].as_array().unwrap();
    names.map(|name| jobs.iter().find(|job| job["name"] == name).unwrap()[key].as_i64().unwrap())
}

/// A ProwJob that got its pod at once. The times are minutes after Monday 00:00.
fn prowjob(kind: &str, name: &str, branch: &str, created: i64, ended: i64) -> Value {
    let refs = json!({"org": "example-org", "repo": "app", "base_ref": branch});
    json!({
        "spec": {"type": kind, "job": name, "refs": (kind != "periodic").then_some(refs)},
        "status": {
            "state": "success", "startTime": time(created), "pendingTime": time(created), "completionTime": time(ended),
        },
    })
}

fn time(minute: i64) -> String {
    Timestamp::from_second(MONDAY + minute * 60).unwrap().to_string()
}

fn replayed(repo: &Repo, runs: &[Value]) -> Value {
    repo.write("history.json", json!({"items": runs}).to_string());
    capacity(repo, &["--history", "history.json"])
}

#[test]
fn an_interval_counts_from_the_start_and_a_minimum_interval_from_the_end() {
    let week = capacity(
        &periodics(&[
            // The first tick that is more than an hour later: every 61 of the week's 10,080 minutes.
            job("hourly", "30m", json!({"interval": "1h"})),
            // Every 30 + 61 minutes.
            job("pausing", "30m", json!({"minimum_interval": "1h"})),
            // As soon as the last run ends.
            job("slow", "2h", json!({"interval": "1h"})),
        ]),
        &[],
    );
    assert_eq!(figures(&week, "runs", ["hourly", "pausing", "slow"]), [166, 111, 84]);
    assert_eq!(figures(&week, "due", ["hourly", "pausing", "slow"]), [166, 111, 166]);
    assert_eq!(week["total"]["running"]["peak"], 3.0);
}

#[test]
fn a_firing_during_a_run_is_lost() {
    let repo =
        periodics(&[job("slow", "90m", json!({"cron": "0 * * * *"})), job("quick", "59m", json!({"cron": "@hourly"}))]);
    let week = capacity(&repo, &[]);
    assert_eq!(figures(&week, "runs", ["slow", "quick"]), [84, 168]);
    let text = repo.run(&["capacity"]).expect_status(0).stdout;
    let behind = text.split("\n\n").find(|section| section.starts_with("periodics that fall behind")).unwrap();
    assert!(behind.contains("84 of 168") && !behind.contains("quick"), "{text}");
    assert!(text.contains("This is a bound"), "{text}");
}

#[test]
fn horologium_acts_only_at_its_ticks() {
    let repo =
        periodics(&[job("often", "1m", json!({"cron": "* * * * *"})), job("hourly", "1m", json!({"interval": "1h"}))]);
    repo.append("config.yaml", "horologium: {tick_interval: 30m}\n");
    assert_eq!(figures(&capacity(&repo, &[]), "runs", ["often", "hourly"]), [336, 112]);
}

#[test]
fn a_run_that_times_out_is_retried_up_to_ten_times() {
    // Prow puts the retry's interval in place of the job's.
    let daily = |name, attempts| {
        job(name, "10m", json!({"interval": "1h", "retry": {"attempts": attempts, "interval": "200h"}}))
    };
    let week = capacity(&periodics(&[daily("twice", 2), daily("stubborn", 50)]), &[]);
    assert_eq!(figures(&week, "runs", ["twice", "stubborn"]), [3, 11]);

    // `run_all` does not wait for the end.
    let retry = json!({"attempts": 2, "interval": "200h", "run_all": true});
    let week = capacity(&periodics(&[job("all", "5h", json!({"interval": "200h", "retry": retry}))]), &[]);
    assert_eq!([&week["total"]["running"]["peak"], &week["total"]["cpu"]["peak_at"]], [3.0, (MONDAY + 2 * 60) as f64]);
}

#[test]
fn a_halved_queue_makes_runs_wait_and_a_closed_one_starts_none() {
    let jobs = ["a", "b", "c", "d"].map(|name| job(name, "1h", json!({"cron": "0 3 * * *", "job_queue_name": "lab"})));
    let repo = project(json!({"job_queue_capacities": {"lab": 4}}), json!({"periodics": jobs}));
    let queue = |setting| {
        let queue = &capacity(&repo, &["--queue", setting])["queues"]["lab"];
        ["delayed", "longest_wait", "never_started"].map(|key| queue[key].as_i64().unwrap())
    };
    assert_eq!([queue("lab=4"), queue("lab=-1")], [[0, 0, 0]; 2]);
    assert_eq!(queue("lab=2"), [14, HOUR, 0]);
    assert_eq!(queue("lab=1"), [21, 3 * HOUR, 0]);
    let closed = repo.run(&["capacity", "--queue=lab=0"]).expect_status(0).stdout;
    assert!(closed.contains("0 of 7") && closed.contains("4 never started"), "{closed}");
    assert!(repo.run(&["capacity", "--queue=lib=2"]).expect_status(2).stderr.contains("did you mean `lab`?"));
}

#[test]
fn planks_own_limit_spans_clusters() {
    let jobs = ["a", "b"].map(|name| job(name, "1h", json!({"cron": "@daily", "cluster": name})));
    let week = capacity(&project(json!({"max_concurrency": 1}), json!({"periodics": jobs})), &[]);
    assert_eq!(figures(&week, "longest_wait", ["a", "b"]), [0, HOUR]);
}

#[test]
fn a_run_lasts_until_the_earlier_of_the_two_timeouts() {
    let weekly = |name, decoration| job(name, "", json!({"cron": "0 0 * * 1", "decoration_config": decoration}));
    let jobs = [
        weekly("default", json!({})),
        weekly("zero", json!({"timeout": "0s"})),
        weekly("cut", json!({"timeout": "90h"})),
        weekly("allowed", json!({"timeout": "90h", "pod_running_timeout": "100h"})),
        job("plain", "", json!({"cron": "0 0 * * 1", "decorate": false, "decoration_config": null})),
    ];
    let lengths =
        figures(&capacity(&periodics(&jobs), &[]), "longest_run", ["default", "zero", "cut", "allowed", "plain"]);
    assert_eq!(lengths, [2, 2, 48, 90, 48].map(|hours| hours * HOUR));
}

#[test]
fn sunday_night_reaches_into_monday() {
    let jobs = [job("late", "4h", json!({"cron": "0 23 * * 0"})), job("early", "1h", json!({"cron": "0 2 * * 1"}))];
    let cpu = &capacity(&periodics(&jobs), &[])["clusters"]["default"]["cpu"];
    assert_eq!(cpu["over_time"].as_array().unwrap()[..4], [1.0, 1.0, 2.0, 0.0]);
    assert_eq!([&cpu["peak"], &cpu["p95"], &cpu["usual"]], [2.0, 0.0, 0.03]);
}

#[test]
fn what_is_in_no_figure_is_named() {
    let repo = periodics(&[
        job("zoned", "1h", json!({"cron": "TZ=Europe/Berlin 0 3 * * *"})),
        job("monthly", "1h", json!({"cron": "0 0 15 * *"})),
        json!({"name": "elsewhere", "agent": "jenkins", "interval": "1h"}),
    ]);
    let text = repo.run(&["capacity"]).expect_status(0).stdout;
    for reason in ["a time zone: `zoned`", "7 January: `monthly`", "does not run the job: `elsewhere`"] {
        assert!(text.contains(reason), "{text}");
    }
}

#[test]
fn text() {
    insta::assert_snapshot!(Repo::copy_of("fixtures/report").run(&["capacity"]).expect_status(0).stdout);
}

#[test]
fn a_week_of_too_many_runs_is_refused_and_the_page_says_why() {
    let repo = periodics(&Vec::from_iter((0..7).map(|n| job(&format!("job-{n}"), "1s", json!({"interval": "0s"})))));
    repo.append("config.yaml", "horologium: {tick_interval: 1s}\n");
    assert!(repo.run(&["capacity"]).expect_status(2).stderr.contains("too many to simulate"));
    assert!(repo.run(&["report", "--format=html"]).expect_status(0).stdout.contains("too many to simulate"));
}
