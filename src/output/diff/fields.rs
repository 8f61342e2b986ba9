//! The difference between two JSON values, field by field.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct FieldChange {
    /// Such as `spec.containers[*].env[GOCACHE].value`, where `*` means every container.
    pub field: String,
    /// Null if it was not set.
    pub before: Value,
    pub after: Value,
}

/// Lists whose order means nothing, so that moving a preset to another file is not a change.
const UNORDERED: [&str; 5] = ["env", "volumes", "volumeMounts", "tolerations", "imagePullSecrets"];
/// Maps in which an empty value differs from none.
const STRING_MAPS: [&str; 3] = ["labels", "annotations", "nodeSelector"];

pub fn compare(before: &Value, after: &Value) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    walk("", "", before, after, &mut changes);
    changes
}

fn walk(path: &str, key: &str, before: &Value, after: &Value, changes: &mut Vec<FieldChange>) {
    if before == after || (is_blank(before) && is_blank(after)) {
        return;
    }
    let (no_items, no_fields) = (Vec::new(), Map::new());
    let items = |value| Value::as_array(value).or(Value::is_null(value).then_some(&no_items));
    let fields = |value| Value::as_object(value).or(Value::is_null(value).then_some(&no_fields));
    if let (Some(before), Some(after)) = (items(before), items(after)) {
        if UNORDERED.contains(&key) {
            return unordered(path, before, after, changes);
        }
        if before.len() == after.len() && before.iter().all(Value::is_object) {
            return pairwise(path, key, before, after, changes);
        }
    } else if let (Some(old), Some(new)) = (fields(before), fields(after))
        && (before.is_object() && after.is_object() || !(key.is_empty() || old.is_empty() && new.is_empty()))
    {
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let field = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            let (before, after) = (&before[name], &after[name]);
            if !STRING_MAPS.contains(&key) {
                walk(&field, name, before, after, changes);
            } else if before != after {
                changes.push(FieldChange { field, before: before.clone(), after: after.clone() });
            }
        }
        return;
    }
    changes.push(FieldChange { field: path.to_owned(), before: before.clone(), after: after.clone() });
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn unordered(path: &str, before: &[Value], after: &[Value], changes: &mut Vec<FieldChange>) {
    let (old, new) = (by_name(before), by_name(after));
    for id in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [&old, &new].map(|items| items.get(id).copied().unwrap_or(&Value::Null));
        walk(&format!("{path}[{}]", id.0), "", before, after, changes);
    }
    // Kubernetes fills in `$(NAME)` only from the variables above it.
    for (name, _) in new.keys().filter(|id| old.get(id) == new.get(id)) {
        let [before, after] = [before, after].map(|items| Value::from(expanded(items, name)));
        if before != after && [&old, &new].iter().all(|items| mentions_only(&before, &after, items)) {
            changes.push(FieldChange { field: format!("{path}[{name}] expands"), before, after });
        }
    }
}

/// Whether the variables in question are on this side at all; if not, their coming or going is the change.
fn mentions_only(before: &Value, after: &Value, items: &BTreeMap<(&str, usize), &Value>) -> bool {
    let names = [before, after].into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    names.into_iter().all(|name| items.contains_key(&(name, 0)))
}

fn expanded<'a>(variables: &'a [Value], name: &str) -> Vec<&'a str> {
    let Some(position) = variables.iter().position(|variable| variable["name"] == name) else { return Vec::new() };
    let Some(text) = variables[position]["value"].as_str().filter(|text| text.contains("$(")) else {
        return Vec::new();
    };
    let above: BTreeSet<&str> = variables[..position].iter().filter_map(|variable| variable["name"].as_str()).collect();
    above.into_iter().filter(|name| text.contains(&format!("$({name})"))).collect()
}

/// Each item under its name, or a toleration's key, and a count that tells items with the same name apart.
fn by_name(items: &[Value]) -> BTreeMap<(&str, usize), &Value> {
    let mut named = BTreeMap::new();
    for item in items {
        let name = item["name"].as_str().or(item["key"].as_str()).unwrap_or("");
        let same_name = named.range((name, 0)..(name, usize::MAX)).count();
        named.insert((name, same_name), item);
    }
    named
}

fn pairwise(path: &str, key: &str, before: &[Value], after: &[Value], changes: &mut Vec<FieldChange>) {
    let each = before.iter().zip(after).map(|(before, after)| compare(before, after));
    let each: Vec<Vec<FieldChange>> = each.collect();
    for (index, own) in each.iter().enumerate() {
        for change in own {
            // What a preset does, it does to every container, however many a job has.
            let is_shared = key == "containers" && each.iter().all(|other| other.contains(change));
            if !is_shared || index == 0 {
                let item = if is_shared { "*".to_owned() } else { index.to_string() };
                changes.push(FieldChange { field: format!("{path}[{item}].{}", change.field), ..change.clone() });
            }
        }
    }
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
        let b = json!({"name": "B", "value": "$(A)"});
        assert_eq!(fields(json!({"env": [a, b]}), json!({"env": [b, a]})), ["env[B] expands"]);
        assert_eq!(fields(json!({"args": ["a", "b"]}), json!({"args": ["b", "a"]})), ["args"]);
    }

    #[test]
    fn empty_is_unset_except_where_it_means_something() {
        assert_eq!(fields(json!({"args": [], "workingDir": ""}), json!({})), [""; 0]);
        assert_eq!(fields(json!({"labels": {"a": ""}}), json!({})), ["labels.a"]);
        assert_eq!(fields(json!({"emptyDir": {}}), json!({})), ["emptyDir"]);
    }

    #[test]
    fn a_change_to_every_container_is_one_change() {
        let pod = |env: Value, image| json!({"containers": [{"env": env, "image": image}, {"env": env, "image": "x"}]});
        assert_eq!(
            fields(pod(json!(null), "old"), pod(json!([{"name": "A"}]), "new")),
            ["containers[*].env[A]", "containers[0].image"]
        );
    }
}
