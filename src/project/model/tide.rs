//! Tide, which merges pull requests.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::GerritOrgRepoConfig;
#[cfg(test)]
use super::choices::{MERGE_BLOCKS_POLICIES, MERGE_METHODS};
use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::offers::{only, usually};
use crate::syntax::go::duration::Duration;
use crate::syntax::yaml::Place;

/// The status that Tide itself reports.
pub const TIDE_CONTEXT: &str = "tide";

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Tide {
    /// The most pull requests to test and merge together, for `*`, an org or an `org/repo`. The default, 0, means no
    /// limit, and -1 turns batches off.
    pub batch_size_limit: BTreeMap<String, i64>,
    /// An open issue with this label stops merges in its repository, or only on the branches that its title names as
    /// `branch:NAME`.
    pub blocker_label: String,
    /// Which statuses must pass before a merge, besides those of required presubmits.
    pub context_options: TideContextPolicyOptions,
    /// Makes Tide's status say what a pull request lacks for each query, and not only for the nearest.
    pub display_all_tide_queries_in_status: bool,
    /// The Gerrit projects whose changes Tide submits.
    pub gerrit: Option<TideGerritConfig>,
    /// What to do with a pull request that GitHub calls blocked, for `*`, an org or an `org/repo`. `block` leaves it,
    /// `ignore` tries to merge it, and `permit` (the default) tries with a warning.
    #[cfg_attr(test, schemars(transform = only(&MERGE_BLOCKS_POLICIES)))]
    pub github_merge_blocks_policy: BTreeMap<String, String>,
    /// How many branches Tide works on in parallel; 20 by default.
    pub max_goroutines: i64,
    /// Your own wording for the commit that a merge makes, for an org or an `org/repo`.
    pub merge_commit_template: SortedMap<TideMergeCommitTemplate>,
    /// A pull request with this label gets a merge commit, whatever `merge_method` says.
    pub merge_label: String,
    /// `merge` (the default), `rebase` or `squash`, for an org, an `org/repo` or an `org/repo@branch`. An org may
    /// instead hold repositories, and they regexes of branches.
    #[cfg_attr(test, schemars(transform = usually(&MERGE_METHODS)))]
    pub merge_method: BTreeMap<String, MergeMethods>,
    /// The older form of `pr_status_base_urls`, with one address for all. The two cannot be combined.
    pub pr_status_base_url: String,
    /// The address of Deck's `/pr` page, to which Tide's status links, for `*`, an org or an `org/repo`. The key `*` is
    /// required.
    pub pr_status_base_urls: BTreeMap<String, String>,
    /// Whether to stay with a batch that is already being tested when more pull requests become ready, for `*`, an org
    /// or an `org/repo`. On by default.
    pub prioritize_existing_batches: SortedMap<bool>,
    /// Lets pull requests with certain labels go first. Earlier entries go before later ones.
    pub priority: Vec<TidePriority>,
    /// Which pull requests may merge. One has to meet all the conditions of any one query, and pass its tests.
    pub queries: Vec<TideQuery>,
    /// A pull request with this label is rebased, whatever `merge_method` says.
    pub rebase_label: String,
    /// A pull request with this label is squashed, whatever `merge_method` says.
    pub squash_label: String,
    /// The least time between updates of the `tide` status on pull requests. The default is `sync_period`.
    pub status_update_period: Option<Duration>,
    /// The time between Tide's rounds of starting tests and merging; 1m by default.
    pub sync_period: Option<Duration>,
    /// Where Tide's status links to in every repository. It cannot be combined with `target_urls`.
    pub target_url: String,
    /// Where Tide's status links to, for `*`, an org or an `org/repo`. It wins over `pr_status_base_urls`.
    pub target_urls: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideQuery {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Takes only the pull requests of this GitHub login.
    pub author: String,
    /// Names, not regexes, of the base branches to leave out. It cannot be combined with `includedBranches`.
    #[serde(rename = "excludedBranches")]
    pub excluded_branches: Vec<String>,
    /// Repositories of `orgs` to leave out, as `org/repo`.
    #[serde(rename = "excludedRepos")]
    pub excluded_repos: Vec<String>,
    /// Names, not regexes, of the only base branches to take. If empty, the query takes all.
    #[serde(rename = "includedBranches")]
    pub included_branches: Vec<String>,
    /// A pull request needs every one of these labels. An entry such as `a,b` is met by either.
    pub labels: Vec<String>,
    /// Takes only the pull requests in the milestone with this title.
    pub milestone: String,
    /// Any one of these labels keeps a pull request from merging.
    #[serde(rename = "missingLabels")]
    pub missing_labels: Vec<String>,
    /// The query covers every repository of these orgs, apart from `excludedRepos`.
    pub orgs: Vec<String>,
    /// The query covers these repositories, written as `org/repo`.
    pub repos: Vec<String>,
    /// Takes only the pull requests that GitHub counts as approved by review.
    #[serde(rename = "reviewApprovedRequired")]
    pub review_approved_required: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TidePriority {
    /// A pull request has this priority if it has every one of these labels. An entry such as `a,b` is met by either.
    pub labels: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideGerritConfig {
    /// The Gerrit hosts and projects in which Tide looks for changes to submit.
    pub queries: Vec<GerritOrgRepoConfig>,
    /// Has no effect, although Prow accepts it. Tide takes its page size from `gerrit.ratelimit` at the top of the
    /// file.
    pub ratelimit: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideMergeCommitTemplate {
    /// A Go template for the commit's message below its first line, filled from the pull request, as in `{{ .Body }}`.
    pub body: String,
    /// A Go template for the commit's first line, filled from the pull request, as in `{{ .Title }}`.
    pub title: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideContextPolicy {
    /// Also requires the contexts that `branch-protection` in this configuration lists for the branch.
    #[serde(rename = "from-branch-protection")]
    pub from_branch_protection: Option<bool>,
    /// Statuses that may fail or be missing without holding up a merge.
    #[serde(rename = "optional-contexts")]
    pub optional_contexts: Vec<String>,
    /// Regexes, unanchored, of statuses that may fail without holding up a merge.
    #[serde(rename = "optional-regex-contexts")]
    pub optional_regex_contexts: Vec<String>,
    /// When a batch has passed, marks its pull requests' own pending jobs as successful, so that GitHub allows the
    /// merge.
    #[serde(rename = "overwrite-pending-contexts")]
    pub overwrite_pending_contexts: Option<bool>,
    /// Statuses that must be reported, and pass, before a merge.
    #[serde(rename = "required-contexts")]
    pub required_contexts: Vec<String>,
    /// Statuses that may be missing, but must pass once they are reported.
    #[serde(rename = "required-if-present-contexts")]
    pub required_if_present_contexts: Vec<String>,
    /// Disregards statuses that no job or list names. By default each of them must pass.
    #[serde(rename = "skip-unknown-contexts")]
    pub skip_unknown_contexts: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideContextPolicyOptions {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: TideContextPolicy,
    /// Refinements for each org. Lists add to those above, and switches replace them.
    pub orgs: SortedMap<TideOrgContextPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideOrgContextPolicy {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: TideContextPolicy,
    /// Refinements for each repository, named without its org.
    pub repos: SortedMap<TideRepoContextPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct TideRepoContextPolicy {
    #[serde(rename = "<embed>")]
    #[cfg_attr(test, schemars(flatten))]
    pub policy: TideContextPolicy,
    /// Refinements for each branch, by its exact name.
    pub branches: SortedMap<TideContextPolicy>,
}

/// One merge method, or one for each repository and, below that, for each branch pattern.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a merge method, or a map of repositories or branches to one")]
#[cfg_attr(test, schemars(inline))]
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
