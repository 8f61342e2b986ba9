//! Objects that a pod names and its cluster does not have.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::cluster::pod_users;
use crate::analysis::graph::{EdgeIndex, NodeKind};
use crate::base::finding::{Finding, Severity};
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Keys, Listed, Objects};
use crate::project::resolve::Job;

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
    explanation: "A pod needs a ConfigMap that is neither among its cluster's manifests nor written by the \
        config updater. The pod stays Pending until plank gives up on it.",
};

static MISSING_DATA_KEY: Rule = Rule {
    name: "missing-data-key",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod needs a key that its Secret or ConfigMap does not have, so it stays Pending until plank gives \
        up on it. An object is not checked if its manifest has no keys, or takes them from `dataFrom`.",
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
    if cx.infrastructure.clusters.is_empty() {
        return;
    }
    let (graph, mut all) = (cx.graph(), BTreeMap::<Missing, Uses>::new());
    for kind in [NodeKind::Secret, NodeKind::ConfigMap, NodeKind::ServiceAccount, NodeKind::PriorityClass] {
        for (node, name) in graph.nodes_of(kind).filter(|(_, name)| !needs_no_manifest(cx, kind, name)) {
            for (job, alias, edge) in pod_users(cx.analysis.project, graph, node) {
                let (Some(cluster), needs) = (cx.infrastructure.clusters.get(alias), graph.edge(edge)) else {
                    continue;
                };
                let keys = needs.keys.iter().copied().filter(|key| !key.is_empty()).map(Some);
                let wanted =
                    std::iter::once(None).chain(keys).map(|key| Missing { kind, namespace: &job.namespace, name, key });
                for missing in wanted.filter(|wanted| !needs.is_optional && wanted.is_missing_from(&cluster.objects)) {
                    all.entry(missing).or_default().entry(alias).or_default().push((job, edge));
                }
            }
        }
    }
    for (missing, uses) in &all {
        let clusters = uses.keys().copied().collect();
        uses.iter().for_each(|(alias, uses)| report(cx, missing, alias, &clusters, uses, out));
    }
}

impl Missing<'_> {
    fn keyed<'o>(&self, objects: &'o Objects) -> &'o Listed<Keys> {
        if self.kind == NodeKind::Secret { &objects.secrets } else { &objects.config_maps }
    }

    /// A key is not missing from an object that is missing itself.
    fn is_missing_from(&self, objects: &Objects) -> bool {
        let (Self { namespace, name, .. }, keyed) = (self, self.keyed(objects));
        match (self.kind, self.key) {
            (NodeKind::ServiceAccount, _) => objects.service_accounts.lacks(namespace, name),
            (NodeKind::PriorityClass, _) => objects.priority_classes.lacks("", name),
            (_, None) => keyed.lacks(namespace, name),
            (_, Some(key)) => {
                let mut copies = keyed.find(namespace, name).peekable();
                keyed.is_complete()
                    && copies.peek().is_some()
                    && copies.all(|object| object.0.as_ref().is_some_and(|keys| !keys.contains(key)))
            }
        }
    }
}

/// Kubernetes or the config updater makes these.
fn needs_no_manifest(cx: &Context<'_>, kind: NodeKind, name: &str) -> bool {
    let is_from_updater = || match cx.known_plugins() {
        Some(plugins) => {
            let mut maps = plugins.config_updater.maps.values();
            maps.any(|map| map.name == name || map.partitioned_names.iter().any(|partition| partition == name))
        }
        None => cx.plugins.is_some(),
    };
    match kind {
        NodeKind::ConfigMap => name == "kube-root-ca.crt" || is_from_updater(),
        NodeKind::ServiceAccount => name == "default",
        NodeKind::PriorityClass => matches!(name, "system-cluster-critical" | "system-node-critical"),
        _ => false,
    }
}

/// The message names all the `clusters` that lack the object, so that a place which several share is reported once.
fn report(
    cx: &Context<'_>,
    missing: &Missing,
    alias: &str,
    clusters: &BTreeSet<&str>,
    uses: &[(&Job, EdgeIndex)],
    out: &mut Findings,
) {
    let (Missing { kind, namespace, name, key }, graph) = (missing, cx.graph());
    let objects = &cx.infrastructure.clusters[alias].objects;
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
        return advise_on_key(finding, missing.keyed(objects), missing, key);
    }
    let scope = if *kind == NodeKind::PriorityClass { clusters } else { format!("`{namespace}` of {clusters}") };
    let places = uses.iter().map(|&(job, edge)| (job, graph.edge_place(edge)));
    let message = format!("no manifest defines the {noun} `{name}` in {scope}, {effect}");
    let finding = out.add_each(rule, name, places, message).in_cluster(alias);
    let remark = if *kind == NodeKind::Secret { "; it needs no data there" } else { "" };
    finding.help(format!("correct the name, or add the {noun} to the cluster's manifests{remark}"));
    match kind {
        NodeKind::ServiceAccount => advise_on_name(finding, &objects.service_accounts, missing),
        NodeKind::PriorityClass => advise_on_name(finding, &objects.priority_classes, missing),
        _ => advise_on_name(finding, missing.keyed(objects), missing),
    }
}

fn advise_on_key(finding: &mut Finding, listed: &Listed<Keys>, missing: &Missing, key: &str) {
    let Some(object) = listed.find(missing.namespace, missing.name).last() else { return };
    finding
        .label(object.name_at(), "defined here")
        .help("correct the key, or add it")
        .suggest(key, object.0.iter().flatten().map(String::as_str));
}

fn advise_on_name<T>(finding: &mut Finding, listed: &Listed<T>, Missing { namespace, name, .. }: &Missing) {
    finding.suggest(name, listed.names_in(namespace));
    if let Some(elsewhere) = listed.named(name).next() {
        finding.label(elsewhere.at.path("metadata.namespace"), "one with that name is in this namespace");
    }
    if let Some(maker) = listed.iter().find(|it| it.is_in(namespace) && it.name_at().text() == Some(name)) {
        finding
            .label(maker.name_at(), "this is the name of the object that creates a Secret")
            .help(format!("use the name of the Secret that it creates, `{}`", maker.meta.name));
    }
}
