//! When presubmits and postsubmits run: the fields that must agree.

use crate::base::finding::Severity;
use crate::lint::rules::patterns::syntax::report_regex;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&CONFLICTING_CONDITIONS, &TRIGGER_MISMATCH],
    checks: &[Check::JobAsWritten(conditions), Check::Job(trigger)],
};

static CONFLICTING_CONDITIONS: Rule = Rule {
    name: "conflicting-conditions",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job sets more than one of `always_run: true`, `run_if_changed` and `skip_if_only_changed`. \
        Keep one.",
};

static TRIGGER_MISMATCH: Rule = Rule {
    name: "trigger-mismatch",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A presubmit's `trigger` does not match its `rerun_command`, or only one of the two is set. Prow \
        tells people to comment the rerun command, so it must start the job. If neither is set, both are derived from \
        the job's name.",
};

fn conditions(_: &Context<'_>, job: &Job, out: &mut Findings) {
    let fields = [
        ("always_run", job.always_run == Some(true)),
        ("run_if_changed", !job.when.run_if_changed.is_empty()),
        ("skip_if_only_changed", !job.when.skip_if_only_changed.is_empty()),
    ];
    let mut set = fields.into_iter().filter_map(|(field, is_set)| is_set.then_some(field));
    let Some(first) = set.next() else { return };
    for second in set {
        out.add(
            &CONFLICTING_CONDITIONS,
            job.at.get(second).key_span(),
            format!("`{second}` and `{first}` are mutually exclusive"),
        )
        .label(job.at.get(first), "the other condition")
        .help("keep one of them");
    }
}

fn trigger(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.kind != JobKind::Presubmit {
        return;
    }
    // A valid name matches itself as a regex, and an invalid one is reported as such.
    if job.has_default_trigger {
        return;
    }
    if job.trigger.is_empty() || job.rerun_command.is_empty() {
        let (set, unset) =
            if job.trigger.is_empty() { ("rerun_command", "trigger") } else { ("trigger", "rerun_command") };
        out.add(&TRIGGER_MISMATCH, job.at.get(set), format!("`{set}` is set without `{unset}`"))
            .help("set both, or neither to get `/test NAME`");
        return;
    }
    match cx.regexes.get(&job.trigger) {
        Err(error) => report_regex(&job.at.get("trigger"), &error, out),
        Ok(regex) if regex.is_match(&job.rerun_command) => {}
        Ok(_) => {
            let message = format!("`{}` would not start this job: its trigger does not match it", job.rerun_command);
            out.add(&TRIGGER_MISMATCH, job.at.get("rerun_command"), message)
                .label(job.at.get("trigger"), "the trigger")
                .help("change one so that they match, or remove both to get `/test NAME`");
        }
    }
}
