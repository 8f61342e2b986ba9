//! The parts of a pod that every job has, with their large and rare fields boxed.
//!
//! They read and print as those of k8s-openapi do, which hold every probe and affinity inline.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use crate::base::sorted_map::SortedMap;
use crate::syntax::yaml::shared;

/// A type with the name, fields and schema of one in `core`. After `=>` comes how a field counts for a pod's shape.
macro_rules! compact {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty $(=> $is_alike:expr)?,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* #[serde(skip_serializing_if = "Field::is_absent")] pub $field: $kind,)*
        }

        impl $name {
            /// Whether they differ at most in commands, arguments, images and the values of variables.
            #[allow(dead_code, reason = "only pods and containers are asked")]
            pub fn has_shape_of(&self, other: &Self) -> bool {
                $([$($is_alike as fn(&$kind, &$kind) -> bool,)? <$kind as PartialEq>::eq][0](&self.$field, &other.$field))&&*
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                core::$name::schema_name()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                core::$name::json_schema(generator)
            }
        }
    };
}

trait Field {
    fn is_absent(&self) -> bool {
        false
    }
}

impl Field for String {}
impl<T> Field for Vec<T> {}
impl<T> Field for Option<T> {
    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

fn each_alike<T>(a: &[T], b: &[T], is_alike: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b))
}

#[inline]
pub fn items<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

fn is_like_variable(a: &EnvVar, b: &EnvVar) -> bool {
    a.name == b.name && a.value_from == b.value_from && (a.value_from.is_none() || a.value == b.value)
}

/// All that the API server asks of an image.
fn is_trimmed(image: &Option<String>) -> bool {
    image.as_ref().is_some_and(|image| !image.is_empty() && image.trim().len() == image.len())
}

fn is_same<T: PartialEq>(a: &Option<Arc<T>>, b: &Option<Arc<T>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr) || a == b
}

compact!(PodSpec {
    active_deadline_seconds: Option<i64>,
    affinity: Option<Box<core::Affinity>>,
    automount_service_account_token: Option<bool>,
    containers: Vec<Container> => |a, b| each_alike(a, b, Container::has_shape_of),
    dns_config: Option<Box<core::PodDNSConfig>>,
    dns_policy: Option<String>,
    enable_service_links: Option<bool>,
    ephemeral_containers: Option<Vec<core::EphemeralContainer>>,
    host_aliases: Option<Vec<core::HostAlias>>,
    #[serde(rename = "hostIPC")]
    host_ipc: Option<bool>,
    host_network: Option<bool>,
    #[serde(rename = "hostPID")]
    host_pid: Option<bool>,
    host_users: Option<bool>,
    hostname: Option<String>,
    hostname_override: Option<String>,
    image_pull_secrets: Option<Vec<core::LocalObjectReference>>,
    init_containers: Option<Vec<Container>>,
    node_name: Option<String>,
    node_selector: Option<BTreeMap<String, String>>,
    os: Option<core::PodOS>,
    overhead: Option<SortedMap<Quantity>>,
    preemption_policy: Option<String>,
    priority: Option<i32>,
    priority_class_name: Option<String>,
    readiness_gates: Option<Vec<core::PodReadinessGate>>,
    resource_claims: Option<Vec<core::PodResourceClaim>>,
    resources: Option<ResourceRequirements>,
    restart_policy: Option<String>,
    runtime_class_name: Option<String>,
    scheduler_name: Option<String>,
    scheduling_gates: Option<Vec<core::PodSchedulingGate>>,
    scheduling_group: Option<core::PodSchedulingGroup>,
    security_context: Option<Box<core::PodSecurityContext>>,
    service_account: Option<String>,
    service_account_name: Option<String>,
    #[serde(rename = "setHostnameAsFQDN")]
    set_hostname_as_fqdn: Option<bool>,
    share_process_namespace: Option<bool>,
    subdomain: Option<String>,
    termination_grace_period_seconds: Option<i64>,
    tolerations: Option<Vec<core::Toleration>>,
    topology_spread_constraints: Option<Vec<core::TopologySpreadConstraint>>,
    volumes: Option<Vec<core::Volume>>,
});

compact!(Container {
    args: Option<Vec<String>> => |_, _| true,
    command: Option<Vec<String>> => |_, _| true,
    env: Option<Vec<EnvVar>> => |a, b| each_alike(items(a), items(b), is_like_variable),
    env_from: Option<Vec<core::EnvFromSource>>,
    image: Option<String> => |a, b| a == b || (is_trimmed(a) && is_trimmed(b)),
    image_pull_policy: Option<String>,
    lifecycle: Option<Box<core::Lifecycle>>,
    liveness_probe: Option<Box<core::Probe>>,
    name: String,
    ports: Option<Vec<core::ContainerPort>>,
    readiness_probe: Option<Box<core::Probe>>,
    resize_policy: Option<Vec<core::ContainerResizePolicy>>,
    #[serde(deserialize_with = "shared")]
    resources: Option<ResourceRequirements>,
    restart_policy: Option<String>,
    restart_policy_rules: Option<Vec<core::ContainerRestartRule>>,
    #[serde(deserialize_with = "shared")]
    security_context: Option<Arc<core::SecurityContext>> => is_same,
    startup_probe: Option<Box<core::Probe>>,
    stdin: Option<bool>,
    stdin_once: Option<bool>,
    termination_message_path: Option<String>,
    termination_message_policy: Option<String>,
    tty: Option<bool>,
    volume_devices: Option<Vec<core::VolumeDevice>>,
    volume_mounts: Option<Vec<core::VolumeMount>>,
    working_dir: Option<String>,
});

compact!(ResourceRequirements {
    claims: Option<Vec<core::ResourceClaim>>,
    limits: Option<SortedMap<Quantity>>,
    requests: Option<SortedMap<Quantity>>,
});

compact!(EnvVar {
    name: String,
    value: Option<String>,
    value_from: Option<Box<core::EnvVarSource>>,
});

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value, json};

    use super::*;

    /// Sets each field that the schema has, so that a new or misnamed one shows.
    fn keeps_every_field<T: schemars::JsonSchema + Serialize + for<'de> Deserialize<'de>>() {
        let schema = schemars::schema_for!(T);
        let sample = |field: &Value| match field["type"].as_str() {
            Some("string") => json!("a"),
            Some("boolean") => json!(true),
            Some("integer") => json!(1),
            Some("array") => json!([]),
            _ => json!({}),
        };
        let fields = schema.get("properties").unwrap().as_object().unwrap();
        let full: Map<String, Value> = fields.iter().map(|(name, field)| (name.clone(), sample(field))).collect();
        let kept = serde_json::to_value(serde_json::from_value::<T>(full.clone().into()).unwrap()).unwrap();
        assert!(kept.as_object().unwrap().keys().eq(full.keys()), "{kept}");
    }

    #[test]
    fn no_field_of_kubernetes_is_lost() {
        keeps_every_field::<PodSpec>();
        keeps_every_field::<Container>();
        keeps_every_field::<ResourceRequirements>();
        keeps_every_field::<EnvVar>();
    }
}
