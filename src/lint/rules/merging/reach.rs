//! Context options for pull requests that Tide never finds.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::merge::{Layers, Scope, is_pattern};
use crate::base::finding::Severity;
use crate::base::words::closest;
use crate::lint::rules::patterns::spelling::are_alike;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{TideContextPolicy, TideQuery};

pub static FAMILY: Family = Family { rules: &[&UNUSED_CONTEXT_OPTIONS], checks: &[Check::Project(check)] };

static UNUSED_CONTEXT_OPTIONS: Rule = Rule {
    name: "unused-context-options",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "`tide.context_options` has settings for an org, a repository or a branch that no Tide query covers, \
        so they do nothing. This is a note where a query excludes it by name, as in a code freeze, where there is no \
        query at all, and for a leftover: options that require no context, under a name that has no jobs and is not a \
        typo.",
};

enum Reach {
    Covered,
    Excluded,
    Absent,
}

/// By names in lower case, as GitHub's search ignores case.
struct Targets<'a> {
    queries: FxHashMap<String, Vec<&'a TideQuery>>,
    orgs: FxHashSet<String>,
}

impl<'a> Targets<'a> {
    fn new(all: &'a [TideQuery]) -> Self {
        let mut queries: FxHashMap<String, Vec<&TideQuery>> = FxHashMap::default();
        for query in all {
            query.targets().for_each(|target| queries.entry(target.to_lowercase()).or_default().push(query));
        }
        Self { orgs: queries.keys().filter_map(|name| name.split('/').next()).map(str::to_owned).collect(), queries }
    }

    fn reach(&self, names: &[&str]) -> Reach {
        let (org, repo) = (names[0].to_lowercase(), names[..names.len().min(2)].join("/").to_lowercase());
        if names.len() == 1 {
            return if self.orgs.contains(&org) { Reach::Covered } else { Reach::Absent };
        }
        let mut reach = Reach::Absent;
        for query in [&org, &repo].into_iter().filter_map(|target| self.queries.get(target)).flatten() {
            let branch = names.get(2);
            let is_excluded = query.excluded_repos.iter().any(|name| name.eq_ignore_ascii_case(&repo))
                || branch.is_some_and(|branch| query.excluded_branches.iter().any(|name| name == branch));
            // GitHub's search also takes an entry as a prefix. A pattern or another spelling has a finding of its own.
            let is_meant = |branch: &&str| {
                let names_it = |it: &String| branch.starts_with(it) || is_pattern(it) || are_alike(it, branch);
                query.takes_branch(branch) || query.included_branches.iter().any(names_it)
            };
            if is_excluded {
                reach = Reach::Excluded;
            } else if branch.is_none_or(is_meant) {
                return Reach::Covered;
            }
        }
        reach
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let tide = &cx.config.tide;
    if !cx.knows_config() || tide.context_options.orgs.is_empty() {
        return;
    }
    let (all, targets) = (Layers::every_context_option(cx), Targets::new(&tide.queries));
    let repo_names = cx.analysis.repo_names();
    let in_use = scopes_with(&all, |policy| *policy != TideContextPolicy::default());
    let demanding =
        scopes_with(&all, |it| !it.required_contexts.is_empty() || !it.required_if_present_contexts.is_empty());
    let tested = cx.repo_keys.iter().map(|key| key.repo.as_str());
    let with_jobs: FxHashSet<&str> = tested.flat_map(|repo| repo.split('/').take(1).chain([repo])).collect();
    let mut settled: Option<&[&str]> = None;
    for (scope, _) in all.iter().filter(|(scope, _)| in_use.contains(scope.names())) {
        let names = scope.names();
        if settled.is_some_and(|wider| names.starts_with(wider)) {
            continue;
        }
        let is_excluded = match targets.reach(names) {
            Reach::Covered => continue,
            Reach::Excluded => true,
            Reach::Absent => false,
        };
        settled = Some(names);
        let (name, owner) = (names[names.len() - 1], names[..names.len().min(2)].join("/"));
        // A key that no lookup finds has a finding of its own.
        let is_malformed = names.len() < 3 && (name.contains('/') || name.ends_with(".git"));
        if is_pattern(name) || is_malformed || names.len() == 1 && repo_names.lacks_org(name) {
            continue;
        }
        let what = if names.len() == 3 { format!("`{name}` of `{owner}`") } else { format!("`{owner}`") };
        let message = format!("these options do nothing: no Tide query covers {what}");
        let finding = out.add(&UNUSED_CONTEXT_OPTIONS, scope.at().key_span(), message);
        finding.help("add it to a query, or remove the options");
        let meant = closest(name, without_options(cx, &names[..names.len() - 1]));
        let is_leftover = meant.is_none() && !demanding.contains(names) && !with_jobs.contains(owner.as_str());
        if is_excluded || is_leftover || tide.queries.is_empty() {
            finding.severity(Severity::Note);
        } else {
            finding.suggest(name, meant);
        }
    }
}

/// The scopes whose options pass the test, and all above them.
fn scopes_with<'a>(
    all: &'a [(Scope<'a>, &TideContextPolicy)],
    test: fn(&TideContextPolicy) -> bool,
) -> FxHashSet<&'a [&'a str]> {
    let passing = all.iter().filter(|(_, policy)| test(policy));
    passing.flat_map(|(scope, _)| (1..=scope.names().len()).map(|depth| &scope.names()[..depth])).collect()
}

/// The orgs of the queries, or their repositories in one org, that have no options yet.
fn without_options<'a>(cx: &'a Context<'_>, parent: &'a [&str]) -> impl Iterator<Item = &'a str> {
    /// Each is compared with each key that no query covers.
    const MOST_CANDIDATES: usize = 200;
    let orgs = &cx.config.tide.context_options.orgs;
    let targets = cx.config.tide.queries.iter().flat_map(TideQuery::targets).take(MOST_CANDIDATES);
    targets.map(|target| target.split_once('/').unwrap_or((target, ""))).filter_map(move |(org, repo)| match parent {
        [] => (!orgs.contains_key(org)).then_some(org),
        [wanted] => (*wanted == org && !orgs.get(org)?.repos.contains_key(repo)).then_some(repo),
        _ => None,
    })
}
