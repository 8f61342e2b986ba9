//! Supplemental folders, whose files add to `config.yaml` and `plugins.yaml`.
//!
//! Where two files set the same thing, the first is kept. The rules report that, and what cannot be merged.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use crate::project::model::{BranchProtection, Config, Plugins, Protection, is_unset};

pub fn merge_config(config: &mut Config, part: Config) {
    config.tide.queries.extend(part.tide.queries);
    add_new(&mut config.tide.merge_method, part.tide.merge_method);
    add_new(&mut config.slack_reporter_configs, part.slack_reporter_configs);
    merge_protection(&mut config.branch_protection, part.branch_protection);
}

fn merge_protection(all: &mut BranchProtection, part: BranchProtection) {
    fill_policy(&mut all.policy, part.policy);
    all.protect_tested_repos = all.protect_tested_repos.or(part.protect_tested_repos);
    all.allow_disabled_policies = all.allow_disabled_policies.or(part.allow_disabled_policies);
    all.allow_disabled_job_policies = all.allow_disabled_job_policies.or(part.allow_disabled_job_policies);
    all.protect_repos_with_optional_jobs =
        all.protect_repos_with_optional_jobs.or(part.protect_repos_with_optional_jobs);
    join(&mut all.orgs, part.orgs, |org, part| {
        fill_policy(&mut org.policy, part.policy);
        join(&mut org.repos, part.repos, |repo, part| {
            fill_policy(&mut repo.policy, part.policy);
            join(&mut repo.branches, part.branches, fill_policy);
        });
    });
}

fn fill_policy(policy: &mut Protection, part: Protection) {
    if is_unset(policy) && !is_unset(&part) {
        *policy = part;
    }
}

/// Bugzilla's options may be split too, but nothing here reads them.
pub fn merge_plugins(all: &mut Plugins, part: Plugins) {
    add_new(&mut all.plugins.0, part.plugins.0);
    add_new(&mut all.external_plugins, part.external_plugins);
    join(&mut all.label.restricted_labels, part.label.restricted_labels, Extend::extend);
    all.approve.extend(part.approve);
    all.lgtm.extend(part.lgtm);
    all.triggers.extend(part.triggers);
    all.welcome.extend(part.welcome);
}

fn add_new<T>(map: &mut BTreeMap<String, T>, part: BTreeMap<String, T>) {
    join(map, part, |_, _| {});
}

fn join<T>(map: &mut BTreeMap<String, T>, part: BTreeMap<String, T>, merge: impl Fn(&mut T, T)) {
    for (key, value) in part {
        match map.entry(key) {
            Entry::Occupied(known) => merge(known.into_mut(), value),
            Entry::Vacant(free) => _ = free.insert(value),
        }
    }
}
