//! Values of test groups, tabs and groups of dashboards that TestGrid's validation refuses.

use rustc_hash::FxHashMap;

use crate::analysis::test_groups::central_jobs;
use crate::base::finding::Severity;
use crate::lint::rules::annotations::grammar::{DAYS_OF_RESULTS, RECENT_COLUMNS, refused_address};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::testgrid::{Tab, TestGroup, TestNameConfig};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_TESTGRID_SETTING], checks: &[Check::Project(check)] };

static INVALID_TESTGRID_SETTING: Rule = Rule {
    name: "invalid-testgrid-setting",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A test group or a tab lacks a required field or has a value that TestGrid refuses, or a dashboard is \
        in two groups. The configurator then updates no dashboard.",
};

/// The `fallback_grouping` that groups columns by a configuration value.
const BY_CONFIGURATION_VALUE: i32 = 5;

fn check(cx: &Context<'_>, out: &mut Findings) {
    let config = &cx.infrastructure.testgrid;
    if !config.is_given() {
        return;
    }
    config.test_groups.iter().for_each(|group| test_group(cx, group, out));
    config.tabs().for_each(|(_, it)| tab(cx, it, out));
    let mut grouped = FxHashMap::default();
    for group in &config.dashboard_groups {
        for (name, at) in group.dashboard_names.iter().zip(group.at.get("dashboard_names").items()) {
            let Some((first, first_at)) = grouped.get(name) else {
                grouped.insert(name, (&group.name, at));
                continue;
            };
            out.add(&INVALID_TESTGRID_SETTING, at, format!("the dashboard `{name}` is already in the group `{first}`"))
                .label(first_at, "first listed here")
                .help("list it once: a dashboard can be in only one group");
        }
    }
    amounts_of_jobs(cx, out);
}

/// An annotation overrides the default even with 0. A later job of the same name may override it in turn.
fn amounts_of_jobs(cx: &Context<'_>, out: &mut Findings) {
    let mut suspects = Vec::new();
    for job in central_jobs(cx) {
        let is_too_low =
            |key: &&str| job.annotations.get(key).is_some_and(|value| value.parse().is_ok_and(|it: i32| it <= 0));
        suspects.extend([DAYS_OF_RESULTS, RECENT_COLUMNS].into_iter().filter(is_too_low).map(|key| (job, key)));
    }
    if suspects.is_empty() {
        return;
    }
    let (groups, mut namesakes) = (cx.analysis.test_groups(), FxHashMap::<&str, usize>::default());
    central_jobs(cx).for_each(|job| *namesakes.entry(&job.name).or_default() += 1);
    for (job, key) in suspects.into_iter().filter(|(job, _)| groups.has_group(job) == Some(true)) {
        let is_certain = namesakes[job.name.as_str()] == 1;
        out.now_checking(job)
            .add(&INVALID_TESTGRID_SETTING, job.at.get("annotations").entry(key), format!("`{key}` must be positive"))
            .severity(if is_certain { Severity::Error } else { Severity::Warning })
            .help("remove it to get the default");
    }
}

fn test_group(cx: &Context<'_>, group: &TestGroup, out: &mut Findings) {
    let at = &group.at;
    if group.gcs_prefix.is_empty() && group.result_source.is_null() && !group.name.is_empty() {
        out.add(&INVALID_TESTGRID_SETTING, at.get("name"), "this test group has no `gcs_prefix`")
            .help("give the bucket and the path of its results");
    }
    // 0 stands for the default.
    for (field, amount) in
        [("days_of_results", group.days_of_results), ("num_columns_recent", group.num_columns_recent)]
    {
        if amount < 0 {
            out.add(&INVALID_TESTGRID_SETTING, at.get(field), format!("`{field}` must be positive"))
                .help("remove it to get the default");
        }
    }
    regex(cx, &group.test_method_match_regex, &at.get("test_method_match_regex"), out);
    addresses(&group.alert_mail_to_addresses, &at.get("alert_mail_to_addresses"), out);
    for (options, at) in group.test_metadata_options.iter().zip(at.get("test_metadata_options").items()) {
        if options.message_regex.is_empty() && options.test_name_regex.is_empty() {
            out.add(&INVALID_TESTGRID_SETTING, &at, "this entry needs `message_regex` or `test_name_regex`");
        }
        regex(cx, &options.message_regex, &at.get("message_regex"), out);
        regex(cx, &options.test_name_regex, &at.get("test_name_regex"), out);
    }
    for (notification, at) in group.notifications.iter().zip(at.get("notifications").items()) {
        if notification.summary.is_empty() {
            out.add(&INVALID_TESTGRID_SETTING, at, "this notification has no `summary`");
        }
    }
    for (header, at) in group.column_header.iter().zip(at.get("column_header").items()) {
        let sources = [&header.configuration_value, &header.property, &header.label];
        if sources.iter().filter(|source| !source.is_empty()).count() != 1 {
            let message = "a column header needs exactly one of `configuration_value`, `property` and `label`";
            out.add(&INVALID_TESTGRID_SETTING, at, message);
        }
    }
    let has_value = !group.fallback_grouping_configuration_value.is_empty();
    if has_value != (group.fallback_grouping == BY_CONFIGURATION_VALUE) {
        let field = if has_value { "fallback_grouping_configuration_value" } else { "fallback_grouping" };
        let message = "`fallback_grouping: 5` and `fallback_grouping_configuration_value` need each other";
        out.add(&INVALID_TESTGRID_SETTING, at.get(field), message);
    }
    if let Some(names) = &group.test_name_config {
        test_names(names, &at.get("test_name_config"), out);
    }
}

fn test_names(config: &TestNameConfig, at: &Place, out: &mut Findings) {
    let (elements, verbs) = (config.name_elements.len(), config.name_format.matches('%').count());
    if elements == 0 || config.name_format.is_empty() {
        out.add(&INVALID_TESTGRID_SETTING, at.key_span(), "this needs both `name_elements` and `name_format`");
    } else if elements != verbs {
        let message = format!("`name_format` has {verbs} `%`, but `name_elements` has {elements}");
        out.add(&INVALID_TESTGRID_SETTING, at.get("name_format"), message).help("write one `%s` for each element");
    } else if !config.name_format.split('%').skip(1).all(takes_text) {
        out.add(&INVALID_TESTGRID_SETTING, at.get("name_format"), "`name_format` has a `%` that does not take text")
            .help("write one `%s` for each element");
    }
}

/// Whether what follows a `%` is one of Go's verbs for a string, after any flags and width.
fn takes_text(verb: &str) -> bool {
    verb.trim_start_matches(|c: char| c.is_ascii_digit() || "+-#. []".contains(c))
        .starts_with(['s', 'v', 'q', 'x', 'X', 'T'])
}

fn tab(cx: &Context<'_>, tab: &Tab, out: &mut Findings) {
    if tab.test_group_name.is_empty() && !tab.name.is_empty() {
        out.add(&INVALID_TESTGRID_SETTING, tab.at.get("name"), "this tab has no `test_group_name`")
            .help("name the test group that it shows");
    }
    addresses(&tab.alert_options.alert_mail_to_addresses, &tab.at.path("alert_options.alert_mail_to_addresses"), out);
    let (pattern, at) = (&tab.tabular_names_regex, tab.at.get("tabular_names_regex"));
    if !pattern.is_empty() && regex(cx, pattern, &at, out) && has_only_named_groups(pattern) == Some(false) {
        out.add(&INVALID_TESTGRID_SETTING, at, "this regex needs at least one group, and a name for each")
            .help("write `(?P<name>...)` for a column, and `(?:...)` for any other group");
    }
}

/// Whether a valid regex has a capturing group and names each. Brackets and `\Q` can hide a `(`, and are not judged.
fn has_only_named_groups(pattern: &str) -> Option<bool> {
    let (mut named, mut rest, mut may_be_hidden) = (0, pattern, pattern.contains(r"\Q"));
    while let Some((sign, after)) = rest.find(['\\', '[', '(']).map(|start| rest[start..].split_at(1)) {
        rest = after;
        match sign {
            "\\" => rest = after.strip_prefix(['\\', '[', '(']).unwrap_or(after),
            "[" => may_be_hidden = true,
            _ if after.starts_with("?P<") || after.starts_with("?<") => named += 1,
            _ if after.starts_with('?') => {}
            _ => return (!may_be_hidden || !after.contains(']') && !pattern.contains(r"\Q")).then_some(false),
        }
    }
    Some(named > 0)
}

/// Whether it is valid.
fn regex(cx: &Context<'_>, pattern: &str, at: &Place, out: &mut Findings) -> bool {
    let Some(error) = (!pattern.is_empty()).then(|| cx.regexes.get(pattern).err()).flatten() else { return true };
    let message = format!("this is not a valid regex: {error}");
    out.add(&INVALID_TESTGRID_SETTING, at.span_within(error.range), message).help = error.help;
    false
}

fn addresses(list: &str, at: &Place, out: &mut Findings) {
    if let Some(address) = refused_address(list) {
        out.add(&INVALID_TESTGRID_SETTING, at, format!("`{}` is not a single email address", address.trim()))
            .help("separate the addresses with single commas, with none at either end");
    }
}

#[cfg(test)]
mod tests {
    use super::has_only_named_groups;

    #[test]
    fn only_a_capturing_group_needs_a_name() {
        for pattern in [r"(?P<a>\w+) \((?:x|y)\)", r"(?i)(?<a>[a-z]+)"] {
            assert_eq!(has_only_named_groups(pattern), Some(true), "{pattern}");
        }
        for pattern in [r"\w+", r"(?P<a>[a-z])(b)", r"\\(a)"] {
            assert_eq!(has_only_named_groups(pattern), Some(false), "{pattern}");
        }
        assert_eq!(has_only_named_groups(r"(?P<a>[^(]+)"), None);
    }
}
