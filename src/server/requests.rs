//! The requests that the server answers, and which module answers each.

use std::fmt;

use anyhow::{Error, Result};
use lsp_server::{ErrorCode, Request};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checked::Checked;
use super::protocol::Identifier;
use super::spot::{OpenFile, Spot};
use super::workspace::Workspace;
use super::{actions, completion, hover, navigation, symbols};

const COMPLETION: &str = "textDocument/completion";

pub fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL},
        "codeActionProvider": {"codeActionKinds": [actions::QUICK_FIX, actions::FIX_ALL], "resolveProvider": true},
        "completionProvider": {},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

/// What the editor says that it can do.
#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub watches_files: bool,
    /// Whether it asks for the edits of an action once that is chosen.
    pub resolves_edits: bool,
}

impl Abilities {
    pub fn of(capabilities: &Value) -> Self {
        let actions = &capabilities["textDocument"]["codeAction"];
        let resolved = actions["resolveSupport"]["properties"].as_array();
        Self {
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            resolves_edits: actions["dataSupport"] == true && resolved.is_some_and(|it| it.contains(&"edit".into())),
        }
    }
}

#[derive(Debug)]
struct Malformed(&'static str);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is missing or malformed", self.0)
    }
}

/// serde's own message could quote the text of a Secret.
pub fn field<T: DeserializeOwned>(params: &Value, key: &'static str) -> Result<T> {
    T::deserialize(&params[key]).map_err(|_| Error::msg(Malformed(key)))
}

/// An action that is sent back to be resolved has its document in `data`.
pub fn document_of(Request { params, .. }: &Request) -> Option<&str> {
    params["textDocument"]["uri"].as_str().or_else(|| params["data"]["uri"].as_str())
}

/// Whether a request needs a check of the present text. Completion comes with every key, so it takes the last one.
pub fn must_wait(request: &Request, checked: &Checked) -> bool {
    let is_known = |uri| checked.workspace.documents.contains_key(uri);
    !(request.method == COMPLETION && document_of(request).is_some_and(is_known))
}

pub fn answer(
    Request { method, params, .. }: &Request,
    checked: &Checked,
    workspace: &Workspace,
    abilities: Abilities,
) -> Result<Value, (ErrorCode, String)> {
    // A document that no project reads has no answers.
    let in_file = |key: &'static str, answer: &dyn Fn(OpenFile<'_>) -> Result<Value>| {
        let document = workspace.documents.get(&field::<Identifier>(params, key)?.uri);
        document.and_then(|document| OpenFile::new(document, checked, workspace)).map_or(Ok(Value::Null), answer)
    };
    let at_spot = |answer: &dyn Fn(&Spot<'_>) -> Value| {
        let position = field(params, "position")?;
        in_file("textDocument", &|file| Ok(Spot::new(file, position).map_or(Value::Null, |spot| answer(&spot))))
    };
    let result = match method.as_str() {
        COMPLETION => at_spot(&|spot| json!(completion::at(spot))),
        "textDocument/hover" => at_spot(&|spot| json!(hover::at(spot))),
        "textDocument/definition" => at_spot(&|spot| json!(navigation::definitions(spot))),
        "textDocument/references" => {
            at_spot(&|spot| json!(navigation::references(spot, params["context"]["includeDeclaration"] == true)))
        }
        "textDocument/documentSymbol" => in_file("textDocument", &|file| Ok(json!(symbols::in_file(file)))),
        "workspace/symbol" => field::<String>(params, "query").map(|query| json!(symbols::matching(&query, checked))),
        "textDocument/codeAction" => in_file("textDocument", &|file| {
            let only: Option<Vec<String>> = field(&params["context"], "only")?;
            Ok(json!(actions::offered(file, field(params, "range")?, only.as_deref(), abilities)?))
        }),
        "codeAction/resolve" if params["data"].is_null() => Ok(params.clone()),
        "codeAction/resolve" => in_file("data", &|file| Ok(json!(actions::fix_all(file)?))),
        _ => return Err((ErrorCode::MethodNotFound, format!("plimsoll does not answer `{method}`"))),
    };
    let code =
        |error: &Error| if error.is::<Malformed>() { ErrorCode::InvalidParams } else { ErrorCode::RequestFailed };
    result.map_err(|error| (code(&error), error.to_string()))
}
