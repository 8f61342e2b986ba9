//! Branch protection: a policy that orgs, repositories and branches refine in turn.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BranchProtection {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: Protection,
    pub allow_disabled_job_policies: Option<bool>,
    pub allow_disabled_policies: Option<bool>,
    pub orgs: BTreeMap<String, OrgProtection>,
    #[serde(rename = "protect-tested-repos")]
    pub protect_tested_repos: Option<bool>,
    pub protect_repos_with_optional_jobs: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OrgProtection {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: Protection,
    pub repos: BTreeMap<String, RepoProtection>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RepoProtection {
    #[serde(rename = "<embed>")]
    #[schemars(flatten)]
    pub policy: Protection,
    pub branches: BTreeMap<String, Protection>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Protection {
    pub allow_deletions: Option<bool>,
    pub allow_force_pushes: Option<bool>,
    pub enforce_admins: Option<bool>,
    pub exclude: Vec<String>,
    pub include: Vec<String>,
    pub protect: Option<bool>,
    pub require_manually_triggered_jobs: Option<bool>,
    pub require_signed_commits: Option<bool>,
    pub required_linear_history: Option<bool>,
    pub required_pull_request_reviews: Option<ReviewPolicy>,
    pub required_status_checks: Option<StatusChecks>,
    pub restrictions: Option<Restrictions>,
    pub unmanaged: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StatusChecks {
    pub contexts: Vec<String>,
    pub strict: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReviewPolicy {
    pub bypass_pull_request_allowances: Option<People>,
    pub dismiss_stale_reviews: Option<bool>,
    pub dismissal_restrictions: Option<People>,
    pub require_code_owner_reviews: Option<bool>,
    pub required_approving_review_count: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Restrictions {
    pub apps: Vec<String>,
    pub teams: Vec<String>,
    pub users: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct People {
    pub teams: Vec<String>,
    pub users: Vec<String>,
}

impl Protection {
    /// The fields that are set and that describe a protection, as against whether and where there is one.
    pub fn settings(&self) -> impl Iterator<Item = &'static str> + use<> {
        let fields = [
            ("required_status_checks", self.required_status_checks.is_some()),
            ("required_pull_request_reviews", self.required_pull_request_reviews.is_some()),
            ("restrictions", self.restrictions.is_some()),
            ("enforce_admins", self.enforce_admins.is_some()),
            ("required_linear_history", self.required_linear_history.is_some()),
            ("allow_force_pushes", self.allow_force_pushes.is_some()),
            ("allow_deletions", self.allow_deletions.is_some()),
            ("require_signed_commits", self.require_signed_commits.is_some()),
            ("require_manually_triggered_jobs", self.require_manually_triggered_jobs.is_some()),
        ];
        fields.into_iter().filter_map(|(field, is_set)| is_set.then_some(field))
    }
}
