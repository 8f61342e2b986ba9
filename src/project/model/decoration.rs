//! The settings of the utilities that Prow adds to a decorated pod.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Affinity, ResourceRequirements, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DecorationDuration, is_unset};
use crate::syntax::go::duration::Duration;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DecorationConfig {
    #[serde(skip_serializing_if = "is_unset")]
    pub timeout: Option<DecorationDuration>,
    #[serde(skip_serializing_if = "is_unset")]
    pub grace_period: Option<DecorationDuration>,
    #[serde(skip_serializing_if = "is_unset")]
    pub utility_images: Option<Arc<UtilityImages>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub resources: Option<Arc<UtilityResources>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub gcs_configuration: Option<Arc<GcsConfiguration>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub gcs_credentials_secret: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub s3_credentials_secret: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub default_service_account_name: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub ssh_key_secrets: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub ssh_host_fingerprints: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub blobless_fetch: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub sparse_checkout_files: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_cloning: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub cookiefile_secret: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub oauth_token_secret: Option<SecretKey>,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_api_endpoints: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_app_id: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_app_private_key_secret: Option<SecretKey>,
    #[serde(skip_serializing_if = "is_unset")]
    pub censor_secrets: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_options: Option<CensoringOptions>,
    #[serde(skip_serializing_if = "is_unset")]
    pub upload_ignores_interrupts: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub set_limit_equals_memory_request: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub default_memory_request: Option<Quantity>,
    #[serde(skip_serializing_if = "is_unset")]
    pub scheduling_options: Option<Arc<SchedulingOptions>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_pending_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_running_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_unscheduled_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "is_unset")]
    pub run_as_user: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub run_as_group: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub fs_group: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UtilityImages {
    #[serde(skip_serializing_if = "is_unset")]
    pub clonerefs: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub initupload: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub entrypoint: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub sidecar: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct UtilityResources {
    #[serde(skip_serializing_if = "is_unset")]
    pub clonerefs: Option<ResourceRequirements>,
    #[serde(skip_serializing_if = "is_unset")]
    pub initupload: Option<ResourceRequirements>,
    #[serde(skip_serializing_if = "is_unset")]
    pub place_entrypoint: Option<ResourceRequirements>,
    #[serde(skip_serializing_if = "is_unset")]
    pub sidecar: Option<ResourceRequirements>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GcsConfiguration {
    #[serde(skip_serializing_if = "is_unset")]
    pub bucket: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub path_prefix: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub path_strategy: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub default_org: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub default_repo: String,
    #[serde(rename = "mediaTypes", skip_serializing_if = "is_unset")]
    pub media_types: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub job_url_prefix: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub local_output_dir: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub compress_file_types: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CensoringOptions {
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_concurrency: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_buffer_size: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub include_directories: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub exclude_directories: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub minimum_secret_length: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SchedulingOptions {
    #[serde(skip_serializing_if = "is_unset")]
    pub affinity: Option<Affinity>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tolerations: Option<Vec<Toleration>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SecretKey {
    #[serde(skip_serializing_if = "is_unset")]
    pub name: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub key: String,
}
