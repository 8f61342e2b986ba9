//! Job annotations that other tools read.

pub mod grammar;

pub mod known;
pub mod schemas;
