//! What the API server refuses under Shipwright's CRDs.

use rustc_hash::FxHashMap;

use super::shapes::{BUILD, BUILD_RUN, Field, STRATEGY, Shape};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::words::{closest, quoted};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Listed, Object};
use crate::project::model::shipwright::Version;
use crate::syntax::kube::names;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_BUILD_OBJECT, &UNKNOWN_BUILD_FIELD], checks: &[Check::Project(check)] };

static INVALID_BUILD_OBJECT: Rule = Rule {
    name: "invalid-build-object",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The API server refuses a Build, a BuildRun or a strategy under Shipwright's CRD. A required field \
        is missing, such as `source.type` or a parameter's `description`, a value has the wrong type, a step or a \
        platform is listed twice, or the object's name is not valid.",
};

static UNKNOWN_BUILD_FIELD: Rule = Rule {
    name: "unknown-build-field",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A Build, a BuildRun or a strategy has a field that its API version does not. kubectl refuses the \
        object, and other clients have the field dropped. It is a warning because a newer Shipwright may have it.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    check_kind(&objects.builds, BUILD, |build| build.version, out);
    check_kind(&objects.build_runs, BUILD_RUN, |run| run.version, out);
    for strategies in [&objects.strategies, &objects.cluster_strategies] {
        check_kind(strategies, STRATEGY, |strategy| strategy.version, out);
    }
}

fn check_kind<T>(listed: &Listed<T>, shape: Shape, version: fn(&T) -> Version, out: &mut Findings) {
    for object in listed.iter() {
        let is_in_a_copy = |path: &str| listed.copies(object).any(|copy| exactly(&copy.at, path).has_value());
        let mut walk = Walk { version: version(object), is_in_a_copy: &is_in_a_copy, out };
        walk.name(object);
        walk.value(&object.at, shape, "");
    }
}

/// Like [`Place::path`], but the API server minds the case.
fn exactly(root: &Place, path: &str) -> Place {
    path.split('.').fold(root.clone(), |at, step| step.parse().map_or_else(|_| at.entry(step), |index| at.item(index)))
}

fn below(path: &str, step: impl std::fmt::Display) -> String {
    if path.is_empty() { step.to_string() } else { format!("{path}.{step}") }
}

struct Walk<'a> {
    version: Version,
    /// An object that is given twice may be a base and a patch, and needs a field in only one.
    is_in_a_copy: &'a dyn Fn(&str) -> bool,
    out: &'a mut Findings,
}

impl Walk<'_> {
    fn refuse(&mut self, at: impl Into<Span>, problem: &str) -> &mut Finding {
        self.out.add(&INVALID_BUILD_OBJECT, at, format!("{problem}, so the API server refuses this object"))
    }

    fn name<T>(&mut self, object: &Object<T>) {
        if object.name().is_empty() {
            self.refuse(object.at.get("metadata"), "`metadata.name` is missing").help("add it");
        } else if let (Err(why), "") = (names::dns_subdomain(object.name()), object.meta.generate_name.as_str()) {
            self.refuse(object.name_at(), &format!("the name is not valid: {why}")).help("choose another name");
        }
    }

    fn value(&mut self, at: &Place, shape: Shape, path: &str) {
        let (wanted, fits) = match shape {
            _ if at.is_null() => return,
            Shape::Unchecked => return,
            Shape::Text => ("a string".to_owned(), at.as_str().is_some()),
            Shape::Flag => ("`true` or `false`".to_owned(), at.to_json().is_boolean()),
            Shape::Integer => ("a whole number".to_owned(), at.to_json().as_f64().is_some_and(|it| it.fract() == 0.0)),
            Shape::Choice(all) => (format!("one of {}", quoted(all)), at.as_str().is_some_and(|it| all.contains(&it))),
            Shape::List(_) | Shape::UniqueList(..) => ("a list".to_owned(), at.is_list()),
            Shape::NonEmptyList(_) => ("a list that is not empty".to_owned(), at.items().next().is_some()),
            Shape::TextMap | Shape::Map(_) | Shape::Open(_) => ("a map".to_owned(), at.is_map()),
        };
        if !fits {
            let finding = self.refuse(at, &format!("`{path}` must be {wanted}"));
            if let (Shape::Text, Some(_)) = (shape, at.text()) {
                finding.help("put it in quotes");
            }
            return;
        }
        match shape {
            Shape::TextMap => at.entries().for_each(|(key, value)| self.value(&value, Shape::Text, &below(path, key))),
            Shape::List(item) | Shape::NonEmptyList(item) => self.items(at, *item, path),
            Shape::UniqueList(item, keys) => {
                self.items(at, *item, path);
                self.unique(at, keys, path);
            }
            Shape::Map(fields) => self.fields(at, fields, false, path),
            Shape::Open(fields) => self.fields(at, fields, true, path),
            _ => {}
        }
    }

    fn items(&mut self, list: &Place, shape: Shape, path: &str) {
        list.items().enumerate().for_each(|(index, item)| self.value(&item, shape, &below(path, index)));
    }

    fn unique(&mut self, list: &Place, keys: &[&str], path: &str) {
        let mut seen = FxHashMap::default();
        for item in list.items() {
            let values: Option<Vec<_>> = keys.iter().map(|key| item.entry(key).as_str().map(str::to_owned)).collect();
            let Some(id) = values.map(|values| values.join("/")) else { continue };
            if let Some(first) = seen.insert(id.clone(), item.clone()) {
                self.refuse(&item, &format!("`{path}` has `{id}` twice")).label(first, "first here");
            }
        }
    }

    fn fields(&mut self, map: &Place, all: &[Field], is_open: bool, path: &str) {
        let version = self.version;
        let fields = || all.iter().filter(|field| field.only_in.is_none_or(|only| only == version));
        let is_missing = |name| !map.entry(name).has_value() && !(self.is_in_a_copy)(&below(path, name));
        let mut missing: Vec<&str> = fields().filter(|it| it.is_required).map(|it| it.name).collect();
        missing.retain(|name| is_missing(*name));
        for (key, at) in map.entries() {
            if let Some(field) = fields().find(|field| field.name == key) {
                self.value(&at, field.shape, &below(path, key));
            } else if let Some(meant) = closest(key, missing.iter().copied()) {
                missing.retain(|name| *name != meant);
                self.refuse(at.key_span(), &format!("`{}` is missing", below(path, meant))).suggest(key, [meant]);
            } else if !is_open {
                let version = if version == Version::Alpha { "v1alpha1" } else { "v1beta1" };
                let message = format!("{version} has no field `{}`, so it is refused or dropped", below(path, key));
                let unset = || fields().map(|field| field.name).filter(|name| !map.entry(name).exists());
                self.out
                    .add(&UNKNOWN_BUILD_FIELD, at.key_span(), message)
                    .help(format!("the fields here are {}", quoted(fields().map(|field| field.name))))
                    .suggest(key, unset());
            }
        }
        for name in missing {
            self.refuse(map, &format!("`{}` is missing", below(path, name))).about(name).help("add it");
        }
    }
}
