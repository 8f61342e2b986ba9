//! A diff as sections and items, which the text and Markdown forms only have to lay out.

use std::collections::BTreeMap;

use super::fields::{Change, FieldChange, NamedChange};
use super::jobs::{Group, JobId};
use super::limits::{DeletionChange, LimitChange, SizeChange};
use super::merging::MergeChange;
use super::plugins::PluginChange;
use super::warnings::Warning;
use super::{Diff, lines};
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
        let checks = by_section("in the project file:", &self.settings.project);
        let comments = names("comments that silence a rule", &self.silencing_comments);
        let settings = by_section("in the config:", &self.settings.config)
            .chain(by_section("in the plugin config:", &self.settings.plugins))
            .chain(names("fields that Prow does not know, and ignores", &self.unknown_fields));
        let sections = [
            ("Warnings", self.warnings.chunk_by(|a, b| a.problem == b.problem).map(warning).collect::<Vec<_>>()),
            ("Plugins", self.plugins.iter().map(plugins).collect()),
            ("What blocks merges", self.merging.iter().map(merging).collect()),
            ("Secrets, accounts and clusters", self.access_items()),
            ("Policies and checks", checks.chain(comments).collect()),
            ("Limits", self.limits.iter().map(limit).collect()),
            ("Deleting a Build", self.builds.iter().map(deletion).collect()),
            ("Settings", settings.collect()),
            ("Presets", self.presets_without_jobs().map(|preset| named("preset", preset)).collect()),
            ("Other files", self.files.iter().map(|file| named("file", file)).collect()),
            ("Jobs", self.whole_jobs().chain(self.groups.iter().map(group)).collect()),
            ("ConfigMaps", self.config_maps.iter().map(size).collect()),
        ];
        sections
            .into_iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(title, items)| Section { title, items })
            .collect()
    }

    pub(super) fn headline(&self, sections: &[Section]) -> String {
        let count = |change| self.jobs.iter().filter(|job| job.change == change).count();
        match [Change::Added, Change::Removed, Change::Changed].map(count) {
            _ if self.unchanged => "No effective changes".to_owned(),
            [0, 0, 0]
                if sections.iter().all(|it| matches!(it.title, "Warnings" | "ConfigMaps"))
                    && !self.warnings.is_empty() =>
            {
                "Possible changes".to_owned()
            }
            [0, 0, 0] => "Changes outside the jobs".to_owned(),
            [added, removed, changed] => {
                format!("{} added, {removed} removed, {changed} changed", counted(added, "job"))
            }
        }
    }

    /// Gains before losses.
    fn access_items(&self) -> Vec<Item> {
        let gains = self.access.iter().map(|change| (change, ["gets", "get"], &change.gained_by));
        let losses = self.access.iter().map(|change| (change, ["loses", "lose"], &change.lost_by));
        let items = gains.chain(losses).filter(|(.., jobs)| !jobs.is_empty()).map(|(change, verbs, jobs)| {
            let (verb, kind) = (verbs[usize::from(jobs.len() > 1)], change.kind.to_string().replace('-', " "));
            Item {
                lead: format!("{} {verb} the {kind}", counted(jobs.len(), "job")),
                subject: change.name.clone(),
                members: jobs.iter().map(title).collect(),
                ..Item::default()
            }
        });
        items.collect()
    }

    fn whole_jobs(&self) -> impl Iterator<Item = Item> {
        let mut by_cluster: BTreeMap<(&str, &str), Vec<String>> = BTreeMap::new();
        for job in &self.jobs {
            let key = match job.change {
                Change::Added => ("added to the cluster", job.cluster),
                Change::Removed => ("removed", ""),
                Change::Changed => continue,
            };
            by_cluster.entry(key).or_default().push(title(&job.id));
        }
        by_cluster.into_iter().map(|((words, cluster), members)| Item {
            lead: format!("{} {words}", counted(members.len(), "job")),
            subject: cluster.to_owned(),
            members,
            ..Item::default()
        })
    }

    /// The others are shown with the jobs that they change.
    fn presets_without_jobs(&self) -> impl Iterator<Item = &NamedChange> {
        let causes =
            Vec::from_iter(self.groups.iter().filter_map(|it| it.cause.as_ref()?.name.strip_prefix("preset ")));
        self.presets.iter().filter(move |it| it.change != Change::Changed || !causes.contains(&it.name.as_str()))
    }
}

fn warning(same: &[Warning]) -> Item {
    let members = same.iter().map(|warning| warning.subject.clone()).collect();
    Item { lead: same[0].problem.words().to_owned(), members, ..Item::default() }
}

fn plugins(change: &PluginChange) -> Item {
    let orgs = change.repos.iter().filter(|name| name.ends_with("/*")).count();
    let counts = [(orgs, "org", "orgs"), (change.repos.len() - orgs, "repository", "repositories")];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let counts = counts.map(|(count, one, many)| format!("{count} {}", if count == 1 { one } else { many }));
    let off = change.turned_off.iter().map(|name| format!("- {name} is turned off"));
    let on = change.turned_on.iter().map(|name| format!("+ {name} is turned on"));
    Item {
        lead: format!("for {}", Vec::from_iter(counts).join(" and ")),
        changes: off.chain(on).chain(change.fields.iter().flat_map(lines::of)).collect(),
        members: change.repos.clone(),
        ..Item::default()
    }
}

fn merging(change: &MergeChange) -> Item {
    Item {
        lead: format!("on {} branch{}", change.branches.len(), if change.branches.len() == 1 { "" } else { "es" }),
        changes: signed("-", &change.removed).chain(signed("+", &change.added)).collect(),
        members: change.branches.clone(),
        ..Item::default()
    }
}

/// One item for each top-level key, so that a long change to one does not hide the others.
fn by_section(lead: &'static str, changes: &[FieldChange]) -> impl Iterator<Item = Item> {
    fn section(change: &FieldChange) -> &str {
        change.field.split(['.', '[', ' ']).next().unwrap_or("")
    }
    changes.chunk_by(|a, b| section(a) == section(b)).map(move |changes| Item {
        lead: lead.to_owned(),
        subject: section(&changes[0]).to_owned(),
        changes: changes.iter().flat_map(lines::of).collect(),
        ..Item::default()
    })
}

fn named(noun: &str, change: &NamedChange) -> Item {
    Item {
        lead: format!("{} {noun}", format!("{:?}", change.change).to_lowercase()),
        subject: change.name.clone(),
        changes: change.fields.iter().flat_map(lines::of).collect(),
        ..Item::default()
    }
}

fn names(lead: &str, changes: &[NamedChange]) -> Option<Item> {
    let line = |it: &NamedChange| match it.change {
        Change::Added => format!("+ {}", it.name),
        Change::Removed => format!("- {}", it.name),
        Change::Changed => format!("~ {}", it.name),
    };
    let item = Item { lead: lead.to_owned(), changes: changes.iter().map(line).collect(), ..Item::default() };
    (!changes.is_empty()).then_some(item)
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
        changes: group.fields.iter().flat_map(lines::of).collect(),
        members: group.jobs.iter().map(title).collect(),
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
