//! The thread that checks whole projects, and in between looks for changes on disk.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::checked::Checked;
use super::workspace::Workspace;
use super::{Event, Finder, guarded, memory};
use crate::base::files::Watched;
use crate::project::model::shape;

const SHORTEST_REST: Duration = Duration::from_secs(1);
/// In a large tree, looking for changes takes no more than one part in this many of a core.
const REST_PER_LOOK: u32 = 50;

pub enum Order {
    /// It is answered with one [`Event::Checked`].
    Check(Workspace),
    /// The result before the last has been dropped.
    ReleaseMemory,
}

pub fn run(finder: &Finder, orders: &Receiver<Order>, events: &Sender<Event>) {
    // Otherwise the first typo or completion would wait for this.
    shape::load_all();
    let (mut last, mut disk, mut rest) = (Arc::new(Checked::default()), Arc::new(Watched::default()), SHORTEST_REST);
    loop {
        let event = match orders.recv_timeout(rest) {
            Ok(Order::ReleaseMemory) => {
                memory::release_all_but(&last);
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
