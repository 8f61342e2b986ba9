//! `plugins.yaml`: which plugins run where, and their settings.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

mod bugzilla;
mod chores;
mod review;
mod updater;

pub use bugzilla::*;
pub use chores::*;
pub use review::*;
pub use updater::*;

use crate::base::sorted_map::SortedMap;
#[cfg(test)]
use crate::project::model::choices::{BUILT_IN_PLUGINS, EVENTS, EXTERNAL_PLUGINS};
#[cfg(test)]
use crate::project::model::offers::usually;
use crate::syntax::yaml::OwnDecoder;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Plugins {
    /// How `/approve` and the `approved` label work, with one entry for each group of repositories.
    pub approve: Vec<Approve>,
    /// Files that must not change: `blockade` labels a pull request that touches them `do-not-merge/blocked-paths`.
    pub blockades: Vec<Blockade>,
    /// How `blunderbuss` asks for reviews, from people that it draws at random from OWNERS files.
    pub blunderbuss: ReviewerAssignment,
    /// Exceptions for `branchcleaner`, which deletes a merged pull request's branch if it is in the same repository.
    pub branch_cleaner: BranchCleaner,
    /// What `bugzilla` demands of the bug in a pull request's title, and how it updates that bug.
    pub bugzilla: Bugzilla,
    /// Access to thecatapi.com, for `/meow`.
    pub cat: ImageApi,
    /// Who can give a pull request the `cherry-pick-approved` label by approving it in a review.
    pub cherry_pick_approved: Vec<CherryPickApproved>,
    /// The branches on which a pull request is labelled as blocked until it has `cherry-pick-approved`.
    pub cherry_pick_unapproved: CherryPickUnapproved,
    /// Which files `config-updater` copies into ConfigMaps when a pull request merges.
    pub config_updater: OwnDecoder<ConfigUpdater>,
    /// How `dco` checks commits for `Signed-off-by`, for `*`, an org or an `org/repo`. Only the narrowest key counts.
    pub dco: SortedMap<Option<Dco>>,
    /// Separate services to which hook forwards GitHub's events, for an org or an `org/repo`.
    pub external_plugins: BTreeMap<String, Vec<ExternalPlugin>>,
    /// Which problems in Go code `/lint` comments on.
    pub golint: Golint,
    /// Access to Unsplash, for `/honk`.
    pub goose: ImageApi,
    /// Which comments `heart` answers with an emoji.
    pub heart: Heart,
    /// What `/help` and `/good-first-issue` say when they label an issue.
    pub help: Help,
    /// Turns off single checks of `invalidcommitmsg`, with one entry for each group of repositories.
    pub invalid_commit_msg: Vec<InvalidCommitMsg>,
    /// Exceptions for `jira`, which turns the keys of Jira issues into links.
    pub jira: Option<Jira>,
    /// More labels for `/label`, and who may set them.
    pub label: LabelPlugin,
    /// How the `lgtm` label is given and lost, with one entry for each group of repositories.
    pub lgtm: Vec<Lgtm>,
    /// For each `org/repo` and base branch, the milestone that `milestoneapplier` gives its pull requests.
    pub milestone_applier: SortedMap<BTreeMap<String, String>>,
    /// Who, besides a repository's admins, may pass a failed status with `/override`.
    pub r#override: Override,
    /// How all plugins read OWNERS files.
    pub owners: Owners,
    /// The plugins that are on, for an org or an `org/repo`. A repository gets its org's as well as its own.
    pub plugins: EnabledPlugins,
    /// Who may put issues on GitHub's project boards with `/project`, and in which column.
    pub project_config: ProjectConfig,
    /// Rules by which `project-manager` puts issues and pull requests on project boards.
    pub project_manager: ProjectManager,
    /// What `release-note` says when a pull request lacks a release note.
    pub release_note: ReleaseNote,
    /// Who may use `/milestone` and `/status`, for each `org/repo`. The key `""` is for all others.
    pub repo_milestone: SortedMap<Milestone>,
    /// Rules that flag an issue or a pull request until it has a label of some kind, such as `kind/`.
    pub require_matching_label: Vec<RequireMatchingLabel>,
    /// Where `/retitle` may be used.
    pub retitle: Retitle,
    /// How `rifle` asks for reviews, from the people in OWNERS files who have worked on the changed lines.
    pub rifle: ReviewerAssignment,
    /// Which mentions of a team make `sigmention` add `sig/` and `kind/` labels.
    pub sigmention: SigMention,
    /// The numbers of changed lines at which a pull request gets each `size/` label.
    pub size: Size,
    /// What `slackevents` posts to Slack.
    pub slack: Slack,
    /// Whose pull requests and comments start jobs, with one entry for each group of repositories.
    pub triggers: Vec<Trigger>,
    /// The greeting on someone's first pull request, with one entry for each group of repositories.
    pub welcome: Vec<Welcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct OrgPlugins {
    /// Repositories of this org that do not get its plugins, named without the org.
    pub excluded_repos: Vec<String>,
    /// The names of the plugins to turn on. Those that run as separate services go under `external_plugins`.
    #[cfg_attr(test, schemars(transform = usually(BUILT_IN_PLUGINS)))]
    pub plugins: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ExternalPlugin {
    /// The URL that hook posts events to; by default `http://NAME`.
    pub endpoint: String,
    /// The kinds of GitHub event to forward, such as `pull_request`. If empty, the plugin gets all.
    #[cfg_attr(test, schemars(transform = usually(EVENTS)))]
    pub events: Vec<String>,
    /// What the plugin is called in help and logs, and the host of its default `endpoint`.
    #[cfg_attr(test, schemars(transform = usually(&EXTERNAL_PLUGINS)))]
    pub name: String,
}

/// The plugins of each org or repository. The loader fills it, once it has seen which form the section has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnabledPlugins(pub BTreeMap<String, OrgPlugins>);

impl<'de> Deserialize<'de> for EnabledPlugins {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

impl EnabledPlugins {
    /// The key that turns a plugin on for a repository, or for an org as a whole.
    pub fn enabling<'a>(&self, plugin: &str, scope: &'a str) -> Option<&'a str> {
        let lists = |key: &&str| self.0.get(*key).is_some_and(|entry| entry.plugins.iter().any(|name| name == plugin));
        Some(scope).filter(lists).or_else(|| self.inherited_org(scope).filter(lists))
    }

    /// The org whose plugins a repository gets: its own, unless that excludes it.
    pub fn inherited_org<'a>(&self, repo: &'a str) -> Option<&'a str> {
        let (org, name) = repo.split_once('/')?;
        (!self.0.get(org)?.excluded_repos.iter().any(|excluded| excluded == name)).then_some(org)
    }
}
