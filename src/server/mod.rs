//! The language server. No other layer knows the protocol.
//!
//! One thread reads messages, one checks whole projects, and the [`Session`] does all else, so it needs no lock.

mod actions;
mod blanking;
mod checked;
mod checker;
mod completion;
mod cursor;
mod diagnostics;
mod difference;
mod hover;
mod ignoring;
mod instance;
mod markdown;
mod memory;
mod names;
mod navigation;
mod protocol;
mod requests;
mod resolved;
mod session;
mod shapes;
mod spot;
mod symbols;
mod transport;
mod workspace;

use std::io::{BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::Result;
use lsp_server::Message;

use crate::base::files::Files;
use crate::project::load::Start;
use checked::Checked;
use session::Session;
use transport::Client;

/// Gives the projects to check for a folder.
pub type Finder = Box<dyn Fn(&dyn Files, &Path) -> Vec<Start> + Send>;

enum Event {
    Message(Message),
    Unreadable,
    InputEnded,
    Checked(Arc<Checked>),
    DiskChanged,
}

/// Serves one editor until it leaves. Tells whether it asked for a shutdown first.
pub fn serve(input: impl Read + Send + 'static, output: impl Write + Send + 'static, finder: Finder) -> Result<bool> {
    memory::favour_size();
    let ((to_session, events), (to_checker, orders)) = (mpsc::channel(), mpsc::channel());
    let from_checker = to_session.clone();
    thread::Builder::new().spawn(move || transport::read_all(BufReader::new(input), &to_session))?;
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || checker::run(&finder, &orders, &from_checker))?;
    // A full check keeps the global pool busy to its end, and an edit must not wait for that.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build()?;
    pool.install(move || Session::new(Client::new(output), to_checker).run(&events))
}

/// As much as the main thread has, on which the commands do the same work.
const STACK_BYTES: usize = 8 << 20;

const BUG: &str = "this is a bug in plimsoll, not in your files: please report it, with the server's log";

/// Nothing if the work panics.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

#[cfg(test)]
mod tests {
    use std::io::pipe;

    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_panic_in_a_check_is_said_and_the_next_check_runs() {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/broken");
        let ((input, mut to_server), (from_server, output)) = (pipe().unwrap(), pipe().unwrap());
        let (has_panicked, project) = (std::cell::Cell::new(false), example.join("plimsoll.yaml"));
        let finder: Finder = Box::new(move |_, _| {
            assert!(has_panicked.replace(true));
            vec![Start::ProjectFile(project.clone(), Default::default())]
        });
        let server = thread::spawn(move || serve(input, output, finder));
        let mut send = |message: Value| serde_json::from_value::<Message>(message).unwrap().write(&mut to_server);
        let mut from_server = BufReader::new(from_server);
        let mut next = |method: &str| loop {
            match Message::read(&mut from_server).unwrap().unwrap() {
                Message::Notification(said) if said.method == method => return said.params.to_string(),
                _ => {}
            }
        };
        send(json!({"id": 1, "method": "initialize", "params": {"rootUri": protocol::uri_of(&example)}})).unwrap();
        send(json!({"method": "initialized"})).unwrap();
        assert!(next("window/showMessage").contains("a bug in plimsoll"));
        send(json!({"method": "workspace/didChangeWatchedFiles"})).unwrap();
        assert!(next("textDocument/publishDiagnostics").contains("examples/broken"));
        send(json!({"method": "exit"})).unwrap();
        assert!(!server.join().unwrap().unwrap());
    }
}
