//! Context policies for which Tide drops a whole branch.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::branches::{VisitedBranch, each_branch, repos};
use crate::analysis::merge::{Claim, Layers, Need, PolicyFlaw, Repo, takes_all_of};
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule, Scope};
use crate::project::model::TideContextPolicy;

pub static FAMILY: Family = Family { rules: &[&INVALID_CONTEXT_POLICY], checks: &[Check::Project(check)] };

static INVALID_CONTEXT_POLICY: Rule = Rule {
    name: "invalid-context-policy",
    level: Severity::Warning,
    prow: Prow::Warns("tide-context-policy"),
    explanation: "On some branch, a context is more than one of required, required if present and optional, or an \
        entry of `optional-regex-contexts` is not a valid regex. Tide then ignores every pull request to that branch. \
        A context's category comes from `tide.context_options`, from branch protection under `from-branch-protection`, \
        and from the jobs: one that does not always run is required if present. This is an error where a query covers \
        the branch.",
};

/// How much a fault matters on one branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// On a text that checkconfig takes for a branch name.
    Probed,
    WithoutQuery,
    StopsMerges,
}

/// The weightiest sighting of one mistake.
struct Sighting {
    weight: Weight,
    seen_by_checkconfig: bool,
    message: String,
    help: &'static str,
    labels: Vec<(Span, String)>,
}

type Sightings = BTreeMap<Span, Sighting>;

fn check(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() {
        return;
    }
    let mut sightings = Sightings::new();
    for repo in repos(cx.analysis.merging()).filter(may_have_faults) {
        for text in probes(&repo) {
            let visited =
                VisitedBranch { branch: repo.branch_with(text, |job| !job.in_repo), is_named: true, is_real: false };
            visited
                .contexts
                .faults()
                .iter()
                .for_each(|fault| record(cx, &visited, fault, Weight::Probed, &mut sightings));
        }
        if cx.options.scope == Scope::Everything {
            each_branch(cx, &repo, |visited| {
                let weight = if visited.is_merged_by_tide() { Weight::StopsMerges } else { Weight::WithoutQuery };
                for fault in visited.contexts.faults().iter().filter(|fault| !is_theory(cx, visited, fault)) {
                    record(cx, visited, fault, weight, &mut sightings);
                }
            });
        }
    }
    for (at, Sighting { weight, seen_by_checkconfig, message, help, labels }) in sightings {
        // Turning checkconfig's warning off does not hide that nothing merges.
        let is_ours =
            !seen_by_checkconfig || (weight == Weight::StopsMerges && !cx.options.warnings.has("tide-context-policy"));
        let finding = out.add_as(
            &INVALID_CONTEXT_POLICY,
            if is_ours { Prow::Passes } else { INVALID_CONTEXT_POLICY.prow },
            at,
            message,
        );
        finding.help(help);
        if weight == Weight::StopsMerges {
            finding.severity(Severity::Error);
        }
        for (at, text) in labels {
            finding.label(at, text);
        }
    }
}

/// A fault takes context options, or two jobs that differ on one context.
fn may_have_faults(repo: &Repo<'_>) -> bool {
    let options = Layers::context_options(repo.project, &[repo.org, repo.name]);
    if options.depth() == 2 || options.iter().any(|(_, policy)| *policy != TideContextPolicy::default()) {
        return true;
    }
    let mut needs = FxHashMap::default();
    repo.presubmits().any(|job| {
        let need = Need::of(job, false);
        *needs.entry(&job.when.context).or_insert(need) != need
    })
}

/// What checkconfig tries as branch names: the very text of the jobs' patterns and of the policies' keys.
fn probes<'a>(repo: &Repo<'a>) -> BTreeSet<&'a str> {
    let keys = repo.branch_keys();
    let has_central_key =
        repo.has_presubmits_key && (repo.presubmits().any(|job| !job.in_repo) || repo.presubmits().next().is_none());
    if keys.is_none() && !has_central_key {
        return BTreeSet::new();
    }
    let patterns = repo.presubmits().filter(|job| !job.in_repo).flat_map(|job| &job.when.branches);
    let texts: BTreeSet<&str> = patterns.map(String::as_str).chain(keys.into_iter().flatten()).collect();
    if texts.is_empty() { BTreeSet::from(["master"]) } else { texts }
}

/// Whether two jobs meet only on a branch that may never exist, which `possible-overlap` tells of.
fn is_theory(cx: &Context<'_>, visited: &VisitedBranch<'_>, fault: &PolicyFlaw<'_>) -> bool {
    let PolicyFlaw::Contradiction(strong, weak) = fault else { return false };
    let (Some(a), Some(b)) = (strong.cause.job(), weak.cause.job()) else { return false };
    !visited.is_named
        && !visited.is_real
        && !takes_all_of(a, b, visited.name, &cx.regexes)
        && !takes_all_of(b, a, visited.name, &cx.regexes)
}

fn record(
    cx: &Context<'_>,
    visited: &VisitedBranch<'_>,
    fault: &PolicyFlaw<'_>,
    weight: Weight,
    sightings: &mut Sightings,
) {
    let (at, problem, help, other) = match fault {
        PolicyFlaw::InvalidPattern(cause, error) => (
            cause.at().span_within(error.range.clone()),
            format!("this is not a valid regex ({error})"),
            "correct it: `.*` matches any text",
            None,
        ),
        PolicyFlaw::Contradiction(strong, weak) => {
            if strong.cause.job().zip(weak.cause.job()).is_some_and(|(a, b)| a.overlaps_for_prow(b, &cx.regexes)) {
                return;
            }
            let (mistake, other) = if blame(strong) > blame(weak) { (strong, weak) } else { (weak, strong) };
            let problem = format!("`{}` is both {} and {}", strong.context, strong.need, weak.need);
            (mistake.cause.at().span(), problem, remedy(mistake, other), Some(other))
        }
    };
    let known = sightings.get_mut(&at);
    let seen_by_checkconfig = weight == Weight::Probed || known.as_ref().is_some_and(|known| known.seen_by_checkconfig);
    if let Some(known) = known.filter(|known| known.weight >= weight) {
        known.seen_by_checkconfig = seen_by_checkconfig;
        return;
    }
    let message = match weight {
        Weight::StopsMerges => format!("{problem}, so Tide merges nothing into {visited}"),
        Weight::Probed => format!("{problem} when checkconfig tries {visited} as a branch"),
        Weight::WithoutQuery => format!("{problem}, so Tide could merge nothing into {visited}"),
    };
    let labels = other.map(|claim| (claim.cause.at().span(), describe(claim))).into_iter().collect();
    sightings.insert(at, Sighting { weight, seen_by_checkconfig, message, help, labels });
}

/// Of two claims, the line to edit is the config's rather than a job's, and the narrower scope's.
fn blame(claim: &Claim<'_>) -> Option<usize> {
    claim.cause.scope().map(|scope| scope.names().len())
}

fn describe(claim: &Claim<'_>) -> String {
    match (claim.cause.job(), claim.cause.scope()) {
        (Some(job), _) => format!("the job `{}` makes it {}", job.name, claim.need),
        (_, Some(scope)) if scope.is_protection() => "required by branch protection, which Tide follows".to_owned(),
        _ => format!("{} here", claim.need),
    }
}

fn remedy(mistake: &Claim<'_>, other: &Claim<'_>) -> &'static str {
    match (mistake.cause.job(), other.cause.job()) {
        (Some(_), _) => "give the two jobs branches that do not overlap, or contexts of their own",
        (None, Some(_)) => "leave a job's context out of this list: Tide works out from the job whether it is required",
        (None, None) => {
            "keep it in one list only: a narrower scope adds to the lists above it, and never removes from them"
        }
    }
}
