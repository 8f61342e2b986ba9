//! `plugins.yaml`: which plugins run where, and their settings.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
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

use crate::syntax::yaml::OwnDecoder;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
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

/// The plugins of each org or repository. The loader fills it, once it has seen which form the section has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EnabledPlugins(pub BTreeMap<String, OrgPlugins>);

impl<'de> Deserialize<'de> for EnabledPlugins {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

impl JsonSchema for EnabledPlugins {
    fn schema_name() -> Cow<'static, str> {
        "EnabledPlugins".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let current = generator.subschema_for::<BTreeMap<String, OrgPlugins>>();
        json_schema!({"anyOf": [current, generator.subschema_for::<BTreeMap<String, Vec<String>>>()]})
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
