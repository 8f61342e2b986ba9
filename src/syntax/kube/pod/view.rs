//! A pod as references into the documents that it is put together from.

use std::ops::Deref;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;

use crate::base::sorted_map::SortedMap;
use crate::syntax::kube::spec;

/// Where a part was written. The number means something only to whoever put the pod together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin(pub usize);

impl Origin {
    /// That of constant parts, which are valid in themselves but may clash with others.
    pub const CONSTANT: Self = Self(0);
}

#[derive(Clone, Copy, Debug)]
pub struct Part<T> {
    pub value: T,
    pub origin: Origin,
}

impl<T> Deref for Part<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Debug)]
pub struct Pod<'a> {
    /// Holds only for the fields that have no counterpart here.
    pub spec: Part<&'a spec::PodSpec>,
    pub annotations: Part<&'a SortedMap<String>>,
    /// The size of the annotations that the pod has besides those.
    pub added_annotation_bytes: usize,
    pub init_containers: Vec<Container<'a>>,
    pub containers: Vec<Container<'a>>,
    pub volumes: Vec<Part<&'a core::Volume>>,
    pub tolerations: Vec<Part<&'a core::Toleration>>,
    pub affinity: Option<Part<&'a core::Affinity>>,
    pub service_account: Option<Part<&'a str>>,
    pub termination_grace_period: Option<Part<i64>>,
    pub run_as_user: Option<Part<i64>>,
    pub run_as_group: Option<Part<i64>>,
    pub fs_group: Option<Part<i64>>,
}

#[derive(Debug)]
pub struct Container<'a> {
    /// Holds only for the fields that have no counterpart here.
    pub spec: Part<&'a spec::Container>,
    pub name: Part<&'a str>,
    pub image: Part<&'a str>,
    pub env: Vec<Part<&'a spec::EnvVar>>,
    pub mounts: Vec<Part<&'a core::VolumeMount>>,
    pub requests: Vec<Part<Resource<'a>>>,
    pub limits: Vec<Part<Resource<'a>>>,
    /// The `resources` that `requests` and `limits` started from.
    pub resources: Option<Part<&'a spec::ResourceRequirements>>,
}

/// One entry of `requests` or `limits`.
#[derive(Clone, Copy, Debug)]
pub struct Resource<'a> {
    pub name: &'a str,
    pub amount: &'a Quantity,
}

impl<'a> Pod<'a> {
    pub fn all_containers(&self) -> impl Iterator<Item = &Container<'a>> + Clone {
        self.init_containers.iter().chain(&self.containers)
    }
}

impl<'a> Container<'a> {
    /// Whether, as an init container, it goes on running beside the others.
    pub fn keeps_running(&self) -> bool {
        self.spec.restart_policy.as_deref() == Some("Always")
    }

    /// The requests once the API server has taken each lone limit for a request too.
    pub fn effective_requests(&self) -> impl Iterator<Item = &Part<Resource<'a>>> {
        let lone = |limit: &&Part<Resource>| self.requests.iter().all(|request| request.name != limit.name);
        self.requests.iter().chain(self.limits.iter().filter(lone))
    }
}
