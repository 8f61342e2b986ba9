//! Small languages of Go and its libraries, which Prow inherits.

pub mod cron;
pub mod duration;
pub mod glob;
pub mod media_type;
pub mod regex;
pub mod template;
pub mod url;
