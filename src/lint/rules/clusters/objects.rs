//! Objects that a pod names and its cluster does not have.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::cluster::{Placed, for_each_pod};
use crate::analysis::pod::{ObjectKind, Reference};
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Keys, Listed, Objects};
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
    explanation: "A pod needs a Secret that no Secret, ExternalSecret or SealedSecret among its cluster's \
        manifests gives. The pod stays Pending until plank gives up on it. If the Secret is made by other means, \
        list it as a Secret with a name, a namespace and no data.",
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
    explanation: "A pod needs a key that its Secret or ConfigMap does not have, so it stays Pending until plank \
        gives up on it. Nothing is concluded of an object whose manifest has no keys, or takes them from \
        `dataFrom`.",
};

static MISSING_SERVICE_ACCOUNT: Rule = Rule {
    name: "missing-service-account",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A pod runs as a ServiceAccount that is not among those of its cluster and namespace. The API \
        server refuses the pod, and the job ends in error. The account `default` needs no manifest.",
};

static MISSING_PRIORITY_CLASS: Rule = Rule {
    name: "missing-priority-class",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A pod names a PriorityClass that its cluster does not have. The API server refuses the pod, \
        and the job ends in error.",
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Secret,
    ConfigMap,
    ServiceAccount,
    PriorityClass,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Missing {
    kind: Kind,
    namespace: String,
    name: String,
    key: Option<String>,
}

#[derive(Default)]
struct Mentions {
    places: BTreeSet<Span>,
    clusters: BTreeSet<String>,
}

#[derive(Default)]
struct Tally(BTreeMap<Missing, Mentions>);

impl Tally {
    fn add(&mut self, placed: &Placed, kind: Kind, name: &str, key: Option<&str>, at: Place) {
        let missing =
            Missing { kind, namespace: placed.namespace().into(), name: name.into(), key: key.map(Into::into) };
        let mentions = self.0.entry(missing).or_default();
        mentions.places.insert(at.span());
        mentions.clusters.insert(placed.alias.into());
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let has_any = |it: &Objects| {
        it.secrets.is_complete()
            || it.config_maps.is_complete()
            || it.service_accounts.is_complete()
            || it.priority_classes.is_complete()
    };
    let mut tally = Tally::default();
    for_each_pod(cx, has_any, |placed| {
        check_classes_and_accounts(placed, &mut tally);
        for reference in placed.pod.references().iter().filter(|it| !it.optional && !it.name.is_empty()) {
            check_reference(cx, placed, reference, &mut tally);
        }
    });
    for (missing, mentions) in tally.0 {
        report(cx, &missing, mentions, out);
    }
}

fn check_classes_and_accounts(placed: &Placed, tally: &mut Tally) {
    let Placed { pod, objects, .. } = placed;
    if let Some(account) = pod.service_account
        && account.value != "default"
        && objects.service_accounts.lacks(placed.namespace(), account.value)
    {
        tally.add(placed, Kind::ServiceAccount, account.value, None, pod.place(account.origin));
    }
    if let Some(class) = pod.spec.priority_class_name.as_deref()
        && !["", "system-cluster-critical", "system-node-critical"].contains(&class)
        && objects.priority_classes.lacks("", class)
    {
        tally.add(placed, Kind::PriorityClass, class, None, pod.job.field_at("spec.priorityClassName"));
    }
}

fn check_reference(cx: &Context<'_>, placed: &Placed, reference: &Reference, tally: &mut Tally) {
    let (kind, listed) = match reference.kind {
        ObjectKind::Secret => (Kind::Secret, &placed.objects.secrets),
        ObjectKind::ConfigMap if is_made_elsewhere(cx, reference.name) => return,
        ObjectKind::ConfigMap => (Kind::ConfigMap, &placed.objects.config_maps),
    };
    if !listed.is_complete() {
        return;
    }
    if listed.lacks(placed.namespace(), reference.name) {
        return tally.add(placed, kind, reference.name, None, placed.pod.reference_at(reference));
    }
    for key in reference.keys.iter().filter(|key| !key.is_empty()) {
        let mut copies = listed.find(placed.namespace(), reference.name);
        if copies.all(|object| object.0.as_ref().is_some_and(|keys| !keys.contains(*key))) {
            tally.add(placed, kind, reference.name, Some(key), placed.pod.key_at(reference, key));
        }
    }
}

fn is_made_elsewhere(cx: &Context<'_>, config_map: &str) -> bool {
    let by_updater = match cx.known_plugins() {
        Some(plugins) => {
            let mut maps = plugins.config_updater.maps.values();
            maps.any(|map| map.name == config_map || map.partitioned_names.iter().any(|name| name == config_map))
        }
        None => cx.plugins.is_some(),
    };
    by_updater || config_map == "kube-root-ca.crt"
}

fn report(cx: &Context<'_>, missing: &Missing, Mentions { places, clusters }: Mentions, out: &mut Findings) {
    let Missing { kind, namespace, name, key } = missing;
    let Some(cluster) = clusters.first().and_then(|alias| cx.infrastructure.clusters.get(alias)) else { return };
    let objects = &cluster.objects;
    let noun = if clusters.len() == 1 { "cluster" } else { "clusters" };
    let clusters = format!("the {noun} {}", quoted(clusters));
    let (pending, refused) = ("and without it the pod stays Pending", "so the API server refuses the pod");
    let (rule, noun, effect) = match kind {
        Kind::Secret => (&MISSING_SECRET, "Secret", pending),
        Kind::ConfigMap => (&MISSING_CONFIG_MAP, "ConfigMap", pending),
        Kind::ServiceAccount => (&MISSING_SERVICE_ACCOUNT, "ServiceAccount", refused),
        Kind::PriorityClass => (&MISSING_PRIORITY_CLASS, "PriorityClass", refused),
    };
    let keyed = if *kind == Kind::Secret { &objects.secrets } else { &objects.config_maps };
    if let Some(key) = key {
        let message = format!("the {noun} `{name}` in {clusters} has no key `{key}`, {effect}");
        return advise_on_key(out.add_first(&MISSING_DATA_KEY, places, message), keyed, missing, key);
    }
    let scope = if *kind == Kind::PriorityClass { clusters } else { format!("`{namespace}` of {clusters}") };
    let finding = out.add_first(rule, places, format!("no manifest gives the {noun} `{name}` in {scope}, {effect}"));
    finding.help(match kind {
        Kind::Secret => {
            "correct the name, or add the Secret to the cluster's manifests; it needs no data there".to_owned()
        }
        _ => format!("correct the name, or add the {noun} to the cluster's manifests"),
    });
    match kind {
        Kind::Secret | Kind::ConfigMap => advise_on_name(finding, keyed, missing),
        Kind::ServiceAccount => advise_on_name(finding, &objects.service_accounts, missing),
        Kind::PriorityClass => advise_on_name(finding, &objects.priority_classes, missing),
    }
}

fn advise_on_key(finding: &mut Finding, listed: &Listed<Keys>, missing: &Missing, key: &str) {
    let Some(object) = listed.find(&missing.namespace, &missing.name).last() else { return };
    finding
        .label(object.name_at(), "defined here")
        .help("correct the key, or add it")
        .suggest(key, object.0.iter().flatten().map(String::as_str));
}

fn advise_on_name<T>(finding: &mut Finding, listed: &Listed<T>, Missing { namespace, name, .. }: &Missing) {
    finding.suggest(name, listed.names_in(namespace));
    if let Some(elsewhere) = listed.named(name).next() {
        finding.label(elsewhere.at.path("metadata.namespace"), "one of that name is in this namespace");
    }
    if let Some(maker) = listed.iter().find(|it| it.is_in(namespace) && it.name_at().text() == Some(name)) {
        finding
            .label(maker.name_at(), "this is the name of what makes a Secret")
            .help(format!("use the name of the Secret that it makes, `{}`", maker.meta.name));
    }
}
