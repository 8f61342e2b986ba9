//! The controllers that start jobs: plank and the Jenkins operators.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::DecorationConfig;
use crate::syntax::go::duration::Duration;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plank {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub controller: Controller,
    pub build_cluster_status_file: String,
    pub default_decoration_config_entries: Vec<Option<DecorationEntry>>,
    pub default_decoration_configs: BTreeMap<String, Option<DecorationConfig>>,
    #[serde(rename = "jobURLPrefixDisableAppendStorageProvider")]
    pub job_url_prefix_disable_append_storage_provider: bool,
    pub job_queue_capacities: BTreeMap<String, i64>,
    pub job_url_prefix_config: BTreeMap<String, String>,
    pub max_revivals: Option<i64>,
    pub pod_pending_timeout: Option<Duration>,
    pub pod_running_timeout: Option<Duration>,
    pub pod_unscheduled_timeout: Option<Duration>,
}

/// What plank and a Jenkins operator have in common.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Controller {
    pub job_url_template: String,
    pub max_concurrency: i64,
    pub max_goroutines: i64,
    pub report_template: String,
    pub report_templates: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JenkinsOperator {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub controller: Controller,
    pub label_selector: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DecorationEntry {
    pub cluster: String,
    pub config: Option<DecorationConfig>,
    pub repo: String,
}

impl Plank {
    pub fn pod_running_timeout(&self) -> Duration {
        self.pod_running_timeout.unwrap_or(Duration::hours(48))
    }

    /// The most pods that run at once, if there is a limit.
    pub fn concurrency_limit(&self) -> Option<i64> {
        Some(self.controller.max_concurrency).filter(|limit| *limit > 0)
    }
}
