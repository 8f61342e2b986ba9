//! Shipwright's Builds, BuildRuns and strategies among the manifests.

pub mod annotations;
pub mod owners;
pub mod parameters;
pub mod references;
pub mod retention;

use crate::project::model::objects::{Object, Objects};
use crate::project::model::shipwright::{BuildRun, BuildSpec, Version};

/// The spec of a Build, or the one that a BuildRun embeds.
struct Spec<'a> {
    spec: &'a BuildSpec,
    version: Version,
    namespace: &'a str,
}

fn specs(objects: &Objects) -> impl Iterator<Item = Spec<'_>> {
    let builds =
        objects.builds.iter().map(|it| Spec { spec: &it.spec, version: it.version, namespace: &it.meta.namespace });
    let embedded = runs_to_come(objects).filter_map(|run| {
        Some(Spec { spec: run.embedded.as_ref()?, version: run.version, namespace: &run.meta.namespace })
    });
    builds.chain(embedded)
}

/// An exported run that has started needs its Build and its strategy no longer.
fn runs_to_come(objects: &Objects) -> impl Iterator<Item = &Object<BuildRun>> {
    objects.build_runs.iter().filter(|run| run.at.get("status").entries().next().is_none())
}
