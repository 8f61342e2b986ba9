//! How a Tekton job's tasks refer to the repositories that Prow clones.

use std::collections::BTreeSet;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{JobKind, TEKTON_AGENT};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family { rules: &[&INVALID_PIPELINE], checks: &[Check::Job(check)] };

static INVALID_PIPELINE: Rule = Rule {
    name: "invalid-pipeline",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A Tekton job's tasks and `extra_refs` do not match. Each extra ref must be used by a task that \
        refers to `PROW_EXTRA_GIT_REF_N`, where N is its index, and a periodic has no `PROW_IMPLICIT_GIT_REF`. Prow's \
        loader crashes on a task without `taskRef`.",
};

const EXTRA_REF: &str = "PROW_EXTRA_GIT_REF_";

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.agent != TEKTON_AGENT || job.pipeline().is_none() {
        return;
    }
    let versioned = job.at.path("tekton_pipeline_run_spec.v1beta1");
    let pipeline = if versioned.has_value() { versioned } else { job.at.get("pipeline_run_spec") };
    let mut used = BTreeSet::new();
    for task in pipeline.path("pipelineSpec.tasks").items() {
        let reference = task.get("taskRef");
        if !reference.has_value() {
            out.add(&INVALID_PIPELINE, task, "Prow crashes on a task that has no `taskRef`")
                .lacks(["taskRef"])
                .help("refer to a Task, or put the whole pipeline behind a `pipelineRef`");
            continue;
        }
        let at = reference.get("name");
        let name = at.as_str().unwrap_or("");
        if name == "PROW_IMPLICIT_GIT_REF" && job.kind == JobKind::Periodic {
            out.add(&INVALID_PIPELINE, &at, "a periodic has no repository of its own for this task to clone")
                .help(format!("add it to `extra_refs`, and refer to `{EXTRA_REF}0`"));
        }
        let Some(digits) = extra_ref_digits(name) else { continue };
        let index: usize = digits.parse().unwrap_or(usize::MAX);
        used.insert(index);
        if digits.len() > 1 && digits.starts_with('0') {
            out.add(&INVALID_PIPELINE, &at, "the index of an extra ref cannot have a leading zero");
        } else if index >= job.extra_refs.len() {
            out.add(
                &INVALID_PIPELINE,
                &at,
                format!("there is no extra ref {digits}: the job has {}", job.extra_refs.len()),
            )
            .help("they are numbered from 0");
        }
    }
    for index in (0..job.extra_refs.len()).filter(|index| !used.contains(index)) {
        out.add(&INVALID_PIPELINE, job.at.get("extra_refs").item(index), "no task uses this extra ref")
            .help(format!("add a task that refers to `{EXTRA_REF}{index}`, or remove the ref"));
    }
}

fn extra_ref_digits(name: &str) -> Option<&str> {
    let digits = name.split(EXTRA_REF).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits.into_iter().find(|digits| !digits.is_empty())
}
