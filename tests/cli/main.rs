//! Tests of the binary, as its users run it.

#![expect(clippy::disallowed_methods, reason = "tests make and inspect real files")]

mod adoption;
mod api_server;
mod book;
mod build;
mod capacity;
mod cases;
mod check;
mod checkconfig;
mod clusters;
mod commands;
mod consequences;
#[cfg(unix)]
mod delivery;
mod diff;
mod fixes;
mod formats;
mod generate;
mod hooks;
mod jobs;
mod layers;
mod layouts;
#[cfg(target_os = "linux")]
mod limits;
mod merging;
mod mistakes;
#[cfg(unix)]
mod mount;
mod patterns;
mod pods;
mod policies;
mod refs;
mod render;
mod report;
mod saved_files;
mod server;
mod silencing;
mod support;
mod tide;
#[cfg(unix)]
mod users_files;
