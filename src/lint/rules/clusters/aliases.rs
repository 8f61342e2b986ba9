//! Jobs sent to a cluster that plank does not have, or cannot use.

use std::collections::BTreeMap;

use crate::analysis::cluster::destination;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role};
use crate::project::model::TEKTON_AGENT;
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&UNKNOWN_CLUSTER, &UNREACHABLE_CLUSTER, &DISABLED_CLUSTER], checks: &[Check::Project(check)] };

static UNKNOWN_CLUSTER: Rule = Rule {
    name: "unknown-cluster",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job's cluster is not under `clusters` in `plimsoll.yaml`, or not in the file that \
        `cluster_status` names. Plank has no client for such an alias, and ends each run in the `error` state. A job \
        without `cluster` goes to `default`. So does a Tekton job with an unknown alias, which is a warning.",
};

static UNREACHABLE_CLUSTER: Rule = Rule {
    name: "unreachable-cluster",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Plank's status for a cluster that has jobs is not `Reachable`. With `No-Manager` it has no client \
        for the cluster, with `MissingPermissions` it lacks a permission on pods, and with `Error` it could not check \
        its permissions. The file is a snapshot, so the cluster may have recovered.",
};

static DISABLED_CLUSTER: Rule = Rule {
    name: "disabled-cluster",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's cluster is under `disabled_clusters`. Plank drops its kubeconfig, and ends each run in the \
        `error` state. If the alias is `default`, the pods go to Prow's own cluster instead. Move the jobs, or map the \
        alias to another under `scheduler.failover.mappings`. It is a warning because an outage may call for this.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let is_project_whole = cx.files_of(Role::Settings).all(InputFile::is_whole);
    let listed = cx.settings.clusters.as_ref().filter(|_| is_project_whole);
    let statuses = cx.infrastructure.statuses.as_ref().filter(|_| is_project_whole);
    let disabled = &cx.config.disabled_clusters;
    if !cx.knows_config() || (listed.is_none() && statuses.is_none() && disabled.is_empty()) {
        return;
    }
    // Jenkins and custom agents do not use Prow's clusters.
    let mut aliases: BTreeMap<(&str, bool), Vec<&Job>> = BTreeMap::new();
    for job in cx.jobs.iter().filter(|job| job.runs_in_pod() || job.agent == TEKTON_AGENT) {
        if let Some(alias) = destination(cx, job) {
            aliases.entry((alias, job.runs_in_pod())).or_default().push(job);
        }
    }
    for ((alias, are_pods), jobs) in aliases {
        let places = || jobs.iter().map(|job| (*job, named_at(cx, job, alias)));
        if are_pods && disabled.iter().any(|name| name == alias) {
            let effect = if alias == "default" { "run in Prow's own cluster" } else { "end in error" };
            let message = format!("the cluster `{alias}` is disabled, so jobs sent there {effect}");
            out.add_each(&DISABLED_CLUSTER, alias, places(), message)
                .label(cx.find_in_config(|root| root.get("disabled_clusters").find(alias)), "disabled here")
                .help("choose another cluster, or remove this one from `disabled_clusters`");
            continue;
        }
        if let Some(clusters) = listed.filter(|clusters| !clusters.contains_key(alias)) {
            let (severity, effect) = match (are_pods, alias) {
                (true, _) => (Severity::Error, "jobs sent there end in error"),
                (false, "default") => continue,
                (false, _) => (Severity::Warning, "pipelines sent there run in `default`"),
            };
            out.add_each(&UNKNOWN_CLUSTER, alias, places(), format!("there is no cluster `{alias}`, so {effect}"))
                .severity(severity)
                .help("set `cluster` to a known alias, or add this one under `clusters` in plimsoll.yaml")
                .suggest(alias, clusters.keys().map(String::as_str));
            continue;
        }
        // The status file lists plank's clusters, not those of other agents.
        let Some(statuses) = statuses.filter(|_| are_pods) else { continue };
        match statuses.get(alias) {
            Some(status) => check_status(alias, status, places(), out),
            None => {
                let message = format!("plank's status file has no cluster `{alias}`, so jobs sent there end in error");
                out.add_each(&UNKNOWN_CLUSTER, alias, places(), message)
                    .help("give plank a kubeconfig for it, then refresh the status file")
                    .suggest(alias, statuses.keys().map(String::as_str));
            }
        }
    }
}

fn named_at(cx: &Context<'_>, job: &Job, alias: &str) -> Place {
    if job.cluster == alias {
        job.field_at("cluster")
    } else {
        cx.config_at("scheduler.failover.mappings").entry(&job.cluster)
    }
}

fn check_status<'a>(alias: &str, status: &Place, places: impl Iterator<Item = (&'a Job, Place)>, out: &mut Findings) {
    let text = status.text().unwrap_or_default();
    let (effect, help) = match text {
        "Reachable" => return,
        "No-Manager" => {
            ("plank has no client for it, so its jobs end in error", "fix the cluster's kubeconfig and restart plank")
        }
        "MissingPermissions" => {
            ("plank lacks a permission that it needs on pods", "grant plank's service account all verbs on pods there")
        }
        "Error" => (
            "plank could not check its permissions there",
            "check that the cluster is up and plank's credentials are valid",
        ),
        _ => ("this is not a status that plank writes", "take a fresh copy of the file"),
    };
    out.add_each(
        &UNREACHABLE_CLUSTER,
        alias,
        places,
        format!("the cluster `{alias}` has the status `{text}`: {effect}"),
    )
    .label(status, "its status")
    .help(help);
}
