//! `plimsoll server`, through its protocol.

mod actions;
mod agreement;
mod completion;
mod editor;
mod findings;
mod hover;
mod navigation;
mod neovim;
mod protocol;

use serde_json::{Value, json};

use crate::support::Repo;
use editor::Editor;

const JOBS: &str = "jobs/widgets/widgets.yaml";
const PRESETS: &str = "jobs/presets.yaml";
const CONFIG: &str = "prow/config.yaml";
const TEMPLATE: &str = "templates/widgets-e2e.yaml";
const SETTINGS: &str = "plimsoll.yaml";

/// In a test's text, it marks the position.
const CARET: char = '‸';

/// A manifest with a Secret, and with a config and jobs in ConfigMaps.
const MANIFEST: &str = "\
apiVersion: v1
kind: Secret
metadata: {name: token}
stringData: {token: &token hunter2}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data:
  config.yaml: |
    plank:
      job_queue_capacities: {gpus: 1}
    presets:
    - labels: {preset-a: b}
      env: [{name: A, value: hunter2}]
    periodics:
    - name: a
      interval: 1h
      job_queue_name: gpus
      labels: {preset-a: b}
      spec:
        containers: [{image: 'a:v1', command: [a]}]
";

/// The example, with these files open and checked.
fn example(names: &[&str]) -> (Repo, Editor) {
    let repo = Repo::copy_of("examples/acme");
    let editor = editing(&repo, names);
    (repo, editor)
}

fn editing(repo: &Repo, names: &[&str]) -> Editor {
    let mut editor = Editor::start(repo.root());
    names.iter().for_each(|name| editor.open(name));
    editor.settle();
    editor
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn offset_in(text: &str, position: &Value) -> usize {
    let start: usize = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
    let units = Vec::from_iter(text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize));
    start + String::from_utf16(&units).unwrap().len()
}

fn text_at<'a>(text: &'a str, range: &Value) -> &'a str {
    &text[offset_in(text, &range["start"])..offset_in(text, &range["end"])]
}

impl Editor {
    #[track_caller]
    fn find(&self, name: &str, text: &str) -> usize {
        self.texts[name].find(text).unwrap_or_else(|| panic!("{name} lacks {text:?}"))
    }

    /// Gives the new version.
    #[track_caller]
    fn replace(&mut self, name: &str, old: &str, new: &str) -> i64 {
        let start = self.find(name, old);
        self.edit(name, start..start + old.len(), &new.replace(CARET, ""))
    }

    /// The parameters of a request at the caret in the first such text.
    #[track_caller]
    fn at(&self, name: &str, marked: &str) -> Value {
        let position = self.position(name, self.find(name, &marked.replace(CARET, "")) + marked.find(CARET).unwrap());
        let range = json!({"start": position, "end": position});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position, "range": range, "context": {}})
    }

    fn apply(&mut self, name: &str, edits: &[Value]) {
        for edit in edits.iter().rev() {
            let [start, end] = ["start", "end"].map(|end| offset_in(&self.texts[name], &edit["range"][end]));
            self.edit(name, start..end, text(&edit["newText"]));
        }
    }

    /// The errors and warnings of an open file, each as `RULE TEXT`.
    fn marked(&self, name: &str) -> Vec<String> {
        let shown = self.diagnostics[name].iter().filter(|it| it["severity"] != 4);
        shown.map(|it| format!("{} {}", text(&it["code"]), text_at(&self.texts[name], &it["range"]))).collect()
    }

    /// The errors and warnings of all files, each as `FILE RULE`.
    fn rules(&self) -> Vec<String> {
        let all = self.diagnostics.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)));
        all.filter(|(_, it)| it["severity"] != 4).map(|(name, it)| format!("{name} {}", text(&it["code"]))).collect()
    }

    /// Sends nothing meanwhile, so the server must get there by itself.
    fn wait_for(&mut self, rules: &[&str]) {
        while self.rules() != rules {
            self.receive();
        }
    }
}
