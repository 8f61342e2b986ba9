//! What follows from a project.

pub mod capacity;
pub mod clones;
pub mod cluster;
pub mod coverage;
pub mod delivery;
pub mod deployment;
pub mod effective;
pub mod graph;
pub mod merge;
pub mod pod;
pub mod policy;
pub mod test_groups;

use std::sync::{Arc, OnceLock};

use crate::project::resolve::Project;
use crate::project::templates::Generation;
use clones::Clones;
use delivery::Plan;
use deployment::Deployment;
use graph::Graph;
use merge::{Merging, RepoNames};
use pod::Pods;
use test_groups::TestGroups;

/// Each result is worked out when it is first asked for, and shared by the rules and the outputs.
///
/// Rules ask from rayon's threads, so none of these may start parallel work: a thread that waits for it could pick up
/// another rule that asks for the same result.
pub struct Analysis<'a> {
    pub project: &'a Project,
    pub clones: Clones<'a>,
    pods: OnceLock<Pods<'a>>,
    graph: OnceLock<Graph<'a>>,
    plan: OnceLock<Arc<Plan>>,
    generation: OnceLock<Generation>,
    deployment: OnceLock<Deployment<'a>>,
    test_groups: OnceLock<TestGroups<'a>>,
    merging: OnceLock<Merging<'a>>,
    repo_names: OnceLock<RepoNames>,
}

impl<'a> Analysis<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            clones: Clones::new(project),
            pods: OnceLock::new(),
            graph: OnceLock::new(),
            plan: OnceLock::new(),
            generation: OnceLock::new(),
            deployment: OnceLock::new(),
            test_groups: OnceLock::new(),
            merging: OnceLock::new(),
            repo_names: OnceLock::new(),
        }
    }

    /// For a project that lacks most of its jobs, and so also those that templates make.
    pub fn without_templates(project: &'a Project) -> Self {
        Self { generation: Generation::default().into(), ..Self::new(project) }
    }

    pub fn pods(&self) -> &Pods<'a> {
        self.pods.get_or_init(|| Pods::new(&self.project.jobs))
    }

    pub fn graph(&'a self) -> &'a Graph<'a> {
        self.graph.get_or_init(|| Graph::new(self.project, self.pods()))
    }

    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Arc::new(delivery::plan(self.project)))
    }

    /// The project with the files that Prow finds in its maps besides the inputs, if there are any.
    pub fn as_mounted(&self) -> Option<Project> {
        let strays = self.plan().mounted.strays.iter().map(|stray| Arc::clone(&stray.file));
        let more = Vec::from_iter(strays.filter(|stray| self.project.files.iter().all(|file| file.name != stray.name)));
        (!more.is_empty()).then(|| self.project.with_files(more))
    }

    pub fn of_same_plan<'b>(&self, project: &'b Project) -> Analysis<'b> {
        Analysis { plan: self.plan.clone(), ..Analysis::new(project) }
    }

    pub fn deployment(&self) -> &Deployment<'a> {
        self.deployment.get_or_init(|| Deployment::new(self))
    }

    pub fn test_groups(&self) -> &TestGroups<'a> {
        self.test_groups.get_or_init(|| TestGroups::new(self.project))
    }

    pub fn merging(&self) -> &Merging<'a> {
        self.merging.get_or_init(|| Merging::new(self.project))
    }

    pub fn repo_names(&self) -> &RepoNames {
        self.repo_names.get_or_init(|| RepoNames::new(self.project))
    }

    pub fn generation(&self) -> &Generation {
        self.generation.get_or_init(|| Generation::of(self.project))
    }
}
