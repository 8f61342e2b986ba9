//! `config.yaml`, and the components that have little configuration.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{BranchProtection, Deck, JenkinsOperator, Plank, ProwJobDefault, SlackReporterConfig, Tide, Timestamp};
use crate::syntax::go::duration::Duration;

/// Everything in `config.yaml` but its jobs and presets.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Config {
    #[serde(rename = "branch-protection")]
    pub branch_protection: BranchProtection,
    pub config_version_sha: String,
    pub deck: Deck,
    pub default_job_timeout: Option<Duration>,
    pub disabled_clusters: Vec<String>,
    pub gangway: Gangway,
    pub gerrit: Gerrit,
    pub github: GitHubOptions,
    pub github_reporter: GitHubReporter,
    pub horologium: Horologium,
    pub in_repo_config: InRepoConfig,
    pub jenkins_operators: Vec<JenkinsOperator>,
    pub log_level: String,
    pub managed_webhooks: ManagedWebhooks,
    pub moonraker: Moonraker,
    pub owners_dir_denylist: Option<OwnersDirDenylist>,
    pub pipeline: Pipeline,
    pub plank: Plank,
    pub pod_namespace: String,
    pub prowjob_default_entries: Vec<Option<ProwJobDefaultEntry>>,
    pub prowjob_namespace: String,
    pub pubsub_subscriptions: Option<BTreeMap<String, Vec<String>>>,
    pub pubsub_triggers: Option<Vec<PubSubTrigger>>,
    pub push_gateway: PushGateway,
    pub scheduler: Scheduler,
    pub sinker: Sinker,
    pub slack_reporter_configs: BTreeMap<String, SlackReporter>,
    pub status_error_link: String,
    pub tide: Tide,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gangway {
    pub allowed_api_clients: Vec<AllowedApiClient>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AllowedApiClient {
    pub allowed_jobs_filters: Vec<AllowedJobsFilter>,
    pub gcp: Option<ApiClientGcp>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AllowedJobsFilter {
    pub tenant_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ApiClientGcp {
    pub endpoint_api_consumer_number: String,
    pub endpoint_api_consumer_type: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gerrit {
    pub allowed_presubmit_trigger_re: String,
    pub deck_url: String,
    pub org_repos_config: Option<Vec<GerritOrgRepoConfig>>,
    pub ratelimit: i64,
    pub tick_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GerritOrgRepoConfig {
    pub filters: Option<GerritQueryFilter>,
    pub opt_out_help: bool,
    pub org: String,
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GerritQueryFilter {
    pub branches: Vec<String>,
    pub excluded_branches: Vec<String>,
    pub opt_in_by_default: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitHubOptions {
    pub link_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitHubReporter {
    pub job_types_to_report: Vec<String>,
    pub no_comment_repos: Vec<String>,
    pub summary_comment_repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Horologium {
    pub tick_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InRepoConfig {
    pub allowed_clusters: BTreeMap<String, Vec<String>>,
    pub enabled: BTreeMap<String, Option<bool>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManagedWebhooks {
    pub auto_accept_invitation: bool,
    pub org_repo_config: BTreeMap<String, ManagedWebhookInfo>,
    pub respect_legacy_global_token: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManagedWebhookInfo {
    pub token_created_after: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Moonraker {
    pub client_timeout: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OwnersDirDenylist {
    pub default: Vec<String>,
    pub ignore_preconfigured_defaults: bool,
    pub repos: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pipeline {
    pub allow_concurrent_postsubmit_jobs: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProwJobDefaultEntry {
    pub cluster: String,
    pub config: Option<ProwJobDefault>,
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PubSubTrigger {
    pub allowed_clusters: Vec<String>,
    pub max_outstanding_messages: i64,
    pub project: String,
    pub topics: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PushGateway {
    pub endpoint: String,
    pub interval: Option<Duration>,
    pub serve_metrics: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Scheduler {
    pub enabled: bool,
    pub external: Option<ExternalScheduling>,
    pub failover: Option<FailoverScheduling>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExternalScheduling {
    pub cache: ExternalSchedulingCache,
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExternalSchedulingCache {
    pub cleanup_interval: Option<Duration>,
    pub entry_timeout_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FailoverScheduling {
    pub mappings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sinker {
    pub exclude_clusters: Vec<String>,
    pub max_pod_age: Option<Duration>,
    pub max_prowjob_age: Option<Duration>,
    pub resync_period: Option<Duration>,
    pub terminated_pod_ttl: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SlackReporter {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub slack: SlackReporterConfig,
    pub job_types_to_report: Vec<String>,
}

impl Config {
    pub fn pod_namespace(&self) -> &str {
        or_default(&self.pod_namespace, "default")
    }

    pub fn prowjob_namespace(&self) -> &str {
        or_default(&self.prowjob_namespace, "default")
    }
}

fn or_default<'a>(value: &'a str, default: &'a str) -> &'a str {
    if value.is_empty() { default } else { value }
}

impl InRepoConfig {
    pub fn is_enabled_for(&self, repo: &str) -> bool {
        let org = repo.split('/').next().unwrap_or(repo);
        [repo, org, "*"].iter().find_map(|key| *self.enabled.get(*key)?).unwrap_or(false)
    }

    /// Whether some repository may keep jobs of its own, which are not among our inputs.
    pub fn is_enabled_anywhere(&self) -> bool {
        self.enabled.values().any(|enabled| *enabled == Some(true))
    }
}
