//! One job from its layers: defaults, mixins, the entry itself, and their parts for one type of job.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::files::{Template, expect_map};
use super::fill::{Filler, JOB, Scope};
use super::node::{Node, Value};
use super::{Result, fault, fault_with_help, unknown};
use crate::project::model::JobKind;
use crate::syntax::yaml::Place;

pub const KINDS: [JobKind; 3] = [JobKind::Presubmit, JobKind::Postsubmit, JobKind::Periodic];

/// Keys of a layer that do not go into the job as they are.
const OWN_KEYS: [&str; 12] = [
    "name",
    "when",
    "use",
    "presubmit",
    "postsubmit",
    "periodic",
    "types",
    "repo",
    "vars",
    "matrix",
    "exclude",
    "include",
];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Defaults,
    Entry,
    Mixin,
    /// Under `presubmit`, `postsubmit` or `periodic`.
    Part {
        of_mixin: bool,
    },
}

impl Role {
    fn allows(self, key: &str) -> bool {
        match key {
            "vars" | "matrix" | "exclude" | "include" => self == Self::Entry,
            "types" | "repo" => matches!(self, Self::Entry | Self::Defaults),
            "use" => !matches!(self, Self::Mixin | Self::Part { of_mixin: true }),
            "presubmit" | "postsubmit" | "periodic" => !matches!(self, Self::Part { .. }),
            _ => true,
        }
    }
}

pub struct Layers<'l> {
    template: &'l Template,
    kind: JobKind,
    /// The weakest first.
    found: Vec<Place>,
}

impl<'l> Layers<'l> {
    /// None if the entry's `when` does not hold.
    pub fn job(
        template: &'l Template,
        entry: &Place,
        kind: JobKind,
        repo: &str,
        filler: &mut Filler,
        scope: &Scope,
    ) -> Result<Option<Node>> {
        let about = |key: &str, text: &str| (key.to_owned(), Node::new(Value::Text(text.into()), entry));
        let with_job = |about: &[(String, Node)]| {
            [&scope[..], &[(JOB.to_owned(), Arc::new(Node::new(Value::Map(about.to_vec()), entry)))]].concat()
        };
        let known = [about("type", kind.as_str()), about("repo", repo)];
        let scope = with_job(&known);
        if !filler.holds(entry, &scope)? {
            return Ok(None);
        }
        let mut layers = Self { template, kind, found: Vec::new() };
        template.parts("defaults").try_for_each(|defaults| layers.add(defaults, Role::Defaults, filler, &scope))?;
        layers.add(entry.clone(), Role::Entry, filler, &scope)?;

        let name_at = layers.found.iter().map(|layer| layer.entry("name")).rfind(Place::has_value);
        let name_at = name_at.ok_or_else(|| fault(entry, "this job has no `name`"))?;
        let name = filler.fill_as_text(&name_at, &scope, "the name")?;
        let scope = with_job(&[&known[..], &[about("name", &name)]].concat());
        let mut job = Node::default();
        for layer in &layers.found {
            job = merge(job, filler.fill_map(layer, &scope, &OWN_KEYS)?, "");
        }
        let named = Value::Map(vec![("name".to_owned(), Node::new(Value::Text(name), &name_at))]);
        Ok(Some(without_nulls(merge(job, Node::new(named, entry), ""))))
    }

    fn add(&mut self, layer: Place, role: Role, filler: &mut Filler, scope: &Scope) -> Result<()> {
        expect_map(&layer, "a job, or a part of one,")?;
        if let Some((key, value)) = layer.entries().find(|(key, _)| !role.allows(key)) {
            return Err(fault_with_help(
                value.key_span(),
                format!("`{key}` has no meaning here"),
                "put it on the job itself",
            ));
        }
        if !layer.has_value() || !filler.holds(&layer, scope)? {
            return Ok(());
        }
        let uses = layer.entry("use");
        let names = if uses.exists() { filler.fill(&uses, scope)?.into_items() } else { Vec::new() };
        for name in names.iter().filter(|name| name.text() != Some("")) {
            self.add(self.mixin(name)?, Role::Mixin, filler, scope)?;
        }
        let part = layer.entry(self.kind.as_str());
        self.found.push(layer);
        if part.exists() { self.add(part, Role::Part { of_mixin: role == Role::Mixin }, filler, scope) } else { Ok(()) }
    }

    fn mixin(&self, name: &Node) -> Result<Place> {
        let text = name.text().ok_or_else(|| fault(&name.at, "`use` takes the names of mixins"))?;
        let tables: Vec<_> = self.template.parts("mixins").collect();
        tables.iter().map(|mixins| mixins.entry(text)).rfind(Place::exists).ok_or_else(|| {
            let known: Vec<_> = tables.iter().flat_map(Place::entries).map(|(name, _)| name).collect();
            unknown(&name.at, format!("there is no mixin `{text}`"), text, "mixins", &known)
        })
    }
}

/// `over` on top of `under`, both the value of `key`. In a map, the keys of `over` come first.
fn merge(under: Node, over: Node, key: &str) -> Node {
    let value = match (under.value, over.value) {
        (Value::Map(inherited), Value::Map(own)) => Value::Map(merge_maps(inherited, own)),
        (Value::List(inherited), Value::List(own)) if !own.is_empty() => Value::List(match key {
            "containers" | "initContainers" => merge_lists(inherited, own, "name", true),
            "env" | "volumes" => merge_lists(inherited, own, "name", false),
            "volumeMounts" => merge_lists(inherited, own, "mountPath", false),
            _ => own,
        }),
        (_, own) => own,
    };
    Node { value, ..over }
}

fn merge_maps(inherited: Vec<(String, Node)>, mut own: Vec<(String, Node)>) -> Vec<(String, Node)> {
    let positions: FxHashMap<_, _> =
        own.iter().enumerate().map(|(position, (key, _))| (key.clone(), position)).collect();
    for (key, under) in inherited {
        match positions.get(&key) {
            Some(&position) => own[position].1 = merge(under, std::mem::take(&mut own[position].1), &key),
            None => own.push((key, under)),
        }
    }
    own
}

/// An item takes the place of the inherited one with its `id`, or else follows them.
/// Containers are merged instead, and pair off by position where one of the two has no name.
fn merge_lists(mut items: Vec<Node>, own: Vec<Node>, id: &str, are_containers: bool) -> Vec<Node> {
    let id_of = |item: &Node| item.get(id).and_then(Node::text).map(str::to_owned);
    let ids: Vec<_> = items.iter().map(id_of).collect();
    let positions: FxHashMap<_, _> =
        ids.iter().enumerate().filter_map(|(position, id)| Some((id.as_ref()?, position))).collect();
    for (position, item) in own.into_iter().enumerate() {
        let id = id_of(&item);
        let pairs_off = are_containers && ids.get(position).is_some_and(|other| other.is_none() || id.is_none());
        match id.and_then(|id| positions.get(&id).copied()).or(pairs_off.then_some(position)) {
            Some(twin) if are_containers => items[twin] = merge(std::mem::take(&mut items[twin]), item, ""),
            Some(twin) => items[twin] = item,
            None => items.push(item),
        }
    }
    items
}

pub fn without_nulls(node: Node) -> Node {
    let value = match node.value {
        Value::List(items) => {
            Value::List(items.into_iter().filter(|item| !item.is_null()).map(without_nulls).collect())
        }
        Value::Map(entries) => {
            let set = entries.into_iter().filter(|(_, value)| !value.is_null());
            Value::Map(set.map(|(key, value)| (key, without_nulls(value))).collect())
        }
        scalar => scalar,
    };
    Node { value, ..node }
}
