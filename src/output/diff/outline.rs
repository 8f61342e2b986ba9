//! A diff as sections and items, which the text and Markdown forms only have to lay out.

use serde_json::Value;

use super::Diff;
use super::fields::FieldChange;
use super::jobs::{Change, Group, JobId};
use super::limits::{DeletionChange, LimitChange, SizeChange};
use crate::analysis::delivery::MAX_CONFIG_MAP_BYTES;
use crate::base::words::counted;

pub struct Section {
    pub title: &'static str,
    pub items: Vec<Item>,
}

#[derive(Default)]
pub struct Item {
    /// Our own words.
    pub lead: String,
    /// The user's text, like all that follows.
    pub subject: String,
    /// Each starts with `+`, `-` or `~`.
    pub changes: Vec<String>,
    /// The jobs or branches that it is about.
    pub members: Vec<String>,
}

impl Diff<'_> {
    /// What is most likely to hurt comes first.
    pub(super) fn outline(&self) -> Vec<Section> {
        let merging = self.merging.iter().map(|change| Item {
            lead: format!(
                "on {}",
                if change.branches.len() == 1 {
                    "1 branch".to_owned()
                } else {
                    format!("{} branches", change.branches.len())
                }
            ),
            changes: signed("-", &change.removed).chain(signed("+", &change.added)).collect(),
            members: change.branches.clone(),
            ..Item::default()
        });
        let access = self.access.iter().flat_map(|change| {
            let sides = [("gets", "get", &change.gained_by), ("loses", "lose", &change.lost_by)];
            sides.into_iter().filter(|(_, _, jobs)| !jobs.is_empty()).map(|(one, many, jobs)| Item {
                lead: format!(
                    "{} {} the {}",
                    counted(jobs.len(), "job"),
                    if jobs.len() == 1 { one } else { many },
                    change.kind.to_string().replace('-', " ")
                ),
                subject: change.name.clone(),
                members: jobs.iter().map(title).collect(),
                ..Item::default()
            })
        });
        let whole_jobs =
            [(Change::Added, "added"), (Change::Removed, "removed")].into_iter().filter_map(|(change, verb)| {
                let members: Vec<String> =
                    self.jobs.iter().filter(|job| job.change == change).map(|job| title(&job.id)).collect();
                (!members.is_empty()).then(|| Item {
                    lead: format!("{} {verb}", counted(members.len(), "job")),
                    members,
                    ..Item::default()
                })
            });
        let sections = [
            ("What blocks merges", merging.collect::<Vec<_>>()),
            ("Secrets, accounts and clusters", access.collect()),
            ("Limits", self.limits.iter().map(limit).collect()),
            ("Deleting a Build", self.builds.iter().map(deletion).collect()),
            ("ConfigMaps", self.config_maps.iter().map(size).collect()),
            ("Jobs", whole_jobs.chain(self.groups.iter().map(group)).collect()),
        ];
        sections
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(title, items)| Section { title, items })
            .collect()
    }

    pub(super) fn headline(&self) -> String {
        let count = |change| self.jobs.iter().filter(|job| job.change == change).count();
        match [Change::Added, Change::Removed, Change::Changed].map(count) {
            _ if self.is_empty() => "No effective changes".to_owned(),
            [0, 0, 0] => "No job changes".to_owned(),
            [added, removed, changed] => {
                format!("{} added, {removed} removed, {changed} changed", counted(added, "job"))
            }
        }
    }
}

fn signed<'a>(sign: &'a str, lines: &'a [String]) -> impl Iterator<Item = String> + 'a {
    lines.iter().map(move |line| format!("{sign} {line}"))
}

fn title(job: &JobId<'_>) -> String {
    let repo = if job.repo.is_empty() { String::new() } else { format!(" of {}", job.repo) };
    let branches = if job.shares_name && !job.branches.is_empty() {
        format!(" on {}", job.branches.join(", "))
    } else {
        String::new()
    };
    format!("{} ({}{repo}{branches})", job.name, job.kind)
}

fn group(group: &Group<'_>) -> Item {
    let cause = group.cause.as_ref().map(|cause| format!("{} ({}:{})", cause.name, cause.file, cause.line));
    Item {
        lead: format!(
            "{} changed{}",
            counted(group.jobs.len(), "job"),
            if cause.is_some() { ", because of" } else { "" }
        ),
        subject: cause.unwrap_or_default(),
        changes: group.fields.iter().flat_map(field).collect(),
        members: group.jobs.iter().map(title).collect(),
    }
}

fn field(change: &FieldChange) -> Vec<String> {
    let FieldChange { field, before, after } = change;
    // Of a list of arguments or a script, only the entries or lines that differ.
    let parts = |value: &Value| match value {
        Value::Array(items) => items.iter().flat_map(lines).collect(),
        other => lines(other),
    };
    let (old, new): (Vec<String>, Vec<String>) = (parts(before), parts(after));
    let only = |sign: &str, these: &[String], others: &[String]| -> Vec<String> {
        these.iter().filter(|part| !others.contains(part)).map(|part| format!("{sign} {field}: {part}")).collect()
    };
    let differing = [only("-", &old, &new), only("+", &new, &old)].concat();
    match (old.as_slice(), new.as_slice()) {
        ([old], [new]) if old != new => vec![format!("~ {field}: {old} → {new}")],
        _ if differing.is_empty() => vec![format!("~ {field}: {before} → {after}")],
        _ => differing,
    }
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) if !text.is_empty() => text.lines().map(str::to_owned).collect(),
        other => vec![other.to_string()],
    }
}

fn limit(change: &LimitChange) -> Item {
    let show = |limit: Option<i64>| match limit {
        None => "not defined".to_owned(),
        Some(..0) => "no limit".to_owned(),
        Some(0) => "0, which starts nothing".to_owned(),
        Some(limit) => limit.to_string(),
    };
    let changes = vec![format!("~ {} → {}", show(change.before), show(change.after))];
    Item { lead: "concurrency limit of".to_owned(), subject: change.name.clone(), changes, ..Item::default() }
}

fn deletion(change: &DeletionChange) -> Item {
    let lead = match (change.deletes_runs_before, change.deletes_runs_after) {
        (None | Some(false), Some(true)) => "now has its BuildRuns deleted with it:",
        (Some(true), Some(false)) => "no longer has its BuildRuns deleted with it:",
        (_, None) => "is removed, and applying that deletes the BuildRuns that it owns:",
        _ => "now has different BuildRuns deleted with it:",
    };
    let changes = signed("-", &change.runs_no_longer_deleted).chain(signed("+", &change.runs_now_deleted)).collect();
    Item { lead: format!("this Build {lead}"), subject: change.build.clone(), changes, ..Item::default() }
}

fn size(change: &SizeChange) -> Item {
    let show = |size: Option<u64>| size.map_or("none".to_owned(), |bytes| format!("{bytes} bytes"));
    let share =
        change.after.map(|bytes| format!(", {}% of 1 MiB", bytes * 100 / MAX_CONFIG_MAP_BYTES)).unwrap_or_default();
    let changes = vec![format!("~ {} → {}{share}", show(change.before), show(change.after))];
    Item { lead: "size of".to_owned(), subject: change.name.clone(), changes, ..Item::default() }
}
