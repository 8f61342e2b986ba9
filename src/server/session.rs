//! The conversation with one editor: its documents, when to check them, and what it has been told.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::checked::Checked;
use super::checker::Order;
use super::diagnostics::Diagnostic;
use super::protocol::{Identifier, Opened};
use super::requests::{self, Abilities, field};
use super::transport::Client;
use super::workspace::Workspace;
use super::{BUG, Event, guarded, memory};

/// From the last edit to the check of the whole project.
const PAUSE: Duration = Duration::from_millis(250);
const OUT_OF_STEP: &str = "if findings are in the wrong places, close the file and open it again";

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    New,
    Running,
    ShutDown,
}

pub struct Session {
    client: Client,
    checker: Sender<Order>,
    stage: Stage,
    abilities: Abilities,
    workspace: Workspace,
    checked: Arc<Checked>,
    /// When to start the next full check, if something has changed since the last one started.
    due: Option<Instant>,
    is_checking: bool,
    /// The documents that were opened or edited, and have had no answer since.
    edited: BTreeSet<String>,
    /// Requests that are answered once the check of the present text is there.
    waiting: Vec<Request>,
    published: BTreeMap<String, Vec<Diagnostic>>,
}

impl Session {
    pub fn new(client: Client, checker: Sender<Order>) -> Self {
        Self {
            client,
            checker,
            stage: Stage::New,
            abilities: Abilities::default(),
            workspace: Workspace::default(),
            checked: Arc::default(),
            due: None,
            is_checking: false,
            edited: BTreeSet::new(),
            waiting: Vec::new(),
            published: BTreeMap::new(),
        }
    }

    /// Tells whether the editor asked for a shutdown before it left.
    pub fn run(mut self, events: &Receiver<Event>) -> Result<bool> {
        loop {
            // Of a burst of edits, only the last is checked.
            match events.try_recv().or_else(|_| events.recv_timeout(self.catch_up())) {
                Ok(Event::Message(Message::Notification(it))) if it.method == "exit" => break,
                Ok(Event::InputEnded) | Err(RecvTimeoutError::Disconnected) => break,
                Ok(Event::Message(Message::Request(request))) => self.take_request(request),
                Ok(Event::Message(Message::Notification(it))) if self.stage == Stage::Running => self.notice(&it),
                Ok(Event::Message(_)) | Err(RecvTimeoutError::Timeout) => {}
                Ok(Event::Unreadable) => {
                    self.client.refuse_unreadable();
                    self.client.warn(&format!("cannot read a message from the editor; {OUT_OF_STEP}"));
                }
                Ok(Event::Checked(checked)) => self.take_check(checked),
                Ok(Event::DiskChanged) => self.due = self.due.or(Some(Instant::now())),
            }
            self.client.ensure_connected().context("cannot write to the editor")?;
        }
        Ok(self.stage == Stage::ShutDown)
    }

    /// Does what is due, and tells how long there is until more will be.
    fn catch_up(&mut self) -> Duration {
        if self.stage != Stage::Running {
            return Duration::MAX;
        }
        for uri in std::mem::take(&mut self.edited) {
            match self.diagnostics_of(&uri) {
                Some(diagnostics) => self.publish(uri, diagnostics),
                None => _ = self.edited.insert(uri),
            }
        }
        let Some(due) = self.due.filter(|_| !self.is_checking) else { return Duration::MAX };
        if due > Instant::now() && self.waiting.is_empty() {
            return due.saturating_duration_since(Instant::now());
        }
        (self.due, self.is_checking) = (None, self.checker.send(Order::Check(self.workspace.clone())).is_ok());
        Duration::MAX
    }

    fn is_current(&self) -> bool {
        self.due.is_none() && !self.is_checking
    }

    fn take_check(&mut self, checked: Arc<Checked>) {
        checked.problems.difference(&self.checked.problems).for_each(|problem| self.client.warn(problem));
        (self.checked, self.is_checking) = (checked, false);
        for uri in BTreeSet::from_iter(self.published.keys().chain(self.checked.diagnostics.keys()).cloned()) {
            let Some(diagnostics) = self.diagnostics_of(&uri) else { continue };
            if self.edited.remove(&uri) || self.published.get(&uri) != Some(&diagnostics) {
                self.publish(uri, diagnostics);
            }
        }
        let is_open = |uri: &String| self.workspace.documents.contains_key(uri);
        self.published.retain(|uri, diagnostics| !diagnostics.is_empty() || is_open(uri));
        std::mem::take(&mut self.waiting).into_iter().for_each(|request| self.take_request(request));
        memory::release_own();
        let _ = self.checker.send(Order::ReleaseMemory);
    }

    /// A bug in the checks of one file gives nothing here, and is reported by the full check.
    fn diagnostics_of(&self, uri: &str) -> Option<Vec<Diagnostic>> {
        match self.workspace.documents.get(uri) {
            Some(document) => guarded(|| self.checked.diagnostics_now(document, &self.workspace))?,
            None => Some(self.checked.diagnostics.get(uri).cloned().unwrap_or_default()),
        }
    }

    fn publish(&mut self, uri: String, diagnostics: Vec<Diagnostic>) {
        let mut params = json!({"uri": uri, "diagnostics": diagnostics});
        if let Some(document) = self.workspace.documents.get(&uri) {
            params["version"] = document.version.into();
        }
        self.client.notify("textDocument/publishDiagnostics", params);
        self.published.insert(uri, diagnostics);
    }

    fn take_request(&mut self, request: Request) {
        let result = match (self.stage, request.method.as_str()) {
            (Stage::New, "initialize") => Ok(self.initialize(&request.params)),
            (Stage::New, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` must come first".to_owned())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server is shut down".to_owned())),
            (Stage::Running, "initialize") => Err((ErrorCode::InvalidRequest, "it is initialized".to_owned())),
            (Stage::Running, "shutdown") => {
                self.give_up(|_| true, ErrorCode::RequestCanceled);
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            (Stage::Running, _) if !self.is_current() && requests::must_wait(&request, &self.checked) => {
                return self.waiting.push(request);
            }
            (Stage::Running, _) => {
                guarded(|| requests::answer(&request, &self.checked, &self.workspace, self.abilities))
                    .unwrap_or_else(|| Err((ErrorCode::InternalError, BUG.to_owned())))
            }
        };
        self.client.send(match result {
            Ok(value) => Response { id: request.id, response_result: Ok(value) },
            Err((code, message)) => Response::new_err(request.id, code as i32, message),
        });
    }

    fn give_up(&mut self, is_meant: impl Fn(&Request) -> bool, code: ErrorCode) {
        for request in self.waiting.extract_if(.., |request| is_meant(request)) {
            self.client.send(Response::new_err(request.id, code as i32, "the request is out of date".to_owned()));
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let folders = params["workspaceFolders"].as_array().filter(|folders| !folders.is_empty());
        let uris = folders.map_or_else(|| vec![&params["rootUri"]], |all| all.iter().map(|it| &it["uri"]).collect());
        uris.into_iter().filter_map(Value::as_str).for_each(|uri| self.workspace.add_folder(uri));
        (self.stage, self.abilities) = (Stage::Running, Abilities::of(&params["capabilities"]));
        // The document that made the editor start the server follows at once, and may settle which project is meant.
        self.due = Some(Instant::now() + PAUSE);
        let about = json!({"name": "plimsoll", "version": env!("CARGO_PKG_VERSION")});
        json!({"capabilities": requests::capabilities(), "serverInfo": about})
    }

    fn notice(&mut self, Notification { method, params }: &Notification) {
        let noticed = guarded(|| self.apply(method, params)).unwrap_or_else(|| Err(anyhow::anyhow!(BUG)));
        match noticed {
            Ok(Some(pause)) => self.due = Some(Instant::now() + pause),
            Ok(None) => {}
            Err(error) => self.client.warn(&format!("cannot follow `{method}`: {error}; {OUT_OF_STEP}")),
        }
    }

    /// Gives the time until the full check, if one is needed.
    fn apply(&mut self, method: &str, params: &Value) -> Result<Option<Duration>> {
        match method {
            "textDocument/didChange" => {
                let uri = field::<Identifier>(params, "textDocument")?.uri;
                self.give_up(|request| requests::document_of(request) == Some(&uri), ErrorCode::ContentModified);
                let Some(document) = self.workspace.documents.get_mut(&uri) else { return Ok(None) };
                document.change(field(&params["textDocument"], "version")?, field(params, "contentChanges")?);
                self.edited.insert(uri);
                return Ok(Some(if self.checked.needs_full_check(document) { Duration::ZERO } else { PAUSE }));
            }
            "textDocument/didOpen" => {
                let opened: Opened = field(params, "textDocument")?;
                // Some editors forget a file's diagnostics when they close it.
                self.edited.insert(opened.uri.clone());
                self.workspace.open(opened);
            }
            "textDocument/didClose" => {
                self.workspace.documents.remove(&field::<Identifier>(params, "textDocument")?.uri);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let folders = |key| field::<Vec<Identifier>>(&params["event"], key);
                folders("removed")?.iter().for_each(|folder| self.workspace.remove_folder(&folder.uri));
                folders("added")?.iter().for_each(|folder| self.workspace.add_folder(&folder.uri));
            }
            "workspace/didChangeWatchedFiles" => return Ok(Some(PAUSE)),
            "initialized" if self.abilities.watches_files => {
                self.watch_files();
                return Ok(None);
            }
            "$/cancelRequest" => {
                let id = RequestId::deserialize(&params["id"]).ok();
                self.give_up(|request| Some(&request.id) == id.as_ref(), ErrorCode::RequestCanceled);
                return Ok(None);
            }
            _ => return Ok(None),
        }
        Ok(Some(Duration::ZERO))
    }

    /// This only brings the news sooner. The checker's own looks also see what is outside the editor's folders.
    fn watch_files(&mut self) {
        let options = json!({"watchers": [{"globPattern": "**/*.{yaml,yml}"}]});
        let registration =
            json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
        let params = json!({"registrations": [registration]});
        self.client.send(Request { id: 1.into(), method: "client/registerCapability".to_owned(), params });
    }
}
