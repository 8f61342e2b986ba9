//! The most CPU and memory that the jobs of a queue or a cluster can request at once, beside what there is.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::size::{Side, Size};
use super::{Placed, likely_destination};
use crate::analysis::pod::Pods;
use crate::base::sorting::{CollectMap, Sort};
use crate::project::model::JobKind;
use crate::project::model::objects::Objects;
use crate::project::resolve::{Job, Project};
use crate::syntax::kube::quantity::Quantity;

pub const RESOURCES: [&str; 2] = ["cpu", "memory"];

pub struct Demands<'a> {
    pub queues: BTreeMap<&'a str, Demand>,
    pub clusters: BTreeMap<&'a str, Demand>,
}

pub struct Demand {
    pub cpu: Load,
    pub memory: Load,
    /// Jobs of which any number of runs can be going at once. Each counts as one run, so with any there is no ceiling.
    pub unlimited_jobs: usize,
}

pub struct Load {
    /// The sum over the largest runs that plank's limits let go on at once.
    pub demand: Quantity,
    /// For a queue, that of all the clusters that its jobs use.
    pub available: Option<Supply>,
}

#[derive(Clone, Copy)]
pub struct Supply {
    pub amount: Quantity,
    /// `nodes`, `quota`, or both.
    pub limited_by: &'static str,
}

/// What one run of a job requests, and in which cluster.
pub struct Requests<'a> {
    pub job: &'a Job,
    pub cluster: &'a str,
    /// Of each of the `RESOURCES`.
    pub amounts: [Quantity; 2],
}

pub fn demands<'a>(project: &'a Project, pods: &Pods<'a>) -> Demands<'a> {
    let all: Vec<_> = project.jobs.iter().filter_map(|job| Requests::of(project, pods, job)).collect();
    let mut queues: BTreeMap<&str, Vec<&Requests>> = BTreeMap::new();
    let mut clusters: BTreeMap<&str, Vec<&Requests>> = BTreeMap::new();
    queues.extend(project.config.plank.job_queue_capacities.keys().map(|queue| (queue.as_str(), Vec::new())));
    clusters.extend(project.infrastructure.clusters.keys().map(|alias| (alias.as_str(), Vec::new())));
    for requests in &all {
        clusters.entry(requests.cluster).or_default().push(requests);
        if let Some(queue) = queues.get_mut(requests.job.job_queue_name.as_str()) {
            queue.push(requests);
        }
    }
    let of_queue = |jobs: &[&Requests]| demand(project, jobs, &jobs.iter().map(|it| it.cluster).collect());
    Demands {
        queues: queues.into_iter().map(|(name, jobs)| (name, of_queue(&jobs))).collect_map(),
        clusters: clusters
            .into_iter()
            .map(|(alias, jobs)| (alias, demand(project, &jobs, &[alias].into())))
            .collect_map(),
    }
}

impl<'a> Requests<'a> {
    /// Nothing for a job that plank does not run.
    pub fn of(project: &'a Project, pods: &Pods<'a>, job: &'a Job) -> Option<Self> {
        let totals = |size: Size| RESOURCES.map(|resource| size.total(Side::Request, resource));
        let (pod, alias) = (pods.of(job)?, likely_destination(project, job));
        let amounts = match project.infrastructure.clusters.get(alias) {
            Some(cluster) => totals(Size::in_cluster(&Placed { alias, objects: &cluster.objects, pod })),
            None => totals(Size::of_pod(&pod)),
        };
        Some(Self { job, cluster: alias, amounts })
    }
}

fn demand(project: &Project, jobs: &[&Requests], clusters: &BTreeSet<&str>) -> Demand {
    let [cpu, memory] = [0, 1].map(|index| Load {
        demand: worst_case(project, jobs.iter().map(|it| (it.job, it.amounts[index])).collect()),
        available: joint_supply(project, clusters, RESOURCES[index]),
    });
    let plank = &project.config.plank;
    let is_unlimited = |job: &Job| own_limit(job).or(queue_limit(project, job)).or(plank.concurrency_limit()).is_none();
    Demand { cpu, memory, unlimited_jobs: jobs.iter().filter(|it| is_unlimited(it.job)).count() }
}

/// The limits nest (job, queue, plank), so taking the largest runs first gives the largest sum.
fn worst_case(project: &Project, mut jobs: Vec<(&Job, Quantity)>) -> Quantity {
    jobs.sort_on(|(_, amount)| std::cmp::Reverse(*amount));
    let mut in_all = 0_i64;
    let (mut by_name, mut by_queue) = (FxHashMap::<&str, i64>::default(), FxHashMap::<&str, i64>::default());
    let mut sum = Quantity::default();
    for (job, amount) in jobs {
        let (of_name, of_queue) =
            (by_name.entry(&job.name).or_default(), by_queue.entry(&job.job_queue_name).or_default());
        let counts = [of_name, of_queue, &mut in_all];
        let limits = [own_limit(job), queue_limit(project, job), project.config.plank.concurrency_limit()];
        let room = limits.iter().zip(&counts).filter_map(|(limit, count)| Some(((*limit)? - **count).max(0)));
        let runs = room.min().unwrap_or(1);
        for count in counts {
            *count = count.saturating_add(runs);
        }
        sum = sum + amount * runs;
    }
    sum
}

/// Horologium starts a periodic only once its last run has ended.
fn own_limit(job: &Job) -> Option<i64> {
    if job.kind == JobKind::Periodic { Some(1) } else { Some(job.max_concurrency).filter(|limit| *limit > 0) }
}

fn queue_limit(project: &Project, job: &Job) -> Option<i64> {
    project.config.plank.job_queue_capacities.get(&job.job_queue_name).copied().filter(|capacity| *capacity >= 0)
}

pub fn joint_supply(project: &Project, clusters: &BTreeSet<&str>, resource: &str) -> Option<Supply> {
    let of_cluster = |alias: &&str| {
        supply(&project.infrastructure.clusters.get(*alias)?.objects, project.config.pod_namespace(), resource)
    };
    clusters.iter().map(of_cluster).collect::<Option<Vec<_>>>()?.into_iter().reduce(|a, b| Supply {
        amount: a.amount + b.amount,
        limited_by: if a.limited_by == b.limited_by { a.limited_by } else { "nodes and quota" },
    })
}

fn supply(objects: &Objects, namespace: &str, resource: &str) -> Option<Supply> {
    let nodes: Option<Quantity> = objects.nodes.iter().map(|node| node.allocatable.get(resource).copied()).sum();
    let nodes = nodes.filter(|_| objects.nodes.is_complete()).map(|amount| Supply { amount, limited_by: "nodes" });
    let keys = [resource.to_owned(), format!("requests.{resource}")];
    let quotas = objects.quotas.iter().filter(|quota| quota.is_in(namespace) && quota.scopes.is_empty());
    let quotas = quotas.flat_map(|quota| keys.iter().filter_map(|key| quota.hard.get(key)));
    nodes
        .into_iter()
        .chain(quotas.map(|amount| Supply { amount: *amount, limited_by: "quota" }))
        .min_by_key(|it| it.amount)
}
