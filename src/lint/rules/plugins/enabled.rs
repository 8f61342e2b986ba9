//! Which plugins are enabled where.

use super::{entry_at, list_at};
use crate::base::finding::Severity;
use crate::base::words::closest;
use crate::lint::rules::files::retired;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Plugins;
use crate::project::model::choices::{BUILT_IN_PLUGINS, EXTERNAL_PLUGINS};
use crate::project::model::plugins::{EnabledPlugins, OrgPlugins};

pub static FAMILY: Family = Family {
    rules: &[&UNKNOWN_PLUGIN, &DUPLICATE_PLUGIN, &CONFLICTING_PLUGINS, &INEFFECTIVE_PLUGIN_EXCLUSION],
    checks: &[Check::Project(built_in), Check::Project(external)],
};

static UNKNOWN_PLUGIN: Rule = Rule {
    name: "unknown-plugin",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Prow has no plugin with this name. A plugin that runs as a separate service, such as `needs-rebase`, \
        goes under `external_plugins`.",
};

static DUPLICATE_PLUGIN: Rule = Rule {
    name: "duplicate-plugin",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A plugin is enabled for a repository and also for its org, so it would get each event twice.",
};

static CONFLICTING_PLUGINS: Rule = Rule {
    name: "conflicting-plugins",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "`blunderbuss` and `rifle` are both enabled for a repository. Each of them picks reviewers.",
};

static INEFFECTIVE_PLUGIN_EXCLUSION: Rule = Rule {
    name: "ineffective-plugin-exclusion",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An entry of `excluded_repos` excludes nothing, so the plugins stay on. The list applies only under \
        an org, and takes repository names without the org, unlike Tide's.",
};

/// The plugins, unless one is misspelt: all that follows from its absence would be the same mistake again.
pub(super) fn settled<'a>(cx: &'a Context<'_>) -> Option<&'a Plugins> {
    let is_typo = |name: &String| {
        !BUILT_IN_PLUGINS.contains(&name.as_str()) && closest(name, BUILT_IN_PLUGINS.iter().copied()).is_some()
    };
    cx.known_plugins().filter(|config| !config.plugins.0.values().flat_map(|entry| &entry.plugins).any(is_typo))
}

fn built_in(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    for (scope, entry) in &config.plugins.0 {
        names(cx, scope, entry, out);
        against_org(cx, &config.plugins, scope, entry, out);
        exclusions(cx, scope, entry, out);
    }
}

fn names(cx: &Context<'_>, scope: &str, entry: &OrgPlugins, out: &mut Findings) {
    for (index, name) in entry.plugins.iter().enumerate().filter(|(_, name)| !BUILT_IN_PLUGINS.contains(&name.as_str()))
    {
        let at = list_at(cx, scope).item(index);
        if retired::report_plugin(cx, name, &at, out) {
            continue;
        }
        let finding = out.add(&UNKNOWN_PLUGIN, at, format!("Prow has no plugin `{name}`"));
        if EXTERNAL_PLUGINS.contains(&name.as_str()) {
            finding.help("this runs as a separate service: list it under `external_plugins`");
        }
        finding.suggest(name, BUILT_IN_PLUGINS.iter().copied());
    }
}

fn against_org(cx: &Context<'_>, all: &EnabledPlugins, scope: &str, entry: &OrgPlugins, out: &mut Findings) {
    let mut steps = scope.split('/');
    // Of a longer key, Prow compares only the second component with the exclusions.
    let inherited = steps.next().zip(steps.next()).and_then(|(org, repo)| {
        let (org, entry) = all.0.get_key_value(org)?;
        (!entry.excluded_repos.iter().any(|excluded| excluded == repo)).then_some((org.as_str(), entry))
    });
    let has = |entry: &OrgPlugins, name: &str| entry.plugins.iter().any(|listed| listed == name);
    if let Some((org, org_entry)) = inherited {
        for name in entry.plugins.iter().filter(|name| has(org_entry, name)) {
            out.add(
                &DUPLICATE_PLUGIN,
                list_at(cx, scope).find(name),
                format!("`{name}` is already enabled for all of `{org}`"),
            )
            .label(list_at(cx, org).find(name), "enabled for the org")
            .help("remove it here");
        }
    }
    let pairs = [
        ("rifle", "blunderbuss", Some((scope, entry))),
        ("rifle", "blunderbuss", inherited),
        ("blunderbuss", "rifle", inherited),
    ];
    for (name, rival, place) in pairs {
        if let Some((rival_scope, _)) = place.filter(|(_, other)| has(entry, name) && has(other, rival)) {
            out.add(
                &CONFLICTING_PLUGINS,
                list_at(cx, scope).find(name),
                format!("`{name}` and `{rival}` are mutually exclusive"),
            )
            .label(list_at(cx, rival_scope).find(rival), "the other plugin")
            .help("keep one of them");
        }
    }
}

fn exclusions(cx: &Context<'_>, scope: &str, entry: &OrgPlugins, out: &mut Findings) {
    let at = || entry_at(cx, scope).get("excluded_repos");
    if scope.contains('/') && !entry.excluded_repos.is_empty() {
        out.add(
            &INEFFECTIVE_PLUGIN_EXCLUSION,
            at().key_span(),
            format!("`{scope}` is not an org, so this excludes nothing"),
        )
        .help("move the list to the org's entry, or remove it");
        return;
    }
    for (index, repo) in entry.excluded_repos.iter().enumerate() {
        if let Some((_, name)) = repo.rsplit_once('/') {
            out.add(
                &INEFFECTIVE_PLUGIN_EXCLUSION,
                at().item(index),
                format!("`{repo}` excludes nothing: names here must not include the org"),
            )
            .help(format!("write `{name}`"));
        }
    }
}

fn external(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    let at = |scope: &str, index| {
        cx.find_in_plugins(|root| root.get("external_plugins").entry(scope)).item(index).get("name")
    };
    for (scope, plugins) in &config.external_plugins {
        let Some((org, inherited)) =
            scope.split_once('/').and_then(|(org, _)| config.external_plugins.get_key_value(org))
        else {
            continue;
        };
        for (index, plugin) in plugins.iter().enumerate() {
            if let Some(first) = inherited.iter().position(|other| other.name == plugin.name) {
                out.add(
                    &DUPLICATE_PLUGIN,
                    at(scope, index),
                    format!("`{}` is already enabled for all of `{org}`", plugin.name),
                )
                .label(at(org, first), "enabled for the org")
                .help("remove it here");
            }
        }
    }
}
