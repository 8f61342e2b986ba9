//! Deck: Spyglass, buckets, and who may rerun jobs.

use super::general::{CONFLICTING_SETTINGS, report_both_forms, report_negative};
use crate::base::finding::Severity;
use crate::lint::rules::patterns::syntax::{check_regex, check_regex_key};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::RerunAuthConfig;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_RERUN_AUTH],
    checks: &[Check::Project(spyglass), Check::Project(buckets), Check::Project(rerun_auth)],
};

static INVALID_RERUN_AUTH: Rule = Rule {
    name: "invalid-rerun-auth",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job's `rerun_auth_config`, or an entry of Deck's rerun permissions, allows anyone and also lists \
        who is allowed. Prow also crashes on an empty entry in Deck's permissions.",
};

fn spyglass(cx: &Context<'_>, out: &mut Findings) {
    let (spyglass, at) = (&cx.config.deck.spyglass, cx.config_at("deck.spyglass"));
    report_negative(spyglass.size_limit, &at, "size_limit", "100 MB", out);
    for (index, lens) in spyglass.lenses.iter().enumerate() {
        for (field, patterns) in [("required_files", &lens.required_files), ("optional_files", &lens.optional_files)] {
            let list = at.get("lenses").item(index).get(field);
            patterns.iter().enumerate().for_each(|(index, pattern)| check_regex(cx, pattern, &list.item(index), out));
        }
    }
    for (pattern, _) in spyglass.viewers.iter().filter(|(_, viewers)| !viewers.is_empty()) {
        check_regex_key(cx, pattern, &at.get("viewers").entry(pattern), out);
    }
    let by_scope = [
        ("gcs_browser_prefixes", &spyglass.gcs_browser_prefixes),
        ("gcs_browser_prefixes_by_bucket", &spyglass.gcs_browser_prefixes_by_bucket),
    ];
    for (field, prefixes) in by_scope {
        if !spyglass.gcs_browser_prefix.is_empty() && prefixes.contains_key("*") {
            out.add(
                &CONFLICTING_SETTINGS,
                at.get("gcs_browser_prefix").key_span(),
                "the default browser prefix is set twice",
            )
            .label(at.get(field).entry("*"), "the other default")
            .help("remove this one");
        }
    }
}

fn buckets(cx: &Context<'_>, out: &mut Findings) {
    let deck = &cx.config.deck;
    if !deck.additional_allowed_buckets.is_empty()
        && deck.skip_storage_path_validation != Some(false)
        && cx.knows_config()
    {
        let at = cx.config_at("deck.additional_allowed_buckets").key_span();
        out.add(&CONFLICTING_SETTINGS, at, "buckets are allowed here, but Deck is not set to check buckets")
            .help("set `skip_storage_path_validation: false`, or remove the list");
    }
}

fn rerun_auth(cx: &Context<'_>, out: &mut Findings) {
    let (deck, at) = (&cx.config.deck, cx.config_at("deck"));
    if !deck.rerun_auth_configs.is_empty() && !deck.default_rerun_auth_configs.is_empty() {
        report_both_forms(&at, "rerun_auth_configs", "default_rerun_auth_configs", out);
    }
    for (scope, auth) in &deck.rerun_auth_configs {
        check_permission(auth, &at.get("rerun_auth_configs").entry(scope), out);
    }
    for (index, entry) in deck.default_rerun_auth_configs.iter().enumerate() {
        let at = at.get("default_rerun_auth_configs").item(index);
        match entry.as_ref().map(|entry| &entry.rerun_auth_configs) {
            None => _ = out.add(&INVALID_RERUN_AUTH, at, "Prow crashes on this empty entry").help("remove it"),
            Some(Some(auth)) => check_permission(auth, &at.get("rerun_auth_configs"), out),
            Some(None) => {}
        }
    }
}

pub fn check_permission(auth: &RerunAuthConfig, at: &Place, out: &mut Findings) {
    if auth.is_contradictory() {
        out.add(&INVALID_RERUN_AUTH, at.get("allow_anyone"), "anyone may rerun jobs, but there is also an allowlist")
            .help("remove `allow_anyone`, or the users, teams and orgs");
    }
}
