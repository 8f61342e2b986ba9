//! Whether Prow reads a file as it looks.

mod homes;
pub mod reading;
pub mod retired;
pub mod unknown_fields;
