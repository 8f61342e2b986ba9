//! Keys that a pod opens as files. The pod starts without them, and fails later.

use k8s_openapi::api::core::v1::{KeyToPath, Volume, VolumeMount};

use super::objects::advise_on_key;
use crate::analysis::cluster::inventory::{Address, Inventory, Presence};
use crate::analysis::cluster::pod_destination;
use crate::analysis::graph::NodeKind;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::{Job, ListItem};

pub static FAMILY: Family = Family { rules: &[&MISSING_MOUNTED_FILE], checks: &[Check::Project(check)] };

static MISSING_MOUNTED_FILE: Rule = Rule {
    name: "missing-mounted-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A pod looks for a file that its Secret or ConfigMap volume does not have. A `subPath` must be a key, \
        or one of the paths under `items`, or else an empty folder is mounted. Decoration reads the key \
        `service-account.json` of `gcs_credentials_secret` and `s3_credentials_secret`, and fails without it.",
};

const STORAGE_KEY: &str = "service-account.json";

fn check(cx: &Context<'_>, out: &mut Findings) {
    let (project, mut inventory) = (cx.analysis.project, Inventory::new(cx.analysis));
    // For each shape of pod, whether a mount has a `subPath`.
    let mut has_sub_path = Vec::from_iter(project.all_jobs().map(|_| None));
    for job in project.jobs.iter().filter(|job| job.runs_in_pod()) {
        let mounts = || (0..job.containers().len()).flat_map(|container| job.mounts(container));
        let has_sub_path =
            *has_sub_path[job.pod_classes.shape].get_or_insert_with(|| mounts().any(|it| it.value.sub_path.is_some()));
        if !has_sub_path && cx.infrastructure.clusters.is_empty() {
            continue;
        }
        out.now_checking(job);
        let cluster = pod_destination(project, job).filter(|_| !inventory.is_empty());
        for mount in mounts().take_while(|_| has_sub_path) {
            check_sub_path(job, cluster, mount, &mut inventory, out);
        }
        if let Some(cluster) = cluster.filter(|cluster| cx.infrastructure.clusters.contains_key(*cluster)) {
            check_storage(job, cluster, &mut inventory, out);
        }
    }
}

fn lacks_key<'a>(inventory: &mut Inventory<'a>, address: Address<'a>, key: &str) -> bool {
    matches!(inventory.find(address), Presence::Known { keys, .. } if !keys.contains(key))
}

fn check_storage<'a>(job: &'a Job, cluster: &'a str, inventory: &mut Inventory<'a>, out: &mut Findings) {
    let Some(config) = &job.decoration else { return };
    for (setting, name) in [
        ("gcs_credentials_secret", &config.gcs_credentials_secret),
        ("s3_credentials_secret", &config.s3_credentials_secret),
    ] {
        let Some(name) = name.as_deref().filter(|name| !name.is_empty()) else { continue };
        let address = Address { kind: NodeKind::Secret, cluster, namespace: &job.namespace, name };
        if lacks_key(inventory, address, STORAGE_KEY)
            && let Some(at) = job.decoration_at(setting)
        {
            let message =
                format!("the Secret `{name}` in the cluster `{cluster}` has no key `{STORAGE_KEY}`, so uploads fail");
            let finding = out.add(&MISSING_MOUNTED_FILE, at, message).about(name).in_cluster(cluster);
            advise_on_key(finding, inventory, address, STORAGE_KEY);
            finding.help(format!("put the credentials under `{STORAGE_KEY}`: decoration reads no other key"));
        }
    }
}

/// The kind and name of a volume's object, and its `items`. None if the object is optional.
fn source(volume: &Volume) -> Option<(NodeKind, &str, &[KeyToPath])> {
    let (kind, name, items, optional) = match (&volume.secret, &volume.config_map) {
        (Some(secret), None) => (NodeKind::Secret, secret.secret_name.as_ref()?, &secret.items, secret.optional),
        (None, Some(map)) => (NodeKind::ConfigMap, &map.name, &map.items, map.optional),
        _ => return None,
    };
    (optional != Some(true)).then_some((kind, name.as_str(), items.as_deref().unwrap_or_default()))
}

fn first_step(path: &str) -> Option<&str> {
    path.split('/').find(|step| !matches!(*step, "" | "."))
}

fn check_sub_path<'a>(
    job: &'a Job,
    cluster: Option<&'a str>,
    mount: ListItem<'a, VolumeMount>,
    inventory: &mut Inventory<'a>,
    out: &mut Findings,
) {
    // The kubelet keeps its own files in the volume under `..data`.
    let file = mount.value.sub_path.as_deref().and_then(first_step).filter(|file| !file.starts_with(".."));
    let Some(file) = file else { return };
    let Some(volume) = job.volumes().find(|volume| volume.value.name == mount.value.name) else { return };
    let Some((kind, name, items)) = source(volume.value) else { return };
    let (at, effect) = (|| mount.at().get("subPath"), "so an empty folder is mounted in its place");
    let paths = || items.iter().filter_map(|item| first_step(&item.path));
    if let Some(cluster) = cluster.filter(|_| items.is_empty()) {
        let address = Address { kind, cluster, namespace: &job.namespace, name };
        if lacks_key(inventory, address, file) {
            let message = format!("`{name}` in the cluster `{cluster}` has no key `{file}`, {effect}");
            let finding = out.add(&MISSING_MOUNTED_FILE, at(), message).about(name).in_cluster(cluster);
            advise_on_key(finding, inventory, address, file);
        }
    } else if !items.is_empty() && paths().all(|path| path != file) {
        out.add(&MISSING_MOUNTED_FILE, at(), format!("the volume's `items` have no path `{file}`, {effect}"))
            .label(volume.at().get("name"), "the volume")
            .help("use the `path` of one of its `items`")
            .suggest(file, paths());
    }
}
