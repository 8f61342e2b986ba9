//! Environment variables, and the downward API that volumes share with them.

use k8s_openapi::api::core::v1::{EnvFromSource, ObjectFieldSelector, ResourceFieldSelector};

use super::{At, Container, Report, names, text};
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::kube::spec::EnvVar;

const VARIABLE_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub fn check(report: &mut Report, container: &Container) {
    for variable in &container.env {
        check_variable(report, variable.at(), variable.value);
    }
    for (at, source) in container.spec.at().key("envFrom").each(&container.spec.env_from) {
        check_bulk_source(report, at, source);
    }
}

fn check_variable(report: &mut Report, at: At, variable: &EnvVar) {
    report.valid(at.key("name"), "variable name", &variable.name, variable_name);
    let Some(source) = &variable.value_from else { return };
    report.at_most_one(at, &[("value", !text(&variable.value).is_empty()), ("valueFrom", true)]);
    let at = at.key("valueFrom");
    let sources = [
        ("secretKeyRef", source.secret_key_ref.is_some()),
        ("configMapKeyRef", source.config_map_key_ref.is_some()),
        ("fieldRef", source.field_ref.is_some()),
        ("resourceFieldRef", source.resource_field_ref.is_some()),
        ("fileKeyRef", source.file_key_ref.is_some()),
    ];
    report.exactly_one(at, "`valueFrom`", &sources);
    if let Some(secret) = &source.secret_key_ref {
        check_key_reference(report, at.key("secretKeyRef"), "Secret name", &secret.name, &secret.key);
    }
    if let Some(map) = &source.config_map_key_ref {
        check_key_reference(report, at.key("configMapKeyRef"), "ConfigMap name", &map.name, &map.key);
    }
    // `spec.host` is an old spelling of `spec.nodeName`.
    if let Some(field) = source.field_ref.as_ref().filter(|field| field.field_path != "spec.host") {
        check_field(report, at.key("fieldRef"), field, VARIABLE_FIELDS);
    }
    if let Some(resource) = &source.resource_field_ref {
        check_resource_field(report, at.key("resourceFieldRef"), resource);
    }
    if source.file_key_ref.is_some() {
        report.gated(at.key("fileKeyRef"), "`fileKeyRef`", "EnvFiles");
    }
}

fn check_key_reference(report: &mut Report, at: At, what: &str, name: &str, key: &str) {
    report.valid(at.key("name"), what, name, names::dns_subdomain);
    report.valid(at.key("key"), "key", key, names::config_map_key);
}

fn check_bulk_source(report: &mut Report, at: At, source: &EnvFromSource) {
    report.valid_if_set(at.key("prefix"), "variable prefix", text(&source.prefix), variable_name);
    let sources = [("configMapRef", source.config_map_ref.is_some()), ("secretRef", source.secret_ref.is_some())];
    report.exactly_one(at, "an entry of `envFrom`", &sources);
    if let Some(map) = &source.config_map_ref {
        report.valid(at.key("configMapRef").key("name"), "ConfigMap name", &map.name, name_prefix);
    }
    if let Some(secret) = &source.secret_ref {
        report.valid(at.key("secretRef").key("name"), "Secret name", &secret.name, name_prefix);
    }
}

/// `whole` lists the fields that can be taken as they are; one label or annotation always can.
pub fn check_field(report: &mut Report, at: At, field: &ObjectFieldSelector, whole: &[&str]) {
    report.one_of_or_default(at.key("apiVersion"), &field.api_version, &["v1"]);
    let at = at.key("fieldPath");
    match field.field_path.strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => report.valid(at, "label key", key, names::qualified_name),
        Some(("metadata.annotations", key)) => {
            report.valid(at, "annotation key", &key.to_lowercase(), names::qualified_name);
        }
        _ if matches!(field.field_path.as_str(), "metadata.labels" | "metadata.annotations")
            && !whole.contains(&field.field_path.as_str()) =>
        {
            report
                .refuse(at, format!("a variable cannot hold all of `{}`", field.field_path))
                .help(format!("pick one with `{}['KEY']`, or use a `downwardAPI` volume", field.field_path));
        }
        _ => report.one_of(at, &field.field_path, whole),
    }
}

pub fn check_resource_field(report: &mut Report, at: At, field: &ResourceFieldSelector) {
    const RESOURCES: &[&str] = &[
        "limits.cpu",
        "limits.memory",
        "limits.ephemeral-storage",
        "requests.cpu",
        "requests.memory",
        "requests.ephemeral-storage",
    ];
    const BYTE_UNITS: &[&str] = &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
    if !["limits.hugepages-", "requests.hugepages-"].iter().any(|prefix| field.resource.starts_with(prefix)) {
        report.one_of(at.key("resource"), &field.resource, RESOURCES);
    }
    let Some(Ok(divisor)) = field.divisor.as_ref().map(|divisor| Quantity::parse(&divisor.0)) else { return };
    if divisor.millis() != 0 {
        let units = if field.resource.ends_with(".cpu") { &["1", "1m"] } else { BYTE_UNITS };
        report.one_of(at.key("divisor"), &divisor.to_string(), units);
    }
}

fn variable_name(name: &str) -> Result<(), String> {
    if name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'=') {
        return Ok(());
    }
    Err("it may have only printable ASCII characters other than `=`".into())
}

/// `envFrom` is checked as if more of the name were to come, which hides a final `-` and the character before it.
fn name_prefix(name: &str) -> Result<(), String> {
    match name.strip_suffix('-').filter(|start| !start.is_empty()).and_then(|start| start.get(..start.len() - 1)) {
        Some(start) => names::dns_subdomain(&format!("{start}a")),
        None => names::dns_subdomain(name),
    }
}
