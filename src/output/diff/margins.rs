//! What Prow passes over, and a reviewer should not: fields that it does not know, and comments that silence a rule.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::fields::{NamedChange, side_by_side};
use crate::analysis::Analysis;
use crate::base::source::{Source, Span};
use crate::project::load::InputFile;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

const DIRECTIVE: &str = "plimsoll:";

/// The files of one version that the other does not have just so.
pub fn own_files<'a>(project: &'a Project, other: &Project) -> impl Iterator<Item = &'a InputFile> + use<'a> {
    let shared = FxHashSet::from_iter(other.files.iter().map(Arc::as_ptr));
    project.files.iter().filter(move |file| !shared.contains(&Arc::as_ptr(file))).map(Arc::as_ref)
}

/// A newer Prow may know them. Their values are left out, since a stray Secret consists of unknown fields.
pub fn unknown_fields(before: &Project, after: &Project) -> Vec<NamedChange> {
    let found = |project, other| {
        let mut values: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for file in own_files(project, other) {
            for field in &file.unknown_fields {
                let path = path_to(&file.root, &field.at.key_span()).unwrap_or_else(|| field.name.clone());
                values.entry(path).or_default().insert(field.at.to_json().to_string());
            }
        }
        values
    };
    differing(found(before, after), found(after, before))
}

pub fn silencing_comments(before: &Analysis<'_>, after: &Analysis<'_>) -> Vec<NamedChange> {
    let found = |analysis: &Analysis<'_>| {
        let project = analysis.project;
        let read = project.files.iter().chain(&project.manifest_files).filter_map(|file| file.source.as_ref());
        let all = read.chain(project.infrastructure.testgrid.files.values().flatten());
        let marked = all.chain(&analysis.generation().sources).filter(|source| source.text.contains(DIRECTIVE));
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for source in BTreeMap::from_iter(marked.map(|source| (&source.path, source))).into_values() {
            directives(source).into_iter().for_each(|directive| *counts.entry(directive).or_default() += 1);
        }
        counts
    };
    differing(found(before), found(after))
}

fn differing<T: PartialEq>(before: BTreeMap<String, T>, after: BTreeMap<String, T>) -> Vec<NamedChange> {
    side_by_side(before, after).filter_map(|(name, old, new)| NamedChange::between(name, old, new)).collect()
}

/// Each as `ignore[RULE] at PATH`, with the path of the line that it ends or is above.
fn directives(source: &Arc<Source>) -> Vec<String> {
    let (roots, mut waiting, mut found) = (yaml::parse_all(Arc::clone(source)).0, Vec::new(), Vec::new());
    for line in (1..).map(|number| source.line_range(number)).take_while(|line| line.start < source.text.len()) {
        let mut parts = source.text[line.clone()].split('#');
        let code = parts.next().unwrap_or("").trim_end();
        let directives = parts.filter_map(|comment| comment.trim_start().strip_prefix(DIRECTIVE)?.split_once(']'));
        waiting.extend(directives.map(|(directive, _reason)| directive.trim_start()));
        if !code.is_empty() && !waiting.is_empty() {
            let start = line.start + code.len() - code.trim_start_matches([' ', '-']).len();
            let path = roots.iter().find_map(|root| path_to(root, &Span::new(source, start..start)));
            let path = path.unwrap_or_else(|| source.path.clone());
            found.extend(waiting.drain(..).map(|directive| format!("{directive}] at {path}")));
        }
    }
    found
}

/// With list items by name, so that it stays the same when a job moves.
fn path_to(root: &Place, span: &Span) -> Option<String> {
    let steps = root.way_to(span).map(|(key, at)| match key {
        Some(key) => format!(".{key}"),
        None => format!("[{}]", at.get("name").text().filter(|_| !at.source().is_confidential()).unwrap_or("")),
    });
    Some(steps.collect::<String>().trim_start_matches('.').to_owned()).filter(|path| !path.is_empty())
}
