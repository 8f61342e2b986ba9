//! Prow's configuration as plain structs, under Prow's own field names.
//!
//! A field is an `Option` where Go tells "unset" from "empty". Three field names speak to the YAML decoder:
//! `<embed>` and `<embed2>` represent Go's embedded structs, and `<place>` receives where the struct was written.

pub mod choices;
pub mod components;
mod config;
mod deck;
mod decoration;
mod infrastructure;
mod job;
pub mod kustomize;
pub mod node_files;
pub mod objects;
#[cfg(test)]
pub mod offers;
mod plank;
pub mod plugins;
mod protection;
mod prowjob;
mod scalars;
mod settings;
pub mod shape;
pub mod shipwright;
mod tekton;
pub mod testgrid;
mod tide;

pub use components::Component;
pub use config::*;
pub use deck::*;
pub use decoration::*;
pub use infrastructure::*;
pub use job::*;
pub use plank::*;
pub use plugins::Plugins;
pub use protection::*;
pub use prowjob::*;
pub use scalars::*;
pub use settings::*;
pub use tekton::PipelineRun;
pub use tide::*;

/// Go's `omitempty`.
pub fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
