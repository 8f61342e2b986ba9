//! Small languages of Go and its libraries, which Prow inherits.

pub mod duration;
