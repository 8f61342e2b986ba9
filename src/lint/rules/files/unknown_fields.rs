//! Keys that Prow drops because it has no such field, with where they were meant to go.

use super::{homes, retired};
use crate::base::finding::Severity;
use crate::base::fix::{Fix, Suggestion};
use crate::base::words::closest;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role};
use crate::project::model::shape::{self, Shape};
use crate::syntax::yaml::{Step, UnknownField};

pub static FAMILY: Family = Family { rules: &[&UNKNOWN_FIELD], checks: &[Check::File(check)] };

pub static UNKNOWN_FIELD: Rule = Rule {
    name: "unknown-field",
    level: Severity::Warning,
    prow: Prow::Warns("unknown-fields"),
    explanation: "A key is not a known field at its position, so Prow ignores it. It is usually misspelt or indented \
        wrongly. checkconfig looks at job files only with `unknown-fields-all`; `check` always does. Keep YAML anchors \
        under `prow_ignored`.",
};

fn check(cx: &Context<'_>, file: &InputFile, out: &mut Findings) {
    if file.role == Role::Settings {
        return;
    }
    for field in &file.unknown_fields {
        if retired::report_field(cx, file.role, field, stance(cx, file, field), out) {
            continue;
        }

        let is_top_level = field.parent.is_empty();
        let in_main_file =
            || is_top_level && shape(Role::Config).at(&[]).is_some_and(|root| root.field(&field.name).is_some());
        let help = match file.role {
            Role::Jobs if in_main_file() => Some("this belongs in Prow's `config.yaml`".to_owned()),
            Role::InRepo if in_main_file() => Some("this belongs in Prow's central configuration".to_owned()),
            role => advice(role, field),
        };
        let message = format!("Prow has no field `{}` here, and ignores it", field.name);
        let finding = out.add_as(&UNKNOWN_FIELD, stance(cx, file, field), field.at.key_span(), message);
        if is_top_level && help.is_none() && holds_anchors(field) {
            finding.help("put anchors under `prow_ignored`").severity(Severity::Note);
        } else {
            finding.fix(fixes(file.role, field));
            finding.help = help.or_else(|| finding.certain_fix().map(Fix::as_help));
            if holds_anyway(field) {
                finding.severity(Severity::Note);
            }
        }
    }
}

/// A field of another type of job, with the value that this type always has.
fn holds_anyway(field: &UnknownField) -> bool {
    let [Step::Key(section), .., Step::Item] = &field.parent[..] else { return false };
    let implied: &[&str] = match section.as_str() {
        "periodics" => &["skip_report", "optional", "always_run"],
        "postsubmits" => &["optional"],
        _ => &[],
    };
    let is_in_job = field.parent.iter().filter(|step| matches!(step, Step::Item)).count() == 1;
    is_in_job && implied.contains(&field.name.as_str()) && field.at.to_json() == true
}

fn stance(cx: &Context<'_>, file: &InputFile, field: &UnknownField) -> Prow {
    let strict = cx.options.warnings.has("unknown-fields-all");
    match file.role {
        _ if field.unchecked_by_prow => Prow::Passes,
        Role::Config | Role::Plugins | Role::Jobs if strict => Prow::Warns("unknown-fields-all"),
        Role::Config | Role::Plugins => Prow::Warns("unknown-fields"),
        Role::InRepo if strict => Prow::Refuses,
        _ => Prow::Passes,
    }
}

/// A top-level key that is only there to hold anchors is an idiom, not a mistake.
fn holds_anchors(field: &UnknownField) -> bool {
    let extent = field.at.extent();
    let file = &extent.source().text;
    let mut anchors = extent.text().split_whitespace().filter_map(|word| word.strip_prefix('&'));
    anchors.any(|name| !name.is_empty() && file[extent.range().end..].contains(&format!("*{name}")))
}

pub fn shape(role: Role) -> &'static Shape {
    match role {
        Role::Config => &shape::CONFIG_FILE,
        Role::SupplementalConfig => &shape::CONFIG,
        Role::Jobs => &shape::JOB_FILE,
        Role::InRepo => &shape::IN_REPO_FILE,
        Role::Plugins | Role::SupplementalPlugins => &shape::PLUGINS,
        Role::Settings | Role::Manifest => &shape::SETTINGS,
    }
}

/// The field of the same mapping that this key is a typo of.
pub fn meant(role: Role, field: &UnknownField) -> Option<&'static str> {
    closest(&field.name, shape(role).at(&field.parent)?.fields().map(|(known, _)| known))
}

pub fn advice(role: Role, field: &UnknownField) -> Option<String> {
    let shape = shape(role);
    let here = shape.at(&field.parent)?;
    let name = field.name.as_str();
    if name == "<<" {
        return Some("remove the quotes: only an unquoted `<<` merges".to_owned());
    }
    let misspelt = meant(role, field).map(|known| format!("did you mean `{known}`?"));
    let other_job_type = || in_other_job_type(shape, field);
    let below = homes::deeper(here, name);
    let deeper =
        |most| below.as_ref().filter(|it| it.0 <= most).map(|(_, path)| format!("this belongs under `{path}`"));
    other_job_type().or_else(|| deeper(1)).or(misspelt).or_else(|| above(shape, field)).or_else(|| deeper(usize::MAX))
}

/// A typo is certain only if the key as it is written has no home nearby, and the other way round.
pub fn fixes(role: Role, field: &UnknownField) -> Vec<Fix> {
    let shape = shape(role);
    let Some(here) = shape.at(&field.parent).filter(|_| in_other_job_type(shape, field).is_none()) else {
        return Vec::new();
    };
    let typo = Suggestion::new(&field.name, here.fields().map(|(known, _)| known));
    let (respellings, moves) =
        (typo.map_or(Vec::new(), |it| it.fixes(&field.at.key_span())), homes::moves(shape, field));
    let is_clear = respellings.is_empty() || moves.is_empty();
    respellings.into_iter().chain(moves).map(|fix| fix.certain_if(is_clear)).collect()
}

fn in_other_job_type(shape: &Shape, field: &UnknownField) -> Option<String> {
    let key = |name: &str| Step::Key(name.to_owned());
    let (Step::Key(section), Step::Item) = (field.parent.first()?, field.parent.last()?) else { return None };
    let job_depth = if section == "periodics" { 2 } else { 3 };
    if !["presubmits", "postsubmits", "periodics"].contains(&section.as_str()) || field.parent.len() != job_depth {
        return None;
    }
    let types = [
        ("presubmits", vec![key("presubmits"), key("org/repo"), Step::Item]),
        ("postsubmits", vec![key("postsubmits"), key("org/repo"), Step::Item]),
        ("periodics", vec![key("periodics"), Step::Item]),
    ];
    let has_field = |path: &[Step]| shape.at(path).is_some_and(|job| job.field(&field.name).is_some());
    let having: Vec<&str> = types.iter().filter(|(_, path)| has_field(path)).map(|(name, _)| *name).collect();
    (!having.is_empty()).then(|| format!("only {} have this field", having.join(" and ")))
}

fn above(shape: &Shape, field: &UnknownField) -> Option<String> {
    (0..field.parent.len()).rev().find_map(|depth| {
        shape.at(&field.parent[..depth])?.field(&field.name)?;
        let Step::Key(neighbour) = &field.parent[depth] else { return None };
        Some(format!("this belongs at an outer level, next to `{neighbour}`"))
    })
}
