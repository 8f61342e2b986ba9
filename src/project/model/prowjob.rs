//! The parts of a job that reach its ProwJob as they are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::is_unset;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Refs {
    pub org: String,
    pub repo: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub repo_link: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub base_ref: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub base_sha: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub base_link: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub pulls: Vec<Pull>,
    #[serde(skip_serializing_if = "is_unset")]
    pub path_alias: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub workdir: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub auxiliary: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_uri: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_submodules: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub clone_depth: i64,
    #[serde(skip_serializing_if = "is_unset")]
    pub skip_fetch_head: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub blobless_fetch: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    pub sparse_checkout_files: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pull {
    pub number: i64,
    pub author: String,
    pub sha: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub title: String,
    #[serde(rename = "ref", skip_serializing_if = "is_unset")]
    pub git_ref: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub head_ref: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub link: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub commit_link: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub author_link: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReporterConfig {
    #[serde(skip_serializing_if = "is_unset")]
    pub slack: Option<SlackReporterConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SlackReporterConfig {
    #[serde(skip_serializing_if = "is_unset")]
    pub host: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub channel: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub job_states_to_report: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_unset")]
    pub report_template: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub report: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RerunAuthConfig {
    #[serde(skip_serializing_if = "is_unset")]
    pub allow_anyone: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_team_ids: Vec<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_team_slugs: Vec<GitHubTeamSlug>,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_users: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub github_orgs: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GitHubTeamSlug {
    #[serde(skip_serializing_if = "is_unset")]
    pub slug: String,
    #[serde(skip_serializing_if = "is_unset")]
    pub org: String,
}

pub const DEFAULT_TENANT: &str = "GlobalDefaultID";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProwJobDefault {
    #[serde(skip_serializing_if = "is_unset")]
    pub resultstore_config: Option<ResultStoreConfig>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tenant_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ResultStoreConfig {
    #[serde(skip_serializing_if = "is_unset")]
    pub project_id: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct JenkinsSpec {
    #[serde(skip_serializing_if = "is_unset")]
    pub github_branch_source_job: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TektonPipelineRunSpec {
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
