//! Protection that is written, and that branchprotector does not send for a branch.

use super::branches::{Once, VisitedBranch};
use crate::analysis::merge::{Refusal, Verdict};
use crate::base::finding::Severity;
use crate::lint::{Prow, Rule};

pub static PROTECTION_DISABLED: Rule = Rule {
    name: "protection-disabled",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A branch has `protect: false`, and also a required job or a protection setting, perhaps \
        inherited. branchprotector reports an error for it on every run, unless `allow_disabled_job_policies` or \
        `allow_disabled_policies` is on.",
};

pub static REVIEWS_WITHOUT_COUNT: Rule = Rule {
    name: "reviews-without-count",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A policy requires code owner reviews, but does not set `required_approving_review_count` at any \
        level. branchprotector then sends none of the review settings.",
};

pub fn check(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    let protection = &visited.protection;
    if protection.skip.is_some() {
        return;
    }
    let (protect, other, what, allowance) = match protection.verdict {
        Verdict::Refused(Refusal::DisabledWithJob { protect, job }) => {
            (protect, job.name_at(), "a job", "allow_disabled_job_policies")
        }
        Verdict::Refused(Refusal::DisabledWithSetting { protect, setting }) => {
            (protect, setting.at(), "a setting", "allow_disabled_policies")
        }
        Verdict::Protected(_) => return reviews(visited, once),
        _ => return,
    };
    let message =
        format_args!("branchprotector fails on {visited}: it is not protected, but has {what} that needs protection");
    if let Some(finding) = once.add(&PROTECTION_DISABLED, protect.at(), message) {
        finding
            .label(other, "this needs `protect: true`")
            .help(format!("protect it, write `unmanaged: true` instead, or set `{allowance}: true` at the top"));
    }
}

fn reviews(visited: &VisitedBranch<'_>, once: &mut Once<'_>) {
    let Some(owners) = visited.protection.code_owner_reviews().filter(|_| visited.protection.approvals().is_none())
    else {
        return;
    };
    if let Some(finding) = once.add(
        &REVIEWS_WITHOUT_COUNT,
        owners.at(),
        format_args!("no review is required on {visited}: the policy has no review count"),
    ) {
        finding.help("add `required_approving_review_count`, which may be 0");
    }
}
