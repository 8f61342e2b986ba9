//! Which of the fixes that rules propose may be made, given where they would be made.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::finding::Finding;
use crate::base::fix::{Edit, Fix};
use crate::base::mark::says_generated;
use crate::base::paths::is_within;
use crate::base::source::Source;
use crate::project::load::InputFile;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

pub fn vet_fixes(project: &Project, findings: &mut [Finding]) {
    let mut files: FxHashMap<String, Option<Editable>> = FxHashMap::default();
    let inputs = LazyCell::new(|| project.files_by_name());
    for finding in findings.iter_mut().filter(|finding| !finding.fixes.is_empty()) {
        let source = Arc::clone(finding.span.source());
        let inputs = inputs.get(&*source.path).map_or(&[][..], Vec::as_slice);
        let file = files.entry(source.path.clone()).or_insert_with(|| Editable::of(project, &source, inputs));
        // An edit to a template leaves the files that were generated from it stale.
        let is_in_template = finding.generated.is_some();
        finding.fixes.retain_mut(|fix| {
            let Some(file) = file.as_ref().filter(|file| file.allows(fix)) else { return false };
            fix.is_certain &= !is_in_template && !fix.edits.iter().any(|edit| file.is_shared(edit));
            true
        });
    }
}

/// Where the file really is.
pub fn real_path(project: &Project, source: &Source) -> Option<PathBuf> {
    project.tree.real_path(&project.inputs.root.join(&source.path)).ok()
}

struct Editable {
    source: Arc<Source>,
    documents: Vec<Place>,
    /// The text that aliases stand for, each to the end of its last line.
    shared: Vec<Range<usize>>,
}

impl Editable {
    /// None for a file that is not the user's to edit, or whose lines must not be shown.
    fn of(project: &Project, source: &Arc<Source>, inputs: &[&InputFile]) -> Option<Self> {
        let is_foreign = project.foreign.contains_key(&source.path);
        if is_foreign || source.is_gzipped() || source.is_confidential() || says_generated(&source.text) {
            return None;
        }
        let path = real_path(project, source)?;
        let holds = |folder: &Path| is_within(&path, &project.tree.destination(folder));
        // In any other kind of string, a ConfigMap's YAML is escaped a second time.
        let is_literal = |file: &&InputFile| file.wrapper.as_ref().is_none_or(|it| it.value.is_literal_block());
        if !(holds(&project.inputs.root) || holds(&project.inputs.top)) || !inputs.iter().all(is_literal) {
            return None;
        }
        let documents = match inputs.is_empty() {
            true => yaml::parse_all(Arc::clone(source)).0,
            false => inputs.iter().map(|file| file.root.clone()).collect(),
        };
        let to_line_end = |text: Range<usize>| text.start..source.line_range(source.position(text.end).line).end;
        let shared = documents.iter().flat_map(Place::aliased_ranges).map(to_line_end).collect();
        Some(Self { source: Arc::clone(source), documents, shared })
    }

    fn allows(&self, fix: &Fix) -> bool {
        let changes_something = fix.edits.iter().any(|edit| edit.span.text() != edit.text);
        changes_something
            && fix.edits.iter().all(|edit| edit.span.path() == self.source.path && !self.repeats_key(edit))
    }

    fn repeats_key(&self, edit: &Edit) -> bool {
        self.documents.iter().filter_map(|root| root.way_to(&edit.span).last()).any(|(key, entry)| {
            let is_whole_key = key == Some(edit.span.text()) && entry.key_span().contains(&edit.span);
            is_whole_key && entry.holder().is_some_and(|map| map.entry(&edit.text).exists())
        })
    }

    /// What is right for one user of an anchor may be wrong for another.
    fn is_shared(&self, edit: &Edit) -> bool {
        let edited = edit.span.range();
        self.shared.iter().any(|text| edited.start <= text.end && text.start <= edited.end)
    }
}
