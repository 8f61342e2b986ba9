//! `plimsoll.yaml`, the project file. Every release must go on reading what earlier ones accepted.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::base::finding::Severity;
use crate::base::sorted_map::SortedMap;
use crate::syntax::yaml::Place;

/// plimsoll's project file. Paths are relative to its folder.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Settings {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// The repository's top, where the config updater's globs start. By default, the folder of this file.
    pub root: Option<String>,
    /// This repository's `org/repo`. By default it is taken from git's `origin`.
    pub repository: Option<String>,
    /// Prow's main configuration file. Without it, only what the jobs alone can settle is checked.
    pub config: String,
    /// Instead of `config`: the folder of a clone that holds the config and the other jobs of this Prow instance.
    pub central: Option<String>,
    /// Where clones of other repositories are, with `{org}` and `{repo}` for the parts of a name.
    pub checkouts: Option<String>,
    /// Prow's plugin configuration file.
    pub plugins: Option<String>,
    /// The folder of job files, or one job file.
    pub jobs: Option<String>,
    /// Folders of supplemental Prow and plugin configuration.
    pub supplemental: Vec<String>,
    /// Files or folders of job templates, for `plimsoll generate`.
    pub templates: Vec<String>,
    /// A copy of the cluster status file that plank publishes.
    pub cluster_status: Option<String>,
    /// Files or folders with objects of the service cluster: Prow's Deployments, Shipwright's objects.
    pub manifests: Vec<String>,
    /// Whether Tide runs as a GitHub App. By default this is read from its Deployment among `manifests`.
    pub tide_github_app: Option<bool>,
    /// Files or folders of TestGrid's configuration, as its configurator reads them.
    pub testgrid: Vec<String>,
    /// Every build cluster, by its alias.
    pub clusters: Option<SortedMap<ClusterSettings>>,
    /// A JSON Schema for the value of each of the project's own job annotations.
    pub annotations: BTreeMap<String, Value>,
    /// Lists and other values that policies share, as `constants.NAME`.
    pub constants: BTreeMap<String, Value>,
    /// House rules, in CEL, for jobs, presets, the config and TestGrid.
    pub policies: Vec<Policy>,
    /// The level of each rule that should differ from its default.
    pub rules: SortedMap<Level>,
    /// Different levels for some files. A later entry wins.
    pub overrides: Vec<Override>,
    /// What `plimsoll build` writes.
    pub build: BuildSettings,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct BuildSettings {
    /// Whether to write the report beside the manifests. True by default.
    pub report: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ClusterSettings {
    /// Files or folders with the cluster's Nodes, RuntimeClasses, Secrets, ServiceAccounts, quotas and so on.
    pub manifests: Vec<String>,
    /// containerd's `config.toml` on the cluster's nodes.
    pub containerd_config: Option<String>,
    /// KubeEdge's `edgecore.yaml`.
    pub edgecore_config: Option<String>,
    /// KubeEdge's `edgecore.db`.
    pub edgecore_db: Option<String>,
    /// Whether this KubeEdge is patched so that edged resolves RuntimeClasses. Upstream's does not.
    pub edged_resolves_runtime_classes: bool,
}

/// What must be true of some jobs, or of other things. For a job, its expressions see `kind`, `repo`, `file` and `job`.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Policy {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// Unique among the policies. Findings show it.
    pub name: String,
    /// What the policy judges, one at a time; `jobs` by default.
    #[serde(rename = "for")]
    pub subjects: Option<Subjects>,
    /// A CEL expression that selects some of them. Without it, the policy applies to all.
    pub when: String,
    /// A CEL expression that must be true of each that is selected.
    pub require: String,
    /// A CEL expression for a key that no two of the selected may share, such as `[repo, job.context]`.
    pub unique: String,
    /// A CEL expression. Two may share the key of `unique` if they have the same value of this.
    pub unless_same: String,
    /// What to tell the author of a violation.
    pub message: String,
    /// The level of a violation; `error` by default.
    pub level: Option<Level>,
    /// What may violate the policy.
    pub except: Vec<Exception>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Subjects {
    #[default]
    Jobs,
    Presets,
    Config,
    Dashboards,
    DashboardGroups,
    Tabs,
    TestGroups,
}

/// Covers what matches each of `job`, `pattern`, `repo` and `file` that is given.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Exception {
    #[serde(rename = "<place>")]
    #[cfg_attr(test, schemars(skip))]
    pub at: Place,
    /// The exact name of a job.
    pub job: String,
    /// A Go regex that must match the whole name of a job, or of whatever else the policy judges.
    pub pattern: String,
    /// The `org/repo` or the org of presubmits and postsubmits.
    pub repo: String,
    /// A file or a folder.
    pub file: String,
    /// Why these are exempt.
    pub reason: String,
}

impl Exception {
    pub fn is_empty(&self) -> bool {
        [&self.job, &self.pattern, &self.repo, &self.file].iter().all(|scope| scope.is_empty())
    }
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Override {
    /// Files or folders, as patterns in the syntax of `.gitignore`.
    pub paths: Vec<String>,
    pub rules: SortedMap<Level>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
// A YAML 1.1 reader takes a bare `off` for `false`.
#[cfg_attr(test, schemars(extend("enum" = ["off", false, "note", "warning", "error"], "type" = ["string", "boolean"])))]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}
