//! Supplemental folders: what their files may hold, and where they must lie.

mod claims;
pub mod layout;
pub mod merging;
