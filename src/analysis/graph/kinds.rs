//! The kinds of nodes and edges, under the names that reports use.

use std::fmt;

use clap::ValueEnum;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum NodeKind {
    Job,
    Repo,
    Queue,
    Cluster,
    Preset,
    Secret,
    ConfigMap,
    ServiceAccount,
    Image,
    RuntimeClass,
    PriorityClass,
    Context,
    TideQuery,
    Build,
    BuildRun,
    BuildStrategy,
    ClusterBuildStrategy,
    Dashboard,
    DashboardGroup,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    /// From a presubmit or postsubmit to its repository.
    Tests,
    /// From a job to an extra ref.
    Clones,
    /// From a job to its queue.
    WaitsIn,
    /// From a job to its cluster.
    RunsIn,
    /// From a job to its service account.
    RunsAs,
    /// From a job to a container's image.
    Runs,
    /// From a job to a preset, a runtime class or a priority class; from a Build to its strategy.
    Uses,
    /// To a secret or config map, through a volume.
    Mounts,
    /// To a secret or config map, through a variable.
    Reads,
    /// To a secret that holds a registry's credentials.
    PullsWith,
    /// To a secret or image that only the decoration containers use.
    DecoratedWith,
    /// From a job to its context.
    Reports,
    /// From a job to a TestGrid dashboard that has a tab for it.
    ShownOn,
    /// From a group of dashboards to one of them.
    Groups,
    /// From a Tide query to a repository.
    Merges,
    /// From a BuildRun to the Build that it names.
    RunOf,
    /// From a BuildRun to a Build that owns it, or will once Shipwright has seen it.
    OwnedBy,
    DefinedIn,
}

impl NodeKind {
    /// Whether such a thing has no purpose unless a job depends on it.
    pub fn serves_jobs(self) -> bool {
        use NodeKind::*;
        matches!(self, Queue | Cluster | Preset | Secret | ConfigMap | ServiceAccount | RuntimeClass | PriorityClass)
    }
}

impl fmt::Display for NodeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for EdgeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
