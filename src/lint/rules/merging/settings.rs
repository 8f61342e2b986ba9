//! Values under `tide` and `branch-protection` with which Prow does not load.

use crate::base::finding::Severity;
use crate::lint::rules::components::general::CONFLICTING_SETTINGS;
use crate::lint::rules::patterns::syntax::check_regex_key;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::choices::{MERGE_BLOCKS_POLICIES, MERGE_METHODS};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_TIDE_SETTING, &INVALID_MERGE_METHOD],
    checks: &[Check::Project(tide), Check::Project(merge_methods), Check::Project(branch_lists)],
};

static INVALID_TIDE_SETTING: Rule = Rule {
    name: "invalid-tide-setting",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A Tide setting has a value that Prow refuses: a negative `max_goroutines`, `pr_status_base_urls` \
        without `*`, or an unknown `github_merge_blocks_policy`.",
};

static INVALID_MERGE_METHOD: Rule = Rule {
    name: "invalid-merge-method",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "An entry of `tide.merge_method` is not `merge`, `rebase` or `squash`. It may be empty for an org or \
        a repository, but not for a branch.",
};

fn tide(cx: &Context<'_>, out: &mut Findings) {
    let tide = &cx.config.tide;
    let at = |field: &str| cx.config_at("tide").get(field);
    if tide.max_goroutines < 0 {
        out.add(&INVALID_TIDE_SETTING, at("max_goroutines"), "`max_goroutines` cannot be negative")
            .help("omit it for the default of 20");
    }
    let urls = [
        ("target_url", &tide.target_url, "target_urls", &tide.target_urls),
        ("pr_status_base_url", &tide.pr_status_base_url, "pr_status_base_urls", &tide.pr_status_base_urls),
    ];
    for (single, _, map, _) in urls.into_iter().filter(|(_, url, _, urls)| !url.is_empty() && !urls.is_empty()) {
        out.add(&CONFLICTING_SETTINGS, at(single).key_span(), format!("`{single}` and `{map}` are mutually exclusive"))
            .label(at(map), "the map")
            .help(format!("move this URL into `{map}`, under the key `'*'`"));
    }
    let status_urls = &tide.pr_status_base_urls;
    if !status_urls.is_empty() && !status_urls.contains_key("*") && tide.pr_status_base_url.is_empty() {
        out.add(&INVALID_TIDE_SETTING, at("pr_status_base_urls").key_span(), "`pr_status_base_urls` has no default")
            .help("add a URL under the key `'*'`");
    }
    for (key, policy) in &tide.github_merge_blocks_policy {
        if !MERGE_BLOCKS_POLICIES.contains(&policy.as_str()) {
            out.add(
                &INVALID_TIDE_SETTING,
                at("github_merge_blocks_policy").entry(key),
                format!("`{policy}` is not a valid merge blocks policy"),
            )
            .help("write `block`, `ignore` or `permit`")
            .suggest(policy, MERGE_BLOCKS_POLICIES);
        }
    }
}

fn merge_methods(cx: &Context<'_>, out: &mut Findings) {
    let at = |keys: &[&str]| {
        cx.find_in_config(|root| keys.iter().fold(root.path("tide.merge_method"), |at, key| at.entry(key)))
    };
    for (org, of_org) in &cx.config.tide.merge_method {
        merge_method(of_org.one(), || at(&[org]), out);
        for (repo, of_repo) in of_org.each().into_iter().flatten() {
            merge_method(of_repo.one(), || at(&[org, repo]), out);
            for (pattern, method) in of_repo.each().into_iter().flatten() {
                merge_method(Some(method.as_deref().unwrap_or("")), || at(&[org, repo, pattern]), out);
                check_regex_key(cx, pattern, &at(&[org, repo, pattern]), out);
            }
        }
    }
}

fn merge_method(method: Option<&str>, at: impl Fn() -> Place, out: &mut Findings) {
    let Some(method) = method.filter(|method| !MERGE_METHODS.contains(method)) else { return };
    let message = if method.is_empty() {
        "this branch has no merge method".to_owned()
    } else {
        format!("`{method}` is not a merge method")
    };
    out.add(&INVALID_MERGE_METHOD, at(), message)
        .help("write `merge`, `rebase` or `squash`")
        .suggest(method, MERGE_METHODS);
}

fn branch_lists(cx: &Context<'_>, out: &mut Findings) {
    let policy = &cx.config.branch_protection.policy;
    if !policy.include.is_empty() && !policy.exclude.is_empty() {
        out.add(
            &CONFLICTING_SETTINGS,
            cx.config_at("branch-protection.exclude").key_span(),
            "`exclude` and `include` are mutually exclusive",
        )
        .label(cx.config_at("branch-protection.include").key_span(), "the other list")
        .help("keep one of them");
    }
}
