//! Probes and lifecycle hooks.

use k8s_openapi::api::core::v1::{ExecAction, HTTPGetAction, LifecycleHandler, Probe, TCPSocketAction};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::network::{PORTS, port_name};
use super::{At, Container, Pod, Report, items};

pub fn check(report: &mut Report, container: &Container, pod: &Pod) {
    let (spec, at) = (container.spec.value, container.spec.at());
    for (field, probe) in [("livenessProbe", &spec.liveness_probe), ("startupProbe", &spec.startup_probe)] {
        let Some(probe) = probe else { continue };
        let at = at.key(field);
        check_probe(report, at, probe);
        report.in_range(at.key("terminationGracePeriodSeconds"), probe.termination_grace_period_seconds, 1..=i64::MAX);
        if probe.success_threshold.is_some_and(|count| count > 1) {
            report.refuse(at.key("successThreshold"), format!("`successThreshold` must be 1 in a `{field}`"));
        }
    }
    if let Some(probe) = &spec.readiness_probe {
        let at = at.key("readinessProbe");
        check_probe(report, at, probe);
        if probe.termination_grace_period_seconds.is_some() {
            let message = "a `readinessProbe` cannot have `terminationGracePeriodSeconds`";
            report.refuse(at.key("terminationGracePeriodSeconds"), message);
        }
    }
    let Some(lifecycle) = &spec.lifecycle else { return };
    for (field, hook) in [("postStart", &lifecycle.post_start), ("preStop", &lifecycle.pre_stop)] {
        if let Some(hook) = hook {
            check_hook(report, at.key("lifecycle").key(field), hook, pod);
        }
    }
}

fn check_probe(report: &mut Report, at: At, probe: &Probe) {
    check_action(report, at, &probe.exec, &probe.http_get, &probe.tcp_socket, ("grpc", probe.grpc.is_some()));
    report.in_range(at.key("grpc").key("port"), probe.grpc.as_ref().map(|grpc| grpc.port), PORTS);
    for (field, value) in [
        ("initialDelaySeconds", probe.initial_delay_seconds),
        ("timeoutSeconds", probe.timeout_seconds),
        ("periodSeconds", probe.period_seconds),
        ("successThreshold", probe.success_threshold),
        ("failureThreshold", probe.failure_threshold),
    ] {
        report.in_range(at.key(field), value, 0..=i64::MAX);
    }
}

fn check_hook(report: &mut Report, at: At, hook: &LifecycleHandler, pod: &Pod) {
    check_action(report, at, &hook.exec, &hook.http_get, &hook.tcp_socket, ("sleep", hook.sleep.is_some()));
    let Some(seconds) = hook.sleep.as_ref().map(|sleep| sleep.seconds) else { return };
    let sleep = at.key("sleep");
    report.in_range(sleep.key("seconds"), Some(seconds), 0..=i64::MAX);
    let grace = pod.termination_grace_period.map_or(30, |grace| if grace.value < 0 { 1 } else { grace.value });
    if seconds > grace {
        let message = format!("the hook sleeps {seconds} seconds, longer than the pod's grace period of {grace}");
        let violation = report.refuse(sleep.key("seconds"), message);
        violation.help("sleep less, or raise `terminationGracePeriodSeconds`");
        if let Some(grace) = pod.termination_grace_period {
            violation.against(grace.at());
        }
    }
}

/// Probes and hooks share three actions, and each has a `fourth` of its own.
fn check_action(
    report: &mut Report,
    at: At,
    exec: &Option<ExecAction>,
    http: &Option<HTTPGetAction>,
    tcp: &Option<TCPSocketAction>,
    fourth: (&str, bool),
) {
    let actions = [("exec", exec.is_some()), ("httpGet", http.is_some()), ("tcpSocket", tcp.is_some()), fourth];
    report.exactly_one(at, "a probe or hook", &actions);
    if exec.as_ref().is_some_and(|exec| items(&exec.command).is_empty()) {
        report.missing(at.key("exec").key("command"));
    }
    if let Some(http) = http {
        let at = at.key("httpGet");
        check_port(report, at.key("port"), &http.port);
        report.one_of_or_default(at.key("scheme"), &http.scheme, &["HTTP", "HTTPS"]);
        for (at, header) in at.key("httpHeaders").each(&http.http_headers) {
            report.valid(at.key("name"), "header name", &header.name, header_name);
        }
    }
    if let Some(tcp) = tcp {
        check_port(report, at.key("tcpSocket").key("port"), &tcp.port);
    }
}

fn check_port(report: &mut Report, at: At, port: &IntOrString) {
    match port {
        IntOrString::Int(0) => drop(report.missing(at)),
        IntOrString::Int(number) => report.in_range(at, Some(*number), PORTS),
        IntOrString::String(name) => report.valid(at, "port name", name, port_name),
    }
}

fn header_name(name: &str) -> Result<(), String> {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Ok(());
    }
    Err("it may have only letters, digits and `-`".into())
}
