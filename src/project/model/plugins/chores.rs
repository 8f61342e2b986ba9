//! The plugins that label, file, greet and notify.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::syntax::yaml::Place;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BranchCleaner {
    pub preserved_branches: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ImageApi {
    pub key_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Heart {
    pub adorees: Vec<String>,
    pub commentregexp: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Help {
    pub help_guidelines_summary: String,
    pub help_guidelines_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Jira {
    pub disabled_jira_projects: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LabelPlugin {
    pub additional_labels: Vec<String>,
    pub restricted_labels: BTreeMap<String, Vec<RestrictedLabel>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RestrictedLabel {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    pub allowed_teams: Vec<String>,
    pub allowed_users: Vec<String>,
    pub assign_on: Vec<AssignOnLabel>,
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AssignOnLabel {
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Milestone {
    pub maintainers_friendly_name: String,
    pub maintainers_id: i64,
    pub maintainers_team: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectConfig {
    pub project_org_configs: BTreeMap<String, ProjectOrgConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectOrgConfig {
    pub org_default_column_map: BTreeMap<String, String>,
    pub org_maintainers_team_id: i64,
    pub project_repo_configs: BTreeMap<String, ProjectRepoConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectRepoConfig {
    pub repo_default_column_map: BTreeMap<String, String>,
    pub repo_maintainers_team_id: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectManager {
    #[serde(rename = "orgsRepos")]
    pub orgs_repos: BTreeMap<String, ManagedOrgRepo>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManagedOrgRepo {
    pub projects: BTreeMap<String, ManagedProject>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManagedProject {
    pub columns: Vec<ManagedColumn>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ManagedColumn {
    pub id: Option<i64>,
    pub labels: Vec<String>,
    pub name: String,
    pub org: String,
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RequireMatchingLabel {
    pub branch: String,
    pub grace_period: String,
    pub issues: bool,
    pub missing_comment: String,
    pub missing_label: String,
    pub org: String,
    pub prs: bool,
    pub regexp: String,
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Retitle {
    pub allow_closed_issues: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SigMention {
    pub regexp: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Size {
    pub l: i64,
    pub m: i64,
    pub s: i64,
    pub xl: i64,
    pub xxl: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Slack {
    pub mentionchannels: Vec<String>,
    pub mergewarnings: Vec<MergeWarning>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct MergeWarning {
    pub channels: Vec<String>,
    pub exempt_branches: BTreeMap<String, Vec<String>>,
    pub exempt_users: Vec<String>,
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Welcome {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    pub always_post: bool,
    pub message_template: String,
    pub repos: Vec<String>,
}
