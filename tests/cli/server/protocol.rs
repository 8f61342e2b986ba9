//! The start and the end of a session, and messages that make no sense.

use super::*;

fn error_of(editor: &mut Editor, method: &str, params: Value) -> Value {
    editor.request(method, params)["error"]["code"].take()
}

#[test]
fn the_exit_status_tells_whether_there_was_a_shutdown() {
    let repo = Repo::empty();
    let mut editor = Editor::spawn(repo.root(), &["--stdio"]);
    assert_eq!(error_of(&mut editor, "workspace/symbol", json!({"query": ""})), -32002);
    let mut editor = editor.initialized(Value::Null);
    assert_eq!(editor.ask("shutdown", Value::Null), Value::Null);
    assert_eq!(error_of(&mut editor, "workspace/symbol", json!({"query": ""})), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    // Waiting closes the server's input.
    assert_eq!(Editor::start(repo.root()).server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let (_repo, mut editor) = example(&[JOBS]);
    let document = json!({"uri": editor.uri(JOBS)});
    assert_eq!(error_of(&mut editor, "textDocument/rename", json!({})), -32601);
    assert_eq!(error_of(&mut editor, "initialize", json!({})), -32600);
    for method in
        ["completion", "hover", "definition", "references", "codeAction"].map(|it| format!("textDocument/{it}"))
    {
        for position in [json!(null), json!({"line": -1, "character": 0}), json!("here")] {
            assert_eq!(error_of(&mut editor, &method, json!({"textDocument": document, "position": position})), -32602);
        }
        let (far, start) = (json!({"line": u32::MAX, "character": u32::MAX}), json!({"line": 0, "character": 0}));
        let mut params = json!({"textDocument": document, "position": far, "range": {"start": far, "end": start}});
        editor.ask(&method, params.clone());
        params["textDocument"]["uri"] = "untitled:1".into();
        assert_eq!(editor.ask(&method, params), Value::Null);
    }
    editor.replace(JOBS, "always_run", "allways_run");
    editor.wait_for(&[&format!("{JOBS} unknown-field")]);
}

#[test]
fn an_unreadable_message_is_said_to_be_and_the_next_is_read() {
    let (_repo, mut editor) = example(&[JOBS]);
    for bytes in [
        &b"Content-Length: 5\r\n\r\n{\xff\"a]"[..],
        b"Content-Length: x\r\n\r\n{}",
        b"Content-Length: 2\n\n[]{\"more\"",
    ] {
        editor.write(bytes);
        assert_eq!(editor.receive()["error"]["code"], -32700);
        editor.settle();
    }
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": editor.uri(JOBS), "version": 1}, "contentChanges": "hunter2"}),
    );
    editor.notify("$/unknown", json!([]));
    editor.settle();
    let said = Vec::from_iter(editor.said.iter().map(|it| text(&it["params"]["message"])));
    assert!(said.len() == 4 && said[3].contains("`contentChanges` is missing or malformed"), "{said:?}");
}

#[test]
fn several_changes_apply_in_turn_and_one_without_a_range_is_the_whole_text() {
    let (_repo, mut editor) = example(&[JOBS]);
    let at = |character: u32| json!({"line": 0, "character": character});
    let changes = json!([{"text": "😀c: 1\n"}, {"range": {"start": at(2), "end": at(3)}, "text": "d"}]);
    editor.notify(
        "textDocument/didChange",
        json!({"textDocument": {"uri": editor.uri(JOBS), "version": 7}, "contentChanges": changes}),
    );
    assert!(text(&editor.first_answer(JOBS, 7)[0]["message"]).contains("`😀d`"));
}

#[test]
fn every_request_that_waits_for_a_check_gets_one_answer() {
    let (_repo, mut editor) = example(&[JOBS]);
    for id in ["edited", "cancelled", "shut down"] {
        editor.replace(JOBS, "presubmits:", "\npresubmits:");
        editor.send(json!({"id": id, "method": "textDocument/hover", "params": editor.at(JOBS, "‸always_run")}));
        if id == "cancelled" {
            editor.notify("$/cancelRequest", json!({"id": id}));
        }
    }
    editor.send(json!({"id": "end", "method": "shutdown"}));
    let ids = std::iter::repeat_with(|| editor.receive()["id"].take()).filter(Value::is_string).take(4);
    assert_eq!(Vec::from_iter(ids), ["edited", "cancelled", "shut down", "end"]);
}
