//! Ports, host names and DNS.

use std::net::Ipv6Addr;
use std::ops::RangeInclusive;

use k8s_openapi::api::core::v1::ContainerPort;

use super::report::repeats;
use super::{At, Container, Pod, Report, items, names, text};
use crate::syntax::kube::spec::PodSpec;

pub const DNS_POLICIES: &[&str] = &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"];
pub const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

pub const PORTS: RangeInclusive<i64> = 1..=65535;

pub fn check(report: &mut Report, pod: &Pod) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    let host_network = spec.host_network == Some(true);
    for container in pod.all_containers() {
        check_ports(report, container);
    }
    check_host_ports(report, &pod.containers, host_network);
    for container in pod.init_containers.chunks(1) {
        check_host_ports(report, container, host_network);
    }
    if host_network {
        pod.containers.iter().for_each(|container| check_ports_on_host_network(report, container, at));
    }
    report.valid_if_set(at.key("hostname"), "host name", text(&spec.hostname), names::dns_label);
    report.valid_if_set(at.key("subdomain"), "subdomain", text(&spec.subdomain), names::dns_label);
    for (at, alias) in at.key("hostAliases").each(&spec.host_aliases) {
        report.valid(at.key("ip"), "IP address", &alias.ip, ip_address);
        for (at, name) in at.key("hostnames").each(&alias.hostnames) {
            report.valid(at, "host name", name, names::dns_subdomain);
        }
    }
    check_dns(report, at, spec);
}

fn check_ports(report: &mut Report, container: &Container) {
    let at = container.spec.at();
    let list = at.key("ports");
    let ports = list.each(&container.spec.ports);
    for (at, port) in ports.clone() {
        report.valid_if_set(at.key("name"), "port name", text(&port.name), port_name);
        match port.container_port {
            0 => drop(report.missing(at.key("containerPort"))),
            number => report.in_range(at.key("containerPort"), Some(number), PORTS),
        }
        report.in_range(at.key("hostPort"), host_port(port), PORTS);
        report.one_of_or_default(at.key("protocol"), &port.protocol, PROTOCOLS);
    }
    report.unique("name", "port name", ports.map(|(at, port)| (at, text(&port.name))));
}

fn host_port(port: &ContainerPort) -> Option<i32> {
    port.host_port.filter(|number| *number != 0)
}

fn check_host_ports(report: &mut Report, together: &[Container], host_network: bool) {
    let taken = together.iter().flat_map(|container| {
        items(&container.spec.ports).iter().enumerate().filter_map(move |(index, port)| {
            let number = host_port(port).or(host_network.then_some(port.container_port))?;
            let protocol = port.protocol.as_deref().filter(|protocol| !protocol.is_empty()).unwrap_or("TCP");
            Some((container.spec.at(), index, (number, protocol, text(&port.host_ip))))
        })
    });
    for ((first, first_index, _), (again, index, (number, protocol, _))) in repeats(taken, |(.., port)| *port) {
        report
            .refuse(again.key("ports").index(index), format!("the node's {protocol} port {number} is used twice"))
            .against(first.key("ports").index(first_index));
    }
}

fn check_ports_on_host_network(report: &mut Report, container: &Container, pod: At) {
    for (at, port) in container.spec.at().key("ports").each(&container.spec.ports) {
        if host_port(port).is_some_and(|number| number != port.container_port) {
            report
                .refuse(at.key("hostPort"), "with `hostNetwork`, `hostPort` must equal `containerPort`")
                .against(pod.key("hostNetwork"))
                .help("remove `hostPort`");
        }
    }
}

fn check_dns(report: &mut Report, at: At, spec: &PodSpec) {
    report.one_of_or_default(at.key("dnsPolicy"), &spec.dns_policy, DNS_POLICIES);
    let config = spec.dns_config.as_ref();
    if text(&spec.dns_policy) == "None" && config.is_none_or(|config| items(&config.nameservers).is_empty()) {
        report
            .refuse(at.key("dnsPolicy"), "`dnsPolicy: None` leaves the pod with no name server")
            .help("list one in `dnsConfig.nameservers`");
    }
    let Some(config) = config else { return };
    let at = at.key("dnsConfig");
    let (servers, searches) = (at.key("nameservers"), at.key("searches"));
    for (at, list, most) in [(servers, &config.nameservers, 3), (searches, &config.searches, 32)] {
        let count = items(list).len();
        if count > most {
            report.refuse(at, format!("`{}` has {count} entries, over the limit of {most}", at.field()));
        }
    }
    if items(&config.searches).join(" ").len() > 2048 {
        report.refuse(searches, "`searches` take more than 2048 characters on one line");
    }
    for (at, server) in servers.each(&config.nameservers) {
        report.valid(at, "IP address", server, ip_address);
    }
    for (at, domain) in searches.each(&config.searches) {
        report.valid(at, "search domain", domain, search_domain);
    }
    for (at, option) in at.key("options").each(&config.options) {
        report.required(at.key("name"), text(&option.name));
    }
}

pub fn port_name(name: &str) -> Result<(), String> {
    let why = if name.len() > 15 {
        "it has more than 15 characters"
    } else if !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) {
        "it may have only lower-case letters, digits and `-`"
    } else if !name.bytes().any(|byte| byte.is_ascii_lowercase()) {
        "it needs a letter, and a port number must not be quoted"
    } else if name.split('-').any(str::is_empty) {
        "each `-` must be between letters or digits"
    } else {
        return Ok(());
    };
    Err(why.into())
}

/// Kubernetes lets the numbers of an IPv4 address have leading zeros.
fn ip_address(address: &str) -> Result<(), String> {
    let octet = |part: &str| !part.starts_with('+') && part.parse::<u8>().is_ok();
    if (address.split('.').count() == 4 && address.split('.').all(octet)) || address.parse::<Ipv6Addr>().is_ok() {
        return Ok(());
    }
    Err("it is neither IPv4 nor IPv6".into())
}

/// A host name that may end in a dot, and have `_` anywhere but at the end of a label.
fn search_domain(domain: &str) -> Result<(), String> {
    if domain == "." {
        return Ok(());
    }
    let labels = domain.strip_suffix('.').unwrap_or(domain).split('.');
    let plain: Vec<_> = labels.map(|label| label.strip_prefix('_').unwrap_or(label).replace('_', "-")).collect();
    names::dns_subdomain(&plain.join("."))
}
