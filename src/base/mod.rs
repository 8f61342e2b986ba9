//! Text, findings and files. Nothing here knows Prow.

pub mod byte_set;
pub mod fault;
pub mod files;
pub mod finding;
pub mod fix;
pub mod git;
pub mod mark;
pub mod parallel;
pub mod paths;
pub mod sorted_map;
pub mod sorting;
pub mod source;
pub mod transaction;
pub mod words;
