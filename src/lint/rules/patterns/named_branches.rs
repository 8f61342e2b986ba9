//! The branches that the configuration itself names for each repository, and which thus very likely exist.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alternative::{Alternative, Sample};
use super::target::BRANCH;
use crate::project::model::TideQuery;
use crate::project::resolve::Project;

pub struct NamedBranches<'a> {
    project: &'a Project,
    /// By org and repository.
    patterns: FxHashMap<(&'a str, &'a str), FxHashSet<&'a str>>,
    base_refs: FxHashMap<(&'a str, &'a str), FxHashSet<&'a str>>,
    /// By `org/repo`, and by org.
    queries: [FxHashMap<&'a str, Vec<&'a TideQuery>>; 2],
    spelled: FxHashMap<&'a str, Vec<String>>,
}

fn split(repo: &str) -> (&str, &str) {
    repo.rsplit_once('/').unwrap_or((repo, ""))
}

impl<'a> NamedBranches<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut named = Self {
            project,
            patterns: Default::default(),
            base_refs: Default::default(),
            queries: Default::default(),
            spelled: Default::default(),
        };
        for query in &project.config.tide.queries {
            for (queries, targets) in named.queries.iter_mut().zip([&query.repos, &query.orgs]) {
                targets.iter().for_each(|target| queries.entry(target).or_default().push(query));
            }
        }
        for job in &project.jobs {
            for pattern in job.when.branches.iter().chain(&job.when.skip_branches) {
                named.patterns.entry(split(&job.repo)).or_default().insert(pattern);
            }
            for refs in job.extra_refs.iter() {
                named.base_refs.entry((&refs.org, &refs.repo)).or_default().insert(&refs.base_ref);
            }
        }
        named
    }

    pub fn of(&mut self, repo: &'a str) -> Vec<String> {
        let (config, key @ (org, name)) = (&self.project.config, split(repo));
        let mut names = BTreeSet::new();
        for pattern in self.patterns.get(&key).into_iter().flatten() {
            let spelled = self.spelled.entry(pattern).or_insert_with(|| {
                let samples = self.project.regexes.get(pattern).map(|regex| Alternative::samples(&regex));
                samples.into_iter().flatten().filter(Sample::is_name).map(|sample| sample.text).collect()
            });
            names.extend(spelled.iter().cloned());
        }
        names.extend(self.base_refs.get(&key).into_iter().flatten().map(|name| name.to_string()));
        let protected = config.branch_protection.orgs.get(org).and_then(|org| org.repos.get(name));
        names.extend(protected.into_iter().flat_map(|repo| repo.branches.keys().cloned()));
        for query in self.queries.iter().zip([repo, org]).filter_map(|(queries, target)| queries.get(target)).flatten()
        {
            names.extend(query.included_branches.iter().chain(&query.excluded_branches).cloned());
        }
        names.into_iter().filter(|name| BRANCH.flaw(name).is_none()).collect()
    }
}
