//! Messages to and from the editor.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::{Value, json};

use super::Event;

const LENGTH_HEADER: &str = "content-length:";

/// lsp-server's own reader stops at the first bad message, and allocates whatever length a header claims.
pub fn read_all(mut input: impl BufRead, events: &Sender<Event>) {
    while let Ok(Some(body)) = read_body(&mut input) {
        let message = serde_json::from_str(&String::from_utf8_lossy(&body));
        if events.send(message.map_or(Event::Unreadable, Event::Message)).is_err() {
            return;
        }
    }
    let _ = events.send(Event::InputEnded);
}

/// Skips all that comes before a length, and so finds the next message after a broken one.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, Vec::new());
    while input.read_until(b'\n', &mut line)? > 0 {
        let header = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if let Some((_, value)) = header.rsplit_once(LENGTH_HEADER) {
            length = Some(value.trim().parse().unwrap_or(0));
        } else if let Some(length) = length.filter(|_| header.is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(body));
        }
        line.clear();
    }
    Ok(None)
}

/// The way to the editor. The first failure to write is kept for [`Client::ensure_connected`].
pub struct Client {
    output: Box<dyn Write + Send>,
    failure: Option<io::Error>,
}

impl Client {
    pub fn new(output: impl Write + Send + 'static) -> Self {
        Self { output: Box::new(output), failure: None }
    }

    pub fn send(&mut self, message: impl Into<Message>) {
        let written = message.into().write(&mut self.output);
        self.failure = self.failure.take().or(written.err());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.to_owned(), params });
    }

    /// Shows a warning to the user.
    pub fn warn(&mut self, message: &str) {
        self.notify("window/showMessage", json!({"type": 2, "message": format!("plimsoll: {message}")}));
    }

    /// The answer to a message whose `id` is not known, which lsp-server's types cannot express.
    pub fn refuse_unreadable(&mut self) {
        let error = json!({"code": ErrorCode::ParseError as i32, "message": "this is not a JSON-RPC message"});
        let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
        let written = write!(self.output, "Content-Length: {}\r\n\r\n{body}", body.len());
        self.failure = self.failure.take().or(written.and_then(|()| self.output.flush()).err());
    }

    pub fn ensure_connected(&mut self) -> io::Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}
