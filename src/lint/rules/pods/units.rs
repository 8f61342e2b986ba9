//! Quantities that are valid, but off by a factor of a million or more.

use super::containers;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::quantity::Quantity;
use crate::syntax::kube::spec::ResourceRequirements;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&WRONG_UNIT], checks: &[Check::PodShape(check)] };

static WRONG_UNIT: Rule = Rule {
    name: "wrong-unit",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An amount of memory, storage or CPU has a unit that cannot be intended. `512m` of memory is about \
        half a byte, a bare `4` is four bytes, and `500M` of CPU is 500 million cores. A large amount in `m`, which is \
        how generators write 1.2Gi, is not reported.",
};

/// No container starts in less, and no node has more cores.
const FEWEST_BYTES: f64 = 100_000.0;
const MOST_CORES: f64 = 100_000.0;
const FEWEST_MEBIBYTES: f64 = 32.0;

fn check(_: &Context<'_>, job: &Job, out: &mut Findings) {
    for (list, index, container) in containers(job) {
        let at = |path: &str| job.at.get("spec").get(list).item(index).get("resources").path(path);
        requirements(container.resources.as_ref(), at, out);
    }
    let Some(decoration) = &job.decoration else { return };
    let at = |path: &str| job.decoration_at(path).unwrap_or_else(|| job.name_at());
    if let Some(request) = &decoration.default_memory_request {
        amount("memory", &request.0, || at("default_memory_request"), out);
    }
    let Some(all) = &decoration.resources else { return };
    for (name, resources) in [
        ("clonerefs", &all.clonerefs),
        ("initupload", &all.initupload),
        ("place_entrypoint", &all.place_entrypoint),
        ("sidecar", &all.sidecar),
    ] {
        requirements(resources.as_ref(), |path| at(&format!("resources.{name}.{path}")), out);
    }
}

fn requirements(resources: Option<&ResourceRequirements>, at: impl Fn(&str) -> Place, out: &mut Findings) {
    let Some(resources) = resources else { return };
    for (side, amounts) in [("requests", &resources.requests), ("limits", &resources.limits)] {
        for (resource, quantity) in amounts.iter().flatten() {
            amount(resource, &quantity.0, || at(&format!("{side}.{resource}")), out);
        }
    }
}

fn amount(resource: &str, text: &str, at: impl Fn() -> Place, out: &mut Findings) {
    let is_within = |range: std::ops::Range<f64>| Quantity::parse(text).is_ok_and(|it| range.contains(&it.as_f64()));
    let is_wrong = match resource {
        "cpu" => text.ends_with(['i', 'M', 'G']) && is_within(MOST_CORES..f64::INFINITY),
        "memory" | "ephemeral-storage" => {
            !text.ends_with(['i', 'M', 'G']) && is_within(f64::MIN_POSITIVE..FEWEST_BYTES)
        }
        _ => false,
    };
    if !is_wrong {
        return;
    }
    let at = at();
    let written = at.text().unwrap_or(text);
    let number = written.trim_end_matches(char::is_alphabetic);
    let (meaning, help, units) = match resource {
        "cpu" => {
            let units: &[&str] = if written.contains('M') { &["m"] } else { &["", "m"] };
            ("is more cores than any node has", format!("write cores, or millicores as in `{number}m`"), units)
        }
        _ if written.ends_with('m') => {
            ("is in thousandths of a byte", format!("write `{number}Mi` for mebibytes"), &["Mi"][..])
        }
        _ => ("is too few bytes to run anything", format!("write `{number}Mi` or `{number}Gi`"), &["Mi", "Gi"][..]),
    };
    let meant = Vec::from_iter(units.iter().map(|unit| format!("{number}{unit}")));
    // With `4m`, the number is wrong too.
    let is_plausible = resource == "cpu" || number.parse().is_ok_and(|count: f64| count >= FEWEST_MEBIBYTES);
    let fixes = at.rewritten_as_one_of(&meant).into_iter().map(|fix| fix.certain_if(is_plausible));
    out.add(&WRONG_UNIT, &at, format!("`{resource}: {written}` {meaning}")).help(help).fix(fixes);
}
