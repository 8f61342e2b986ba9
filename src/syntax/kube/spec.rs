//! The parts of a pod that every job has, with their rare fields boxed.
//!
//! They read and print as those of k8s-openapi do, which hold every probe and affinity inline.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::list::{List, items};
use crate::base::sorted_map::SortedMap;
use crate::syntax::yaml::shared;

/// A type with the fields of one in `core`.
macro_rules! compact {
    ($name:ident { $($field:ident: $kind:ty,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $(#[serde(skip_serializing_if = "Field::is_absent")] pub $field: $kind,)*
        }

        schema_of_core!($name);
    };
}

/// The same, but it holds only its usual fields itself. It dereferences to the others, which are boxed if any is set.
macro_rules! sparse {
    (
        $name:ident { $($usual:ident: $usual_kind:ty,)* }
        $all:ident { $($key:literal $field:ident: $kind:ty $(as $wrapper:ident)?,)* }
    ) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $(pub $usual: $usual_kind,)*
            rest: Option<Box<$all>>,
        }

        /// Within the smaller type, its usual fields are empty here.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $all {
            $(pub $field: $kind,)*
        }

        impl Deref for $name {
            type Target = $all;

            fn deref(&self) -> &$all {
                static NONE: $all = $all { $($field: Field::EMPTY,)* };
                self.rest.as_deref().unwrap_or(&NONE)
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $all {
                self.rest.get_or_insert_default()
            }
        }

        /// A derived one would set up, move and drop every field, written or not.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(Deserialize)]
                #[serde(field_identifier)]
                #[expect(non_camel_case_types, reason = "named as the fields")]
                enum Key {
                    $(#[serde(rename = $key)] $field,)*
                    #[serde(other)]
                    Unknown,
                }

                struct Filler;

                impl<'de> Visitor<'de> for Filler {
                    type Value = $name;

                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str("a map")
                    }

                    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<$name, A::Error> {
                        let mut filled = $name::default();
                        while let Some(key) = map.next_key()? {
                            match key {
                                $(Key::$field => filled.$field = map.next_value()$(.map(|$wrapper(value)| value))??,)*
                                Key::Unknown => _ = map.next_value::<IgnoredAny>()?,
                            }
                        }
                        Ok(filled)
                    }
                }

                deserializer.deserialize_struct(stringify!($name), &[$($key),*], Filler)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(Serialize)]
                struct InOrder<'a> {
                    $(#[serde(rename = $key, skip_serializing_if = "is_absent")] $field: &'a $kind,)*
                }
                InOrder { $($field: &self.$field,)* }.serialize(serializer)
            }
        }

        schema_of_core!($name);
    };
}

macro_rules! schema_of_core {
    ($name:ident) => {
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

#[derive(Deserialize)]
#[serde(transparent, bound = "T: Deserialize<'de> + Clone + Send + 'static")]
struct Shared<T>(#[serde(deserialize_with = "shared")] T);

trait Field {
    const EMPTY: Self;

    /// Whether it is left out in print.
    fn is_absent(&self) -> bool {
        false
    }
}

fn is_absent(field: &&impl Field) -> bool {
    field.is_absent()
}

impl Field for String {
    const EMPTY: Self = Self::new();
}

impl<T> Field for Vec<T> {
    const EMPTY: Self = Self::new();
}

impl<T> Field for Option<T> {
    const EMPTY: Self = None;

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

sparse!(PodSpec {
    containers: Vec<Container>,
    node_selector: Option<SortedMap<String>>,
    service_account_name: Option<String>,
    tolerations: Option<Vec<core::Toleration>>,
    volumes: Option<Vec<core::Volume>>,
} PodSpecFields {
    "activeDeadlineSeconds" active_deadline_seconds: Option<i64>,
    "affinity" affinity: Option<Box<core::Affinity>>,
    "automountServiceAccountToken" automount_service_account_token: Option<bool>,
    "containers" containers: Vec<Container>,
    "dnsConfig" dns_config: Option<Box<core::PodDNSConfig>>,
    "dnsPolicy" dns_policy: Option<String>,
    "enableServiceLinks" enable_service_links: Option<bool>,
    "ephemeralContainers" ephemeral_containers: Option<Vec<core::EphemeralContainer>>,
    "hostAliases" host_aliases: Option<Vec<core::HostAlias>>,
    "hostIPC" host_ipc: Option<bool>,
    "hostNetwork" host_network: Option<bool>,
    "hostPID" host_pid: Option<bool>,
    "hostUsers" host_users: Option<bool>,
    "hostname" hostname: Option<String>,
    "hostnameOverride" hostname_override: Option<String>,
    "imagePullSecrets" image_pull_secrets: Option<Vec<core::LocalObjectReference>>,
    "initContainers" init_containers: Option<Vec<Container>>,
    "nodeName" node_name: Option<String>,
    "nodeSelector" node_selector: Option<SortedMap<String>> as Shared,
    "os" os: Option<core::PodOS>,
    "overhead" overhead: Option<SortedMap<Quantity>>,
    "preemptionPolicy" preemption_policy: Option<String>,
    "priority" priority: Option<i32>,
    "priorityClassName" priority_class_name: Option<String>,
    "readinessGates" readiness_gates: Option<Vec<core::PodReadinessGate>>,
    "resourceClaims" resource_claims: Option<Vec<core::PodResourceClaim>>,
    "resources" resources: Option<ResourceRequirements>,
    "restartPolicy" restart_policy: Option<String>,
    "runtimeClassName" runtime_class_name: Option<String>,
    "schedulerName" scheduler_name: Option<String>,
    "schedulingGates" scheduling_gates: Option<Vec<core::PodSchedulingGate>>,
    "schedulingGroup" scheduling_group: Option<core::PodSchedulingGroup>,
    "securityContext" security_context: Option<Box<core::PodSecurityContext>>,
    "serviceAccount" service_account: Option<String>,
    "serviceAccountName" service_account_name: Option<String>,
    "setHostnameAsFQDN" set_hostname_as_fqdn: Option<bool>,
    "shareProcessNamespace" share_process_namespace: Option<bool>,
    "subdomain" subdomain: Option<String>,
    "terminationGracePeriodSeconds" termination_grace_period_seconds: Option<i64>,
    "tolerations" tolerations: Option<Vec<core::Toleration>>,
    "topologySpreadConstraints" topology_spread_constraints: Option<Vec<core::TopologySpreadConstraint>>,
    "volumes" volumes: Option<Vec<core::Volume>>,
});

sparse!(Container {
    args: Option<List<String>>,
    command: Option<Vec<String>>,
    env: Option<List<EnvVar>>,
    image: Option<String>,
    image_pull_policy: Option<String>,
    name: String,
    resources: Option<ResourceRequirements>,
    security_context: Option<Arc<core::SecurityContext>>,
    volume_mounts: Option<Vec<core::VolumeMount>>,
} ContainerFields {
    "args" args: Option<List<String>> as Shared,
    "command" command: Option<Vec<String>>,
    "env" env: Option<List<EnvVar>> as Shared,
    "envFrom" env_from: Option<Vec<core::EnvFromSource>>,
    "image" image: Option<String>,
    "imagePullPolicy" image_pull_policy: Option<String>,
    "lifecycle" lifecycle: Option<Box<core::Lifecycle>>,
    "livenessProbe" liveness_probe: Option<Box<core::Probe>>,
    "name" name: String,
    "ports" ports: Option<Vec<core::ContainerPort>>,
    "readinessProbe" readiness_probe: Option<Box<core::Probe>>,
    "resizePolicy" resize_policy: Option<Vec<core::ContainerResizePolicy>>,
    "resources" resources: Option<ResourceRequirements> as Shared,
    "restartPolicy" restart_policy: Option<String>,
    "restartPolicyRules" restart_policy_rules: Option<Vec<core::ContainerRestartRule>>,
    "securityContext" security_context: Option<Arc<core::SecurityContext>> as Shared,
    "startupProbe" startup_probe: Option<Box<core::Probe>>,
    "stdin" stdin: Option<bool>,
    "stdinOnce" stdin_once: Option<bool>,
    "terminationMessagePath" termination_message_path: Option<String>,
    "terminationMessagePolicy" termination_message_policy: Option<String>,
    "tty" tty: Option<bool>,
    "volumeDevices" volume_devices: Option<Vec<core::VolumeDevice>>,
    "volumeMounts" volume_mounts: Option<Vec<core::VolumeMount>>,
    "workingDir" working_dir: Option<String>,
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

impl PodSpec {
    /// Whether they differ at most in commands, arguments, images and the values of variables.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let Self { containers, node_selector, service_account_name, tolerations, volumes, rest } = self;
        each_alike(containers, &other.containers, Container::has_shape_of)
            && (node_selector, service_account_name) == (&other.node_selector, &other.service_account_name)
            && (tolerations, volumes, rest) == (&other.tolerations, &other.volumes, &other.rest)
    }
}

impl Container {
    fn has_shape_of(&self, other: &Self) -> bool {
        let Self {
            args: _,
            command: _,
            env,
            image,
            image_pull_policy,
            name,
            resources,
            security_context,
            volume_mounts,
            rest,
        } = self;
        let address = |context: &Option<Arc<_>>| context.as_ref().map(Arc::as_ptr);
        (name, image_pull_policy, resources) == (&other.name, &other.image_pull_policy, &other.resources)
            && (volume_mounts, rest) == (&other.volume_mounts, &other.rest)
            && (address(security_context) == address(&other.security_context)
                || *security_context == other.security_context)
            && (*image == other.image || (is_trimmed(image) && is_trimmed(&other.image)))
            && (std::ptr::eq(items(env), items(&other.env))
                || each_alike(items(env), items(&other.env), EnvVar::has_shape_of))
    }
}

impl EnvVar {
    fn has_shape_of(&self, other: &Self) -> bool {
        let Self { name, value, value_from } = self;
        (name, value_from) == (&other.name, &other.value_from) && (value_from.is_none() || *value == other.value)
    }
}

fn each_alike<T>(a: &[T], b: &[T], is_alike: fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && (0..a.len()).all(|index| is_alike(&a[index], &b[index]))
}

/// All that the API server asks of an image.
fn is_trimmed(image: &Option<String>) -> bool {
    image.as_ref().is_some_and(|image| !image.is_empty() && image.trim().len() == image.len())
}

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
