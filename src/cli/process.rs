//! What concerns the process as a whole: its threads, and its end after a bug.

use std::io::{self, Write};
use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use anyhow::{Result, anyhow};

use crate::base::parallel;

/// A thread's stack and heap, the same for its twin that evaluates policies, and its share of the data.
const ADDRESS_SPACE_PER_THREAD: usize = 400 << 20;

/// As much as the main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs a command on one of the pool's threads, since a further thread would need a further heap.
pub fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    start_pool(address_space_limit());
    // So that the others can have the pages that this thread has finished with.
    mimalloc::collect(false);
    parallel::join(work, || ()).0
}

/// Under `ulimit -v`, a thread for each of many cores would reserve all that there is.
pub fn fit_threads_to_address_space() {
    if let limit @ Some(_) = address_space_limit() {
        start_pool(limit);
    }
}

fn start_pool(address_space: Option<usize>) {
    let mut pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    if let Some(bytes) = address_space {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        pool = pool.num_threads((bytes / ADDRESS_SPACE_PER_THREAD).clamp(1, cores));
    }
    // This fails if a program that calls plimsoll has its pool already, which then serves.
    let _ = pool.build_global();
}

fn address_space_limit() -> Option<usize> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    limits.split_once("Max address space")?.1.split_whitespace().next()?.parse().ok()
}

/// Rust's own report of a panic may quote the text at hand, which may be a Secret.
pub fn report_only_where_panics_are() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| {
            if let Some(location) = info.location() {
                let _ = writeln!(io::stderr(), "plimsoll crashed at {location}");
            }
        }));
    });
}

pub fn catch_bugs<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(anyhow!("this is a bug in plimsoll, not in your files: please report it, with the line above"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_any_thread_becomes_an_error() {
        let error = catch_bugs(|| Ok(rayon::join(|| (), || panic!("s3cret")))).unwrap_err().to_string();
        assert!(error.contains("a bug in plimsoll") && !error.contains("s3cret"), "{error}");
    }
}
