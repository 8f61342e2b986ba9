//! Changes to what a pull request needs before it merges.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::jobs::JobChange;
use crate::analysis::merge::{Branch, Merging, Need};
use crate::project::load::Role;
use crate::project::model::{JobKind, TideQuery};
use crate::project::resolve::{Job, Project};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MergeChange {
    /// Each as `ORG/REPO@BRANCH`. `*` means all other repositories or orgs, and a branch that the config does
    /// not name is an example of its kind.
    pub branches: Vec<String>,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub fn compare(before: &Project, after: &Project, jobs: &[JobChange<'_>]) -> Vec<MergeChange> {
    let tide = |project: &Project| -> Vec<_> {
        let files = project.files_of(Role::Config).chain(project.files_of(Role::SupplementalConfig));
        files.map(|file| file.root.get("tide").to_json()).collect()
    };
    let same_policies =
        tide(before) == tide(after) && before.config.branch_protection == after.config.branch_protection;
    let presubmits = jobs.iter().filter(|change| change.id.kind == JobKind::Presubmit);
    let changed = presubmits.filter(|change| change.before.map(gate) != change.after.map(gate));
    let mut touched = &tested(before) ^ &tested(after);
    touched.extend(changed.map(|change| change.id.repo));
    if same_policies && touched.is_empty() {
        return Vec::new();
    }
    let (old, new) = (Merging::new(before), Merging::new(after));
    let mut found: BTreeMap<(Vec<String>, Vec<String>), Vec<String>> = BTreeMap::new();
    for &(org, name) in old.names().union(&new.names()) {
        let (old, new) = (old.repo(org, name), new.repo(org, name));
        if same_policies && !touched.contains(new.full_name.as_str()) {
            continue;
        }
        let named = &old.named_branches() | &new.named_branches();
        let examples = &old.example_branches(&named) | &new.example_branches(&named);
        for branch in named.iter().chain(examples.difference(&named)) {
            let (had, has) = (demands(&old.branch(branch)), demands(&new.branch(branch)));
            if had != has {
                let [org, name] = [org, name].map(|part| if part.is_empty() { "*" } else { part });
                let change = (has.difference(&had).cloned().collect(), had.difference(&has).cloned().collect());
                found.entry(change).or_default().push(format!("{org}/{name}@{branch}"));
            }
        }
    }
    found.into_iter().map(|((added, removed), branches)| MergeChange { branches, added, removed }).collect()
}

/// A key under `presubmits` can protect a branch, even with no job under it.
fn tested(project: &Project) -> BTreeSet<&str> {
    project.repo_keys.iter().filter(|key| key.kind == JobKind::Presubmit).map(|key| key.repo.as_str()).collect()
}

/// All of a presubmit that bears on merging.
fn gate(job: &Job) -> impl PartialEq + '_ {
    (&job.when, job.always_run, job.optional, job.run_before_merge)
}

fn demands(branch: &Branch<'_>) -> BTreeSet<String> {
    let mut demands = BTreeSet::new();
    if branch.is_merged_by_tide() {
        demands.extend(branch.queries().map(describe));
        demands.insert(format!("Tide's merge method is {}", branch.merge_method().0));
        let contexts = &branch.contexts;
        demands.extend(contexts.with_need(Need::Required).map(|claim| format!("Tide requires {}", claim.context)));
        demands.extend(
            contexts
                .with_need(Need::RequiredIfPresent)
                .map(|claim| format!("Tide requires {} if it runs", claim.context)),
        );
        if !contexts.skip_unknown.is_some_and(|skip| skip.value) {
            demands.insert("Tide waits for every status that is not optional".to_owned());
        }
        if !contexts.faults().is_empty() {
            demands.insert("Tide merges nothing: its context policy is invalid".to_owned());
        }
    }
    let protection = &branch.protection;
    if protection.enforced().is_some() {
        demands.insert("GitHub protects the branch".to_owned());
        demands.extend(
            protection
                .required_contexts(&branch.jobs)
                .iter()
                .map(|context| format!("GitHub requires {}", context.value)),
        );
        demands
            .extend(protection.approvals().map(|count| format!("GitHub requires approving reviews: {}", count.value)));
        demands.extend(protection.code_owner_reviews().map(|_| "GitHub requires a code owner's review".to_owned()));
        demands.extend(protection.linear_history().map(|_| "GitHub requires a linear history".to_owned()));
    }
    demands
}

fn describe(query: &TideQuery) -> String {
    let sorted = |labels: &[String]| {
        labels.iter().map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
    };
    let conditions = [
        (" with the labels ", sorted(&query.labels)),
        (" without the labels ", sorted(&query.missing_labels)),
        (" by ", query.author.clone()),
        (" in the milestone ", query.milestone.clone()),
        (" with ", if query.review_approved_required { "an approving review" } else { "" }.to_owned()),
    ];
    let set = conditions.into_iter().filter(|(_, value)| !value.is_empty());
    set.fold("Tide merges pull requests".to_owned(), |text, (words, value)| text + words + &value)
}
