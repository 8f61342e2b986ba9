//! Tests of the binary, as its users run it.

mod cases;
mod check;
mod jobs;
mod support;
