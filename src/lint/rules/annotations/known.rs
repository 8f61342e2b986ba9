//! The annotations of TestGrid and config-forker, and keys that are nearly a known one.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::grammar::{
    ALERT_EMAIL, BASE_OPTIONS, CREATE_GROUP, DASHBOARDS, FORK_CRON, FORK_DELETIONS, FORK_INTERVAL, Grammar, KEYS,
    TAB_NAME,
};
use crate::base::finding::Severity;
use crate::base::words::closest;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&MALFORMED_ANNOTATION, &MISSPELT_ANNOTATION, &IGNORED_ANNOTATION],
    checks: &[Check::Project(check)],
};

static MALFORMED_ANNOTATION: Rule = Rule {
    name: "malformed-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A TestGrid or `fork-per-release` annotation has a value that its tool cannot read. Prow does \
        not look at it. TestGrid's configurator stops at such a value, so no dashboard is updated, and config-forker \
        fails when the next release branch is cut.",
};

static MISSPELT_ANNOTATION: Rule = Rule {
    name: "misspelt-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An annotation's key looks like a typo of one that TestGrid, config-forker or `plimsoll.yaml` knows. \
        Tools look keys up exactly, so it has no effect. If the key is your own, list it under `annotations` in \
        `plimsoll.yaml`.",
};

static IGNORED_ANNOTATION: Rule = Rule {
    name: "ignored-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A TestGrid or `fork-per-release` annotation has no effect where it is. It is under `labels`, or it \
        configures a tab for a job that is not on a dashboard, or the job has no test group, or it is only read from \
        periodics.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut meant_keys = FxHashMap::default();
    let with_group =
        LazyCell::new(|| cx.jobs.iter().filter(|job| makes_group(job)).map(|job| &job.name).collect::<FxHashSet<_>>());
    for job in &cx.jobs {
        out.now_checking(job);
        let mut has_mistake = false;
        for (key, value) in &job.annotations {
            // The project's own schema for a key takes the place of ours.
            if cx.settings.annotations.contains_key(key) {
                continue;
            }
            let at = || job.at.get("annotations").entry(key);
            if let Some(grammar) = Grammar::of(key) {
                let Some(fault) = grammar.fault(value) else { continue };
                out.add(&MALFORMED_ANNOTATION, at(), format!("in `{key}`, {fault}")).help(grammar.help());
            } else if let Some(meant) = *meant_keys.entry(key).or_insert_with(|| meant_key(cx, key)) {
                out.add(&MISSPELT_ANNOTATION, at().key_span(), format!("no known tool reads the annotation `{key}`"))
                    .help(format!("did you mean `{meant}`?"));
            } else {
                continue;
            }
            has_mistake = true;
        }
        has_mistake |= under_labels(job, out);
        // What a typo keeps from working is not a second mistake.
        if !has_mistake {
            testgrid(job, || !cx.knows_jobs() || with_group.contains(&job.name), out);
        }
        forker(job, out);
    }
}

fn meant_key<'a>(cx: &'a Context<'_>, key: &str) -> Option<&'a str> {
    let known = || KEYS.iter().map(|(key, _)| *key).chain(cx.settings.annotations.keys().map(String::as_str));
    let with_other_prefix = || {
        let rest = key.strip_prefix("testgrid-")?;
        known().find(|known| {
            known
                .strip_suffix(rest)
                .is_some_and(|start| start.is_empty() || start.starts_with("testgrid-") && start.ends_with('-'))
        })
    };
    closest(key, known()).or_else(with_other_prefix)
}

fn under_labels(job: &Job, out: &mut Findings) -> bool {
    let is_annotation =
        |key: &&String| *key != "description" && Grammar::of(key).is_some() && !job.annotations.contains_key(*key);
    let mut found = false;
    for key in job.labels.keys().filter(is_annotation) {
        out.add(
            &IGNORED_ANNOTATION,
            job.at.get("labels").entry(key).key_span(),
            format!("`{key}` has no effect as a label"),
        )
        .help("move it under `annotations`");
        found = true;
    }
    found
}

fn makes_group(job: &Job) -> bool {
    match job.annotations.get(CREATE_GROUP).map(String::as_str) {
        Some("true") => true,
        Some("false") => false,
        _ => job.kind != JobKind::Presubmit || job.annotations.contains_key(DASHBOARDS),
    }
}

/// A test group goes by the job's name, so another job of that name may make it.
fn testgrid(job: &Job, same_name_has_group: impl Fn() -> bool, out: &mut Findings) {
    if job.annotations.contains_key(DASHBOARDS) {
        return;
    }
    let first_key = |wanted: fn(&str) -> bool| job.annotations.keys().find(|key| wanted(key));
    let needs_group = |key: &str| matches!(key, TAB_NAME | ALERT_EMAIL) || Grammar::of(key) == Some(Grammar::Integer);
    let needs_tab = |key: &str| matches!(key, TAB_NAME | ALERT_EMAIL | BASE_OPTIONS);
    let (key, message) = match (first_key(needs_group), first_key(needs_tab)) {
        (Some(key), _) if !makes_group(job) && !same_name_has_group() => {
            (key, format!("`{key}` needs a test group, and TestGrid's configurator does not create one for this job"))
        }
        (_, Some(key)) => (key, format!("`{key}` has no effect, because the job is not on a dashboard")),
        _ => return,
    };
    out.add(&IGNORED_ANNOTATION, job.at.get("annotations").entry(key).key_span(), message)
        .help(format!("add `{DASHBOARDS}`, or remove the job's TestGrid annotations"));
}

fn forker(job: &Job, out: &mut Findings) {
    let at = |key| job.at.get("annotations").entry(key).key_span();
    if job.kind != JobKind::Periodic {
        for key in [FORK_INTERVAL, FORK_CRON, FORK_DELETIONS] {
            if job.annotations.get(key).is_some_and(|value| !value.is_empty()) {
                out.add(&IGNORED_ANNOTATION, at(key), format!("config-forker reads `{key}` from periodics only"))
                    .help("remove it");
            }
        }
    } else if job.annotations.contains_key(FORK_CRON) && job.annotations.contains_key(FORK_INTERVAL) {
        out.add(&MALFORMED_ANNOTATION, at(FORK_CRON), "config-forker refuses a job with both schedules and intervals")
            .label(at(FORK_INTERVAL), "the intervals")
            .help("remove one of the two");
    }
}
