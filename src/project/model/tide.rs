//! Tide, which merges pull requests.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::GerritOrgRepoConfig;
use crate::syntax::go::duration::Duration;
use crate::syntax::yaml::Place;

/// The status that Tide itself reports.
pub const TIDE_CONTEXT: &str = "tide";

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tide {
    pub batch_size_limit: BTreeMap<String, i64>,
    pub blocker_label: String,
    pub context_options: TideContextPolicyOptions,
    pub display_all_tide_queries_in_status: bool,
    pub gerrit: Option<TideGerritConfig>,
    pub github_merge_blocks_policy: BTreeMap<String, String>,
    pub max_goroutines: i64,
    pub merge_commit_template: BTreeMap<String, TideMergeCommitTemplate>,
    pub merge_label: String,
    pub merge_method: BTreeMap<String, MergeMethods>,
    pub pr_status_base_url: String,
    pub pr_status_base_urls: BTreeMap<String, String>,
    pub prioritize_existing_batches: BTreeMap<String, bool>,
    pub priority: Vec<TidePriority>,
    pub queries: Vec<TideQuery>,
    pub rebase_label: String,
    pub squash_label: String,
    pub status_update_period: Option<Duration>,
    pub sync_period: Option<Duration>,
    pub target_url: String,
    pub target_urls: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideQuery {
    #[serde(rename = "<place>")]
    #[schemars(skip)]
    pub at: Place,
    pub author: String,
    #[serde(rename = "excludedBranches")]
    pub excluded_branches: Vec<String>,
    #[serde(rename = "excludedRepos")]
    pub excluded_repos: Vec<String>,
    #[serde(rename = "includedBranches")]
    pub included_branches: Vec<String>,
    pub labels: Vec<String>,
    pub milestone: String,
    #[serde(rename = "missingLabels")]
    pub missing_labels: Vec<String>,
    pub orgs: Vec<String>,
    pub repos: Vec<String>,
    #[serde(rename = "reviewApprovedRequired")]
    pub review_approved_required: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TidePriority {
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideGerritConfig {
    pub queries: Vec<GerritOrgRepoConfig>,
    pub ratelimit: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideMergeCommitTemplate {
    pub body: String,
    pub title: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideContextPolicy {
    #[serde(rename = "from-branch-protection")]
    pub from_branch_protection: Option<bool>,
    #[serde(rename = "optional-contexts")]
    pub optional_contexts: Vec<String>,
    #[serde(rename = "optional-regex-contexts")]
    pub optional_regex_contexts: Vec<String>,
    #[serde(rename = "overwrite-pending-contexts")]
    pub overwrite_pending_contexts: Option<bool>,
    #[serde(rename = "required-contexts")]
    pub required_contexts: Vec<String>,
    #[serde(rename = "required-if-present-contexts")]
    pub required_if_present_contexts: Vec<String>,
    #[serde(rename = "skip-unknown-contexts")]
    pub skip_unknown_contexts: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideContextPolicyOptions {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: TideContextPolicy,
    pub orgs: BTreeMap<String, TideOrgContextPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideOrgContextPolicy {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: TideContextPolicy,
    pub repos: BTreeMap<String, TideRepoContextPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TideRepoContextPolicy {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: TideContextPolicy,
    pub branches: BTreeMap<String, TideContextPolicy>,
}

/// One merge method, or one for each repository and, below that, for each branch pattern.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a merge method, or a map of repositories or branches to one")]
pub enum OneOrEach<T> {
    One(Option<String>),
    Each(BTreeMap<String, T>),
}

pub type MergeMethods = OneOrEach<OneOrEach<Option<String>>>;

impl<T> OneOrEach<T> {
    /// An empty method counts as none.
    pub fn one(&self) -> Option<&str> {
        if let Self::One(method) = self { method.as_deref().filter(|method| !method.is_empty()) } else { None }
    }

    pub fn each(&self) -> Option<&BTreeMap<String, T>> {
        if let Self::Each(entries) = self { Some(entries) } else { None }
    }
}

impl TideQuery {
    /// Its orgs, then its repositories.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.orgs.iter().chain(&self.repos).map(String::as_str)
    }

    pub fn takes_branch(&self, branch: &str) -> bool {
        let lists = |names: &[String]| names.iter().any(|name| name == branch);
        !lists(&self.excluded_branches) && (self.included_branches.is_empty() || lists(&self.included_branches))
    }
}
