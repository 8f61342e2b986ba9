//! Whether jobs can run in their clusters, by what the project file tells of those.

pub mod aliases;
pub mod files;
pub mod limits;
pub mod nodes;
pub mod objects;
pub mod opened_keys;
pub mod quotas;
pub mod runtime;
