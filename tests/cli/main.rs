//! Tests of the binary, as its users run it.

mod adoption;
mod api_server;
mod book;
mod build;
mod cases;
mod check;
mod checkconfig;
mod clusters;
mod consequences;
mod diff;
mod formats;
mod generate;
mod hooks;
mod jobs;
#[cfg(target_os = "linux")]
mod limits;
mod merging;
mod patterns;
mod pods;
mod policies;
mod render;
mod report;
mod saved_files;
mod slips;
mod support;
mod tide;
