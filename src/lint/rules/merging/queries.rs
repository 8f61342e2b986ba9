//! Tide queries that Prow refuses.

use rustc_hash::FxHashMap;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::TideQuery;

pub static FAMILY: Family = Family { rules: &[&INVALID_TIDE_QUERY], checks: &[Check::Project(check)] };

static INVALID_TIDE_QUERY: Rule = Rule {
    name: "invalid-tide-query",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A Tide query has no org or repository, a malformed or repeated entry, or entries that \
        contradict each other. A repository is written `org/repo`; it may be excluded only from an org that the \
        query lists, and listed only if its org is not.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for (index, query) in cx.config.tide.queries.iter().enumerate() {
        if query.targets().next().is_none() && cx.knows_config() {
            let at = if query.at.exists() { query.at.clone() } else { cx.config_at("tide.queries").item(index) };
            out.add(&INVALID_TIDE_QUERY, at, "this query has neither `orgs` nor `repos`")
                .lacks(["orgs", "repos"])
                .help("list where it should find pull requests");
        }
        orgs(query, out);
        repos(cx, query, out);
        repeats(query, out);
        contradictions(query, out);
    }
}

fn orgs(query: &TideQuery, out: &mut Findings) {
    for (index, org) in query.orgs.iter().enumerate() {
        let at = || query.at.get("orgs").item(index);
        if org.is_empty() {
            out.add(&INVALID_TIDE_QUERY, at(), "this org is empty").help("name an org, or remove the entry");
        } else if org.contains('/') {
            out.add(&INVALID_TIDE_QUERY, at(), format!("`{org}` is not an org: it contains a `/`"))
                .help("list a repository under `repos`");
        }
    }
}

fn repos(cx: &Context<'_>, query: &TideQuery, out: &mut Findings) {
    for (field, list, excluded) in [("repos", &query.repos, false), ("excludedRepos", &query.excluded_repos, true)] {
        for (index, repo) in list.iter().enumerate() {
            let at = || query.at.get(field).item(index);
            let is_part = |part: &str| !part.is_empty() && !part.contains('/');
            let Some((org, _)) = repo.split_once('/').filter(|(org, name)| is_part(org) && is_part(name)) else {
                out.add(&INVALID_TIDE_QUERY, at(), format!("`{repo}` is not of the form `org/repo`"))
                    .help("write the org, one `/` and the repository's name");
                continue;
            };
            let has_org = query.orgs.iter().any(|listed| listed == org);
            if has_org && !excluded {
                out.add(&INVALID_TIDE_QUERY, at(), format!("`{repo}` is in this query already, through its org"))
                    .label(query.at.get("orgs").find(org), "the org")
                    .help("remove one of the two");
            } else if !has_org && excluded && cx.knows_config() {
                out.add(
                    &INVALID_TIDE_QUERY,
                    at(),
                    format!("`{repo}` cannot be excluded: `{org}` is not among the query's `orgs`"),
                )
                .help("remove the entry, or add the org");
            }
        }
    }
}

fn repeats(query: &TideQuery, out: &mut Findings) {
    let lists = [
        ("orgs", &query.orgs),
        ("repos", &query.repos),
        ("excludedRepos", &query.excluded_repos),
        ("labels", &query.labels),
        ("missingLabels", &query.missing_labels),
        ("includedBranches", &query.included_branches),
        ("excludedBranches", &query.excluded_branches),
    ];
    for (field, list) in lists {
        let mut firsts = FxHashMap::default();
        for (index, text) in list.iter().enumerate() {
            let first = *firsts.entry(text).or_insert(index);
            if first != index {
                out.add(&INVALID_TIDE_QUERY, query.at.get(field).item(index), format!("`{field}` has `{text}` twice"))
                    .label(query.at.get(field).item(first), "first here")
                    .help("remove one");
            }
        }
    }
}

fn contradictions(query: &TideQuery, out: &mut Findings) {
    for label in query.missing_labels.iter().filter(|label| query.labels.contains(label)) {
        out.add(
            &INVALID_TIDE_QUERY,
            query.at.get("missingLabels").find(label),
            format!("the label `{label}` is both required and forbidden"),
        )
        .label(query.at.get("labels").find(label), "required here")
        .help("remove it from one list");
    }
    if !query.included_branches.is_empty() && !query.excluded_branches.is_empty() {
        let message = "`excludedBranches` and `includedBranches` are mutually exclusive";
        out.add(&INVALID_TIDE_QUERY, query.at.get("excludedBranches").key_span(), message)
            .label(query.at.get("includedBranches").key_span(), "the other list")
            .help("keep one of them");
    }
}
