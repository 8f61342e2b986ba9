//! Presets, and the labels that select them.

pub mod duplicates;
pub mod labels;
