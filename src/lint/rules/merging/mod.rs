//! Tide and branch protection.

pub mod agreement;
mod batches;
mod branches;
pub mod context_policy;
mod disabled;
pub mod keys;
pub mod protection;
pub mod queries;
pub mod reach;
pub mod repo_names;
mod required;
pub mod settings;
pub mod shadowing;
pub mod strict;
pub mod unmanaged;
