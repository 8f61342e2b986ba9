//! Choosing and running rules, and silencing their findings.
//!
//! There is a finding for each place and subject until all silencing is done. Only then are equal ones joined.

mod attribution;
pub mod baseline;
mod consequences;
mod joining;
pub mod levels;
pub mod narrowing;
mod placeholders;
pub mod run;
pub mod selection;
mod suppressions;
pub mod vetting;

pub use joining::join_by_place;
