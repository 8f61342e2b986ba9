//! The result of checking all of a workspace's projects at one moment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::diagnostics::{Diagnostic, moved};
use super::instance::Instance;
use super::workspace::{Document, Workspace};
use super::{BUG, Finder};
use crate::base::files::Files;
use crate::base::sorting::Sort;

const UNREAD: &str =
    "this file is not checked, because no project reads it\nhelp: `plimsoll inputs` shows what is read";

#[derive(Default)]
pub struct Checked {
    /// As it was then.
    pub workspace: Workspace,
    pub instances: Vec<Instance>,
    /// By address. Only open documents have their notes.
    pub diagnostics: BTreeMap<String, Vec<Diagnostic>>,
    /// For each open document, those that only a check of the whole project finds.
    beyond_the_file: BTreeMap<String, Vec<Diagnostic>>,
    /// What the user must be told, since no diagnostic can say it.
    pub problems: BTreeSet<String>,
}

impl Checked {
    pub fn new(workspace: Workspace, disk: Arc<dyn Files>, finder: &Finder, earlier: &Self) -> Self {
        let (tree, mut starts) = (workspace.over(disk), Vec::new());
        for start in workspace.folders_to_check(&*tree).iter().flat_map(|folder| finder(&*tree, folder)) {
            starts.extend((!starts.contains(&start)).then_some(start));
        }
        let instances = starts.iter().map(|start| {
            let earlier = earlier.instances.iter().find(|it| it.project.inputs.root == start.root());
            Instance::check(&tree, start, &workspace, earlier)
        });
        let mut checked = Self { instances: instances.collect(), workspace, ..Self::default() };
        checked.add_findings();
        checked.add_documents();
        checked
    }

    pub fn failed(workspace: Workspace) -> Self {
        Self { workspace, problems: [format!("nothing was checked: {BUG}")].into(), ..Self::default() }
    }

    fn add_findings(&mut self) {
        for instance in &self.instances {
            self.problems.extend(instance.failure.clone());
            for finding in &instance.findings {
                match Diagnostic::of(finding, instance, &self.workspace) {
                    Some((uri, it)) if it.is_note() && !self.workspace.documents.contains_key(&uri) => {}
                    Some((uri, it)) => self.diagnostics.entry(uri).or_default().push(it),
                    None => _ = self.problems.insert(finding.message.clone()),
                }
            }
        }
        self.diagnostics.values_mut().for_each(settle);
    }

    fn add_documents(&mut self) {
        for (uri, document) in &self.workspace.documents {
            let is_unread = self.reader(document).is_none() && document.looks_like_prows();
            let all = self.diagnostics.entry(uri.clone()).or_default();
            all.extend(is_unread.then(|| Diagnostic::remark(UNREAD.to_owned())));
            let mut beyond = all.clone();
            if !beyond.is_empty() {
                let own = self.own_diagnostics(document, &self.workspace);
                beyond.retain(|it| own.binary_search(it).is_err());
            }
            self.beyond_the_file.insert(uri.clone(), beyond);
        }
    }

    /// A project that reads a document, and its name there. Its own project comes before one that only borrows it.
    pub fn reader(&self, document: &Document) -> Option<(&Instance, &str)> {
        let readers = self.instances.iter().filter_map(|instance| Some((instance, instance.name_of(document)?)));
        readers.min_by_key(|(instance, name)| instance.project.foreign.contains_key(*name))
    }

    /// Whether only a check of the whole project can tell what is wrong in a document.
    pub fn needs_full_check(&self, document: &Document) -> bool {
        self.reader(document).is_some_and(|(instance, _)| instance.plain_file(document).is_none())
    }

    /// For the present text. What only the whole project shows is carried over, so that it does not flicker.
    /// Nothing if the document was opened after this check.
    pub fn diagnostics_now(&self, document: &Document, workspace: &Workspace) -> Option<Vec<Diagnostic>> {
        let then = &self.workspace.documents.get(&document.uri)?.source;
        if then.text == document.source.text {
            return self.diagnostics.get(&document.uri).cloned().or(Some(Vec::new()));
        }
        let carried = self.beyond_the_file.get(&document.uri).map_or(&[][..], Vec::as_slice);
        let mut all = [self.own_diagnostics(document, workspace), moved(carried, then, &document.source)].concat();
        settle(&mut all);
        Some(all)
    }

    fn own_diagnostics(&self, document: &Document, workspace: &Workspace) -> Vec<Diagnostic> {
        let mut all = Vec::new();
        for instance in &self.instances {
            let findings = instance.findings_in(document);
            all.extend(findings.iter().filter_map(|it| Some(Diagnostic::of(it, instance, workspace)?.1)));
        }
        settle(&mut all);
        all
    }
}

/// Two projects may share a file, and find the same in it.
fn settle(diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.sort_with(Ord::cmp);
    diagnostics.dedup_by(|a, b| a.repeats(b));
}
