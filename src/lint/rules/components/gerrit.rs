//! The comments that Gerrit lets start a job.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;

pub static FAMILY: Family = Family { rules: &[&DISALLOWED_RERUN_COMMAND], checks: &[Check::Project(check)] };

static DISALLOWED_RERUN_COMMAND: Rule = Rule {
    name: "disallowed-rerun-command",
    level: Severity::Warning,
    prow: Prow::AlwaysWarns,
    explanation: "A presubmit's rerun command does not match `gerrit.allowed_presubmit_trigger_re`, so on Gerrit that \
        comment starts nothing. checkconfig fails on this in an in-repo job, and warns about it elsewhere.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let (pattern, at) =
        (&cx.config.gerrit.allowed_presubmit_trigger_re, cx.config_at("gerrit.allowed_presubmit_trigger_re"));
    if pattern.is_empty() {
        return;
    }
    let Ok(allowed) = cx.regexes.get(pattern) else { return };
    for job in cx.jobs.iter().filter(|job| job.kind == JobKind::Presubmit && !allowed.is_match(&job.rerun_command)) {
        let prow = if job.in_repo { Prow::Refuses } else { Prow::AlwaysWarns };
        let message = format!("`{}` is not one of the comments allowed to trigger a job", job.rerun_command);
        out.now_checking(job)
            .add_as(&DISALLOWED_RERUN_COMMAND, prow, job.field_at("rerun_command"), message)
            .label(&at, "what is allowed")
            .help("change the job's `rerun_command` and `trigger`, or widen the pattern");
    }
}
