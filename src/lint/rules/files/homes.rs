//! The maps near a misplaced key that take such a key, as fixes that move it there.

use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::base::fix::Fix;
use crate::base::source::Span;
use crate::lint::rules::annotations::grammar::Grammar;
use crate::project::model::shape::{Layout, Shape};
use crate::syntax::yaml::{Place, Step, UnknownField};

/// How many fields below its place a key's home is looked for.
const MOST_LEVELS: usize = 3;
const MOST_CHOICES: usize = 4;

struct Home {
    map: Place,
    /// A field of that map, which may have to be added.
    under: Option<&'static str>,
    title: String,
}

/// By a field's name in lower case: how many fields down the nearest map that has it is, and the path to that map.
type FieldsBelow = FxHashMap<String, (usize, String)>;

/// Where below `layout` a field of this name belongs, whether or not that map is written.
pub fn deeper(layout: Layout<'static>, name: &str) -> Option<(usize, String)> {
    static KNOWN: LazyLock<Mutex<FxHashMap<usize, FieldsBelow>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let fields = known.entry(layout.identity()).or_insert_with(|| {
        let mut fields = FieldsBelow::default();
        list_fields_below(layout, "", 1, &mut fields);
        fields
    });
    fields.get(&name.to_ascii_lowercase()).cloned()
}

fn list_fields_below(layout: Layout<'_>, path: &str, level: usize, found: &mut FieldsBelow) {
    let (usual, rare): (Vec<_>, Vec<_>) =
        layout.fields().partition(|(key, _)| matches!(*key, "spec" | "containers" | "decoration_config"));
    // The usual containers come before the rare ones that repeat their fields.
    for (key, inner) in usual.into_iter().chain(rare) {
        let (path, inner) = inner.items().map_or((format!("{path}{key}"), inner), |it| (format!("{path}{key}[]"), it));
        for name in inner.fields().map(|(name, _)| name.to_ascii_lowercase()) {
            if found.get(&name).is_none_or(|(nearest, _)| level < *nearest) {
                found.insert(name, (level, path.clone()));
            }
        }
        if level < MOST_LEVELS {
            list_fields_below(inner, &format!("{path}."), level + 1, found);
        }
    }
}

/// One move is certain if it is the only one.
pub fn moves(shape: &'static Shape, field: &UnknownField) -> Vec<Fix> {
    let (Some(holder), Some(layout)) = (field.at.holder(), shape.at(&field.parent)) else { return Vec::new() };
    let outer = above(shape, &field.parent, &field.name, &holder, usize::MAX);
    // What a pod takes, its container may take too.
    let (top, top_layout) =
        outer.as_ref().map_or((holder.clone(), layout), |(home, layout)| (home.map.clone(), *layout));
    let mut homes = Vec::from_iter(outer.map(|(home, _)| home));
    below(top_layout, &top, &field.name, "", MOST_LEVELS, &mut homes);
    if homes.is_empty() {
        let is_home =
            |&(key, inner): &(&str, Layout<'_>)| !holder.get(key).has_value() && takes(key, inner, &field.name);
        let home = |(key, _)| Home { map: holder.clone(), under: Some(key), title: format!("Move it under `{key}`") };
        homes.extend(layout.fields().filter(is_home).map(home));
    }
    let is_certain = homes.len() == 1;
    let fixes =
        homes.into_iter().take(MOST_CHOICES).filter_map(|home| field.at.moved_to(&home.map, home.under, home.title));
    fixes.map(|fix| fix.certain_if(is_certain)).collect()
}

/// For the value at `span`, if it may be a field that was indented into a map of any keys: `decorate` under `labels`.
pub fn out_of_free_map(shape: &Shape, root: &Place, span: &Span) -> Option<Fix> {
    let mut way = Vec::from_iter(root.way_to(span));
    let (Some(name), entry) = way.pop()? else { return None };
    let path = Vec::from_iter(way.iter().map(|(key, _)| key.map_or(Step::Item, |key| Step::Key(key.to_owned()))));
    shape.at(&path)?.values()?;
    let (home, _) = above(shape, &path, name, &entry.holder()?, 1)?;
    entry.moved_to(&home.map, None, home.title)
}

/// Whether the map under `key` has a field of this name, or is where such a key has its meaning.
fn takes(key: &str, layout: Layout<'_>, name: &str) -> bool {
    match key {
        "annotations" => Grammar::of(name).is_some(),
        "labels" => name.starts_with("preset-"),
        "requests" | "limits" => matches!(name, "cpu" | "memory" | "ephemeral-storage"),
        _ => layout.field(name).is_some(),
    }
}

/// The nearest. `path` leads to `holder`.
fn above<'a>(shape: &'a Shape, path: &[Step], name: &str, holder: &Place, levels: usize) -> Option<(Home, Layout<'a>)> {
    let outer = std::iter::successors(holder.holder(), Place::holder);
    outer.zip((0..path.len()).rev()).take(levels).find_map(|(map, depth)| {
        let layout = shape.at(&path[..depth]).filter(|layout| layout.field(name).is_some())?;
        let Step::Key(neighbour) = &path[depth] else { return None };
        Some((Home { map, under: None, title: format!("Move it next to `{neighbour}`") }, layout))
    })
}

/// Only the maps that are written.
fn below(layout: Layout<'_>, map: &Place, name: &str, path: &str, levels: usize, homes: &mut Vec<Home>) {
    for (key, value) in map.entries().filter(|_| levels > 0) {
        let Some(inner) = layout.field(key) else { continue };
        let items = value.items().enumerate().map(|(index, item)| (format!("{path}{key}[{index}]"), item));
        let inner = inner.items().unwrap_or(inner);
        for (path, map) in items.chain([(format!("{path}{key}"), value.clone())]).filter(|(_, it)| it.is_map()) {
            // Of `requests` and `limits`, it is the one that lacks the key.
            let is_settled = inner.values().is_some() && map.entry(name).exists();
            if takes(key, inner, name) && !is_settled {
                homes.push(Home { map: map.clone(), under: None, title: format!("Move it under `{path}`") });
            }
            below(inner, &map, name, &format!("{path}."), levels - 1, homes);
        }
    }
}
