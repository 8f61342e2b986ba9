//! Schedules that Prow accepts, but that fire at unexpected times, or never.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::go::cron::{Calendar, Field, Schedule, Timing};
use crate::syntax::go::duration::Duration;

pub static FAMILY: Family = Family {
    rules: &[&CRON_TIME_ZONE, &CRON_NEVER_FIRES, &MISLEADING_CRON, &UNEVEN_CRON],
    checks: &[Check::Job(check)],
};

static CRON_TIME_ZONE: Rule = Rule {
    name: "cron-time-zone",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A `cron` starts with `TZ=` or `CRON_TZ=`. It loads, but Horologium puts its own `TZ=UTC` in \
        front and then cannot parse it. It stops there, so the cron periodics after this one are not scheduled \
        either. Write the time in UTC.",
};

static CRON_NEVER_FIRES: Rule = Rule {
    name: "cron-never-fires",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A `cron` names a time that never comes, such as 31 April. The 30th and 31st of February are the \
        usual way to keep a job for manual runs, and are not reported.",
};

static MISLEADING_CRON: Rule = Rule {
    name: "misleading-cron",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A `cron` fires at different times than it seems to. A stray space or a sixth field shifts the \
        others, because the first then means seconds; `*` as the minute fires every minute of the hour; a step larger \
        than its field's range restarts with that range; a day together with a weekday matches either one.",
};

static UNEVEN_CRON: Rule = Rule {
    name: "uneven-cron",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A step in a `cron` does not divide the hour or day evenly, so the gaps differ: `*/18` as the hour \
        fires at 0 and 18. For even gaps, use `interval`.",
};

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.cron.is_empty() {
        return;
    }
    let Ok(schedule) = Schedule::parse(&job.cron) else { return };
    if let Some(Mistake { rule, message, help }) = mistake(&job.cron, &schedule) {
        let at = job.at.get("cron");
        let is_sound = |meant: &String| {
            Schedule::parse(meant).is_ok_and(|it| mistake(meant, &it).is_none_or(|left| left.rule.name != rule.name))
        };
        let meant = Schedule::meant_by(&job.cron).filter(is_sound);
        out.add(rule, &at, message).help(help).fix(meant.and_then(|meant| at.rewritten(&meant)));
    }
}

struct Mistake {
    rule: &'static Rule,
    message: String,
    help: &'static str,
}

fn found(rule: &'static Rule, message: impl Into<String>, help: &'static str) -> Option<Mistake> {
    Some(Mistake { rule, message: message.into(), help })
}

fn mistake(text: &str, schedule: &Schedule) -> Option<Mistake> {
    if schedule.time_zone.is_some() {
        let message = "a time zone stops Horologium from scheduling this job, and the cron jobs after it";
        return found(&CRON_TIME_ZONE, message, "remove the prefix, and write the time in UTC");
    }
    match &schedule.timing {
        Timing::Every(period) if *period < Duration::seconds(1) => {
            found(&MISLEADING_CRON, format!("a period of {period} fires every second"), "give a period such as `1h`")
        }
        Timing::Every(_) => None,
        Timing::Calendar(calendar) if !calendar.fires() => never(calendar),
        Timing::Calendar(calendar) => {
            shifted(text, calendar).or_else(|| too_often(calendar)).or_else(|| uneven(calendar))
        }
    }
}

fn fields(calendar: &Calendar) -> impl Iterator<Item = &Field> {
    let Calendar { second, minute, hour, day, month, weekday } = calendar;
    second.iter().chain([minute, hour, day, month, weekday])
}

fn size(field: &Field) -> u32 {
    field.unit.last - field.unit.first + 1
}

/// As `hour 6, 18` or `every hour`.
fn describe(field: &Field) -> String {
    if field.count() == size(field) {
        return format!("every {}", field.unit.name);
    }
    format!("{} {}", field.unit.name, field.values().map(|value| value.to_string()).collect::<Vec<_>>().join(","))
}

fn never(calendar: &Calendar) -> Option<Mistake> {
    if let Some(empty) = fields(calendar).find(|field| field.count() == 0) {
        let message = format!("this never fires: it lists no {}", empty.unit.name);
        return found(&CRON_NEVER_FIRES, message, "remove the stray `,`, or put a value before it");
    }
    if calendar.month.values().eq([2]) {
        return None;
    }
    let message = format!("this never fires: there is no {} in {}", describe(&calendar.day), describe(&calendar.month));
    found(
        &CRON_NEVER_FIRES,
        message,
        "choose a day that the month has; to run the job only manually, write `0 0 31 2 *`",
    )
}

/// Six fields that were meant as five.
fn shifted(text: &str, calendar: &Calendar) -> Option<Mistake> {
    let second = calendar.second.as_ref()?;
    let help = if text.split_whitespace().any(|field| field.starts_with(',') || field.ends_with(',')) {
        "remove the space next to the comma"
    } else if second.count() > 1 || calendar.minute.is_star {
        "write five fields: minute, hour, day, month and weekday"
    } else {
        return None;
    };
    let (minute, hour) = (describe(&calendar.minute), describe(&calendar.hour));
    found(&MISLEADING_CRON, format!("with six fields the first is seconds, so this fires at {minute} of {hour}"), help)
}

fn too_often(calendar: &Calendar) -> Option<Mistake> {
    let Calendar { minute, hour, day, weekday, .. } = calendar;
    // A run of hours, as in `* 9-17`, is a window in which every minute is meant.
    if minute.is_star && !hour.values().any(|value| hour.contains(value + 1)) {
        let message = format!("`*` as the minute fires 60 times in {}", describe(hour));
        return found(&MISLEADING_CRON, message, "give one minute, such as `0`");
    }
    if let Some(field) = fields(calendar).find(|field| field.step > size(field).into()) {
        let (step, unit) = (field.step, field.unit.name);
        let message =
            format!("a step of {step} is beyond the range of the {unit}: this fires at each {}", describe(field));
        return found(
            &MISLEADING_CRON,
            message,
            "a step restarts with its field's range: for longer gaps, use `interval`",
        );
    }
    if calendar.either_day_counts()
        && weekday.count() > 0
        && day.count() > 0
        && (day.count() < size(day) || weekday.count() < size(weekday))
    {
        let message =
            format!("this fires on {} and also on {}, not only when both match", describe(day), describe(weekday));
        return found(&MISLEADING_CRON, message, "write `*` for the day or for the weekday");
    }
    None
}

fn uneven(calendar: &Calendar) -> Option<Mistake> {
    [&calendar.minute, &calendar.hour].into_iter().find_map(|field| {
        let last_gap = size(field) + field.values().next()? - field.values().last()?;
        if u64::from(last_gap) >= field.step {
            return None;
        }
        let (step, unit) = (field.step, field.unit.name);
        let message = format!("this is not every {step} {unit}s: it fires at {}", describe(field));
        found(&UNEVEN_CRON, message, "choose a step that divides evenly, or use `interval`")
    })
}
