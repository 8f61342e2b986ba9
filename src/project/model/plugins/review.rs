//! The plugins that test, review and approve pull requests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::syntax::yaml::Place;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Approve {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    #[serde(rename = "commandHelpLink")]
    pub command_help_link: String,
    pub ignore_review_state: Option<bool>,
    pub issue_required: bool,
    pub lgtm_acts_as_approve: bool,
    pub pr_process_link: String,
    pub repos: Vec<String>,
    pub require_self_approval: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Blockade {
    pub blockregexps: Vec<String>,
    pub branchregexp: Option<String>,
    pub exceptionregexps: Vec<String>,
    pub explanation: String,
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReviewerAssignment {
    pub exclude_approvers: bool,
    pub ignore_authors: Vec<String>,
    pub ignore_drafts: bool,
    pub max_request_count: i64,
    pub request_count: Option<i64>,
    pub use_status_availability: bool,
    pub wait_for_status: Option<ContextMatch>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ContextMatch {
    pub context: String,
    pub description: String,
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CherryPickApproved {
    pub allow_missing_approved_label: bool,
    pub allow_missing_lgtm_label: bool,
    pub approvers: Vec<String>,
    pub branchregexp: String,
    pub org: String,
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CherryPickUnapproved {
    pub branchregexp: String,
    pub comment: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Dco {
    pub contributing_branch: String,
    pub contributing_path: String,
    pub contributing_repo: String,
    pub skip_dco_check_for_collaborators: bool,
    pub skip_dco_check_for_members: bool,
    pub trusted_apps: Vec<String>,
    pub trusted_org: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Golint {
    pub minimum_confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InvalidCommitMsg {
    pub checks: Vec<InvalidCommitMsgCheck>,
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct InvalidCommitMsgCheck {
    pub disabled: bool,
    pub name: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lgtm {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    pub repos: Vec<String>,
    pub review_acts_as_lgtm: bool,
    pub store_tree_hash: bool,
    pub trusted_team_for_sticky_lgtm: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Override {
    pub allow_top_level_owners: bool,
    pub allowed_github_teams: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Owners {
    pub filenames: BTreeMap<String, OwnersFilenames>,
    pub labels_denylist: Vec<String>,
    pub mdyamlrepos: Vec<String>,
    pub skip_collaborators: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OwnersFilenames {
    pub owners: String,
    pub owners_aliases: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReleaseNote {
    pub guidelines_url: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trigger {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    pub ignore_ok_to_test: bool,
    pub join_org_url: String,
    pub only_org_members: bool,
    pub org_invite: OrgInviteConfig,
    pub repos: Vec<String>,
    pub trigger_github_workflows: bool,
    pub trusted_apps: Vec<String>,
    pub trusted_org: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OrgInviteConfig {
    pub prominent: ProminentOrgInviteConfig,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProminentOrgInviteConfig {
    pub disabled: bool,
    pub merged_pr_threshold: Option<i64>,
    pub message: String,
}
