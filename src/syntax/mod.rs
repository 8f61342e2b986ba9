//! Languages that others defined: YAML, Go's dialects, and Kubernetes' names, quantities and validation.

pub mod go;
pub mod kube;
pub mod yaml;
