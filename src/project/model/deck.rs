//! Deck, Prow's web interface.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::RerunAuthConfig;
#[cfg(test)]
use super::choices::AGENTS;
use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::offers::{LENSES, usually};
use crate::syntax::go::duration::Duration;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Deck {
    /// Buckets that Deck may read although no job uploads to them. It needs `skip_storage_path_validation: false`.
    pub additional_allowed_buckets: Vec<String>,
    /// Your own logo and colours for Deck's pages.
    pub branding: Option<Branding>,
    /// Who may rerun jobs, by repository and cluster. Only the last entry that matches a job counts.
    pub default_rerun_auth_configs: Vec<Option<RerunAuthEntry>>,
    /// Where Deck fetches the logs of jobs that do not run in a pod, such as Jenkins jobs.
    pub external_agent_logs: Vec<ExternalAgentLog>,
    /// A Google Analytics ID, to count visits to Deck with.
    pub google_analytics: String,
    /// Orgs and `org/repo`s whose jobs and Tide pools appear only on a Deck that shows hidden jobs.
    pub hidden_repos: Vec<String>,
    /// Who may rerun jobs, for `*`, an org or an `org/repo`. It cannot be combined with `default_rerun_auth_configs`.
    pub rerun_auth_configs: SortedMap<RerunAuthConfig>,
    /// `false` confines Deck to the buckets that the configuration names. If omitted, Deck reads from any bucket.
    pub skip_storage_path_validation: Option<bool>,
    /// The page that shows one run, with its logs and artifacts.
    pub spyglass: Spyglass,
    /// The time between refreshes of Deck's copy of the merge pools; 10s by default.
    pub tide_update_period: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Branding {
    /// A CSS colour for the page behind the content.
    pub background_color: String,
    /// The URL or path of the icon in the browser's tab.
    pub favicon: String,
    /// A CSS colour for the bar at the top.
    pub header_color: String,
    /// The URL or path of the image in the bar at the top.
    pub logo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RerunAuthEntry {
    /// Limits the entry to jobs in the build cluster with this alias. Empty or `*` means any.
    pub cluster: String,
    /// Limits the entry to an org or an `org/repo`, which for a periodic is the first of its `extra_refs`. Empty or `*`
    /// means any.
    pub repo: String,
    /// Who may rerun the jobs that match.
    pub rerun_auth_configs: Option<RerunAuthConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExternalAgentLog {
    /// The `agent` of the jobs that this entry is for.
    #[cfg_attr(test, schemars(transform = usually(&AGENTS)))]
    pub agent: String,
    /// A Kubernetes label selector, which limits the entry to some of that agent's jobs.
    pub selector: String,
    /// A Go template for the address of a run's log, filled from the ProwJob.
    pub url_template: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Spyglass {
    /// A banner in HTML above every run. It is a Go template, in which `.ArtifactPath` is the run's folder.
    pub announcement: String,
    /// Other names for buckets in Deck's URLs, each with the real bucket that it stands for.
    pub bucket_aliases: BTreeMap<String, String>,
    /// The start of the link to a run's artifacts, such as gcsweb's address. It cannot be combined with a `*` key in
    /// the two maps of prefixes.
    pub gcs_browser_prefix: String,
    /// The start of the link to a run's artifacts, for `*`, an org or an `org/repo`.
    pub gcs_browser_prefixes: BTreeMap<String, String>,
    /// The start of the link to a run's artifacts, for `*` or a bucket. A prefix for the org or repository wins.
    pub gcs_browser_prefixes_by_bucket: BTreeMap<String, String>,
    /// Removes the link from a run to the other runs of its pull request.
    pub hide_pr_history_link: bool,
    /// The panels of a run's page, each with the artifacts that it shows.
    pub lenses: Vec<LensFileConfig>,
    /// A Go template for the link to a pull request's other runs, with `.Org`, `.Repo` and `.Number`. By default it
    /// leads to Deck's `/pr-history`.
    pub pr_history_link_template: String,
    /// The largest artifact, in bytes, that a lens may load whole; 100,000,000 by default.
    pub size_limit: i64,
    /// TestGrid's compiled configuration, as a `gs://` address or a local file. Deck looks up a job's dashboard in it.
    pub testgrid_config: String,
    /// The address of your TestGrid. With `testgrid_config`, it gives each run a link to its dashboard.
    pub testgrid_root: String,
    /// The older form of `lenses`: for each regex of artifact paths, the names of the lenses that show them.
    #[cfg_attr(test, schemars(transform = usually(&LENSES)))]
    pub viewers: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LensFileConfig {
    /// Which lens draws the panel, and its settings.
    pub lens: LensConfig,
    /// Regexes of more artifacts for the lens, which a run need not have.
    pub optional_files: Vec<String>,
    /// The panel's title and position, and its address if a server of your own draws it.
    pub remote_config: Option<LensRemoteConfig>,
    /// Regexes of artifact paths. The panel appears only if each of them matches a file.
    pub required_files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LensConfig {
    /// Settings that Deck hands to the lens unread. Each lens has its own.
    pub config: Value,
    /// One of Deck's lenses, such as `buildlog` or `junit`, or your name for a remote one.
    #[cfg_attr(test, schemars(transform = usually(&LENSES)))]
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LensRemoteConfig {
    /// The URL of the server that draws the panel. Omit it for one of Deck's own lenses.
    pub endpoint: String,
    /// Shows the panel without its heading.
    pub hide_title: Option<bool>,
    /// The panel's place on the page: smaller numbers are nearer the top.
    pub priority: Option<u64>,
    /// Meant as the address of the lens's scripts and styles. Deck accepts it, but does not use it.
    pub static_root: String,
    /// The panel's heading. One of Deck's own lenses brings a default.
    pub title: String,
}
