//! The `except` of a policy.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::{INVALID_POLICY, UNUSED_POLICY_EXCEPTION};
use crate::analysis::policy::Subject;
use crate::base::parallel;
use crate::base::words::Dictionary;
use crate::lint::Findings;
use crate::project::model::{Exception, Subjects};
use crate::project::resolve::repo;
use crate::syntax::go::regex::Regex;

/// The valid ones.
pub struct Exceptions<'a> {
    all: Vec<Entry<'a>>,
    /// Positions in `all`, by their `job`, which may be empty.
    by_job: FxHashMap<&'a str, Vec<usize>>,
}

struct Entry<'a> {
    written: &'a Exception,
    pattern: Option<Regex>,
    is_used: AtomicBool,
}

impl<'a> Exceptions<'a> {
    pub fn new(written: &'a [Exception], subjects: Subjects, out: &mut Findings) -> Self {
        let all = Vec::from_iter(written.iter().filter_map(|exception| Entry::new(exception, subjects, out)));
        let mut by_job: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        all.iter().zip(0..).for_each(|(entry, index)| by_job.entry(&entry.written.job).or_default().push(index));
        Self { all, by_job }
    }

    fn covering(&self, subject: &Subject<'_>) -> impl Iterator<Item = usize> {
        let candidates = ["", &subject.name].into_iter().filter_map(|name| self.by_job.get(name)).flatten();
        candidates.copied().filter(|index| self.all[*index].covers(subject))
    }

    /// Whether any covers the subject. Those are marked as used.
    pub fn excuse(&self, subject: &Subject<'_>) -> bool {
        self.covering(subject).inspect(|index| self.all[*index].is_used.store(true, Relaxed)).count() > 0
    }

    pub fn report_unused(&self, subjects: &[Subject<'_>], out: &mut Findings) {
        if self.all.iter().all(|entry| entry.is_used.load(Relaxed)) {
            return;
        }
        let mut matches_some = vec![false; self.all.len()];
        let matching = parallel::map(subjects, |subject| Vec::from_iter(self.covering(subject)));
        matching.into_iter().flatten().for_each(|index| matches_some[index] = true);
        let names = Dictionary::new(subjects.iter().map(|subject| subject.name.as_str()));
        let are_jobs = subjects.iter().all(|subject| subject.job.is_some());
        for (entry, matches_some) in self.all.iter().zip(matches_some).filter(|(it, _)| !it.is_used.load(Relaxed)) {
            let Exception { at, job, reason, .. } = entry.written;
            let message = match (matches_some, are_jobs) {
                (true, true) => "no job that this exception covers violates the policy",
                (true, false) => "nothing that this exception covers violates the policy",
                (false, true) => "this exception matches no job",
                (false, false) => "this exception matches nothing",
            };
            let finding = out.add(&UNUSED_POLICY_EXCEPTION, at, message).help("remove it");
            if !reason.is_empty() {
                finding.label(at.get("reason"), "its reason");
            }
            if job.contains(['*', '^', '$', '(', '[']) {
                finding.help("`job` is an exact name: write a regex under `pattern`");
            } else if !matches_some {
                finding.suggest(job, names.near(job));
            }
        }
    }
}

impl<'a> Entry<'a> {
    fn new(written: &'a Exception, subjects: Subjects, out: &mut Findings) -> Option<Self> {
        let Exception { at, job, repo, pattern, .. } = written;
        if written.is_empty() {
            out.add(&INVALID_POLICY, at, "this exception does not say which jobs it covers")
                .lacks(["job", "pattern", "repo", "file"])
                .help("give it a `job`, a `pattern`, a `repo` or a `file`");
            return None;
        }
        let for_jobs = [("job", job), ("repo", repo)].into_iter().find(|(_, value)| !value.is_empty());
        if let Some((key, _)) = for_jobs.filter(|_| subjects != Subjects::Jobs) {
            out.add(
                &INVALID_POLICY,
                at.get(key).key_span(),
                format!("`{key}` covers only jobs, and this policy judges none"),
            )
            .help("use `pattern` or `file`");
            return None;
        }
        // Alone first, so that a problem has its place, and no bracket can undo the anchors.
        let whole = || Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
        let pattern = (!pattern.is_empty()).then(whole).transpose().map_err(|problem| {
            let message = format!("this is not a regex: {}", problem.message);
            out.add(&INVALID_POLICY, at.get("pattern").span_within(problem.range), message).help = problem.help;
        });
        Some(Self { written, pattern: pattern.ok()?, is_used: AtomicBool::new(false) })
    }

    /// Apart from `job`, by which it was looked up.
    fn covers(&self, subject: &Subject<'_>) -> bool {
        let is_within = |name, scope: &str| scope.is_empty() || repo::is_within(name, scope.trim_start_matches("./"));
        let own_repo = subject.job.map_or("", |job| &job.repo);
        (self.written.repo.is_empty() || !own_repo.is_empty() && is_within(own_repo, &self.written.repo))
            && is_within(&subject.at.source().path, &self.written.file)
            && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(&subject.name))
    }
}
