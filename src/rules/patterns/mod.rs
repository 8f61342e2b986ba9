//! What branch, path and trigger patterns really match. Prow itself only compiles them.

mod alternative;
pub mod branches;
mod named_branches;
pub mod overlap;
pub mod paths;
pub mod slips;
mod subject;
pub mod triggers;
