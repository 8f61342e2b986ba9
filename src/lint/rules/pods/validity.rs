//! Pods and ProwJobs that Prow would make and the API server would refuse.

use super::blame::Blame;
use super::clashes::{UTILITY_MOUNTS, UTILITY_PATHS, is_reserved_volume};
use super::prowjob;
use crate::analysis::pod::{Author, DecoratedPod, Run, pod_labels};
use crate::base::finding::Severity;
use crate::base::sorting::Sort;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::pod::{self, Violation, ViolationKind};

pub static FAMILY: Family = Family {
    rules: &[&INVALID_POD, &CLUSTER_DEPENDENT_POD, &prowjob::DUPLICATE_IN_PROWJOB],
    checks: &[Check::PodShape(check)],
};

static INVALID_POD: Rule = Rule {
    name: "invalid-pod",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The API server refuses a job's pod. Plank then ends every run of the job in the `error` state, with \
        no log. The pod is checked with its presets and decoration, as `plimsoll render JOB --as pod` prints it, and \
        the finding is at the job, preset or default that holds the value.",
};

static CLUSTER_DEPENDENT_POD: Rule = Rule {
    name: "cluster-dependent-pod",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Whether the API server accepts a job's pod depends on the build cluster. Either the pod uses a \
        feature that Kubernetes 1.34 has off by default, or it sets a field that must agree with a class in the \
        cluster. If your clusters accept it, turn this rule off.",
};

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some(pod) = cx.analysis.pods().of(job) else { return };
    let mut violations = pod::validate(&pod, &|key| pod_labels(job, &Run::default()).contains_key(key));
    // An entry that is pasted twice is often wrong in the pod too, and is then one mistake.
    if violations.iter().all(|violation| violation.fault == ViolationKind::DependsOnCluster) {
        prowjob::check(job, pod.spec.value, out);
    }
    violations.retain(|violation| !is_refused_by_prow(&pod, violation) && is_settled(cx, violation));
    // A mount that is wrong is as wrong in the sidecar's copy of it, which must not be reported instead.
    violations.sort_on(|violation| pod.is_censoring_copy(violation.at.origin));
    let mut reported: Vec<Blame> = Vec::new();
    for violation in &violations {
        let blame = Blame::new(&pod, violation);
        if blame.follows_from(&reported) {
            continue;
        }
        let (rule, verdict) = match violation.fault {
            ViolationKind::DependsOnCluster => (&CLUSTER_DEPENDENT_POD, "may refuse"),
            _ => (&INVALID_POD, "refuses"),
        };
        let finding =
            out.add(rule, blame.span.clone(), format!("the API server {verdict} the pod: {}", violation.message));
        finding
            .lacks(blame.lacking_field.or((violation.fault == ViolationKind::NoImage).then_some("image")))
            .lacks(ONE_OF_SEVERAL)
            .fix(blame.fixes.iter().cloned())
            .labels
            .clone_from(&blame.labels);
        finding.help.clone_from(&blame.help);
        reported.push(blame);
    }
}

/// A map that needs one of these is refused as a whole when that one is misspelt.
const ONE_OF_SEVERAL: [&str; 13] = [
    "secretKeyRef",
    "configMapKeyRef",
    "fieldRef",
    "resourceFieldRef",
    "fileKeyRef",
    "secretRef",
    "configMapRef",
    "exec",
    "httpGet",
    "tcpSocket",
    "grpc",
    "sleep",
    "key",
];

/// A file that could not be read may hold the preset or default that adds a volume.
fn is_settled(cx: &Context<'_>, violation: &Violation) -> bool {
    !matches!(violation.fault, ViolationKind::UnknownVolume { .. }) || (cx.knows_presets() && cx.knows_config())
}

/// Such a mistake has its finding already, from the rules that mirror checkconfig.
fn is_refused_by_prow(pod: &DecoratedPod, violation: &Violation) -> bool {
    let ends = || std::iter::once(&violation.at).chain(&violation.other).map(|end| end.origin);
    let in_presets = || ends().filter(|&end| matches!(pod.author(end), Author::Preset(_))).count();
    let written = || in_presets() + ends().filter(|&end| matches!(pod.author(end), Author::Job)).count();
    // Prow looks at nothing in an init container but its restart policy.
    if ends().any(|end| pod.is_in_init_container(end)) {
        return false;
    }
    match &violation.fault {
        ViolationKind::Invalid | ViolationKind::DependsOnCluster => false,
        ViolationKind::NoContainerName | ViolationKind::RepeatedContainer => true,
        ViolationKind::NoImage => written() == 0,
        ViolationKind::RepeatedVolume { name } => {
            written() == 2 || (written() == 1 && is_reserved_volume(pod.job, name))
        }
        ViolationKind::RepeatedMountPath { path, same_volume } => {
            let copied = ends().any(|end| pod.is_censoring_copy(end));
            UTILITY_PATHS.contains(&path.as_str()) || (*same_volume && !copied && in_presets() > 0)
        }
        ViolationKind::UnknownVolume { name, for_device } => {
            !for_device && (!is_reserved_volume(pod.job, name) || UTILITY_MOUNTS.contains(&name.as_str()))
        }
    }
}
