//! The bugzilla plugin.

use serde::Deserialize;

use crate::base::sorted_map::SortedMap;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Bugzilla {
    /// Settings for every repository, for each branch's name or `*`.
    pub default: SortedMap<BugzillaBranchOptions>,
    /// Settings that override `default`, for each org or `*`.
    pub orgs: SortedMap<BugzillaOrgOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BugzillaOrgOptions {
    /// Settings for all of this org's repositories, for each branch's name or `*`.
    pub default: SortedMap<BugzillaBranchOptions>,
    /// Settings that override the org's, for `*` or each repository, named without its org.
    pub repos: SortedMap<BugzillaRepoOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BugzillaRepoOptions {
    /// This repository's settings, for each branch's name or `*`.
    pub branches: SortedMap<BugzillaBranchOptions>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BugzillaBranchOptions {
    /// Adds a link to the pull request on its bug, once the bug is found valid.
    pub add_external_link: Option<bool>,
    /// If any are listed, the bot ignores a bug that is in any other Bugzilla group, so that private bugs stay private.
    pub allowed_groups: Vec<String>,
    /// Each bug that this one depends on must be in one of these states.
    pub dependent_bug_states: Option<Vec<BugzillaBugState>>,
    /// The older form of `dependent_bug_states`, with statuses only.
    pub dependent_bug_statuses: Option<Vec<String>>,
    /// The older form of `dependent_bug_target_releases`, with one release.
    pub dependent_bug_target_release: Option<String>,
    /// Each bug that this one depends on must be aimed at one of these releases.
    pub dependent_bug_target_releases: Option<Vec<String>>,
    /// Clones the bug for a cherry-pick of its pull request.
    pub enable_backporting: Option<bool>,
    /// Starts afresh here, and inherits nothing from the wider settings.
    pub exclude_defaults: Option<bool>,
    /// `true` accepts only open bugs, and `false` only closed ones. If omitted, either will do.
    pub is_open: Option<bool>,
    /// The state that a bug gets when its last pull request is closed without merging.
    pub state_after_close: Option<BugzillaBugState>,
    /// The state that a bug gets when its last pull request merges.
    pub state_after_merge: Option<BugzillaBugState>,
    /// The state that a valid bug gets when a pull request names it. That state counts as valid too.
    pub state_after_validation: Option<BugzillaBugState>,
    /// The older form of `state_after_merge`, with a status only.
    pub status_after_merge: Option<String>,
    /// The older form of `state_after_validation`, with a status only.
    pub status_after_validation: Option<String>,
    /// The older form of `valid_states`, with statuses only.
    pub statuses: Option<Vec<String>>,
    /// Accepts only bugs that are aimed at this release.
    pub target_release: Option<String>,
    /// Accepts only bugs that are in one of these states.
    pub valid_states: Option<Vec<BugzillaBugState>>,
    /// Also comments on pull requests whose title names no bug.
    pub validate_by_default: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BugzillaBugState {
    /// A Bugzilla resolution, such as `ERRATA`. In a condition, omitting it accepts any.
    pub resolution: String,
    /// A Bugzilla status, such as `POST` or `MODIFIED`. In a condition, omitting it accepts any.
    pub status: String,
}
