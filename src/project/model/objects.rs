//! The Kubernetes objects that a project's manifests describe, with only the fields that rules need.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use k8s_openapi::api::core::v1::{Taint, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource;
use serde::{Deserialize, Deserializer, de};

use super::components::Overlays;
use super::shipwright::{Build, BuildRun, Strategy};
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::yaml::Place;

#[derive(Default)]
pub struct Objects {
    /// Deployments, StatefulSets and CronJobs: see [`Objects::components`].
    pub workloads: Listed<()>,
    pub services: Listed<()>,
    pub overlays: Overlays,
    pub nodes: Listed<Node>,
    pub runtime_classes: Listed<RuntimeClass>,
    pub priority_classes: Listed<PriorityClass>,
    pub service_accounts: Listed<()>,
    /// Also those that an ExternalSecret or a SealedSecret makes, under the name that they get.
    pub secrets: Listed<Keys>,
    pub config_maps: Listed<Keys>,
    pub quotas: Listed<ResourceQuota>,
    pub limit_ranges: Listed<LimitRange>,
    pub builds: Listed<Build>,
    pub build_runs: Listed<BuildRun>,
    pub strategies: Listed<Strategy>,
    pub cluster_strategies: Listed<Strategy>,
}

/// The objects of one kind that could be read.
#[derive(Default)]
pub struct Listed<T> {
    items: Vec<Object<T>>,
    by_name: BTreeMap<String, Vec<usize>>,
    /// False if something that could not be read may be of this kind.
    pub whole: bool,
}

impl<T> Listed<T> {
    pub fn new(items: Vec<Object<T>>, whole: bool) -> Self {
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, object) in items.iter().enumerate() {
            by_name.entry(object.meta.name.clone()).or_default().push(index);
        }
        Self { items, by_name, whole }
    }

    pub fn extend(&mut self, more: impl IntoIterator<Item = Object<T>>) {
        *self = Self::new(std::mem::take(&mut self.items).into_iter().chain(more).collect(), self.whole);
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Object<T>> {
        self.items.iter()
    }

    /// Whether an object that is not listed does not exist.
    pub fn is_complete(&self) -> bool {
        self.whole && !self.items.is_empty()
    }

    /// In any namespace. An object may be given more than once.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Object<T>> + Clone + use<'_, T> {
        self.by_name.get(name).into_iter().flatten().map(|index| &self.items[*index])
    }

    pub fn find<'a>(
        &'a self,
        namespace: &'a str,
        name: &str,
    ) -> impl Iterator<Item = &'a Object<T>> + Clone + use<'a, T> {
        self.named(name).filter(move |object| object.is_in(namespace))
    }

    /// An object that is given twice may be a base and a patch. It is among its own copies.
    pub fn copies<'a>(&'a self, of: &'a Object<T>) -> impl Iterator<Item = &'a Object<T>> {
        self.find(&of.meta.namespace, &of.meta.name).filter(|copy| !of.meta.name.is_empty() || std::ptr::eq(*copy, of))
    }

    /// Whether it is certain that there is no such object.
    pub fn lacks(&self, namespace: &str, name: &str) -> bool {
        self.is_complete() && self.find(namespace, name).next().is_none()
    }

    pub fn names_in<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |object| object.is_in(namespace)).map(|object| object.meta.name.as_str())
    }
}

/// Dereferences to the fields of its kind.
pub struct Object<T> {
    pub at: Place,
    pub meta: Metadata,
    pub body: T,
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}

impl<T> Object<T> {
    /// A manifest without a namespace gets one when it is applied, and that may be any.
    pub fn is_in(&self, namespace: &str) -> bool {
        self.meta.namespace == namespace || self.meta.namespace.is_empty() || namespace.is_empty()
    }

    pub fn name(&self) -> &str {
        if self.meta.name.is_empty() { &self.meta.generate_name } else { &self.meta.name }
    }

    pub fn full_name(&self) -> String {
        in_namespace(&self.meta.namespace, self.name())
    }

    pub fn name_at(&self) -> Place {
        self.at.get("metadata").get(if self.meta.name.is_empty() { "generateName" } else { "name" })
    }
}

/// `NAMESPACE/NAME`, or the name alone.
pub fn in_namespace(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub generate_name: String,
    pub namespace: String,
    pub uid: String,
    pub owner_references: Vec<OwnerReference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    #[serde(rename = "<place>")]
    pub at: Place,
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
}

/// The keys of a Secret or a ConfigMap, if its manifest tells them all. Values are never copied.
#[derive(Default)]
pub struct Keys(pub Option<BTreeSet<String>>);

pub type Amounts = BTreeMap<String, Quantity>;

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&resource::Quantity::deserialize(deserializer)?.0).map_err(de::Error::custom)
    }
}

#[derive(Default)]
pub struct Node {
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    /// Empty if the manifest has no status.
    pub allocatable: Amounts,
}

#[derive(Default)]
pub struct RuntimeClass {
    pub handler: String,
    pub overhead: Amounts,
    pub node_selector: BTreeMap<String, String>,
    pub tolerations: Vec<Toleration>,
}

#[derive(Default)]
pub struct PriorityClass {
    pub global_default: bool,
}

#[derive(Default)]
pub struct ResourceQuota {
    pub hard: Amounts,
    /// Those of `scopes` and of `scopeSelector`. The quota counts the pods that are in all.
    pub scopes: Vec<QuotaScope>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QuotaScope {
    pub scope_name: String,
    pub operator: String,
    pub values: Vec<String>,
}

#[derive(Default)]
pub struct LimitRange {
    pub limits: Vec<Bounds>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bounds {
    #[serde(rename = "<place>")]
    pub at: Place,
    #[serde(rename = "type")]
    pub kind: String,
    pub min: Amounts,
    pub max: Amounts,
    pub default: Amounts,
    pub default_request: Amounts,
    pub max_limit_request_ratio: Amounts,
}
