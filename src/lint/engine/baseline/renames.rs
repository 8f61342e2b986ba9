//! Entries that follow a renamed job.
//!
//! Whoever renames a job has not caused its missing preset or secret, and often cannot add it. Nothing records a
//! rename, so it is told from the names, and an entry still accepts only one finding.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::entry::{Entry, Identity};

/// Fewer are shared by unrelated jobs, such as `pull-REPO`.
const MIN_SHARED_WORDS: usize = 3;

/// The unused entries of jobs that no longer exist.
pub struct Orphans<'a>(BTreeMap<(&'a str, Identity), Vec<(&'a str, &'a Entry)>>);

impl<'a> Orphans<'a> {
    pub fn new(unused: impl Iterator<Item = &'a Entry>, jobs: impl FnOnce() -> BTreeSet<String>) -> Self {
        let jobs = LazyCell::new(jobs);
        let mut orphans: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for entry in unused {
            if let Some((job, rest)) = entry.identity.apart_from_job().filter(|(job, _)| !jobs.contains(*job)) {
                orphans.entry((entry.file.as_str(), rest)).or_default().push((job, entry));
            }
        }
        Self(orphans)
    }

    /// Uses up the entry that `found` had under its job's former name, if there is one.
    pub fn take(&mut self, found: &'a Entry) -> Option<&'a Entry> {
        let (job, rest) = found.identity.apart_from_job()?;
        let known = self.0.get_mut(&(found.file.as_str(), rest))?;
        let fitting = known.iter().enumerate().filter(|(_, (_, entry))| entry.level >= found.level);
        let (shared, index) = fitting.map(|(index, (former, _))| (shared_words(former, job), index)).max()?;
        (shared >= MIN_SHARED_WORDS).then(|| known.swap_remove(index).1)
    }
}

/// Between the names of two jobs of one type and repository.
fn shared_words(former: &str, job: &str) -> usize {
    let [former, job] = [former, job].map(|it| it.rsplit_once(' ').unwrap_or_default());
    let [old, new] = [former.1, job.1].map(|name| name.split(['-', '_', '/', '.']).collect::<BTreeSet<_>>());
    if former.0 == job.0 { old.intersection(&new).count() } else { 0 }
}
