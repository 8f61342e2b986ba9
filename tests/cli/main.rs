//! Tests of the binary, as its users run it.
#![allow(dead_code)]

mod cases;
mod check;
mod jobs;
mod support;
