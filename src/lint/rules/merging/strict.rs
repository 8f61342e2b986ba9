//! Branch protection that wants pull requests up to date, where Tide merges.

use rustc_hash::FxHashSet;

use crate::analysis::merge::{Cause, Layers, Queries};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{Protection, TideQuery};

pub static FAMILY: Family = Family { rules: &[&STRICT_BRANCH_WITH_TIDE], checks: &[Check::Project(check)] };

static STRICT_BRANCH_WITH_TIDE: Rule = Rule {
    name: "strict-branch-with-tide",
    level: Severity::Warning,
    prow: Prow::Warns("tide-strict-branch"),
    explanation: "Branch protection has `strict: true` where Tide merges. GitHub then refuses each pull request that \
        is behind its base, as all but the first of a batch are. Tide tests against the latest base anyway. One strict \
        branch counts for its whole repository, as in checkconfig.",
};

/// What makes a scope both protected and strict.
pub(super) fn strictness<'a>(layers: &Layers<'a, Protection>) -> Option<Cause<'a>> {
    layers.strict().filter(|_| layers.protect().is_some_and(|protect| protect.value))
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let all = &cx.config.tide.queries;
    let written = Layers::every_protection(cx);
    let sets_strict =
        |policy: &Protection| policy.required_status_checks.as_ref().is_some_and(|checks| checks.strict == Some(true));
    if all.is_empty() || !cx.knows_config() || !written.iter().any(|(_, policy)| sets_strict(policy)) {
        return;
    }
    let queries = Queries::new(&cx.config);
    // checkconfig counts a repository that a query lists even if a joined query excludes it.
    let merging = |repo: &str| {
        let finds = |(query, excluder): &(&TideQuery, Option<_>)| {
            excluder.is_none() || query.repos.iter().any(|listed| listed == repo)
        };
        queries.naming(repo).find(finds).map(|(query, _)| query)
    };
    let mut reported = FxHashSet::default();
    for (scope, _) in &written {
        let Some(cause) = strictness(&Layers::protection(cx, scope.names())) else { continue };
        let query = match *scope.names() {
            [] => all.first(),
            [org] => queries.finding(org).first().copied().or_else(|| query_for_unlisted_repo(cx, org)),
            [org, repo, ..] => merging(&format!("{org}/{repo}")),
        };
        if let Some(query) = query.filter(|_| reported.insert(cause.at().span())) {
            out.add(
                &STRICT_BRANCH_WITH_TIDE,
                cause.at(),
                "GitHub refuses Tide's merge of a pull request that is behind a strict branch",
            )
            .label(&query.at, "Tide merges with this query")
            .help("set `strict: false` where Tide merges: it tests against the latest base anyway");
        }
    }
}

/// A query for a repository that takes its whole policy from its org.
fn query_for_unlisted_repo<'a>(cx: &'a Context<'_>, org: &str) -> Option<&'a TideQuery> {
    let listed = &cx.config.branch_protection.orgs.get(org)?.repos;
    let inherits =
        |repo: &String| repo.split_once('/').is_some_and(|(owner, name)| owner == org && !listed.contains_key(name));
    cx.config.tide.queries.iter().find(|query| query.repos.iter().any(inherits))
}
