//! The Secrets and ConfigMaps that a pod finds in its cluster: those of the manifests, and those of the config updater.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Analysis;
use crate::analysis::delivery::destinations;
use crate::analysis::graph::NodeKind;
use crate::project::model::objects::{Keys, Listed, Object};
use crate::project::model::plugins::ConfigMapSpec;
use crate::syntax::yaml::Place;

/// Where a pod looks for a Secret or a ConfigMap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address<'a> {
    pub kind: NodeKind,
    pub cluster: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

pub enum Presence<'a> {
    /// It may exist, with any keys.
    Unknown,
    Absent,
    /// It is absent, and this entry of the updater writes one of that name somewhere else.
    DeliveredElsewhere(Place),
    Known {
        keys: BTreeSet<&'a str>,
        /// Its manifest's name, or the updater's entry.
        at: Place,
    },
}

/// Looks each address up once.
pub struct Inventory<'a> {
    analysis: &'a Analysis<'a>,
    /// The updater's globs and entries, by the name of each map that they write.
    updated: FxHashMap<&'a str, Vec<(&'a str, &'a ConfigMapSpec)>>,
    found: FxHashMap<Address<'a>, Presence<'a>>,
}

impl<'a> Inventory<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let mut updated = FxHashMap::<_, Vec<_>>::default();
        for (glob, spec) in analysis.project.known_plugins().iter().flat_map(|plugins| &plugins.config_updater.maps) {
            for name in spec.partitioned_names.iter().chain([&spec.name]) {
                updated.entry(name.as_str()).or_default().push((glob.as_str(), spec));
            }
        }
        Self { analysis, updated, found: FxHashMap::default() }
    }

    /// Whether everything is `Unknown`.
    pub fn is_empty(&self) -> bool {
        self.updated.is_empty() && self.analysis.project.infrastructure.clusters.is_empty()
    }

    pub fn find(&mut self, address: Address<'a>) -> &Presence<'a> {
        if !self.found.contains_key(&address) {
            self.found.insert(address, self.look_up(address));
        }
        &self.found[&address]
    }

    /// The objects of that kind in the cluster's manifests.
    pub fn listed(&self, address: Address<'_>) -> Option<&'a Listed<Keys>> {
        let objects = &self.analysis.project.infrastructure.clusters.get(address.cluster)?.objects;
        Some(if address.kind == NodeKind::Secret { &objects.secrets } else { &objects.config_maps })
    }

    fn look_up(&self, address: Address<'a>) -> Presence<'a> {
        let (project, listed) = (self.analysis.project, self.listed(address));
        if address.kind == NodeKind::ConfigMap {
            let may_be_updated = project.plugins.is_some() && project.known_plugins().is_none();
            if address.name == "kube-root-ca.crt" || may_be_updated || listed.is_some_and(|listed| !listed.whole) {
                return Presence::Unknown;
            }
            if let Some(entries) = self.updated.get(address.name) {
                return self.look_up_updated(address, entries).unwrap_or(Presence::Unknown);
            }
        }
        let Some(listed) = listed.filter(|listed| listed.is_complete()) else { return Presence::Unknown };
        let copies = listed.find(address.namespace, address.name);
        match (copies.clone().last(), keys_of(copies)) {
            (None, _) => Presence::Absent,
            (Some(last), Some(keys)) => Presence::Known { keys, at: last.name_at() },
            (Some(_), None) => Presence::Unknown,
        }
    }

    fn look_up_updated(&self, address: Address<'a>, entries: &[(&str, &'a ConfigMapSpec)]) -> Option<Presence<'a>> {
        let (project, Address { cluster, namespace, name, .. }) = (self.analysis.project, address);
        let entry_at = |glob: &str| project.find_in_plugins(|root| root.path("config_updater.maps").entry(glob));
        // A cluster whose maps are not listed may be the service cluster itself.
        let service = &project.infrastructure.manifests.config_maps;
        let listed = self.listed(address).filter(|listed| listed.is_complete()).unwrap_or(service);
        let copies = listed.find(namespace, name);
        let mut keys = keys_of(copies.clone())?;
        let here: Vec<_> = entries.iter().filter(|(_, spec)| self.is_sent_to(spec, address)).collect();
        let Some((first, _)) = here.first() else {
            return Some(match copies.last() {
                Some(last) => Presence::Known { keys, at: last.name_at() },
                None => Presence::DeliveredElsewhere(entry_at(entries.first()?.0)),
            });
        };
        let plan = self.analysis.plan();
        // The files of an idle entry are in another repository, so only a fixed key is known.
        let idle: FxHashSet<&str> = plan.idle.iter().map(|idle| idle.glob.as_str()).collect();
        for (_, spec) in here.iter().filter(|(glob, _)| idle.contains(glob)) {
            keys.insert(Some(spec.key.as_str()).filter(|key| !key.is_empty())?);
        }
        let maps = plan.maps.iter().filter(|map| map.name == name && map.cluster == cluster);
        keys.extend(
            maps.filter(|map| map.namespace == namespace).flat_map(|map| map.entries.keys()).map(String::as_str),
        );
        // The updater records the commit there.
        keys.insert("VERSION");
        Some(Presence::Known { keys, at: entry_at(first) })
    }

    fn is_sent_to(&self, spec: &ConfigMapSpec, Address { cluster, namespace, .. }: Address<'_>) -> bool {
        let project = self.analysis.project;
        let sent = |updater| destinations(updater, spec, project.config.prowjob_namespace());
        project.plugins.as_ref().is_some_and(|plugins| sent(&plugins.config_updater).contains(&(cluster, namespace)))
    }
}

/// The keys of all the copies of an object, unless one does not tell them.
fn keys_of<'a>(copies: impl Iterator<Item = &'a Object<Keys>>) -> Option<BTreeSet<&'a str>> {
    let sets: Option<Vec<_>> = copies.map(|copy| copy.0.as_ref()).collect();
    Some(sets?.into_iter().flatten().map(String::as_str).collect())
}
