//! Where Prow's config updater would put each file.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::access::Repository;
use super::matching::Matcher;
use super::{Builder, Conflict, IdleGlob, Sender};
use crate::base::paths::base_name;
use crate::base::sorting::Sort;
use crate::project::load::Role;
use crate::project::model::plugins::{ConfigMapSpec, ConfigUpdater};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

/// Where an entry of the updater sends a file.
#[derive(PartialEq)]
struct Route<'a> {
    destinations: Vec<(&'a str, &'a str)>,
    name: &'a str,
    key: String,
    gzip: bool,
}

pub fn follow(project: &Project, updater: &ConfigUpdater, matcher: &mut Matcher<'_>, builder: &mut Builder) {
    builder.sender = Sender::Updater;
    builder.plan.has_updater = true;
    let repository = Repository::new(project);
    // The updater picks a glob before it looks at the repository, so one that it then skips is a route too.
    let mut routed: FxHashMap<String, (Option<Route<'_>>, Place)> = FxHashMap::default();
    for (glob, spec) in &updater.maps {
        let at = project.plugins_at("config_updater.maps").entry(glob);
        let files = matcher.files(glob).unwrap_or_else(|problem| {
            builder.plan.conflicts.push(Conflict::BadGlob { at: at.clone(), problem });
            Vec::new()
        });
        let roles: Vec<Role> = files.iter().flat_map(|(_, file)| file.roles.iter().copied()).collect();
        let is_followed = !files.is_empty()
            && repository.may_update(spec).unwrap_or_else(|| {
                // No other repository is likely to have Prow's own files at the very same paths.
                let guess = spec.allowed_repos.is_empty() || !roles.is_empty();
                builder.plan.guessed.push((at.clone(), guess));
                guess
            });
        let destinations = destinations(updater, spec, project.config.prowjob_namespace());
        if is_followed {
            // Every partition is mounted, so each must exist even if no file falls into it.
            for (cluster, namespace) in &destinations {
                spec.partitioned_names.iter().for_each(|name| _ = builder.map([cluster, namespace, name], &roles, &at));
            }
        } else {
            let withheld = files.iter().map(|(_, file)| file.name.clone()).collect();
            builder.plan.idle.push(IdleGlob { glob: glob.clone(), at: at.clone(), withheld });
        }
        for (path, file) in files {
            let route = is_followed.then(|| route(updater, spec, &path, destinations.clone()));
            let earlier = routed.get(&path);
            if let Some((_, first)) = earlier.filter(|(earlier, _)| *earlier != route) {
                let overlap = Conflict::Overlap { file: file.name.clone(), first: first.clone(), second: at.clone() };
                builder.plan.conflicts.push(overlap);
            }
            if earlier.is_some_and(|(earlier, _)| earlier.is_some()) {
                continue;
            }
            if let Some(route) = &route {
                for (cluster, namespace) in &route.destinations {
                    builder.put([cluster, namespace, route.name], &route.key, &file, route.gzip, &at);
                }
            }
            routed.insert(path, (route, at.clone()));
        }
    }
}

pub fn destinations<'a>(
    updater: &'a ConfigUpdater,
    spec: &'a ConfigMapSpec,
    default_namespace: &'a str,
) -> Vec<(&'a str, &'a str)> {
    let groups = spec.cluster_groups.iter().filter_map(|name| updater.cluster_groups.get(name));
    let grouped = groups.flat_map(|group| group.clusters.iter().map(|cluster| (cluster, &group.namespaces)));
    let mut destinations = Vec::new();
    for (cluster, namespaces) in spec.clusters.iter().chain(grouped) {
        let or_default =
            |namespace: &'a String| if namespace.is_empty() { default_namespace } else { namespace.as_str() };
        destinations.extend(namespaces.iter().map(|namespace| (cluster.as_str(), or_default(namespace))));
    }
    if spec.clusters.is_empty() && spec.cluster_groups.is_empty() {
        destinations.push(("default", default_namespace));
    }
    destinations.sort_with(Ord::cmp);
    destinations.dedup();
    destinations
}

fn route<'a>(
    updater: &ConfigUpdater,
    spec: &'a ConfigMapSpec,
    file: &str,
    destinations: Vec<(&'a str, &'a str)>,
) -> Route<'a> {
    // Prow loses `use_full_path_as_key` when it expands cluster groups.
    let key = match spec.key.as_str() {
        "" if spec.use_full_path_as_key && spec.cluster_groups.is_empty() => file.replace('/', "-"),
        "" => base_name(file).to_owned(),
        fixed => fixed.to_owned(),
    };
    let name = match spec.partitioned_names.as_slice() {
        [] => &spec.name,
        partitions => &partitions[usize::from(Sha256::digest(&key)[0]) % partitions.len()],
    };
    Route { destinations, name, key, gzip: spec.gzip.unwrap_or(updater.gzip) }
}
