//! Which of Tide's queries find the pull requests of a repository.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::project::model::{Config, DEFAULT_TENANT, TideQuery};
use crate::project::resolve::repo::entry_applies;

/// Prow joins queries that ask for the same into one, so a repository that one of them excludes is lost to them all.
pub struct Queries<'a> {
    all: &'a [TideQuery],
    /// Indexes into `all`, for each org and each `org/repo` that is listed.
    by_target: FxHashMap<&'a str, Vec<usize>>,
    /// For each query, the first of those that it is joined with.
    leaders: Vec<usize>,
    /// The query that excludes a repository from those of a leader.
    exclusions: FxHashMap<(usize, &'a str), &'a TideQuery>,
}

impl<'a> Queries<'a> {
    pub fn new(config: &'a Config) -> Self {
        let all = config.tide.queries.as_slice();
        let mut queries =
            Self { all, by_target: FxHashMap::default(), leaders: Vec::new(), exclusions: FxHashMap::default() };
        let mut leaders = FxHashMap::default();
        for (index, query) in all.iter().enumerate() {
            let lists = [&query.labels, &query.missing_labels, &query.included_branches, &query.excluded_branches];
            // An empty list is not the same as none.
            let written = ["labels", "missingLabels", "includedBranches", "excludedBranches"]
                .map(|field| query.at.get(field).is_list());
            let tenants: BTreeSet<_> = query.targets().map(|target| tenant(config, target)).collect();
            let demands =
                (lists.map(BTreeSet::from_iter), &query.author, &query.milestone, query.review_approved_required);
            let leader = *leaders.entry((demands, written, tenants)).or_insert(index);
            queries.leaders.push(leader);
            for target in query.targets() {
                queries.by_target.entry(target).or_default().push(index);
            }
            for repo in &query.excluded_repos {
                queries.exclusions.entry((leader, repo)).or_insert(query);
            }
        }
        queries
    }

    /// The queries that find the pull requests of an `org/repo`; for an org, those that take the org as a whole.
    pub fn finding(&self, target: &str) -> Vec<&'a TideQuery> {
        self.naming(target).filter(|(_, excluder)| excluder.is_none()).map(|(query, _)| query).collect()
    }

    /// The queries that list a repository or its org, each with the query that excludes it, which may be itself.
    pub fn naming(&self, repo: &str) -> impl Iterator<Item = (&'a TideQuery, Option<&'a TideQuery>)> {
        let targets = repo.split_once('/').map(|(org, _)| org).into_iter().chain([repo]);
        let indexes: BTreeSet<usize> =
            targets.filter_map(|target| self.by_target.get(target)).flatten().copied().collect();
        indexes.into_iter().map(move |index| {
            let query = &self.all[index];
            let own = query.excluded_repos.iter().any(|excluded| excluded == repo).then_some(query);
            (query, own.or_else(|| self.exclusions.get(&(self.leaders[index], repo)).copied()))
        })
    }
}

fn tenant<'a>(config: &'a Config, target: &str) -> &'a str {
    let entries = config.prowjob_default_entries.iter().flatten().rev();
    let applying = entries.filter(|entry| entry_applies((&entry.repo, &entry.cluster), target, "*"));
    let mut tenants = applying.filter_map(|entry| Some(entry.config.as_ref()?.tenant_id.as_str()));
    tenants.find(|tenant| !tenant.is_empty()).unwrap_or(DEFAULT_TENANT)
}
