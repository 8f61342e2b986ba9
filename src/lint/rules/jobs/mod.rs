//! What Prow refuses in a job, or checkconfig warns of.

pub mod agent;
pub mod clone_paths;
pub mod containers;
pub mod decoration;
pub mod duplicates;
pub mod in_repo;
pub mod metadata;
pub mod names;
pub mod refs;
pub mod tekton;
pub mod triggers;
