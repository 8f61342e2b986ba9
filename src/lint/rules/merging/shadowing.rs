//! Tide queries that other queries undo.

use crate::analysis::merge::Queries;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::TideQuery;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&SHADOWED_QUERY, &CANCELLED_QUERY], checks: &[Check::Project(check)] };

static SHADOWED_QUERY: Rule = Rule {
    name: "shadowed-query",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A Tide query is stricter than another query that matches all the same pull requests of a repository. \
        Tide merges whatever any query matches, so the extra requirement never blocks anything. A query that \
        is kept as a switch for a code freeze is a note: the other query has the exclusion in a comment, or both \
        name the repository and the stricter one only adds labels on `main` or `master`.",
};

static CANCELLED_QUERY: Rule = Rule {
    name: "cancelled-query",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A Tide query covers a repository that another query with identical requirements excludes. Prow \
        combines such queries into one, with the `excludedRepos` of both, so neither matches that repository.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() {
        return;
    }
    let (all, queries) = (&cx.config.tide.queries, Queries::new(&cx.config));
    for query in all {
        query.targets().for_each(|target| shadowed(&queries, query, target, out));
        for repo in &query.excluded_repos {
            let mut cancelled = queries
                .naming(repo)
                .filter(|(_, excluder)| excluder.is_some_and(|excluder| std::ptr::eq(excluder, query)));
            let Some((victim, _)) = cancelled.find(|(other, _)| !std::ptr::eq(*other, query)) else { continue };
            let message = format!(
                "this also excludes `{repo}` from another query: Prow combines queries with the same requirements"
            );
            out.add(&CANCELLED_QUERY, query.at.get("excludedRepos").find(repo), message)
                .label(target_at(victim, repo), "this query is meant to cover it")
                .help("remove the exclusion, or make the two queries differ");
        }
    }
}

fn shadowed(queries: &Queries<'_>, strict: &TideQuery, target: &str, out: &mut Findings) {
    let is_in_target = |repo: &&String| repo.split_once('/').is_some_and(|(org, _)| org == target);
    let same_repos = |loose: &TideQuery| {
        loose.excluded_repos.iter().filter(is_in_target).all(|repo| strict.excluded_repos.contains(repo))
    };
    let mut wider =
        queries.finding(target).into_iter().filter(|loose| finds_all_of(loose, strict) && same_repos(loose));
    let Some((loose, (demand, at))) = wider.find_map(|loose| Some((loose, extra_demand(strict, loose)?))) else {
        return;
    };
    let help = match (target.contains('/'), loose.repos.iter().any(|repo| repo == target)) {
        (true, false) => format!("add `{target}` to the other query's `excludedRepos`"),
        _ => format!("remove `{target}`, or these branches, from the other query"),
    };
    let message = format!("pull requests in `{target}` merge {demand}, through another query");
    let finding = out.add(&SHADOWED_QUERY, target_at(strict, target), message);
    finding.label(at, "only this query requires it").label(target_at(loose, target), "the other query").help(help);
    if has_exclusion_in_comment(loose, strict, target) || is_lifted_freeze(strict, loose, target) {
        finding.severity(Severity::Note);
    }
}

/// Whether `loose` has a line such as `# - main`, which would make `strict` count if it were not a comment.
fn has_exclusion_in_comment(loose: &TideQuery, strict: &TideQuery, target: &str) -> bool {
    let extent = loose.at.extent();
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    let following = extent.source().text[extent.range().end..].lines().skip(1).take_while(is_comment);
    let comments = extent.text().lines().filter(is_comment).chain(following);
    comments
        .map(|line| line.trim_start_matches([' ', '#']))
        .filter(|text| ["- ", "excludedBranches:", "excludedRepos:"].iter().any(|start| text.starts_with(start)))
        .flat_map(|text| text.split([' ', ',', '[', ']', '"', '\'']))
        .any(|word| word == target || strict.included_branches.iter().any(|branch| branch == word))
}

/// A freeze by labels can serve for the next release as it is. One by milestone is written to take effect now.
fn is_lifted_freeze(strict: &TideQuery, loose: &TideQuery, target: &str) -> bool {
    matches!(&strict.included_branches[..], [branch] if branch == "main" || branch == "master")
        && strict.milestone == loose.milestone
        && strict.review_approved_required == loose.review_approved_required
        && loose.repos.iter().any(|repo| repo == target)
}

/// The entry through which a query covers an org or a repository.
fn target_at(query: &TideQuery, target: &str) -> Place {
    let listed = query.at.get("repos").find(target);
    if listed.exists() { listed } else { query.at.get("orgs").find(target.split('/').next().unwrap_or(target)) }
}

fn finds_all_of(loose: &TideQuery, strict: &TideQuery) -> bool {
    let same_branches = if strict.included_branches.is_empty() {
        loose.included_branches.is_empty() && loose.excluded_branches.iter().all(|branch| !strict.takes_branch(branch))
    } else {
        strict.included_branches.iter().all(|branch| loose.takes_branch(branch))
    };
    (loose.author.is_empty() || loose.author.eq_ignore_ascii_case(&strict.author))
        && same_branches
        && extra_demand(loose, strict).is_none()
}

/// Something that `query` asks of a pull request and `other` does not, as the end of "they merge ...".
fn extra_demand(query: &TideQuery, other: &TideQuery) -> Option<(String, Place)> {
    // An entry with commas offers a choice of labels.
    let implies =
        |entry: &String, choice: &String| entry.split(',').all(|label| choice.split(',').any(|option| option == label));
    if let Some(label) = query.labels.iter().find(|label| !other.labels.iter().any(|entry| implies(entry, label))) {
        return Some((format!("without the label `{label}`"), query.at.get("labels").find(label)));
    }
    if let Some(label) = query.missing_labels.iter().find(|label| !other.missing_labels.contains(label)) {
        return Some((format!("despite the label `{label}`"), query.at.get("missingLabels").find(label)));
    }
    if !query.milestone.is_empty() && query.milestone != other.milestone {
        return Some((format!("outside the milestone `{}`", query.milestone), query.at.get("milestone")));
    }
    (query.review_approved_required && !other.review_approved_required)
        .then(|| ("without a review".to_owned(), query.at.get("reviewApprovedRequired")))
}
