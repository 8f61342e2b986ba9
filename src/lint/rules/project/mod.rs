//! plimsoll's own inputs: the project file, its policies, job templates and comments.

pub mod comments;
pub mod job_templates;
pub mod policies;
pub mod settings;
pub mod unfinished;
