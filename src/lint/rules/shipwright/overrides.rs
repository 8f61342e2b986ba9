//! What a Build or a BuildRun overrides and may not.

use super::settings::is_set;
use super::{Spec, known, runs_to_come, specs};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::Object;
use crate::project::model::shipwright::{Strategy, Version};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_BUILD_OVERRIDE], checks: &[Check::Project(check)] };

static INVALID_BUILD_OVERRIDE: Rule = Rule {
    name: "invalid-build-override",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A Build or a BuildRun overrides a volume or a step's resources that its strategy does not have, or a \
        volume that is not `overridable`. Or a BuildRun embeds its Build, and also has a trigger or sets `output`, \
        `env`, `timeout` or a scheduling field beside it. Shipwright fails such runs.",
};

const OVERRIDES: [&str; 8] =
    ["output", "env", "timeout", "nodeSelector", "tolerations", "schedulerName", "runtimeClassName", "stepResources"];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for Spec { spec, namespace, .. } in specs(objects) {
        let strategies = known(objects, objects.strategies_of(namespace, spec));
        check_against(&strategies, &spec.at.get("volumes"), &spec.at.path("strategy.stepResources"), out);
    }
    for run in runs_to_come(objects) {
        let own = run.at.get("spec");
        let specs = objects.builds_of(run).map(|build| &build.spec).chain(&run.embedded);
        let strategies = specs.flat_map(|spec| objects.strategies_of(&run.meta.namespace, spec));
        let strategies = known(objects, strategies.filter(|_| objects.builds.whole).collect());
        check_against(&strategies, &own.get("volumes"), &own.get("stepResources"), out);
        let Some(embedded) = &run.embedded else { continue };
        // v1alpha1 has only the first three.
        let fields = &OVERRIDES[..if run.version == Version::Alpha { 3 } else { OVERRIDES.len() }];
        for field in fields.iter().filter(|field| is_set(&own.get(field))) {
            let message = format!("a BuildRun that embeds its Build cannot have `{field}` of its own, so it fails");
            out.add(&INVALID_BUILD_OVERRIDE, own.get(field).key_span(), message).help("move it into the embedded spec");
        }
        let trigger = embedded.at.get("trigger");
        if is_set(&trigger) {
            let message = "an embedded Build cannot have a trigger, so this BuildRun fails";
            out.add(&INVALID_BUILD_OVERRIDE, trigger.key_span(), message).help("remove it, or write a separate Build");
        }
    }
}

/// The items of a list of the strategy, in all its copies.
fn parts(strategies: &[&Object<Strategy>], lists: &[&str]) -> Vec<Place> {
    let lists = strategies.iter().flat_map(|strategy| lists.iter().map(|list| strategy.at.get("spec").get(list)));
    lists.flat_map(|list| Vec::from_iter(list.items())).collect()
}

fn check_against(strategies: &[&Object<Strategy>], volumes: &Place, steps: &Place, out: &mut Findings) {
    let Some(strategy) = strategies.first() else { return };
    for (noun, overrides, lists) in [("volume", volumes, &["volumes"][..]), ("step", steps, &["steps", "buildSteps"])] {
        for at in overrides.items().map(|item| item.get("name")) {
            let Some(name) = at.as_str() else { continue };
            let parts = parts(strategies, lists);
            let mut defined = parts.iter().filter(|part| part.get("name").text() == Some(name));
            let Some(first) = defined.clone().next() else {
                let names: Vec<Place> = parts.iter().map(|part| part.get("name")).collect();
                let message = format!("the strategy `{}` has no {noun} `{name}`, so the build fails", strategy.name());
                out.add(&INVALID_BUILD_OVERRIDE, &at, message)
                    .label(strategy.name_at(), "the strategy")
                    .help("remove it, or define it in the strategy")
                    .suggest(name, names.iter().filter_map(Place::text));
                continue;
            };
            if noun == "volume" && !defined.any(|volume| volume.get("overridable").to_json() == true) {
                let message = format!("the volume `{name}` cannot be overridden, so the build fails");
                out.add(&INVALID_BUILD_OVERRIDE, &at, message)
                    .label(first, "defined here")
                    .help("remove it, or set `overridable: true` in the strategy");
            }
        }
    }
}
