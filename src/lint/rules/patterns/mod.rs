//! What branch, path and trigger patterns really match. Prow itself only compiles them.

mod alternative;
pub mod branches;
mod mistakes;
mod named_branches;
pub mod overlap;
pub mod paths;
mod repairs;
pub mod siblings;
pub mod spelling;
pub mod syntax;
mod target;
pub mod triggers;
