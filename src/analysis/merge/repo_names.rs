//! The ways in which a project writes the name of each org and repository.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{self, Form, Mention};
use crate::base::sorting::Sort;
use crate::project::resolve::Project;

/// One way to write a name.
struct Spelling {
    /// An index into the mentions.
    first: usize,
    count: usize,
}

pub struct RepoNames {
    pub mentions: Vec<Mention>,
    /// For each org and each `org/repo` in lower case, the spellings of its last part, the most usual first.
    spellings: FxHashMap<String, Vec<Spelling>>,
    /// For each name that stands alone as if it were an org, the repositories of that name.
    pub without_org: FxHashMap<String, Vec<String>>,
}

fn key(org: &str, repo: &str) -> String {
    let mut key = if repo.is_empty() { org.to_owned() } else { [org, "/", repo].concat() };
    key.make_ascii_lowercase();
    key
}

impl RepoNames {
    pub fn new(project: &Project) -> Self {
        let mentions = mentions::all(project);
        let mut spellings: FxHashMap<String, Vec<Spelling>> = FxHashMap::default();
        let mut count = |key: String, index: usize, part: fn(&Mention) -> &str| {
            let known = spellings.entry(key).or_default();
            match known.iter_mut().find(|it| part(&mentions[it.first]) == part(&mentions[index])) {
                Some(spelling) => spelling.count += 1,
                None => known.push(Spelling { first: index, count: 1 }),
            }
        };
        for (index, mention) in mentions.iter().enumerate() {
            if mention.form != Form::Nested {
                count(key(&mention.org, ""), index, |it| &it.org);
            }
            if !mention.repo.is_empty() {
                count(key(&mention.org, &mention.repo), index, |it| &it.repo);
            }
        }
        spellings.values_mut().for_each(|known| known.sort_on(|it| (Reverse(it.count), it.first)));
        Self { without_org: without_org(project, &mentions), mentions, spellings }
    }

    pub fn has_variants(&self) -> bool {
        self.spellings.values().any(|known| known.len() > 1)
    }

    /// Whether this seems to be a repository that lacks its org.
    pub fn lacks_org(&self, name: &str) -> bool {
        self.without_org.contains_key(name)
    }

    /// The ways in which the project writes an org or `org/repo`. If one of them would be found where this one is not,
    /// the spelling is the mistake, and what follows from it is not another.
    pub fn spellings_of(&self, name: &str) -> Vec<String> {
        let (org, repo) = name.split_once('/').unwrap_or((name, ""));
        let written =
            |repo| self.spellings.get(&key(org, repo)).into_iter().flatten().map(|it| &self.mentions[it.first]);
        if repo.is_empty() {
            return written("").map(|it| it.org.clone()).collect();
        }
        let is_written_alone = self.without_org.get(repo).is_some_and(|repos| repos.iter().any(|it| it == name));
        let full = written("").flat_map(|of_org| written(repo).map(|it| format!("{}/{}", of_org.org, it.repo)));
        full.chain(is_written_alone.then(|| repo.to_owned())).collect()
    }

    /// Where a name has several spellings: the first mention of the most usual, and whether it is ahead of the next.
    pub fn usual(&self, org: &str, repo: &str) -> Option<(&Mention, bool)> {
        let [most, next, ..] = self.spellings.get(&key(org, repo))?.as_slice() else { return None };
        Some((&self.mentions[most.first], most.count > next.count))
    }
}

fn without_org(project: &Project, mentions: &[Mention]) -> FxHashMap<String, Vec<String>> {
    // For each name that stands alone: how often, and whether once in a place that takes only orgs.
    let mut alone: FxHashMap<&str, (usize, bool)> = FxHashMap::default();
    for mention in mentions.iter().filter(|it| it.repo.is_empty() && it.form != Form::CheckedRepo) {
        let (count, as_org) = alone.entry(&mention.org).or_default();
        (*count, *as_org) = (*count + 1, *as_org || mention.form == Form::Org);
    }
    alone.retain(|_, (count, as_org)| !(*as_org && *count > 1));
    let cloned = project.jobs.iter().flat_map(|job| job.extra_refs.iter()).map(|refs| (&*refs.org, &*refs.repo));
    let repos: FxHashSet<(&str, &str)> = mentions.iter().map(|it| (&*it.org, &*it.repo)).chain(cloned).collect();
    let repos = || repos.iter().filter(|(org, repo)| !org.is_empty() && !repo.is_empty());
    let orgs: FxHashSet<String> = repos().map(|(org, _)| key(org, "")).collect();
    let mut found: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for (org, repo) in repos().filter(|(_, repo)| alone.contains_key(repo) && !orgs.contains(&key(repo, ""))) {
        found.entry(repo.to_string()).or_default().push(format!("{org}/{repo}"));
    }
    found.values_mut().for_each(|repos| repos.sort_with(Ord::cmp));
    found
}
