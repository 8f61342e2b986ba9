//! Changes beyond jobs: queue limits, what a Build takes with it, and the size of ConfigMaps.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::fields::side_by_side;
use crate::analysis::delivery::{self, ConfigMap, MAX_CONFIG_MAP_BYTES, NEARLY_FULL_BYTES};
use crate::base::sorting::CollectMap;
use crate::project::resolve::Project;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LimitChange {
    /// `queue/NAME`, or `plank` for the limit on all jobs.
    pub name: String,
    /// Null if there was no such queue, and -1 for no limit.
    pub before: Option<i64>,
    pub after: Option<i64>,
}

pub fn queues(before: &Project, after: &Project) -> Vec<LimitChange> {
    let limits = |project: &Project| -> BTreeMap<String, i64> {
        let plank = &project.config.plank;
        let queues =
            plank.job_queue_capacities.iter().map(|(name, capacity)| (format!("queue/{name}"), (*capacity).max(-1)));
        queues.chain([("plank".to_owned(), plank.concurrency_limit().unwrap_or(-1))]).collect_map()
    };
    let changed = side_by_side(limits(before), limits(after)).filter(|(_, before, after)| before != after);
    changed.map(|(name, before, after)| LimitChange { name, before, after }).collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DeletionChange {
    /// A Shipwright Build.
    pub build: String,
    /// Whether deleting it deletes the BuildRuns that name it. Null if there is no such Build.
    pub deletes_runs_before: Option<bool>,
    pub deletes_runs_after: Option<bool>,
    pub runs_now_deleted: Vec<String>,
    pub runs_no_longer_deleted: Vec<String>,
}

pub fn deletions(before: &Project, after: &Project) -> Vec<DeletionChange> {
    let builds = |project: &Project| -> BTreeMap<String, (bool, BTreeSet<String>)> {
        let infrastructure = &project.infrastructure;
        let clusters = infrastructure.clusters.iter().map(|(alias, cluster)| (alias.as_str(), &cluster.objects));
        let each = clusters.chain([("", &infrastructure.manifests)]).flat_map(|(cluster, objects)| {
            objects.builds.iter().map(move |build| {
                let steps = [cluster, &build.meta.namespace, &build.meta.name];
                let name = steps.into_iter().filter(|step| !step.is_empty()).collect::<Vec<_>>().join("/");
                let runs = objects.runs_deleted_with(build).map(|run| run.meta.name.clone()).collect();
                (name, (build.deletes_its_runs(), runs))
            })
        });
        each.collect_map()
    };
    let changes = side_by_side(builds(before), builds(after)).filter_map(|(build, before, after)| {
        let [deletes_runs_before, deletes_runs_after] =
            [&before, &after].map(|side| side.as_ref().map(|(deletes, _)| *deletes));
        let (old, new) = (before.unwrap_or_default(), after.unwrap_or_default());
        (old != new).then(|| DeletionChange {
            build,
            deletes_runs_before,
            deletes_runs_after,
            runs_now_deleted: new.1.difference(&old.1).cloned().collect(),
            runs_no_longer_deleted: old.1.difference(&new.1).cloned().collect(),
        })
    });
    changes.collect()
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SizeChange {
    /// `CLUSTER/NAMESPACE/NAME`
    pub name: String,
    /// In bytes. Null if there was no such ConfigMap.
    pub before: Option<u64>,
    pub after: Option<u64>,
}

impl SizeChange {
    /// Whether it is worth telling even if nothing else changed.
    pub fn matters(&self) -> bool {
        let Some((before, after)) = self.before.zip(self.after) else { return true };
        before.abs_diff(after) >= MAX_CONFIG_MAP_BYTES / 100 || after > before.max(NEARLY_FULL_BYTES)
    }
}

pub fn sizes<'a>(before: &'a delivery::Plan, after: &'a delivery::Plan) -> Vec<SizeChange> {
    let maps = |plan: &'a delivery::Plan| -> BTreeMap<String, &ConfigMap> {
        plan.maps.iter().map(|map| (format!("{}/{}/{}", map.cluster, map.namespace, map.name), map)).collect_map()
    };
    let changes = side_by_side(maps(before), maps(after)).filter_map(|(name, old, new)| {
        let (before, after) = match (old, new) {
            (Some(old), Some(new)) => old.sizes_if_different(new).map(|(old, new)| (Some(old), Some(new)))?,
            (old, new) => (old.map(|map| map.size()), new.map(|map| map.size())),
        };
        (before != after).then_some(SizeChange { name, before, after })
    });
    changes.collect()
}
