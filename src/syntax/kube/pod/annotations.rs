//! The size of the annotations, and those whose values Kubernetes reads.

use k8s_openapi::api::core::v1::Toleration;

use super::{At, Pod, Report, path_below, scheduling, text};
use crate::base::sorted_map::SortedMap;

const SIZE_LIMIT: usize = 256 * 1024;
const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";

pub fn check(report: &mut Report, pod: &Pod) {
    let all = pod.annotations.at();
    let mut size = pod.added_annotation_bytes;
    for (key, value) in pod.annotations.value {
        size += key.len() + value.len();
        check_known(report, all.key(key), key, value, pod);
    }
    if size > SIZE_LIMIT {
        report
            .refuse(all, format!("the annotations take {size} bytes, over the limit of {SIZE_LIMIT}"))
            .help("keep long text elsewhere, and link to it");
    }
}

pub fn may_matter(annotations: &SortedMap<String>, more_bytes: usize) -> bool {
    let size: usize = annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
    size + more_bytes > SIZE_LIMIT / 2
        || annotations
            .keys()
            .any(|key| memchr::memchr(b'/', key.as_bytes()).is_some() && key.contains("kubernetes.io/"))
}

fn check_known(report: &mut Report, at: At, key: &str, value: &str, pod: &Pod) {
    match key {
        "controller.kubernetes.io/pod-deletion-cost" => report.valid(at, "deletion cost", value, deletion_cost),
        "seccomp.security.alpha.kubernetes.io/pod" => report.valid(at, "seccomp profile", value, seccomp_profile),
        "scheduler.alpha.kubernetes.io/tolerations" if !value.is_empty() => check_tolerations(report, at, value),
        "kubernetes.io/config.mirror" if text(&pod.spec.node_name).is_empty() => {
            report.refuse(at, format!("`{key}` marks a mirror pod, which needs a `nodeName`"));
        }
        _ if key.starts_with(CONTAINER_SECCOMP) => report.valid(at, "seccomp profile", value, seccomp_profile),
        _ => {
            let Some(name) = key.strip_prefix(APP_ARMOR) else { return };
            if pod.all_containers().all(|container| container.name.value != name) {
                let names: Vec<_> = pod.containers.iter().map(|container| container.name.value).collect();
                report
                    .refuse(at, format!("the AppArmor annotation is for `{name}`, and no container has that name"))
                    .help(format!("the containers are `{}`", names.join("`, `")));
            }
            report.valid_if_set(at, "AppArmor profile", value, app_armor_profile);
        }
    }
}

fn check_tolerations(report: &mut Report, at: At, json: &str) {
    match serde_json::from_str::<Option<Vec<Toleration>>>(json) {
        Ok(list) => list.iter().flatten().for_each(|toleration| scheduling::check_toleration(report, at, toleration)),
        Err(_) => drop(report.refuse(at, format!("`{}` is not a JSON list of tolerations", at.field()))),
    }
}

fn deletion_cost(value: &str) -> Result<(), String> {
    let padded = value.starts_with('+') || (value.starts_with('0') && value != "0");
    if padded || value.parse::<i32>().is_err() {
        return Err("it must be a 32-bit integer with no leading `+` or zero".into());
    }
    Ok(())
}

fn seccomp_profile(value: &str) -> Result<(), String> {
    match value.strip_prefix("localhost/") {
        Some(path) => path_below(path),
        None if value == "docker/default" => Ok(()),
        None => app_armor_profile(value),
    }
}

fn app_armor_profile(value: &str) -> Result<(), String> {
    if matches!(value, "runtime/default" | "unconfined") || value.starts_with("localhost/") {
        return Ok(());
    }
    Err("it must be `runtime/default`, `unconfined` or `localhost/NAME`".into())
}
