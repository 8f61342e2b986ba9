//! What branchprotector makes of a branch.

use super::names::BranchFilter;
use super::{Cause, Caused, Layers, Need, Repo, Scope};
use crate::project::model::Protection;
use crate::project::resolve::Job;

pub struct BranchPolicy<'a> {
    pub layers: Layers<'a, Protection>,
    /// What the policy and the jobs add up to. Tide reads this even where branchprotector does not come.
    pub verdict: Verdict<'a>,
    /// Why branchprotector leaves the branch as it is on GitHub.
    pub skip: Option<Skip<'a>>,
}

#[derive(Clone, Copy)]
pub enum Verdict<'a> {
    Protected(Cause<'a>),
    Unprotected(Cause<'a>),
    /// `protect` is set nowhere.
    Undecided,
    /// `protect: false` over required jobs, where that is allowed: the branch has no policy at all.
    OptedOut(Cause<'a>),
    Refused(Refusal<'a>),
}

#[derive(Clone, Copy)]
pub enum Refusal<'a> {
    /// The branch has a key, but no value for `protect`.
    ProtectUnset(Scope<'a>),
    DisabledWithJob {
        protect: Cause<'a>,
        job: &'a Job,
    },
    DisabledWithSetting {
        protect: Cause<'a>,
        setting: Cause<'a>,
    },
}

#[derive(Clone, Copy)]
pub enum Skip<'a> {
    NotListed,
    Unmanaged(Cause<'a>),
    NotIncluded(Cause<'a>),
    Excluded(Cause<'a>),
    /// `include` or `exclude` is not a regex, which stops branchprotector for the whole repository.
    InvalidPattern(Cause<'a>),
}

impl<'a> BranchPolicy<'a> {
    pub(super) fn new(repo: &'a Repo<'a>, branch: &'a str, jobs: &[&'a Job]) -> Self {
        let layers = Layers::protection(repo.project, &[repo.org, repo.name, branch]);
        Self { verdict: verdict(repo, &layers, jobs), skip: skip(repo, branch, &layers), layers }
    }

    /// What makes branchprotector protect the branch on GitHub, if it does.
    pub fn enforced(&self) -> Option<Cause<'a>> {
        match (self.verdict, self.skip) {
            (Verdict::Protected(cause), None) => Some(cause),
            _ => None,
        }
    }

    /// The contexts that the policy lists.
    pub fn listed_contexts(&self) -> Vec<Caused<'a, &'a str>> {
        self.layers.list("required_status_checks.contexts", |policy| {
            policy.required_status_checks.as_ref().map_or(&[], |checks| &checks.contexts)
        })
    }

    /// What GitHub waits for on a protected branch with these jobs: the listed contexts, then the jobs'.
    pub fn required_contexts(&self, jobs: &[&'a Job]) -> Vec<Caused<'a, &'a str>> {
        let manual = self.requires_manual_jobs();
        let required = jobs.iter().filter(|job| Need::of(job, manual) == Need::Required);
        let mut contexts = self.listed_contexts();
        contexts.extend(required.map(|job| Caused { value: job.when.context.as_str(), cause: Cause::Job(job) }));
        contexts
    }

    /// Without this number, branchprotector sends none of the review settings.
    pub fn approvals(&self) -> Option<Caused<'a, i64>> {
        self.layers.value("required_pull_request_reviews.required_approving_review_count", |policy| {
            policy.required_pull_request_reviews.as_ref()?.required_approving_review_count
        })
    }

    pub fn code_owner_reviews(&self) -> Option<Cause<'a>> {
        self.layers.flag("required_pull_request_reviews.require_code_owner_reviews", |policy| {
            policy.required_pull_request_reviews.as_ref()?.require_code_owner_reviews
        })
    }

    pub fn linear_history(&self) -> Option<Cause<'a>> {
        self.layers.flag("required_linear_history", |policy| policy.required_linear_history)
    }

    pub(super) fn requires_manual_jobs(&self) -> bool {
        requires_manual_jobs(&self.layers)
    }
}

fn requires_manual_jobs(layers: &Layers<'_, Protection>) -> bool {
    layers.flag("require_manually_triggered_jobs", |policy| policy.require_manually_triggered_jobs).is_some()
}

fn verdict<'a>(repo: &Repo<'a>, layers: &Layers<'a, Protection>, jobs: &[&'a Job]) -> Verdict<'a> {
    let section = &repo.project.config.branch_protection;
    let scope = |depth| layers.iter().nth(depth).map(|(scope, _)| scope);
    let manual = requires_manual_jobs(layers);
    let any_job_counts = section.protect_repos_with_optional_jobs == Some(true);
    let tested_by = jobs.iter().copied().find(|job| any_job_counts || Need::of(job, manual) == Need::Required);
    let Some(Caused { value: protect, cause }) = layers.protect() else {
        if let Some(branch) = scope(3).filter(|_| layers.unmanaged().is_none()) {
            return Verdict::Refused(Refusal::ProtectUnset(branch));
        }
        let top = scope(0).filter(|_| tested_by.is_some() && section.protect_tested_repos == Some(true));
        return top.map_or(Verdict::Undecided, |top| Verdict::Protected(Cause::Field(top, "protect-tested-repos")));
    };
    if protect {
        return Verdict::Protected(cause);
    }
    let setting = layers.iter().rev().find_map(|(scope, policy)| Some(Cause::Field(scope, policy.settings().next()?)));
    match (tested_by, setting) {
        (Some(_), _) if section.allow_disabled_job_policies == Some(true) => Verdict::OptedOut(cause),
        (Some(job), _) => Verdict::Refused(Refusal::DisabledWithJob { protect: cause, job }),
        (None, Some(setting)) if section.allow_disabled_policies != Some(true) => {
            Verdict::Refused(Refusal::DisabledWithSetting { protect: cause, setting })
        }
        (None, _) => Verdict::Unprotected(cause),
    }
}

fn skip<'a>(repo: &Repo<'a>, branch: &str, layers: &Layers<'a, Protection>) -> Option<Skip<'a>> {
    let project = repo.project;
    let whole_org = layers.depth() == 1 && layers.protect().is_some();
    let tested = repo.has_presubmits_key && project.config.branch_protection.protect_tested_repos == Some(true);
    if layers.depth() < 2 && !whole_org && !tested {
        return Some(Skip::NotListed);
    }
    if let Some(cause) = layers.unmanaged() {
        return Some(Skip::Unmanaged(cause));
    }
    let of_repo = Layers::protection(project, &[repo.org, repo.name]);
    let (include, exclude) = (of_repo.include(), of_repo.exclude());
    let takes = |list: &[Caused<'a, &'a str>]| {
        let patterns: Vec<&str> = list.iter().map(|entry| entry.value).collect();
        BranchFilter::new(&patterns, &[""; 0], &project.regexes).map(|filter| filter.takes(branch))
    };
    let (Some(included), Some(excluded)) = (takes(&include), takes(&exclude)) else {
        let invalid = include.iter().chain(&exclude).find(|entry| project.regexes.get(entry.value).is_err());
        return invalid.map(|entry| Skip::InvalidPattern(entry.cause));
    };
    if layers.depth() == 3 {
        return None;
    }
    if let Some(first) = include.first() {
        return (!included).then_some(Skip::NotIncluded(first.cause));
    }
    let matches = |pattern: &str| project.regexes.get(pattern).is_ok_and(|regex| regex.is_match(branch));
    exclude.iter().find(|entry| excluded && matches(entry.value)).map(|entry| Skip::Excluded(entry.cause))
}
