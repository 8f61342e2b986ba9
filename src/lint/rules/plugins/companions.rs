//! Plugins that jobs or other plugins depend on.

use std::collections::{BTreeMap, BTreeSet};

use super::enabled::settled;
use super::{entry_at, list_at, named_scopes, org_of};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::repo::is_gerrit;

pub static FAMILY: Family = Family {
    rules: &[&MISSING_TRIGGER_PLUGIN, &UNVERIFIED_OWNERS],
    checks: &[Check::Project(trigger), Check::Project(owners)],
};

pub static MISSING_TRIGGER_PLUGIN: Rule = Rule {
    name: "missing-trigger-plugin",
    level: Severity::Warning,
    prow: Prow::Warns("missing-trigger"),
    explanation: "A repository has presubmits or postsubmits, but the `trigger` plugin is not enabled for it, so \
        GitHub's events start none of them. For a repository on Gerrit, or one with an empty list of jobs, this is a \
        note.",
};

static UNVERIFIED_OWNERS: Rule = Rule {
    name: "unverified-owners",
    level: Severity::Warning,
    prow: Prow::Warns("validate-owners"),
    explanation: "A plugin that reads OWNERS files is enabled where `verify-owners` is not, so a broken OWNERS \
        file can be merged.",
};

const OWNERS_READERS: [&str; 4] = ["approve", "blunderbuss", "rifle", "owners-label"];

fn trigger(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = settled(cx) else { return };
    let mut seen = BTreeSet::new();
    for key in &cx.repo_keys {
        let (repo, org, is_repo) = (key.repo.as_str(), org_of(&key.repo), key.repo.contains('/'));
        // A key that is only an org names no repository, whatever is enabled for that org.
        let is_enabled = is_repo && config.plugins.enabling("trigger", repo).is_some();
        let matters = key.at.items().next().is_some() && !is_gerrit(repo);
        if is_enabled || !seen.insert((repo, matters)) {
            continue;
        }
        let (message, help) = match is_repo {
            true => (
                format!("`trigger` is not enabled for `{repo}`, so GitHub's events trigger no jobs there"),
                "enable it under `plugins`",
            ),
            false => (
                format!("`{org}` is not a repository, so `trigger` never starts these jobs"),
                "list jobs under `org/repo`",
            ),
        };
        let finding = out.add(&MISSING_TRIGGER_PLUGIN, key.at.key_span(), message).help(help).about(repo);
        finding.group(format!("{org} {is_repo} {matters}"));
        if is_repo && config.plugins.enabling("trigger", org).is_some() {
            finding.label(entry_at(cx, org).get("excluded_repos"), "excluded from the org's plugins");
        }
        if !matters {
            finding.severity(Severity::Note);
        }
    }
}

fn owners(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = settled(cx) else { return };
    let scopes = named_scopes(config);
    let mut unverified = BTreeMap::new();
    for scope in scopes.iter().filter(|scope| config.plugins.enabling("verify-owners", scope).is_none()) {
        let enabled =
            OWNERS_READERS.iter().filter_map(|reader| Some((config.plugins.enabling(reader, scope)?, *reader)));
        // An org sorts before its repositories, and one edit there fixes them all.
        if let Some((key, reader)) = enabled.min_by_key(|(key, _)| *key) {
            unverified.entry(key).or_insert(reader);
        }
    }
    for (key, reader) in unverified {
        let message = format!("`{reader}` reads the OWNERS files of `{key}`, but nothing checks changes to them");
        out.add(&UNVERIFIED_OWNERS, list_at(cx, key).find(reader), message).help("enable `verify-owners` too");
    }
}
