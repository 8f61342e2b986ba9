//! Branch protection: a policy that orgs, repositories and branches refine in turn.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BranchProtection {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: Protection,
    /// Permits `protect: false` on a branch that has required presubmits, which is otherwise an error.
    pub allow_disabled_job_policies: Option<bool>,
    /// Permits `protect: false` on a branch that has or inherits other settings, which is otherwise an error.
    pub allow_disabled_policies: Option<bool>,
    /// The orgs to manage, each with its refinements. Lists add to those above, and other values replace them.
    pub orgs: BTreeMap<String, OrgProtection>,
    /// Protects each branch that has a required presubmit, even in a repository that `orgs` does not cover.
    #[serde(rename = "protect-tested-repos")]
    pub protect_tested_repos: Option<bool>,
    /// Treats a branch as tested even if all its presubmits are optional or conditional.
    pub protect_repos_with_optional_jobs: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OrgProtection {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: Protection,
    /// Refinements for each repository, named without its org.
    pub repos: BTreeMap<String, RepoProtection>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RepoProtection {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: Protection,
    /// Refinements for each branch, by its exact name.
    pub branches: BTreeMap<String, Protection>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Protection {
    /// Whether those who may push can also delete the branch. Off by default.
    pub allow_deletions: Option<bool>,
    /// Whether those who may push can also rewrite the branch's history. Off by default.
    pub allow_force_pushes: Option<bool>,
    /// Holds the repository's admins to the protection too. By default they can bypass it.
    pub enforce_admins: Option<bool>,
    /// Regexes, unanchored, of the branches to leave as they are, unless `branches` names them. It cannot be combined
    /// with `include`.
    pub exclude: Vec<String>,
    /// Regexes, unanchored, of the only branches to manage, besides those that `branches` names. It cannot be combined
    /// with `exclude`.
    pub include: Vec<String>,
    /// `true` protects the branch on GitHub, and `false` removes its protection. The other settings need `true`, here
    /// or above.
    pub protect: Option<bool>,
    /// Also requires the presubmits that only a comment starts, unless they are optional.
    pub require_manually_triggered_jobs: Option<bool>,
    /// Has GitHub turn away commits whose signature it cannot verify.
    pub require_signed_commits: Option<bool>,
    /// Has GitHub turn away merge commits, so Tide must squash or rebase.
    pub required_linear_history: Option<bool>,
    /// The GitHub reviews that a pull request needs. It takes effect only with `required_approving_review_count`.
    pub required_pull_request_reviews: Option<Box<ReviewPolicy>>,
    /// The statuses that GitHub demands before a merge. Prow adds those of required presubmits that always run.
    pub required_status_checks: Option<StatusChecks>,
    /// The only people and apps that may push or merge to the branch. Tide's account must be one of them.
    pub restrictions: Option<Box<Restrictions>>,
    /// Leaves the protection on GitHub as it is, neither set nor removed.
    pub unmanaged: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct StatusChecks {
    /// Names of statuses that must pass, besides those that are inherited.
    pub contexts: Vec<String>,
    /// Has GitHub demand that a pull request is up to date with its base branch before it merges.
    pub strict: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ReviewPolicy {
    /// Who may change the branch without the required reviews.
    pub bypass_pull_request_allowances: Option<People>,
    /// Has GitHub withdraw approvals when a pull request gets new commits.
    pub dismiss_stale_reviews: Option<bool>,
    /// The only people who may dismiss a review.
    pub dismissal_restrictions: Option<People>,
    /// Demands an approval from whoever GitHub's CODEOWNERS file names for the changed files. OWNERS files play no
    /// part.
    pub require_code_owner_reviews: Option<bool>,
    /// How many people must approve in a GitHub review. Without it, the other review settings are dropped.
    pub required_approving_review_count: Option<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Restrictions {
    /// GitHub Apps that may push, by slug. branchprotector needs `--enable-apps-restrictions` for this.
    pub apps: Vec<String>,
    /// Teams that may push, by slug.
    pub teams: Vec<String>,
    /// GitHub logins that may push.
    pub users: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct People {
    /// Teams of the org, by slug. They add to those that are inherited.
    pub teams: Vec<String>,
    /// GitHub logins. They add to those that are inherited.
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
