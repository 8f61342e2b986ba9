//! A compiler and linter for the configuration of Prow, Kubernetes' CI.
//!
//! The interface is the command line, which [`run`] offers to other programs. The book describes it.

mod analysis;
#[expect(clippy::disallowed_methods, reason = "this is where files are read and written")]
mod base;
#[expect(clippy::disallowed_methods, reason = "a front end looks at the paths that it is given")]
mod cli;
mod lint;
mod output;
mod project;
mod server;
mod syntax;

pub use cli::run;
