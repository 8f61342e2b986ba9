//! Which files go into which ConfigMaps, and what Prow loads from those once they are mounted.

mod access;
mod declared;
mod leaks;
mod matching;
mod mounting;
mod near_misses;
mod payload;
mod routing;
mod size_bound;
mod usual;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use access::updater_is_on;
pub use leaks::{Leak, find_secret};
pub use mounting::{Cause, Missing, Mounted, Stray, matters};
use payload::Content;
pub use payload::{Fullness, MAX_CONFIG_MAP_BYTES, NEARLY_FULL_BYTES};
pub use routing::destinations;

use crate::project::load::{InputFile, Role};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;
use matching::{File, Matcher};

#[derive(Default)]
pub struct Plan {
    /// By cluster, namespace and name.
    pub maps: Vec<ConfigMap>,
    /// Whether `plugins.yaml` configures the updater.
    pub has_updater: bool,
    pub conflicts: Vec<Conflict>,
    /// By the printed name of the file, each with the entry of the updater that sends it.
    pub leaks: BTreeMap<String, (Leak, Place)>,
    /// The updater's entries that put no file into a map.
    pub idle: Vec<IdleGlob>,
    /// The entries whose `allowed_repos` or `denied_repos` had to be guessed at, and whether each was followed.
    pub guessed: Vec<(Place, bool)>,
    pub mounted: Mounted,
}

pub struct ConfigMap {
    pub cluster: String,
    pub namespace: String,
    pub name: String,
    pub entries: BTreeMap<String, Entry>,
    /// Those of Prow's own files in this map, or in another partition of it.
    pub roles: Vec<Role>,
    pub sender: Sender,
    /// The updater's first entry for this map, its generator or its manifest, or else the start of the config.
    pub at: Place,
}

/// What puts files into a map.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sender {
    Updater,
    /// A `configMapGenerator` of kustomize.
    Generator,
    /// The map is written out as a manifest.
    Manifest,
    /// Nothing in the repository does, so the map is one that Prow's sample Deployments mount.
    #[default]
    Usual,
}

#[derive(Clone)]
pub struct Entry {
    /// The file as it is printed.
    pub file: String,
    pub gzip: bool,
    /// What sends it: as for the map, or an item of a generator's `files`.
    pub at: Place,
    content: Arc<Content>,
}

pub struct IdleGlob {
    pub glob: String,
    pub at: Place,
    /// The files that it matches, if it is for another repository.
    pub withheld: Vec<String>,
}

pub enum Conflict {
    /// A glob that the updater cannot compile.
    BadGlob { at: Place, problem: String },
    /// A file that two globs send to different places.
    Overlap { file: String, first: Place, second: Place },
    /// A ConfigMap's manifest that would be put into another ConfigMap.
    Wrapped { file: String, at: Place },
    /// A generator's file that does not exist.
    Absent { file: String, at: Place },
    /// Two files for one key.
    SameKey { key: String, files: [String; 2], at: Place },
}

pub fn plan(project: &Project) -> Plan {
    let updater = project.plugins.as_ref().map(|plugins| &*plugins.config_updater);
    let (mut builder, mut matcher) = (Builder::default(), Matcher::new(project));
    declared::add_manifests(project, &mut matcher, &mut builder);
    declared::add_generators(project, &mut matcher, &mut builder);
    // The updater of a central config delivers the files of that repository, and would only half fill its maps here.
    match updater.filter(|updater| !updater.maps.is_empty() && project.inputs.central.is_none()) {
        Some(updater) => routing::follow(project, updater, &mut matcher, &mut builder),
        None if project.inputs.config.is_some() && project.inputs.central.is_none() => {
            usual::add_maps(project, &mut matcher, &mut builder)
        }
        None => {}
    }
    let plan = Plan { maps: builder.maps.into_values().collect(), ..builder.plan };
    Plan { mounted: Mounted::of(project, &plan), ..plan }
}

/// The project's own files that must get into Prow's ConfigMaps, and are not written inside one.
pub fn prow_inputs(project: &Project) -> impl Iterator<Item = &Arc<InputFile>> {
    let own = project.files.iter().filter(|file| file.wrapper.is_none() && !project.foreign.contains_key(&file.name));
    own.filter(|file| match file.role {
        Role::Config | Role::SupplementalConfig | Role::Plugins | Role::Jobs => true,
        Role::SupplementalPlugins => project.merges_plugin_supplements(),
        Role::Settings | Role::InRepo | Role::Manifest => false,
    })
}

/// The name that Prow's sample Deployments give to the map of such files.
fn usual_map_name(role: Role) -> &'static str {
    match role {
        Role::Config | Role::SupplementalConfig => "config",
        Role::Plugins | Role::SupplementalPlugins => "plugins",
        _ => "job-config",
    }
}

#[derive(Default)]
struct Builder {
    plan: Plan,
    maps: BTreeMap<[String; 3], ConfigMap>,
    /// Of the maps that are added next.
    sender: Sender,
}

impl Builder {
    fn map(&mut self, id: [&str; 3], roles: &[Role], at: &Place) -> &mut ConfigMap {
        let map = self.maps.entry(id.map(str::to_owned)).or_insert_with_key(|id| {
            let [cluster, namespace, name] = id.clone();
            ConfigMap {
                cluster,
                namespace,
                name,
                entries: BTreeMap::new(),
                roles: Vec::new(),
                sender: self.sender,
                at: at.clone(),
            }
        });
        for role in roles {
            if !map.roles.contains(role) {
                map.roles.push(*role);
            }
        }
        map
    }

    fn put(&mut self, id: [&str; 3], key: &str, file: &File, gzip: bool, at: &Place) {
        if file.is_wrapper {
            return self.plan.conflicts.push(Conflict::Wrapped { file: file.name.clone(), at: at.clone() });
        }
        let entry = Entry { file: file.name.clone(), gzip, at: at.clone(), content: Arc::clone(&file.content) };
        if let Some(leak) = &file.leak {
            self.plan.leaks.entry(file.name.clone()).or_insert_with(|| (leak.clone(), at.clone()));
        }
        let replaced = self.map(id, &file.roles, at).entries.insert(key.to_owned(), entry);
        if let Some(replaced) = replaced.filter(|old| old.file != file.name) {
            let files = [replaced.file, file.name.clone()];
            self.plan.conflicts.push(Conflict::SameKey { key: key.to_owned(), files, at: at.clone() });
        }
    }
}
