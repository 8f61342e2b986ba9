//! From the documents of manifests to objects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::manifests::patches::Patches;
use crate::base::fault::{Fault, FaultKind};
use crate::base::sorting::CollectMap;
use crate::project::model::components::Overlays;
use crate::project::model::kustomize::Kustomization;
use crate::project::model::objects::{
    Amounts, Keys, LimitRange, Listed, Metadata, Node, Object, Objects, PriorityClass, QuotaScope, ResourceQuota,
    RuntimeClass,
};
use crate::project::model::shipwright::{Build, BuildRun, Parameter, Strategy, Version};
use crate::syntax::yaml::{Coercion, Decoder, Place};

const SHIPWRIGHT: &str = "shipwright.io";
const WORKLOADS: &[(&str, &str)] =
    &[("apps", "Deployment"), ("apps", "StatefulSet"), ("extensions", "Deployment"), ("batch", "CronJob")];

pub struct Document {
    pub group: String,
    version: String,
    pub kind: String,
    at: Place,
}

impl Document {
    pub fn of_kind(&self, group: &str, kind: &str) -> Option<Place> {
        (self.group == group && self.kind == kind).then(|| self.at.clone())
    }

    pub fn is_shipwrights(&self) -> bool {
        self.group == SHIPWRIGHT
    }

    fn has_namespace(&self) -> bool {
        !["Node", "RuntimeClass", "PriorityClass"].contains(&&*self.kind) && !self.kind.starts_with("Cluster")
    }
}

/// A kustomization that takes in an object.
pub struct Layer {
    pub kustomization: Kustomization,
    pub patches: Patches,
    pub may_change_keys: bool,
}

/// A document as it is applied: through these kustomizations, from the innermost on.
#[derive(Clone, Copy)]
pub struct Applied<'a> {
    pub document: &'a Document,
    pub layers: &'a [Arc<Layer>],
    /// A kustomization lists its file as a patch.
    pub is_patch: bool,
}

/// The object at `root`, or those of a list. Nothing for YAML that is no Kubernetes object.
pub fn documents(root: &Place) -> Vec<Document> {
    within(root, None, None)
}

/// The items of a list such as `NodeList` need not repeat their kind.
fn within(at: &Place, api_version: Option<&str>, kind: Option<&str>) -> Vec<Document> {
    if at.is_list() {
        return at.items().flat_map(|item| within(&item, api_version, kind)).collect();
    }
    let (own_version, own_kind) = (at.entry("apiVersion"), at.entry("kind"));
    let (Some(api_version), Some(kind)) = (own_version.as_str().or(api_version), own_kind.as_str().or(kind)) else {
        return Vec::new();
    };
    if let Some(item_kind) = kind.strip_suffix("List") {
        return within(&at.entry("items"), Some(api_version), Some(item_kind).filter(|_| at.entry("items").is_list()));
    }
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    vec![Document { group: group.into(), version: version.into(), kind: kind.into(), at: at.clone() }]
}

/// `whole` tells whether every file was read.
pub fn decode<'a>(documents: impl Iterator<Item = Applied<'a>>, whole: bool, faults: &mut Vec<Fault>) -> Objects {
    let mut reader = Reader { documents: documents.collect(), whole, faults };
    let strategy_of = |kind| [(SHIPWRIGHT, kind)];
    Objects {
        workloads: reader.all(WORKLOADS, |_, _| ()),
        // Knative makes a Service for each of its own.
        services: reader.all(&[("", "Service"), ("serving.knative.dev", "Service")], |_, _| ()),
        overlays: Overlays::default(),
        nodes: reader.latest(("", "Node"), node),
        runtime_classes: reader.latest(("node.k8s.io", "RuntimeClass"), runtime_class),
        priority_classes: reader.latest(("scheduling.k8s.io", "PriorityClass"), |fields, _| PriorityClass {
            global_default: fields.get("globalDefault"),
        }),
        service_accounts: reader.all(&[("", "ServiceAccount")], |_, _| ()),
        secrets: reader.all(SECRET_MAKERS, secret),
        config_maps: reader.all(&[("", "ConfigMap")], |fields, _| fields.keys(&["data", "binaryData"])),
        quotas: reader.latest(("", "ResourceQuota"), quota),
        limit_ranges: reader.latest(("", "LimitRange"), |fields, _| LimitRange { limits: fields.get("spec.limits") }),
        builds: reader
            .all(&[(SHIPWRIGHT, "Build")], |fields, _| Build { version: fields.version(), spec: fields.get("spec") }),
        build_runs: reader.all(&[(SHIPWRIGHT, "BuildRun")], build_run),
        strategies: reader.all(&strategy_of("BuildStrategy"), strategy),
        cluster_strategies: reader.all(&strategy_of("ClusterBuildStrategy"), strategy),
    }
}

struct Reader<'a, 'f> {
    documents: Vec<Applied<'a>>,
    whole: bool,
    faults: &'f mut Vec<Fault>,
}

type ReadBody<T> = fn(&mut Fields<'_>, &mut Metadata) -> T;

impl Reader<'_, '_> {
    fn all<T>(&mut self, kinds: &[(&str, &str)], body: ReadBody<T>) -> Listed<T> {
        let (objects, whole) = self.objects(kinds, body, false);
        Listed::new(objects, whole)
    }

    /// Of an object that is given twice, keeps what `kubectl apply` would leave. Patches are merged into it.
    fn latest<T>(&mut self, kind: (&str, &str), body: ReadBody<T>) -> Listed<T> {
        let (objects, whole) = self.objects(&[kind], body, true);
        let by_name: BTreeMap<String, Object<T>> = objects.into_iter().map(|it| (it.full_name(), it)).collect_map();
        Listed::new(by_name.into_values().collect(), whole)
    }

    fn objects<T>(&mut self, kinds: &[(&str, &str)], body: ReadBody<T>, merges: bool) -> (Vec<Object<T>>, bool) {
        let (mut objects, mut whole) = (Vec::new(), self.whole);
        let is_wanted = |it: &&Applied<'_>| kinds.contains(&(it.document.group.as_str(), it.document.kind.as_str()));
        for &Applied { document, layers, is_patch } in self.documents.iter().filter(is_wanted) {
            if merges && is_patch {
                continue;
            }
            let is_patched = layers.iter().any(|layer| layer.may_change_keys);
            let mut fields = Fields { document, patches: Vec::new(), is_patched, decoder: Decoder::default() };
            let mut meta: Metadata = fields.get("metadata");
            let (known, written_name) = (self.faults.len(), meta.name.clone());
            for layer in layers {
                match merges.then(|| layer.patches.of_object(document, [&written_name, &meta.name], &meta.namespace)) {
                    Some(Ok(patches)) => fields.patches.extend(patches),
                    Some(Err(at)) => {
                        let message = format!("this patch is not followed, so the {} is skipped", document.kind);
                        self.faults.push(Fault::new(FaultKind::Unrendered, at, message));
                    }
                    None => {}
                }
                layer.kustomization.rename(&mut meta.name, &mut meta.namespace);
            }
            if !layers.is_empty() && !document.has_namespace() {
                meta.namespace.clear();
            }
            let body = body(&mut fields, &mut meta);
            self.faults.extend(
                fields.decoder.faults.into_iter().filter(|fault| fault.kind == FaultKind::Value).map(unless_unfilled),
            );
            // A name that a template fills in may turn out to be any.
            let is_template =
                [&meta.name, &meta.namespace].iter().any(|name| name.contains(['$', '{']) || name.contains("__"));
            if self.faults.len() == known && !is_template {
                objects.push(Object { at: document.at.clone(), meta, body });
            } else {
                whole = false;
            }
        }
        (objects, whole)
    }
}

/// A value of the wrong type may be one that a template or a script fills in.
fn unless_unfilled(fault: Fault) -> Fault {
    match ["{{", "${", "__"].iter().any(|sign| fault.span.text().contains(sign)) {
        true => Fault::new(FaultKind::Unrendered, fault.span, "this is a placeholder, so its object is skipped"),
        false => fault,
    }
}

struct Fields<'a> {
    document: &'a Document,
    /// Strategic merge patches, the uppermost last.
    patches: Vec<Place>,
    is_patched: bool,
    decoder: Decoder,
}

impl Fields<'_> {
    fn at(&self, path: &str) -> Place {
        let patched = self.patches.iter().rev().map(|patch| patch.path(path)).find(Place::exists);
        patched.unwrap_or_else(|| self.document.at.path(path))
    }

    /// A patch replaces a list, but adds to a map. Null removes an entry, or all of them.
    fn merged<V: DeserializeOwned>(&mut self, path: &str) -> BTreeMap<String, V> {
        let mut map: BTreeMap<String, V> = BTreeMap::new();
        for (depth, layer) in std::iter::once(&self.document.at).chain(&self.patches).enumerate() {
            let at = layer.path(path);
            let mut steps = path.match_indices('.').map(|(end, _)| &path[..end]).chain([path]);
            if steps.any(|step| layer.path(step).exists() && layer.path(step).is_null()) {
                map.clear();
            } else if at.exists() && depth == 0 {
                map = self.decoder.decode(&at, Coercion::Off);
            } else {
                for (key, value) in at.entries() {
                    match self.decoder.decode(&value, Coercion::Off) {
                        Some(value) => map.insert(key.to_owned(), value),
                        None => map.remove(key),
                    };
                }
            }
        }
        map
    }

    fn get<T: DeserializeOwned + Default>(&mut self, path: &str) -> T {
        let at = self.at(path);
        if at.exists() { self.decoder.decode(&at, Coercion::Off) } else { T::default() }
    }

    fn has(&self, path: &str) -> bool {
        let at = self.at(path);
        at.items().next().is_some() || at.entries().next().is_some()
    }

    /// A manifest with no keys at all stands for an object that something else fills.
    fn keys(&self, maps: &[&str]) -> Keys {
        let mut keys = BTreeSet::new();
        for map in maps {
            keys.extend(self.at(map).entries().map(|(key, _)| key.to_owned()));
        }
        Keys(Some(keys).filter(|keys| !keys.is_empty() && !self.is_patched))
    }

    fn version(&self) -> Version {
        if self.document.version == "v1alpha1" { Version::Alpha } else { Version::Beta }
    }
}

fn node(fields: &mut Fields<'_>, _: &mut Metadata) -> Node {
    let amounts = if fields.has("status.allocatable") { "status.allocatable" } else { "status.capacity" };
    Node {
        labels: fields.merged("metadata.labels"),
        taints: fields.get("spec.taints"),
        allocatable: fields.merged(amounts),
    }
}

fn runtime_class(fields: &mut Fields<'_>, _: &mut Metadata) -> RuntimeClass {
    RuntimeClass {
        handler: fields.get("handler"),
        overhead: fields.merged("overhead.podFixed"),
        node_selector: fields.merged("scheduling.nodeSelector"),
        tolerations: fields.get("scheduling.tolerations"),
    }
}

fn quota(fields: &mut Fields<'_>, _: &mut Metadata) -> ResourceQuota {
    let hard: Amounts = fields.merged("spec.hard");
    let mut scopes: Vec<QuotaScope> = fields.get("spec.scopeSelector.matchExpressions");
    let plain = |scope_name| QuotaScope { scope_name, operator: "Exists".into(), values: Vec::new() };
    scopes.extend(fields.get::<Vec<String>>("spec.scopes").into_iter().map(plain));
    ResourceQuota { hard, scopes }
}

const SECRET_MAKERS: &[(&str, &str)] = &[
    ("", "Secret"),
    ("external-secrets.io", "ExternalSecret"),
    ("external-secrets.io", "ClusterExternalSecret"),
    ("kubernetes-client.io", "ExternalSecret"),
    ("bitnami.com", "SealedSecret"),
];

fn secret(fields: &mut Fields<'_>, meta: &mut Metadata) -> Keys {
    match (fields.document.group.as_str(), fields.document.kind.as_str()) {
        ("external-secrets.io", "ExternalSecret") => external_secret(fields, meta, "spec"),
        ("external-secrets.io", _) => {
            rename(meta, &fields.at("spec.externalSecretName"));
            external_secret(fields, meta, "spec.externalSecretSpec")
        }
        ("kubernetes-client.io", _) => fetched_keys(fields, "spec", "name", &["template.data", "template.stringData"]),
        ("bitnami.com", _) => fields.keys(&["spec.encryptedData", "spec.template.data"]),
        // Kubernetes fills in a token's keys.
        _ if fields.at("type").text() == Some("kubernetes.io/service-account-token") => Keys(None),
        _ => fields.keys(&["data", "stringData"]),
    }
}

fn external_secret(fields: &Fields<'_>, meta: &mut Metadata, spec: &str) -> Keys {
    let target = fields.at(spec).get("target");
    rename(meta, &target.get("name"));
    let adds_to_another = target.get("creationPolicy").text().is_some_and(|policy| policy.contains("Merge"));
    if adds_to_another || target.path("template.templateFrom").items().next().is_some() {
        return Keys(None);
    }
    // What is fetched only fills in a template's data, unless the two are merged.
    let templated = fields.keys(&[&format!("{spec}.target.template.data")]);
    if templated.0.is_some() && target.path("template.mergePolicy").text() != Some("Merge") {
        return templated;
    }
    fetched_keys(fields, spec, "secretKey", &["target.template.data"])
}

fn rename(meta: &mut Metadata, name: &Place) {
    if let Some(name) = name.text().filter(|name| !name.is_empty()) {
        name.clone_into(&mut meta.name);
    }
}

/// The keys that an ExternalSecret names, unless it also takes all those of a remote secret.
fn fetched_keys(fields: &Fields<'_>, spec: &str, key_field: &str, templates: &[&str]) -> Keys {
    let spec = fields.at(spec);
    if ["dataFrom", "dataFromWithOptions"].iter().any(|list| spec.get(list).items().next().is_some()) {
        return Keys(None);
    }
    let named: Option<BTreeSet<String>> =
        spec.get("data").items().map(|it| it.get(key_field).text().map(str::to_owned)).collect();
    let Some(mut keys) = named else { return Keys(None) };
    for template in templates {
        keys.extend(spec.path(template).entries().map(|(key, _)| key.to_owned()));
    }
    Keys(Some(keys).filter(|keys| !keys.is_empty()))
}

fn build_run(fields: &mut Fields<'_>, _: &mut Metadata) -> BuildRun {
    let version = fields.version();
    let (name, embedded) = match version {
        Version::Alpha => ("spec.buildRef.name", "spec.buildSpec"),
        Version::Beta => ("spec.build.name", "spec.build.spec"),
    };
    BuildRun {
        version,
        build_name: fields.get(name),
        build_name_at: fields.at(name),
        embedded: fields.get(embedded),
        param_values: fields.get("spec.paramValues"),
    }
}

fn strategy(fields: &mut Fields<'_>, _: &mut Metadata) -> Strategy {
    let mut parameters: Vec<Parameter> = fields.get("spec.parameters");
    let version = fields.version();
    if version == Version::Beta {
        return Strategy { version, parameters };
    }
    // Conversion declares a parameter for each of these old placeholders that a step uses.
    let at = fields.at("spec.buildSteps");
    let steps = at.to_json().to_string();
    for (name, placeholders, default) in [
        ("dockerfile", &["$(build.dockerfile)", "$(params.DOCKERFILE)"][..], Some("Dockerfile")),
        ("builder-image", &["$(build.builder.image)"], None),
    ] {
        if placeholders.iter().any(|placeholder| steps.contains(placeholder)) {
            let default = default.map(str::to_owned);
            parameters.push(Parameter { at: at.clone(), name: name.into(), default, ..Parameter::default() });
        }
    }
    Strategy { version, parameters }
}
