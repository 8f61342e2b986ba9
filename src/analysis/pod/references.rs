//! The Secrets and ConfigMaps that a pod reads.

use k8s_openapi::api::core::v1::{EnvVar, KeyToPath, Volume};

use super::DecoratedPod;
use crate::syntax::kube::pod::{Container, Location, Origin, Part, Step};
use crate::syntax::yaml::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    Secret,
    ConfigMap,
}

#[derive(Clone, Debug)]
pub struct Reference<'a> {
    pub kind: ObjectKind,
    pub name: &'a str,
    /// The keys that it must have.
    pub keys: Vec<&'a str>,
    /// Whether the pod starts without it.
    pub optional: bool,
    pub origin: Origin,
    /// From the part at `origin` to the name: fields, and `#` for `index`.
    path: &'static str,
    index: usize,
}

impl<'a> DecoratedPod<'a> {
    /// Those of volumes, decoration's included, then of variables, then the secrets for pulling images.
    pub fn references(&self) -> Vec<Reference<'a>> {
        let mut found = References(Vec::new());
        self.volumes.iter().for_each(|volume| found.of_volume(volume));
        self.all_containers().for_each(|container| found.of_container(container));
        for (index, secret) in self.spec.value.image_pull_secrets.iter().flatten().enumerate() {
            // The kubelet tries to pull without it.
            found
                .add(ObjectKind::Secret, &secret.name, Some(true), self.spec.origin, "imagePullSecrets.#.name")
                .index = index;
        }
        found.0
    }

    /// Where the object is named.
    pub fn reference_at(&self, reference: &Reference) -> Place {
        self.follow(reference, reference.path)
    }

    /// Where one of the object's keys is named, or else the object.
    pub fn key_at(&self, reference: &Reference, key: &str) -> Place {
        let holder = self.follow(reference, reference.path.rsplit_once('.').map_or("", |(holder, _)| holder));
        let items = holder.get("items");
        let mut keys = items.items().chain([holder]).map(|at| at.get("key"));
        keys.find(|at| at.text() == Some(key)).unwrap_or_else(|| self.reference_at(reference))
    }

    fn follow(&self, reference: &Reference, path: &str) -> Place {
        let step = |field: &str| if field == "#" { Step::Index(reference.index) } else { Step::Key(field.into()) };
        self.locate(&Location { origin: reference.origin, path: path.split('.').map(step).collect() })
    }
}

struct References<'a>(Vec<Reference<'a>>);

impl<'a> References<'a> {
    fn add(
        &mut self,
        kind: ObjectKind,
        name: &'a str,
        optional: Option<bool>,
        origin: Origin,
        path: &'static str,
    ) -> &mut Reference<'a> {
        self.0.push_mut(Reference {
            kind,
            name,
            keys: Vec::new(),
            optional: optional == Some(true),
            origin,
            path,
            index: 0,
        })
    }

    fn of_volume(&mut self, &Part { value: volume, origin }: &Part<&'a Volume>) {
        let keys = |items: &'a Option<Vec<KeyToPath>>| items.iter().flatten().map(|item| item.key.as_str()).collect();
        if let Some(secret) = &volume.secret {
            let name = secret.secret_name.as_deref().unwrap_or_default();
            self.add(ObjectKind::Secret, name, secret.optional, origin, "secret.secretName").keys = keys(&secret.items);
        }
        if let Some(map) = &volume.config_map {
            self.add(ObjectKind::ConfigMap, &map.name, map.optional, origin, "configMap.name").keys = keys(&map.items);
        }
        if let Some(secret) = volume.csi.as_ref().and_then(|csi| csi.node_publish_secret_ref.as_ref()) {
            self.add(ObjectKind::Secret, &secret.name, None, origin, "csi.nodePublishSecretRef.name");
        }
        let sources = volume.projected.iter().flat_map(|projected| projected.sources.iter().flatten());
        for (index, source) in sources.enumerate() {
            if let Some(secret) = &source.secret {
                let path = "projected.sources.#.secret.name";
                let reference = self.add(ObjectKind::Secret, &secret.name, secret.optional, origin, path);
                (reference.keys, reference.index) = (keys(&secret.items), index);
            }
            if let Some(map) = &source.config_map {
                let path = "projected.sources.#.configMap.name";
                let reference = self.add(ObjectKind::ConfigMap, &map.name, map.optional, origin, path);
                (reference.keys, reference.index) = (keys(&map.items), index);
            }
        }
    }

    fn of_container(&mut self, container: &Container<'a>) {
        container.env.iter().for_each(|variable| self.of_variable(variable));
        let origin = container.spec.origin;
        for (index, source) in container.spec.value.env_from.iter().flatten().enumerate() {
            if let Some(secret) = &source.secret_ref {
                let path = "envFrom.#.secretRef.name";
                self.add(ObjectKind::Secret, &secret.name, secret.optional, origin, path).index = index;
            }
            if let Some(map) = &source.config_map_ref {
                let path = "envFrom.#.configMapRef.name";
                self.add(ObjectKind::ConfigMap, &map.name, map.optional, origin, path).index = index;
            }
        }
    }

    fn of_variable(&mut self, &Part { value: variable, origin }: &Part<&'a EnvVar>) {
        let Some(source) = &variable.value_from else { return };
        if let Some(secret) = &source.secret_key_ref {
            let path = "valueFrom.secretKeyRef.name";
            self.add(ObjectKind::Secret, &secret.name, secret.optional, origin, path).keys.push(&secret.key);
        }
        if let Some(map) = &source.config_map_key_ref {
            let path = "valueFrom.configMapKeyRef.name";
            self.add(ObjectKind::ConfigMap, &map.name, map.optional, origin, path).keys.push(&map.key);
        }
    }
}
