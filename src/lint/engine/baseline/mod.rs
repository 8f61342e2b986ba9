//! Findings that a project has accepted for now, so that only new ones fail.
//!
//! An entry names a finding by its rule, its subject, the keys that lead to it and the text that it points at. Line
//! numbers change with every edit, and messages with releases, so neither is kept.

mod entry;
mod renames;
mod version_1;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::base::files::{Disk, Files};
use crate::base::finding::Finding;
use crate::base::sorting::Sort;
use crate::base::transaction::Transaction;
use crate::lint::rules::can_be_accepted;
use crate::lint::rules::files::reading::unreadable;
use crate::project::resolve::Project;
use entry::{Describer, Entry, Identity};
use renames::Orphans;

const VERSION: u32 = 2;

/// A baseline, as `plimsoll check --write-baseline` writes it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct BaselineFile {
    version: u32,
    /// One for each finding, so equal entries may repeat.
    findings: Vec<Entry>,
}

pub struct Baseline(Entries);

enum Entries {
    Current(Vec<Entry>),
    Version1(version_1::File),
}

impl Baseline {
    /// Beside the project file, this one is used without being asked for.
    pub const DEFAULT_FILE: &str = "plimsoll-baseline.json";

    /// Of those findings that can be accepted.
    pub fn of(project: &Project, findings: &[Finding]) -> Self {
        Self(Entries::Current(entries(project, findings)))
    }

    /// The named baseline, or else the project's if it has one. One that cannot be read is a finding.
    pub fn find(project: &Project, named: Option<&Path>) -> Result<Option<Self>, Box<Finding>> {
        let default = project.inputs.root.join(Self::DEFAULT_FILE);
        let Some(path) = named.or(project.tree.exists(&default).then_some(&default)) else { return Ok(None) };
        Ok(Some(Self::read(&*project.tree, path).map_err(|error| unreadable(project, path, format!("{error:#}")))?))
    }

    fn read(tree: &dyn Files, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let name = path.display();
        // Unlike an input, it has no limit on its size: any that was written must be read.
        let bytes = tree.read_start(path, u64::MAX).with_context(|| format!("cannot read `{name}`"))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let invalid = || format!("{name} is not a baseline");
        Ok(Self(match serde_json::from_str::<Versioned>(&text).with_context(invalid)?.version {
            1 => Entries::Version1(serde_json::from_str(&text).with_context(invalid)?),
            VERSION => Entries::Current(serde_json::from_str::<BaselineFile>(&text).with_context(invalid)?.findings),
            version => bail!("{name} is a version {version} baseline, which needs a newer plimsoll"),
        }))
    }

    /// Gives the number of entries. Each has a line, so that a change to the baseline is easy to review.
    pub fn write(project: &Project, findings: &[Finding], path: &Path) -> Result<usize> {
        let entries = entries(project, findings);
        let lines = entries.iter().map(|entry| Ok(format!("\n    {}", serde_json::to_string(entry)?)));
        let lines = lines.collect::<Result<Vec<_>>>()?.join(",");
        let text = format!("{{\n  \"version\": {VERSION},\n  \"findings\": [{lines}\n  ]\n}}\n");

        let absolute = std::path::absolute(path)?;
        let (folder, name) = absolute.parent().zip(absolute.file_name()).context("a baseline needs a file name")?;
        let transaction = Transaction::begin(folder)?;
        let is_empty = !Disk.exists(path) || Disk.read_start(path, 1).is_ok_and(|start| start.is_empty());
        // One under the usual name may hold a merge conflict.
        let is_ours = is_empty || name == Self::DEFAULT_FILE || Self::read(&Disk, path).is_ok();
        ensure!(is_ours, "{} exists, and is not a baseline", path.display());
        transaction.commit(&[(Path::new(name), Some(text.as_bytes()))])?;
        Ok(entries.len())
    }

    pub fn is_version_1(&self) -> bool {
        matches!(self.0, Entries::Version1(_))
    }

    pub fn remove_accepted(&self, project: &Project, findings: &mut Vec<Finding>) {
        let mut verdicts = self.accepts(project, findings).into_iter();
        findings.retain(|_| verdicts.next() != Some(true));
    }

    /// For each finding, whether the baseline accepts it.
    pub fn accepts(&self, project: &Project, findings: &[Finding]) -> Vec<bool> {
        match &self.0 {
            Entries::Current(entries) => accepted(entries, project, findings),
            Entries::Version1(file) => file.accepts(project, findings),
        }
    }
}

fn entries(project: &Project, findings: &[Finding]) -> Vec<Entry> {
    let mut describer = Describer::new(project);
    let accepted = findings.iter().filter(|finding| can_be_accepted(finding));
    let mut entries: Vec<Entry> = accepted.map(|finding| describer.entry(finding).0).collect();
    entries.sort_with(Ord::cmp);
    entries
}

/// An entry accepts one finding, which must be no more severe than the one that it was written for.
fn accepted(entries: &[Entry], project: &Project, findings: &[Finding]) -> Vec<bool> {
    let mut unused: BTreeMap<&Identity, BTreeMap<&str, Vec<&Entry>>> = BTreeMap::new();
    for entry in entries {
        unused.entry(&entry.identity).or_default().entry(&entry.file).or_default().push(entry);
    }
    let mut describer = Describer::new(project);
    let found: Vec<_> = findings.iter().map(|it| can_be_accepted(it).then(|| describer.entry(it))).collect();
    let mut accepted = vec![false; found.len()];
    // What is left after each file has taken its own entries may have moved to another.
    for has_moved in [false, true] {
        for (found, accepted) in found.iter().zip(&mut accepted).filter(|(_, accepted)| !**accepted) {
            let Some((entry, can_move)) = found else { continue };
            let Some(files) = unused.get_mut(&entry.identity) else { continue };
            let take = |known: &mut Vec<&Entry>| {
                known.iter().rposition(|it| it.level >= entry.level).map(|index| known.swap_remove(index)).is_some()
            };
            *accepted = match has_moved {
                false => files.get_mut(entry.file.as_str()).is_some_and(take),
                true => *can_move && files.values_mut().any(take),
            };
        }
    }
    let mut orphans = Orphans::new(unused.into_values().flat_map(BTreeMap::into_values).flatten(), || {
        project.jobs.iter().map(|job| describer.job(&job.subject(None))).collect()
    });
    for (found, accepted) in found.iter().zip(&mut accepted).filter(|(_, accepted)| !**accepted) {
        *accepted = found.as_ref().is_some_and(|(entry, _)| orphans.take(entry).is_some());
    }
    accepted
}
