//! Queues, and the other limits on how many jobs run and for how long.

pub mod concurrency;
pub mod limits;
