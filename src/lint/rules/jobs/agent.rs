//! Fields that do not go with a job's agent.

use crate::base::finding::Severity;
use crate::base::words::closest;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::choices::AGENTS;
use crate::project::model::{KUBERNETES_AGENT, TEKTON_AGENT};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&AGENT_MISMATCH, &UNKNOWN_AGENT, &UNDECORATED_JOB],
    checks: &[Check::Job(check), Check::JobAsWritten(unknown_agent)],
};

static AGENT_MISMATCH: Rule = Rule {
    name: "agent-mismatch",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job is missing a field that its agent needs, or sets one that only another agent reads. \
        `kubernetes` needs `spec`, and is the only agent that supports decoration and `error_on_eviction`. \
        `tekton-pipeline` needs a pipeline run spec, and is the only one that may have its own `namespace`.",
};

static UNKNOWN_AGENT: Rule = Rule {
    name: "unknown-agent",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job's agent looks like a typo of one of Prow's agents. No controller picks such a job up, so it \
        stays `triggered`. Other names are assumed to belong to a custom controller.",
};

static UNDECORATED_JOB: Rule = Rule {
    name: "undecorated-job",
    level: Severity::Warning,
    prow: Prow::Warns("non-decorated-jobs"),
    explanation: "A job runs in a pod without decoration, so Prow neither clones its code nor uploads its logs. \
        Set `decorate: true`, or `decorate_all_jobs: true` in `config.yaml`.",
};

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let agent = job.agent.as_str();
    if !AGENTS.contains(&agent) {
        return;
    }
    let pipeline_field = if job.pipeline_run_spec.is_some() { "pipeline_run_spec" } else { "tekton_pipeline_run_spec" };
    let decoration_field = if job.decorate { "decorate" } else { "decoration_config" };
    let own_namespace = *job.namespace != *cx.config.pod_namespace() && cx.knows_config();
    let exclusive = [
        (job.spec.is_some(), "spec", KUBERNETES_AGENT),
        (job.pipeline().is_some(), pipeline_field, TEKTON_AGENT),
        (job.decoration.is_some(), decoration_field, KUBERNETES_AGENT),
        (job.error_on_eviction, "error_on_eviction", KUBERNETES_AGENT),
        (own_namespace, "namespace", TEKTON_AGENT),
    ];
    let mut mismatched = false;
    for (_, field, needed) in exclusive.into_iter().filter(|(is_set, _, needed)| *is_set && agent != *needed) {
        mismatched = true;
        let message = format!("`{field}` is only for the `{needed}` agent, and this job's is `{agent}`");
        let finding = out.add(&AGENT_MISMATCH, job.field_at(field), message);
        match field {
            "decorate" if !job.at.get(field).exists() => {
                finding.help("set `decorate: false`: `decorate_all_jobs` is on")
            }
            "namespace" => finding.help(format!("remove it: pods run in `{}`", cx.config.pod_namespace())),
            _ => finding.help(format!("remove `{field}`, or set `agent: {needed}`")),
        };
        if job.at.get("agent").exists() {
            finding.label(job.at.get("agent"), "the agent");
        }
    }
    if mismatched {
        return;
    }
    if job.runs_in_pod() && job.spec.is_none() {
        out.add(&AGENT_MISMATCH, job.name_at(), "this job has no `spec`, so there is nothing to run")
            .lacks(["spec"])
            .help("add a pod `spec` with a container");
    } else if agent == TEKTON_AGENT && job.pipeline().is_none() {
        out.add(&AGENT_MISMATCH, job.at.get("agent"), "this Tekton job has no pipeline to run")
            .help("add `pipeline_run_spec`");
    } else if job.runs_in_pod() && !job.decorate && cx.knows_config() {
        let message = match job.decoration {
            Some(_) => "this job has a `decoration_config`, but gets none of plank's defaults",
            None => "this job is not decorated: no code is cloned, no logs are uploaded",
        };
        out.add(&UNDECORATED_JOB, job.name_at(), message).help("set `decorate: true`");
    }
}

fn unknown_agent(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if AGENTS.contains(&job.agent.as_str()) {
        return;
    }
    let meant = match job.agent.as_str() {
        "k8s" => Some(KUBERNETES_AGENT),
        "tekton" => Some(TEKTON_AGENT),
        other => closest(other, AGENTS),
    };
    if let Some(meant) = meant {
        out.add(
            &UNKNOWN_AGENT,
            job.at.get("agent"),
            format!("no Prow controller runs jobs with agent `{}`", job.agent),
        )
        .help(format!("did you mean `{meant}`?"))
        .replace(&job.agent, meant);
    }
}
