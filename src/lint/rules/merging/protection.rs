//! Branch protection that branchprotector cannot apply, or that Tide cannot read.

use rustc_hash::FxHashSet;

use super::strict::strictness;
use crate::analysis::merge::{Layers, Scope};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Protection;
use crate::syntax::go::regex::search;

pub static FAMILY: Family = Family {
    rules: &[&PROTECT_UNSET, &INVALID_PROTECTION_PATTERN, &IGNORED_BRANCH_LIST, &NO_PROTECTION_TO_FOLLOW],
    checks: &[
        Check::Project(branches_without_protect),
        Check::Project(policies_without_protect),
        Check::Project(branch_lists),
        Check::Project(nothing_to_follow),
    ],
};

static PROTECT_UNSET: Rule = Rule {
    name: "protect-unset",
    level: Severity::Warning,
    prow: Prow::Warns("tide-strict-branch"),
    explanation: "A branch protection policy has no value for `protect`, at its own level or above. branchprotector \
        fails on such a branch, and skips such an org or repository, so the policy never reaches GitHub.",
};

static INVALID_PROTECTION_PATTERN: Rule = Rule {
    name: "invalid-protection-pattern",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "An entry of `include` or `exclude` in branch protection is not a valid regex. Prow loads it, but \
        branchprotector then stops before it protects any branch of the repositories that the list applies to.",
};

static IGNORED_BRANCH_LIST: Rule = Rule {
    name: "ignored-branch-list",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "branchprotector does not read this `include` or `exclude`. It reads neither on a branch, and \
        no `exclude` for a repository that has or inherits an `include`. Where the two lists share no branch, this \
        is a note.",
};

static NO_PROTECTION_TO_FOLLOW: Rule = Rule {
    name: "no-protection-to-follow",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "`from-branch-protection` is on, but the `branch-protection` section does not list the org. The \
        option reads that section, not the settings on GitHub, so it adds no required context.",
};

fn branches_without_protect(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() {
        return;
    }
    for (scope, _) in Layers::every_protection(cx) {
        let [org, repo, branch] = *scope.names() else { continue };
        let layers = Layers::protection(cx, scope.names());
        if layers.protect().is_some() || layers.unmanaged().is_some() {
            continue;
        }
        // checkconfig comes upon this while it looks for strict branches.
        let looks = !cx.config.tide.queries.is_empty() && strictness(&Layers::protection(cx, &[org, repo])).is_none();
        let message = format!("branchprotector fails on `{branch}`: `protect` is set neither here nor above");
        out.add_as(
            &PROTECT_UNSET,
            if looks { PROTECT_UNSET.prow } else { Prow::Passes },
            scope.at().key_span(),
            message,
        )
        .help("add `protect: true`, or `unmanaged: true` to leave the branch alone");
    }
}

fn policies_without_protect(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() || cx.config.branch_protection.protect_tested_repos == Some(true) {
        return;
    }
    let all = Layers::every_protection(cx);
    // A policy may be there for those below it. A branch without `protect` has a finding of its own.
    let settled = all.iter().filter(|(scope, policy)| policy.protect.is_some() || scope.names().len() == 3);
    let handed_down: FxHashSet<&[&str]> =
        settled.flat_map(|(scope, _)| (0..=scope.names().len()).map(|depth| &scope.names()[..depth])).collect();
    for (scope, policy) in all.iter().filter(|(scope, _)| !handed_down.contains(scope.names())) {
        // Tide reads this one without `protect`.
        let Some(field) = policy.settings().find(|field| *field != "require_manually_triggered_jobs") else { continue };
        let layers = Layers::protection(cx, scope.names());
        if layers.protect().is_none() && layers.unmanaged().is_none() {
            out.add_as(
                &PROTECT_UNSET,
                Prow::Passes,
                scope.field(field).key_span(),
                "GitHub never gets this policy: `protect` is not set at any level",
            )
            .help("add `protect: true` next to it");
        }
    }
}

fn branch_lists(cx: &Context<'_>, out: &mut Findings) {
    for (scope, policy) in Layers::every_protection(cx) {
        for (field, list) in [("include", &policy.include), ("exclude", &policy.exclude)] {
            if list.is_empty() {
                continue;
            }
            if scope.names().len() == 3 {
                out.add(
                    &IGNORED_BRANCH_LIST,
                    scope.field(field).key_span(),
                    format!("`{field}` is not read on a branch"),
                )
                .help("move it up to the repository");
            } else if cx.regexes.get(&list.join("|")).is_err() {
                invalid_patterns(cx, &scope, field, list, out);
            }
        }
        ignored_exclude(cx, &scope, policy, out);
    }
}

fn invalid_patterns(cx: &Context<'_>, scope: &Scope<'_>, field: &str, list: &[String], out: &mut Findings) {
    for (index, pattern) in list.iter().enumerate() {
        let Err(error) = cx.regexes.get(pattern) else { continue };
        let at = scope.field(field).item(index).span_within(error.range.clone());
        out.add(&INVALID_PROTECTION_PATTERN, at, format!("branchprotector stops at this invalid regex: {error}"))
            .help("write a regex, not a glob: `.*` matches any text");
    }
}

fn ignored_exclude(cx: &Context<'_>, scope: &Scope<'_>, policy: &Protection, out: &mut Findings) {
    if policy.exclude.is_empty() || !(1..=2).contains(&scope.names().len()) {
        return;
    }
    let include = Layers::protection(cx, scope.names()).include();
    let Some(first) = include.first() else { return };
    let included = include.iter().map(|entry| entry.value).collect::<Vec<_>>().join("|");
    let (Ok(included), Ok(excluded)) = (cx.regexes.get(&included), cx.regexes.get(&policy.exclude.join("|"))) else {
        return;
    };
    let at = scope.field("exclude").key_span();
    let finding = match search(&[&included, &excluded], &[]).example() {
        Some(branch) => out.add(
            &IGNORED_BRANCH_LIST,
            at,
            format!("`exclude` is not read where there is an `include`, so `{branch}` is protected"),
        ),
        None => out
            .add(&IGNORED_BRANCH_LIST, at, "`exclude` is not read where there is an `include`")
            .severity(Severity::Note),
    };
    finding.label(first.cause.at(), "included here").help("remove it, and narrow `include` if needed");
}

fn nothing_to_follow(cx: &Context<'_>, out: &mut Findings) {
    let orgs = &cx.config.branch_protection.orgs;
    for (scope, policy) in Layers::every_context_option(cx) {
        if policy.from_branch_protection != Some(true) || !cx.knows_config() {
            continue;
        }
        let lacking = match scope.names().first() {
            None if orgs.is_empty() => "lists no org".to_owned(),
            Some(org) if !orgs.contains_key(*org) => format!("does not list `{org}`"),
            _ => continue,
        };
        let message = format!("this has no effect: `branch-protection` {lacking}");
        out.add(&NO_PROTECTION_TO_FOLLOW, scope.field("from-branch-protection"), message).help(
            "Tide does not ask GitHub: describe the protection in this config, or list the checks \
             in `required-contexts`",
        );
    }
}
