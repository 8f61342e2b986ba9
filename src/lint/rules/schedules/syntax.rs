//! When periodics run.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::go::cron::Schedule;
use crate::syntax::go::duration::Duration;

pub static FAMILY: Family = Family {
    rules: &[&AMBIGUOUS_SCHEDULE, &INVALID_CRON, &INVALID_INTERVAL],
    checks: &[Check::Job(one_schedule), Check::JobAsWritten(syntax)],
};

static AMBIGUOUS_SCHEDULE: Rule = Rule {
    name: "ambiguous-schedule",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A periodic has none, or more than one, of `cron`, `interval` and `minimum_interval`. It needs \
        exactly one.",
};

static INVALID_CRON: Rule = Rule {
    name: "invalid-cron",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A periodic's `cron` is not a schedule that Prow can parse. It takes five fields, or six with seconds \
        first, or a descriptor such as `@daily`. Sunday is 0, never 7.",
};

static INVALID_INTERVAL: Rule = Rule {
    name: "invalid-interval",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A periodic's `interval`, `minimum_interval` or `retry.interval` is not a Go duration, such as `90m` \
        or `1h30m`. There is no unit for days. A `retry` always needs an interval.",
};

fn one_schedule(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.kind != JobKind::Periodic {
        return;
    }
    let fields = [("cron", &job.cron), ("interval", &job.interval), ("minimum_interval", &job.minimum_interval)];
    let mut set = fields.into_iter().filter(|(_, value)| !value.is_empty()).map(|(field, _)| field);
    let Some(first) = set.next() else {
        out.add(&AMBIGUOUS_SCHEDULE, job.name_at(), "this periodic has no schedule")
            .lacks(["cron", "interval", "minimum_interval"])
            .help("set one of `cron`, `interval` and `minimum_interval`");
        return;
    };
    for second in set {
        out.add(
            &AMBIGUOUS_SCHEDULE,
            job.at.get(second).key_span(),
            format!("`{second}` and `{first}` are mutually exclusive"),
        )
        .label(job.at.get(first), "the other schedule")
        .help("keep one of them");
    }
    if job.retry.as_ref().is_some_and(|retry| retry.interval.is_empty()) {
        out.add(&INVALID_INTERVAL, job.at.get("retry"), "`retry` has no `interval`")
            .lacks(["interval"])
            .help("add the time between attempts, such as `interval: 10m`");
    }
}

fn syntax(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if !job.cron.is_empty()
        && let Err(problem) = Schedule::parse(&job.cron)
    {
        out.add(&INVALID_CRON, job.at.get("cron"), format!("invalid cron schedule: {problem}"))
            .help("the fields are minute, hour, day of the month, month and day of the week")
            .fix(Schedule::meant_by(&job.cron).and_then(|meant| job.at.get("cron").rewritten(&meant)));
    }
    let retry = job.retry.as_ref().map_or("", |retry| &retry.interval);
    let intervals =
        [("interval", job.interval.as_str()), ("minimum_interval", &job.minimum_interval), ("retry.interval", retry)];
    for (path, text) in intervals.into_iter().filter(|(_, text)| !text.is_empty()) {
        if let Err(problem) = Duration::parse(text) {
            out.add(&INVALID_INTERVAL, job.at.path(path), format!("invalid `{path}`: {problem}"))
                .help("write it like `45m`, `1h30m` or `168h`")
                .fix(Duration::meant_by(text).and_then(|meant| job.at.path(path).rewritten(&meant)));
        }
    }
}
