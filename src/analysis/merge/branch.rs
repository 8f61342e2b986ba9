//! One branch of one repository.

use super::{BranchPolicy, Contexts, Repo};
use crate::project::model::{OneOrEach, TideQuery};
use crate::project::resolve::Job;
use crate::syntax::yaml::Place;

pub struct Branch<'a> {
    pub repo: &'a Repo<'a>,
    pub name: &'a str,
    /// The presubmits that can run here.
    pub jobs: Vec<&'a Job>,
    pub protection: BranchPolicy<'a>,
    /// Tide's context policy.
    pub contexts: Contexts<'a>,
}

impl<'a> Branch<'a> {
    pub(super) fn new(repo: &'a Repo<'a>, name: &'a str, jobs: Vec<&'a Job>) -> Self {
        let protection = BranchPolicy::new(repo, name, &jobs);
        let contexts = Contexts::new(repo, name, &jobs, &protection);
        Self { repo, name, jobs, protection, contexts }
    }

    /// The queries that find pull requests to it. Meeting one of them is enough.
    pub fn queries(&self) -> impl Iterator<Item = &'a TideQuery> {
        self.repo.queries.iter().copied().filter(|query| query.takes_branch(self.name))
    }

    pub fn is_merged_by_tide(&self) -> bool {
        self.queries().next().is_some()
    }

    /// How Tide merges unless a label says otherwise, and the line that says so.
    pub fn merge_method(&self) -> (&'a str, Option<Place>) {
        let Repo { project, org, name, full_name, .. } = self.repo;
        let methods = &project.config.tide.merge_method;
        let found = |method: &'a str, keys: &[&str]| {
            let locate = |root: &Place| keys.iter().fold(root.path("tide.merge_method"), |at, key| at.entry(key));
            (method, Some(project.find_in_config(locate)))
        };
        let flat = |key: &str| Some(found(methods.get(key)?.one()?, &[key]));
        let repos = methods.get(*org).and_then(OneOrEach::each);
        let nested = repos.and_then(|repos| repos.get_key_value(*name).or_else(|| repos.get_key_value("*")));
        let by_pattern = || {
            let (key, entry) = nested?;
            let matches = |pattern: &str| project.regexes.get(pattern).is_ok_and(|regex| regex.is_match(self.name));
            let (pattern, method) = entry.each()?.iter().find(|(pattern, _)| matches(pattern))?;
            Some(found(method.as_deref()?, &[org, key, pattern]))
        };
        flat(&format!("{full_name}@{}", self.name))
            .or_else(by_pattern)
            .or_else(|| flat(full_name))
            .or_else(|| nested.and_then(|(key, entry)| Some(found(entry.one()?, &[org, key]))))
            .or_else(|| flat(org))
            .unwrap_or(("merge", None))
    }
}
