//! Which plugins each repository gains or loses, and how their settings for it change.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::fields::{self, FieldChange};
use crate::analysis::effective::fill_repo;
use crate::base::sorting::Sort;
use crate::project::load::repository::org_of;
use crate::project::model::Plugins;
use crate::project::resolve::Project;

/// The sections in which a repository gets the first entry that names it, or else the first that names its org.
const BY_REPO: [&str; 4] = ["approve", "lgtm", "triggers", "welcome"];

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PluginChange {
    /// `ORG/*` means all other repositories of the org.
    pub repos: Vec<String>,
    /// External plugins are among them, as `NAME (external)`.
    pub turned_off: Vec<String>,
    pub turned_on: Vec<String>,
    /// Of `approve`, `lgtm`, `triggers` and `welcome`.
    pub fields: Vec<FieldChange>,
}

/// Takes the sections that it compares out of each plugin config. What turns a plugin off comes first.
pub fn compare(before: (&Project, &mut Value), after: (&Project, &mut Value)) -> Vec<PluginChange> {
    let [old, new] = [before, after].map(|(project, config)| Scopes::new(project, config));
    let mut repos_by_change: FxHashMap<_, Vec<String>> = FxHashMap::default();
    for scope in BTreeSet::from_iter(old.named().chain(new.named())) {
        let (had, has) = (old.enabled(&scope), new.enabled(&scope));
        let fields = fields::compare(&old.settings(&scope), &new.settings(&scope));
        if had != has || !fields.is_empty() {
            let name = if scope.contains('/') { scope } else { scope + "/*" };
            repos_by_change.entry((&had - &has, &has - &had, fields)).or_default().push(name);
        }
    }
    let changes = repos_by_change.into_iter().map(|((off, on, fields), repos)| PluginChange {
        repos,
        turned_off: Vec::from_iter(off),
        turned_on: Vec::from_iter(on),
        fields,
    });
    let mut changes: Vec<PluginChange> = changes.collect();
    changes.sort_with(|a, b| (a.turned_off.is_empty(), &a.repos).cmp(&(b.turned_off.is_empty(), &b.repos)));
    changes
}

/// A scope is an org or a repository.
struct Scopes<'a> {
    plugins: Option<&'a Plugins>,
    /// For each of `BY_REPO`.
    entries: [BTreeMap<String, Value>; BY_REPO.len()],
}

impl<'a> Scopes<'a> {
    fn new(project: &'a Project, config: &mut Value) -> Self {
        let entries = BY_REPO.map(|section| {
            let (mut listed, mut by_scope) = (config[section].take(), BTreeMap::new());
            for entry in listed.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                let scopes = entry.remove("repos").unwrap_or_default();
                for scope in scopes.as_array().into_iter().flatten().filter_map(Value::as_str) {
                    by_scope.entry(scope.to_owned()).or_insert_with(|| entry.clone().into());
                }
            }
            by_scope
        });
        Self { plugins: project.plugins.as_deref(), entries }
    }

    fn named(&self) -> impl Iterator<Item = String> {
        let listed = self.plugins.into_iter().flat_map(|plugins| &plugins.plugins.0);
        let enabling = listed.flat_map(|(scope, entry)| {
            entry.excluded_repos.iter().map(move |name| format!("{scope}/{name}")).chain([scope.clone()])
        });
        let external = self.plugins.into_iter().flat_map(|plugins| plugins.external_plugins.keys());
        enabling.chain(external.chain(self.entries.iter().flat_map(BTreeMap::keys)).cloned())
    }

    fn enabled(&self, scope: &str) -> BTreeSet<String> {
        let Some(Plugins { plugins, external_plugins, .. }) = self.plugins else { return BTreeSet::new() };
        let entries = plugins.inherited_org(scope).into_iter().chain([scope]).filter_map(|key| plugins.0.get(key));
        let external = [org_of(scope), scope].into_iter().filter_map(|key| external_plugins.get(key)).flatten();
        let external = external.map(|plugin| format!("{} (external)", plugin.name));
        entries.flat_map(|entry| entry.plugins.clone()).chain(external).collect()
    }

    fn settings(&self, scope: &str) -> Value {
        let entry = |entries: &BTreeMap<String, Value>| {
            entries.get(scope).or(entries.get(org_of(scope))).cloned().unwrap_or(Value::Object(Default::default()))
        };
        let mut settings = BY_REPO.into_iter().zip(self.entries.iter().map(entry)).collect();
        fill_repo(&mut settings);
        settings
    }
}
