//! The plugins that label, file, greet and notify.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::offers::{ISSUE_STATES, usually};
use crate::syntax::yaml::Place;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BranchCleaner {
    /// For an org or an `org/repo`, the names or unanchored regexes of branches that are never deleted.
    pub preserved_branches: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ImageApi {
    /// The file in hook's container that has the API key of the image service.
    pub key_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Heart {
    /// The GitHub logins whose comments can get an emoji.
    pub adorees: Vec<String>,
    /// A regex that such a comment must match. Without one, no comment gets an emoji.
    pub commentregexp: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Help {
    /// A few lines of your own on what makes an issue fit for newcomers, for the bot to put in its comment.
    pub help_guidelines_summary: String,
    /// Where that comment links to for the full rules; by default Kubernetes' guide.
    pub help_guidelines_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Jira {
    /// Project keys, in any case, that only look like Jira's and must not become links, such as `utf` for `UTF-8`.
    pub disabled_jira_projects: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct LabelPlugin {
    /// Labels that anyone may set with `/label` and take off with `/remove-label`.
    pub additional_labels: Vec<String>,
    /// Labels that only certain people may set with `/label`, for `*`, an org or an `org/repo`.
    pub restricted_labels: BTreeMap<String, Vec<RestrictedLabel>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RestrictedLabel {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Slugs of the GitHub teams whose members may set and remove the label.
    pub allowed_teams: Vec<String>,
    /// GitHub logins that may set and remove the label.
    pub allowed_users: Vec<String>,
    /// Other labels that, once added, get `allowed_users` assigned to the issue or pull request.
    pub assign_on: Vec<AssignOnLabel>,
    /// The label to restrict.
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct AssignOnLabel {
    /// The label whose arrival causes the assignment.
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Milestone {
    /// Whom the bot tells people to contact when it refuses them, such as `the release team`.
    pub maintainers_friendly_name: String,
    /// The team's number, which is the older way to name it. `maintainers_team` wins over it.
    pub maintainers_id: i64,
    /// The slug of the GitHub team whose members may use the commands.
    pub maintainers_team: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProjectConfig {
    /// The settings of `/project` for each org.
    pub project_org_configs: SortedMap<ProjectOrgConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProjectOrgConfig {
    /// For each board's name, the column to use when `/project` names none.
    pub org_default_column_map: BTreeMap<String, String>,
    /// The number of the GitHub team whose members may use `/project` in this org.
    pub org_maintainers_team_id: i64,
    /// Settings that override the org's, for each repository, named without its org.
    pub project_repo_configs: SortedMap<ProjectRepoConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProjectRepoConfig {
    /// For each board's name, the column to use when `/project` names none in this repository.
    pub repo_default_column_map: BTreeMap<String, String>,
    /// The number of the GitHub team whose members may use `/project` in this repository.
    pub repo_maintainers_team_id: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ProjectManager {
    /// The boards to fill, under the org or `org/repo` that owns them.
    #[serde(rename = "orgsRepos")]
    pub orgs_repos: SortedMap<ManagedOrgRepo>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ManagedOrgRepo {
    /// The rules for each board, by its name.
    pub projects: SortedMap<ManagedProject>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ManagedProject {
    /// The board's columns, each with what belongs in it. There must be at least one.
    pub columns: Vec<ManagedColumn>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ManagedColumn {
    /// The column's number on GitHub. Without it, the column is looked up by `name`.
    pub id: Option<i64>,
    /// An issue or pull request belongs here if it has every one of these labels. At least one is required.
    pub labels: Vec<String>,
    /// The column's heading, by which it is found if there is no `id`.
    pub name: String,
    /// The org whose issues and pull requests are considered. It is required.
    pub org: String,
    /// Takes only what is `open`, or only what is `closed`. Omit it for both: `all` matches nothing.
    #[cfg_attr(test, schemars(transform = usually(&ISSUE_STATES)))]
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RequireMatchingLabel {
    /// Limits the rule to pull requests against the branch with this name. It needs `prs`.
    pub branch: String,
    /// How long other bots get to label something that was just opened; `5s` by default.
    pub grace_period: String,
    /// Applies the rule to issues. This or `prs` must be on.
    pub issues: bool,
    /// What the bot writes when it adds `missing_label`. If empty, it only adds the label.
    pub missing_comment: String,
    /// The label, such as `needs-kind`, that stays on for as long as no label matches `regexp`.
    pub missing_label: String,
    /// The org that the rule is for. It is required.
    pub org: String,
    /// Applies the rule to pull requests. This or `issues` must be on.
    pub prs: bool,
    /// A regex that one of the labels must match, such as `^kind/`.
    pub regexp: String,
    /// Limits the rule to one repository, named without its org.
    pub repo: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Retitle {
    /// Lets `/retitle` work on what is already closed or merged.
    pub allow_closed_issues: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct SigMention {
    /// A regex for a mention, whose first group is the SIG and whose second picks the `kind/` label. The default finds
    /// teams like `@kubernetes/sig-node-bugs`.
    pub regexp: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Size {
    /// The fewest changed lines for `size/L`; 100 by default.
    pub l: i64,
    /// The fewest changed lines for `size/M`; 30 by default.
    pub m: i64,
    /// The fewest changed lines for `size/S`; 10 by default. Anything smaller is `size/XS`.
    pub s: i64,
    /// The fewest changed lines for `size/XL`; 500 by default.
    pub xl: i64,
    /// The fewest changed lines for `size/XXL`; 1000 by default.
    pub xxl: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Slack {
    /// Channels, named after SIGs, that get a copy of each GitHub comment that mentions their SIG's team.
    pub mentionchannels: Vec<String>,
    /// Alerts for when a person pushes or merges by hand, without Tide.
    pub mergewarnings: Vec<MergeWarning>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct MergeWarning {
    /// The Slack channels that get the alert.
    pub channels: Vec<String>,
    /// For each branch's name, more logins that may push to it without an alert.
    pub exempt_branches: BTreeMap<String, Vec<String>>,
    /// Logins that may push to any branch without an alert. Tide's account belongs here.
    pub exempt_users: Vec<String>,
    /// The orgs and `org/repo`s to watch.
    pub repos: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Welcome {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Greets the author of every new pull request. By default only an outsider's first one is greeted.
    pub always_post: bool,
    /// A Go template for the greeting, with `.Org`, `.Repo`, `.AuthorLogin` and `.AuthorName`.
    pub message_template: String,
    /// The orgs and `org/repo`s that this entry is for. A repository's own entry replaces its org's.
    pub repos: Vec<String>,
}
