//! What follows from a project.

pub mod cluster;
pub mod delivery;
pub mod graph;
pub mod merge;
pub mod pod;
pub mod policy;
