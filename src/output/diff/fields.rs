//! The difference between two JSON values, field by field.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Map, Value};

use super::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FieldChange {
    /// Such as `spec.containers[*].env[GOCACHE].value`, where `*` means every container.
    pub field: String,
    /// Null if it was not set.
    pub before: Value,
    pub after: Value,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NamedChange {
    pub change: Change,
    pub name: String,
    /// Empty if it is added or removed, or if its content is not shown.
    pub fields: Vec<FieldChange>,
}

/// Where Kubernetes tells an empty value from none: in these maps, and in this field.
const STRING_MAPS: [&str; 6] = ["labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes", "options"];
const STORAGE_CLASS: &str = "storageClassName";

impl NamedChange {
    /// Nothing if the two are equal. Their content is left out.
    pub fn between<T: PartialEq>(name: String, before: Option<T>, after: Option<T>) -> Option<Self> {
        let change = match (before, after) {
            (before, after) if before == after => return None,
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Changed,
        };
        Some(Self { change, name, fields: Vec::new() })
    }
}

pub fn compare(before: &Value, after: &Value) -> Vec<FieldChange> {
    within("", "", before, after)
}

/// `key` is the last step of `path`. Without one, an object that comes or goes is one change.
pub fn within(path: &str, key: &str, before: &Value, after: &Value) -> Vec<FieldChange> {
    if before == after {
        return Vec::new();
    }
    let (no_items, no_fields) = (Vec::new(), Map::new());
    let items = |value| Value::as_array(value).or(Value::is_null(value).then_some(&no_items));
    let fields = |value| Value::as_object(value).or((Value::is_null(value) && !key.is_empty()).then_some(&no_fields));
    let inner = if let (Some(old), Some(new)) = (items(before), items(after)) {
        lists::compare(path, key, old, new)
    } else if let (Some(old), Some(new)) = (fields(before), fields(after)) {
        let names: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
        let field = |name: &String| if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
        Some(names.into_iter().flat_map(|name| within(&field(name), name, &before[name], &after[name])).collect())
    } else {
        None
    };
    // An empty list or object may well mean something else than none.
    let inner = inner.filter(|changes| !changes.is_empty() || !(before.is_null() || after.is_null()));
    inner.unwrap_or_else(|| vec![FieldChange { field: path.to_owned(), before: before.clone(), after: after.clone() }])
}

/// For the parts of a pod, where an empty string or list is the same as none.
pub fn drop_blanks(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_blanks),
        Value::Object(fields) => fields.retain(|key, value| {
            if !(value.is_object() && STRING_MAPS.contains(&key.as_str())) {
                drop_blanks(value);
            }
            key == STORAGE_CLASS || !(*value == "" || value.as_array().is_some_and(Vec::is_empty))
        }),
        _ => {}
    }
}

pub fn side_by_side<T>(
    mut before: BTreeMap<String, T>,
    mut after: BTreeMap<String, T>,
) -> impl Iterator<Item = (String, Option<T>, Option<T>)> {
    let names: BTreeSet<String> = before.keys().chain(after.keys()).cloned().collect();
    names.into_iter().map(move |name| {
        let sides = (before.remove(&name), after.remove(&name));
        (name, sides.0, sides.1)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields(before: Value, after: Value) -> Vec<String> {
        compare(&before, &after).into_iter().map(|change| change.field).collect()
    }

    #[test]
    fn order_matters_only_where_it_has_an_effect() {
        let (a, b) = (json!({"name": "A", "value": "1"}), json!({"name": "B", "value": "2"}));
        assert_eq!(fields(json!({"env": [a, b]}), json!({"env": [b, a]})), [""; 0]);
        assert_eq!(fields(json!({"queries": [a, b]}), json!({"queries": [b, a]})), [""; 0]);
        assert_eq!(fields(json!({"entries": [a, b]}), json!({"entries": [b, a]})), ["entries order"]);
        let b = json!({"name": "B", "value": "$(A)"});
        assert_eq!(fields(json!({"env": [a, b]}), json!({"env": [b, a]})), ["env[B] expands"]);
        assert_eq!(fields(json!({"args": ["a", "b"]}), json!({"args": ["b", "a"]})), ["args"]);
        assert_eq!(fields(json!({"repos": ["a", "b"]}), json!({"repos": ["b", "a"]})), [""; 0]);
    }

    #[test]
    fn empty_is_unset_only_in_a_pod() {
        let mut pod =
            json!({"args": [], "workingDir": "", "labels": {"a": ""}, "emptyDir": {}, "storageClassName": ""});
        assert_eq!(fields(pod.clone(), json!({})).len(), 5);
        drop_blanks(&mut pod);
        assert_eq!(fields(pod, json!({})), ["emptyDir", "labels.a", "storageClassName"]);
    }

    #[test]
    fn a_change_to_every_container_is_one_change() {
        let pod = |env: Value, image| json!({"containers": [{"env": env, "image": image}, {"env": env, "image": "x"}]});
        assert_eq!(
            fields(pod(json!(null), "old"), pod(json!([{"name": "A"}]), "new")),
            ["containers[*].env[A]", "containers[0].image"]
        );
    }

    #[test]
    fn an_item_is_compared_with_the_one_that_is_most_like_it() {
        let entry = |repo, timeout| json!({"repo": repo, "cluster": "edge", "timeout": timeout});
        assert_eq!(
            fields(json!([entry("a", 1), entry("b", 2)]), json!([{"repo": "new"}, entry("a", 1), entry("b", 3)])),
            ["[0]", "[2].timeout"]
        );
    }
}
