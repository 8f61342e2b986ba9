//! Job names.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::kube::names::has_only_word_characters;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_JOB_NAME, &LONG_JOB_NAME], checks: &[Check::Job(check), Check::Project(long_names)] };

static INVALID_JOB_NAME: Rule = Rule {
    name: "invalid-job-name",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job has no name, or one with a character other than letters, digits, `-`, `.` and `_`. A \
        Jenkins job's name may also have `/` inside it.",
};

static LONG_JOB_NAME: Rule = Rule {
    name: "long-job-name",
    level: Severity::Warning,
    prow: Prow::Warns("long-job-names"),
    explanation: "A job's name is longer than the 63 characters that a label can hold. Prow truncates it in the \
        `prow.k8s.io/job` label, so searches by that label miss the job or find others. Prow itself goes by the full \
        name, so in a project with five or more such jobs this is only a note.",
};

const MAX_LABEL_LENGTH: usize = 63;
/// With this many long names, a project has chosen to live with them.
const HABIT: usize = 5;

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if let Some(problem) = problem(job) {
        out.add(&INVALID_JOB_NAME, job.name_at(), problem)
            .lacks(["name"])
            .help("give it a `name` of letters, digits, `-`, `.` and `_`");
    }
}

fn long_names(cx: &Context<'_>, out: &mut Findings) {
    let filling =
        cx.jobs.iter().filter(|job| job.name.len() >= MAX_LABEL_LENGTH && job.runs_in_pod() && problem(job).is_none());
    let mut by_label: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for job in filling.clone() {
        by_label.entry(&job.name[..MAX_LABEL_LENGTH]).or_default().insert(&job.name);
    }
    let long: Vec<&Job> = filling.filter(|job| job.name.len() > MAX_LABEL_LENGTH).collect();
    for job in &long {
        let collision = by_label[&job.name[..MAX_LABEL_LENGTH]].iter().find(|other| **other != job.name);
        let like = collision.map(|other| format!(", where it is the same as `{other}`")).unwrap_or_default();
        let message = format!(
            "this name has {} characters, and is truncated to {MAX_LABEL_LENGTH} in labels{like}",
            job.name.len()
        );
        let prow = if job.in_repo { Prow::Passes } else { LONG_JOB_NAME.prow };
        let finding = out.add_as(&LONG_JOB_NAME, prow, job.name_at(), message);
        finding.help(match job.kind {
            JobKind::Periodic => "shorten it",
            _ => "shorten it; `context` can keep the long name on GitHub",
        });
        if long.len() >= HABIT {
            finding.severity(Severity::Note);
        }
    }
}

fn problem(job: &Job) -> Option<String> {
    let name = &job.name;
    let is_jenkins = job.agent == "jenkins";
    let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_') || (is_jenkins && c == '/');
    if name.is_empty() {
        return Some(format!("this {} has no name", job.kind));
    }
    if !has_only_word_characters(name)
        && let Some(c) = name.chars().find(|c| !allowed(*c))
    {
        return Some(format!("a job's name cannot contain `{}`", c.escape_debug()));
    }
    let bad_ends = is_jenkins && (name.starts_with('/') || (name.len() > 1 && name.ends_with(['/', '.'])));
    bad_ends.then(|| "a Jenkins job's name cannot start with `/`, or end with `/` or `.`".to_owned())
}
