//! Queues, and the other limits on how many jobs run and for how long.

pub mod limits;
pub mod namesakes;
