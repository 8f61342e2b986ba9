//! Pods that a ResourceQuota refuses, even in an empty namespace.

use crate::analysis::cluster::size::{Side, Size};
use crate::analysis::cluster::{Placed, for_each_pod};
use crate::analysis::pod::Author;
use crate::base::finding::{Finding, Severity};
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::QuotaScope;
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&QUOTA_NEEDS_RESOURCES, &LARGER_THAN_QUOTA], checks: &[Check::Project(check)] };

static QUOTA_NEEDS_RESOURCES: Rule = Rule {
    name: "quota-needs-resources",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A ResourceQuota counts CPU or memory, and a container does not set the matching request or limit. \
        The API server then refuses the pod, and the job ends in error. The decoration containers need it too: set \
        `resources` in the decoration config, or give the namespace a LimitRange with defaults.",
};

static LARGER_THAN_QUOTA: Rule = Rule {
    name: "larger-than-quota",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A single pod asks for more than a ResourceQuota allows its whole namespace. The API server refuses \
        the pod, and the job ends in error.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for_each_pod(
        cx.analysis,
        |objects| objects.quotas.is_complete() && objects.limit_ranges.whole,
        |placed| check_pod(placed, out.now_checking(placed.pod.job)),
    );
}

fn check_pod(placed: &Placed, out: &mut Findings) {
    let size = Size::in_cluster(placed);
    let quotas = placed.objects.quotas.iter().filter(|quota| quota.is_in(placed.namespace()));
    for quota in quotas.filter(|quota| quota.scopes.iter().all(|scope| is_in_scope(placed, &size, scope))) {
        let name = format!("the quota `{}` of `{}`", quota.name(), placed.alias);
        let hard_at = || quota.at.path("spec.hard");
        let counted = || quota.hard.iter().filter_map(|(key, hard)| Some((key, counted_resource(key)?, *hard)));
        if placed.pod.spec.resources.is_none() {
            let needed = counted().filter(|(_, (_, resource), _)| ["cpu", "memory"].contains(resource));
            check_unset(
                placed,
                &size,
                &name,
                &needed.map(|(key, what, _)| (key.as_str(), what)).collect::<Vec<_>>(),
                &hard_at,
                out,
            );
        }
        for (key, (side, resource), hard) in counted() {
            let total = size.total(side, resource);
            if total > hard {
                let message =
                    format!("the pod's `{key}` total {total}, but {name} allows {hard}, so the API server refuses it");
                let finding = out.add(&LARGER_THAN_QUOTA, size.largest_at(side, resource), message);
                soften(
                    finding.label(hard_at().entry(key), "the quota").help("ask for less, or raise the quota"),
                    &size,
                );
            }
        }
        if let Some(key) =
            ["pods", "count/pods"].into_iter().find(|key| quota.hard.get(*key).is_some_and(Quantity::is_zero))
        {
            out.add(
                &LARGER_THAN_QUOTA,
                hard_at().entry(key),
                format!("{name} allows no pods, so the jobs it applies to end in error"),
            )
            .label(placed.pod.job.name_at(), "such as this one")
            .help("raise it, or send the jobs elsewhere");
        }
    }
}

fn soften(finding: &mut Finding, size: &Size) {
    if !size.is_certain {
        finding.severity(Severity::Warning);
    }
}

type Counted<'a> = (Side, &'a str);

fn counted_resource(key: &str) -> Option<Counted<'_>> {
    match key.split_once('.') {
        Some(("requests", resource)) => Some((Side::Request, resource)),
        Some(("limits", resource @ ("cpu" | "memory" | "ephemeral-storage"))) => Some((Side::Limit, resource)),
        None if ["cpu", "memory", "ephemeral-storage"].contains(&key) || key.starts_with("hugepages-") => {
            Some((Side::Request, key))
        }
        _ => None,
    }
}

fn check_unset(
    placed: &Placed,
    size: &Size,
    quota: &str,
    needed: &[(&str, Counted)],
    hard_at: &dyn Fn() -> Place,
    out: &mut Findings,
) {
    for container in &size.containers {
        let unset: Vec<&str> =
            needed.iter().filter(|(_, (side, name))| container.get(*side, name).is_none()).map(|it| it.0).collect();
        let Some(first) = unset.first() else { continue };
        let demand = format!("{quota} needs {} on every container", quoted(&unset));
        let (origin, quota_at) = (container.container.spec.origin, hard_at().entry(first));
        if matches!(placed.pod.author(origin), Author::Prow) {
            let message = format!("{demand}, so the API server refuses pods because of the decoration containers");
            out.add(&QUOTA_NEEDS_RESOURCES, quota_at, message)
                .label(placed.pod.job.name_at(), "such as this job's")
                .help(
                    "set `resources` for `clonerefs`, `initupload`, `place_entrypoint` and `sidecar` in the \
                 decoration config, or add a LimitRange with defaults",
                );
        } else {
            out.add(
                &QUOTA_NEEDS_RESOURCES,
                placed.pod.place(origin).get("resources"),
                format!("{demand}, so the API server refuses this one"),
            )
            .label(quota_at, "the quota")
            .help("set it under `resources`, or add a LimitRange with defaults");
        }
    }
}

/// A scope that is not known here takes in no pod.
fn is_in_scope(placed: &Placed, size: &Size, scope: &QuotaScope) -> bool {
    let spec = placed.pod.spec.value;
    let is_best_effort = || {
        ["cpu", "memory"].iter().all(|name| {
            [Side::Request, Side::Limit]
                .iter()
                .all(|side| size.of_containers(*side, name).unwrap_or_default().is_zero())
        })
    };
    match scope.scope_name.as_str() {
        "Terminating" => spec.active_deadline_seconds.is_some(),
        "NotTerminating" => spec.active_deadline_seconds.is_none(),
        "BestEffort" => is_best_effort(),
        "NotBestEffort" => !is_best_effort(),
        "PriorityClass" => {
            let classes = &placed.objects.priority_classes;
            let by_default = || classes.iter().find(|class| class.global_default).map(|class| &class.meta.name);
            let class = spec.priority_class_name.as_ref().filter(|name| !name.is_empty()).or_else(by_default);
            let is_listed = class.is_some_and(|class| scope.values.contains(class));
            match scope.operator.as_str() {
                _ if class.is_none() && !classes.is_complete() => false,
                "In" => is_listed,
                "NotIn" => !is_listed,
                "Exists" => class.is_some(),
                _ => class.is_none(),
            }
        }
        _ => false,
    }
}
