//! The maps near a misplaced key that have such a field, as fixes that move it there.

use crate::base::fix::Fix;
use crate::project::model::shape::{Layout, Shape};
use crate::syntax::yaml::{Place, Step, UnknownField};

/// How many fields below its place a key's home is looked for.
pub const MOST_LEVELS: usize = 3;
const MOST_CHOICES: usize = 4;

struct Home {
    map: Place,
    /// A field of that map, which may have to be added.
    under: Option<&'static str>,
    title: String,
}

/// One move is certain if it is the only one.
pub fn moves(shape: &'static Shape, field: &UnknownField) -> Vec<Fix> {
    let (Some(holder), Some(layout)) = (field.at.holder(), shape.at(&field.parent)) else { return Vec::new() };
    let mut homes = above(shape, field, &holder);
    below(layout, &holder, &field.name, "", MOST_LEVELS, &mut homes);
    if homes.is_empty() {
        let missing =
            layout.fields().filter(|(key, inner)| !holder.get(key).has_value() && inner.field(&field.name).is_some());
        homes.extend(missing.map(|(key, _)| Home {
            map: holder.clone(),
            under: Some(key),
            title: format!("Move it under `{key}`"),
        }));
    }
    let is_certain = homes.len() == 1;
    let fixes =
        homes.into_iter().take(MOST_CHOICES).filter_map(|home| field.at.moved_to(&home.map, home.under, home.title));
    fixes.map(|fix| fix.certain_if(is_certain)).collect()
}

fn above(shape: &Shape, field: &UnknownField, holder: &Place) -> Vec<Home> {
    let outer = std::iter::successors(holder.holder(), Place::holder);
    let home = |(map, depth): (Place, usize)| {
        shape.at(&field.parent[..depth])?.field(&field.name)?;
        let Step::Key(neighbour) = &field.parent[depth] else { return None };
        Some(Home { map, under: None, title: format!("Move it next to `{neighbour}`") })
    };
    outer.zip((0..field.parent.len()).rev()).filter_map(home).collect()
}

/// Only the maps that are written.
fn below(layout: Layout<'_>, map: &Place, name: &str, path: &str, levels: usize, homes: &mut Vec<Home>) {
    for (key, value) in map.entries().filter(|_| levels > 0) {
        let Some(inner) = layout.field(key) else { continue };
        let items = value.items().enumerate().map(|(index, item)| (format!("{path}{key}[{index}]"), item));
        let inner = inner.items().unwrap_or(inner);
        for (path, map) in items.chain([(format!("{path}{key}"), value.clone())]).filter(|(_, it)| it.is_map()) {
            if inner.field(name).is_some() {
                homes.push(Home { map: map.clone(), under: None, title: format!("Move it under `{path}`") });
            }
            below(inner, &map, name, &format!("{path}."), levels - 1, homes);
        }
    }
}
