//! A compiler and linter for the configuration of Prow, Kubernetes' CI.
//!
//! The interface is the command line, which [`run`] offers to other programs. The book describes it.

mod analysis;
mod base;
mod cli;
mod lint;
mod output;
mod project;
mod syntax;

pub use cli::run;
