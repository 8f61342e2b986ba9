//! `config.yaml`, and the components that have little configuration.

use std::collections::BTreeMap;

use serde::Deserialize;

#[cfg(test)]
use super::choices::{CONSUMER_TYPE, GITHUB_JOB_TYPES, JOB_TYPES, LOG_LEVELS};
use super::{BranchProtection, Deck, JenkinsOperator, Plank, ProwJobDefault, SlackReporterConfig, Tide, Timestamp};
use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::offers::{only, usually};
use crate::syntax::go::duration::Duration;

/// Everything in `config.yaml` but its jobs and presets.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Config {
    /// The protection that branchprotector sets on GitHub's branches. Orgs, repositories and branches refine it in
    /// turn.
    #[serde(rename = "branch-protection")]
    pub branch_protection: BranchProtection,
    /// The commit that this configuration came from, for logs. A `VERSION` file beside this one replaces it.
    pub config_version_sha: String,
    /// Deck, Prow's web interface.
    pub deck: Deck,
    /// Has no effect, although Prow accepts it. To limit jobs, set `timeout` in plank's default decoration.
    pub default_job_timeout: Option<Duration>,
    /// Aliases of build clusters that Prow does not connect to, even though it has their kubeconfigs.
    pub disabled_clusters: Vec<String>,
    /// Gangway, the API through which other programs start jobs.
    pub gangway: Gangway,
    /// The Gerrit projects that Prow tests, and how it polls them.
    pub gerrit: Gerrit,
    /// The GitHub site that Prow's links lead to.
    pub github: GitHubOptions,
    /// The statuses and comments that crier writes to GitHub.
    pub github_reporter: GitHubReporter,
    /// Horologium, which starts periodics.
    pub horologium: Horologium,
    /// Which repositories may keep jobs of their own, in `.prow.yaml` or `.prow/`.
    pub in_repo_config: InRepoConfig,
    /// Settings for the operators that run Jenkins jobs, with one entry for each.
    pub jenkins_operators: Vec<JenkinsOperator>,
    /// The least severe messages that Prow's components log; `info` by default.
    #[cfg_attr(test, schemars(transform = usually(&LOG_LEVELS)))]
    pub log_level: String,
    /// The GitHub webhooks and their tokens that the `hmac` tool maintains.
    pub managed_webhooks: ManagedWebhooks,
    /// Moonraker, which caches repositories' own jobs for the other components.
    pub moonraker: Moonraker,
    /// Folders whose OWNERS files do not count.
    pub owners_dir_denylist: Option<OwnersDirDenylist>,
    /// The controller that runs Tekton jobs.
    pub pipeline: Pipeline,
    /// plank, which runs jobs in pods, with the default decoration and the job queues.
    pub plank: Plank,
    /// The namespace for jobs' pods in every build cluster; `default` if omitted. You must create it yourself.
    pub pod_namespace: String,
    /// A tenant and a ResultStore project for jobs, chosen by repository and cluster. All that match apply, and later
    /// ones win.
    pub prowjob_default_entries: Vec<Option<ProwJobDefaultEntry>>,
    /// The namespace that holds the ProwJobs in Prow's own cluster; `default` if omitted. You must create it yourself.
    pub prowjob_namespace: String,
    /// For each Google Cloud project, the Pub/Sub subscriptions whose messages start jobs in any cluster. It cannot be
    /// combined with `pubsub_triggers`.
    pub pubsub_subscriptions: Option<BTreeMap<String, Vec<String>>>,
    /// Pub/Sub subscriptions whose messages start jobs, with the clusters that each may use.
    pub pubsub_triggers: Option<Vec<PubSubTrigger>>,
    /// Sends the components' metrics to a Prometheus Pushgateway.
    pub push_gateway: PushGateway,
    /// Chooses a run's build cluster when it starts, in place of the job's `cluster`.
    pub scheduler: Scheduler,
    /// Sinker, which deletes old ProwJobs and pods.
    pub sinker: Sinker,
    /// Which runs are announced in Slack and where, for `*`, an org or an `org/repo`. Only the narrowest key counts.
    pub slack_reporter_configs: BTreeMap<String, SlackReporter>,
    /// Where a status leads when its Jenkins job could not be found or started. By default, the issues of
    /// kubernetes/test-infra.
    pub status_error_link: String,
    /// Tide, which retests and merges pull requests.
    pub tide: Tide,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Gangway {
    /// The programs that may call Gangway. Any other is turned away.
    pub allowed_api_clients: Vec<AllowedApiClient>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AllowedApiClient {
    /// The jobs that this client may start. It needs at least one entry.
    pub allowed_jobs_filters: Vec<AllowedJobsFilter>,
    /// The Google Cloud project by which this client is recognised.
    pub gcp: Option<ApiClientGcp>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AllowedJobsFilter {
    /// Admits the jobs that have this `tenant_id`.
    pub tenant_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ApiClientGcp {
    /// The number, not the name, of the client's Google Cloud project, in quotes.
    pub endpoint_api_consumer_number: String,
    /// What kind of thing the number identifies. It must be `PROJECT`.
    #[cfg_attr(test, schemars(transform = only(&[CONSUMER_TYPE])))]
    pub endpoint_api_consumer_type: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Gerrit {
    /// A regex for the comments, besides `/retest` and `/test all`, that make Prow look for presubmits to start. By
    /// default any comment does.
    pub allowed_presubmit_trigger_re: String,
    /// Deck's address, for the links in Prow's comments on a change.
    pub deck_url: String,
    /// The Gerrit hosts and projects whose changes Prow tests.
    pub org_repos_config: Option<Vec<GerritOrgRepoConfig>>,
    /// The page size, in changes, of each query to Gerrit; 5 by default.
    pub ratelimit: i64,
    /// The time between polls of Gerrit; 1m by default.
    pub tick_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GerritOrgRepoConfig {
    /// Which of these projects' changes Prow looks at.
    pub filters: Option<GerritQueryFilter>,
    /// Stops Prow from answering `/test ?`, or a `/test` of an unknown job, with the list of jobs.
    pub opt_out_help: bool,
    /// The Gerrit host, as a URL such as `https://example-review.googlesource.com`.
    pub org: String,
    /// The names of projects on that host.
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GerritQueryFilter {
    /// Only changes to the branches with these names count. If empty, all do.
    pub branches: Vec<String>,
    /// Changes to the branches with these names do not count.
    pub excluded_branches: Vec<String>,
    /// Lets Tide submit a change without a vote for `Prow-Auto-Submit`. A vote of -1 still holds it back.
    pub opt_in_by_default: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GitHubOptions {
    /// The address of your GitHub Enterprise site, for links in comments and on Deck; `https://github.com` by default.
    pub link_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GitHubReporter {
    /// The types of job that get a status on GitHub. By default both `presubmit` and `postsubmit` do.
    #[cfg_attr(test, schemars(transform = only(&GITHUB_JOB_TYPES)))]
    pub job_types_to_report: Vec<String>,
    /// Orgs and `org/repo`s that get statuses only, without the comment that lists failed tests.
    pub no_comment_repos: Vec<String>,
    /// Orgs and `org/repo`s where the comment that lists failed tests waits for the last job to end.
    pub summary_comment_repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Horologium {
    /// The time between looks for periodics that are due; 1m by default.
    pub tick_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct InRepoConfig {
    /// The build clusters that repositories' own jobs may use, for `*`, an org or an `org/repo`. The lists add up, and
    /// that of `*` is `[default]` if omitted.
    pub allowed_clusters: BTreeMap<String, Vec<String>>,
    /// Whether Prow reads a repository's own jobs, for `*`, an org or an `org/repo`. The narrowest key decides, and the
    /// default is off.
    pub enabled: SortedMap<Option<bool>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ManagedWebhooks {
    /// Has the bot accept invitations to be an admin of the orgs and repositories in `org_repo_config`.
    pub auto_accept_invitation: bool,
    /// The orgs and `org/repo`s that get a webhook with a token of their own.
    pub org_repo_config: SortedMap<ManagedWebhookInfo>,
    /// Keeps the shared token valid for webhooks that are not listed here. The first run of `hmac` needs it.
    pub respect_legacy_global_token: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ManagedWebhookInfo {
    /// A time such as `2026-01-31T00:00:00Z`, not in the future. `hmac` replaces the token if it is older.
    pub token_created_after: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Moonraker {
    /// How long a component waits for Moonraker's answer; 10m by default.
    pub client_timeout: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OwnersDirDenylist {
    /// Regexes of the folders to skip in every repository.
    pub default: Vec<String>,
    /// Also reads OWNERS files in `.git`, in `_output` and deep in `vendor`, which Prow otherwise skips.
    pub ignore_preconfigured_defaults: bool,
    /// Regexes of more folders to skip, for an org or an `org/repo`.
    pub repos: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Pipeline {
    /// Lets a Tekton postsubmit finish when a newer run of it starts. By default the older run is aborted.
    pub allow_concurrent_postsubmit_jobs: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProwJobDefaultEntry {
    /// Limits the entry to jobs in the build cluster with this alias. Empty or `*` means any.
    pub cluster: String,
    /// The settings that matching jobs get, unless they have their own `prowjob_defaults`.
    pub config: Option<ProwJobDefault>,
    /// Limits the entry to an org or an `org/repo`, which for a periodic is the first of its `extra_refs`. Empty or `*`
    /// means any.
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PubSubTrigger {
    /// The build clusters that these messages may start jobs in; `*` for any.
    pub allowed_clusters: Vec<String>,
    /// How many messages of a subscription Prow takes before it has acknowledged any; 10 by default.
    pub max_outstanding_messages: i64,
    /// The Google Cloud project that has the subscriptions.
    pub project: String,
    /// The subscriptions to read. Despite the key, these are not the names of topics.
    pub topics: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct PushGateway {
    /// The Pushgateway's address. If empty, metrics are only served for scraping.
    pub endpoint: String,
    /// The time between pushes; 1m by default.
    pub interval: Option<Duration>,
    /// Keeps `/metrics` open for scraping although `endpoint` is set.
    pub serve_metrics: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Scheduler {
    /// Makes each new run wait until the scheduler has given it a cluster. Off by default.
    pub enabled: bool,
    /// Asks a service of your own for each run's cluster. It is ignored if `failover` is set.
    pub external: Option<ExternalScheduling>,
    /// Sends the jobs of some clusters to others, as during an outage.
    pub failover: Option<FailoverScheduling>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExternalScheduling {
    /// How long the service's answers are remembered. Set both of its fields: they have no defaults.
    pub cache: ExternalSchedulingCache,
    /// The address of the service. If it fails, the run stays in the job's own `cluster`.
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExternalSchedulingCache {
    /// The time between sweeps for expired answers.
    pub cleanup_interval: Option<Duration>,
    /// How long an answer is reused for later runs of the same job.
    pub entry_timeout_interval: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct FailoverScheduling {
    /// For each build cluster to avoid, the alias of the one that takes its jobs.
    pub mappings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Sinker {
    /// Aliases of build clusters in which Sinker deletes no pods.
    pub exclude_clusters: Vec<String>,
    /// How long after its start a finished job's pod is deleted; 24h by default.
    pub max_pod_age: Option<Duration>,
    /// How long after its start a finished ProwJob is deleted, and so leaves Deck's list; 168h by default.
    pub max_prowjob_age: Option<Duration>,
    /// The time between sweeps; 1h by default.
    pub resync_period: Option<Duration>,
    /// How long after its end a pod is deleted, if `max_pod_age` does not come first. The default is `max_pod_age`.
    pub terminated_pod_ttl: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SlackReporter {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub slack: SlackReporterConfig,
    /// The types of job to announce. If empty, only jobs that name a channel of their own are.
    #[cfg_attr(test, schemars(transform = usually(JOB_TYPES)))]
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
        [repo, org, "*"].iter().find_map(|key| *self.enabled.get(key)?).unwrap_or(false)
    }

    /// Whether some repository may keep jobs of its own, which are not among our inputs.
    pub fn is_enabled_anywhere(&self) -> bool {
        self.enabled.values().any(|enabled| *enabled == Some(true))
    }
}
