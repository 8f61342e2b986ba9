//! What the API server refuses in a new pod, after its own defaulting.
//!
//! The yardstick is Kubernetes 1.34 with its default feature gates. What a later release or the cluster's settings
//! can allow is a [`ViolationKind::DependsOnCluster`].

mod annotations;
mod containers;
mod env;
mod mounts;
mod network;
mod platform;
mod probes;
mod report;
mod resources;
mod scheduling;
mod security;
mod storage;
mod view;
mod volumes;

pub use report::{Location, Step, Violation, ViolationKind, repeats};
pub use view::{Container, Origin, Part, Pod, Resource};

use k8s_openapi::api::core::v1::Affinity;

use super::list::items;
use super::names;
use super::spec::PodSpec;
use crate::base::sorted_map::SortedMap;
use report::{At, Report, text};

/// The values of the fields that jobs commonly set, by the end of their path. Kubernetes' schemas do not list them.
pub const CHOICES: &[(&str, &[&str])] = &[
    ("imagePullPolicy", containers::PULL_POLICIES),
    ("dnsPolicy", network::DNS_POLICIES),
    ("ports.#.protocol", network::PROTOCOLS),
    ("mountPropagation", mounts::PROPAGATIONS),
    ("hostPath.type", volumes::HOST_PATH_TYPES),
    ("tolerations.#.effect", scheduling::EFFECTS),
    ("tolerations.#.operator", scheduling::TOLERATION_OPERATORS),
    ("nodeSelectorTerms.#.matchExpressions.#.operator", scheduling::NODE_OPERATORS),
];

/// Everything that is wrong with `pod`. Labels are asked for by key, since few checks need them.
pub fn validate(pod: &Pod, has_label: &dyn Fn(&str) -> bool) -> Vec<Violation> {
    let mut report = Report::default();
    annotations::check(&mut report, pod);
    volumes::check(&mut report, pod);
    containers::check(&mut report, pod);
    resources::check_pod(&mut report, pod);
    scheduling::check(&mut report, pod, has_label);
    security::check_pod(&mut report, pod);
    platform::check(&mut report, pod);
    network::check(&mut report, pod);
    check_settings(&mut report, pod);
    report.violations
}

/// Whether a pod's annotations or labels can matter to [`validate`]. It has about `more_bytes` of annotations besides.
pub fn depends_on_metadata(
    spec: &PodSpec,
    affinity: Option<&Affinity>,
    annotations: &SortedMap<String>,
    more_bytes: usize,
) -> bool {
    let selects_pods = affinity.is_some_and(|it| it.pod_affinity.is_some() || it.pod_anti_affinity.is_some());
    selects_pods || spec.topology_spread_constraints.is_some() || annotations::may_matter(annotations, more_bytes)
}

fn check_settings(report: &mut Report, pod: &Pod) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    if let Some(account) = pod.service_account {
        report.valid(account.at(), "ServiceAccount name", account.value, names::dns_subdomain);
    }
    for (field, what, name) in [
        ("nodeName", "node name", &spec.node_name),
        ("priorityClassName", "PriorityClass name", &spec.priority_class_name),
    ] {
        report.valid_if_set(at.key(field), what, text(name), names::dns_subdomain);
    }
    if let Some(name) = &spec.runtime_class_name {
        report.valid(at.key("runtimeClassName"), "RuntimeClass name", name, names::dns_subdomain);
    }
    report.in_range(at.key("activeDeadlineSeconds"), spec.active_deadline_seconds, 1..=i32::MAX.into());
    for (at, gate) in at.key("readinessGates").each(&spec.readiness_gates) {
        report.valid(at.key("conditionType"), "condition type", &gate.condition_type, names::qualified_name);
    }
    if !items(&spec.ephemeral_containers).is_empty() {
        report
            .refuse(at.key("ephemeralContainers"), "a new pod cannot have `ephemeralContainers`")
            .help("move them to `containers`");
    }
}

/// Why `path` does not stay below the folder that it starts from.
fn path_below(path: &str) -> Result<(), String> {
    if path.starts_with('/') {
        return Err("it must be relative".into());
    }
    path_without_parent(path)
}

fn path_without_parent(path: &str) -> Result<(), String> {
    if path.split('/').any(|step| step == "..") {
        return Err("it has a `..` component".into());
    }
    Ok(())
}
