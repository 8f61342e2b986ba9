//! Builds and strategies that are named and not there.

use super::{Spec, runs_to_come, specs};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Object, Objects};
use crate::project::model::shipwright::BuildRun;

pub static FAMILY: Family =
    Family { rules: &[&MISSING_BUILD, &MISSING_BUILD_STRATEGY], checks: &[Check::Project(check)] };

static MISSING_BUILD: Rule = Rule {
    name: "missing-build",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A BuildRun names a Build that is not in its namespace, or has both or neither of a Build name and an \
        embedded spec. Shipwright does not retry, so the run fails permanently. An exported run that has a status may \
        outlive its Build.",
};

static MISSING_BUILD_STRATEGY: Rule = Rule {
    name: "missing-build-strategy",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A Build names a strategy that does not exist, so Shipwright does not register it and its \
        BuildRuns fail. Without `kind`, the strategy is a BuildStrategy in the Build's namespace, never a \
        ClusterBuildStrategy.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    runs_to_come(objects).for_each(|run| check_build(objects, run, out));
    specs(objects).for_each(|spec| check_strategy(objects, &spec, out));
}

fn check_build(objects: &Objects, run: &Object<BuildRun>, out: &mut Findings) {
    let (at, namespace) = (&run.build_name_at, &run.meta.namespace);
    match (&run.build_name, &run.embedded) {
        (None, None) if objects.build_runs.copies(run).all(|it| it.build_name.is_none() && it.embedded.is_none()) => {
            out.add(&MISSING_BUILD, at, "this BuildRun neither names nor embeds a Build, so it fails")
                .help("name it in `spec.build.name` (v1beta1) or `spec.buildRef.name` (v1alpha1)");
        }
        (Some(_), Some(embedded)) => {
            out.add(&MISSING_BUILD, at, "this BuildRun both names and embeds a Build, so it fails")
                .label(&embedded.at, "the embedded one")
                .help("keep one of the two");
        }
        (Some(name), None) if objects.builds.lacks(namespace, name) => {
            let finding = out.add(
                &MISSING_BUILD,
                at,
                format!("there is no Build `{name}` in this BuildRun's namespace, so it fails"),
            );
            finding
                .help("correct the name, or add the Build to the manifests")
                .suggest(name, objects.builds.names_in(namespace));
            if let Some(elsewhere) = objects.builds.named(name).next() {
                finding.label(elsewhere.at.path("metadata.namespace"), "one with that name is in this namespace");
            }
        }
        _ => {}
    }
}

fn check_strategy(objects: &Objects, Spec { spec, namespace, .. }: &Spec, out: &mut Findings) {
    const EFFECT: &str = "so Shipwright does not register this Build";
    let (at, name) = (spec.at.get("strategy"), &spec.strategy.name);
    let (kind, listed, other_kind, others) = match spec.strategy.kind.as_deref() {
        None | Some("BuildStrategy") => {
            ("BuildStrategy", &objects.strategies, "ClusterBuildStrategy", &objects.cluster_strategies)
        }
        Some("ClusterBuildStrategy") => {
            ("ClusterBuildStrategy", &objects.cluster_strategies, "BuildStrategy", &objects.strategies)
        }
        Some(kind) => {
            out.add(&MISSING_BUILD_STRATEGY, at.get("kind"), format!("`{kind}` is not a strategy kind, {EFFECT}"))
                .help("write `BuildStrategy` or `ClusterBuildStrategy`");
            return;
        }
    };
    // Without a name, this may be a patch of a Build that is written elsewhere.
    if name.is_empty() || !listed.is_complete() || !objects.strategies_of(namespace, spec).is_empty() {
        return;
    }
    let finding = out.add(&MISSING_BUILD_STRATEGY, at.get("name"), format!("there is no {kind} `{name}`, {EFFECT}"));
    finding.help("correct the name, or add the strategy to the manifests").suggest(name, listed.names_in(namespace));
    if let Some(other) = others.find(namespace, name).next() {
        finding.label(other.name_at(), format!("this is a {other_kind}")).help(format!("set `kind: {other_kind}`"));
    } else if let Some(elsewhere) = listed.named(name).next() {
        finding.label(elsewhere.at.path("metadata.namespace"), "one with that name is in this other namespace");
    }
}
