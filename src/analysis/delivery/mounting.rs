//! What Prow loads from the maps as the kubelet mounts them, against what was checked.
//!
//! A map is one flat folder of its keys. The maps of the job files, or of a kind of supplement, are taken to be mounted
//! whole and together, as partitions must be.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::near_misses::NearMisses;
use super::{ConfigMap, Conflict, Entry, Plan, Sender, prow_inputs};
use crate::base::paths::is_yaml;
use crate::base::source::Source;
use crate::project::load::{InputFile, Prowignore, Role};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

#[derive(Default)]
pub struct Mounted {
    pub missing: Vec<Missing>,
    pub strays: Vec<Stray>,
}

/// An input that defines something, and that Prow does not load.
pub struct Missing {
    pub file: Arc<InputFile>,
    pub cause: Cause,
}

/// Each `at` is an entry of the updater, or of a generator.
#[derive(Clone)]
pub enum Cause {
    NoGlob,
    /// A generator lists other files of its kind.
    NotListed {
        at: Place,
    },
    /// A glob that matches nothing nearly names `path`.
    NearGlob {
        at: Place,
        path: String,
    },
    /// A glob would match if it started at git's top level, which is `root` from the project's folder.
    OtherRoot {
        at: Place,
        root: String,
    },
    OtherRepository {
        at: Place,
    },
    OtherNamespace {
        at: Place,
        namespace: String,
    },
    /// Prow does not unpack such a file, or it is packed twice.
    Gzipped {
        at: Place,
    },
    /// Prow does not load a file of this name.
    SkippedKey {
        at: Place,
        key: String,
    },
    /// Another of the job maps has this key too.
    RepeatedKey {
        at: Place,
        key: String,
    },
    /// This `.prowignore` is in the map, where its patterns meet other paths.
    Ignored {
        at: Place,
        by: String,
    },
}

/// A file that Prow loads in a role which it does not have in the sources, and that matters there.
pub struct Stray {
    pub file: Arc<InputFile>,
    pub map: String,
    pub sender: Sender,
    pub at: Place,
}

/// The keys of the maps of one namespace that hold files of one role.
type Folder<'a> = Vec<(&'a str, &'a Entry, &'a ConfigMap)>;

impl Mounted {
    pub fn is_unloadable(&self) -> bool {
        self.missing.iter().any(|missing| matches!(missing.cause, Cause::Gzipped { .. }))
    }

    pub fn of(project: &Project, plan: &Plan) -> Self {
        let mut mounted = Self::default();
        let near_misses = NearMisses::new(project, &plan.idle);
        let mut withheld: FxHashMap<&str, &Place> = FxHashMap::default();
        plan.idle.iter().for_each(|idle| withheld.extend(idle.withheld.iter().map(|name| (name.as_str(), &idle.at))));
        let lost_to_a_key = lost_to_a_key(plan);
        for role in [Role::Config, Role::SupplementalConfig, Role::Plugins, Role::SupplementalPlugins, Role::Jobs] {
            let inputs = || prow_inputs(project).filter(|file| file.role == role);
            let mut mounting = Mounting::new(project, role, inputs());
            folders(plan, role).for_each(|folder| mounting.load(&folder, plan));
            let generator = plan.maps.iter().find(|map| map.sender == Sender::Generator && map.roles.contains(&role));
            // A patch may add the file. With nothing to say how files are delivered, none is known to be missing.
            let is_open = generator.map_or(project.inputs.config.is_none() || project.inputs.central.is_some(), |_| {
                project.generators.iter().any(|it| !it.is_certain)
            });
            for file in inputs().filter(|file| file.is_whole() && matters(file)) {
                let cause = match mounting.outcomes.remove(file.name.as_str()) {
                    Some(outcome) => outcome.err(),
                    None if lost_to_a_key.contains(&file.name) || is_open => None,
                    None if generator.is_some() => generator.map(|map| Cause::NotListed { at: map.at.clone() }),
                    None => Some(match withheld.get(file.name.as_str()) {
                        Some(&at) => Cause::OtherRepository { at: at.clone() },
                        None => near_misses.cause(file).unwrap_or(Cause::NoGlob),
                    }),
                };
                mounted.missing.extend(cause.map(|cause| Missing { file: Arc::clone(file), cause }));
            }
            mounted.strays.extend(mounting.strays.into_values().flatten());
        }
        mounted
    }
}

/// These are reported as conflicts.
fn lost_to_a_key(plan: &Plan) -> FxHashSet<&String> {
    let lost = plan.conflicts.iter().filter_map(|conflict| match conflict {
        Conflict::SameKey { files: [lost, _], .. } => Some(lost),
        _ => None,
    });
    lost.collect()
}

fn folders(plan: &Plan, role: Role) -> impl Iterator<Item = Folder<'_>> {
    let namespaces = plan.maps.chunk_by(|a, b| (&a.cluster, &a.namespace) == (&b.cluster, &b.namespace));
    namespaces.map(move |maps| {
        let maps = maps.iter().filter(|map| map.roles.contains(&role) && map.sender != Sender::Manifest);
        maps.flat_map(|map| map.entries.iter().map(move |(key, entry)| (key.as_str(), entry, map))).collect()
    })
}

/// Whether Prow would work in another way without it.
pub fn matters(file: &InputFile) -> bool {
    match file.role {
        _ if !file.is_whole() => true,
        Role::Jobs => !file.definitions.jobs.is_empty() || !file.definitions.presets.is_empty(),
        Role::SupplementalConfig | Role::SupplementalPlugins => file.root.entries().next().is_some(),
        _ => true,
    }
}

struct Mounting<'a> {
    project: &'a Project,
    role: Role,
    inputs: FxHashMap<&'a str, &'a InputFile>,
    /// For each input that is in some map. It is loaded if it is in any namespace.
    outcomes: FxHashMap<&'a str, Result<(), Cause>>,
    strays: BTreeMap<&'a str, Option<Stray>>,
}

impl<'a> Mounting<'a> {
    fn new(project: &'a Project, role: Role, inputs: impl Iterator<Item = &'a Arc<InputFile>>) -> Self {
        let inputs = inputs.map(|file| (file.name.as_str(), &**file)).collect();
        Self { project, role, inputs, outcomes: FxHashMap::default(), strays: BTreeMap::new() }
    }

    fn load(&mut self, folder: &Folder<'a>, plan: &Plan) {
        let is_whole_folder = match self.role {
            Role::Jobs => self.project.inputs.jobs.as_ref().is_none_or(|path| self.project.tree.is_folder(path)),
            role => matches!(role, Role::SupplementalConfig | Role::SupplementalPlugins),
        };
        let ignore_file = folder.iter().find(|(key, ..)| *key == Prowignore::FILE_NAME && self.role == Role::Jobs);
        let ignored = ignore_file.and_then(|(_, entry, _)| Some((Prowignore::of_mount(entry.payload().ok()?), entry)));
        let mut uses: FxHashMap<&str, usize> = FxHashMap::default();
        folder.iter().for_each(|(key, ..)| *uses.entry(key).or_default() += 1);
        let skipped = |key: &str, entry: &Entry| match &ignored {
            _ if !is_whole_folder => None,
            _ if !loads_key(self.project, self.role, key) => {
                Some(Cause::SkippedKey { at: entry.at.clone(), key: key.to_owned() })
            }
            Some((patterns, by)) if patterns.hides_key(key) => {
                Some(Cause::Ignored { at: by.at.clone(), by: by.file.clone() })
            }
            _ => None,
        };
        let mut loaded = FxHashSet::default();
        for &(key, entry, map) in folder {
            let skipped = skipped(key, entry);
            let input =
                self.inputs.get(entry.file.as_str()).filter(|_| skipped.is_some() || loaded.insert(&entry.file));
            match input {
                Some(input) => {
                    let repeats = is_whole_folder && self.role == Role::Jobs && uses[key] > 1;
                    let repeated = || repeats.then(|| Cause::RepeatedKey { at: entry.at.clone(), key: key.to_owned() });
                    let cause = skipped.or_else(|| obstacle(input, entry, map, plan)).or_else(repeated);
                    if self.outcomes.get(entry.file.as_str()).is_none_or(Result::is_err) {
                        self.outcomes.insert(&entry.file, cause.map_or(Ok(()), Err));
                    }
                }
                None if is_whole_folder && skipped.is_none() => {
                    self.strays.entry(&entry.file).or_insert_with(|| stray(self.project, self.role, entry, map));
                }
                None => {}
            }
        }
    }
}

fn loads_key(project: &Project, role: Role, key: &str) -> bool {
    match role {
        Role::SupplementalConfig => key.ends_with(&project.inputs.supplemental_config.suffix),
        Role::SupplementalPlugins => key.ends_with(&project.inputs.supplemental_plugins.suffix),
        _ => is_yaml(Path::new(key)),
    }
}

fn obstacle(input: &InputFile, entry: &Entry, map: &ConfigMap, plan: &Plan) -> Option<Cause> {
    if entry.gzip && (input.is_gzipped() || matches!(input.role, Role::Plugins | Role::SupplementalPlugins)) {
        return Some(Cause::Gzipped { at: entry.at.clone() });
    }
    // A pod mounts only the maps of its own namespace. Two aliases may be one cluster, unless such files go to both.
    let is_placed = |map: &ConfigMap| map.sender == Sender::Updater;
    let of_config = || plan.maps.iter().filter(|other| other.roles.contains(&Role::Config) && is_placed(other));
    let first = of_config().next().filter(|_| is_placed(map))?;
    let has_role_in =
        |cluster: &str| plan.maps.iter().any(|other| other.cluster == cluster && other.roles.contains(&input.role));
    let is_beside = |config: &ConfigMap| {
        config.namespace == map.namespace && (config.cluster == map.cluster || !has_role_in(&config.cluster))
    };
    let place = format!("{}/{}", first.cluster, first.namespace);
    (!of_config().any(is_beside)).then(|| Cause::OtherNamespace { at: entry.at.clone(), namespace: place })
}

fn stray(project: &Project, role: Role, entry: &Entry, map: &ConfigMap) -> Option<Stray> {
    let content = entry.content.bytes().ok()?;
    // Prow unpacks a plugin file never, and any other once.
    let is_unpacked = role != Role::SupplementalPlugins && !content.starts_with(Source::GZIP_MAGIC);
    let bytes = if is_unpacked { content } else { entry.payload().ok()? };
    let file = InputFile::parse(role, &project.inputs.root.join(&entry.file), entry.file.clone(), bytes.to_vec(), "");
    matters(&file).then(|| Stray {
        file: Arc::new(InputFile { is_only_in_map: true, ..file }),
        map: map.name.clone(),
        sender: map.sender,
        at: entry.at.clone(),
    })
}
