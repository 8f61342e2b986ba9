//! A repository as Prow reads it: the model, finding, loading and resolving, and job templates.

pub mod load;
pub mod model;
pub mod resolve;
pub mod templates;
