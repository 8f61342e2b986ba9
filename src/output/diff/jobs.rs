//! Which jobs came, went and changed, and which changes they have in common.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::fields::{self, Change, FieldChange};
use crate::base::parallel;
use crate::base::sorting::Sort;
use crate::project::model::{JobKind, Preset};
use crate::project::resolve::{Job, Project};

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobId<'a> {
    #[serde(rename = "type")]
    pub kind: JobKind,
    pub repo: &'a str,
    pub name: &'a str,
    /// Distinguishes jobs with the same name.
    pub branches: &'a [String],
    #[serde(skip)]
    pub shares_name: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JobChange<'a> {
    pub change: Change,
    #[serde(flatten)]
    pub id: JobId<'a>,
    /// In the revision for a removed job, else in the work tree.
    pub file: &'a str,
    pub line: usize,
    pub cluster: &'a str,
    pub fields: Vec<FieldChange>,
    #[serde(skip)]
    pub before: Option<&'a Job>,
    #[serde(skip)]
    pub after: Option<&'a Job>,
}

/// The same changes, for the same reason, in several jobs.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Group<'a> {
    /// Null for an edit to the jobs themselves.
    pub cause: Option<Cause>,
    pub fields: Vec<FieldChange>,
    pub jobs: Vec<JobId<'a>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cause {
    /// Such as `preset preset-cache=true`.
    pub name: String,
    pub file: String,
    pub line: usize,
}

pub fn compare<'a>(before: &'a Project, after: &'a Project) -> Result<Vec<JobChange<'a>>> {
    let mut by_name: BTreeMap<(JobKind, &str, &str), [Vec<&Job>; 2]> = BTreeMap::new();
    for (side, project) in [before, after].into_iter().enumerate() {
        for job in &project.jobs {
            by_name.entry((job.kind, &job.repo, &job.name)).or_default()[side].push(job);
        }
    }
    let by_name: Vec<_> = by_name.into_values().collect();
    let changes = |[old, new]: &[Vec<&'a Job>; 2]| {
        let shares_name = old.len() > 1 || new.len() > 1;
        pair(old.clone(), new.clone())
            .into_iter()
            .filter_map(move |(before, after)| describe(before, after, shares_name).transpose())
    };
    parallel::flat_map_runs(&by_name, 64, |run| run.iter().flat_map(changes).collect()).into_iter().collect()
}

/// Jobs of one name differ in their branches. Those are matched first, and the rest in order.
fn pair<'a>(mut old: Vec<&'a Job>, mut new: Vec<&'a Job>) -> Vec<(Option<&'a Job>, Option<&'a Job>)> {
    let mut pairs = Vec::new();
    let tests: [fn(&Job, &Job) -> bool; 3] = [
        |a, b| a.when.branches == b.when.branches,
        |a, b| a.when.branches.iter().any(|branch| b.when.branches.contains(branch)),
        |_, _| true,
    ];
    for (round, matches) in tests.into_iter().enumerate() {
        // With nothing in common, two jobs are the same one only if there is no other it could be.
        if round == 2 && !(pairs.is_empty() && old.len() == 1 && new.len() == 1) {
            break;
        }
        old.retain(|before| {
            let found = new.iter().position(|after| matches(before, after));
            pairs.extend(found.map(|index| (Some(*before), Some(new.remove(index)))));
            found.is_none()
        });
    }
    pairs.extend(old.into_iter().map(|job| (Some(job), None)).chain(new.into_iter().map(|job| (None, Some(job)))));
    pairs
}

fn describe<'a>(before: Option<&'a Job>, after: Option<&'a Job>, shares_name: bool) -> Result<Option<JobChange<'a>>> {
    let (change, job, fields) = match (before, after) {
        (Some(old), Some(new)) if old.in_repo != new.in_repo || !old.is_written_like(new) => {
            (Change::Changed, new, fields::compare(&row(old)?, &row(new)?))
        }
        (Some(old), None) => (Change::Removed, old, Vec::new()),
        (None, Some(new)) => (Change::Added, new, Vec::new()),
        _ => return Ok(None),
    };
    if change == Change::Changed && fields.is_empty() {
        return Ok(None);
    }
    let id = JobId { kind: job.kind, repo: &job.repo, name: &job.name, branches: &job.when.branches, shares_name };
    Ok(Some(JobChange {
        change,
        id,
        file: job.file(),
        line: job.name_at().span().position().line,
        cluster: &job.cluster,
        fields,
        before,
        after,
    }))
}

fn row(job: &Job) -> Result<Value> {
    let mut row = serde_json::to_value(job.row().job)?;
    fields::drop_blanks(&mut row["spec"]);
    // A pull request can change such a job, and each branch has its own.
    row["in_repo"] = job.in_repo.into();
    Ok(row)
}

/// The largest group first.
pub fn group<'a>(changes: &[JobChange<'a>]) -> Vec<Group<'a>> {
    let mut groups: Vec<Group<'a>> = Vec::new();
    let mut index_of = FxHashMap::default();
    for change in changes {
        let (Some(before), Some(after)) = (change.before, change.after) else { continue };
        let mut by_cause: BTreeMap<Option<Cause>, Vec<FieldChange>> = BTreeMap::new();
        for field in &change.fields {
            by_cause.entry(cause(&field.field, before, after)).or_default().push(field.clone());
        }
        for (cause, fields) in by_cause {
            let index = *index_of.entry((cause.clone(), fields.clone())).or_insert(groups.len());
            if index == groups.len() {
                groups.push(Group { cause, fields, jobs: Vec::new() });
            }
            groups[index].jobs.push(change.id.clone());
        }
    }
    groups.sort_on(|group| std::cmp::Reverse(group.jobs.len()));
    groups
}

fn cause(field: &str, before: &Job, after: &Job) -> Option<Cause> {
    let named = |name: String, at: &crate::syntax::yaml::Place| {
        let span = at.span();
        Cause { name, file: span.path().to_owned(), line: span.position().line }
    };
    if let Some(path) = field.strip_prefix("decoration_config.") {
        let is_own = [before, after].iter().any(|job| job.at.get("decoration_config").path(path).exists());
        let layer =
            |job: &'_ Job| job.decoration_layers().iter().rev().find(|layer| layer.path(path).exists()).cloned();
        let moved = (before.home_repo(), &before.cluster, before.decorate)
            != (after.home_repo(), &after.cluster, after.decorate);
        let layer = layer(after).or_else(|| layer(before)).filter(|_| !is_own && !moved)?;
        return Some(named("plank's decoration defaults".to_owned(), &layer));
    }
    let mut presets = after.presets.iter().chain(&before.presets);
    let preset = presets.find(|preset| adds(preset, field))?;
    let relabelled = preset.labels.keys().any(|label| before.labels.get(label) != after.labels.get(label));
    // What was removed from a preset is best shown at the preset as it is now.
    let current = after.presets.iter().find(|current| !preset.labels.is_empty() && current.labels == preset.labels);
    (!relabelled).then(|| named(format!("preset {}", preset.name()), &current.unwrap_or(preset).at))
}

fn adds(preset: &Preset, field: &str) -> bool {
    let item = |list: &str| field.strip_prefix(list).and_then(|rest| Some(rest.split_once(']')?.0));
    let any = |list: &str, names: &mut dyn Iterator<Item = &str>| {
        item(list).is_some_and(|name| names.filter(|own| *own == name).count() > 0)
    };
    any("spec.containers[*].env[", &mut preset.env.iter().map(|variable| variable.name.as_str()))
        || any("spec.containers[*].volumeMounts[", &mut preset.volume_mounts.iter().map(|mount| mount.name.as_str()))
        || any("spec.volumes[", &mut preset.volumes.iter().map(|volume| volume.name.as_str()))
        || any(
            "spec.tolerations[",
            &mut preset.tolerations.iter().map(|toleration| toleration.key.as_deref().unwrap_or("")),
        )
}
