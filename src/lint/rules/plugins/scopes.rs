//! Settings that name the orgs and repositories they are for.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::enabled::settled;
use super::org_of;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Plugins;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&DUPLICATE_PLUGIN_SETTINGS, &SHADOWED_PLUGIN_SETTINGS, &PLUGIN_NOT_ENABLED],
    checks: &[Check::Project(repeated), Check::Project(not_enabled)],
};

static DUPLICATE_PLUGIN_SETTINGS: Rule = Rule {
    name: "duplicate-plugin-settings",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An org or a repository is named twice in `approve`, `welcome` or `invalid_commit_msg`.",
};

static SHADOWED_PLUGIN_SETTINGS: Rule = Rule {
    name: "shadowed-plugin-settings",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two entries of `triggers` or `lgtm` name the same org or repository. Prow uses the first, and does \
        not merge them.",
};

static PLUGIN_NOT_ENABLED: Rule = Rule {
    name: "plugin-not-enabled",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A plugin has settings for orgs or repositories, but is not enabled for any of them, so the settings \
        do nothing. If it is enabled for some of those that one entry names, this is a note.",
};

/// A section whose entries each have a list of `repos`.
struct Section<'a> {
    name: &'static str,
    /// The plugin that it configures, then others that read it.
    readers: &'static [&'static str],
    entries: Vec<(&'a [String], Place)>,
}

fn sections<'a>(cx: &Context<'_>, config: &'a Plugins) -> Vec<Section<'a>> {
    let placed = |name, readers, entries| Section { name, readers, entries };
    let in_main_file = |name, readers, lists: Vec<&'a [String]>| {
        let at = cx.plugins_at(name);
        placed(name, readers, lists.into_iter().enumerate().map(|(index, list)| (list, at.item(index))).collect())
    };
    vec![
        placed("approve", &["approve"], config.approve.iter().map(|it| (&*it.repos, it.at.clone())).collect()),
        placed("lgtm", &["lgtm"], config.lgtm.iter().map(|it| (&*it.repos, it.at.clone())).collect()),
        placed("welcome", &["welcome"], config.welcome.iter().map(|it| (&*it.repos, it.at.clone())).collect()),
        placed(
            "triggers",
            &["trigger", "skip", "retitle", "verify-owners", "welcome"],
            config.triggers.iter().map(|it| (&*it.repos, it.at.clone())).collect(),
        ),
        in_main_file("blockades", &["blockade"], config.blockades.iter().map(|it| &*it.repos).collect()),
        in_main_file(
            "invalid_commit_msg",
            &["invalidcommitmsg"],
            config.invalid_commit_msg.iter().map(|it| &*it.repos).collect(),
        ),
        in_main_file(
            "slack.mergewarnings",
            &["slackevents"],
            config.slack.mergewarnings.iter().map(|it| &*it.repos).collect(),
        ),
    ]
}

fn repeated(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    for Section { name, entries, .. } in sections(cx, config) {
        let must_be_unique = matches!(name, "approve" | "welcome" | "invalid_commit_msg");
        let mut seen = FxHashMap::default();
        for (entry, (scopes, at)) in entries.iter().enumerate() {
            for (index, scope) in scopes.iter().enumerate() {
                let &mut (first_entry, first_at, first_index) = seen.entry(scope).or_insert((entry, at, index));
                let finding = if must_be_unique && (first_entry, first_index) != (entry, index) {
                    out.add(
                        &DUPLICATE_PLUGIN_SETTINGS,
                        at.get("repos").item(index),
                        format!("`{name}` names `{scope}` twice"),
                    )
                } else if matches!(name, "triggers" | "lgtm") && first_entry != entry {
                    let message = format!("this entry does not apply to `{scope}`: Prow uses the first that names it");
                    out.add(&SHADOWED_PLUGIN_SETTINGS, at.get("repos").item(index), message)
                } else {
                    continue;
                };
                finding
                    .label(first_at.get("repos").item(first_index), "first named here")
                    .help("name it in one entry, with all of its settings");
            }
        }
    }
}

fn not_enabled(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = settled(cx) else { return };
    let entries = config.plugins.0.iter();
    let somewhere_in_org: BTreeSet<(&str, &str)> =
        entries.flat_map(|(scope, entry)| entry.plugins.iter().map(|name| (org_of(scope), name.as_str()))).collect();
    let names = cx.analysis.repo_names();
    let mut check = |readers: &[&str], scopes: &[String], at: &dyn Fn(&str) -> Span| {
        let runs = |scope: &str| {
            readers.iter().any(|name| {
                somewhere_in_org.contains(&(scope, *name)) || config.plugins.enabling(name, scope).is_some()
            })
        };
        let is_misspelt = |scope: &str| names.lacks_org(scope) || names.spellings_of(scope).iter().any(|it| runs(it));
        let idle: Vec<&str> = scopes
            .iter()
            .map(String::as_str)
            .filter(|scope| !matches!(scope.trim(), "" | "*") && !runs(scope) && !is_misspelt(scope))
            .collect();
        let (Some(first), Some(plugin)) = (idle.first(), readers.first()) else { return };
        for scope in &idle {
            out.add(
                &PLUGIN_NOT_ENABLED,
                at(scope),
                format!("these settings do nothing for `{scope}`, where `{plugin}` is not enabled"),
            )
            .help("enable it under `plugins`, or remove them")
            .severity(if idle.len() == scopes.len() { Severity::Warning } else { Severity::Note })
            .about(*scope)
            .group(format!("{:?}", at(first)));
        }
    };
    for section in sections(cx, config) {
        for (scopes, at) in &section.entries {
            check(section.readers, scopes, &|scope| at.get("repos").find(scope).span());
        }
    }
    let keyed: [(&str, &[&str], Vec<&String>); 3] = [
        ("dco", &["dco"], config.dco.keys().collect()),
        ("milestone_applier", &["milestoneapplier"], config.milestone_applier.keys().collect()),
        ("repo_milestone", &["milestone", "milestonestatus"], config.repo_milestone.keys().collect()),
    ];
    for (section, readers, scopes) in keyed {
        // An org is not a valid key of the other two, which has a finding of its own.
        for scope in scopes.into_iter().filter(|scope| section == "dco" || scope.contains('/')) {
            check(readers, std::slice::from_ref(scope), &|scope| cx.plugins_at(section).entry(scope).key_span());
        }
    }
    let by_org_and_repo: [(&str, &str, Vec<_>); 2] = [
        (
            "require_matching_label",
            "require-matching-label",
            config.require_matching_label.iter().map(|it| (&it.org, &it.repo)).collect(),
        ),
        (
            "cherry_pick_approved",
            "cherry-pick-approved",
            config.cherry_pick_approved.iter().map(|it| (&it.org, &it.repo)).collect(),
        ),
    ];
    for (section, plugin, targets) in by_org_and_repo {
        for (index, (org, repo)) in
            targets.into_iter().enumerate().filter(|(_, (org, repo))| !org.is_empty() && !repo.contains('/'))
        {
            let (scope, field) = if repo.is_empty() { (org.clone(), "org") } else { (format!("{org}/{repo}"), "repo") };
            check(&[plugin], &[scope], &|_| cx.plugins_at(section).item(index).get(field).span());
        }
    }
}
