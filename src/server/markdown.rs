//! The Markdown of hovers and completions.

use serde_json::{Value, json};

use crate::base::source::Span;
use crate::output::markdown::fenced;

const MAX_EXCERPT_LINES: usize = 30;

pub fn content(markdown: String) -> Value {
    json!({"kind": "markdown", "value": markdown})
}

/// Some YAML as it is written. Empty for a file that holds a Secret.
pub fn excerpt(span: &Span) -> String {
    if span.source().is_confidential() {
        return String::new();
    }
    let indent = " ".repeat(span.position().column - 1);
    let lines = span.text().lines().map(|line| line.strip_prefix(&indent).unwrap_or(line));
    let rest = lines.clone().nth(MAX_EXCERPT_LINES).map(|_| "…");
    fenced("yaml", lines.take(MAX_EXCERPT_LINES).chain(rest).map(str::to_owned))
}
