//! Choosing and running rules, and silencing their findings.

pub mod baseline;
pub mod consequences;
pub mod levels;
pub mod run;
pub mod selection;
pub mod suppressions;
