//! What a container finds at a path, as far as ConfigMaps put it there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Input;
use crate::analysis::Analysis;
use crate::analysis::delivery::ConfigMap;
use crate::base::paths::normalized;
use crate::base::sorting::CollectMap;
use crate::project::model::Component;
use crate::project::model::components::has_placeholder;
use crate::syntax::kube::names;
use crate::syntax::yaml::Place;

pub struct Filesystem<'a, 'p> {
    analysis: &'a Analysis<'p>,
    /// Empty if it may be any.
    namespace: String,
    mounts: Vec<Mount>,
}

struct Mount {
    at: Place,
    path: PathBuf,
    volume: Option<Place>,
}

/// What lies at a path and below it.
#[derive(Default)]
pub struct View<'a> {
    /// Those that hold the path, or lie below it.
    pub mounts: Vec<Place>,
    /// The path is a mount's own folder, or leads to one.
    pub is_folder: bool,
    /// A volume of another kind, or a map with unknown keys, may provide more.
    pub is_open: bool,
    /// A mount that names no volume of the pod.
    pub without_volume: Option<Place>,
    pub maps: Vec<MountedMap<'a>>,
    pub files: Vec<MountedFile<'a>>,
}

impl View<'_> {
    /// Whether the program may find what it expects at `path`, of which this is the view.
    pub fn may_provide(&self, path: &Path, input: Input) -> bool {
        if input.is_one_file() {
            !self.is_folder && (self.is_open || self.files.iter().any(|file| file.path == path))
        } else {
            self.is_folder || self.is_open || !self.files.is_empty()
        }
    }
}

pub struct MountedMap<'a> {
    pub name: String,
    /// The `configMap` of the volume.
    pub at: Place,
    pub mount: Place,
    pub keys: Keys<'a>,
    /// The config updater's maps of this name and namespace, in any cluster: Prow's own may have any alias.
    pub delivered: Vec<&'a ConfigMap>,
    /// The key that would put something at the path. None if `items` allows for none, or the path is a folder.
    pub wanted_key: Option<String>,
}

pub enum Keys<'a> {
    /// Each with the file that the config updater puts there.
    Known(BTreeMap<&'a str, Option<&'a str>>),
    Unknown,
    /// Nothing in the project makes the map.
    NoMap,
}

pub struct MountedFile<'a> {
    pub path: PathBuf,
    /// The file that the config updater delivers.
    pub source: Option<&'a str>,
}

impl<'a, 'p> Filesystem<'a, 'p> {
    /// Nothing if the manifests do not tell the container's mounts.
    pub fn of(analysis: &'a Analysis<'p>, component: &Component<'_>) -> Option<Self> {
        let mount = |at: Place| {
            let path = normalized(&Path::new("/").join(literal(&at.get("mountPath"))?));
            Some(Mount { path, volume: component.volume(&literal(&at.get("name"))?), at })
        };
        let mounts: Vec<Mount> = component.mounts().into_iter().map(mount).collect::<Option<_>>()?;
        // The updater's default namespace comes from the config.
        let project = analysis.project;
        let is_open = project.infrastructure.manifests.overlays.change_namespaces || !project.knows_config();
        let namespace = if is_open { String::new() } else { component.workload.meta.namespace.clone() };
        (!mounts.is_empty()).then_some(Self { analysis, namespace, mounts })
    }

    pub fn mount_paths(&self) -> impl Iterator<Item = &Path> {
        self.mounts.iter().map(|mount| mount.path.as_path())
    }

    pub fn view(&self, path: &Path) -> View<'a> {
        let holding = self.mounts.iter().filter(|it| path.starts_with(&it.path)).max_by_key(|it| &it.path);
        let below = self.mounts.iter().filter(|it| it.path.starts_with(path) && it.path != path);
        // The kubelet's own links, such as `..data`, are not modelled.
        let is_open = path.iter().any(|step| step.as_encoded_bytes().starts_with(b".."));
        let mut view = View { is_folder: below.clone().next().is_some(), is_open, ..View::default() };
        for mount in holding.into_iter().chain(below) {
            view.mounts.push(mount.at.clone());
            let Some(volume) = &mount.volume else {
                view.without_volume = Some(mount.at.clone());
                continue;
            };
            let projected = volume.path("projected.sources");
            let sources = if projected.exists() { projected.items().collect() } else { vec![volume.clone()] };
            for source in sources {
                if self.add_map(&mut view, path, mount, source.get("configMap")).is_none() {
                    view.is_open = true;
                }
            }
        }
        view
    }

    /// Nothing if `at` is not a map whose name and layout are known.
    fn add_map(&self, view: &mut View<'a>, path: &Path, mount: &Mount, at: Place) -> Option<()> {
        let name = literal(&at.get("name")).filter(|_| !mount.at.get("subPathExpr").has_value())?;
        let sub_path = mount.at.get("subPath");
        let sub_path = normalized(Path::new(&if sub_path.has_value() { literal(&sub_path)? } else { String::new() }));
        let item = |it: Place| Some((literal(&it.get("key"))?, normalized(Path::new(&literal(&it.get("path"))?))));
        let items: Vec<(String, PathBuf)> = at.get("items").items().map(item).collect::<Option<_>>()?;
        // Where a file of the volume appears, if that is at the path or below it.
        let place = |inner: &Path| {
            let full = normalized(&mount.path.join(inner.strip_prefix(&sub_path).ok()?));
            full.starts_with(path).then_some(full)
        };

        let delivered = self.delivered(&name);
        let keys = self.keys(&name, &delivered);
        match &keys {
            Keys::Known(keys) if items.is_empty() => view.files.extend(
                keys.iter()
                    .filter_map(|(key, source)| Some(MountedFile { path: place(Path::new(key))?, source: *source })),
            ),
            Keys::Known(keys) => view.files.extend(
                items
                    .iter()
                    .filter_map(|(key, to)| Some(MountedFile { path: place(to)?, source: *keys.get(key.as_str())? })),
            ),
            _ => view.is_open |= items.is_empty() || items.iter().any(|(_, to)| place(to).is_some()),
        }
        let inner = path.strip_prefix(&mount.path).ok().map(|rest| normalized(&sub_path.join(rest)));
        view.is_folder |= inner.as_ref().is_some_and(|inner| inner.as_os_str().is_empty());
        view.is_folder |= items.iter().filter_map(|(_, to)| place(to)).any(|full| full != path);
        let wanted_key = match inner {
            Some(inner) if items.is_empty() => inner.to_str().filter(|key| !key.is_empty()).map(str::to_owned),
            Some(inner) => items.iter().find(|(_, to)| *to == inner).map(|(key, _)| key.clone()),
            None => None,
        };
        view.maps.push(MountedMap { name, at, mount: mount.at.clone(), keys, delivered, wanted_key });
        Some(())
    }

    pub fn can_mount(&self, map: &ConfigMap) -> bool {
        self.namespace.is_empty() || self.namespace == map.namespace
    }

    fn delivered(&self, name: &str) -> Vec<&'a ConfigMap> {
        updater_maps(self.analysis).iter().filter(|map| map.name == name && self.can_mount(map)).collect()
    }

    fn keys(&self, name: &str, delivered: &[&'a ConfigMap]) -> Keys<'a> {
        let project = self.analysis.project;
        let manifests = &project.infrastructure.manifests;
        let written: Vec<_> = manifests.config_maps.named(name).filter(|it| it.is_in(&self.namespace)).collect();
        let is_unread =
            !manifests.config_maps.whole || (project.plugins.is_some() && project.known_plugins().is_none());
        let is_filled_elsewhere = manifests.overlays.generated_maps.iter().any(|it| it == name)
            || written.iter().any(|map| map.body.0.is_none());
        if delivered.is_empty() && (is_unread || is_filled_elsewhere) {
            return Keys::Unknown;
        }
        if written.is_empty() && delivered.is_empty() {
            return Keys::NoMap;
        }
        let of_manifests =
            written.into_iter().flat_map(|map| map.body.0.iter().flatten()).map(|key| (key.as_str(), None));
        let entries = delivered.iter().flat_map(|map| &map.entries);
        Keys::Known(
            of_manifests.chain(entries.map(|(key, entry)| (key.as_str(), Some(entry.file.as_str())))).collect_map(),
        )
    }
}

/// Without an updater the plan holds only what `build` would write, which may never be applied.
pub fn updater_maps<'a>(analysis: &'a Analysis<'_>) -> &'a [ConfigMap] {
    let plan = analysis.plan();
    // A map that cannot exist has a finding of its own, and any mount may be meant for it.
    let is_valid =
        |map: &ConfigMap| names::dns_subdomain(&map.name).is_ok() && names::dns_label(&map.namespace).is_ok();
    if plan.has_updater && plan.maps.iter().all(is_valid) { &plan.maps } else { &[] }
}

fn literal(at: &Place) -> Option<String> {
    at.text().filter(|text| !has_placeholder(text)).map(str::to_owned)
}
