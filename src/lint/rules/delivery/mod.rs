//! Whether the files reach Prow.

pub mod config_maps;
