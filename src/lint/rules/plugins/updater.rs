//! What Prow demands of `config_updater` when it loads it.

use rustc_hash::FxHashMap;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::plugins::{ConfigMapSpec, ConfigUpdater};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_UPDATER_MAP, &DUPLICATE_UPDATER_KEY, &INVALID_UPDATER_REPO, &DROPPED_UPDATER_SETTING],
    checks: &[Check::Project(check)],
};

static INVALID_UPDATER_MAP: Rule = Rule {
    name: "invalid-updater-map",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An entry of `config_updater.maps` has both `name` and `partitioned_names`, more than 256 \
        partitions, both `clusters` and `cluster_groups`, or a group that is not defined.",
};

static DUPLICATE_UPDATER_KEY: Rule = Rule {
    name: "duplicate-updater-key",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two entries of `config_updater.maps` write the same key of one ConfigMap. Prow compares `key`, or \
        else the last path component of the glob, even with `use_full_path_as_key`.",
};

static INVALID_UPDATER_REPO: Rule = Rule {
    name: "invalid-updater-repo",
    level: Severity::Warning,
    prow: Prow::Warns("validate-config-updater-acls"),
    explanation: "An entry of `allowed_repos` or `denied_repos` is neither `org` nor `org/repo`, so it matches \
        nothing.",
};

static DROPPED_UPDATER_SETTING: Rule = Rule {
    name: "dropped-updater-setting",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An entry of `config_updater.maps` has `cluster_groups`, and also `allowed_repos`, \
        `denied_repos` or `use_full_path_as_key`. Prow loses these three when it expands the groups. List the \
        `clusters` instead.",
};

const MAX_PARTITIONS: usize = 256;

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = cx.known_plugins() else { return };
    let (updater, maps) = (&*config.config_updater, cx.plugins_at("config_updater.maps"));
    keys(updater, &maps, out);
    for (glob, spec) in &updater.maps {
        let at = maps.entry(glob);
        names(spec, &at, out);
        groups(updater, spec, &at, out);
        if spec.cluster_groups.is_empty() {
            repos(spec, &at, out);
        }
    }
}

fn names(spec: &ConfigMapSpec, at: &Place, out: &mut Findings) {
    let partitions = spec.partitioned_names.len();
    if !spec.name.is_empty() && partitions > 0 {
        out.add(
            &INVALID_UPDATER_MAP,
            at.get("name").key_span(),
            "`name` and `partitioned_names` are mutually exclusive",
        )
        .label(at.get("partitioned_names").key_span(), "the partitions")
        .help("keep one of them");
    }
    if partitions > MAX_PARTITIONS {
        let message = format!("there are {partitions} partitions, and Prow allows at most {MAX_PARTITIONS}");
        out.add(&INVALID_UPDATER_MAP, at.get("partitioned_names").key_span(), message);
    }
}

fn groups(updater: &ConfigUpdater, spec: &ConfigMapSpec, at: &Place, out: &mut Findings) {
    if spec.cluster_groups.is_empty() {
        return;
    }
    let list = at.get("cluster_groups");
    if !spec.clusters.is_empty() {
        out.add(&INVALID_UPDATER_MAP, list.key_span(), "`cluster_groups` and `clusters` are mutually exclusive")
            .label(at.get("clusters").key_span(), "the clusters")
            .help("keep one of them");
        return;
    }
    for (index, group) in
        spec.cluster_groups.iter().enumerate().filter(|(_, group)| !updater.cluster_groups.contains_key(group))
    {
        out.add(&INVALID_UPDATER_MAP, list.item(index), format!("there is no cluster group `{group}`"))
            .help("define it in `config_updater.cluster_groups`")
            .suggest(group, updater.cluster_groups.keys().map(String::as_str));
    }
    let lost = [
        ("allowed_repos", !spec.allowed_repos.is_empty()),
        ("denied_repos", !spec.denied_repos.is_empty()),
        ("use_full_path_as_key", spec.use_full_path_as_key),
    ];
    for (field, _) in lost.iter().filter(|(_, is_set)| *is_set) {
        out.add(
            &DROPPED_UPDATER_SETTING,
            at.get(field).key_span(),
            format!("Prow drops `{field}` from a map that has `cluster_groups`"),
        )
        .label(list.key_span(), "the groups")
        .help("list the clusters and their namespaces under `clusters` instead");
    }
}

fn repos(spec: &ConfigMapSpec, at: &Place, out: &mut Findings) {
    for (field, repos) in [("allowed_repos", &spec.allowed_repos), ("denied_repos", &spec.denied_repos)] {
        for (index, repo) in repos.iter().enumerate() {
            if repo.is_empty() || repo.starts_with('/') || repo.matches('/').count() > 1 {
                out.add(
                    &INVALID_UPDATER_REPO,
                    at.get(field).item(index),
                    format!("`{repo}` is neither an org nor a repository"),
                )
                .help("write `org` or `org/repo`");
            }
        }
    }
}

/// Prow compares keys before it expands groups, so maps that have groups take no part.
fn keys(updater: &ConfigUpdater, maps: &Place, out: &mut Findings) {
    let mut writers = FxHashMap::default();
    for (glob, spec) in &updater.maps {
        let name = if spec.name.is_empty() { spec.partitioned_names.join(",") } else { spec.name.clone() };
        let key =
            if spec.key.is_empty() { glob.trim_end_matches('/').rsplit('/').next().unwrap_or(glob) } else { &spec.key };
        let listed = spec
            .clusters
            .iter()
            .flat_map(|(cluster, namespaces)| namespaces.iter().map(move |it| (cluster.as_str(), it.as_str())));
        let by_default = (spec.clusters.is_empty() && spec.cluster_groups.is_empty()).then_some(("default", ""));
        for (cluster, namespace) in listed.chain(by_default) {
            match writers.insert((name.clone(), key, cluster, namespace), glob) {
                None => {}
                Some(other) if other == glob => {
                    let at = maps.entry(glob).get("clusters").entry(cluster).find(namespace);
                    out.add(&DUPLICATE_UPDATER_KEY, at, format!("the namespace `{namespace}` is listed twice"))
                        .help("remove one");
                }
                Some(other) => {
                    let message = format!("`{other}` also writes the key `{key}` of the ConfigMap `{name}`");
                    out.add(&DUPLICATE_UPDATER_KEY, maps.entry(glob).key_span(), message)
                        .label(maps.entry(other).key_span(), "the other entry")
                        .help("give one its own `key` or ConfigMap, or combine the globs with `{a,b}`");
                }
            }
        }
    }
}
