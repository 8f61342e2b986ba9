//! A resolved job under Prow's own field names: what `jobs` prints, policies see and `diff` compares.

use serde::Serialize;

use super::Job;
use crate::project::model::{Conditions, DecorationConfig, JenkinsSpec, JobBase, JobKind, Retry, is_unset};
use crate::syntax::kube::spec::PodSpec;

/// A job after defaults and presets.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobRow<'a> {
    #[serde(rename = "type")]
    pub kind: JobKind,
    /// Empty for a periodic.
    pub repo: &'a str,
    pub file: &'a str,
    pub job: ResolvedJob<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ResolvedJob<'a> {
    #[serde(flatten)]
    base: JobBase,
    #[serde(flatten)]
    when: &'a Conditions,
    #[serde(skip_serializing_if = "is_unset")]
    always_run: Option<bool>,
    #[serde(skip_serializing_if = "is_unset")]
    optional: bool,
    #[serde(skip_serializing_if = "is_unset")]
    run_before_merge: bool,
    #[serde(skip_serializing_if = "is_unset")]
    trigger: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    rerun_command: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    jenkins_spec: Option<&'a JenkinsSpec>,
    #[serde(skip_serializing_if = "is_unset")]
    interval: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    minimum_interval: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    cron: &'a str,
    #[serde(skip_serializing_if = "is_unset")]
    tags: &'a [String],
    #[serde(skip_serializing_if = "is_unset")]
    retry: Option<&'a Retry>,
    #[serde(skip_serializing_if = "is_unset")]
    decoration_config: Option<&'a DecorationConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spec: Option<PodSpec>,
}

impl Job {
    pub fn row(&self) -> JobRow<'_> {
        let job = ResolvedJob {
            base: JobBase {
                namespace: self.namespace.to_string(),
                decorate: Some(self.decorate),
                prowjob_defaults: Some(Box::new((*self.prowjob_defaults).clone())),
                ..self.base.clone()
            },
            when: &self.when,
            always_run: self.always_run,
            optional: self.optional,
            run_before_merge: self.run_before_merge,
            trigger: &self.trigger,
            rerun_command: &self.rerun_command,
            jenkins_spec: self.jenkins_spec.as_ref(),
            interval: &self.interval,
            minimum_interval: &self.minimum_interval,
            cron: &self.cron,
            tags: &self.tags,
            retry: self.retry.as_deref(),
            decoration_config: self.decoration.as_deref(),
            spec: self.pod_spec(),
        };
        JobRow { kind: self.kind, repo: &self.repo, file: self.file(), job }
    }
}
