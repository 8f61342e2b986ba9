//! Supplemental folders, whose files add to `config.yaml` and `plugins.yaml`.
//!
//! Where two files set the same thing, the first is kept. The rules report that, and what cannot be merged.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::inputs::{Inputs, Supplemental};
use super::plugins;
use super::reader::{InputFile, Reader, Role};
use super::walk::{Ignore, walk};
use crate::project::model::{BranchProtection, Config, Plugins, Protection, is_unset};
use crate::syntax::yaml::Coercion;

pub fn add_to_config(config: &mut Config, inputs: &Inputs) -> Vec<InputFile> {
    // Every string that may stand here comes from an embedded struct, where Prow does not coerce.
    let decode = |reader: &mut Reader| reader.decode_root(Coercion::Off);
    let (parts, files) = read(&inputs.root, &inputs.supplemental_config, Role::SupplementalConfig, decode);
    parts.into_iter().for_each(|part| merge_config(config, part));
    files
}

pub fn add_to_plugins(main: Option<&mut Plugins>, inputs: &Inputs) -> Vec<InputFile> {
    let (parts, files) = read(&inputs.root, &inputs.supplemental_plugins, Role::SupplementalPlugins, plugins::decode);
    if let Some(main) = main.filter(|_| inputs.merges_plugin_supplements()) {
        parts.into_iter().for_each(|part| merge_plugins(main, part));
    }
    files
}

fn read<T: Send>(
    root: &Path,
    input: &Supplemental,
    role: Role,
    decode: fn(&mut Reader) -> T,
) -> (Vec<T>, Vec<InputFile>) {
    let (mut parts, mut files) = (Vec::new(), Vec::new());
    for folder in &input.folders {
        let listing = walk(folder, Ignore::Nothing);
        let has_suffix = |path: &&PathBuf| path.as_os_str().as_encoded_bytes().ends_with(input.suffix.as_bytes());
        let read_one = |path: &PathBuf| {
            let mut reader = Reader::open(root, path, role);
            (decode(&mut reader), reader.finish())
        };
        let (more_parts, more_files): (Vec<_>, Vec<_>) =
            listing.files.par_iter().filter(has_suffix).map(read_one).unzip();
        parts.extend(more_parts);
        files.extend(more_files);
        files.extend(listing.errors.iter().map(|(path, cause)| InputFile::unreadable(root, path, role, cause)));
    }
    (parts, files)
}

fn merge_config(config: &mut Config, part: Config) {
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
fn merge_plugins(all: &mut Plugins, part: Plugins) {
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
