//! A compiler and linter for the configuration of Prow, Kubernetes' CI.
//!
//! The interface is the command line, which [`run`] offers to other programs. The book describes it.

mod baseline;
mod cli;
mod cluster;
mod delivery;
mod diagnostic;
mod diff;
mod emit;
mod generate;
mod go;
mod graph;
mod kube;
mod load;
mod mark;
mod merge;
mod model;
mod output;
mod pod;
mod policy;
mod report;
mod resolve;
mod rules;
mod schema;
mod source;
mod transaction;
mod yaml;

pub use cli::run;
