//! Applying the fixes that are certain, in memory, and checking the result.
//!
//! Fixes are tried many at a time. If that brings a new error, those that may have caused it are put off to a later
//! round, until one is left alone with the error. That one is dropped.

mod draft;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::base::finding::Finding;
use crate::base::source::Source;
use crate::lint::Options;
use crate::project::resolve::Project;
use draft::{Draft, Marker};

/// A file has one syntax error at a time, and a place takes one fix at a time, so many rounds may be needed.
const MOST_ROUNDS: usize = 1000;

/// Takes out the findings that are not to be fixed, such as those in the baseline.
pub type Selection<'a> = &'a dyn Fn(&Project, &mut Vec<Finding>);

pub struct FixedFile {
    pub before: Arc<Source>,
    pub text: String,
}

#[derive(Default)]
pub struct Fixed {
    /// By real path.
    pub files: BTreeMap<PathBuf, FixedFile>,
    pub count: usize,
    /// The fixes that would have brought a new error, at their places in the fixed files.
    dropped: BTreeSet<Marker>,
}

impl Fixed {
    pub fn dropped_count(&self) -> usize {
        self.dropped.len()
    }

    /// For findings in the fixed files: the fixes that were dropped are no longer certain.
    pub fn demote_dropped(&self, findings: &mut [Finding]) {
        let dropped = findings.iter_mut().filter(|finding| self.dropped.contains(&Marker::of(finding)));
        dropped.flat_map(|finding| &mut finding.fixes).for_each(|fix| fix.is_certain = false);
    }
}

/// Writes nothing. `options` must be those of `check`.
pub fn fix_all(project: &Project, options: &Options, select: Selection<'_>) -> Result<Fixed> {
    let mut draft = Draft::first(project, options)?;
    for _ in 0..MOST_ROUNDS {
        let mut selected = draft.findings.clone();
        select(draft.project(), &mut selected);
        let mut batch = compatible(selected.iter().filter(|it| !draft.dropped.contains(&Marker::of(it))));
        if batch.is_empty() {
            return Ok(draft.finish());
        }
        while !batch.is_empty() {
            let tried = attempt(&draft, &batch, options)?;
            let harms = tried.harms();
            if harms.is_empty() {
                draft = tried;
                break;
            }
            draft.dropped.extend(narrow(&mut batch, &harms).into_iter().map(Marker::of));
        }
    }
    bail!("the fixes do not come to an end, so none was made. This is a bug in plimsoll: please report it")
}

/// A fix may uncover an error that has a fix too, as when a file parses up to its next unquoted value.
fn attempt<'a>(draft: &Draft<'a>, batch: &[&Finding], options: &Options) -> Result<Draft<'a>> {
    let mut tried = draft.with_fixes_of(batch, options)?;
    for _ in 0..MOST_ROUNDS {
        let harms = tried.harms();
        let is_fixable = |harm: &&Finding| harm.certain_fix().is_some() && tried.has_edited(harm.span.path());
        let next = compatible(harms.iter().copied().filter(is_fixable));
        if next.is_empty() {
            break;
        }
        tried = tried.with_fixes_of(&next, options)?;
    }
    Ok(tried)
}

/// The findings whose certain fixes touch none that comes before them.
fn compatible<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<&'f Finding> {
    let mut taken: BTreeMap<(&str, usize), usize> = BTreeMap::new();
    let fits = |finding: &&'f Finding| {
        let (path, Some(fix)) = (finding.span.path(), finding.certain_fix()) else { return false };
        let ranges = || fix.edits.iter().map(|edit| edit.span.range());
        let is_free = ranges().all(|range| {
            let before = taken.range((path, 0)..=(path, range.end)).next_back();
            before.is_none_or(|(_, &end)| end < range.start)
        });
        taken.extend(ranges().filter(|_| is_free).map(|range| ((path, range.start), range.end)));
        is_free
    };
    findings.filter(fits).collect()
}

/// Takes the later half of each harm's suspects out of the batch. Gives those that were the only suspect.
fn narrow<'f>(batch: &mut Vec<&'f Finding>, harms: &[&Finding]) -> Vec<&'f Finding> {
    let (mut put_off, mut guilty) = (BTreeSet::<usize>::new(), Vec::new());
    for suspects in BTreeSet::from_iter(harms.iter().map(|harm| suspects(batch, harm))) {
        if let [only] = suspects[..] {
            guilty.push(batch[only]);
        }
        put_off.extend(&suspects[suspects.len() / 2..]);
    }
    *batch = (0..batch.len()).filter(|index| !put_off.contains(index)).map(|index| batch[index]).collect();
    guilty
}

/// Indexes into the batch, the likeliest first. Never empty.
fn suspects(batch: &[&Finding], harm: &Finding) -> Vec<usize> {
    fn job(finding: &Finding) -> Option<(&str, &str, &str)> {
        finding.subject.job.as_deref().map(|job| (job.kind, job.repo.as_str(), job.name.as_str()))
    }
    let those = |test: &dyn Fn(&Finding) -> bool| Vec::from_iter((0..batch.len()).filter(|&index| test(batch[index])));
    let near = match job(harm) {
        Some(_) => those(&|fixed| job(fixed) == job(harm)),
        None => those(&|fixed| fixed.span.path() == harm.span.path()),
    };
    if near.is_empty() {
        return those(&|_| true);
    }
    // A preset or a setting may break any job.
    let shared = those(&|fixed| job(fixed).is_none()).into_iter().filter(|index| !near.contains(index));
    near.iter().copied().chain(shared).collect()
}
