//! The settings of single plugins.

use crate::base::finding::Severity;
use crate::lint::rules::patterns::syntax::{check_regex, report_regex};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Plugins;
use crate::project::model::choices::COMMIT_CHECKS;
use crate::project::model::plugins::RequireMatchingLabel;
use crate::syntax::go::duration::Duration;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_PLUGIN_SETTING, &INVALID_RESTRICTED_LABEL, &IGNORED_BLOCKADE_PATTERN],
    checks: &[Check::Project(check)],
};

static INVALID_PLUGIN_SETTING: Rule = Rule {
    name: "invalid-plugin-setting",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A plugin's settings are missing something required, or have an invalid value. Prow then refuses the \
        whole plugin configuration.",
};

static INVALID_RESTRICTED_LABEL: Rule = Rule {
    name: "invalid-restricted-label",
    level: Severity::Warning,
    prow: Prow::Warns("validate-label"),
    explanation: "A restricted label has no name, or is also among the `additional_labels` that anyone may \
        set.",
};

static IGNORED_BLOCKADE_PATTERN: Rule = Rule {
    name: "ignored-blockade-pattern",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A blockade's path pattern is not a valid regex. Prow logs that and continues without the pattern.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    patterns(cx, config, out);
    blockades(cx, config, out);
    reviewers(cx, config, out);
    commit_messages(cx, config, out);
    restricted_labels(cx, config, out);
    if cx.known_plugins().is_some() {
        sizes(cx, config, out);
        for (index, rule) in config.require_matching_label.iter().enumerate() {
            matching_label(cx, rule, &cx.plugins_at("require_matching_label").item(index), out);
        }
    }
}

fn patterns(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    check_regex(cx, &config.sigmention.regexp, &cx.plugins_at("sigmention.regexp"), out);
    check_regex(cx, &config.heart.commentregexp, &cx.plugins_at("heart.commentregexp"), out);
    check_regex(
        cx,
        &config.cherry_pick_unapproved.branchregexp,
        &cx.plugins_at("cherry_pick_unapproved.branchregexp"),
        out,
    );
    for (index, entry) in config.cherry_pick_approved.iter().enumerate() {
        check_regex(
            cx,
            &entry.branchregexp,
            &cx.plugins_at("cherry_pick_approved").item(index).get("branchregexp"),
            out,
        );
    }
}

fn blockades(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    for (index, blockade) in config.blockades.iter().enumerate() {
        let at = cx.plugins_at("blockades").item(index);
        check_regex(cx, blockade.branchregexp.as_deref().unwrap_or(""), &at.get("branchregexp"), out);
        for (field, patterns) in
            [("blockregexps", &blockade.blockregexps), ("exceptionregexps", &blockade.exceptionregexps)]
        {
            for (index, pattern) in patterns.iter().enumerate() {
                if let Err(error) = cx.regexes.get(pattern) {
                    let at = at.get(field).item(index).span_within(error.range);
                    out.add(&IGNORED_BLOCKADE_PATTERN, at, format!("Prow skips this invalid regex: {}", error.message));
                }
            }
        }
    }
}

fn reviewers(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    for (name, plugin) in [("blunderbuss", &config.blunderbuss), ("rifle", &config.rifle)] {
        let at = cx.plugins_at(name);
        if plugin.request_count.is_some_and(|count| count < 1) {
            out.add(
                &INVALID_PLUGIN_SETTING,
                at.get("request_count"),
                format!("`{name}` must request at least one reviewer"),
            )
            .help("omit `request_count` for the default of 2, or disable the plugin");
        }
        if let Some(status) = &plugin.wait_for_status {
            check_regex(cx, &status.description, &at.path("wait_for_status.description"), out);
        }
    }
}

fn sizes(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    let (size, at) = (&config.size, cx.plugins_at("size"));
    let sizes = [("s", size.s), ("m", size.m), ("l", size.l), ("xl", size.xl), ("xxl", size.xxl)];
    if let Some([(smaller, lines), (larger, limit)]) = sizes.array_windows().find(|[a, b]| a.1 > b.1) {
        let message = format!("the size `{smaller}` starts at {lines} lines, after `{larger}` at {limit}");
        out.add(&INVALID_PLUGIN_SETTING, at.get(smaller), message)
            .help("give all five sizes in ascending order: an omitted one counts as 0");
    }
}

fn matching_label(cx: &Context<'_>, rule: &RequireMatchingLabel, at: &Place, out: &mut Findings) {
    for (field, value) in [("org", &rule.org), ("regexp", &rule.regexp), ("missing_label", &rule.missing_label)] {
        if value.is_empty() {
            out.add(&INVALID_PLUGIN_SETTING, at.get(field), format!("this label requirement has no `{field}`"))
                .lacks([field]);
        }
    }
    if let Some((_, name)) = rule.repo.rsplit_once('/') {
        out.add(&INVALID_PLUGIN_SETTING, at.get("repo"), "`repo` takes a name without its org")
            .help(format!("write `{name}`"));
    }
    if !rule.prs && !rule.issues {
        out.add(&INVALID_PLUGIN_SETTING, at, "this label requirement applies to nothing")
            .lacks(["prs", "issues"])
            .help("set `prs: true`, `issues: true` or both");
    } else if !rule.prs && !rule.branch.is_empty() {
        out.add(&INVALID_PLUGIN_SETTING, at.get("branch"), "issues have no branch")
            .help("set `prs: true`, or remove `branch`");
    }
    if !rule.grace_period.is_empty()
        && let Err(problem) = Duration::parse(&rule.grace_period)
    {
        out.add(
            &INVALID_PLUGIN_SETTING,
            at.get("grace_period"),
            format!("`{}` is not a valid duration: {problem}", rule.grace_period),
        );
    }
    match cx.regexes.get(&rule.regexp) {
        Err(error) => report_regex(&at.get("regexp"), &error, out),
        Ok(regex)
            if !rule.regexp.is_empty() && !rule.missing_label.is_empty() && regex.is_match(&rule.missing_label) =>
        {
            out.add(
                &INVALID_PLUGIN_SETTING,
                at.get("regexp"),
                format!("`{}` would itself meet this requirement", rule.missing_label),
            )
            .label(at.get("missing_label"), "the label that is added when it is not met")
            .help("anchor the pattern, as in `^kind/`");
        }
        Ok(_) => {}
    }
}

fn commit_messages(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    for (index, entry) in config.invalid_commit_msg.iter().enumerate() {
        let at = cx.plugins_at("invalid_commit_msg").item(index);
        for (index, _) in entry.repos.iter().enumerate().filter(|(_, repo)| repo.trim().is_empty()) {
            out.add(&INVALID_PLUGIN_SETTING, at.get("repos").item(index), "this names no org or repository")
                .help("remove it");
        }
        for (index, check) in
            entry.checks.iter().enumerate().filter(|(_, check)| !COMMIT_CHECKS.contains(&check.name.as_str()))
        {
            let message = match check.name.as_str() {
                "" => "this commit message check has no name".to_owned(),
                name => format!("there is no commit message check `{name}`"),
            };
            out.add(&INVALID_PLUGIN_SETTING, at.get("checks").item(index).get("name"), message)
                .help(format!("the checks are `{}`", COMMIT_CHECKS.join("` and `")));
        }
    }
}

fn restricted_labels(cx: &Context<'_>, config: &Plugins, out: &mut Findings) {
    for restricted in config.label.restricted_labels.values().flatten() {
        let (name, at) = (&restricted.label, restricted.at.get("label"));
        if name.is_empty() {
            out.add(&INVALID_RESTRICTED_LABEL, at, "this restricted label has no name").help("set `label`");
        } else if config.label.additional_labels.contains(name) {
            out.add(
                &INVALID_RESTRICTED_LABEL,
                at,
                format!("`{name}` is restricted, and also a label that anyone may set"),
            )
            .label(cx.plugins_at("label.additional_labels").find(name), "open to anyone")
            .help("keep it in one of the two lists");
        }
    }
}
