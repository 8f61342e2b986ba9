//! Puts a field's choices into its schema, for editors to offer.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::Value;

// No rule checks these.
pub const PATH_STRATEGIES: [&str; 3] = ["explicit", "legacy", "single"];
/// The lenses that are built into Deck.
pub const LENSES: [&str; 9] =
    ["buildlog", "coverage", "html", "junit", "links", "markdown", "metadata", "podinfo", "restcoverage"];
pub const ISSUE_STATES: [&str; 2] = ["open", "closed"];
/// The states of a status on GitHub.
pub const STATUS_STATES: [&str; 4] = ["pending", "success", "failure", "error"];

/// Lists the usual values of a field, and allows others.
pub fn usually(values: &[&str]) -> impl Transform {
    on_each_string("examples", values)
}

/// Lists the values of a field for which Prow refuses any other, even an empty one.
pub fn only(values: &[&str]) -> impl Transform {
    on_each_string("enum", values)
}

/// The list goes where the string is: on a list's items, a map's values, or one of several alternatives.
fn on_each_string(keyword: &'static str, values: &[&str]) -> impl Transform {
    RecursiveTransform(move |schema: &mut Schema| {
        if schema.get("type").is_some_and(|kind| kind == "string" || kind[0] == "string") {
            schema.insert(keyword.to_owned(), Value::from(values));
        }
    })
}
