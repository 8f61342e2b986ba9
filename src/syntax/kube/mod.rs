//! Small languages and validity rules of Kubernetes.

pub mod expansion;
pub mod image;
pub mod list;
pub mod names;
pub mod pod;
pub mod quantity;
pub mod selector;
pub mod spec;
