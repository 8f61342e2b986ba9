//! Settings that orgs, repositories and branches refine in turn, and where each was written.

use crate::project::model::{Protection, TideContextPolicy};
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml::Place;

const PROTECTION: &str = "branch-protection";
const CONTEXT_OPTIONS: &str = "tide.context_options";

/// One level of a section of the config: its top, an org, a repository or a branch.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    project: &'a Project,
    section: &'static str,
    names: [&'a str; 3],
    depth: usize,
}

impl<'a> Scope<'a> {
    fn top(project: &'a Project, section: &'static str) -> Self {
        Self { project, section, names: [""; 3], depth: 0 }
    }

    fn child(mut self, name: &'a str) -> Self {
        self.names[self.depth] = name;
        self.depth += 1;
        self
    }

    /// The org, the repository and the branch, as far as the scope goes.
    pub fn names(&self) -> &[&'a str] {
        &self.names[..self.depth]
    }

    pub fn is_protection(&self) -> bool {
        self.section == PROTECTION
    }

    pub fn at(&self) -> Place {
        self.find(|at| at)
    }

    pub fn field(&self, path: &str) -> Place {
        self.find(|at| at.path(path))
    }

    fn find(&self, locate: impl Fn(Place) -> Place) -> Place {
        self.project.find_in_config(|root| {
            let steps = ["orgs", "repos", "branches"].into_iter().zip(self.names());
            locate(steps.fold(root.path(self.section), |at, (map, name)| at.get(map).entry(name)))
        })
    }
}

/// Why a value is what it is. Its line is looked up only when asked for.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Field(Scope<'a>, &'static str),
    /// An item of a list, by its text.
    Item(Scope<'a>, &'static str, &'a str),
    Job(&'a Job),
}

impl<'a> Cause<'a> {
    pub fn at(&self) -> Place {
        match self {
            Self::Field(scope, path) => scope.field(path),
            Self::Item(scope, path, text) => scope.field(path).find(text),
            Self::Job(job) if job.optional => job.at.get("optional"),
            Self::Job(job) if job.when.skip_report => job.at.get("skip_report"),
            Self::Job(job) => job.start_condition_at(),
        }
    }

    pub fn scope(&self) -> Option<&Scope<'a>> {
        match self {
            Self::Field(scope, _) | Self::Item(scope, ..) => Some(scope),
            Self::Job(_) => None,
        }
    }

    pub fn job(&self) -> Option<&'a Job> {
        if let Self::Job(job) = self { Some(job) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Caused<'a, T> {
    pub value: T,
    pub cause: Cause<'a>,
}

/// Policies with their scopes, the widest first.
pub struct Layers<'a, T>(Vec<(Scope<'a>, &'a T)>);

impl<'a, T> Layers<'a, T> {
    fn of(top: Scope<'a>, names: &[&'a str], policy: &'a T, below: [Option<&'a T>; 3]) -> Self {
        let narrower = names.iter().zip(below).scan(top, |scope, (name, policy)| {
            *scope = scope.child(name);
            Some((*scope, policy?))
        });
        Self(std::iter::once((top, policy)).chain(narrower).collect())
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Scope<'a>, &'a T)> {
        self.0.iter().copied()
    }

    /// How many of the org, the repository and the branch have a key.
    pub fn depth(&self) -> usize {
        self.0.len() - 1
    }

    /// The value of the narrowest scope that sets one.
    pub fn value<V>(&self, path: &'static str, get: impl Fn(&'a T) -> Option<V>) -> Option<Caused<'a, V>> {
        self.iter()
            .rev()
            .find_map(|(scope, policy)| Some(Caused { value: get(policy)?, cause: Cause::Field(scope, path) }))
    }

    /// What turns a flag on, if it ends up on.
    pub fn flag(&self, path: &'static str, get: impl Fn(&'a T) -> Option<bool>) -> Option<Cause<'a>> {
        self.value(path, get).filter(|flag| flag.value).map(|flag| flag.cause)
    }

    /// A list, to which each scope adds.
    pub fn list(&self, path: &'static str, get: impl Fn(&'a T) -> &'a [String]) -> Vec<Caused<'a, &'a str>> {
        let items = self.iter().flat_map(|(scope, policy)| get(policy).iter().map(move |text| (scope, text.as_str())));
        items.map(|(scope, value)| Caused { value, cause: Cause::Item(scope, path, value) }).collect()
    }
}

impl<'a> Layers<'a, Protection> {
    /// What applies to an org, a repository or a branch, by as many names as that takes.
    pub fn protection(project: &'a Project, names: &[&'a str]) -> Self {
        let top = &project.config.branch_protection;
        let org = names.first().and_then(|name| top.orgs.get(*name));
        let repo = org.and_then(|org| org.repos.get(*names.get(1)?));
        let branch = repo.and_then(|repo| repo.branches.get(*names.get(2)?));
        let below = [org.map(|org| &org.policy), repo.map(|repo| &repo.policy), branch];
        Self::of(Scope::top(project, PROTECTION), names, &top.policy, below)
    }

    /// Every policy that is written, each before those below it.
    pub fn every_protection(project: &'a Project) -> Vec<(Scope<'a>, &'a Protection)> {
        let (top, section) = (Scope::top(project, PROTECTION), &project.config.branch_protection);
        let mut all = vec![(top, &section.policy)];
        for (org_name, org) in &section.orgs {
            all.push((top.child(org_name), &org.policy));
            for (repo_name, repo) in &org.repos {
                let scope = top.child(org_name).child(repo_name);
                all.push((scope, &repo.policy));
                all.extend(repo.branches.iter().map(|(name, policy)| (scope.child(name), policy)));
            }
        }
        all
    }

    pub fn protect(&self) -> Option<Caused<'a, bool>> {
        self.value("protect", |policy| policy.protect)
    }

    pub fn unmanaged(&self) -> Option<Cause<'a>> {
        self.flag("unmanaged", |policy| policy.unmanaged)
    }

    pub fn strict(&self) -> Option<Cause<'a>> {
        self.flag("required_status_checks.strict", |policy| policy.required_status_checks.as_ref()?.strict)
    }

    pub fn include(&self) -> Vec<Caused<'a, &'a str>> {
        self.list("include", |policy| &policy.include)
    }

    pub fn exclude(&self) -> Vec<Caused<'a, &'a str>> {
        self.list("exclude", |policy| &policy.exclude)
    }
}

impl<'a> Layers<'a, TideContextPolicy> {
    pub fn context_options(project: &'a Project, names: &[&'a str]) -> Self {
        let top = &project.config.tide.context_options;
        let org = names.first().and_then(|name| top.orgs.get(name));
        let repo = org.and_then(|org| org.repos.get(names.get(1)?));
        let branch = repo.and_then(|repo| repo.branches.get(names.get(2)?));
        let below = [org.map(|org| &org.policy), repo.map(|repo| &repo.policy), branch];
        Self::of(Scope::top(project, CONTEXT_OPTIONS), names, &top.policy, below)
    }

    pub fn every_context_option(project: &'a Project) -> Vec<(Scope<'a>, &'a TideContextPolicy)> {
        let (top, section) = (Scope::top(project, CONTEXT_OPTIONS), &project.config.tide.context_options);
        let mut all = vec![(top, &section.policy)];
        for (org_name, org) in &section.orgs {
            all.push((top.child(org_name), &org.policy));
            for (repo_name, repo) in &org.repos {
                let scope = top.child(org_name).child(repo_name);
                all.push((scope, &repo.policy));
                all.extend(repo.branches.iter().map(|(name, policy)| (scope.child(name), policy)));
            }
        }
        all
    }
}
