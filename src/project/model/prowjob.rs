//! The parts of a job that reach its ProwJob as they are.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[cfg(test)]
use super::choices::JOB_STATES;
use super::is_unset;
#[cfg(test)]
use crate::project::model::offers::usually;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Refs {
    /// The owner of the repository to clone: a GitHub org or user, or a Gerrit host.
    pub org: String,
    /// The repository's name, without its org.
    pub repo: String,
    /// The repository's web address. It also gives the defaults of `clone_uri` and `path_alias`.
    #[serde(skip_serializing_if = "is_unset")]
    pub repo_link: String,
    /// The branch or tag to check out.
    #[serde(skip_serializing_if = "is_unset")]
    pub base_ref: String,
    /// Pins the checkout to this commit. By default the job gets the latest one of `base_ref`.
    #[serde(skip_serializing_if = "is_unset")]
    pub base_sha: String,
    /// Where Deck's link for the base commit leads.
    #[serde(skip_serializing_if = "is_unset")]
    pub base_link: String,
    /// Pull requests to merge into the checkout, in order.
    #[serde(skip_serializing_if = "is_unset")]
    pub pulls: Vec<Pull>,
    /// The folder under `/home/prow/go/src` for this clone, in place of `github.com/ORG/REPO`.
    #[serde(skip_serializing_if = "is_unset")]
    pub path_alias: String,
    /// Starts the job's command in this clone. By default it starts in the first one.
    #[serde(skip_serializing_if = "is_unset")]
    pub workdir: bool,
    /// Marks this clone as a helper, so that a periodic reports the commit of another as the version it tested.
    #[serde(skip_serializing_if = "is_unset")]
    pub auxiliary: bool,
    /// The address to fetch from, such as one for SSH, in place of GitHub's HTTPS address.
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_uri: String,
    /// Leaves this repository's submodules empty.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_submodules: bool,
    /// How many commits to fetch. The default, 0, fetches the whole history.
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_depth: i64,
    /// Fetches only the commits to check out, without the first fetch of the repository's HEAD and tags.
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_fetch_head: bool,
    /// Downloads the contents of files only when git needs them. The default comes from `decoration_config`.
    #[serde(skip_serializing_if = "is_unset")]
    pub blobless_fetch: Option<bool>,
    /// Patterns for `git sparse-checkout`. Only the files that match are downloaded and checked out.
    #[serde(skip_serializing_if = "is_unset")]
    pub sparse_checkout_files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Pull {
    /// The number of the pull request.
    pub number: i64,
    /// The login of whoever opened it.
    pub author: String,
    /// The commit to merge. By default it is the latest one of the pull request.
    pub sha: String,
    /// The pull request's title, for display only.
    #[serde(skip_serializing_if = "is_unset")]
    pub title: String,
    /// The git ref to fetch, for a host that does not use GitHub's `pull/NUMBER/head`.
    #[serde(rename = "ref", skip_serializing_if = "is_unset")]
    pub git_ref: String,
    /// The name of the author's branch. It does not change what is fetched.
    #[serde(skip_serializing_if = "is_unset")]
    pub head_ref: String,
    /// Where Deck's link for the pull request leads.
    #[serde(skip_serializing_if = "is_unset")]
    pub link: String,
    /// Where Deck's link for its commit leads.
    #[serde(skip_serializing_if = "is_unset")]
    pub commit_link: String,
    /// Where Deck's link for its author leads.
    #[serde(skip_serializing_if = "is_unset")]
    pub author_link: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ReporterConfig {
    /// This job's Slack messages. What it omits comes from `slack_reporter_configs`.
    #[serde(skip_serializing_if = "is_unset")]
    pub slack: Option<SlackReporterConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SlackReporterConfig {
    /// Which Slack workspace to post in, as named in crier's `--additional-slack-token-files`. By default, that of its
    /// main token.
    #[serde(skip_serializing_if = "is_unset")]
    pub host: String,
    /// The channel to post in. A job that names its own is reported whatever `job_types_to_report` says.
    #[serde(skip_serializing_if = "is_unset")]
    pub channel: String,
    /// A message is posted when a run enters one of these states. An empty list turns messages off.
    #[serde(skip_serializing_if = "is_unset")]
    #[cfg_attr(test, schemars(transform = usually(JOB_STATES)))]
    pub job_states_to_report: Option<Vec<String>>,
    /// A Go template for the message, filled from the ProwJob. The default gives the job's name, type, state and link.
    #[serde(skip_serializing_if = "is_unset")]
    pub report_template: String,
    /// `false` turns messages off, whatever states are listed.
    #[serde(skip_serializing_if = "is_unset")]
    pub report: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RerunAuthConfig {
    /// Lets everyone who can reach Deck start a rerun. It cannot be combined with the lists.
    #[serde(skip_serializing_if = "is_unset")]
    pub allow_anyone: bool,
    /// GitHub teams that may rerun, by number.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_team_ids: Vec<i64>,
    /// GitHub teams that may rerun, by org and name.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_team_slugs: Vec<GitHubTeamSlug>,
    /// GitHub logins that may rerun.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_users: Vec<String>,
    /// Everyone in these GitHub orgs may rerun.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_orgs: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct GitHubTeamSlug {
    /// The team's name as it is spelt in its URL, such as `release-managers`.
    #[serde(skip_serializing_if = "is_unset")]
    pub slug: String,
    /// The org that has the team.
    #[serde(skip_serializing_if = "is_unset")]
    pub org: String,
}

pub const DEFAULT_TENANT: &str = "GlobalDefaultID";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProwJobDefault {
    /// Settings for crier's uploads to Google's ResultStore.
    #[serde(skip_serializing_if = "is_unset")]
    pub resultstore_config: Option<ResultStoreConfig>,
    /// The tenant that owns the runs, which decides the Decks that show them and the Gangway clients that may start
    /// them. The default is `GlobalDefaultID`.
    #[serde(skip_serializing_if = "is_unset")]
    pub tenant_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ResultStoreConfig {
    /// The Google Cloud project to file the results under. Without it, nothing goes to ResultStore.
    #[serde(skip_serializing_if = "is_unset")]
    pub project_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct JenkinsSpec {
    /// Set this for a multibranch project in Jenkins, so that Prow starts its job for the branch or pull request.
    #[serde(skip_serializing_if = "is_unset")]
    pub github_branch_source_job: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TektonPipelineRunSpec {
    /// The `spec` of a Tekton PipelineRun. Despite the key, Prow reads it as Tekton's `v1`.
    #[serde(skip_serializing_if = "is_unset")]
    pub v1beta1: Option<Value>,
}

impl RerunAuthConfig {
    /// Prow refuses "anyone" together with a list of who may.
    pub fn is_contradictory(&self) -> bool {
        let lists =
            [self.github_team_ids.len(), self.github_team_slugs.len(), self.github_users.len(), self.github_orgs.len()];
        self.allow_anyone && lists != [0; 4]
    }
}

impl SlackReporterConfig {
    pub fn is_muted(&self) -> bool {
        self.report.map_or_else(|| self.job_states_to_report.as_ref().is_some_and(Vec::is_empty), |report| !report)
    }
}
