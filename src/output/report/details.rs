//! What the report says of a node beyond its name. The figures are the whole project's, however narrow the report.

use std::collections::BTreeSet;

use serde::Serialize;

use super::job::JobDetails;
use super::merging::{QueryDetails, RepoDetails};
use crate::analysis::Analysis;
use crate::analysis::cluster::demand::{Demand, Demands, demands};
use crate::analysis::graph::{Graph, NodeIndex, NodeKind};
use crate::analysis::merge::Merging;
use crate::project::model::objects::Object;
use crate::project::model::{JobKind, Preset, is_unset};
use crate::project::resolve::{Job, Project};
use crate::syntax::kube::quantity::Quantity;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub(super) enum Details {
    Job(JobDetails),
    Pool(Pool),
    Preset(PresetDetails),
    Build(Deletion),
    Repo(RepoDetails),
    Query(QueryDetails),
}

/// The names of what a preset adds.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct PresetDetails {
    #[serde(default, skip_serializing_if = "is_unset")]
    variables: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    volumes: Vec<String>,
    #[serde(default, skip_serializing_if = "is_unset")]
    tolerations: Vec<String>,
}

/// A queue or a cluster.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Pool {
    pub jobs: JobCounts,
    /// How many of a queue's jobs run at once. A negative number means no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<i64>,
    #[serde(flatten)]
    pub worst_case: Option<WorstCase>,
}

/// The most that a queue's or a cluster's pods can request at once.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct WorstCase {
    /// In cores.
    pub cpu: Load,
    /// In bytes.
    pub memory: Load,
    /// Jobs with no concurrency limit. Each is counted as one run, so the real demand can be higher.
    pub unlimited_jobs: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Load {
    pub demand: f64,
    /// What is available, if the cluster's manifests show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub available: Option<f64>,
    /// `nodes`, `quota`, or `nodes and quota`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limited_by: Option<&'static str>,
}

/// What happens to a Build's BuildRuns when it is deleted, by their ids.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Deletion {
    pub deleted_with_it: BTreeSet<String>,
    pub left_behind: BTreeSet<String>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct JobCounts {
    pub presubmits: usize,
    pub postsubmits: usize,
    pub periodics: usize,
}

/// What is worked out once for the details of all nodes.
pub(super) struct Describer<'a> {
    analysis: &'a Analysis<'a>,
    demands: Demands<'a>,
    merging: Merging<'a>,
    /// In the order of the project's jobs.
    job_nodes: Vec<NodeIndex>,
}

impl<'a> Describer<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        let project = analysis.project;
        let job_nodes = analysis.graph().nodes_of(NodeKind::Job).map(|(node, _)| node).collect();
        Self { analysis, demands: demands(project, analysis.pods()), merging: Merging::new(project), job_nodes }
    }

    fn repo(&self, full_name: &'a str) -> Option<RepoDetails> {
        let (project, graph) = (self.analysis.project, self.analysis.graph());
        // Neither Tide's queries nor branch protection apply to Gerrit, whose orgs are hosts.
        let (org, name) = full_name.split_once('/').filter(|(org, _)| !org.contains(['.', ':']))?;
        let id_of = |job: &Job| Some(graph.node(self.job_nodes[project.jobs.element_offset(job)?]).id());
        project.knows_config().then(|| RepoDetails::of(&self.merging.repo(org, name), &id_of))
    }

    /// A job that is `asked_for` by name is described in full.
    pub fn details(&self, index: NodeIndex, asked_for: bool) -> Option<Details> {
        let Self { analysis, demands, .. } = self;
        let (project, graph) = (analysis.project, analysis.graph());
        let node = graph.node(index);
        let name: &'a str = &node.name;
        let pool = |capacity: Option<&i64>, demand: Option<&Demand>| {
            let jobs = graph.dependents(index).filter_map(|link| graph.node(link.node).job);
            let jobs = jobs.map(|job| job.kind).collect();
            Details::Pool(Pool { jobs, capacity: capacity.copied(), worst_case: demand.map(WorstCase::of) })
        };
        match node.kind {
            NodeKind::Queue => {
                Some(pool(project.config.plank.job_queue_capacities.get(name), demands.queues.get(name)))
            }
            NodeKind::Cluster => Some(pool(None, demands.clusters.get(name))),
            NodeKind::Preset => graph.preset(index).map(|preset| Details::Preset(PresetDetails::of(preset))),
            NodeKind::Build => Some(Details::Build(Deletion::of(project, graph, index))),
            NodeKind::Repo => self.repo(name).map(Details::Repo),
            NodeKind::TideQuery => {
                let query = project.config.tide.queries.get(name.parse::<usize>().ok()? - 1)?;
                Some(Details::Query(QueryDetails::of(query)))
            }
            _ => node.job.map(|job| Details::Job(JobDetails::of(analysis, job, asked_for))),
        }
    }
}

impl WorstCase {
    fn of(demand: &Demand) -> Self {
        let amount = |quantity: Quantity| quantity.millis() as f64 / 1000.0;
        let [cpu, memory] = [&demand.cpu, &demand.memory].map(|load| Load {
            demand: amount(load.demand),
            available: load.available.map(|supply| amount(supply.amount)),
            limited_by: load.available.map(|supply| supply.limited_by),
        });
        Self { cpu, memory, unlimited_jobs: demand.unlimited_jobs }
    }
}

impl Deletion {
    fn of(project: &Project, graph: &Graph<'_>, build: NodeIndex) -> Self {
        let objects = &project.infrastructure.manifests;
        let copies = objects.builds.iter().filter(|copy| copy.full_name() == graph.node(build).name);
        let deleted: BTreeSet<_> =
            copies.flat_map(|copy| objects.runs_deleted_with(copy)).map(Object::full_name).collect();
        let runs = graph.dependents(build).map(|link| graph.node(link.node));
        let (going, staying): (Vec<_>, Vec<_>) = runs.partition(|run| deleted.contains(&*run.name));
        let [deleted_with_it, left_behind] = [going, staying].map(|runs| runs.iter().map(|run| run.id()).collect());
        Self { deleted_with_it, left_behind }
    }
}

impl PresetDetails {
    fn of(preset: &Preset) -> Self {
        Self {
            variables: preset.env.iter().map(|variable| variable.name.clone()).collect(),
            volumes: preset.volumes.iter().map(|volume| volume.name.clone()).collect(),
            tolerations: preset.tolerations.iter().map(|it| it.key.clone().unwrap_or_else(|| "*".into())).collect(),
        }
    }
}

impl JobCounts {
    pub fn total(&self) -> usize {
        self.presubmits + self.postsubmits + self.periodics
    }
}

impl FromIterator<JobKind> for JobCounts {
    fn from_iter<I: IntoIterator<Item = JobKind>>(kinds: I) -> Self {
        let mut counts = Self::default();
        for kind in kinds {
            match kind {
                JobKind::Presubmit => counts.presubmits += 1,
                JobKind::Postsubmit => counts.postsubmits += 1,
                JobKind::Periodic => counts.periodics += 1,
            }
        }
        counts
    }
}
