//! Top-level settings, URLs, reporters and webhooks.

use std::time::UNIX_EPOCH;

use k8s_openapi::jiff::Timestamp;

use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::base::words::quoted;
use crate::lint::rules::files::reading::UNREADABLE_FILE;
use crate::lint::rules::patterns::syntax::check_regex;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::choices::{GITHUB_JOB_TYPES, LOG_LEVELS};
use crate::syntax::go::url;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &INVALID_COMPONENT_SETTING,
        &CONFLICTING_SETTINGS,
        &INVALID_URL,
        &MISSING_SLACK_CHANNEL,
        &DUPLICATE_WEBHOOK,
    ],
    checks: &[
        Check::Project(log_level),
        Check::Project(urls),
        Check::Project(reporters),
        Check::Project(gerrit),
        Check::Project(pubsub),
        Check::Project(webhooks),
        Check::Project(version_file),
    ],
};

static INVALID_COMPONENT_SETTING: Rule = Rule {
    name: "invalid-component-setting",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A setting in `config.yaml` has a value that its component does not accept: a negative limit, an \
        unknown log level, a job type that cannot be reported to GitHub, or a token date in the future.",
};

pub static CONFLICTING_SETTINGS: Rule = Rule {
    name: "conflicting-settings",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two settings in `config.yaml` are mutually exclusive. Most are an older and a newer form of the same \
        thing: keep the newer.",
};

static INVALID_URL: Rule = Rule {
    name: "invalid-url",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Go cannot parse a URL in `config.yaml`. For `status_error_link` checkconfig only warns.",
};

static MISSING_SLACK_CHANNEL: Rule = Rule {
    name: "missing-slack-channel",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An entry of `slack_reporter_configs` has no `channel`. Prow needs one even if every job names \
        its own.",
};

static DUPLICATE_WEBHOOK: Rule = Rule {
    name: "duplicate-webhook",
    level: Severity::Warning,
    prow: Prow::Warns("managed-webhooks"),
    explanation: "Webhooks are managed both for an org and for one of its repositories, so Prow gets each event from \
        that repository twice.",
};

pub fn report_negative(value: i64, section: &Place, field: &str, default: &str, out: &mut Findings) {
    if value < 0 {
        out.add(&INVALID_COMPONENT_SETTING, section.get(field), format!("`{field}` cannot be negative"))
            .help(format!("omit it for {default}"));
    }
}

pub fn report_both_forms(section: &Place, older: &str, newer: &str, out: &mut Findings) {
    out.add(
        &CONFLICTING_SETTINGS,
        section.get(older).key_span(),
        format!("`{older}` and `{newer}` are mutually exclusive"),
    )
    .label(section.get(newer).key_span(), "the newer form")
    .help(format!("move this into `{newer}`"));
}

fn log_level(cx: &Context<'_>, out: &mut Findings) {
    let level = &cx.config.log_level;
    // Go maps each letter to one letter.
    let lower: String = level.chars().filter_map(|letter| letter.to_lowercase().next()).collect();
    if !level.is_empty() && !LOG_LEVELS.contains(&lower.as_str()) {
        out.add(&INVALID_COMPONENT_SETTING, cx.config_at("log_level"), format!("there is no log level `{level}`"))
            .help(format!("use one of {}", quoted(LOG_LEVELS)))
            .suggest(level, LOG_LEVELS);
    }
}

fn urls(cx: &Context<'_>, out: &mut Findings) {
    let mut check = |text: &str, at: Place, prow| {
        if let Err(problem) = url::parse(text) {
            let finding = out.add_as(&INVALID_URL, prow, at, format!("`{text}` is not a URL: {problem}"));
            if prow != Prow::Refuses {
                finding.severity(Severity::Warning);
            }
        }
    };
    for (scope, prefix) in &cx.config.plank.job_url_prefix_config {
        check(prefix, cx.config_at("plank.job_url_prefix_config").entry(scope), Prow::Refuses);
    }
    check(&cx.config.gerrit.deck_url, cx.config_at("gerrit.deck_url"), Prow::Refuses);
    check(&cx.config.github.link_url, cx.config_at("github.link_url"), Prow::Refuses);
    // checkconfig looks at this link only when it is given plugins.
    let prow = if cx.plugins.is_some() { Prow::Warns("validate-urls") } else { Prow::Passes };
    check(&cx.config.status_error_link, cx.config_at("status_error_link"), prow);
}

fn reporters(cx: &Context<'_>, out: &mut Findings) {
    for (index, kind) in cx.config.github_reporter.job_types_to_report.iter().enumerate() {
        if !GITHUB_JOB_TYPES.contains(&kind.as_str()) {
            let at = cx.config_at("github_reporter.job_types_to_report").item(index);
            out.add(&INVALID_COMPONENT_SETTING, at, format!("jobs of type `{kind}` cannot be reported to GitHub"))
                .help("list only `presubmit` and `postsubmit`")
                .suggest(kind, GITHUB_JOB_TYPES);
        }
    }
    for (scope, _) in cx.config.slack_reporter_configs.iter().filter(|(_, reporter)| reporter.slack.channel.is_empty())
    {
        let at = cx.find_in_config(|root| root.get("slack_reporter_configs").entry(scope)).get("channel");
        out.add(&MISSING_SLACK_CHANNEL, at, format!("the Slack reporter for `{scope}` has no channel"))
            .lacks(["channel"])
            .help("set `channel`");
    }
}

fn gerrit(cx: &Context<'_>, out: &mut Findings) {
    let at = cx.config_at("gerrit.allowed_presubmit_trigger_re");
    check_regex(cx, &cx.config.gerrit.allowed_presubmit_trigger_re, &at, out);
}

fn pubsub(cx: &Context<'_>, out: &mut Findings) {
    if cx.config.pubsub_subscriptions.is_some() && cx.config.pubsub_triggers.is_some() {
        report_both_forms(&cx.find_in_config(Place::clone), "pubsub_subscriptions", "pubsub_triggers", out);
    }
}

fn webhooks(cx: &Context<'_>, out: &mut Findings) {
    let hooks = &cx.config.managed_webhooks.org_repo_config;
    let at = |scope| cx.config_at("managed_webhooks.org_repo_config").entry(scope);
    let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed());
    for (scope, hook) in hooks {
        if hook.token_created_after.0.parse().is_ok_and(|time: Timestamp| time.as_second() > now) {
            out.add(&INVALID_COMPONENT_SETTING, at(scope).get("token_created_after"), "this time is in the future")
                .help("to have the token replaced, use the current time, in UTC");
        }
        if let Some((org, _)) = scope.split_once('/').filter(|(org, _)| hooks.contains_key(org)) {
            out.add(&DUPLICATE_WEBHOOK, at(scope).key_span(), format!("Prow gets each event from `{scope}` twice"))
                .label(at(org).key_span(), "its org has a webhook too")
                .help("keep one of the two");
        }
    }
}

fn version_file(cx: &Context<'_>, out: &mut Findings) {
    if let Some(folder) =
        cx.inputs.config.as_ref().map(|config| config.with_file_name("VERSION")).filter(|path| cx.tree.is_folder(path))
    {
        let at = Span::of_file(relative_path(&cx.inputs.root, &folder));
        out.add(&UNREADABLE_FILE, at, "Prow reads the version of its config from `VERSION`, but this is a folder")
            .help("rename it");
    }
}
