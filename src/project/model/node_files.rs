//! What the files of a node say of RuntimeClasses.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::fault::Fault;
use crate::syntax::yaml::Place;

pub struct NodeFile<T> {
    /// The path as it is printed.
    pub name: String,
    /// The line of the project file that names it.
    pub named_at: Place,
    pub content: Result<T, Fault>,
}

/// containerd's configuration: the main file, then those it imports.
#[derive(Default)]
pub struct Containerd {
    pub files: Vec<ContainerdFile>,
    /// Imports that are not in the project.
    pub unseen_imports: Vec<String>,
}

pub struct ContainerdFile {
    pub name: String,
    pub version: Option<i64>,
    /// The handlers of each CRI plugin table that the file has, by the first version that uses that table's name.
    pub handlers: BTreeMap<i64, BTreeSet<String>>,
}

pub struct EdgeConfig {
    /// `modules.edged.reportEvent`
    pub report_event: Place,
}

#[derive(Default)]
pub struct EdgeStore {
    /// The handler of each RuntimeClass, if its record has one.
    pub classes: BTreeMap<String, Option<String>>,
    /// Those in `meta_v2`, from which MetaServer answers.
    pub served: BTreeSet<String>,
}
