//! The thread that checks whole projects, and in between looks for changes on disk.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::checked::Checked;
use super::workspace::Workspace;
use super::{Event, Finder, guarded};
use crate::base::files::Watched;
use crate::lint::rules::files::unknown_fields::shape;
use crate::project::load::Role;
use crate::syntax::yaml;

const SHORTEST_REST: Duration = Duration::from_secs(1);
/// In a large tree, looking for changes takes no more than one part in this many of a core.
const REST_PER_LOOK: u32 = 50;
/// By default the allocator returns only whole huge pages, and a long session leaves few of those empty.
const SMALLEST_RELEASE_KIB: std::ffi::c_long = 64;

pub enum Order {
    /// It is answered with one [`Event::Checked`].
    Check(Workspace),
    /// The result before the last has been dropped.
    ReleaseMemory,
}

pub fn run(finder: &Finder, orders: &Receiver<Order>, events: &Sender<Event>) {
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, SMALLEST_RELEASE_KIB);
    // Otherwise the first typo or completion would wait for this.
    _ = [Role::Jobs, Role::Config].map(shape);
    let (mut last, mut disk, mut rest) = (Arc::new(Checked::default()), Arc::new(Watched::default()), SHORTEST_REST);
    loop {
        let event = match orders.recv_timeout(rest) {
            Ok(Order::ReleaseMemory) => {
                forget_earlier_texts(&last);
                // A check needs more memory than its result does, and each thread would keep its share while idle.
                rayon::broadcast(|_| mimalloc::collect(true));
                mimalloc::collect(true);
                continue;
            }
            Ok(Order::Check(workspace)) => {
                disk = Arc::new(Watched::default());
                let checked = guarded(|| Checked::new(workspace.clone(), disk.clone(), finder, &last));
                last = Arc::new(checked.unwrap_or_else(|| Checked::failed(workspace)));
                Event::Checked(Arc::clone(&last))
            }
            Err(RecvTimeoutError::Timeout) => {
                let start = Instant::now();
                if !disk.has_changed() {
                    rest = SHORTEST_REST.max(start.elapsed() * REST_PER_LOOK);
                    continue;
                }
                Event::DiskChanged
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        if events.send(event).is_err() {
            return;
        }
    }
}

fn forget_earlier_texts(checked: &Checked) {
    let files = checked.instances.iter().flat_map(|instance| &instance.project.files);
    let in_use = FxHashSet::from_iter(files.filter_map(|file| file.source.as_ref()).map(Arc::as_ptr));
    yaml::forget_shared(|source| in_use.contains(&std::ptr::from_ref(source)));
}
