//! The config updater, which copies merged files into ConfigMaps.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::sorted_map::SortedMap;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ConfigUpdater {
    /// Named sets of clusters and namespaces, for entries of `maps` to share.
    pub cluster_groups: SortedMap<ClusterGroup>,
    /// Stores files compressed, so that more fit in a ConfigMap, unless an entry of `maps` says otherwise.
    pub gzip: bool,
    /// For each path or glob in the repository, the ConfigMap that its files go to. If empty, `config/prow/config.yaml`
    /// goes to `config`, and `plugins.yaml` beside it to `plugins`.
    pub maps: SortedMap<ConfigMapSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ConfigMapSpec {
    /// The only orgs and `org/repo`s whose merges update this ConfigMap. If empty, any that has the plugin does.
    pub allowed_repos: Vec<String>,
    /// Keys of the updater's `cluster_groups`, which say where the ConfigMap lives. It cannot be combined with
    /// `clusters`.
    pub cluster_groups: Vec<String>,
    /// For each cluster's alias, the namespaces that get the ConfigMap. By default it is `prowjob_namespace` in the
    /// cluster `default`.
    pub clusters: BTreeMap<String, Vec<String>>,
    /// Orgs and `org/repo`s whose merges never update this ConfigMap. It wins over `allowed_repos`.
    pub denied_repos: Vec<String>,
    /// Whether these files are stored compressed. The default is the updater's own `gzip`.
    pub gzip: Option<bool>,
    /// What the file is called in the ConfigMap. By default it keeps its name, without the folders.
    pub key: String,
    /// The ConfigMap to write. It is created if it does not exist.
    pub name: String,
    /// Several ConfigMaps in place of `name`, for files that are too large for one. A hash of each key picks its map.
    pub partitioned_names: Vec<String>,
    /// Makes each key from the file's whole path, with `-` for `/`, so that equal names in different folders do not
    /// clash.
    pub use_full_path_as_key: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ClusterGroup {
    /// The aliases of the group's clusters.
    pub clusters: Vec<String>,
    /// The namespaces that get the ConfigMap, in each of those clusters.
    pub namespaces: Vec<String>,
}
