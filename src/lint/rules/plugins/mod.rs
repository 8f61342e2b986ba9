//! `plugins.yaml`, and its agreement with Tide and the jobs.

pub mod boards;
pub mod companions;
pub mod enabled;
pub mod events;
pub mod milestones;
pub mod scopes;
pub mod settings;
pub mod tide_labels;
pub mod updater;

use std::collections::BTreeSet;

use crate::lint::Context;
use crate::project::load::repository::org_of;
use crate::project::model::Plugins;
use crate::syntax::yaml::Place;

/// The entry of `plugins` for an org or a repository.
fn entry_at(cx: &Context<'_>, scope: &str) -> Place {
    cx.find_in_plugins(|root| root.get("plugins").entry(scope))
}

/// The list of plugins of an org or a repository, in either form.
fn list_at(cx: &Context<'_>, scope: &str) -> Place {
    let entry = entry_at(cx, scope);
    if entry.is_list() { entry } else { entry.get("plugins") }
}

/// Each org and repository that `plugins` treats in a way of its own. An org represents its other repositories.
fn named_scopes(config: &Plugins) -> BTreeSet<String> {
    let orgs = config.plugins.0.iter().filter(|(scope, _)| !scope.contains('/'));
    let excluded = orgs.flat_map(|(org, entry)| entry.excluded_repos.iter().map(move |repo| format!("{org}/{repo}")));
    config.plugins.0.keys().cloned().chain(excluded).collect()
}

/// Leaves out the repositories whose org is among them.
fn widest<'a>(scopes: &[&'a str]) -> Vec<&'a str> {
    let orgs: BTreeSet<&str> = scopes.iter().copied().filter(|scope| !scope.contains('/')).collect();
    scopes.iter().copied().filter(|scope| orgs.contains(scope) || !orgs.contains(org_of(scope))).collect()
}
