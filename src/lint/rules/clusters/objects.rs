//! Objects that a pod names and its cluster does not have.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::analysis::cluster::inventory::{Address, Inventory, Presence};
use crate::analysis::cluster::pod_users;
use crate::analysis::graph::{EdgeIndex, NodeKind};
use crate::base::finding::{Finding, Severity};
use crate::base::words::{Dictionary, quoted};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::Listed;
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &MISSING_SECRET,
        &MISSING_CONFIG_MAP,
        &MISSING_DATA_KEY,
        &MISSING_SERVICE_ACCOUNT,
        &MISSING_PRIORITY_CLASS,
    ],
    checks: &[Check::Project(check)],
};

static MISSING_SECRET: Rule = Rule {
    name: "missing-secret",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod needs a Secret that no Secret, ExternalSecret or SealedSecret in its cluster's manifests \
        provides. The pod stays Pending until plank gives up on it. If the Secret is created some other way, list it \
        as a Secret with a name, a namespace and no data.",
};

static MISSING_CONFIG_MAP: Rule = Rule {
    name: "missing-config-map",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod needs a ConfigMap that is neither among its cluster's manifests nor written to its cluster \
        and namespace by the config updater. The pod stays Pending until plank gives up on it. An entry of the \
        updater that names no cluster writes only to `prowjob_namespace` in `default`.",
};

static MISSING_DATA_KEY: Rule = Rule {
    name: "missing-data-key",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod needs a key that its Secret or ConfigMap does not have, so it stays Pending until plank gives \
        up on it. An object is not checked if its manifest has no keys, or takes them from `dataFrom`. An \
        ExternalSecret with `template.data` has only those keys, unless its `mergePolicy` is `Merge`. A map of the \
        config updater has a key for each file.",
};

static MISSING_SERVICE_ACCOUNT: Rule = Rule {
    name: "missing-service-account",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A pod runs as a ServiceAccount that does not exist in its cluster and namespace. The API server \
        refuses the pod, and the job ends in error. The `default` account needs no manifest.",
};

static MISSING_PRIORITY_CLASS: Rule = Rule {
    name: "missing-priority-class",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A pod names a PriorityClass that its cluster does not have. The API server refuses the pod, \
        and the job ends in error.",
};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Missing<'a> {
    kind: NodeKind,
    namespace: &'a str,
    name: &'a str,
    key: Option<&'a str>,
}

/// For each cluster, the jobs and the edges that name an object.
type Uses<'a> = BTreeMap<&'a str, Vec<(&'a Job, EdgeIndex)>>;

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut inventory = Inventory::new(cx.analysis);
    if inventory.is_empty() {
        return;
    }
    let (graph, mut all) = (cx.graph(), BTreeMap::<Missing, Uses>::new());
    let kinds: &[NodeKind] = match cx.infrastructure.clusters.is_empty() {
        true => &[NodeKind::ConfigMap],
        false => &[NodeKind::Secret, NodeKind::ConfigMap, NodeKind::ServiceAccount, NodeKind::PriorityClass],
    };
    for &kind in kinds {
        for (node, name) in graph.nodes_of(kind) {
            for (job, alias, edge) in pod_users(cx.analysis.project, graph, node) {
                let needs = graph.edge(edge);
                let keys = needs.keys.iter().copied().filter(|key| !key.is_empty()).map(Some);
                for key in std::iter::once(None).chain(keys).filter(|_| !needs.is_optional) {
                    let wanted = Missing { kind, namespace: &job.namespace, name, key };
                    if wanted.is_missing_from(cx, alias, &mut inventory) {
                        all.entry(wanted).or_default().entry(alias).or_default().push((job, edge));
                    }
                }
            }
        }
    }
    let mut neighbours = FxHashMap::default();
    for (missing, uses) in &all {
        let clusters = uses.keys().copied().collect();
        for (alias, uses) in uses {
            let Some(finding) = report(cx, &mut inventory, missing, alias, &clusters, uses, out) else { continue };
            let (objects, key) =
                (&cx.infrastructure.clusters[*alias].objects, (*alias, missing.kind, missing.namespace));
            let known = neighbours.entry(key);
            match missing.kind {
                NodeKind::Secret => advise_on_name(finding, &objects.secrets, missing, known),
                NodeKind::ConfigMap => advise_on_name(finding, &objects.config_maps, missing, known),
                NodeKind::ServiceAccount => advise_on_name(finding, &objects.service_accounts, missing, known),
                _ => advise_on_name(finding, &objects.priority_classes, missing, known),
            }
        }
    }
}

impl<'a> Missing<'a> {
    fn address(&self, cluster: &'a str) -> Address<'a> {
        Address { kind: self.kind, cluster, namespace: self.namespace, name: self.name }
    }

    /// A key is not missing from an object that is missing itself.
    fn is_missing_from(&self, cx: &Context<'_>, alias: &'a str, inventory: &mut Inventory<'a>) -> bool {
        let objects = cx.infrastructure.clusters.get(alias).map(|cluster| &cluster.objects);
        match (self.kind, self.name) {
            // Kubernetes makes these.
            (NodeKind::ServiceAccount, "default")
            | (NodeKind::PriorityClass, "system-cluster-critical" | "system-node-critical") => false,
            (NodeKind::ServiceAccount, name) => {
                objects.is_some_and(|it| it.service_accounts.lacks(self.namespace, name))
            }
            (NodeKind::PriorityClass, name) => objects.is_some_and(|it| it.priority_classes.lacks("", name)),
            _ => match inventory.find(self.address(alias)) {
                Presence::Unknown => false,
                Presence::Absent | Presence::DeliveredElsewhere(_) => self.key.is_none(),
                Presence::Known { keys, .. } => self.key.is_some_and(|key| !keys.contains(key)),
            },
        }
    }
}

/// The message names all the `clusters` that lack the object, so that a place which several share is reported once.
/// Returns the finding if it is about a name that no manifest has.
fn report<'a, 'f>(
    cx: &Context<'_>,
    inventory: &mut Inventory<'a>,
    missing: &Missing<'a>,
    alias: &'a str,
    clusters: &BTreeSet<&str>,
    uses: &[(&Job, EdgeIndex)],
    out: &'f mut Findings,
) -> Option<&'f mut Finding> {
    let (Missing { kind, namespace, name, key }, graph) = (missing, cx.graph());
    let address = missing.address(alias);
    let noun = if clusters.len() == 1 { "cluster" } else { "clusters" };
    let clusters = format!("the {noun} {}", quoted(clusters));
    let (pending, refused) = ("and without it the pod stays Pending", "so the API server refuses the pod");
    let (rule, noun, effect) = match kind {
        NodeKind::Secret => (&MISSING_SECRET, "Secret", pending),
        NodeKind::ConfigMap => (&MISSING_CONFIG_MAP, "ConfigMap", pending),
        NodeKind::ServiceAccount => (&MISSING_SERVICE_ACCOUNT, "ServiceAccount", refused),
        _ => (&MISSING_PRIORITY_CLASS, "PriorityClass", refused),
    };
    if let Some(key) = key {
        let places = uses.iter().map(|&(job, edge)| (job, graph.key_place(edge, key)));
        let message = format!("the {noun} `{name}` in {clusters} has no key `{key}`, {effect}");
        let finding = out.add_each(&MISSING_DATA_KEY, &format!("{name}/{key}"), places, message).in_cluster(alias);
        advise_on_key(finding, inventory, address, key);
        return None;
    }
    let scope = if *kind == NodeKind::PriorityClass { clusters } else { format!("`{namespace}` of {clusters}") };
    let places = uses.iter().map(|&(job, edge)| (job, graph.edge_place(edge)));
    if *kind == NodeKind::ConfigMap
        && let Presence::DeliveredElsewhere(entry) = inventory.find(address)
    {
        let message = format!("the config updater does not write the ConfigMap `{name}` to {scope}, {effect}");
        out.add_each(rule, name, places, message)
            .in_cluster(alias)
            .label(entry.key_span(), "this entry writes it elsewhere")
            .help(format!("add the namespace `{namespace}` for `{alias}` to the entry's `clusters` or its group"));
        return None;
    }
    let message = format!("no manifest defines the {noun} `{name}` in {scope}, {effect}");
    let finding = out.add_each(rule, name, places, message).in_cluster(alias);
    let remark = if *kind == NodeKind::Secret { "; it needs no data there" } else { "" };
    Some(finding.help(format!("correct the name, or add the {noun} to the cluster's manifests{remark}")))
}

pub(super) fn advise_on_key<'a>(finding: &mut Finding, inventory: &mut Inventory<'a>, address: Address<'a>, key: &str) {
    let mut copies = inventory.listed(address).into_iter().flat_map(|it| it.find(address.namespace, address.name));
    let Presence::Known { keys, at } = inventory.find(address) else { return };
    finding.label(at, "defined here").help("correct the key, or add it");
    let fetches_it = |spec: Place| spec.get("data").items().any(|item| item.get("secretKey").text() == Some(key));
    if copies.any(|copy| ["spec", "spec.externalSecretSpec"].iter().any(|spec| fetches_it(copy.at.path(spec)))) {
        finding.help("the ExternalSecret's template leaves it out: add it there, or set `mergePolicy: Merge`");
    } else {
        finding.suggest(key, keys.iter().copied());
    }
}

/// The objects of one kind in one namespace.
struct Neighbours<'a> {
    names: Dictionary<'a>,
    /// By the name that each is written under, which for an ExternalSecret need not be that of its Secret.
    makers: FxHashMap<String, (Place, &'a str)>,
}

fn advise_on_name<'a, T, K>(
    finding: &mut Finding,
    listed: &'a Listed<T>,
    Missing { namespace, name, .. }: &Missing<'a>,
    known: Entry<'_, K, Neighbours<'a>>,
) {
    let neighbours = known.or_insert_with(|| {
        let mut makers = FxHashMap::default();
        for object in listed.iter().filter(|it| it.is_in(namespace)) {
            let at = object.name_at();
            makers.entry(at.text().unwrap_or_default().to_owned()).or_insert((at, object.name()));
        }
        Neighbours { names: Dictionary::new(listed.names_in(namespace)), makers }
    });
    finding.suggest(name, neighbours.names.near(name));
    if let Some(elsewhere) = listed.named(name).next() {
        finding.label(elsewhere.at.path("metadata.namespace"), "one with that name is in this namespace");
    }
    if let Some((at, made)) = neighbours.makers.get(*name) {
        finding
            .label(at, "this is the name of the object that creates a Secret")
            .help(format!("use the name of the Secret that it creates, `{made}`"));
    }
}
