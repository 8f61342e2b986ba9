//! The variables through which Prow tells the test about its run, and the utilities what to do.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;

use super::utilities::{self, Attachment, CODE, LOGS, Utilities};
use super::{Run, run};
use crate::project::model::{CensoringOptions, DecorationConfig, GcsConfiguration, JobKind, Refs, is_unset};
use crate::project::resolve::Job;
use crate::syntax::kube::list::items;
use crate::syntax::kube::pod::Container;
use crate::syntax::kube::spec::EnvVar;

const ARTIFACTS: &str = "/logs/artifacts";
const CLONE_LOG: &str = "/logs/clone.json";
const GITHUB: &str = "github.com";

type Variables = serde_json::Result<Vec<EnvVar>>;

/// What every container of the job learns about the run.
pub struct Environment<'a> {
    job: &'a Job,
    run: &'a Run,
    /// The run's own first, if it has them, then the extra ones.
    refs: Vec<Refs>,
    job_spec: EnvVar,
}

impl<'a> Environment<'a> {
    pub fn new(job: &'a Job, run: &'a Run) -> serde_json::Result<Self> {
        #[derive(Serialize)]
        struct JobSpec<'a> {
            #[serde(rename = "type")]
            kind: JobKind,
            job: &'a str,
            #[serde(skip_serializing_if = "is_unset")]
            buildid: &'a str,
            #[serde(skip_serializing_if = "is_unset")]
            prowjobid: &'a str,
            #[serde(skip_serializing_if = "is_unset")]
            refs: Option<&'a Refs>,
            #[serde(skip_serializing_if = "is_unset")]
            extra_refs: &'a [Refs],
            #[serde(skip_serializing_if = "is_unset")]
            decoration_config: Option<&'a DecorationConfig>,
        }
        let (own, extra) = (run.refs(job), run::extra_refs(job));
        let spec = JobSpec {
            kind: job.kind,
            job: &job.name,
            buildid: &run.build_id,
            prowjobid: &run.name,
            refs: own.as_ref(),
            extra_refs: &extra,
            decoration_config: job.decoration.as_deref(),
        };
        let job_spec = json_variable("JOB_SPEC", &spec)?;
        Ok(Self { job, run, refs: own.into_iter().chain(extra).collect(), job_spec })
    }

    /// In order of name.
    pub fn for_test(&self) -> Vec<EnvVar> {
        let (job, run) = (self.job, self.run);
        let mut values = BTreeMap::from([
            ("CI", "true".to_owned()),
            ("JOB_NAME", job.name.clone()),
            ("JOB_TYPE", job.kind.to_string()),
            ("JOB_SPEC", self.job_spec.value.clone().unwrap_or_default()),
            ("PROW_JOB_ID", run.name.clone()),
            ("BUILD_ID", run.build_id.clone()),
            ("BUILD_NUMBER", run.build_id.clone()),
        ]);
        if job.decoration.is_some() {
            values.extend([("ARTIFACTS", ARTIFACTS.to_owned()), ("GOPATH", CODE.to_owned())]);
        }
        if let Some(refs) = self.refs.first().filter(|_| job.kind != JobKind::Periodic) {
            values.extend(describe_refs(refs));
        }
        values.into_iter().map(|(name, value)| variable(name, value)).collect()
    }

    /// The clone that is marked as `workdir`, else the first.
    pub fn working_dir(&self) -> Option<String> {
        let refs = self.refs.iter().find(|refs| refs.workdir).or(self.refs.first())?;
        let path = match (refs.path_alias.as_str(), refs.repo_link.as_str()) {
            ("", "") => &format!("{GITHUB}/{}/{}", refs.org, refs.repo),
            ("", link) => link.rsplit("://").next().unwrap_or(link),
            (alias, _) => alias,
        };
        Some(utilities::join(&format!("{CODE}/src"), path))
    }

    pub fn for_clonerefs(&self, config: &DecorationConfig, all: &Utilities) -> Variables {
        #[derive(Serialize)]
        struct Options<'a> {
            src_root: &'a str,
            log: &'a str,
            git_user_name: &'a str,
            git_user_email: &'a str,
            refs: &'a [Refs],
            #[serde(skip_serializing_if = "is_unset")]
            key_files: Vec<String>,
            #[serde(skip_serializing_if = "is_unset")]
            oauth_token_file: Option<String>,
            #[serde(skip_serializing_if = "is_unset")]
            host_fingerprints: &'a [String],
            #[serde(skip_serializing_if = "is_unset")]
            cookie_path: Option<String>,
            github_api_endpoints: &'a [String],
            #[serde(skip_serializing_if = "is_unset")]
            github_app_id: &'a str,
            #[serde(skip_serializing_if = "is_unset")]
            github_app_private_key_file: Option<String>,
        }
        let (endpoints, public) = (&config.github_api_endpoints, [format!("https://api.{GITHUB}")]);
        let options = Options {
            src_root: CODE,
            log: CLONE_LOG,
            git_user_name: "ci-robot",
            git_user_email: "ci-robot@k8s.io",
            refs: &self.refs,
            key_files: all.ssh_keys.iter().map(Attachment::path).collect(),
            oauth_token_file: all.oauth.as_ref().map(Attachment::path),
            host_fingerprints: &config.ssh_host_fingerprints,
            cookie_path: all.cookies.as_ref().map(Attachment::path),
            github_api_endpoints: if endpoints.is_empty() { &public } else { endpoints },
            github_app_id: &config.github_app_id,
            github_app_private_key_file: all.github_app.as_ref().map(Attachment::path),
        };
        Ok(vec![json_variable("CLONEREFS_OPTIONS", &options)?])
    }

    pub fn for_initupload(&self, config: &DecorationConfig, all: &Utilities, cloning: bool) -> Variables {
        let options = Upload { log: cloning.then_some(CLONE_LOG), ..Upload::new(config, all) };
        Ok(vec![json_variable("INITUPLOAD_OPTIONS", &options)?, self.job_spec.clone()])
    }

    pub fn for_sidecar(
        &self,
        config: &DecorationConfig,
        all: &Utilities,
        entries: &[Process],
        secret_directories: Vec<&str>,
    ) -> Variables {
        #[derive(Serialize)]
        struct Options<'a> {
            gcs_options: Upload<'a>,
            entries: &'a [Process<'a>],
            #[serde(skip_serializing_if = "is_unset")]
            ignore_interrupts: bool,
            censoring_options: Censoring<'a>,
        }
        #[derive(Serialize)]
        struct Censoring<'a> {
            #[serde(skip_serializing_if = "is_unset")]
            secret_directories: Vec<&'a str>,
            #[serde(flatten)]
            settings: Option<&'a CensoringOptions>,
        }
        let options = Options {
            gcs_options: Upload { items: &[ARTIFACTS], ..Upload::new(config, all) },
            entries,
            ignore_interrupts: config.upload_ignores_interrupts == Some(true),
            censoring_options: Censoring { secret_directories, settings: config.censoring_options.as_ref() },
        };
        Ok(vec![self.job_spec.clone(), json_variable("SIDECAR_OPTIONS", &options)?])
    }
}

fn describe_refs(refs: &Refs) -> Vec<(&'static str, String)> {
    let org_and_repo = format!("{}/{}", refs.org, refs.repo);
    let (host, base) = match refs.path_alias.as_str() {
        "" => (GITHUB, org_and_repo.as_str()),
        alias => alias.split_once('/').unwrap_or((alias, &org_and_repo)),
    };
    let mut commits = refs.base_ref.clone();
    if !refs.base_sha.is_empty() {
        commits = format!("{commits}:{}", refs.base_sha);
    }
    let mut values = vec![
        ("REPO_OWNER", refs.org.clone()),
        ("REPO_NAME", refs.repo.clone()),
        ("SRC_HOST", host.to_owned()),
        ("SRC_BASE", base.to_owned()),
        ("PULL_BASE_REF", refs.base_ref.clone()),
        ("PULL_BASE_SHA", refs.base_sha.clone()),
    ];
    if let Some(pull) = refs.pulls.first() {
        commits = format!("{commits},{}:{}", pull.number, pull.sha);
        values.extend([
            ("PULL_NUMBER", pull.number.to_string()),
            ("PULL_PULL_SHA", pull.sha.clone()),
            ("PULL_HEAD_REF", pull.head_ref.clone()),
            ("PULL_TITLE", pull.title.clone()),
        ]);
    }
    values.push(("PULL_REFS", commits));
    values
}

#[derive(Serialize)]
struct Upload<'a> {
    #[serde(skip_serializing_if = "is_unset")]
    items: &'a [&'a str],
    #[serde(flatten)]
    destination: Option<Cow<'a, GcsConfiguration>>,
    #[serde(skip_serializing_if = "is_unset")]
    gcs_credentials_file: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    s3_credentials_file: Option<String>,
    dry_run: bool,
    #[serde(skip_serializing_if = "is_unset")]
    log: Option<&'a str>,
}

impl<'a> Upload<'a> {
    fn new(config: &'a DecorationConfig, all: &Utilities) -> Self {
        let mut destination = config.gcs_configuration.as_deref().map(Cow::Borrowed);
        if let Some((destination, output)) = destination.as_mut().zip(all.output.as_ref()) {
            destination.to_mut().local_output_dir = output.path();
        }
        Self {
            items: &[],
            destination,
            gcs_credentials_file: all.gcs.as_ref().map(Attachment::path),
            s3_credentials_file: all.s3.as_ref().map(Attachment::path),
            dry_run: false,
            log: None,
        }
    }
}

/// A test's command, and the files through which the entrypoint that runs it talks to the sidecar.
#[derive(Serialize)]
pub struct Process<'a> {
    args: Vec<&'a String>,
    container_name: &'a str,
    process_log: String,
    marker_file: String,
    metadata_file: String,
}

impl<'a> Process<'a> {
    pub fn new(container: &Container<'a>, alone: bool) -> Self {
        let (spec, name) = (container.spec.value, container.name.value);
        let file =
            |folder, lone, own| if alone { format!("{folder}/{lone}") } else { format!("{folder}/{name}-{own}") };
        Self {
            args: items(&spec.command).iter().chain(items(&spec.args)).collect(),
            container_name: name,
            process_log: file(LOGS, "process-log.txt", "log.txt"),
            marker_file: file(LOGS, "marker-file.txt", "marker.txt"),
            metadata_file: file(ARTIFACTS, "metadata.json", "metadata.json"),
        }
    }

    pub fn for_entrypoint(&self, config: &DecorationConfig) -> serde_json::Result<EnvVar> {
        #[derive(Serialize)]
        struct Options<'a> {
            timeout: i64,
            grace_period: i64,
            artifact_dir: &'a str,
            #[serde(flatten)]
            process: &'a Process<'a>,
        }
        let [timeout, grace_period] = [config.timeout, config.grace_period].map(|time| time.map_or(0, |time| time.0.0));
        json_variable("ENTRYPOINT_OPTIONS", &Options { timeout, grace_period, artifact_dir: ARTIFACTS, process: self })
    }
}

fn variable(name: &str, value: String) -> EnvVar {
    EnvVar { name: name.into(), value: Some(value).filter(|value| !value.is_empty()), value_from: None }
}

fn json_variable(name: &str, value: &impl Serialize) -> serde_json::Result<EnvVar> {
    Ok(variable(name, serde_json::to_string(value)?))
}
