//! Findings in each format.

pub mod excerpts;
pub mod github;
pub mod json;
pub mod patch;
pub mod sarif;
pub mod text;
