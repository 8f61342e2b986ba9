//! A job's labels, annotations and reporting.

use crate::base::finding::Severity;
use crate::lint::rules::components::deck::check_permission;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::names;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_LABEL, &INVALID_ANNOTATION_KEY, &MISSING_ANNOTATION],
    checks: &[Check::JobAsWritten(labels), Check::Job(annotations), Check::Job(rerun_auth)],
};

static INVALID_LABEL: Rule = Rule {
    name: "invalid-label",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job's label is not valid in Kubernetes, is one that Prow sets itself, or asks Gerrit for a \
        vote from a job that does not report.",
};

static INVALID_ANNOTATION_KEY: Rule = Rule {
    name: "invalid-annotation-key",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "The key of a job's annotation is not valid in Kubernetes.",
};

static MISSING_ANNOTATION: Rule = Rule {
    name: "missing-annotation",
    level: Severity::Warning,
    prow: Prow::Warns("required-job-annotations"),
    explanation: "A job is missing an annotation that `--required-job-annotations` asks for.",
};

const RESERVED_LABELS: [&str; 3] = ["created-by-prow", "prow.k8s.io/type", "prow.k8s.io/id"];
const GERRIT_REPORT_LABEL: &str = "prow.k8s.io/gerrit-report-label";

fn labels(_: &Context<'_>, job: &Job, out: &mut Findings) {
    for (key, value) in &job.labels {
        let at = || job.at.get("labels").entry(key);
        if RESERVED_LABELS.contains(&key.as_str()) {
            out.add(&INVALID_LABEL, at().key_span(), format!("Prow sets the label `{key}` itself")).help("remove it");
        } else if let Err(problem) = names::qualified_name(key) {
            out.add(&INVALID_LABEL, at().key_span(), format!("`{key}` is not a valid label key: {problem}"));
        } else if let Err(problem) = names::label_value(value) {
            out.add(&INVALID_LABEL, at(), format!("`{value}` is not a valid label value: {problem}"))
                .help("put free text in an annotation");
        } else if key == GERRIT_REPORT_LABEL && !value.is_empty() && job.when.skip_report {
            out.add(&INVALID_LABEL, at(), "this job is set to vote on Gerrit, but does not report")
                .label(job.at.get("skip_report"), "reporting is turned off here")
                .help("remove one of the two");
        }
    }
}

fn annotations(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    for key in job.annotations.keys() {
        if let Err(problem) = names::qualified_name(key) {
            let at = job.at.get("annotations").entry(key).key_span();
            out.add(&INVALID_ANNOTATION_KEY, at, format!("`{key}` is not a valid annotation key: {problem}"));
        }
    }
    for key in cx.options.required_annotations.iter().filter(|key| !job.annotations.contains_key(key)) {
        out.add(&MISSING_ANNOTATION, job.name_at(), format!("this job is missing the required annotation `{key}`"))
            .help(format!("add `{key}` under `annotations`"))
            .about(key);
    }
}

fn rerun_auth(_: &Context<'_>, job: &Job, out: &mut Findings) {
    // Prow does not get this far with a job that has no containers.
    if let Some(auth) = job.rerun_auth_config.as_ref().filter(|_| !job.containers().is_empty()) {
        check_permission(auth, &job.at.get("rerun_auth_config"), out);
    }
}
