//! Replaying recorded runs.

use serde_json::{Value, json};

use super::{HOUR, MONDAY, capacity, figures, job, project, prowjob, replayed, time};
use crate::support::Repo;

fn presubmits(plank: Value, jobs: &[Value]) -> Repo {
    project(plank, json!({"presubmits": {"example-org/app": jobs}}))
}

fn pull(name: &str, created: i64, ended: i64) -> Value {
    prowjob("presubmit", name, "main", created, ended)
}

#[test]
fn a_run_that_waits_for_its_own_job_keeps_its_place_in_the_queue() {
    let jobs = [
        job("single", "2h", json!({"job_queue_name": "lab", "max_concurrency": 1})),
        job("other", "2h", json!({"job_queue_name": "lab"})),
    ];
    let repo = presubmits(json!({"job_queue_capacities": {"lab": 2}}), &jobs);
    let waits = |other| {
        let runs = [pull("single", 0, 60), pull("single", 10, 70), pull("other", other, 90)];
        figures(&replayed(&repo, &runs), "longest_wait", ["single", "other"])
    };
    // One of two places is free, but the older run counts.
    assert_eq!(waits(20), [50 * 60, 40 * 60]);
    // A run of the same second is not older.
    assert_eq!(waits(10), [50 * 60, 0]);
}

#[test]
fn runs_go_to_todays_job_for_their_branch_and_share_the_limit_of_its_name() {
    let on = |branch: &str| job("unit", "2h", json!({"branches": [branch], "cluster": branch, "max_concurrency": 1}));
    let runs =
        [pull("unit", 0, 60), prowjob("batch", "unit", "release", 30, 180), prowjob("presubmit", "unit", "gone", 0, 9)];
    let replay = replayed(&presubmits(json!({}), &[on("main"), on("release")]), &runs);
    assert_eq!(
        [&replay["clusters"]["main"]["longest_wait"], &replay["clusters"]["release"]["longest_wait"]],
        [0, 1800]
    );
    assert_eq!([&replay["left_out"][0]["count"], &replay["left_out"][0]["jobs"]], [&json!(1), &json!(["unit"])]);
}

#[test]
fn a_run_is_as_long_as_its_pod_was_and_an_unfinished_one_lasts_to_the_end() {
    let repo = presubmits(json!({}), &["waited", "going", "aborted"].map(|name| job(name, "9h", json!({}))));
    let mut runs = [pull("waited", 0, 240), pull("going", 60, 0), pull("aborted", 0, 5)];
    runs[0]["status"]["pendingTime"] = time(180).into();
    runs[1]["status"]["completionTime"] = Value::Null;
    runs[2]["status"] = json!({"state": "aborted", "startTime": time(0), "completionTime": time(5)});
    let replay = replayed(&repo, &runs);
    assert_eq!(figures(&replay, "longest_run", ["waited", "going"]), [HOUR, 3 * HOUR]);
    assert_eq!(replay["left_out"], json!([{"why": "the run never got a pod", "count": 1, "jobs": ["aborted"]}]));
}

#[test]
fn a_delayed_periodic_misses_its_next_run_and_an_old_last_run_does_not_stretch_the_time() {
    let queued = |name, cron| job(name, "9h", json!({"cron": cron, "job_queue_name": "lab"}));
    let jobs = [queued("long", "0 0 * * *"), queued("hourly", "1 * * * *"), queued("yearly", "@yearly")];
    let repo = project(json!({"job_queue_capacities": {"lab": 1}}), json!({"periodics": jobs}));
    let run = |name, created, ended| prowjob("periodic", name, "", created, ended);
    let runs = [
        run("yearly", -90_000, -89_000),
        run("long", 0, 100),
        run("hourly", 1, 11),
        run("hourly", 61, 71),
        run("hourly", 121, 131),
    ];
    let replay = replayed(&repo, &runs);
    assert_eq!([figures(&replay, "due", ["hourly"]), figures(&replay, "runs", ["hourly"])], [[3], [2]]);
    assert_eq!([&replay["from"], &replay["until"]], [MONDAY + 60, MONDAY + 131 * 60]);
}

#[test]
fn decks_script_and_windows_encodings_are_read() {
    let repo = presubmits(json!({}), &[job("unit", "2h", json!({}))]);
    let expected = replayed(&repo, &[pull("unit", 0, 60)]);
    let list = repo.read("history.json");
    let utf_16 = format!("\u{feff}{list}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("var allBuilds = {list};\n").into_bytes(), format!("\u{feff}{list}").into_bytes(), utf_16] {
        repo.write("prowjobs.js", bytes);
        assert_eq!(capacity(&repo, &["--history=prowjobs.js"]), expected);
    }
    let page = repo.run(&["report", "--format=html", "--history=prowjobs.js"]).expect_status(0).stdout;
    assert!(page.contains("from 2024-01-01 00:00 UTC to 2024-01-01 01:00 UTC"));
    repo.run(&["report", "--history=prowjobs.js"]).expect_status(2);
}

#[test]
fn a_history_that_tells_nothing_is_an_error() {
    let repo = presubmits(json!({}), &[job("unit", "2h", json!({}))]);
    let bad_time = json!({"items": [pull("unit", 0, 9)]}).to_string().replace("2024-01-01T00:00:00Z", "noon");
    for (text, complaint) in [
        ("<html>Sign in</html>", "expected value at line 1 column 1"),
        ("var x = {\"items\": [\n{\"spec\": ", "at line 2 column"),
        ("{}", "missing field `items`"),
        (r#"{"items": []}"#, "has no ProwJob"),
        (r#"{"items": [{"kind": "Pod", "spec": {"containers": []}}]}"#, "missing field `job`"),
        (&bad_time, "at line 1 column"),
        (&json!({"items": [pull("foreign", 0, 9)]}).to_string(), "1 run: the files have no such job"),
    ] {
        repo.write("history.json", text);
        let run = repo.run(&["capacity", "--history=history.json"]).expect_status(2);
        assert!(
            run.stdout.is_empty() && run.stderr.contains("history.json") && run.stderr.contains(complaint),
            "{run:?}"
        );
    }
    assert!(repo.run(&["capacity", "--history=absent.js"]).expect_status(2).stderr.contains("cannot read absent.js"));
}
