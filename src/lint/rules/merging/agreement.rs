//! Where Tide, branch protection and the jobs expect different things of a pull request.

use super::batches::{self, Batches};
use super::branches::{Once, VisitedBranch, each_branch, repos};
use super::{disabled, required};
use crate::analysis::merge::Cause;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{Protection, TIDE_CONTEXT, TideQuery};

/// These rules share one walk over the branches.
pub static FAMILY: Family = Family {
    rules: &[
        &TIDE_IGNORES_CONTEXT,
        &TIDE_IGNORES_REVIEW,
        &TIDE_WAITS_FOR_ITSELF,
        &MERGE_COMMIT_ON_LINEAR_BRANCH,
        &batches::BATCH_BLOCKED_BY_PENDING_CONTEXT,
        &disabled::PROTECTION_DISABLED,
        &disabled::REVIEWS_WITHOUT_COUNT,
        &required::MISSPELT_CONTEXT,
        &required::UNREPORTED_CONTEXT,
        &required::CONTEXT_WITHOUT_JOB,
    ],
    checks: &[Check::Project(check)],
};

static TIDE_IGNORES_CONTEXT: Rule = Rule {
    name: "tide-ignores-context",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Branch protection requires a context that Tide treats as optional. When it fails, Tide either \
        retries a merge that GitHub refuses or, if it may bypass protection, merges despite the failed check. Not \
        reported under `github_merge_blocks_policy: block`, where Tide waits for GitHub.",
};

static TIDE_IGNORES_REVIEW: Rule = Rule {
    name: "tide-ignores-review",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Branch protection requires an approving review, and a Tide query does not. Tide either retries a \
        merge that GitHub refuses or, if it may bypass protection, merges without the review. Not reported for a query \
        that names an author or explicitly sets `reviewApprovedRequired: false`, for a policy with \
        `bypass_pull_request_allowances`, or under `github_merge_blocks_policy: block`.",
};

static TIDE_WAITS_FOR_ITSELF: Rule = Rule {
    name: "tide-waits-for-itself",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Branch protection requires the `tide` context, and `github_merge_blocks_policy` is `block`. GitHub \
        blocks a pull request until that context passes, and Tide keeps the context pending while the pull request is \
        blocked.",
};

static MERGE_COMMIT_ON_LINEAR_BRANCH: Rule = Rule {
    name: "merge-commit-on-linear-branch",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Branch protection requires a linear history, and Tide's merge method for the branch is \
        `merge`. GitHub refuses a merge commit there from anyone who may not bypass protection.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() {
        return;
    }
    let mut batches = Batches::new(cx);
    let mut once = Once::new(out);
    for repo in repos(cx.analysis.merging()) {
        let mut spelling = required::Spelling::default();
        each_branch(cx, &repo, |visited| {
            disabled::check(visited, &mut once);
            if cx.knows_jobs() {
                required::check(visited, &mut spelling, &mut once);
            }
            if visited.protection.enforced().is_some() && visited.is_merged_by_tide() {
                against_protection(visited, &mut once);
                batches.visit(visited);
            }
        });
    }
    batches.report(out);
}

fn against_protection(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    linear_history(visited, once);
    if let ("block", Some(policy)) = visited.repo.merge_blocks_policy() {
        let own = visited.protection.listed_contexts().into_iter().find(|context| context.value == TIDE_CONTEXT);
        let message = format_args!("on {visited}, GitHub waits for the `tide` context while Tide waits for GitHub");
        if let Some(finding) = own.and_then(|context| once.add(&TIDE_WAITS_FOR_ITSELF, context.cause.at(), message)) {
            finding
                .label(policy, "Tide waits while GitHub blocks")
                .help("do not require `tide`, or set the policy to `permit`");
        }
        return;
    }
    ignored_contexts(visited, once);
    ignored_review(visited, once);
}

fn ignored_contexts(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    for context in visited.protection.listed_contexts().iter().filter(|context| context.value != TIDE_CONTEXT) {
        let Some(cause) = visited.contexts.ignores(context.value) else { continue };
        // These have findings of their own: a contradiction, and a job that never reports.
        if cause.job().is_some_and(|job| job.when.skip_report) || !visited.contexts.faults().is_empty() {
            continue;
        }
        let message = format_args!("Tide does not wait for `{}`, which GitHub requires on {visited}", context.value);
        let Some(finding) = once.add(&TIDE_IGNORES_CONTEXT, cause.at(), message) else { continue };
        finding.label(context.cause.at(), "required here").help(if matches!(cause, Cause::Field(..)) {
            "set `from-branch-protection: true` next to this, or list the context in `required-contexts`"
        } else {
            "make it required for Tide too, or remove it from branch protection"
        });
    }
}

fn ignored_review(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    let Some(approvals) = visited.protection.approvals().filter(|approvals| approvals.value > 0) else { return };
    let has_bypass = |policy: &Protection| {
        let allowed = policy
            .required_pull_request_reviews
            .as_ref()
            .and_then(|reviews| reviews.bypass_pull_request_allowances.as_ref());
        allowed.is_some_and(|people| !people.users.is_empty() || !people.teams.is_empty())
    };
    if visited.protection.layers.iter().any(|(_, policy)| has_bypass(policy)) {
        return;
    }
    let overlooks = |query: &&TideQuery| {
        !query.review_approved_required && query.author.is_empty() && !query.at.get("reviewApprovedRequired").exists()
    };
    let Some(query) = visited.queries().find(overlooks) else { return };
    let message = format_args!("GitHub requires a review on {visited}, but Tide merges without waiting for one");
    if let Some(finding) = once.add(&TIDE_IGNORES_REVIEW, approvals.cause.at(), message) {
        finding
            .label(&query.at, "this query does not require a review")
            .help("set `reviewApprovedRequired: true` on every query for the repository, or drop the requirement");
    }
}

fn linear_history(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    let Some(linear) = visited.protection.linear_history() else { return };
    let ("merge", method_at) = visited.merge_method() else { return };
    let message = format_args!("Tide makes merge commits on {visited}, which a linear history forbids");
    let Some(finding) = once.add(&MERGE_COMMIT_ON_LINEAR_BRANCH, linear.at(), message) else { return };
    finding.help("set `tide.merge_method` to `squash` or `rebase` there");
    if let Some(at) = method_at {
        finding.label(at, "the merge method");
    }
}
