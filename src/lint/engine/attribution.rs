//! Which job each finding is about. Text that jobs share through an alias gives a finding for each of them.
//!
//! A finding in a preset, a default or another setting is about no job: its users have nothing to edit.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::base::finding::{Finding, Subject};
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::lint::rule::JobKey;
use crate::project::resolve::{Job, Project};

/// A job, and the alias through which it has some text.
type User<'a> = (&'a Job, Option<Span>);

/// Finds the jobs that have some text. A file is indexed when it is first asked about.
pub struct JobIndex<'a> {
    jobs: FxHashMap<&'a str, Vec<&'a Job>>,
    files: FxHashMap<&'a str, FileIndex<'a>>,
}

#[derive(Default)]
pub struct FileIndex<'a> {
    /// In the order of the file.
    extents: Vec<(Span, &'a Job)>,
    borrowed: BTreeMap<Span, BTreeMap<JobKey, User<'a>>>,
}

impl<'a> JobIndex<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut jobs: FxHashMap<&str, Vec<&Job>> = FxHashMap::default();
        for run in
            [&project.jobs, &project.broken_jobs].into_iter().flat_map(|all| all.chunk_by(|a, b| a.file() == b.file()))
        {
            jobs.entry(run[0].file()).or_default().extend(run);
        }
        Self { jobs, files: FxHashMap::default() }
    }

    /// A new index, so that threads can each make their own.
    pub fn of_file(&self, path: &str) -> FileIndex<'a> {
        self.jobs.get(path).map(|jobs| FileIndex::new(jobs)).unwrap_or_default()
    }

    fn file(&mut self, path: &str) -> Option<&FileIndex<'a>> {
        let (path, jobs) = self.jobs.get_key_value(path)?;
        Some(self.files.entry(path).or_insert_with(|| FileIndex::new(jobs)))
    }

    /// The job in whose own lines `span` starts.
    pub fn holder(&mut self, span: &Span) -> Option<&'a Job> {
        self.file(span.path())?.holders(&span.start()).next()
    }
}

impl<'a> FileIndex<'a> {
    fn new(jobs: &[&'a Job]) -> Self {
        let mut index = Self { extents: jobs.iter().map(|job| (job.at.extent(), *job)).collect(), ..Self::default() };
        index.extents.sort_on(|(extent, _)| extent.range().start);
        if !jobs.first().is_some_and(|job| job.at.is_in_document_with_aliases()) {
            return index;
        }
        for &job in jobs {
            for (text, alias) in job.at.borrowed_text() {
                let alias = alias.unwrap_or_else(|| job.subject(None).heading.clone());
                index.borrowed.entry(text).or_default().insert(job.into(), (job, Some(alias)));
            }
        }
        index
    }

    /// Only the `checked` job, if it is among them.
    fn users(&self, span: &Span, checked: Option<JobKey>) -> Vec<User<'a>> {
        let point = span.start();
        let is_around = |text: &Span| text.contains(&point) && point.range().start < text.range().end;
        let borrowers = || self.borrowed.iter().filter(|(text, _)| is_around(text)).map(|(_, users)| users);
        let holders = || self.holders(&point).map(|job| (job, None));
        let one = checked.and_then(|key| {
            holders()
                .find(|(job, _)| JobKey::from(*job) == key)
                .or_else(|| borrowers().find_map(|it| it.get(&key).cloned()))
        });
        one.map_or_else(|| holders().chain(borrowers().flat_map(BTreeMap::values).cloned()).collect(), |one| vec![one])
    }

    /// Gives the finding its first job, and returns a copy for each other.
    pub fn attribute(&self, finding: &mut Finding, checked: Option<JobKey>) -> Vec<Finding> {
        let users = if finding.subject.job.is_none() { self.users(&finding.span, checked) } else { Vec::new() };
        let mut subjects = users.into_iter().map(|(job, alias)| job.subject(alias));
        finding.subject.job = finding.subject.job.take().or_else(|| subjects.next());
        let copy = |job| Finding { subject: Subject { job: Some(job), ..finding.subject.clone() }, ..finding.clone() };
        subjects.map(copy).collect()
    }

    /// Several, where one list of jobs is under several repositories.
    fn holders(&self, point: &Span) -> impl Iterator<Item = &'a Job> {
        let begun = self.extents.partition_point(|(extent, _)| extent.range().start <= point.range().start);
        self.extents[..begun].iter().rev().take_while(|(extent, _)| extent.contains(point)).map(|(_, job)| *job)
    }
}
