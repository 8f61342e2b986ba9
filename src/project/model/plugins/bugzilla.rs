//! The bugzilla plugin.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Bugzilla {
    pub default: BTreeMap<String, BugzillaBranchOptions>,
    pub orgs: BTreeMap<String, BugzillaOrgOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BugzillaOrgOptions {
    pub default: BTreeMap<String, BugzillaBranchOptions>,
    pub repos: BTreeMap<String, BugzillaRepoOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BugzillaRepoOptions {
    pub branches: BTreeMap<String, BugzillaBranchOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BugzillaBranchOptions {
    pub add_external_link: Option<bool>,
    pub allowed_groups: Vec<String>,
    pub dependent_bug_states: Option<Vec<BugzillaBugState>>,
    pub dependent_bug_statuses: Option<Vec<String>>,
    pub dependent_bug_target_release: Option<String>,
    pub dependent_bug_target_releases: Option<Vec<String>>,
    pub enable_backporting: Option<bool>,
    pub exclude_defaults: Option<bool>,
    pub is_open: Option<bool>,
    pub state_after_close: Option<BugzillaBugState>,
    pub state_after_merge: Option<BugzillaBugState>,
    pub state_after_validation: Option<BugzillaBugState>,
    pub status_after_merge: Option<String>,
    pub status_after_validation: Option<String>,
    pub statuses: Option<Vec<String>>,
    pub target_release: Option<String>,
    pub valid_states: Option<Vec<BugzillaBugState>>,
    pub validate_by_default: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BugzillaBugState {
    pub resolution: String,
    pub status: String,
}
