//! One project, checked as `plimsoll check --notes` would check it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::blanking::blanked;
use super::protocol::Location;
use super::workspace::{Document, Workspace};
use crate::analysis::Analysis;
use crate::analysis::coverage::files_read;
use crate::base::files::{Files, Overlay};
use crate::base::finding::Finding;
use crate::base::mark::Writer;
use crate::base::sorting::CollectMap;
use crate::base::source::Span;
use crate::lint::rules::leaves_things_unchecked;
use crate::lint::{self, Baseline, Options};
use crate::project::load::{InputFile, Role, Start};
use crate::project::resolve::Project;

pub struct Instance {
    pub project: Project,
    /// The project without the lines that keep open documents from parsing, if there are any.
    blanked: Option<Project>,
    pub baseline: Option<Baseline>,
    pub findings: Vec<Finding>,
    /// Which checks met a bug.
    pub failure: Option<String>,
    read: FilesRead,
}

struct FilesRead {
    /// The real path of each, by its printed name.
    paths: BTreeMap<String, PathBuf>,
    /// The printed names of the templates, and of the files that they extend.
    templates: Vec<String>,
}

impl FilesRead {
    fn of(analysis: &Analysis<'_>) -> Self {
        let names = files_read(analysis).into_iter().flat_map(|(_, names)| names);
        Self {
            paths: names.filter_map(|name| real_path(analysis.project, &name).map(|path| (name, path))).collect_map(),
            templates: analysis.generation().sources.iter().map(|source| source.path.clone()).collect(),
        }
    }
}

impl Instance {
    pub fn check(tree: &Arc<dyn Files>, start: &Start, workspace: &Workspace, earlier: Option<&Self>) -> Self {
        let project = Project::open_after(Arc::clone(tree), start, earlier.map(|it| &it.project));
        let (mut outcome, mut read) = {
            let (analysis, options) = (Analysis::new(&project), Options::default());
            (lint::run(&analysis, &options), FilesRead::of(&analysis))
        };
        let baseline = Baseline::find(&project, None).map_err(|finding| outcome.add(*finding)).unwrap_or_default();
        let failure = outcome.ensure_complete().err().map(|error| error.to_string());
        let blanked = without_broken_lines(&project, &outcome.findings, workspace);
        if let Some(more) = blanked.as_ref().map(|blanked| FilesRead::of(&Analysis::new(blanked))) {
            read.paths.extend(more.paths);
            read.templates.extend(more.templates);
        }
        let findings = shown(&project, baseline.as_ref(), outcome.findings);
        Self { project, blanked, baseline, findings, failure, read }
    }

    /// What questions are put to. Its spans are those of the real text.
    pub fn readable(&self) -> &Project {
        self.blanked.as_ref().unwrap_or(&self.project)
    }

    /// The printed name of a document, if the project reads it.
    pub fn name_of(&self, document: &Document) -> Option<&str> {
        // A template that does not parse is known only by its finding.
        let in_findings = || {
            let mut names = self.findings.iter().map(|finding| finding.span.path());
            let is_alike = |name: &str| Path::new(name).file_name() == document.path.file_name();
            names.find(|name| is_alike(name) && self.path_of(name).as_ref() == Some(&document.path))
        };
        let read = self.read.paths.iter().find(|(_, path)| **path == document.path);
        read.map(|(name, _)| name.as_str()).or_else(in_findings)
    }

    pub fn is_template(&self, name: &str) -> bool {
        let is_in = |folder: &String| Path::new(name).starts_with(folder.trim_start_matches("./"));
        self.read.templates.iter().any(|known| known == name) || self.readable().settings.templates.iter().any(is_in)
    }

    /// The document as it was loaded, if it is a file of Prow's own that can be checked without the others.
    pub fn plain_file(&self, document: &Document) -> Option<&Arc<InputFile>> {
        let name = self.name_of(document)?;
        let file = self.project.files.iter().find(|file| file.name == name)?;
        // The findings of a generated file belong to its template, and those of a central one to another repository.
        let is_ours =
            !Writer::Generate.wrote(name, document.source.bytes()) && !self.project.foreign.contains_key(name);
        (is_ours && file.wrapper.is_none() && file.role != Role::Settings && !document.is_too_large()).then_some(file)
    }

    /// What the checks of a file and its jobs find in a document's present text.
    pub fn findings_in(&self, document: &Document) -> Vec<Finding> {
        let Some(loaded) = self.plain_file(document) else { return Vec::new() };
        let (InputFile { role, path, name, repo, source, .. }, bytes) = (&**loaded, document.source.bytes());
        let project = self.project.with_only_jobs_of(&match source {
            Some(source) if source.bytes() == bytes => Arc::clone(loaded),
            _ => Arc::new(InputFile::parse(*role, path, name.clone(), bytes.to_vec(), repo)),
        });
        shown(&project, self.baseline.as_ref(), lint::run_on_file(&project, name))
    }

    fn path_of(&self, name: &str) -> Option<PathBuf> {
        self.read.paths.get(name).cloned().or_else(|| real_path(&self.project, name))
    }

    /// Nothing if no editor can open it: a missing file, a folder, a binary key of a ConfigMap, a file of a bare clone.
    pub fn location(&self, span: &Span, workspace: &Workspace) -> Option<Location> {
        Some(workspace.location(&self.path_of(span.path())?, span))
    }
}

fn real_path(project: &Project, name: &str) -> Option<PathBuf> {
    project.tree.real_path(&project.inputs.root.join(name)).ok().filter(|path| project.tree.is_file(path))
}

fn shown(project: &Project, baseline: Option<&Baseline>, mut findings: Vec<Finding>) -> Vec<Finding> {
    if let Some(baseline) = baseline.filter(|_| !findings.is_empty()) {
        baseline.remove_accepted(project, &mut findings);
    }
    lint::join_by_place(findings)
}

fn without_broken_lines(project: &Project, findings: &[Finding], workspace: &Workspace) -> Option<Project> {
    let names = BTreeSet::from_iter(findings.iter().filter(|it| leaves_things_unchecked(it)).map(|it| it.span.path()));
    let paths = BTreeSet::from_iter(names.into_iter().filter_map(|name| real_path(project, name)));
    let broken = workspace.documents.values().filter(|it| paths.contains(&it.path) && !it.is_too_large());
    let blank =
        |document: &Document| Some((document.path.clone(), blanked(document.loaded_text())?.into_bytes().into()));
    let contents = BTreeMap::from_iter(broken.filter_map(blank));
    (!contents.is_empty()).then(|| project.reopen(Arc::new(Overlay::new(Arc::clone(&project.tree), contents))))
}
