//! Tide's context policy: which statuses a pull request needs.

use std::fmt;

use super::{BranchPolicy, Cause, Caused, Layers, Repo, Verdict};
use crate::base::fault::Problem;
use crate::base::sorting::Sort;
use crate::project::model::TideContextPolicy;
use crate::project::resolve::Job;
use crate::syntax::go::regex::RegexCache;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Required,
    RequiredIfPresent,
    Optional,
}

impl Need {
    pub fn of(job: &Job, manual_jobs_are_required: bool) -> Self {
        if job.optional || job.when.skip_report {
            Self::Optional
        } else if job.depends_on_changes() || (job.always_run != Some(true) && !manual_jobs_are_required) {
            Self::RequiredIfPresent
        } else {
            Self::Required
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Required => "required",
            Self::RequiredIfPresent => "required if present",
            Self::Optional => "optional",
        })
    }
}

/// What one job or one entry of the config says about a context.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub context: &'a str,
    pub need: Need,
    pub cause: Cause<'a>,
}

/// A reason for which Tide gives up on every pull request to the branch.
pub enum PolicyFlaw<'a> {
    /// The stronger claim, and the weaker. The weaker's cause may be a pattern of `optional-regex-contexts`.
    Contradiction(Claim<'a>, Claim<'a>),
    InvalidPattern(Cause<'a>, Problem),
}

pub struct Contexts<'a> {
    /// By context, then by need; the config's before the jobs'.
    pub claims: Vec<Claim<'a>>,
    pub optional_patterns: Vec<Caused<'a, &'a str>>,
    pub skip_unknown: Option<Caused<'a, bool>>,
    pub overwrite_pending: Option<Caused<'a, bool>>,
    regexes: &'a RegexCache,
}

impl<'a> Contexts<'a> {
    pub(super) fn new(repo: &'a Repo<'a>, branch: &'a str, jobs: &[&'a Job], protection: &BranchPolicy<'a>) -> Self {
        let options: Layers<TideContextPolicy> = Layers::context_options(repo.project, &[repo.org, repo.name, branch]);
        let follows_protection =
            options.flag("from-branch-protection", |policy| policy.from_branch_protection).is_some()
                && protection.layers.depth() > 0
                && !matches!(protection.verdict, Verdict::OptedOut(_) | Verdict::Refused(_));
        let is_protected = follows_protection && matches!(protection.verdict, Verdict::Protected(_));
        let manual = follows_protection && protection.requires_manual_jobs();
        let lists = [
            (Need::Required, options.list("required-contexts", |policy| &policy.required_contexts)),
            (Need::Required, if is_protected { protection.listed_contexts() } else { Vec::new() }),
            (
                Need::RequiredIfPresent,
                options.list("required-if-present-contexts", |policy| &policy.required_if_present_contexts),
            ),
            (Need::Optional, options.list("optional-contexts", |policy| &policy.optional_contexts)),
        ];
        let listed = lists.into_iter().flat_map(|(need, list)| {
            list.into_iter().map(move |entry| Claim { context: entry.value, need, cause: entry.cause })
        });
        let of_jobs = jobs.iter().map(|job| Claim {
            context: &job.when.context,
            need: Need::of(job, manual),
            cause: Cause::Job(job),
        });
        let mut claims: Vec<Claim> = listed.chain(of_jobs).collect();
        claims.sort_on(|claim| (claim.context, claim.need));
        Self {
            claims,
            optional_patterns: options.list("optional-regex-contexts", |policy| &policy.optional_regex_contexts),
            skip_unknown: options.value("skip-unknown-contexts", |policy| policy.skip_unknown_contexts),
            overwrite_pending: options.value("overwrite-pending-contexts", |policy| policy.overwrite_pending_contexts),
            regexes: &repo.project.regexes,
        }
    }

    /// One claim for each context with this need.
    pub fn with_need(&self, need: Need) -> impl Iterator<Item = &Claim<'a>> {
        self.claims
            .chunk_by(|a, b| a.context == b.context)
            .filter_map(move |claims| claims.iter().find(|claim| claim.need == need))
    }

    pub fn claims_on(&self, context: &str) -> &[Claim<'a>] {
        let start = self.claims.partition_point(|claim| claim.context < context);
        &self.claims[start..self.claims.partition_point(|claim| claim.context <= context)]
    }

    /// What makes Tide merge although this context has failed.
    pub fn ignores(&self, context: &str) -> Option<Cause<'a>> {
        let claims = self.claims_on(context);
        let matches = |pattern: &str| self.regexes.get(pattern).is_ok_and(|regex| regex.is_match(context));
        let optional = claims.iter().find(|claim| claim.need == Need::Optional).map(|claim| claim.cause);
        optional
            .or_else(|| {
                self.optional_patterns.iter().find(|pattern| matches(pattern.value)).map(|pattern| pattern.cause)
            })
            .or_else(|| self.skip_unknown.filter(|skip| skip.value && claims.is_empty()).map(|skip| skip.cause))
    }

    pub fn faults(&self) -> Vec<PolicyFlaw<'a>> {
        let mut faults = Vec::new();
        for claims in self.claims.chunk_by(|a, b| a.context == b.context) {
            let mut needs = claims.chunk_by(|a, b| a.need == b.need).map(|claims| claims[0]);
            if let Some(strongest) = needs.next() {
                faults.extend(needs.map(|weaker| PolicyFlaw::Contradiction(strongest, weaker)));
            }
        }
        for pattern in &self.optional_patterns {
            match self.regexes.get(pattern.value) {
                Err(error) => faults.push(PolicyFlaw::InvalidPattern(pattern.cause, error)),
                Ok(regex) => {
                    let needed =
                        self.claims.iter().find(|claim| claim.need != Need::Optional && regex.is_match(claim.context));
                    let optional = |claim: &Claim<'a>| Claim { need: Need::Optional, cause: pattern.cause, ..*claim };
                    faults.extend(needed.map(|claim| PolicyFlaw::Contradiction(*claim, optional(claim))));
                }
            }
        }
        faults
    }
}
