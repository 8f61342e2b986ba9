//! Tekton's `PipelineRunSpec`, version 1. A job keeps its pipeline as written; these types only find what Prow cannot decode.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use serde::Deserialize;
use serde_json::Value;

use crate::syntax::go::duration::Duration;

/// A mapping whose content is not checked.
type FreeMap = BTreeMap<String, Value>;

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PipelineRun {
    pipeline_ref: Option<PipelineRef>,
    pipeline_spec: Option<Pipeline>,
    params: Vec<Param>,
    status: String,
    timeouts: Option<Timeouts>,
    task_run_template: TaskRunTemplate,
    workspaces: Vec<WorkspaceBinding>,
    task_run_specs: Vec<TaskRun>,
    managed_by: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PipelineRef {
    name: String,
    api_version: String,
    resolver: String,
    params: Vec<Param>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pipeline {
    display_name: String,
    description: String,
    tasks: Vec<Task>,
    params: Vec<ParamDeclaration>,
    workspaces: Vec<WorkspaceDeclaration>,
    results: Vec<PipelineResult>,
    finally: Vec<Task>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Task {
    name: String,
    display_name: String,
    description: String,
    task_ref: Option<TaskRef>,
    task_spec: Option<FreeMap>,
    when: Vec<Condition>,
    retries: i64,
    run_after: Vec<String>,
    params: Vec<Param>,
    matrix: Option<FreeMap>,
    workspaces: Vec<TaskWorkspace>,
    timeout: Option<Duration>,
    pipeline_ref: Option<PipelineRef>,
    pipeline_spec: Option<FreeMap>,
    on_error: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TaskRef {
    name: String,
    kind: String,
    api_version: String,
    resolver: String,
    params: Vec<Param>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Param {
    name: String,
    value: Value,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParamDeclaration {
    name: String,
    r#type: String,
    description: String,
    properties: Option<FreeMap>,
    default: Value,
    r#enum: Vec<String>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Timeouts {
    pipeline: Option<Duration>,
    tasks: Option<Duration>,
    finally: Option<Duration>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TaskRunTemplate {
    pod_template: Option<FreeMap>,
    service_account_name: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkspaceBinding {
    name: String,
    sub_path: String,
    volume_claim_template: Option<FreeMap>,
    persistent_volume_claim: Option<core::PersistentVolumeClaimVolumeSource>,
    empty_dir: Option<core::EmptyDirVolumeSource>,
    config_map: Option<core::ConfigMapVolumeSource>,
    secret: Option<core::SecretVolumeSource>,
    projected: Option<core::ProjectedVolumeSource>,
    csi: Option<core::CSIVolumeSource>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TaskRun {
    pipeline_task_name: String,
    service_account_name: String,
    pod_template: Option<FreeMap>,
    step_specs: Vec<FreeMap>,
    sidecar_specs: Vec<FreeMap>,
    metadata: Option<FreeMap>,
    compute_resources: Option<core::ResourceRequirements>,
    timeout: Option<Duration>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WorkspaceDeclaration {
    name: String,
    description: String,
    optional: bool,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PipelineResult {
    name: String,
    r#type: String,
    description: String,
    value: Value,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    input: String,
    operator: String,
    values: Vec<String>,
    cel: String,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TaskWorkspace {
    name: String,
    workspace: String,
    sub_path: String,
}
