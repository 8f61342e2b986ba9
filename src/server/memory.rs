//! Keeps a long session near the size that it has after its first check.

use std::sync::Arc;

use mimalloc::{option_set, sys};
use rustc_hash::FxHashSet;

use super::checked::Checked;
use crate::syntax::yaml;

/// Must come before the threads start. The defaults favour speed, as suits a command.
pub fn favour_size() {
    // The kernel would fill what has been released with huge pages again.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    // In KiB. By default only whole huge pages are returned, and few of those become empty.
    option_set(sys::mi_option_arena_purge_min_size, 64);
    // Fill the gaps that the last check left before touching new pages.
    option_set(sys::mi_option_generic_collect, 1);
    option_set(sys::mi_option_page_full_retain, 0);
    option_set(sys::mi_option_page_max_candidates, 64);
}

/// A check needs more memory than its result does, and each thread would keep its share of that while idle.
pub fn release_all_but(checked: &Checked) {
    let files = checked.instances.iter().flat_map(|instance| &instance.project.files);
    let in_use = FxHashSet::from_iter(files.filter_map(|file| file.source.as_ref()).map(Arc::as_ptr));
    yaml::forget_shared(|source| in_use.contains(&std::ptr::from_ref(source)));
    rayon::broadcast(|_| release_own());
    release_own();
}

pub fn release_own() {
    mimalloc::collect(true);
}
