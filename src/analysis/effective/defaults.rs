//! What an unset setting is taken to be. One that is not listed shows as a change when its default is written out.
//!
//! A key is a dotted path, where `*` is each item of a list. A value of `=` and a JSON pointer copies an
//! earlier setting.

use serde_json::{Value, json};

pub fn fill_config(config: &mut Value) {
    let defaults = [
        ("deck.spyglass.size_limit", json!(100_000_000)),
        ("deck.tide_update_period", json!("10s")),
        ("default_job_timeout", json!("24h0m0s")),
        ("gerrit.ratelimit", json!(5)),
        ("gerrit.tick_interval", json!("1m0s")),
        ("github.link_url", json!("https://github.com")),
        ("github_reporter.job_types_to_report", json!(["presubmit", "postsubmit"])),
        ("jenkins_operators.*.max_goroutines", json!(20)),
        ("log_level", json!("info")),
        ("moonraker.client_timeout", json!("10m0s")),
        ("plank.max_goroutines", json!(20)),
        ("plank.max_revivals", json!(3)),
        ("plank.pod_pending_timeout", json!("10m0s")),
        ("plank.pod_running_timeout", json!("48h0m0s")),
        ("plank.pod_unscheduled_timeout", json!("5m0s")),
        ("pod_namespace", json!("default")),
        ("prowjob_namespace", json!("default")),
        ("push_gateway.interval", json!("1m0s")),
        ("sinker.max_pod_age", json!("24h0m0s")),
        ("sinker.max_prowjob_age", json!("168h0m0s")),
        ("sinker.resync_period", json!("1h0m0s")),
        ("sinker.terminated_pod_ttl", json!("=/sinker/max_pod_age")),
        ("status_error_link", json!("https://github.com/kubernetes/test-infra/issues")),
        ("tide.max_goroutines", json!(20)),
        ("tide.sync_period", json!("1m0s")),
        ("tide.status_update_period", json!("=/tide/sync_period")),
    ];
    fill(config, defaults);
}

pub fn fill_plugins(plugins: &mut Value) {
    let defaults = [
        ("blunderbuss.request_count", json!(2)),
        ("cherry_pick_approved.*.branchregexp", json!("^release-.*$")),
        ("cherry_pick_unapproved.branchregexp", json!("^release-.*$")),
        ("help.help_guidelines_url", json!("https://git.k8s.io/community/contributors/guide/help-wanted.md")),
        ("owners.labels_denylist", json!(["approved", "lgtm"])),
        ("release_note.guidelines_url", json!("https://git.k8s.io/community/contributors/guide/release-notes.md")),
        ("require_matching_label.*.grace_period", json!("5s")),
        ("rifle.request_count", json!(2)),
    ];
    fill(plugins, defaults);
}

/// The settings of plugins that one repository gets.
pub fn fill_repo(settings: &mut Value) {
    fill(settings, [("approve.ignore_review_state", json!(false)), ("approve.require_self_approval", json!(false))]);
}

pub fn fill_project(settings: &mut Value) {
    fill(
        settings,
        [("build.report", json!(true)), ("policies.*.for", json!("jobs")), ("policies.*.level", json!("error"))],
    );
}

fn fill<const N: usize>(all: &mut Value, defaults: [(&str, Value); N]) {
    for (path, default) in defaults {
        let other = default.as_str().and_then(|text| all.pointer(text.strip_prefix('=')?)).cloned();
        fill_at(all, &Vec::from_iter(path.split('.')), &other.unwrap_or(default));
    }
}

fn fill_at(value: &mut Value, path: &[&str], default: &Value) {
    match (path, value) {
        ([], unset @ Value::Null) => *unset = default.clone(),
        (["*", rest @ ..], Value::Array(items)) => items.iter_mut().for_each(|item| fill_at(item, rest, default)),
        (["*", ..], _) => {}
        ([field, rest @ ..], value @ (Value::Null | Value::Object(_))) => fill_at(&mut value[*field], rest, default),
        _ => {}
    }
}
