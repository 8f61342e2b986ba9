//! The config updater, which copies merged files into ConfigMaps.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigUpdater {
    pub cluster_groups: BTreeMap<String, ClusterGroup>,
    pub gzip: bool,
    pub maps: BTreeMap<String, ConfigMapSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ConfigMapSpec {
    pub allowed_repos: Vec<String>,
    pub cluster_groups: Vec<String>,
    pub clusters: BTreeMap<String, Vec<String>>,
    pub denied_repos: Vec<String>,
    pub gzip: Option<bool>,
    pub key: String,
    pub name: String,
    pub partitioned_names: Vec<String>,
    pub use_full_path_as_key: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ClusterGroup {
    pub clusters: Vec<String>,
    pub namespaces: Vec<String>,
}
