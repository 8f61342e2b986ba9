//! Deck, Prow's web interface.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::RerunAuthConfig;
use crate::syntax::go::duration::Duration;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Deck {
    pub additional_allowed_buckets: Vec<String>,
    pub branding: Option<Branding>,
    pub default_rerun_auth_configs: Vec<Option<RerunAuthEntry>>,
    pub external_agent_logs: Vec<ExternalAgentLog>,
    pub google_analytics: String,
    pub hidden_repos: Vec<String>,
    pub rerun_auth_configs: BTreeMap<String, RerunAuthConfig>,
    pub skip_storage_path_validation: Option<bool>,
    pub spyglass: Spyglass,
    pub tide_update_period: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Branding {
    pub background_color: String,
    pub favicon: String,
    pub header_color: String,
    pub logo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RerunAuthEntry {
    pub cluster: String,
    pub repo: String,
    pub rerun_auth_configs: Option<RerunAuthConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExternalAgentLog {
    pub agent: String,
    pub selector: String,
    pub url_template: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Spyglass {
    pub announcement: String,
    pub bucket_aliases: BTreeMap<String, String>,
    pub gcs_browser_prefix: String,
    pub gcs_browser_prefixes: BTreeMap<String, String>,
    pub gcs_browser_prefixes_by_bucket: BTreeMap<String, String>,
    pub hide_pr_history_link: bool,
    pub lenses: Vec<LensFileConfig>,
    pub pr_history_link_template: String,
    pub size_limit: i64,
    pub testgrid_config: String,
    pub testgrid_root: String,
    pub viewers: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LensFileConfig {
    pub lens: LensConfig,
    pub optional_files: Vec<String>,
    pub remote_config: Option<LensRemoteConfig>,
    pub required_files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LensConfig {
    pub config: Value,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LensRemoteConfig {
    pub endpoint: String,
    pub hide_title: Option<bool>,
    pub priority: Option<u64>,
    pub static_root: String,
    pub title: String,
}
