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
mod merging;
mod patterns;
mod pods;
mod policies;
mod render;
mod report;
mod slips;
mod support;
mod tide;
