//! Which files go into which ConfigMaps, as Prow's config updater would put them there.

mod matching;
mod payload;

use std::collections::BTreeMap;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use matching::Matcher;
use payload::Content;
pub use payload::{Fullness, MAX_CONFIG_MAP_BYTES, NEARLY_FULL_BYTES};

use crate::project::load::Role;
use crate::project::model::plugins::{ConfigMapSpec, ConfigUpdater};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

#[derive(Default)]
pub struct Plan {
    /// By cluster, namespace and name.
    pub maps: Vec<ConfigMap>,
    /// Whether `plugins.yaml` configures the updater. If not, the maps are Prow's usual three.
    pub has_updater: bool,
    pub conflicts: Vec<Conflict>,
}

pub struct ConfigMap {
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub entries: BTreeMap<String, Entry>,
    /// The updater's first entry for this map, or else the start of the config.
    pub at: Place,
}

#[derive(Clone)]
pub struct Entry {
    /// The file as it is printed.
    pub file: String,
    pub gzip: bool,
    content: Arc<Content>,
}

pub enum Conflict {
    /// A glob that the updater cannot compile.
    BadGlob { at: Place, problem: String },
    /// A file that two globs send to different places.
    Overlap { file: String, first: Place, second: Place },
    /// Two files for one key.
    SameKey { key: String, files: [String; 2], at: Place },
}

/// Where an entry of the updater sends a file.
#[derive(PartialEq)]
struct Route<'a> {
    destinations: Vec<(&'a str, &'a str)>,
    name: &'a str,
    key: String,
    gzip: bool,
}

pub fn plan(project: &Project) -> Plan {
    let updater = project.plugins.as_ref().map(|plugins| &*plugins.config_updater);
    let mut builder = Builder::default();
    match updater.filter(|updater| !updater.maps.is_empty()) {
        Some(updater) => builder.follow(project, updater),
        None => builder.add_usual_maps(project),
    }
    Plan { maps: builder.maps.into_values().collect(), ..builder.plan }
}

#[derive(Default)]
struct Builder {
    plan: Plan,
    maps: BTreeMap<[String; 3], ConfigMap>,
}

impl Builder {
    fn follow(&mut self, project: &Project, updater: &ConfigUpdater) {
        self.plan.has_updater = true;
        let mut matcher = Matcher::new(project);
        let mut routed: BTreeMap<String, (Route<'_>, Place)> = BTreeMap::new();
        for (glob, spec) in &updater.maps {
            let at = project.plugins_at("config_updater.maps").entry(glob);
            let files = matcher.files(glob).unwrap_or_else(|problem| {
                self.plan.conflicts.push(Conflict::BadGlob { at: at.clone(), problem });
                Vec::new()
            });
            let destinations = destinations(updater, spec, project.config.prowjob_namespace());
            for (cluster, namespace) in destinations.iter().filter(|_| !files.is_empty()) {
                // Every partition is mounted, so each must exist even if no file falls into it.
                for name in &spec.partitioned_names {
                    self.map([cluster, namespace, name], &at);
                }
            }
            for (file, content) in files {
                let route = route(updater, spec, &file, destinations.clone());
                let entry = Entry { file, gzip: route.gzip, content };
                if let Some((earlier, first)) = routed.get(&entry.file) {
                    if *earlier != route {
                        let overlap = Conflict::Overlap { file: entry.file, first: first.clone(), second: at.clone() };
                        self.plan.conflicts.push(overlap);
                    }
                    continue;
                }

                for (cluster, namespace) in &route.destinations {
                    self.put([cluster, namespace, route.name], &route.key, entry.clone(), &at);
                }
                routed.insert(entry.file, (route, at.clone()));
            }
        }
    }

    fn add_usual_maps(&mut self, project: &Project) {
        let (namespace, at) = (project.config.prowjob_namespace(), project.find_in_config(Place::clone));
        let mut matcher = Matcher::new(project);
        let mut entries = |role| -> Vec<_> {
            let contents =
                project.files_of(role).filter_map(|file| Some((matcher.content(&file.name, &file.path)?, file)));
            contents.map(|(content, file)| (Entry { file: file.name.clone(), gzip: false, content }, file)).collect()
        };
        // Prow's Deployments mount these keys, whatever the files are called.
        for (role, name, key) in [(Role::Config, "config", "config.yaml"), (Role::Plugins, "plugins", "plugins.yaml")] {
            entries(role).into_iter().for_each(|(entry, _)| self.put(["default", namespace, name], key, entry, &at));
        }
        let jobs = entries(Role::Jobs);
        let needs_gzip = jobs.iter().map(|(entry, _)| entry.size()).sum::<u64>() > payload::NEARLY_FULL_BYTES;
        for (entry, file) in jobs {
            let key = base_name(&file.name);
            self.put(
                ["default", namespace, "job-config"],
                key,
                Entry { gzip: needs_gzip && !file.is_gzipped(), ..entry },
                &at,
            );
        }
    }

    fn map(&mut self, id: [&str; 3], at: &Place) -> &mut ConfigMap {
        self.maps.entry(id.map(str::to_owned)).or_insert_with_key(|id| {
            let [cluster, namespace, name] = id.clone();
            ConfigMap { cluster, namespace, name, entries: BTreeMap::new(), at: at.clone() }
        })
    }

    fn put(&mut self, id: [&str; 3], key: &str, entry: Entry, at: &Place) {
        let file = entry.file.clone();
        if let Some(replaced) = self.map(id, at).entries.insert(key.to_owned(), entry).filter(|old| old.file != file) {
            self.plan.conflicts.push(Conflict::SameKey {
                key: key.to_owned(),
                files: [replaced.file, file],
                at: at.clone(),
            });
        }
    }
}

fn destinations<'a>(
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
    destinations.sort_unstable();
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

fn base_name(file: &str) -> &str {
    file.rsplit('/').next().unwrap_or(file)
}
