//! The rules, and the engine that runs them.

pub mod engine;
pub mod fixing;
mod rule;
pub mod rules;

pub use engine::baseline::Baseline;
pub use engine::join_by_place;
pub use engine::narrowing::Narrowing;
pub use engine::run::{Outcome, run, run_on_file};
pub use engine::selection::{Options, ProwWarnings, Scope};
pub use rule::{Check, Context, Family, Findings, Prow, Rule};
