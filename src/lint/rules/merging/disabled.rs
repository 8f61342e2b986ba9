//! Protection that is written, and that branchprotector does not send for a branch.

use super::branches::{Once, VisitedBranch};
use crate::analysis::merge::{Cause, Layers, Refusal, Verdict};
use crate::base::finding::Severity;
use crate::lint::{Prow, Rule};
use crate::project::model::{BranchProtection, OrgProtection, People, Protection, RepoProtection, ReviewPolicy};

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
    explanation: "A policy has review settings, but does not set `required_approving_review_count` at any level. \
        branchprotector then sends none of them. This is a note for a setting other than code owner reviews that \
        also serves a repository or a branch that has a count.",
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
    let protection = &visited.protection;
    if protection.approvals().is_some() {
        return;
    }
    let owners = protection.code_owner_reviews();
    let Some(setting) = owners.or_else(|| other_review_setting(&protection.layers)) else { return };
    let message = format_args!("no review is required on {visited}: the policy has no review count");
    let Some(finding) = once.add(&REVIEWS_WITHOUT_COUNT, setting.at(), message) else { return };
    finding.help("add `required_approving_review_count`, which may be 0");
    // These settings ask for no review by themselves, so they may be defaults for the places that do.
    let section = &visited.repo.project.config.branch_protection;
    if owners.is_none() && setting.scope().is_some_and(|scope| has_count_below(section, scope.names())) {
        finding.severity(Severity::Note);
    }
}

fn other_review_setting<'a>(layers: &Layers<'a, Protection>) -> Option<Cause<'a>> {
    let stale = layers.flag("required_pull_request_reviews.dismiss_stale_reviews", |policy| {
        policy.required_pull_request_reviews.as_ref()?.dismiss_stale_reviews
    });
    let people = |path, field: fn(&ReviewPolicy) -> &Option<People>| {
        let named = layers.value(path, |policy| {
            let people = field(policy.required_pull_request_reviews.as_ref()?).as_ref();
            people.filter(|people| **people != People::default())
        });
        named.map(|people| people.cause)
    };
    stale
        .or_else(|| people("required_pull_request_reviews.dismissal_restrictions", |it| &it.dismissal_restrictions))
        .or_else(|| {
            people("required_pull_request_reviews.bypass_pull_request_allowances", |it| {
                &it.bypass_pull_request_allowances
            })
        })
}

fn has_count_below(section: &BranchProtection, names: &[&str]) -> bool {
    let has_count = |policy: &Protection| {
        policy.required_pull_request_reviews.as_ref().is_some_and(|it| it.required_approving_review_count.is_some())
    };
    let in_repo = |repo: &RepoProtection| has_count(&repo.policy) || repo.branches.values().any(has_count);
    let in_org = |org: &OrgProtection| has_count(&org.policy) || org.repos.values().any(in_repo);
    match *names {
        [] => section.orgs.values().any(in_org),
        [org] => section.orgs.get(org).is_some_and(in_org),
        [org, repo] => section.orgs.get(org).and_then(|org| org.repos.get(repo)).is_some_and(in_repo),
        _ => false,
    }
}
