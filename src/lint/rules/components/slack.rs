//! Slack settings with which crier never sends a message.

use std::collections::BTreeSet;

use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::choices::{JOB_STATES, JOB_TYPES};
use crate::project::model::{JobKind, SlackReporter, SlackReporterConfig};
use crate::project::resolve::Job;
use crate::project::resolve::repo::scoped;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&UNKNOWN_SLACK_FILTER, &SILENT_SLACK_REPORT], checks: &[Check::Project(check)] };

static UNKNOWN_SLACK_FILTER: Rule = Rule {
    name: "unknown-slack-filter",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "`job_states_to_report` or `job_types_to_report` lists a state or type that no job ever has. Crier \
        compares them exactly, so the intended jobs are never reported.",
};

static SILENT_SLACK_REPORT: Rule = Rule {
    name: "silent-slack-report",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Slack settings can never produce a message. Crier reports a job only in a listed state, and only if \
        the job names a channel or its type is listed. It uses only the most specific entry of \
        `slack_reporter_configs` (the repository's, the org's, or `*`), and does not merge them. To turn reporting off \
        on purpose, set `report: false`.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    // Entries that leave the states to their jobs, or of which a job's finding already speaks.
    let mut accounted_for = BTreeSet::new();
    for job in &cx.jobs {
        out.now_checking(job);
        let Some(slack) = job.reporter_config.as_ref().and_then(|config| config.slack.as_ref()) else { continue };
        let at = job.at.path("reporter_config.slack");
        unknown(states(slack), JOB_STATES, "state", &at.get("job_states_to_report"), out);
        if cx.knows_config_for(job) && !slack.is_muted() && *slack != SlackReporterConfig::default() {
            let entry = scoped(&cx.config.slack_reporter_configs, &job.home_repo());
            accounted_for.extend(entry.map(|(key, _)| key));
            silent_job(cx, job, slack, entry, out);
        }
    }
    for (key, entry) in &cx.config.slack_reporter_configs {
        let at = entry_at(cx, key);
        unknown(states(&entry.slack), JOB_STATES, "state", &at.get("job_states_to_report"), out);
        unknown(&entry.job_types_to_report, JOB_TYPES, "type", &at.get("job_types_to_report"), out);
        let lacks_states = !entry.job_types_to_report.is_empty() && entry.slack.job_states_to_report.is_none();
        if lacks_states && !entry.slack.is_muted() && !accounted_for.contains(key.as_str()) && cx.knows_every_job() {
            out.add(&SILENT_SLACK_REPORT, at.key_span(), "this entry lists no states, so it reports nothing")
                .help("add `job_states_to_report: [failure, error]`");
        }
    }
}

fn states(slack: &SlackReporterConfig) -> &[String] {
    slack.job_states_to_report.as_deref().unwrap_or_default()
}

fn entry_at(cx: &Context<'_>, key: &str) -> Place {
    cx.find_in_config(|root| root.get("slack_reporter_configs").entry(key))
}

fn unknown(values: &[String], known: &[&str], what: &str, list: &Place, out: &mut Findings) {
    for (index, value) in values.iter().enumerate().filter(|(_, value)| !known.contains(&value.as_str())) {
        let message = format!("no job ever has the {what} `{value}`, so it is never reported");
        let finding = out.add(&UNKNOWN_SLACK_FILTER, list.item(index), message);
        let stem = value.get(..4).map(str::to_lowercase);
        let meant = known.iter().find(|known| stem.as_ref().is_some_and(|stem| known.starts_with(stem)));
        match meant {
            Some(meant) => finding.help(format!("did you mean `{meant}`?")).replace(value, meant),
            None => finding.help(format!("write one of {}", quoted(known))),
        };
    }
}

fn silent_job(
    cx: &Context<'_>,
    job: &Job,
    slack: &SlackReporterConfig,
    entry: Option<(&str, &SlackReporter)>,
    out: &mut Findings,
) {
    let at = job.at.path("reporter_config.slack").key_span();
    let Some((key, entry)) = entry else {
        // Only an entry gets the default template, and without any entry crier refuses to start its Slack reporter.
        let is_whole = !slack.channel.is_empty() && !states(slack).is_empty() && !slack.report_template.is_empty();
        if !is_whole || cx.config.slack_reporter_configs.is_empty() {
            out.add(
                &SILENT_SLACK_REPORT,
                at,
                "no entry of `slack_reporter_configs` covers this job, so it is not reported",
            )
            .help("add an entry for `*` to Prow's config");
        }
        return;
    };
    let types = &entry.job_types_to_report;
    // A misspelt type is reported where it is written.
    let may_cover = |listed: &String| {
        listed == job.kind.as_str()
            || (listed == "batch" && job.kind == JobKind::Presubmit)
            || !JOB_TYPES.contains(&listed.as_str())
    };
    let (message, help) = if states(slack).is_empty() && states(&entry.slack).is_empty() {
        (
            "neither the job nor the config lists a state, so the job is never reported".to_owned(),
            "add `job_states_to_report: [failure, error]` to either",
        )
    } else if slack.channel.is_empty() && !types.iter().any(may_cover) {
        (
            format!("a {} is reported only if it names a channel, and this one does not", job.kind),
            "add `channel` here, or the type to `job_types_to_report`",
        )
    } else {
        return;
    };
    out.add(&SILENT_SLACK_REPORT, at, message).label(entry_at(cx, key).key_span(), "the entry that applies").help(help);
}
