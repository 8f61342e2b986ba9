//! The values that Builds and BuildRuns give to a strategy's parameters.

use super::{Spec, known, runs_to_come, specs};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::{Object, Objects};
use crate::project::model::shipwright::{BuildRun, BuildSpec, ParamValue, Parameter, SingleValue, Strategy, Version};
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_BUILD_PARAMETER, &MISSING_BUILD_PARAMETER], checks: &[Check::Project(check)] };

static INVALID_BUILD_PARAMETER: Rule = Rule {
    name: "invalid-build-parameter",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A Build or a BuildRun sets a parameter that is reserved or that its strategy does not define, \
        gives a list for a string or the reverse, or has a value without exactly one complete source. Shipwright \
        does not register such a Build, and fails such a BuildRun. In v1alpha1, `dockerfile` and `builder` set \
        parameters too.",
};

static MISSING_BUILD_PARAMETER: Rule = Rule {
    name: "missing-build-parameter",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A strategy's parameter has no default, and neither a BuildRun nor its Build gives it a value, \
        so the run fails.",
};

type Strategies<'a> = [&'a Object<Strategy>];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for Spec { spec, version, namespace } in specs(objects) {
        let strategies = known(objects, objects.strategies_of(namespace, spec));
        spec.param_values.iter().for_each(|value| check_value(value, &strategies, out));
        for (name, at) in implied(spec, version) {
            check_defined(name, &at, &strategies, out);
        }
    }
    runs_to_come(objects).for_each(|run| check_run(objects, run, out));
}

/// The parameters that conversion makes of v1alpha1's own fields.
fn implied(spec: &BuildSpec, version: Version) -> impl Iterator<Item = (&'static str, Place)> {
    let fields = [("dockerfile", spec.at.get("dockerfile")), ("builder-image", spec.at.get("builder"))];
    fields.into_iter().filter(move |(_, at)| version == Version::Alpha && at.exists() && at.text() != Some(""))
}

fn definitions<'a>(strategies: &Strategies<'a>, name: &str) -> Vec<&'a Parameter> {
    strategies
        .iter()
        .filter_map(|strategy| strategy.parameters.iter().find(|parameter| parameter.name == name))
        .collect()
}

fn check_defined(name: &str, at: &Place, strategies: &Strategies, out: &mut Findings) {
    let Some(strategy) = strategies.first().filter(|_| definitions(strategies, name).is_empty()) else { return };
    let message = format!("the strategy `{}` has no parameter `{name}`, so the build fails", strategy.name());
    out.add(&INVALID_BUILD_PARAMETER, at, message)
        .label(strategy.name_at(), "the strategy")
        .help("remove it, or define it in the strategy")
        .suggest(name, strategy.parameters.iter().map(|parameter| parameter.name.as_str()));
}

fn check_value(value: &ParamValue, strategies: &Strategies, out: &mut Findings) {
    let (name, at) = (value.name.as_str(), value.at.get("name"));
    // That is an `invalid-build-object`.
    if !at.has_value() {
        return;
    }
    if name.starts_with("shp-") || ["BUILDER_IMAGE", "DOCKERFILE", "CONTEXT_DIR"].contains(&name) {
        out.add(
            &INVALID_BUILD_PARAMETER,
            at,
            format!("Shipwright reserves the parameter `{name}`, so the build fails"),
        )
        .help("remove it: Shipwright sets it from the Build's own fields");
        return;
    }
    check_defined(name, &at, strategies, out);
    let defined = definitions(strategies, name);
    let is_mistyped = |it: &&Parameter| if it.is_array() { value.single.sources() > 0 } else { value.values.is_some() };
    if let Some(parameter) = defined.first().filter(|_| defined.iter().all(is_mistyped)) {
        let (kind, field) = if parameter.is_array() { ("an array", "values") } else { ("a string", "value") };
        out.add(
            &INVALID_BUILD_PARAMETER,
            at,
            format!("the parameter `{name}` is {kind} but is not given as one, so the build fails"),
        )
        .label(&parameter.at, "defined here")
        .help(format!("set it under `{field}`"));
        return;
    }
    check_sources(name, &value.single, || value.at.clone(), out);
    for (index, item) in value.values.iter().flatten().enumerate() {
        let at = || value.at.get("values").item(index);
        check_sources(name, item, at, out);
        if item.sources() == 0 {
            out.add(&INVALID_BUILD_PARAMETER, at(), format!("an item of `{name}` has no value, so the build fails"))
                .help("set `value`, `configMapValue` or `secretValue`");
        }
    }
}

fn check_sources(name: &str, value: &SingleValue, at: impl Fn() -> Place, out: &mut Findings) {
    if value.sources() > 1 {
        out.add(&INVALID_BUILD_PARAMETER, at(), format!("a value of `{name}` has several sources, so the build fails"))
            .help("keep one of `value`, `configMapValue` and `secretValue`");
    } else if value.references().any(|reference| reference.name.is_empty() || reference.key.is_empty()) {
        out.add(
            &INVALID_BUILD_PARAMETER,
            at(),
            format!("a value of `{name}` has an incomplete reference, so the build fails"),
        )
        .help("give it both `name` and `key`");
    }
}

fn check_run(objects: &Objects, run: &Object<BuildRun>, out: &mut Findings) {
    let namespace = run.meta.namespace.as_str();
    let builds = objects.builds_of(run).map(|build| (&build.spec, build.version));
    let specs: Vec<_> = builds.chain(run.embedded.iter().map(|spec| (spec, run.version))).collect();
    let strategies = specs.iter().flat_map(|(spec, _)| objects.strategies_of(namespace, spec));
    let strategies = known(objects, strategies.filter(|_| objects.builds.whole).collect());
    if let Some(first) = run.param_values.first().filter(|_| run.embedded.is_some()) {
        out.add(
            &INVALID_BUILD_PARAMETER,
            &first.at,
            "a BuildRun that embeds its Build cannot have `paramValues` of its own, so it fails",
        )
        .help("move them into the embedded spec");
        return;
    }
    run.param_values.iter().for_each(|value| check_value(value, &strategies, out));

    let is_given = |name: &str| {
        let has_value = |value: &ParamValue| value.single.sources() > 0 || value.values.is_some();
        let mut values = run.param_values.iter().chain(specs.iter().flat_map(|(spec, _)| &spec.param_values));
        values.any(|value| value.name == name && has_value(value))
            || specs.iter().any(|(spec, version)| implied(spec, *version).any(|(implied, _)| implied == name))
    };
    let is_required = |it: &&Parameter| if it.is_array() { it.defaults.is_none() } else { it.default.is_none() };
    for parameter in strategies.iter().take(1).flat_map(|strategy| &strategy.parameters) {
        let (name, copies) = (&parameter.name, definitions(&strategies, &parameter.name));
        if copies.len() == strategies.len() && copies.iter().all(is_required) && !is_given(name) {
            out.add(
                &MISSING_BUILD_PARAMETER,
                run.name_at(),
                format!("nothing gives the parameter `{name}` a value, so this BuildRun fails"),
            )
            .label(&parameter.at, "it has no default")
            .help("set it under `paramValues`, here or in the Build");
        }
    }
}
