//! The repositories that the config knows of, and their branches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use rustc_hash::FxHashMap;

use super::names::{BranchFilter, is_branch_name};
use super::{Branch, Layers, Queries};
use crate::project::model::{JobKind, TideQuery};
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml::Place;

pub struct Merging<'a> {
    project: &'a Project,
    presubmits: BTreeMap<&'a str, Vec<&'a Job>>,
    pub queries: Queries<'a>,
}

impl<'a> Merging<'a> {
    pub fn new(project: &'a Project) -> Self {
        let mut presubmits = project.jobs_by_repo(JobKind::Presubmit);
        for key in project.repo_keys.iter().filter(|key| key.kind == JobKind::Presubmit) {
            presubmits.entry(&key.repo).or_default();
        }
        Self { project, presubmits, queries: Queries::new(&project.config) }
    }

    /// Each org and name that has presubmits, a policy, or a place in a query.
    ///
    /// An empty name represents the other repositories of an org, and an empty org the other orgs.
    pub fn names(&self) -> BTreeSet<(&'a str, &'a str)> {
        let (config, queries) = (&self.project.config, &self.project.config.tide.queries);
        let (protected, optioned) = (&config.branch_protection.orgs, &config.tide.context_options.orgs);
        let queried = queries.iter().flat_map(|query| &query.repos).map(String::as_str);
        let full_names = self.presubmits.keys().copied().chain(queried).filter_map(|name| name.split_once('/'));
        let keys = protected.iter().flat_map(|(org, entry)| entry.repos.keys().map(move |name| (org, name)));
        let keys = keys.chain(optioned.iter().flat_map(|(org, entry)| entry.repos.keys().map(move |name| (org, name))));
        let orgs = protected.keys().chain(optioned.keys()).chain(queries.iter().flat_map(|query| &query.orgs));
        let others = orgs.map(|org| (org.as_str(), "")).chain([("", "")]);
        let all = full_names.chain(keys.map(|(org, name)| (org.as_str(), name.as_str()))).chain(others);
        all.filter(|(org, name)| !org.contains('/') && !name.contains('/')).collect()
    }

    pub fn repo(&self, org: &'a str, name: &'a str) -> Repo<'a> {
        let full_name = format!("{org}/{name}");
        let presubmits = self.presubmits.get(full_name.as_str());
        let mut lists: Vec<(Option<BranchFilter>, Vec<&Job>)> = Vec::new();
        let mut indexes = FxHashMap::default();
        for job in presubmits.into_iter().flatten() {
            let (only, skip) = (&job.when.branches, &job.when.skip_branches);
            let index = *indexes.entry((only, skip)).or_insert_with(|| {
                lists.push((BranchFilter::new(only, skip, &self.project.regexes), Vec::new()));
                lists.len() - 1
            });
            lists[index].1.push(job);
        }
        Repo {
            project: self.project,
            org,
            name,
            has_presubmits_key: presubmits.is_some(),
            lists: lists.into_iter().filter_map(|(filter, jobs)| Some((filter?, jobs))).collect(),
            queries: self.queries.finding(&full_name),
            full_name,
        }
    }
}

pub struct Repo<'a> {
    pub project: &'a Project,
    pub org: &'a str,
    pub name: &'a str,
    pub full_name: String,
    pub has_presubmits_key: bool,
    /// Those that find its pull requests, on whichever branch.
    pub queries: Vec<&'a TideQuery>,
    /// Hundreds of presubmits share a few lists of branches.
    lists: Vec<(BranchFilter, Vec<&'a Job>)>,
}

impl<'a> Repo<'a> {
    pub fn presubmits(&self) -> impl Iterator<Item = &'a Job> {
        self.lists.iter().flat_map(|(_, jobs)| jobs).copied()
    }

    pub fn branch<'b>(&'b self, name: &'b str) -> Branch<'b> {
        self.branch_with(name, |_| true)
    }

    /// The branch as it would be with only some of the presubmits.
    pub fn branch_with<'b>(&'b self, name: &'b str, keep: impl Fn(&Job) -> bool) -> Branch<'b> {
        let jobs = self.lists.iter().filter(|(filter, _)| filter.takes(name)).flat_map(|(_, jobs)| jobs);
        Branch::new(self, name, jobs.copied().filter(|job| keep(job)).collect())
    }

    /// The keys under `branches` in branch protection and in Tide's context options, if either has the repository.
    pub fn branch_keys(&self) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
        let config = &self.project.config;
        let protected = config.branch_protection.orgs.get(self.org).and_then(|org| org.repos.get(self.name));
        let optioned = config.tide.context_options.orgs.get(self.org).and_then(|org| org.repos.get(self.name));
        let keys = protected.into_iter().flat_map(|repo| repo.branches.keys());
        let keys = keys.chain(optioned.into_iter().flat_map(|repo| repo.branches.keys()));
        (protected.is_some() || optioned.is_some()).then(|| keys.map(String::as_str))
    }

    /// The branches that presubmits, policies, queries and merge methods call by name.
    pub fn named_branches(&self) -> BTreeSet<String> {
        let queried =
            self.queries.iter().flat_map(|query| query.included_branches.iter().chain(&query.excluded_branches));
        let prefix = format!("{}@", self.full_name);
        let methods =
            self.project.config.tide.merge_method.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        let methods = methods.map_while(|(key, _)| key.strip_prefix(&prefix));
        let written = self.branch_keys().into_iter().flatten().chain(queried.map(String::as_str)).chain(methods);
        let spelled = self.lists.iter().flat_map(|(filter, _)| filter.spelled_out());
        written.filter(|name| is_branch_name(name)).map(str::to_owned).chain(spelled).collect()
    }

    /// Branches that represent all those beyond `named`: one for each open-ended pattern, and one that needs no
    /// pattern.
    pub fn example_branches(&self, named: &BTreeSet<String>) -> BTreeSet<String> {
        let regexes = &self.project.regexes;
        let include = Layers::protection(self.project, &[self.org, self.name]).include();
        let include: Vec<&str> = include.iter().map(|entry| entry.value).collect();
        let protected = BranchFilter::new(&include, &[""; 0], regexes);
        let included = protected.iter().flat_map(BranchFilter::spelled_out).filter(|name| !named.contains(name));
        let any = BranchFilter::ANY;
        let filters = self.lists.iter().map(|(filter, _)| filter).chain(&protected).chain([&any]);
        filters.flat_map(|filter| filter.examples(named, regexes)).chain(included).collect()
    }

    /// Whether the repository may have presubmits of its own, which are not among the inputs.
    pub fn may_have_unseen_jobs(&self) -> bool {
        let enabled = &self.project.config.in_repo_config.enabled;
        self.keys().into_iter().find_map(|key| *enabled.get(key)?).unwrap_or(false)
    }

    /// The most pull requests in a batch: 0 for any number, negative for no batches.
    pub fn batch_size_limit(&self) -> (i64, Option<Place>) {
        let found = self.entry("tide.batch_size_limit", &self.project.config.tide.batch_size_limit);
        found.map_or((0, None), |(limit, at)| (*limit, Some(at)))
    }

    /// What Tide does when GitHub calls a pull request blocked.
    pub fn merge_blocks_policy(&self) -> (&'a str, Option<Place>) {
        let found = self.entry("tide.github_merge_blocks_policy", &self.project.config.tide.github_merge_blocks_policy);
        found.map_or(("permit", None), |(policy, at)| (policy, Some(at)))
    }

    fn keys(&self) -> [&str; 3] {
        [&self.full_name, self.org, "*"]
    }

    fn entry<T>(&self, path: &str, map: &'a BTreeMap<String, T>) -> Option<(&'a T, Place)> {
        self.keys().into_iter().find_map(|key| Some((map.get(key)?, self.project.config_at(path).entry(key))))
    }
}
