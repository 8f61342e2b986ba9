//! The controllers that start jobs: plank and the Jenkins operators.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::DecorationConfig;
use crate::base::sorted_map::SortedMap;
use crate::syntax::go::duration::Duration;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Plank {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub controller: Controller,
    /// A file in a bucket, such as `gs://BUCKET/clusters.json`, where plank records which build clusters it can reach.
    pub build_cluster_status_file: String,
    /// Decoration settings for jobs, chosen by repository and cluster. All that match apply, and later ones win.
    pub default_decoration_config_entries: Vec<Option<DecorationEntry>>,
    /// Decoration settings for jobs, for `*`, an org or an `org/repo`; the narrower key wins. It cannot be combined
    /// with `default_decoration_config_entries`.
    pub default_decoration_configs: SortedMap<Option<DecorationConfig>>,
    /// Leaves `gs` or `s3` out of the link to a run, where it otherwise follows the prefix.
    #[serde(rename = "jobURLPrefixDisableAppendStorageProvider")]
    pub job_url_prefix_disable_append_storage_provider: bool,
    /// The queues that jobs may name in `job_queue_name`, each with how many runs it admits at once. 0 admits none, and
    /// a negative number all.
    pub job_queue_capacities: BTreeMap<String, i64>,
    /// The start of the link to a run's page, usually Deck's `/view/`, for `*`, an org or an `org/repo`.
    pub job_url_prefix_config: BTreeMap<String, String>,
    /// How often a run gets a new pod after losing one, as by eviction or a lost node; 3 by default.
    pub max_revivals: Option<i64>,
    /// How long a pod may take to start before its run ends with an error; 10m by default.
    pub pod_pending_timeout: Option<Duration>,
    /// How long a pod may run before its job is aborted, whatever the job's own timeout; 48h by default.
    pub pod_running_timeout: Option<Duration>,
    /// How long a pod may wait for a node before its run ends with an error; 5m by default.
    pub pod_unscheduled_timeout: Option<Duration>,
}

/// What plank and a Jenkins operator have in common.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Controller {
    /// A Go template for the link to a run, filled from the ProwJob. plank uses it for jobs that have no URL prefix.
    pub job_url_template: String,
    /// How many runs this controller has going at once, over all jobs. The default, 0, means no limit.
    pub max_concurrency: i64,
    /// How many ProwJobs a Jenkins operator works on in parallel; 20 by default. plank accepts it, but does not use it.
    pub max_goroutines: i64,
    /// A Go template for text to add to the comment that lists failed tests. It is the older form of
    /// `report_templates`.
    pub report_template: String,
    /// Go templates for text to add to the comment that lists failed tests, for `*`, an org or an `org/repo`.
    pub report_templates: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct JenkinsOperator {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub controller: Controller,
    /// Says which operator these settings are for, by repeating its `--label-selector`. It is required with several
    /// entries, and refused with one.
    pub label_selector: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DecorationEntry {
    /// Limits the entry to jobs in the build cluster with this alias. Empty or `*` means any.
    pub cluster: String,
    /// The settings that matching jobs get, unless they have their own.
    pub config: Option<DecorationConfig>,
    /// Limits the entry to an org or an `org/repo`, which for a periodic is the first of its `extra_refs`. Empty or `*`
    /// means any.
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
