//! The plugins that test, review and approve pull requests.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::choices::COMMIT_CHECKS;
#[cfg(test)]
use crate::project::model::offers::{STATUS_STATES, only, usually};
use crate::syntax::yaml::Place;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Approve {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Where the approval comment sends readers for the bot's commands; by default Kubernetes' list.
    #[serde(rename = "commandHelpLink")]
    pub command_help_link: String,
    /// Counts only comments. By default a GitHub review that approves counts as `/approve`, and one that requests
    /// changes cancels it.
    pub ignore_review_state: Option<bool>,
    /// Withholds `approved` until the description refers to an issue, or an approver writes `/approve no-issue`.
    pub issue_required: bool,
    /// Counts an approver's `/lgtm` as `/approve` too.
    pub lgtm_acts_as_approve: bool,
    /// Where the approval comment sends readers to learn how reviews work; by default Kubernetes' guide.
    pub pr_process_link: String,
    /// The orgs and `org/repo`s that this entry is for. A repository's own entry replaces its org's.
    pub repos: Vec<String>,
    /// Makes authors write `/approve` like anyone else. By default their pull requests start out approved for the files
    /// that they own.
    pub require_self_approval: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Blockade {
    /// A pull request is blocked if one of these regexes matches the path of a changed file.
    pub blockregexps: Vec<String>,
    /// A regex of the base branches to guard. If omitted, all are guarded.
    pub branchregexp: Option<String>,
    /// Regexes of paths that may change even though `blockregexps` matches them.
    pub exceptionregexps: Vec<String>,
    /// The reason that the bot gives the author of a blocked pull request.
    pub explanation: String,
    /// The orgs and `org/repo`s to guard.
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ReviewerAssignment {
    /// Asks only `reviewers` from OWNERS files. By default `approvers` fill the places that are left.
    pub exclude_approvers: bool,
    /// Logins, such as those of bots, whose pull requests get no reviewers.
    pub ignore_authors: Vec<String>,
    /// Waits until a draft is marked ready for review.
    pub ignore_drafts: bool,
    /// The most people to ask, however many OWNERS files a change touches. The default, 0, means no limit.
    pub max_request_count: i64,
    /// How many people to ask; 2 by default, and at least 1.
    pub request_count: Option<i64>,
    /// Passes over people whose GitHub status says that they are busy, at the cost of more API calls.
    pub use_status_availability: bool,
    /// Asks for reviews only once a status looks like this, and not when the pull request opens.
    pub wait_for_status: Option<ContextMatch>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ContextMatch {
    /// The status to watch; `tide` by default.
    pub context: String,
    /// A regex for the text of the status. The default matches Tide saying that only a review, `lgtm` or `approved` is
    /// missing.
    pub description: String,
    /// The state that the status must have; `pending` by default.
    #[cfg_attr(test, schemars(transform = usually(&STATUS_STATES)))]
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CherryPickApproved {
    /// Gives the label even to a pull request that lacks `approved`.
    pub allow_missing_approved_label: bool,
    /// Gives the label even to a pull request that lacks `lgtm`.
    pub allow_missing_lgtm_label: bool,
    /// The GitHub logins whose approving review gives the label.
    pub approvers: Vec<String>,
    /// A regex of the base branches that take cherry-picks; `^release-.*$` by default.
    pub branchregexp: String,
    /// The org of the repository that this entry is for.
    pub org: String,
    /// The repository that this entry is for, without its org. If empty, the entry matches nothing.
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct CherryPickUnapproved {
    /// A regex of the base branches on which a pull request needs `cherry-pick-approved`; `^release-.*$` by default.
    pub branchregexp: String,
    /// What the bot tells the author when it blocks a pull request, in place of its standard text.
    pub comment: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Dco {
    /// The branch of the guide that a failed check links to; `master` by default.
    pub contributing_branch: String,
    /// The file of the guide that a failed check links to; `CONTRIBUTING.md` by default.
    pub contributing_path: String,
    /// The `org/repo` of the guide that a failed check links to; by default that of the pull request.
    pub contributing_repo: String,
    /// Excuses the commits of the repository's collaborators, and with them those of org members.
    pub skip_dco_check_for_collaborators: bool,
    /// Excuses the commits of members of the repository's org and of `trusted_org`.
    pub skip_dco_check_for_members: bool,
    /// GitHub Apps, named without `[bot]`, whose commits are excused. Listing any also excuses org members.
    pub trusted_apps: Vec<String>,
    /// Another org whose members are excused whenever those of the repository's own org are.
    pub trusted_org: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Golint {
    /// How sure the linter must be of a problem to mention it, above 0 and up to 1. The default is 0.8.
    pub minimum_confidence: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct InvalidCommitMsg {
    /// The checks to change. One that is not listed stays on.
    pub checks: Vec<InvalidCommitMsgCheck>,
    /// The orgs and `org/repo`s that this entry is for. A repository's own entry replaces its org's.
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct InvalidCommitMsgCheck {
    /// Turns this check off.
    pub disabled: bool,
    /// `fixupPrefix` flags commits that are still to be squashed, and `issueClosingKeywords` flags words such as
    /// `fixes #1`.
    #[cfg_attr(test, schemars(transform = only(&COMMIT_CHECKS)))]
    pub name: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Lgtm {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// The orgs and `org/repo`s that this entry is for. A repository's own entry replaces its org's.
    pub repos: Vec<String>,
    /// Counts a GitHub review that approves as `/lgtm`, and one that requests changes as `/lgtm cancel`.
    pub review_acts_as_lgtm: bool,
    /// Keeps `lgtm` after a push that leaves every file as it was, such as a squash.
    pub store_tree_hash: bool,
    /// Authors in this GitHub team keep `lgtm` when they push. They can thus merge changes that nobody has seen.
    pub trusted_team_for_sticky_lgtm: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Override {
    /// Lets the approvers in the repository's root OWNERS file use `/override`.
    pub allow_top_level_owners: bool,
    /// For an org or an `org/repo`, the slugs of the teams that may use `/override`.
    pub allowed_github_teams: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Owners {
    /// Other names for the OWNERS and OWNERS_ALIASES files, for an org or an `org/repo`.
    pub filenames: SortedMap<OwnersFilenames>,
    /// Labels that `verify-owners` refuses in an OWNERS file; by default `approved` and `lgtm`.
    pub labels_denylist: Vec<String>,
    /// Orgs and `org/repo`s in which a Markdown file can name its own owners in YAML front matter.
    pub mdyamlrepos: Vec<String>,
    /// Orgs and `org/repo`s in which OWNERS files alone decide who may approve and `/lgtm`, collaborator or not.
    pub skip_collaborators: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OwnersFilenames {
    /// The name of the files that take the place of `OWNERS`.
    pub owners: String,
    /// The name of the file that takes the place of `OWNERS_ALIASES`.
    pub owners_aliases: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ReleaseNote {
    /// Where the bot sends authors to learn how to write a release note; by default Kubernetes' guide.
    pub guidelines_url: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Trigger {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Makes `/ok-to-test` do nothing, so that a trusted person has to start each test of an outsider's pull request.
    pub ignore_ok_to_test: bool,
    /// Where the bot sends outsiders to learn how to become members. By default it is the org's list of people on
    /// GitHub.
    pub join_org_url: String,
    /// Trusts org members alone. By default the repository's collaborators are trusted too.
    pub only_org_members: bool,
    /// How the bot encourages outsiders to join the org.
    pub org_invite: OrgInviteConfig,
    /// The orgs and `org/repo`s that this entry is for. A repository's own entry replaces its org's.
    pub repos: Vec<String>,
    /// Extends commands to GitHub Actions: `/ok-to-test` approves waiting runs, and `/retest` or `/test all` repeats
    /// failed ones.
    pub trigger_github_workflows: bool,
    /// GitHub Apps, named without `[bot]`, whose pull requests are tested without `/ok-to-test`.
    pub trusted_apps: Vec<String>,
    /// Another org whose members are trusted like those of the repository's own. Prow has deprecated it.
    pub trusted_org: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OrgInviteConfig {
    /// The highlighted invitation for outsiders who have already had several pull requests merged.
    pub prominent: ProminentOrgInviteConfig,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProminentOrgInviteConfig {
    /// Gives every outsider the plain invitation, however much they have contributed.
    pub disabled: bool,
    /// How many merged pull requests earn the highlighted invitation; 3 by default.
    pub merged_pr_threshold: Option<i64>,
    /// Your own Markdown for the invitation, in which `{join_org_url}` becomes the link.
    pub message: String,
}
