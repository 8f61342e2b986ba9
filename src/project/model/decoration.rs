//! The settings of the utilities that Prow adds to a decorated pod.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{Affinity, Toleration};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::{Deserialize, Serialize};

use super::{DecorationDuration, is_unset};
#[cfg(test)]
use crate::project::model::offers::{PATH_STRATEGIES, usually};
use crate::syntax::go::duration::Duration;
use crate::syntax::kube::spec::ResourceRequirements;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DecorationConfig {
    /// How long the job's command may run before it is interrupted and the run fails; 2h if nothing sets it.
    #[serde(skip_serializing_if = "is_unset")]
    pub timeout: Option<DecorationDuration>,
    /// How long an interrupted command has to clean up before it is killed; 15s if nothing sets it.
    #[serde(skip_serializing_if = "is_unset")]
    pub grace_period: Option<DecorationDuration>,
    /// The images of the four containers that Prow adds to the pod. A decorated job needs all four.
    #[serde(skip_serializing_if = "is_unset")]
    pub utility_images: Option<Arc<UtilityImages>>,
    /// CPU and memory for the containers that Prow adds. Those of your own containers go in `spec`.
    #[serde(skip_serializing_if = "is_unset")]
    pub resources: Option<Arc<UtilityResources>>,
    /// Where logs and artifacts are stored, in GCS or S3. A decorated job needs it.
    #[serde(skip_serializing_if = "is_unset")]
    pub gcs_configuration: Option<Arc<GcsConfiguration>>,
    /// The Secret with the `service-account.json` that uploads to GCS. If empty, the pod's own identity is used.
    #[serde(skip_serializing_if = "is_unset")]
    pub gcs_credentials_secret: Option<String>,
    /// The Secret with the `service-account.json` that uploads to S3. If empty, the pod's own identity is used.
    #[serde(skip_serializing_if = "is_unset")]
    pub s3_credentials_secret: Option<String>,
    /// The pod's service account, unless its `spec` has a `serviceAccountName`.
    #[serde(skip_serializing_if = "is_unset")]
    pub default_service_account_name: Option<String>,
    /// Secrets with private keys for cloning over SSH. They cannot be combined with `oauth_token_secret`.
    #[serde(skip_serializing_if = "is_unset")]
    pub ssh_key_secrets: Vec<String>,
    /// Lines for `known_hosts`, so that a clone over SSH recognises its server.
    #[serde(skip_serializing_if = "is_unset")]
    pub ssh_host_fingerprints: Vec<String>,
    /// Makes clones download the contents of files only when git needs them. An entry of `extra_refs` can override it.
    #[serde(skip_serializing_if = "is_unset")]
    pub blobless_fetch: Option<bool>,
    /// Patterns for `git sparse-checkout` in the repository under test. Each entry of `extra_refs` has its own.
    #[serde(skip_serializing_if = "is_unset")]
    pub sparse_checkout_files: Vec<String>,
    /// Starts the job without checking out any repository.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_cloning: Option<bool>,
    /// The Secret with the cookie file that git logs in with, as Gerrit hosts require.
    #[serde(skip_serializing_if = "is_unset")]
    pub cookiefile_secret: Option<String>,
    /// Where to find a token for cloning private repositories over HTTPS.
    #[serde(skip_serializing_if = "is_unset")]
    pub oauth_token_secret: Option<SecretKey>,
    /// The API addresses at which the GitHub App asks for its token. Cloning as an App needs at least one.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_api_endpoints: Vec<String>,
    /// Clones as the GitHub App with this ID. It needs `github_app_private_key_secret` and `github_api_endpoints`.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_app_id: String,
    /// Where to find the private key of the App in `github_app_id`.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_app_private_key_secret: Option<SecretKey>,
    /// Masks the values of the job's mounted Secrets in logs and artifacts before they are uploaded. Off by default.
    #[serde(skip_serializing_if = "is_unset")]
    pub censor_secrets: Option<bool>,
    /// Which files and values `censor_secrets` covers, and how much memory it takes.
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_options: Option<CensoringOptions>,
    /// When the pod is told to stop, waits for the command to end before uploading. By default an upload starts at
    /// once.
    #[serde(skip_serializing_if = "is_unset")]
    pub upload_ignores_interrupts: Option<bool>,
    /// Gives each of the job's containers that requests memory a limit of the same amount.
    #[serde(skip_serializing_if = "is_unset")]
    pub set_limit_equals_memory_request: Option<bool>,
    /// The memory, such as `2Gi`, that each of the job's containers requests unless it has a request of its own.
    #[serde(skip_serializing_if = "is_unset")]
    pub default_memory_request: Option<Quantity>,
    /// An affinity and tolerations for pods that have none of their own.
    #[serde(skip_serializing_if = "is_unset")]
    pub scheduling_options: Option<Arc<SchedulingOptions>>,
    /// How long the pod may take to start before the run ends with an error. It overrides plank's, which is 10m by
    /// default.
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_pending_timeout: Option<Duration>,
    /// How long the pod may run before plank aborts the job. It overrides plank's, which is 48h by default.
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_running_timeout: Option<Duration>,
    /// How long the pod may wait for a node before the run ends with an error. It overrides plank's, which is 5m by
    /// default.
    #[serde(skip_serializing_if = "is_unset")]
    pub pod_unscheduled_timeout: Option<Duration>,
    /// The numeric user that the pod runs as, unless its `securityContext` has `runAsUser`.
    #[serde(skip_serializing_if = "is_unset")]
    pub run_as_user: Option<i64>,
    /// The numeric group that the pod runs as, unless its `securityContext` has `runAsGroup`.
    #[serde(skip_serializing_if = "is_unset")]
    pub run_as_group: Option<i64>,
    /// The numeric group that owns the pod's volumes, unless its `securityContext` has `fsGroup`.
    #[serde(skip_serializing_if = "is_unset")]
    pub fs_group: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct UtilityImages {
    /// The image that checks out the repositories.
    #[serde(skip_serializing_if = "is_unset")]
    pub clonerefs: String,
    /// The image that records the start of the run and uploads the log of the clone.
    #[serde(skip_serializing_if = "is_unset")]
    pub initupload: String,
    /// The image with the wrapper that runs the job's command, captures its output and enforces the timeout.
    #[serde(skip_serializing_if = "is_unset")]
    pub entrypoint: String,
    /// The image that uploads logs, artifacts and the result when the command ends.
    #[serde(skip_serializing_if = "is_unset")]
    pub sidecar: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct UtilityResources {
    /// Requests and limits of the container that checks out the repositories.
    #[serde(skip_serializing_if = "is_unset")]
    pub clonerefs: Option<ResourceRequirements>,
    /// Requests and limits of the container that records the start of the run.
    #[serde(skip_serializing_if = "is_unset")]
    pub initupload: Option<ResourceRequirements>,
    /// Requests and limits of the container that copies the command's wrapper into the pod.
    #[serde(skip_serializing_if = "is_unset")]
    pub place_entrypoint: Option<ResourceRequirements>,
    /// Requests and limits of the container that uploads logs and artifacts.
    #[serde(skip_serializing_if = "is_unset")]
    pub sidecar: Option<ResourceRequirements>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GcsConfiguration {
    /// Where uploads go, as `gs://NAME` or `s3://NAME`. A bare name is taken for GCS.
    #[serde(skip_serializing_if = "is_unset")]
    pub bucket: String,
    /// A folder in the bucket to keep all uploads under.
    #[serde(skip_serializing_if = "is_unset")]
    pub path_prefix: String,
    /// How a pull request's folder names its repository. `explicit` always writes `ORG_REPO`, `single` omits that for
    /// the default repository, and `legacy` also omits the default org.
    #[serde(skip_serializing_if = "is_unset")]
    #[cfg_attr(test, schemars(transform = usually(&PATH_STRATEGIES)))]
    pub path_strategy: String,
    /// The org that the `legacy` and `single` path strategies treat as the default. Both need it.
    #[serde(skip_serializing_if = "is_unset")]
    pub default_org: String,
    /// The repository, without its org, that the `legacy` and `single` path strategies treat as the default. Both need
    /// it.
    #[serde(skip_serializing_if = "is_unset")]
    pub default_repo: String,
    /// The content type that uploads get, for each file extension without its dot, such as `log: text/plain`.
    #[serde(rename = "mediaTypes", skip_serializing_if = "is_unset")]
    pub media_types: BTreeMap<String, String>,
    /// The start of the link to a run's page. It overrides `plank.job_url_prefix_config`.
    #[serde(skip_serializing_if = "is_unset")]
    pub job_url_prefix: String,
    /// Turns uploads off, and writes the files to this folder. It is for trying a job locally.
    #[serde(skip_serializing_if = "is_unset")]
    pub local_output_dir: String,
    /// Extensions, without the dot, of the files to store gzipped; `*` for every file.
    #[serde(skip_serializing_if = "is_unset")]
    pub compress_file_types: Option<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CensoringOptions {
    /// How many files are censored at once; 10 by default.
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_concurrency: Option<i64>,
    /// The bytes of each file to hold in memory; 10 MiB by default. It grows to twice the longest secret if that is
    /// more.
    #[serde(skip_serializing_if = "is_unset")]
    pub censoring_buffer_size: Option<i64>,
    /// Globs, within the artifacts folder, of what to censor. If empty, everything is censored.
    #[serde(skip_serializing_if = "is_unset")]
    pub include_directories: Option<Vec<String>>,
    /// Globs, within the artifacts folder, of what to upload uncensored. They win over `include_directories`.
    #[serde(skip_serializing_if = "is_unset")]
    pub exclude_directories: Option<Vec<String>>,
    /// Leaves values with fewer bytes than this readable, so that `true` is not masked everywhere. The default is 0.
    #[serde(skip_serializing_if = "is_unset")]
    pub minimum_secret_length: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SchedulingOptions {
    /// The pod's affinity, unless it has one of its own.
    #[serde(skip_serializing_if = "is_unset")]
    pub affinity: Option<Affinity>,
    /// The pod's tolerations, unless it has some of its own or from a preset. The lists are not merged.
    #[serde(skip_serializing_if = "is_unset")]
    pub tolerations: Option<Vec<Toleration>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SecretKey {
    /// The Secret, in the namespace of the job's pod.
    #[serde(skip_serializing_if = "is_unset")]
    pub name: String,
    /// The entry of that Secret to read.
    #[serde(skip_serializing_if = "is_unset")]
    pub key: String,
}
