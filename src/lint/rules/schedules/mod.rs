//! When periodics run.

pub mod cron;
pub mod syntax;
