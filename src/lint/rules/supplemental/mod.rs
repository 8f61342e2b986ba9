//! Supplemental folders: what their files may hold, and where they must be.

mod claims;
pub mod layout;
pub mod merging;
