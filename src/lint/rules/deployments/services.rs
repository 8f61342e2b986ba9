//! External plugins that hook cannot reach.

use crate::base::finding::Severity;
use crate::base::words::{closest, quoted};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::components::has_placeholder;
use crate::project::model::objects::{Objects, in_namespace};
use crate::syntax::go::url;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&UNREACHABLE_PLUGIN], checks: &[Check::Project(check)] };

static UNREACHABLE_PLUGIN: Rule = Rule {
    name: "unreachable-plugin",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The endpoint of an external plugin names a Service or a port that the manifests do not have, so the \
        plugin gets no events. Without an `endpoint`, hook sends them to `http://NAME`. Only a namespace of which the \
        manifests list some Service is judged.",
};

/// An address within the cluster.
struct Address {
    service: String,
    namespace: Option<String>,
    port: String,
}

fn address(endpoint: &str) -> Option<Address> {
    let url = url::parse(endpoint).ok().filter(|_| !has_placeholder(endpoint))?;
    let usual_port = if url.scheme == "https" { "443" } else { "80" };
    let host = url.host.to_ascii_lowercase();
    let (host, port) = host.split_once(':').unwrap_or((&host, usual_port));
    let (service, namespace) = match host.trim_end_matches('.').split('.').collect::<Vec<_>>()[..] {
        [service] if !matches!(service, "" | "localhost") && !service.starts_with('[') => (service, None),
        [service, namespace] | [service, namespace, "svc"] | [service, namespace, "svc", "cluster", "local"] => {
            (service, Some(namespace.to_owned()))
        }
        _ => return None,
    };
    Some(Address { service: service.to_owned(), namespace, port: port.to_owned() })
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let (manifests, Some(config)) = (&cx.infrastructure.manifests, &cx.plugins) else { return };
    if !manifests.services.is_complete() || manifests.overlays.change_names {
        return;
    }
    let Some(hook) = cx.analysis.deployment().running("hook").next() else { return };
    for (scope, plugins) in &config.external_plugins {
        for (index, plugin) in plugins.iter().enumerate() {
            let (field, endpoint) = match plugin.endpoint.as_str() {
                "" => ("name", format!("http://{}", plugin.name)),
                written => ("endpoint", written.to_owned()),
            };
            let Some(address) = address(&endpoint) else { continue };
            let at = cx.find_in_plugins(|root| root.get("external_plugins").entry(scope)).item(index).get(field);
            check_address(manifests, &address, &hook.workload.meta.namespace, &endpoint, &at, out);
        }
    }
}

fn check_address(manifests: &Objects, address: &Address, home: &str, endpoint: &str, at: &Place, out: &mut Findings) {
    let (services, name) = (&manifests.services, address.service.as_str());
    let namespace = address.namespace.as_deref().unwrap_or(home);
    // `a.b` may as well be a public host, so a Service without a namespace does not speak for `b`.
    let is_listed = match &address.namespace {
        Some(namespace) => services.iter().any(|it| it.meta.namespace == *namespace),
        None => services.names_in(home).next().is_some(),
    };
    if !is_listed {
        return;
    }
    let within = if manifests.overlays.change_namespaces { "" } else { namespace };
    let found: Vec<_> = services.find(within, name).collect();
    let Some(service) = found.first() else {
        let full_name = in_namespace(namespace, name);
        let help = match (services.named(name).next(), closest(name, services.names_in(namespace))) {
            (Some(other), _) => format!("set the `endpoint` to `http://{name}.{}`", other.meta.namespace),
            (_, Some(meant)) => format!("did you mean the Service `{meant}`?"),
            _ => "add the Service to the manifests, or set the `endpoint` at which the plugin listens".to_owned(),
        };
        let message = format!("hook sends events to `{endpoint}`, but there is no Service `{full_name}`");
        out.add(&UNREACHABLE_PLUGIN, at, message).about(full_name).help(help);
        return;
    };
    let ports: Option<Vec<Vec<String>>> = found.iter().map(|it| ports(&it.at)).collect();
    if let Some(ports) = ports.map(|all| all.concat()).filter(|ports| !ports.contains(&address.port)) {
        let message =
            format!("hook sends events to port {} of `{name}`, which has only {}", address.port, quoted(&ports));
        out.add(&UNREACHABLE_PLUGIN, at, message)
            .about(in_namespace(namespace, name))
            .label(service.at.path("spec.ports"), "the Service's ports")
            .help(format!("set the `endpoint` to `http://{name}:{}`, or add the port to the Service", ports[0]));
    }
}

/// Nothing if any port may work, as when the name resolves to a pod or to another host.
fn ports(service: &Place) -> Option<Vec<String>> {
    let spec = service.get("spec");
    let is_direct = spec.get("clusterIP").text() == Some("None") || spec.get("externalName").exists();
    let port = |it: Place| it.get("port").text().filter(|port| port.parse::<u16>().is_ok()).map(str::to_owned);
    spec.get("ports").items().map(port).collect::<Option<Vec<_>>>().filter(|ports| !ports.is_empty() && !is_direct)
}
