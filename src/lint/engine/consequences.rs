//! One mistake gives one finding, also where rules of different families each see a side of it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::levels::Levels;
use crate::base::finding::{Finding, Severity};
use crate::base::fix::Fix;
use crate::base::source::Span;
use crate::lint::rules::files::reading::INVALID_VALUE;
use crate::lint::rules::files::unknown_fields::{self, UNKNOWN_FIELD};
use crate::lint::rules::merging::keys::{MALFORMED_REPO_NAME, PATTERN_AS_NAME};
use crate::lint::rules::merging::repo_names::REPO_NAME_CASE;
use crate::lint::rules::plugins::companions::MISSING_TRIGGER_PLUGIN;
use crate::lint::rules::project::settings::INVALID_PROJECT_SETTING;
use crate::project::resolve::Project;
use crate::syntax::yaml::{Place, UnknownField};

/// A finding whose level the project sets may be off, and so replaces no other.
pub fn remove(project: &Project, levels: &Levels<'_>, found: &mut Vec<Finding>) {
    // A value that could not be decoded was taken as empty; what a rule says of that empty value is noise.
    remove_beside(levels, found, &[INVALID_VALUE.name], |rule| rule != INVALID_VALUE.name);
    remove_beside(levels, found, &[MALFORMED_REPO_NAME.name, PATTERN_AS_NAME.name, REPO_NAME_CASE.name], |rule| {
        rule == MISSING_TRIGGER_PLUGIN.name
    });
    join_misspelt_keys(project, levels, found);
}

/// Removes the findings that follow from one of `causes` at the very same place.
fn remove_beside(levels: &Levels<'_>, found: &mut Vec<Finding>, causes: &[&str], follows: impl Fn(&str) -> bool) {
    let causes = found.iter().filter(|finding| causes.contains(&finding.rule) && levels.of(finding).is_none());
    let places: FxHashSet<Span> = causes.map(|finding| finding.span.clone()).collect();
    found.retain(|finding| !(follows(finding.rule) && places.contains(&finding.span)));
}

/// `intervall` is an unknown field, and its periodic has no schedule. The error moves to the key, and covers both.
fn join_misspelt_keys(project: &Project, levels: &Levels<'_>, found: &mut Vec<Finding>) {
    let mut errors: FxHashMap<Span, Vec<usize>> = FxHashMap::default();
    for (index, finding) in found.iter().enumerate() {
        if finding.severity == Severity::Error && levels.of(finding).is_none() {
            errors.entry(finding.span.clone()).or_default().push(index);
        }
    }
    if errors.is_empty() {
        return;
    }
    let mut joined = FxHashSet::default();
    for (file, field) in project.files.iter().flat_map(|file| file.unknown_fields.iter().map(move |it| (file, it))) {
        let (holder, key) = (holder(&file.root, field), field.at.key_span());
        // What a mapping lacks is reported at its start or at its name.
        let places = FxHashSet::from_iter([holder.span(), holder.get("name").span()]);
        for &index in places.iter().filter_map(|place| errors.get(place)).flatten() {
            let error = &mut found[index];
            let meant = unknown_fields::meant(file.role, field).filter(|meant| !holder.get(meant).exists());
            let Some(meant) = meant.filter(|meant| error.lacking_fields.iter().any(|it| it == meant)) else { continue };
            let lacking = error.move_to(key.clone());
            if lacking != key {
                error.label(lacking, format!("`{meant}` is missing here"));
            }
            error.help(format!("`{}` is not a field: did you mean `{meant}`?", field.name));
            // The missing field confirms the guess.
            error.fixes = Vec::from_iter(Fix::replacing(&key, &field.name, meant));
            joined.insert(key.clone());
        }
    }
    found.retain(|finding| !(is_about_key(finding) && joined.contains(&finding.span)));
}

fn is_about_key(finding: &Finding) -> bool {
    [UNKNOWN_FIELD.name, INVALID_PROJECT_SETTING.name].contains(&finding.rule)
}

/// The mapping in which a field is written.
fn holder(root: &Place, field: &UnknownField) -> Place {
    let key = field.at.key_span();
    let way = root.way_to(&key).map(|(_, at)| at);
    way.take_while(|at| !at.is_same_node(&field.at)).last().unwrap_or_else(|| root.clone())
}
