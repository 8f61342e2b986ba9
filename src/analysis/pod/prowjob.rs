//! The ProwJob that starts a run.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::labels::{self, Labels};
use super::{Run, run};
use crate::project::model::{
    Config, DecorationConfig, JenkinsSpec, JobKind, ProwJobDefault, Refs, ReporterConfig, RerunAuthConfig,
    TektonPipelineRunSpec, is_unset,
};
use crate::project::resolve::Job;
use crate::syntax::kube::spec::PodSpec;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProwJob<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    spec: Spec<'a>,
    status: Status,
}

#[derive(Serialize)]
pub(super) struct Metadata<'a> {
    pub name: &'a str,
    pub labels: Labels<'a>,
    pub annotations: BTreeMap<&'a str, &'a str>,
}

#[derive(Serialize)]
struct Spec<'a> {
    #[serde(rename = "type")]
    kind: JobKind,
    agent: &'a str,
    cluster: &'a str,
    namespace: &'a str,
    job: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    refs: Option<Refs>,
    #[serde(skip_serializing_if = "is_unset")]
    extra_refs: Vec<Refs>,
    #[serde(skip_serializing_if = "is_unset")]
    report: bool,
    #[serde(skip_serializing_if = "is_unset")]
    context: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    rerun_command: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    max_concurrency: i64,
    #[serde(skip_serializing_if = "is_unset")]
    error_on_eviction: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pod_spec: Option<PodSpec>,
    #[serde(skip_serializing_if = "is_unset")]
    jenkins_spec: Option<&'a JenkinsSpec>,
    #[serde(skip_serializing_if = "is_unset")]
    pipeline_run_spec: Option<&'a Value>,
    #[serde(skip_serializing_if = "is_unset")]
    tekton_pipeline_run_spec: Option<&'a TektonPipelineRunSpec>,
    #[serde(skip_serializing_if = "is_unset")]
    decoration_config: Option<&'a DecorationConfig>,
    #[serde(skip_serializing_if = "is_unset")]
    reporter_config: Option<ReporterConfig>,
    #[serde(skip_serializing_if = "is_unset")]
    rerun_auth_config: Option<&'a RerunAuthConfig>,
    #[serde(skip_serializing_if = "is_unset")]
    hidden: bool,
    #[serde(skip_serializing_if = "is_unset")]
    prowjob_defaults: Option<&'a ProwJobDefault>,
    #[serde(skip_serializing_if = "is_unset")]
    job_queue_name: &'a str,
}

#[derive(Serialize)]
struct Status {
    state: &'static str,
}

impl<'a> ProwJob<'a> {
    pub fn new(job: &'a Job, run: &'a Run, config: &Config) -> Self {
        let spec = Spec {
            kind: job.kind,
            agent: &job.agent,
            cluster: &job.cluster,
            namespace: &job.namespace,
            job: &job.name,
            refs: run.refs(job),
            extra_refs: run::extra_refs(job),
            report: !job.when.skip_report,
            context: &job.when.context,
            rerun_command: &job.rerun_command,
            max_concurrency: job.max_concurrency,
            error_on_eviction: job.error_on_eviction,
            pod_spec: job.pod_spec(),
            jenkins_spec: job.jenkins_spec.as_ref(),
            pipeline_run_spec: job.pipeline_run_spec.as_deref(),
            tekton_pipeline_run_spec: job.tekton_pipeline_run_spec.as_deref(),
            decoration_config: job.decoration.as_deref(),
            reporter_config: job.reporter_config.as_deref().cloned().map(with_report_flag),
            rerun_auth_config: job.rerun_auth_config.as_deref(),
            hidden: job.hidden,
            prowjob_defaults: Some(&job.prowjob_defaults),
            job_queue_name: &job.job_queue_name,
        };
        let labels = labels::prowjob_labels(job, run);
        Self {
            api_version: "prow.k8s.io/v1",
            kind: "ProwJob",
            metadata: Metadata { name: &run.name, labels, annotations: labels::annotations(job) },
            spec,
            status: Status { state: if config.scheduler.enabled { "scheduling" } else { "triggered" } },
        }
    }
}

/// An empty list of states means "never", and is not stored, so a flag says it instead.
fn with_report_flag(mut config: ReporterConfig) -> ReporterConfig {
    if let Some(slack) = &mut config.slack {
        let never = slack.job_states_to_report.take_if(|states| states.is_empty()).is_some();
        slack.report.get_or_insert(!never);
    }
    config
}
