//! Pods that a LimitRange refuses.

use crate::analysis::cluster::size::{ContainerSize, Side, Size, Source};
use crate::analysis::cluster::{Placed, for_each_pod};
use crate::analysis::pod::Author;
use crate::base::finding::Severity;
use crate::base::sorting::Sort;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::Bounds;
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&OUTSIDE_LIMIT_RANGE], checks: &[Check::Project(check)] };

static OUTSIDE_LIMIT_RANGE: Rule = Rule {
    name: "outside-limit-range",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A container or a pod violates a LimitRange in its namespace: its minimum, its maximum, its ratio of \
        limit to request, or a default limit that is below the container's request. The API server refuses the pod, \
        and the job ends in error. The decoration containers are checked too. It is a warning where LimitRanges give \
        different defaults.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for_each_pod(
        cx.analysis,
        |objects| objects.limit_ranges.is_complete(),
        |placed| check_pod(placed, out.now_checking(placed.pod.job)),
    );
}

/// How one resource of a container or a pod breaks an entry of a LimitRange.
struct Breach<'a> {
    resource: &'a str,
    side: Side,
    /// What is wrong with that side, in words.
    fault: String,
    bound_at: Place,
}

fn check_pod(placed: &Placed, out: &mut Findings) {
    let size = Size::in_cluster(placed);
    let mut report = |at: Place, subject: &str, Breach { resource, side, fault, bound_at }: Breach| {
        let message = format!(
            "{subject} `{resource}` {} {fault} of a LimitRange in `{}`, so the API server refuses the pod",
            side.noun(),
            placed.alias
        );
        let finding = out.add(&OUTSIDE_LIMIT_RANGE, at, message);
        finding.label(bound_at, "set here").help("set a request and a limit that the LimitRange allows");
        if !size.is_certain {
            finding.severity(Severity::Warning);
        }
    };
    let ranges = placed.objects.limit_ranges.iter().filter(|range| range.is_in(placed.namespace()));
    let all_bounds = || ranges.clone().flat_map(|range| &range.limits);
    for container in &size.containers {
        let amount = |side, resource: &str| container.get(side, resource).map(|amount| amount.value);
        let found =
            all_bounds().filter(|bounds| bounds.kind == "Container").flat_map(|bounds| breaches(bounds, &amount));
        for breach in first_for_each_resource(found.chain(above_default_limit(container, &size))) {
            let (at, subject) = blame(placed, &size, container, &breach);
            report(at, subject, breach);
        }
    }
    let amount = |side, resource: &str| size.of_containers(side, resource);
    for breach in
        first_for_each_resource(all_bounds().filter(|it| it.kind == "Pod").flat_map(|it| breaches(it, &amount)))
    {
        report(size.largest_at(breach.side, breach.resource), "the pod's", breach);
    }
}

fn first_for_each_resource<'a>(breaches: impl Iterator<Item = Breach<'a>>) -> Vec<Breach<'a>> {
    let mut breaches: Vec<_> = breaches.collect();
    breaches.sort_on(|breach| breach.resource);
    breaches.dedup_by_key(|breach| breach.resource);
    breaches
}

/// An amount that the pod does not write is blamed on the other side, on the container, or on the LimitRange.
fn blame(placed: &Placed, size: &Size, container: &ContainerSize, breach: &Breach) -> (Place, &'static str) {
    let amounts =
        [breach.side, Side::Request, Side::Limit].into_iter().filter_map(|side| container.get(side, breach.resource));
    let written = amounts.into_iter().find(|amount| matches!(amount.source, Source::Written(_)));
    let origin = container.container.spec.origin;
    match (written, placed.pod.author(origin)) {
        (Some(amount), _) => (size.place(amount, breach.resource), "the container's"),
        (None, Author::Prow) => (breach.bound_at.clone(), "in the decoration containers, the"),
        (None, _) => (placed.pod.place(origin), "the container's"),
    }
}

fn breaches<'a>(bounds: &'a Bounds, amount: &dyn Fn(Side, &str) -> Option<Quantity>) -> Vec<Breach<'a>> {
    let mut found = Vec::new();
    let mut add = |field: &str, resource: &'a str, side, fault| {
        found.push(Breach { resource, side, fault, bound_at: bounds.at.get(field).entry(resource) });
    };
    let ends = [
        ("min", &bounds.min, Side::Request, "below the minimum"),
        ("max", &bounds.max, Side::Limit, "above the maximum"),
    ];
    for (field, amounts, needed, beyond) in ends {
        for (resource, bound) in amounts {
            let is_beyond = |value: &Quantity| if needed == Side::Request { value < bound } else { value > bound };
            let mut sides = [Side::Request, Side::Limit].into_iter();
            if let Some((side, value)) = sides.find_map(|side| Some((side, amount(side, resource).filter(is_beyond)?)))
            {
                add(field, resource, side, format!("of {value} is {beyond}, {bound},"));
            } else if amount(needed, resource).is_none() {
                add(field, resource, needed, format!("is not set, which counts as {beyond}"));
            }
        }
    }
    for (resource, ratio) in &bounds.max_limit_request_ratio {
        let set = |side| amount(side, resource).filter(|value| !value.is_zero());
        let (side, fault) = match (set(Side::Request), set(Side::Limit)) {
            (Some(request), Some(limit))
                if limit.millis().saturating_mul(1000) <= request.millis().saturating_mul(ratio.millis()) =>
            {
                continue;
            }
            (Some(request), Some(limit)) => {
                (Side::Limit, format!("of {limit}, with a request of {request}, violates the limit-to-request ratio"))
            }
            (None, _) => (Side::Request, "is not set, which violates the limit-to-request ratio".to_owned()),
            (_, None) => (Side::Limit, "is not set, which violates the limit-to-request ratio".to_owned()),
        };
        add("maxLimitRequestRatio", resource, side, fault);
    }
    found
}

fn above_default_limit<'a>(container: &ContainerSize<'a>, size: &Size) -> Vec<Breach<'a>> {
    let breach = |resource| {
        let (request, limit) = (container.get(Side::Request, resource)?, container.get(Side::Limit, resource)?);
        (matches!(limit.source, Source::Default(..)) && request.value > limit.value).then(|| Breach {
            resource,
            side: Side::Request,
            fault: format!("of {} is above the default limit, {},", request.value, limit.value),
            bound_at: size.place(limit, resource),
        })
    };
    container.requested().filter_map(breach).collect()
}
