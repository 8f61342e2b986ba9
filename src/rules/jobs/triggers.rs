//! When presubmits and postsubmits run: their regexes, and the fields that exclude each other.

use crate::diagnostic::Severity;
use crate::go::regex::RegexError;
use crate::model::JobKind;
use crate::resolve::Job;
use crate::rules::{Check, Context, Family, Findings, Prow, Rule};
use crate::source::Span;
use crate::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_REGEX, &CONFLICTING_CONDITIONS, &TRIGGER_MISMATCH],
    checks: &[Check::JobAsWritten(regexes), Check::JobAsWritten(conditions), Check::Job(trigger)],
};

static INVALID_REGEX: Rule = Rule {
    name: "invalid-regex",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A pattern is no regular expression in Go's dialect, RE2. It has no lookaround or \
        backreferences, and a glob such as `*.go` is not a regex.",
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
    explanation: "A presubmit's `trigger` does not match its `rerun_command`, or only one of the two is set. \
        Prow tells people to comment the rerun command, so it must start the job. Without both, they are made from \
        the job's name.",
};

pub(in crate::rules) fn report_regex(at: &Place, error: &RegexError, out: &mut Findings) {
    invalid_regex(at.span_within(error.range.clone()), at.text().unwrap_or(""), error, out);
}

fn invalid_regex(at: Span, pattern: &str, error: &RegexError, out: &mut Findings) {
    let finding = out.add(&INVALID_REGEX, at, format!("invalid regex: {}", error.message));
    if pattern.starts_with('*') || pattern.contains("**") {
        finding.help("this is a regex, not a glob: `.*` matches any text, and `\\.` a dot");
    }
}

/// For a pattern that is the key of the entry `at`.
pub(in crate::rules) fn check_regex_key(cx: &Context<'_>, pattern: &str, at: &Place, out: &mut Findings) {
    if let Err(error) = cx.regexes.get(pattern) {
        invalid_regex(at.key_span(), pattern, &error, out);
    }
}

pub(in crate::rules) fn check_regex(cx: &Context<'_>, pattern: &str, at: &Place, out: &mut Findings) {
    if let Err(error) = cx.regexes.get(pattern) {
        report_regex(at, &error, out);
    }
}

fn regexes(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let when = &job.when;
    for (field, patterns) in [("branches", &when.branches), ("skip_branches", &when.skip_branches)] {
        // Prow compiles the list as one regex, so an entry need not be valid alone.
        let joined = match patterns.as_slice() {
            [] => continue,
            [only] => cx.regexes.get(only),
            _ => cx.regexes.get(&patterns.join("|")),
        };
        let Err(joined_error) = joined else { continue };
        let list = job.at.get(field);
        let mut errors = patterns
            .iter()
            .enumerate()
            .filter_map(|(index, text)| Some((index, cx.regexes.get(text).err()?)))
            .peekable();
        if errors.peek().is_none() {
            out.add(
                &INVALID_REGEX,
                &list,
                format!("joined with `|`, these are no valid regex: {}", joined_error.message),
            );
        }
        errors.for_each(|(index, error)| report_regex(&list.item(index), &error, out));
    }
    for (field, pattern) in
        [("run_if_changed", &when.run_if_changed), ("skip_if_only_changed", &when.skip_if_only_changed)]
    {
        if !pattern.is_empty()
            && let Err(error) = cx.regexes.get(pattern)
        {
            report_regex(&job.at.get(field), &error, out);
        }
    }
}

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
            format!("`{second}` and `{first}` exclude each other"),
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
