//! Shipwright's Builds, BuildRuns and strategies among the manifests.

pub mod annotations;
pub mod overrides;
pub mod owners;
pub mod parameters;
pub mod references;
pub mod retention;
pub mod schema;
pub mod settings;
mod shapes;

use crate::project::model::objects::{Object, Objects};
use crate::project::model::shipwright::{BuildRun, BuildSpec, Strategy, Version};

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

/// A copy of a strategy that could not be read may define anything.
fn known<'a>(objects: &Objects, strategies: Vec<&'a Object<Strategy>>) -> Vec<&'a Object<Strategy>> {
    if objects.strategies.whole && objects.cluster_strategies.whole { strategies } else { Vec::new() }
}

/// An exported run that has started needs its Build and its strategy no longer.
fn runs_to_come(objects: &Objects) -> impl Iterator<Item = &Object<BuildRun>> {
    objects.build_runs.iter().filter(|run| run.at.get("status").entries().next().is_none())
}
