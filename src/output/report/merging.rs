//! What the report says of merging: what blocks it on each branch of a repository, and what a Tide query asks.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::merge::{Branch, Need, Repo};
use crate::base::words::quoted;
use crate::project::model::{TIDE_CONTEXT, TideQuery, is_unset};
use crate::project::resolve::Job;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct RepoDetails {
    /// One entry for all the branches that have the same demands.
    merging: Vec<Branches>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Branches {
    /// Those that the config names.
    #[serde(default, skip_serializing_if = "is_unset")]
    branches: Vec<String>,
    /// Names that stand for the other branches that the same patterns match.
    #[serde(default, skip_serializing_if = "is_unset")]
    examples: Vec<String>,
    #[serde(flatten)]
    demands: Demands,
}

#[derive(PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Demands {
    /// The ids of the Tide queries, of which a pull request must meet one. With none, Tide merges nothing here.
    queries: Vec<String>,
    contexts: Vec<Blocker>,
    /// The other demands, in words.
    #[serde(default, skip_serializing_if = "is_unset")]
    notes: Vec<String>,
}

/// A context that can block a merge.
#[derive(Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Blocker {
    context: String,
    /// The id of the job that reports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<String>,
    /// `required`, `required if present` or `run before merge`.
    #[serde(skip_serializing_if = "Option::is_none")]
    tide: Option<String>,
    /// Whether branch protection requires it.
    #[serde(default, skip_serializing_if = "is_unset")]
    github: bool,
}

/// A Tide query's terms.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct QueryDetails {
    /// What a pull request must be like, in words.
    pub asks: Vec<String>,
    /// Where it looks, in words.
    pub covers: Vec<String>,
}

impl RepoDetails {
    pub fn of(repo: &Repo<'_>, id_of: &dyn Fn(&Job) -> Option<String>) -> Self {
        let named = repo.named_branches();
        let mut merging: Vec<Branches> = Vec::new();
        for name in named.iter().chain(repo.example_branches(&named).difference(&named)) {
            let demands = Demands::of(&repo.branch(name), id_of);
            let index = merging.iter().position(|known| known.demands == demands).unwrap_or_else(|| {
                merging.push(Branches { branches: Vec::new(), examples: Vec::new(), demands });
                merging.len() - 1
            });
            let Branches { branches, examples, .. } = &mut merging[index];
            if named.contains(name) { branches } else { examples }.push(name.clone());
        }
        Self { merging }
    }
}

impl Demands {
    fn of(branch: &Branch<'_>, id_of: &dyn Fn(&Job) -> Option<String>) -> Self {
        let all = &branch.repo.project.config.tide.queries;
        let queries = branch.queries().filter_map(|query| all.element_offset(query));
        Self {
            queries: queries.map(|index| format!("tide-query/{}", index + 1)).collect(),
            contexts: blockers(branch, id_of),
            notes: notes(branch),
        }
    }
}

fn blockers(branch: &Branch<'_>, id_of: &dyn Fn(&Job) -> Option<String>) -> Vec<Blocker> {
    let Branch { jobs, contexts, protection, .. } = branch;
    let mut blockers: BTreeMap<&str, Blocker> = BTreeMap::new();
    if branch.is_merged_by_tide() {
        for job in jobs.iter().filter(|job| job.run_before_merge) {
            blockers.entry(&job.when.context).or_default().tide = Some("run before merge".to_owned());
        }
        let needed = [Need::RequiredIfPresent, Need::Required].into_iter().flat_map(|need| contexts.with_need(need));
        for claim in needed.filter(|claim| claim.context != TIDE_CONTEXT) {
            let tide = &mut blockers.entry(claim.context).or_default().tide;
            if tide.is_none() || claim.need == Need::Required {
                *tide = Some(claim.need.to_string());
            }
        }
    }
    for required in protection.enforced().map(|_| protection.required_contexts(jobs)).unwrap_or_default() {
        blockers.entry(required.value).or_default().github = true;
    }
    let completed = |(context, blocker): (&str, Blocker)| {
        let job = contexts.claims_on(context).iter().find_map(|claim| claim.cause.job()).and_then(id_of);
        Blocker { context: context.to_owned(), job, ..blocker }
    };
    blockers.into_iter().map(completed).collect()
}

fn notes(branch: &Branch<'_>) -> Vec<String> {
    let Branch { repo, contexts, protection, .. } = branch;
    let mut notes = Vec::new();
    if branch.is_merged_by_tide() {
        if !contexts.faults().is_empty() {
            notes.push("Tide merges nothing here: its context policy is invalid.".to_owned());
        }
        if !contexts.skip_unknown.is_some_and(|skip| skip.value) {
            notes.push("Any other status that is reported blocks Tide too, unless it is optional.".to_owned());
        }
        let blocker = &repo.project.config.tide.blocker_label;
        notes.extend((!blocker.is_empty()).then(|| format!("An open issue with the label `{blocker}` stops Tide.")));
    }
    if protection.enforced().is_some() {
        let approvals = protection.approvals().filter(|count| count.value > 0);
        notes.extend(approvals.map(|count| format!("GitHub requires approving reviews: {}.", count.value)));
        let flags = [
            (protection.code_owner_reviews(), "a code owner's review"),
            (protection.layers.strict(), "the pull request to be up to date"),
            (protection.linear_history(), "a linear history"),
            (protection.layers.flag("require_signed_commits", |it| it.require_signed_commits), "signed commits"),
        ];
        notes.extend(flags.iter().filter(|(cause, _)| cause.is_some()).map(|(_, it)| format!("GitHub requires {it}.")));
    } else {
        notes.push("Prow does not protect the branch: whatever is set on GitHub also applies.".to_owned());
    }
    if repo.may_have_unseen_jobs() && !repo.presubmits().any(|job| job.in_repo) {
        notes.push("The repository may have in-repo jobs, which are not shown.".to_owned());
    }
    notes
}

impl QueryDetails {
    pub fn of(query: &TideQuery) -> Self {
        let phrases = |lists: &[(&str, &[String])]| {
            let written = lists.iter().filter(|(_, names)| names.iter().any(|name| !name.is_empty()));
            Vec::from_iter(written.map(|(words, names)| format!("{words} {}", quoted(*names))))
        };
        let choices: Vec<String> = query.labels.iter().map(|choice| choice.replace(',', "` or `")).collect();
        let mut asks = phrases(&[
            ("the author", std::slice::from_ref(&query.author)),
            ("the labels", &choices),
            ("the milestone", std::slice::from_ref(&query.milestone)),
            ("none of the labels", &query.missing_labels),
        ]);
        asks.extend(query.review_approved_required.then(|| "an approving review".to_owned()));
        let covers = phrases(&[
            ("the orgs", &query.orgs),
            ("the repositories", &query.repos),
            ("not the repositories", &query.excluded_repos),
            ("only the branches", &query.included_branches),
            ("not the branches", &query.excluded_branches),
        ]);
        Self { asks, covers }
    }
}
