//! A compiler and linter for the configuration of Prow.
#![allow(dead_code, unused_imports)]

mod diagnostic;
mod go;
mod kube;
mod source;
mod yaml;
