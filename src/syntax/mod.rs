//! Languages that others defined: YAML, Go's dialects, shell, and Kubernetes' names, quantities and validation.

pub mod go;
pub mod kube;
pub mod shell;
pub mod yaml;
