//! The rules, and the engine that runs them.

pub mod engine;
pub mod rule;
pub mod rules;

pub use engine::run::{Outcome, run};
pub use engine::selection::{Options, ProwWarnings, Scope};
pub use rule::{Check, Context, Family, Findings, Prow, Rule};
