//! Which jobs have a test group. A job needs one, of its own name, to get a tab on TestGrid.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::words::closest;
use crate::project::model::JobKind;
use crate::project::model::testgrid::{CREATE_GROUP, DASHBOARDS, TestGroup};
use crate::project::resolve::{Job, Project};

pub struct TestGroups<'a> {
    /// Those that TestGrid's own files define.
    pub written: FxHashMap<&'a str, &'a TestGroup>,
    /// For each name, the first job for which the configurator would create a group.
    creators: FxHashMap<&'a str, &'a Job>,
    /// Those that a tab shows, or was meant to show.
    shown: FxHashSet<&'a str>,
    /// For each name in a tab that no group has, the group that it looks like a typo of.
    pub undefined: FxHashMap<&'a str, Option<&'a str>>,
    /// Whether all that the configurator reads is known.
    pub is_complete: bool,
}

/// The configurator does not see in-repo jobs.
pub fn central_jobs(project: &Project) -> impl Iterator<Item = &Job> {
    project.jobs.iter().filter(|job| !job.in_repo)
}

pub fn insists_on_group(job: &Job) -> bool {
    job.annotations.get(CREATE_GROUP).is_some_and(|value| value == "true")
}

/// Whether the configurator creates the job's group, unless there is one already.
pub fn makes_group(job: &Job) -> bool {
    match job.annotations.get(CREATE_GROUP).map(String::as_str) {
        Some("true") => true,
        Some("false") => false,
        _ => job.kind != JobKind::Presubmit || job.annotations.contains_key(DASHBOARDS),
    }
}

/// The field and the key under which a job that is on no dashboard probably tries to name some.
pub fn stray_dashboards(job: &Job) -> Option<(&'static str, &str, &str)> {
    if job.annotations.contains_key(DASHBOARDS) {
        return None;
    }
    let as_label = job.labels.get(DASHBOARDS).map(|value| ("labels", DASHBOARDS, value.as_str()));
    as_label.or_else(|| {
        let (key, value) = job.annotations.iter().find(|(key, _)| closest(key, [DASHBOARDS]).is_some())?;
        Some(("annotations", key.as_str(), value.as_str()))
    })
}

/// When the configurator comes to a job, among those of its name. Within one repository the order is not defined.
fn turn(job: &Job) -> (u8, &str) {
    let kind = match job.kind {
        JobKind::Periodic => 0,
        JobKind::Postsubmit => 1,
        JobKind::Presubmit => 2,
    };
    (kind, &job.repo)
}

impl<'a> TestGroups<'a> {
    pub fn new(project: &'a Project) -> Self {
        let config = &project.infrastructure.testgrid;
        let has_jobs = project.inputs.jobs.is_some() || central_jobs(project).next().is_some();
        let mut groups = Self {
            written: config.test_groups.iter().rev().map(|group| (group.name.as_str(), group)).collect(),
            creators: FxHashMap::with_capacity_and_hasher(project.jobs.len(), Default::default()),
            shown: config.tabs().map(|(_, tab)| tab.test_group_name.as_str()).collect(),
            undefined: FxHashMap::default(),
            is_complete: config.is_known() && has_jobs && project.knows_config() && project.knows_jobs(),
        };
        for job in central_jobs(project).filter(|job| makes_group(job)) {
            let first = groups.creators.entry(&job.name).or_insert(job);
            if (turn(job), !insists_on_group(job)) < (turn(first), !insists_on_group(first)) {
                *first = job;
            }
        }
        if groups.is_complete {
            let on_dashboards = central_jobs(project).filter(|job| job.annotations.contains_key(DASHBOARDS));
            groups.shown.extend(on_dashboards.map(|job| job.name.as_str()));
            groups.find_undefined(config.tabs().map(|(_, tab)| tab.test_group_name.as_str()));
        }
        groups
    }

    fn find_undefined(&mut self, in_tabs: impl Iterator<Item = &'a str>) {
        /// With more, the cause is not a typo, and comparing each with each would be slow.
        const MOST_CANDIDATES: usize = 100;
        let all = self.written.keys().chain(self.creators.keys()).copied();
        let mut unshown: Vec<&str> = all.filter(|name| !self.shown.contains(name)).collect();
        if unshown.len() > MOST_CANDIDATES {
            unshown.clear();
        }
        let undefined = in_tabs.filter(|name| !name.is_empty() && !self.exists(name));
        self.undefined = undefined.map(|name| (name, closest(name, unshown.iter().copied()))).collect();
        self.shown.extend(self.undefined.values().flatten());
    }

    /// How many the configurator creates, at most.
    pub fn created(&self) -> usize {
        self.creators.len()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.written.contains_key(name) || self.creators.contains_key(name)
    }

    /// Whether the job has a group when the configurator comes to it, if that can be told.
    pub fn has_group(&self, job: &Job) -> Option<bool> {
        if job.in_repo {
            return None;
        }
        if makes_group(job) || self.written.contains_key(job.name.as_str()) {
            return Some(true);
        }
        match self.creator(&job.name).map(|first| turn(first).cmp(&turn(job))) {
            Some(Ordering::Less) => Some(true),
            Some(Ordering::Equal) => None,
            Some(Ordering::Greater) | None => self.is_complete.then_some(false),
        }
    }

    pub fn creator(&self, name: &str) -> Option<&'a Job> {
        self.creators.get(name).copied().filter(|_| !self.written.contains_key(name))
    }

    pub fn is_created_by(&self, job: &Job) -> bool {
        self.creator(&job.name).is_some_and(|first| std::ptr::eq(first, job))
    }

    /// Whether it is certain that no tab shows the group.
    pub fn lacks_tab(&self, name: &str) -> bool {
        self.is_complete && !self.shown.contains(name)
    }

    pub fn creates_one_without_tab(&self, job: &Job) -> bool {
        self.lacks_tab(&job.name) && self.is_created_by(job)
    }
}
