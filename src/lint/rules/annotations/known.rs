//! The annotations of TestGrid and config-forker, and keys that are nearly a known one.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::grammar::{
    ALERT_EMAIL, BASE_OPTIONS, CREATE_GROUP, DASHBOARDS, FORK_CRON, FORK_DELETIONS, FORK_INTERVAL, Grammar, KEYS,
    STALE_HOURS, TAB_NAME,
};
use crate::analysis::test_groups::{TestGroups, makes_group, stray_dashboards};
use crate::base::finding::Severity;
use crate::base::words::{closest, is_plain_typo};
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
        fails when the next release branch is cut. With `testgrid` in `plimsoll.yaml`, what stops the configurator is \
        an error.",
};

static MISSPELT_ANNOTATION: Rule = Rule {
    name: "misspelt-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An annotation's key looks like a typo of one that TestGrid, config-forker or `plimsoll.yaml` knows, \
        or starts with `testgrid-` and is not one of TestGrid's. Tools look keys up exactly, so it has no effect. If \
        the key is your own, list it under `annotations` in `plimsoll.yaml`.",
};

static IGNORED_ANNOTATION: Rule = Rule {
    name: "ignored-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A TestGrid or `fork-per-release` annotation has no effect where it is. It is under `labels`, or it \
        configures a tab for a job that is not on a dashboard, or the job has no test group, or it is only read from \
        periodics. With `testgrid` in `plimsoll.yaml`, what stops the configurator is an error.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let mut meant_keys = FxHashMap::default();
    let groups = LazyCell::new(|| cx.analysis.test_groups());
    let has_config = cx.infrastructure.testgrid.is_given();
    for job in &cx.jobs {
        out.now_checking(job);
        // `test-group-without-tab` reports such a job, at the key that was meant to name its dashboards.
        let lacks_tab = has_config && groups.creates_one_without_tab(job);
        let stray = lacks_tab.then(|| stray_dashboards(job)).flatten().map(|(_, key, _)| key);
        let mut has_mistake = lacks_tab;
        for (key, value) in &job.annotations {
            // The project's own schema for a key takes the place of ours.
            if cx.settings.annotations.contains_key(key) || stray == Some(key) {
                continue;
            }
            let at = || job.at.get("annotations").entry(key);
            if let Some(grammar) = Grammar::of(key) {
                let Some(fault) = grammar.fault(value) else { continue };
                let finding = out.add(&MALFORMED_ANNOTATION, at(), format!("in `{key}`, {fault}")).help(grammar.help());
                if has_config && grammar.stops_configurator(value) && is_read(job, key, &groups) {
                    finding.severity(Severity::Error);
                }
                has_mistake = true;
                continue;
            }
            let meant = *meant_keys.entry(key).or_insert_with(|| meant_key(cx, key));
            if meant.is_none() && !has_testgrid_prefix(key) {
                continue;
            }
            let message = format!("no known tool reads the annotation `{key}`");
            let finding = out.add(&MISSPELT_ANNOTATION, at().key_span(), message);
            match meant {
                Some(meant) if job.annotations.contains_key(meant) => {
                    finding.help(format!("the job has `{meant}`: remove this"))
                }
                Some(meant) => {
                    let is_certain = is_plain_typo(key, meant) || key.strip_prefix("testgrid-") == Some(meant);
                    finding.help(format!("did you mean `{meant}`?")).replace_if(is_certain, key, meant)
                }
                None => finding.help("remove it, or list it under `annotations` in `plimsoll.yaml` if it is your own"),
            };
            has_mistake |= meant.is_some();
        }
        has_mistake |= under_labels(job, stray, out);
        // What a typo keeps from working is not a second mistake, unless it stops the configurator.
        if job.annotations.keys().any(|key| key.starts_with("testgrid-"))
            && (!has_mistake || has_config && groups.has_group(job) == Some(false))
        {
            testgrid(cx, job, &groups, out);
        }
        forker(job, out);
    }
}

fn has_testgrid_prefix(key: &str) -> bool {
    key.split_once(['-', '_']).is_some_and(|(first, _)| first.eq_ignore_ascii_case("testgrid")) && !key.contains('/')
}

/// Whether TestGrid's configurator gets as far as this annotation.
fn is_read(job: &Job, key: &str, groups: &TestGroups<'_>) -> bool {
    let is_for_tab = matches!(key, ALERT_EMAIL | STALE_HOURS);
    groups.has_group(job) == Some(true) && (!is_for_tab || job.annotations.contains_key(DASHBOARDS))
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
    // Of three words, the other two are too few to tell: `testgrid-alert-slack` is not `testgrid-alert-email`.
    let with_other_word = || {
        let count = key.split('-').count();
        let is_near = |known: &&str| {
            known.split('-').count() == count
                && known.split('-').zip(key.split('-')).filter(|(a, b)| a != b).count() == 1
        };
        known().find(is_near).filter(|_| count > 3 && has_testgrid_prefix(key))
    };
    closest(key, known()).or_else(with_other_prefix).or_else(with_other_word)
}

fn under_labels(job: &Job, reported: Option<&str>, out: &mut Findings) -> bool {
    let is_annotation =
        |key: &&String| *key != "description" && Grammar::of(key).is_some() && !job.annotations.contains_key(key);
    let mut found = false;
    for key in job.labels.keys().filter(is_annotation).filter(|key| reported != Some(key)) {
        let at = job.at.get("labels").entry(key);
        out.add(&IGNORED_ANNOTATION, at.key_span(), format!("`{key}` has no effect as a label"))
            .help("move it under `annotations`")
            .fix(at.moved_under(&job.at, "annotations"));
        found = true;
    }
    found
}

fn testgrid(cx: &Context<'_>, job: &Job, groups: &TestGroups<'_>, out: &mut Findings) {
    let (config, is_on_dashboard) = (&cx.infrastructure.testgrid, job.annotations.contains_key(DASHBOARDS));
    let is_certain = groups.has_group(job) == Some(false);
    if is_on_dashboard && !is_certain {
        return;
    }
    // A test group goes by the job's name, so another job of that name may make it.
    let may_have_group = makes_group(job) || groups.exists(&job.name) || !cx.knows_jobs() || config.is_given();
    let first_key = |wanted: fn(&str) -> bool| job.annotations.keys().map(String::as_str).find(|key| wanted(key));
    let needs_group = |key: &str| matches!(key, TAB_NAME | ALERT_EMAIL) || Grammar::of(key) == Some(Grammar::Integer);
    let needs_tab = |key: &str| matches!(key, TAB_NAME | ALERT_EMAIL | BASE_OPTIONS);
    let (key, message, is_refused) = match (first_key(needs_group), first_key(needs_tab)) {
        (Some(key), _) if is_certain || !may_have_group => {
            let message =
                format!("`{key}` needs a test group, and TestGrid's configurator does not create one for this job");
            (key, message, is_certain)
        }
        _ if is_on_dashboard => (DASHBOARDS, "the job gets no tab, because it has no test group".to_owned(), false),
        (_, Some(key)) => (key, format!("`{key}` has no effect, because the job is not on a dashboard"), false),
        _ => return,
    };
    let remedy = if is_on_dashboard { format!("remove `{CREATE_GROUP}`") } else { format!("add `{DASHBOARDS}`") };
    out.add(&IGNORED_ANNOTATION, job.at.get("annotations").entry(key).key_span(), message)
        .help(format!("{remedy}, or remove the job's TestGrid annotations"))
        .severity(if is_refused { Severity::Error } else { Severity::Warning });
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
