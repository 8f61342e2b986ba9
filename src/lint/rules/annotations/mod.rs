//! Job annotations that other tools read.

pub mod grammar;
pub mod groups;
pub mod known;
pub mod schemas;
