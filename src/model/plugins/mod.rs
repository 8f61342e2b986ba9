//! `plugins.yaml`: which plugins run where, and their settings.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

mod bugzilla;
mod chores;
mod review;
mod updater;

pub use bugzilla::*;
pub use chores::*;
pub use review::*;
pub use updater::*;

use crate::yaml::OwnDecoder;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Plugins {
    pub approve: Vec<Approve>,
    pub blockades: Vec<Blockade>,
    pub blunderbuss: ReviewerAssignment,
    pub branch_cleaner: BranchCleaner,
    pub bugzilla: Bugzilla,
    pub cat: ImageApi,
    pub cherry_pick_approved: Vec<CherryPickApproved>,
    pub cherry_pick_unapproved: CherryPickUnapproved,
    pub config_updater: OwnDecoder<ConfigUpdater>,
    pub dco: BTreeMap<String, Option<Dco>>,
    pub external_plugins: BTreeMap<String, Vec<ExternalPlugin>>,
    pub golint: Golint,
    pub goose: ImageApi,
    pub heart: Heart,
    pub help: Help,
    pub invalid_commit_msg: Vec<InvalidCommitMsg>,
    pub jira: Option<Jira>,
    pub label: LabelPlugin,
    pub lgtm: Vec<Lgtm>,
    pub milestone_applier: BTreeMap<String, BTreeMap<String, String>>,
    pub r#override: Override,
    pub owners: Owners,
    pub plugins: EnabledPlugins,
    pub project_config: ProjectConfig,
    pub project_manager: ProjectManager,
    pub release_note: ReleaseNote,
    pub repo_milestone: BTreeMap<String, Milestone>,
    pub require_matching_label: Vec<RequireMatchingLabel>,
    pub retitle: Retitle,
    pub rifle: ReviewerAssignment,
    pub sigmention: SigMention,
    pub size: Size,
    pub slack: Slack,
    pub triggers: Vec<Trigger>,
    pub welcome: Vec<Welcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct OrgPlugins {
    pub excluded_repos: Vec<String>,
    pub plugins: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExternalPlugin {
    pub endpoint: String,
    pub events: Vec<String>,
    pub name: String,
}

/// The plugins of each org or repository.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(from = "OwnDecoder<BTreeMap<String, OrgPlugins>>")]
pub struct EnabledPlugins(pub BTreeMap<String, OrgPlugins>);

impl From<OwnDecoder<BTreeMap<String, OrgPlugins>>> for EnabledPlugins {
    fn from(map: OwnDecoder<BTreeMap<String, OrgPlugins>>) -> Self {
        Self(map.0)
    }
}
