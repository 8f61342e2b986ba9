//! Orgs, repositories and branches that are written so that no lookup finds them.

use crate::analysis::merge::{Layers, is_pattern};
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::repo::is_gerrit;

pub static FAMILY: Family = Family {
    rules: &[&PATTERN_AS_NAME, &MALFORMED_REPO_NAME],
    checks: &[
        Check::Project(policies),
        Check::Project(queries),
        Check::Project(merge_methods),
        Check::Project(maps),
        Check::Project(job_keys),
    ],
};

pub static PATTERN_AS_NAME: Rule = Rule {
    name: "pattern-as-name",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A regex, a glob or `*` is used where Prow compares exact names, so it matches nothing. That applies \
        to the lists of a Tide query, the keys of `context_options` and `branch-protection`, and the repositories that \
        jobs are listed under. Only a job's branches, `include`, `exclude` and the nested branches of `merge_method` \
        are regexes.",
};

pub static MALFORMED_REPO_NAME: Rule = Rule {
    name: "malformed-repo-name",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A repository is written in a form that Prow never looks up: with `.git` or GitHub's host, without \
        its org where `org/repo` is expected, or with its org when it is already nested under that org. Its jobs never \
        start, or its settings never apply. Where an org is allowed too, a lone name is reported if the rest of the \
        configuration knows it only as a repository.",
};

const LIST_EACH: &str = "write out each name";
const ONE_LEVEL_UP: &str = "write out each name, or move the settings one level up, where they apply to all";

/// Reports text that should be a name, if it is a pattern.
fn pattern(text: &str, at: impl Fn() -> Span, help: &str, out: &mut Findings) -> bool {
    if is_pattern(text) {
        out.add(
            &PATTERN_AS_NAME,
            at(),
            format!("`{text}` is treated as an exact name, not as a pattern, so it matches nothing"),
        )
        .help(help);
    }
    is_pattern(text)
}

fn malformed(text: &str, meant: &str, at: impl Fn() -> Span, out: &mut Findings) {
    if meant != text {
        out.add(
            &MALFORMED_REPO_NAME,
            at(),
            format!("Prow looks this repository up as `{meant}`, so `{text}` matches nothing"),
        )
        .help(format!("write `{meant}`"));
    }
}

/// Checks an `org` or an `org/repo`.
fn full_name(text: &str, at: impl Fn() -> Span, help: &str, out: &mut Findings) {
    if pattern(text, &at, help, out) {
        return;
    }
    let on_github =
        ["https://github.com/", "github.com/", "git@github.com:"].into_iter().find_map(|host| text.strip_prefix(host));
    let name = on_github.unwrap_or(text);
    // An org on GitHub has no dot; Gerrit's hosts do, and their repositories may be called anything.
    if !is_gerrit(name) && !name.split('/').next().is_some_and(|org| org.contains('.')) {
        malformed(text, name.trim().trim_matches('/').trim_end_matches(".git"), at, out);
    }
}

/// Checks the key of a repository that is nested under its org.
fn bare_name(text: &str, at: impl Fn() -> Span, out: &mut Findings) {
    if !pattern(text, &at, ONE_LEVEL_UP, out) {
        let name = text.trim_end_matches('/').rsplit('/').next().unwrap_or(text);
        malformed(text, name.trim_end_matches(".git"), at, out);
    }
}

fn policies(cx: &Context<'_>, out: &mut Findings) {
    let protection = Layers::every_protection(cx).into_iter().map(|(scope, _)| scope);
    for scope in protection.chain(Layers::every_context_option(cx).into_iter().map(|(scope, _)| scope)) {
        let at = || scope.at().key_span();
        match *scope.names() {
            [org] if !pattern(org, at, ONE_LEVEL_UP, out) && org.contains('/') && !org.contains('.') => {
                out.add(&MALFORMED_REPO_NAME, at(), format!("`{org}` is listed as an org, so it matches nothing"))
                    .help("put the repository's name, without the org, under its org's `repos`");
            }
            [org, repo] if !org.contains('.') => bare_name(repo, at, out),
            [_, _, branch] if scope.is_protection() => {
                pattern(branch, at, "write out each name, or protect the repository and narrow it with `include`", out);
            }
            [_, _, branch] => {
                pattern(branch, at, ONE_LEVEL_UP, out);
            }
            _ => {}
        }
    }
}

fn queries(cx: &Context<'_>, out: &mut Findings) {
    for query in &cx.config.tide.queries {
        for (field, list) in
            [("includedBranches", &query.included_branches), ("excludedBranches", &query.excluded_branches)]
        {
            for (index, branch) in list.iter().enumerate() {
                pattern(branch, || query.at.get(field).item(index).span(), LIST_EACH, out);
            }
        }
        for (field, list, slashes) in
            [("orgs", &query.orgs, 0), ("repos", &query.repos, 1), ("excludedRepos", &query.excluded_repos, 1)]
        {
            // Prow refuses any other number of slashes.
            for (index, name) in
                list.iter().enumerate().filter(|(_, name)| name.matches('/').count() == slashes && !name.ends_with('/'))
            {
                full_name(
                    name,
                    || query.at.get(field).item(index).span(),
                    "write out each name; use `orgs` for a whole org",
                    out,
                );
            }
        }
    }
}

fn merge_methods(cx: &Context<'_>, out: &mut Findings) {
    let key_at = |keys: &[&str]| {
        cx.find_in_config(|root| keys.iter().fold(root.path("tide.merge_method"), |at, key| at.entry(key))).key_span()
    };
    for (key, methods) in &cx.config.tide.merge_method {
        let (repo, branch) = key.split_once('@').unwrap_or((key, ""));
        full_name(repo, || key_at(&[key]), "write out each org; there is no key for all of them", out);
        pattern(branch, || key_at(&[key]), "nest the org, the repository and the branch: that key is a regex", out);
        let Some(repos) = methods.each() else { continue };
        if key.contains('/') && !key.contains('.') {
            out.add(
                &MALFORMED_REPO_NAME,
                key_at(&[key]),
                format!("branches are not looked up below `{key}`, only below an org and a repository"),
            )
            .help("nest the org, the repository and the branch, or write `org/repo@branch`");
        } else if !key.contains('.') {
            repos.keys().filter(|repo| *repo != "*").for_each(|repo| bare_name(repo, || key_at(&[key, repo]), out));
        }
    }
}

fn maps(cx: &Context<'_>, out: &mut Findings) {
    let tide = &cx.config.tide;
    let with_default: [(&str, Vec<&String>); 5] = [
        ("batch_size_limit", tide.batch_size_limit.keys().collect()),
        ("github_merge_blocks_policy", tide.github_merge_blocks_policy.keys().collect()),
        ("pr_status_base_urls", tide.pr_status_base_urls.keys().collect()),
        ("prioritize_existing_batches", tide.prioritize_existing_batches.keys().collect()),
        ("target_urls", tide.target_urls.keys().collect()),
    ];
    let key_at = |field: &str, key: &str| cx.config_at("tide").get(field).entry(key).key_span();
    for (field, keys) in with_default {
        for key in keys.into_iter().filter(|key| *key != "*") {
            full_name(key, || key_at(field, key), "a key is `org/repo`, `org` or `*`", out);
        }
    }
    for key in tide.merge_commit_template.keys() {
        full_name(key, || key_at("merge_commit_template", key), "a key is `org/repo` or `org`", out);
    }
}

fn job_keys(cx: &Context<'_>, out: &mut Findings) {
    for key in &cx.repo_keys {
        let (name, at) = (&key.repo, || key.at.key_span());
        if !name.contains('/') && !is_pattern(name) {
            out.add(
                &MALFORMED_REPO_NAME,
                at(),
                format!("`{name}` is not of the form `org/repo`, so these jobs never start"),
            )
            .help("name the org and the repository; jobs cannot be set for a whole org");
        } else {
            full_name(name, at, "repeat the jobs under each repository, or generate them from a template", out);
        }
    }
}
