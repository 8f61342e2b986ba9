//! Which kind of thing is named at a position.
//!
//! The graph knows the references that are complete. This also serves those that are being typed, or are in a template.

use std::ops::Range;

use super::cursor::Part;
use super::spot::Spot;
use crate::analysis::graph::{Graph, NodeIndex, NodeKind};
use crate::project::load::Role;
use crate::project::model::Preset;

const DASHBOARD_LIST: &str = "annotations.testgrid-dashboards";

/// The ends of the paths whose values are names.
#[rustfmt::skip]
const VALUES: &[(NodeKind, &[&str])] = &[
    (NodeKind::Queue, &["job_queue_name"]),
    (NodeKind::Cluster, &[
        "cluster", "clusters.#", "allowed_clusters.#", "allowed_clusters.*.#", "disabled_clusters.#",
        "exclude_clusters.#",
    ]),
    (NodeKind::Secret, &[
        "secretName", "secret.name", "secretKeyRef.name", "secretRef.name", "nodePublishSecretRef.name",
        "imagePullSecrets.#.name", "gcs_credentials_secret", "s3_credentials_secret", "cookiefile_secret",
        "ssh_key_secrets.#", "oauth_token_secret.name", "github_app_private_key_secret.name",
    ]),
    (NodeKind::ConfigMap, &["configMap.name", "configMapKeyRef.name", "configMapRef.name"]),
    (NodeKind::ServiceAccount, &["serviceAccountName", "default_service_account_name"]),
    (NodeKind::RuntimeClass, &["runtimeClassName"]),
    (NodeKind::PriorityClass, &["priorityClassName"]),
    (NodeKind::Image, &["image"]),
    (NodeKind::Context, &[
        "context", "contexts.#", "required-contexts.#", "required-if-present-contexts.#", "optional-contexts.#",
    ]),
    (NodeKind::Dashboard, &[DASHBOARD_LIST, "dashboard_names.#"]),
    (NodeKind::Repo, &["queries.#.repos.#", "excludedRepos.#"]),
    (NodeKind::Job, &["except.#.job"]),
];

/// The ends of the paths whose keys are names.
const KEYS: &[(NodeKind, &[&str])] = &[
    (NodeKind::Queue, &["job_queue_capacities"]),
    (NodeKind::Cluster, &["clusters"]),
    (NodeKind::Repo, &["presubmits", "postsubmits"]),
];

pub struct Name {
    pub kind: NodeKind,
    pub is_key: bool,
    /// In the document's text.
    pub at: Range<usize>,
}

impl Name {
    pub fn at(spot: &Spot<'_>) -> Option<Self> {
        let word = spot.cursor.word.clone();
        if let Some((kind, _)) = KEYS.iter().find(|(_, ends)| ends.iter().any(|end| spot.is_key_in(end))) {
            return Some(Self { kind: *kind, is_key: true, at: word });
        }
        let (kind, _) = VALUES.iter().find(|(_, ends)| ends.iter().any(|end| spot.is_value_of(end)))?;
        let is_in_name = |character: char| !spot.is_value_of(DASHBOARD_LIST) || !", ".contains(character);
        let (before, after) = spot.text()[word.clone()].split_at(spot.offset - word.start);
        let (before, after) = (before.trim_end_matches(is_in_name), after.trim_start_matches(is_in_name));
        Some(Self { kind: *kind, is_key: false, at: word.start + before.len()..word.end - after.len() })
    }
}

/// The presets that a job in this file can select.
pub fn presets<'a>(spot: &Spot<'a>) -> impl Iterator<Item = &'a Preset> + use<'a> {
    let repo = spot.input.filter(|input| input.role == Role::InRepo).map(|input| input.repo.as_str());
    spot.file.project().presets_of(repo).into_iter().map(|preset| &**preset)
}

/// The presets that ask for the label at a position. If none wants its value, those that want its key.
fn labelled<'a>(spot: &Spot<'a>) -> Vec<&'a Preset> {
    let (key, value) = match spot.cursor.part {
        Part::Key if spot.is_key_in("labels") => (spot.word(), spot.cursor.value.as_str()),
        Part::Value if spot.is_value_of("labels.*") => (spot.key().unwrap_or_default(), spot.word()),
        _ => return Vec::new(),
    };
    let with_key = presets(spot).filter(|preset| preset.labels.contains_key(key));
    let (fitting, others): (Vec<_>, _) = with_key.partition(|preset| preset.labels.has(key, value));
    if fitting.is_empty() { others } else { fitting }
}

/// What is named at a position, whether it is used or defined there.
pub fn nodes_at(spot: &Spot<'_>, graph: &Graph<'_>) -> Vec<NodeIndex> {
    if let Some(name) = Name::at(spot) {
        return Vec::from_iter(graph.find(name.kind, spot.text()[name.at].trim()));
    }
    let labelled = labelled(spot);
    if !labelled.is_empty() {
        let presets = spot.file.project().presets.iter().enumerate();
        let meant = presets.filter(|(_, preset)| labelled.iter().any(|it| std::ptr::eq(*it, &***preset)));
        return meant.map(|(index, _)| graph.preset_node(index)).collect();
    }
    graph.nodes_at(&spot.point)
}
