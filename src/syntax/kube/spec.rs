//! The parts of a pod that every job has, with their rare fields boxed.
//!
//! They read and print as those of k8s-openapi do, which hold every probe and affinity inline.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::list::{List, items};
use crate::base::sorted_map::SortedMap;
use crate::syntax::yaml::shared;

/// A type with the fields of one in `core`.
macro_rules! compact {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])* #[serde(skip_serializing_if = "Field::is_absent")] pub $field: $kind,)*
        }

        schema_of_core!($name);
    };
}

/// The same, but it holds only its usual fields itself. It dereferences to the others, which are boxed if any is set.
macro_rules! sparse {
    (
        $name:ident { $($usual:ident: $usual_kind:ty,)* }
        $all:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* }
    ) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $name {
            $(pub $usual: $usual_kind,)*
            rest: Option<Box<$all>>,
        }

        /// Within the smaller type, its usual fields are empty here.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $all {
            $($(#[$attribute])* pub $field: $kind,)*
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

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut all = $all::deserialize(deserializer)?;
                Ok(Self {
                    $($usual: std::mem::take(&mut all.$usual),)*
                    rest: ($(all.$field.is_set())||*).then(|| Box::new(all)),
                })
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(Serialize)]
                #[serde(rename_all = "camelCase")]
                struct InOrder<'a> {
                    $($(#[$attribute])* #[serde(skip_serializing_if = "is_absent")] $field: &'a $kind,)*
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

trait Field {
    const EMPTY: Self;

    fn is_set(&self) -> bool;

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

    fn is_set(&self) -> bool {
        !self.is_empty()
    }
}

impl<T> Field for Vec<T> {
    const EMPTY: Self = Self::new();

    fn is_set(&self) -> bool {
        !self.is_empty()
    }
}

impl<T> Field for Option<T> {
    const EMPTY: Self = None;

    #[inline]
    fn is_set(&self) -> bool {
        self.is_some()
    }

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
    active_deadline_seconds: Option<i64>,
    affinity: Option<Box<core::Affinity>>,
    automount_service_account_token: Option<bool>,
    containers: Vec<Container>,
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
    #[serde(deserialize_with = "shared")]
    node_selector: Option<SortedMap<String>>,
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
    #[serde(deserialize_with = "shared")]
    args: Option<List<String>>,
    command: Option<Vec<String>>,
    #[serde(deserialize_with = "shared")]
    env: Option<List<EnvVar>>,
    env_from: Option<Vec<core::EnvFromSource>>,
    image: Option<String>,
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
    security_context: Option<Arc<core::SecurityContext>>,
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
