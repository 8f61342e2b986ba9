//! From one template to the documents that it makes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::files::{SECTIONS, Template, expect_list};
use super::fill::{Filler, Scope};
use super::layers::{KINDS, Layers, without_nulls};
use super::matrix::Cell;
use super::node::Node;
use super::output::Document;
use super::{Result, fault, fault_with_help, unknown};
use crate::base::fault::Fault;
use crate::base::source::Span;
use crate::project::model::JobKind;
use crate::syntax::yaml::Place;

/// By path. Empty if the template has a fault.
pub fn expand(template: &Template, filler: &mut Filler, faults: &mut Vec<Fault>) -> BTreeMap<String, Document> {
    filler.optional_paths.clear();
    let mut expansion = Expansion { template, filler, documents: BTreeMap::new(), faults: Vec::new() };
    if let Err(fault) = expansion.run() {
        expansion.faults.push(fault);
    }
    if !expansion.faults.is_empty() {
        expansion.documents.clear();
        // Not every cell was tried.
        let is_its_own = |at: &Span| template.lineage.iter().any(|root| root.source().path == at.path());
        expansion.filler.exclusions.iter_mut().for_each(|(at, used)| *used |= is_its_own(at));
    }
    faults.append(&mut expansion.faults);
    expansion.documents
}

/// An item of one of a template's sections.
struct Entry {
    at: Place,
    section: &'static str,
    /// Under `presubmits` and `postsubmits`: the repository's key as written, and its list.
    repo: Option<(String, Place)>,
}

/// One cell, with the template's variables for it.
struct Setting {
    cell: Cell,
    scope: Scope,
    cell_count: usize,
}

struct Expansion<'e> {
    template: &'e Template,
    filler: &'e mut Filler,
    documents: BTreeMap<String, Document>,
    faults: Vec<Fault>,
}

impl Expansion<'_> {
    fn run(&mut self) -> Result<()> {
        let mut entries = self.entries()?;
        let cells = self.filler.cells(&self.template.lineage, &Scope::new(), 1)?;
        let cell_count = cells.len();
        let output = self.template.root.entry("output");
        for cell in cells {
            let mut scope = cell.0.clone();
            let defined = self.template.parts("vars").try_for_each(|vars| self.filler.define(&vars, &mut scope));
            let path = defined
                .and_then(|()| self.filler.fill_as_text(&output, &scope, "`output`"))
                .map_err(|fault| within(&cell, fault))?;
            let path = path.split('/').enumerate().filter(|(at, step)| *step != "." && (*at == 0 || !step.is_empty()));
            let path = path.map(|(_, step)| step).collect::<Vec<_>>().join("/");
            let mut document = self.documents.remove(&path).unwrap_or_else(|| Document::new(&output));
            let setting = Setting { cell, scope, cell_count };
            // An entry that fails in one cell is not tried in the others.
            entries.retain(|entry| {
                !self.filler.is_exhausted()
                    && self.add_entry(entry, &setting, &mut document).map_err(|fault| self.faults.push(fault)).is_ok()
            });
            if self.filler.is_exhausted() {
                break;
            }
            if !document.is_empty() {
                self.documents.insert(path, document);
            }
        }
        Ok(())
    }

    fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (key, value) in self.template.root.entries() {
            let Some(section) = SECTIONS.into_iter().find(|section| *section == key) else { continue };
            entries.extend(value.items().map(|at| Entry { at, section, repo: None }));
            for (repo, list) in value.entries() {
                expect_list(&list, "the jobs of a repository")?;
                entries.extend(list.items().map(|at| Entry {
                    at,
                    section,
                    repo: Some((repo.to_owned(), list.clone())),
                }));
            }
        }
        match entries.iter().find(|entry| !entry.at.is_map()) {
            Some(entry) => Err(fault(&entry.at, format!("an item of `{}` must be a map", entry.section))),
            None => Ok(entries),
        }
    }

    fn add_entry(&mut self, entry: &Entry, setting: &Setting, document: &mut Document) -> Result<()> {
        for own in self.filler.cells(std::slice::from_ref(&entry.at), &setting.scope, setting.cell_count)? {
            self.filler.spend((setting.scope.len() + 1) * size_of::<Node>(), &entry.at)?;
            let scope = [&setting.scope[..], &own.0].concat();
            let cell = Arc::new(Cell([&setting.cell.0[..], &own.0].concat()));
            self.add_for_cell(entry, &cell, scope, document).map_err(|fault| within(&cell, fault))?;
        }
        Ok(())
    }

    fn add_for_cell(
        &mut self,
        entry: &Entry,
        cell: &Arc<Cell>,
        mut scope: Scope,
        document: &mut Document,
    ) -> Result<()> {
        self.filler.define(&entry.at.entry("vars"), &mut scope)?;
        let in_cell = |node| Node { cell: Some(Arc::clone(cell)), ..node };
        if entry.section == "presets" {
            if self.filler.holds(&entry.at, &scope)? {
                let preset =
                    self.filler.fill_map(&entry.at, &scope, &["when", "vars", "matrix", "exclude", "include"])?;
                document.add("presets", None, in_cell(without_nulls(preset)));
            }
            return Ok(());
        }
        for kind in self.kinds(entry, &scope)? {
            let repo = self.repo(entry, kind, &scope)?;
            let name = repo.as_ref().map_or("", |(name, _)| name);
            if let Some(job) = Layers::job(self.template, &entry.at, kind, name, self.filler, &scope)? {
                document.add(&format!("{kind}s"), repo.filter(|_| kind != JobKind::Periodic), in_cell(job));
            }
        }
        Ok(())
    }

    /// `types` or `repo` of an entry of `jobs`: its own, or else that of the defaults.
    fn inherited(&self, entry: &Entry, key: &str) -> Option<Place> {
        self.template.parts("defaults").chain([entry.at.clone()]).map(|layer| layer.entry(key)).rfind(Place::has_value)
    }

    fn kinds(&mut self, entry: &Entry, scope: &Scope) -> Result<Vec<JobKind>> {
        let named = |name: &str| KINDS.into_iter().find(|kind| kind.as_str() == name);
        if let Some(kind) = named(entry.section.trim_end_matches('s')) {
            return match entry.at.entries().find(|(key, _)| matches!(*key, "types" | "repo")) {
                Some((key, value)) => Err(fault(value.key_span(), format!("`{key}` belongs on an entry of `jobs`"))),
                None => Ok(vec![kind]),
            };
        }
        let missing = || {
            fault_with_help(&entry.at, "this job has no `types`", "add one, such as `types: [presubmit, postsubmit]`")
        };
        let types = self.filler.fill(&self.inherited(entry, "types").ok_or_else(missing)?, scope)?;
        let kind_of = |item: &Node| {
            let name = item.text().unwrap_or("…");
            named(name).ok_or_else(|| {
                unknown(&item.at, format!("there is no type `{name}`"), name, "types", &KINDS.map(JobKind::as_str))
            })
        };
        types.into_items().iter().map(kind_of).collect()
    }

    fn repo(&mut self, entry: &Entry, kind: JobKind, scope: &Scope) -> Result<Option<(String, Place)>> {
        if let Some((key, list)) = &entry.repo {
            return Ok(Some((self.filler.fill_key(key, list, scope)?, list.clone())));
        }
        match self.inherited(entry, "repo").filter(|_| entry.section == "jobs") {
            Some(at) => Ok(Some((self.filler.fill_as_text(&at, scope, "`repo`")?, at))),
            None if kind == JobKind::Periodic => Ok(None),
            None => Err(fault_with_help(&entry.at, format!("this {kind} has no `repo`"), "add `repo: ORG/REPO`")),
        }
    }
}

fn within(cell: &Cell, mut fault: Fault) -> Fault {
    fault.labels.extend(cell.labels());
    fault
}
