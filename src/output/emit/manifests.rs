//! The ConfigMaps, and a kustomization for each cluster.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::out_folder::Contents;
use crate::analysis::delivery::{ConfigMap, Plan};
use crate::base::parallel;
use crate::syntax::yaml;

/// A client-side apply copies the whole object into an annotation, and those are limited to 256 KiB. The margin is
/// for what other tools add.
const CLIENT_SIDE_APPLY_BYTES: usize = 240 << 10;

/// Flux's annotation. It also tells that a map in OUT is one which Prow cannot run without.
pub const FLUX_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Manifest<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    data: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    binary_data: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: &'a str,
    namespace: &'a str,
    labels: BTreeMap<&'a str, &'a str>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    annotations: BTreeMap<&'a str, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Kustomization<'a> {
    api_version: &'a str,
    kind: &'a str,
    resources: Vec<String>,
}

pub fn manifests(plan: &Plan) -> Result<Contents> {
    let mut files = Contents::new();
    let mut resources: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for map in &plan.maps {
        let (cluster, resource) = location(map);
        files.insert(format!("{cluster}/{resource}"), config_map(map)?);
        resources.entry(cluster).or_default().push(resource);
    }
    for (cluster, resources) in resources {
        let kustomization =
            Kustomization { api_version: "kustomize.config.k8s.io/v1beta1", kind: "Kustomization", resources };
        files.insert(format!("{cluster}/kustomization.yaml"), yaml::to_string(&kustomization)?);
    }
    Ok(files)
}

/// The folder of its cluster, and its path from there.
pub fn location(map: &ConfigMap) -> (String, String) {
    (path_step(&map.cluster), format!("{}/{}.yaml", path_step(&map.namespace), path_step(&map.name)))
}

fn config_map(map: &ConfigMap) -> Result<String> {
    let labels = [("app.kubernetes.io/name", "prow"), ("app.kubernetes.io/component", "updateconfig-plugin")].into();
    let mut manifest = Manifest {
        api_version: "v1",
        kind: "ConfigMap",
        metadata: Metadata { name: &map.name, namespace: &map.namespace, labels, annotations: BTreeMap::new() },
        data: BTreeMap::new(),
        binary_data: BTreeMap::new(),
    };
    let payloads = parallel::map(&Vec::from_iter(map.entries.values()), |entry| entry.payload());
    for ((key, entry), payload) in map.entries.iter().zip(payloads) {
        let payload = payload.map_err(|cause| anyhow!("cannot read {}: {cause}", entry.file))?;
        match str::from_utf8(payload) {
            Ok(text) => _ = manifest.data.insert(key, text),
            Err(_) => _ = manifest.binary_data.insert(key, BASE64_STANDARD.encode(payload)),
        }
    }
    let is_large = serde_json::to_vec(&manifest)?.len() > CLIENT_SIDE_APPLY_BYTES;
    let mut argo_options = Vec::from_iter(is_large.then_some("ServerSideApply=true"));
    if !map.roles.is_empty() {
        manifest.metadata.annotations.insert(FLUX_PRUNE, "disabled".to_owned());
        argo_options.extend(["Prune=false", "Delete=false"]);
    }
    if !argo_options.is_empty() {
        manifest.metadata.annotations.insert("argocd.argoproj.io/sync-options", argo_options.join(","));
    }
    Ok(yaml::to_string(&manifest)?.split_inclusive('\n').map(line_by_line).collect())
}

/// Text with CRLF or a byte order mark can only be written in quotes. Breaking that at each of its lines keeps the
/// diff of an edit small.
fn line_by_line(line: &str) -> Cow<'_, str> {
    let entry = line.strip_prefix("  ").filter(|rest| !rest.starts_with(' ') && rest.ends_with("\"\n"));
    let Some((key, quoted)) = entry.and_then(|entry| entry.split_once(": \"")) else { return line.into() };
    let (mut broken, mut rest) = (format!("  {key}: \""), quoted);
    while let Some(start) = rest.find('\\') {
        let (done, after) = rest.split_at(rest.ceil_char_boundary(start + 2));
        (broken, rest) = (broken + done, after);
        if done.ends_with('n') {
            // A reader drops the spaces at the start of a line, up to an escaped one.
            broken += if after.starts_with(' ') { "\\\n    \\" } else { "\\\n    " };
        }
    }
    (broken + rest).into()
}

/// A name as one component of a path. A cluster's alias may hold anything, `/` and `..` included.
fn path_step(name: &str) -> String {
    let is_safe =
        |index: usize, byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte) || (byte == b'.' && index > 0);
    let escaped = name
        .bytes()
        .enumerate()
        .map(|(index, byte)| if is_safe(index, byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") });
    if name.is_empty() { "%".to_owned() } else { escaped.collect() }
}
