//! Requests, limits and resource claims.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity as Written;

use super::{At, Container, Part, Pod, Report, Resource, ViolationKind, items, names, text};
use crate::base::sorted_map::SortedMap;
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::kube::spec::{PodSpec, ResourceRequirements};

const HUGE_PAGES: &str = "hugepages-";
const BUILT_IN: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

type Entry<'p, 'a> = (At<'p>, Resource<'a>);

/// The API server rounds an amount up to thousandths. One that cannot be read was reported when it was loaded.
pub fn millis(amount: &Written) -> Option<i128> {
    Quantity::parse(&amount.0).ok().map(|amount| amount.millis())
}

pub fn check_container(report: &mut Report, container: &Container, pod: &Pod) {
    fn entries<'a>(list: &[Part<Resource<'a>>]) -> impl Iterator<Item = Entry<'static, 'a>> + Clone {
        list.iter().map(|part| (part.at(), part.value))
    }
    check_amounts(report, entries(&container.requests), entries(&container.limits));
    if let Some(resources) = container.resources {
        check_claim_uses(report, resources.at().key("claims"), resources.value, pod.spec.value);
    }
}

fn check_amounts<'p, 'a>(
    report: &mut Report,
    requests: impl Iterator<Item = Entry<'p, 'a>> + Clone,
    limits: impl Iterator<Item = Entry<'p, 'a>> + Clone,
) {
    let mut all = requests.clone().chain(limits.clone());
    all.clone().for_each(|(at, resource)| check_amount(report, at, resource));
    for (at, request) in requests {
        check_against_limit(report, at, request, limits.clone().find(|(_, limit)| limit.name == request.name));
    }
    if let Some((at, pages)) = all.clone().find(|(_, resource)| resource.name.starts_with(HUGE_PAGES))
        && !all.any(|(_, resource)| matches!(resource.name, "cpu" | "memory"))
    {
        report.refuse(at, format!("`{}` needs a request or limit for `cpu` or `memory` as well", pages.name));
    }
}

/// A resource that a vendor defines, such as a GPU.
fn is_extended(name: &str) -> bool {
    !BUILT_IN.contains(&name) && name.contains('/') && !name.contains("kubernetes.io/")
}

fn check_amount(report: &mut Report, at: At, Resource { name, amount }: Resource) {
    if !BUILT_IN.contains(&name) {
        check_name(report, at, name);
    } else if !amount.0.contains('-') {
        // Its sign is all that can be wrong with it.
        return;
    }
    let Some(value) = millis(amount) else { return };
    let written = &amount.0;
    if value < 0 {
        report.refuse(at, format!("`{name}` is `{written}`, and cannot be negative"));
    } else if is_extended(name) && value % 1000 != 0 {
        report.refuse(at, format!("`{name}` is `{written}`, but must be a whole number"));
    } else if let Some(size) = name.strip_prefix(HUGE_PAGES) {
        let page = Quantity::parse(size).map(|size| size.millis()).ok().filter(|size| *size > 0 && size % 1000 == 0);
        let bytes = value / 1000 + i128::from(value % 1000 != 0);
        match page {
            None => drop(report.refuse(at, format!("`{name}` does not end in a page size, such as `2Mi`"))),
            Some(page) if bytes % (page / 1000) != 0 => {
                report.refuse(at, format!("`{name}` is `{written}`, which is not a whole number of pages"));
            }
            Some(_) => {}
        }
    }
}

fn check_name(report: &mut Report, at: At, name: &str) {
    if !name.contains('/') && !name.starts_with(HUGE_PAGES) {
        report
            .refuse(at, format!("`{name}` is not a resource that a container can have"))
            .help("use `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a vendor's `DOMAIN/NAME`")
            .suggest(name, BUILT_IN);
    } else if is_extended(name) && name.starts_with("requests.") {
        report.refuse(at, format!("`{name}` is the name of a quota")).help("remove `requests.`");
    } else {
        report.valid(at, "resource name", name, names::qualified_name);
    }
}

fn check_against_limit(report: &mut Report, at: At, request: Resource, limit: Option<Entry>) {
    let (name, asked) = (request.name, &request.amount.0);
    let exclusive = is_extended(name) || name.starts_with(HUGE_PAGES);
    let Some((limit_at, limit)) = limit else {
        if exclusive {
            report
                .refuse(at, format!("`{name}` is requested with no limit, and cannot be overcommitted"))
                .help(format!("add `{name}: {asked}` to `limits`"));
        }
        return;
    };
    let allowed = &limit.amount.0;
    if asked == allowed {
        return;
    }
    let (Some(request), Some(limit)) = (millis(request.amount), millis(limit.amount)) else { return };
    if exclusive && request != limit {
        report
            .refuse(at, format!("the `{name}` request `{asked}` differs from the limit `{allowed}`"))
            .against(limit_at)
            .help("make them equal: this resource cannot be overcommitted");
    } else if request > limit && limit >= 0 {
        report
            .refuse(at, format!("the `{name}` request `{asked}` is above the limit `{allowed}`"))
            .against(limit_at)
            .help("lower the request or raise the limit");
    }
}

fn check_claim_uses(report: &mut Report, list: At, resources: &ResourceRequirements, spec: &PodSpec) {
    let uses = list.each(&resources.claims);
    for (at, claim) in uses.clone() {
        let defined = items(&spec.resource_claims).iter().map(|claim| claim.name.as_str());
        if !defined.clone().any(|name| name == claim.name) {
            report
                .refuse(at.key("name"), format!("the pod's `resourceClaims` has no entry named `{}`", claim.name))
                .suggest(&claim.name, defined);
        }
        report.valid_if_set(at.key("request"), "request name", text(&claim.request), names::dns_label);
    }
    // A use with no `request` takes the whole claim.
    for (index, (at, claim)) in uses.clone().enumerate() {
        let overlaps = |request: &str| request.is_empty() || [request, ""].contains(&text(&claim.request));
        let mut earlier = uses.clone().take(index);
        if let Some((first, _)) = earlier.find(|(_, other)| other.name == claim.name && overlaps(text(&other.request)))
        {
            report.refuse(at, format!("the claim `{}` is used twice", claim.name)).against(first);
        }
    }
}

pub fn check_pod(report: &mut Report, pod: &Pod) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    check_claims(report, at.key("resourceClaims"), spec);
    if let Some(resources) = &spec.resources {
        check_pod_resources(report, at.key("resources"), resources, pod);
    }
    if spec.overhead.as_ref().is_some_and(|overhead| !overhead.is_empty()) {
        let overhead = at.key("overhead");
        check_amounts(report, listed(&overhead, &None), listed(&overhead, &spec.overhead));
        report
            .refuse(overhead, "`overhead` must equal that of the pod's RuntimeClass")
            .fault(ViolationKind::DependsOnCluster)
            .help("remove it: the API server fills it in");
    }
}

fn listed<'p, 'a: 'p>(at: &'p At, list: &'a Option<SortedMap<Written>>) -> impl Iterator<Item = Entry<'p, 'a>> + Clone {
    list.iter().flatten().map(|(name, amount)| (at.key(name), Resource { name, amount }))
}

fn check_claims(report: &mut Report, list: At, spec: &PodSpec) {
    let claims = list.each(&spec.resource_claims);
    for (at, claim) in claims.clone() {
        report.valid(at.key("name"), "claim name", &claim.name, names::dns_label);
        let sources = [
            ("resourceClaimName", &claim.resource_claim_name),
            ("resourceClaimTemplateName", &claim.resource_claim_template_name),
        ];
        report.exactly_one(at, "a resource claim", &sources.map(|(field, name)| (field, name.is_some())));
        for (field, name) in sources {
            name.iter().for_each(|name| report.valid(at.key(field), "object name", name, names::dns_subdomain));
        }
    }
    report.unique("name", "claim name", claims.map(|(at, claim)| (at, claim.name.as_str())));
}

fn check_pod_resources(report: &mut Report, at: At, resources: &ResourceRequirements, pod: &Pod) {
    if !items(&resources.claims).is_empty() {
        report.refuse(at.key("claims"), "only a container's `resources` can have `claims`");
    }
    let (requests_at, limits_at) = (at.key("requests"), at.key("limits"));
    let (requests, limits) = (listed(&requests_at, &resources.requests), listed(&limits_at, &resources.limits));
    check_amounts(report, requests.clone(), limits.clone());
    for (at, Resource { name, amount }) in requests.chain(limits.clone()) {
        if name == "ephemeral-storage" || name.contains('/') {
            report.refuse(at, format!("`{name}` cannot be set for the whole pod")).help("set it on a container");
        } else if millis(amount).is_some_and(|allowed| allowed >= 0 && requested_by_containers(pod, name) > allowed) {
            report.refuse(at, format!("the containers together request more `{name}` than the pod's `{}`", amount.0));
        }
    }
    for (at, Resource { name, amount }) in limits {
        let own = pod.containers.iter().flat_map(|container| &container.limits).filter(|limit| limit.name == name);
        for limit in own.filter(|limit| millis(limit.amount) > millis(amount)) {
            let message =
                format!("a container's `{name}` limit `{}` is above the pod's `{}`", limit.amount.0, amount.0);
            report.refuse(limit.at(), message).against(at);
        }
    }
}

/// The most of a resource that the containers which run at one time request, in thousandths.
fn requested_by_containers(pod: &Pod, name: &str) -> i128 {
    let request = |container: &Container| {
        let found = container.effective_requests().find(|request| request.name == name);
        found.and_then(|request| millis(request.amount)).unwrap_or(0)
    };
    let (mut running, mut peak) = (0_i128, 0);
    for container in &pod.init_containers {
        let with_this = running.saturating_add(request(container));
        peak = peak.max(with_this);
        if container.keeps_running() {
            running = with_this;
        }
    }
    peak.max(pod.containers.iter().map(request).fold(running, i128::saturating_add))
}
