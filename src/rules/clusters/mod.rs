//! Whether jobs can run in their clusters, by what the project file tells of those.

pub mod files;
