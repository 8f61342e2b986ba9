//! Which item of one list stands for which of another.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::fields::{self, FieldChange};

/// A pod's lists whose order means nothing, so that moving a preset to another file is not a change.
const BY_NAME: [&str; 5] = ["env", "volumes", "volumeMounts", "tolerations", "imagePullSecrets"];
/// Other lists whose order means nothing. In any list that is not named, it is taken to matter.
const SETS: &str = "additional_allowed_buckets additional_labels allowed_clusters allowed_repos allowed_teams \
    allowed_users apps contexts denied_repos events except excludedBranches excludedRepos findings github_orgs \
    github_users hidden_repos includedBranches labels missingLabels optional-contexts orgs policies queries repos \
    required-contexts required-if-present-contexts teams trusted_apps users";
/// An item that comes or goes is shown field by field if it is longer.
const MAX_ITEM_BYTES: usize = 160;
/// With more ways to pair the items that changed, they are shown as removed and added.
const MAX_CANDIDATES: usize = 2500;

/// Nothing if the lists can only be shown as a whole.
pub fn compare(path: &str, key: &str, before: &[Value], after: &[Value]) -> Option<Vec<FieldChange>> {
    let is_set = SETS.split(' ').any(|set| set == key);
    if !before.iter().chain(after).all(Value::is_object) {
        let members = |items: &[Value]| BTreeSet::from_iter(items.iter().map(Value::to_string));
        return (is_set && members(before) == members(after)).then(Vec::new);
    }
    Some(match key {
        _ if BY_NAME.contains(&key) => unordered(path, before, after),
        "containers" if before.len() == after.len() => containers(path, before, after),
        _ => aligned(path, is_set, before, after),
    })
}

fn unordered(path: &str, before: &[Value], after: &[Value]) -> Vec<FieldChange> {
    let (old, new, mut changes) = (by_name(before), by_name(after), Vec::new());
    for id in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let [before, after] = [&old, &new].map(|items| items.get(id).copied().unwrap_or(&Value::Null));
        changes.extend(fields::within(&format!("{path}[{}]", id.0), "", before, after));
    }
    // Kubernetes fills in `$(NAME)` only from the variables above it.
    for (name, _) in new.keys().filter(|id| old.get(id) == new.get(id)) {
        let [before, after] = [before, after].map(|items| Value::from(expanded(items, name)));
        if before != after && [&old, &new].iter().all(|items| mentions_only(&before, &after, items)) {
            changes.push(FieldChange { field: format!("{path}[{name}] expands"), before, after });
        }
    }
    changes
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

fn containers(path: &str, before: &[Value], after: &[Value]) -> Vec<FieldChange> {
    let each = Vec::from_iter(before.iter().zip(after).map(|(before, after)| fields::compare(before, after)));
    let mut changes = Vec::new();
    for (index, own) in each.iter().enumerate() {
        for change in own {
            // What a preset does, it does to every container, however many a job has.
            let is_shared = each.iter().all(|other| other.contains(change));
            if !is_shared || index == 0 {
                let item = if is_shared { "*".to_owned() } else { index.to_string() };
                changes.push(FieldChange { field: format!("{path}[{item}].{}", change.field), ..change.clone() });
            }
        }
    }
    changes
}

fn aligned(path: &str, is_set: bool, before: &[Value], after: &[Value]) -> Vec<FieldChange> {
    let label = |items: &[Value], index: usize| items[index]["name"].as_str().map_or(index.to_string(), str::to_owned);
    let item = |label: String, old: &Value, new: &Value| {
        let is_long = old != new && old.to_string().len() + new.to_string().len() > MAX_ITEM_BYTES;
        fields::within(&format!("{path}[{label}]"), if is_long { "item" } else { "" }, old, new)
    };
    let origins = origins(before, after);
    let kept = BTreeSet::from_iter(origins.iter().flatten());
    let removed = (0..before.len()).filter(|index| !kept.contains(index));
    let mut changes =
        Vec::from_iter(removed.flat_map(|index| item(label(before, index), &before[index], &Value::Null)));
    for (index, origin) in origins.iter().enumerate() {
        changes.extend(item(label(after, index), origin.map_or(&Value::Null, |it| &before[it]), &after[index]));
    }
    if !is_set && !origins.iter().flatten().is_sorted() {
        let after = origins.iter().flatten().map(|index| label(before, *index)).collect();
        let before = kept.into_iter().map(|index| label(before, *index)).collect();
        changes.push(FieldChange { field: format!("{path} order"), before, after });
    }
    changes
}

/// For each item of `after`, the one of `before` that equals it, or has its name, or has most in common with it.
fn origins(before: &[Value], after: &[Value]) -> Vec<Option<usize>> {
    let (mut origins, mut left) = (vec![None; after.len()], BTreeSet::from_iter(0..before.len()));
    let identities: [fn(&Value) -> Option<&Value>; 2] = [|item| Some(item), |item| item.get("name")];
    for identity in identities {
        let mut waiting: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
        left.iter().for_each(|&index| waiting.entry(identity(&before[index])).or_default().push_back(index));
        waiting.remove(&None);
        for (origin, item) in origins.iter_mut().zip(after).filter(|(origin, _)| origin.is_none()) {
            *origin = waiting.get_mut(&identity(item)).and_then(VecDeque::pop_front).filter(|it| left.remove(it));
        }
    }
    let open = Vec::from_iter((0..after.len()).filter(|&it| origins[it].is_none() && after[it].get("name").is_none()));
    if open.len() * left.len() <= MAX_CANDIDATES {
        let pairs = open.iter().flat_map(|&new| left.iter().map(move |&old| (old, new)));
        let scored = pairs.map(|(old, new)| (Reverse(in_common(&before[old], &after[new])), old, new));
        for (Reverse(score), old, new) in BTreeSet::from_iter(scored) {
            if score > 0 && origins[new].is_none() && left.remove(&old) {
                origins[new] = Some(old);
            }
        }
    }
    origins
}

fn in_common(a: &Value, b: &Value) -> usize {
    match (a, b) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().map(|(key, value)| in_common(value, &b[key])).sum(),
        (Value::Array(ours), Value::Array(theirs)) => ours.iter().filter(|item| theirs.contains(item)).count(),
        _ => usize::from(a == b),
    }
}
