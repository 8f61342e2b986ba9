//! A client of `plimsoll server`, for the tests and the benchmark. Files go by their paths from its folder.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

/// Only so that a server that hangs fails its test.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub server: Child,
    messages: Receiver<Value>,
    root: PathBuf,
    /// For the next request or edit.
    number: i64,
    pub texts: BTreeMap<String, String>,
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// All else that the server has sent unasked.
    pub said: Vec<Value>,
}

impl Editor {
    /// Before `initialize`.
    pub fn spawn(root: &Path, flags: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_plimsoll"));
        command.arg("server").args(flags).current_dir(root).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut server, (sender, messages)) = (command.spawn().unwrap(), channel());
        let mut output = BufReader::new(server.stdout.take().unwrap());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it)));
        let (texts, diagnostics, said) = Default::default();
        Self { server, messages, root: root.to_owned(), number: 0, texts, diagnostics, said }
    }

    pub fn start(root: &Path) -> Self {
        Self::spawn(root, &[]).initialized(json!({}))
    }

    pub fn initialized(mut self, capabilities: Value) -> Self {
        self.ask("initialize", json!({"rootUri": self.uri(""), "capabilities": capabilities}));
        self.notify("initialized", json!({}));
        self
    }

    pub fn uri(&self, name: &str) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#').add(b'%');
        format!("file://{}", utf8_percent_encode(self.root.join(name).to_str().unwrap(), ESCAPED))
    }

    pub fn name(&self, uri: &Value) -> String {
        let path = percent_decode_str(&uri.as_str().unwrap()["file://".len()..]).decode_utf8().unwrap();
        Path::new(&*path).strip_prefix(&self.root).map_or(path.to_string(), |name| name.display().to_string())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server says nothing more");
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            self.diagnostics.insert(self.name(&params["uri"]), params["diagnostics"].as_array().unwrap().clone());
        } else if message["method"].is_string() {
            self.said.push(message.clone());
        }
        message
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.number += 1;
        self.send(json!({"id": self.number, "method": method, "params": params}));
        loop {
            let message = self.receive();
            if message["id"] == self.number && message["method"].is_null() {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.request(method, params);
        response.get_mut("result").map(Value::take).unwrap_or_else(|| panic!("{method}: {response}"))
    }

    /// A request is answered only after the findings of the present text are published.
    pub fn settle(&mut self) {
        self.ask("workspace/symbol", json!({"query": "\u{1}"}));
    }

    pub fn open(&mut self, name: &str) {
        self.open_as(name, &std::fs::read_to_string(self.root.join(name)).unwrap());
    }

    pub fn open_as(&mut self, name: &str, text: &str) {
        self.texts.insert(name.to_owned(), text.to_owned());
        let document = json!({"uri": self.uri(name), "languageId": "yaml", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn position(&self, name: &str, offset: usize) -> Value {
        let lines = Vec::from_iter(self.texts[name][..offset].split('\n'));
        json!({"line": lines.len() - 1, "character": lines[lines.len() - 1].encode_utf16().count()})
    }

    /// Gives the new version.
    pub fn edit(&mut self, name: &str, bytes: Range<usize>, text: &str) -> i64 {
        let range = json!({"start": self.position(name, bytes.start), "end": self.position(name, bytes.end)});
        self.texts.get_mut(name).unwrap().replace_range(bytes, text);
        self.number += 1;
        let document = json!({"uri": self.uri(name), "version": self.number});
        let changes = json!([{"range": range, "text": text}]);
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        self.number
    }

    /// Waits for the first diagnostics of this version of a file.
    pub fn first_answer(&mut self, name: &str, version: i64) -> &[Value] {
        loop {
            let params = &self.receive()["params"];
            if params["version"] == version && self.name(&params["uri"]) == name {
                return &self.diagnostics[name];
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|count| *count > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
