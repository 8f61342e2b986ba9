//! Jobs and presets, as the outline of a file and for a search by name.

use std::collections::BTreeSet;

use serde::Serialize;

use super::blanking::blanked;
use super::checked::Checked;
use super::protocol::Location;
use super::spot::OpenFile;
use crate::base::source::{Source, Span};
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    location: Location,
    name: String,
    kind: u8,
    container_name: String,
}

const FUNCTION: u8 = 12;
const CONSTANT: u8 = 14;

/// A symbol before it has an address.
struct Found {
    extent: Span,
    name: String,
    kind: u8,
    container: String,
}

impl Found {
    fn job(at: &Place, name: &str, container: String) -> Self {
        // VS Code refuses the whole list for one empty name.
        let name = if name.trim().is_empty() { "(no name)" } else { name }.to_owned();
        Self { extent: at.extent(), name, kind: FUNCTION, container: container.trim_end().to_owned() }
    }

    fn at(self, location: Location) -> Symbol {
        Symbol { location, name: self.name, kind: self.kind, container_name: self.container }
    }
}

pub fn in_file(file: OpenFile<'_>) -> BTreeSet<Symbol> {
    let mut found = Vec::from_iter(defined(file.project()).filter(|it| it.extent.path() == file.name));
    if file.instance.is_template(file.name) {
        let text = file.document.loaded_text();
        let source = Source::new(file.name, blanked(text).as_deref().unwrap_or(text));
        found.extend(in_template(&yaml::parse(source).root.unwrap_or_default()));
    }
    BTreeSet::from_iter(found.into_iter().filter_map(|it| file.location(&it.extent).map(|location| it.at(location))))
}

/// Those whose names have the letters of the query, in their order.
pub fn matching(query: &str, checked: &Checked) -> BTreeSet<Symbol> {
    let query = query.to_lowercase();
    let matches = |found: &Found| {
        let mut letters = found.name.chars().flat_map(char::to_lowercase);
        query.chars().filter(|wanted| *wanted != ' ').all(|wanted| letters.any(|letter| letter == wanted))
    };
    BTreeSet::from_iter(checked.instances.iter().flat_map(|instance| {
        let found = defined(instance.readable()).filter(matches);
        found.filter_map(|it| instance.location(&it.extent, &checked.workspace).map(|location| it.at(location)))
    }))
}

fn defined(project: &Project) -> impl Iterator<Item = Found> {
    let jobs =
        project.all_jobs().map(|job| Found::job(&job.at, &job.name, format!("{} {}", job.kind.as_str(), job.repo)));
    let presets = project.presets.iter().map(|preset| Found {
        extent: preset.at.extent(),
        name: preset.name(),
        kind: CONSTANT,
        container: "preset".to_owned(),
    });
    jobs.chain(presets)
}

/// Under the names that they are written with, expressions and all.
fn in_template(root: &Place) -> Vec<Found> {
    let mut found = Vec::new();
    for section in ["jobs", "periodics", "presubmits", "postsubmits"] {
        let at = root.entry(section);
        for (repo, list) in at.entries().chain([("", at.clone())]) {
            let job = |at: Place| Found::job(&at, at.get("name").text().unwrap_or(""), format!("{section} {repo}"));
            found.extend(list.items().map(job));
        }
    }
    found
}
