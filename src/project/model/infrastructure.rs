//! What the project file tells of the service cluster and the build clusters.

use std::collections::BTreeMap;

use super::node_files::{Containerd, EdgeConfig, EdgeStore, NodeFile};
use super::objects::Objects;
use super::testgrid::TestGrid;
use crate::base::fault::Fault;
use crate::syntax::yaml::Place;

/// Empty without a project file. Prow reads none of this.
#[derive(Default)]
pub struct Infrastructure {
    /// The objects of the service cluster.
    pub manifests: Objects,
    pub clusters: BTreeMap<String, Cluster>,
    /// Plank's status of each cluster, by alias, if the file is given and could be read.
    pub statuses: Option<BTreeMap<String, Place>>,
    pub testgrid: TestGrid,
    pub faults: Vec<Fault>,
}

#[derive(Default)]
pub struct Cluster {
    pub objects: Objects,
    pub containerd: Option<NodeFile<Containerd>>,
    pub edge_config: Option<NodeFile<EdgeConfig>>,
    pub edge_store: Option<NodeFile<EdgeStore>>,
}
