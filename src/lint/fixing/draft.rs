//! The project with some fixes made, and what `check` finds in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Fixed, FixedFile};
use crate::analysis::Analysis;
use crate::base::fault::FaultKind;
use crate::base::files::{Overlay, encode_like};
use crate::base::finding::{Finding, Severity};
use crate::base::fix::{Edit, edited};
use crate::base::sorting::CollectMap;
use crate::base::source::Source;
use crate::lint::engine::vetting::real_path;
use crate::lint::rules::files::reading::DUPLICATE_KEY;
use crate::lint::{self, Options};
use crate::project::resolve::Project;

/// Follows a finding through edits. Its message would not, since that may quote what is edited.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marker {
    path: String,
    offset: usize,
    rule: &'static str,
}

impl Marker {
    pub fn of(finding: &Finding) -> Self {
        Self { path: finding.span.path().to_owned(), offset: finding.span.range().start, rule: finding.rule }
    }

    fn after(&self, edits: &EditsByFile<'_>) -> Self {
        let edits = edits.get(self.path.as_str()).into_iter().flatten();
        let offset = edits.fold(self.offset, |offset, edit| match edit.span.range() {
            range if range.end <= self.offset => offset + edit.text.len() - range.len(),
            range => offset - self.offset.saturating_sub(range.start),
        });
        Self { offset, ..self.clone() }
    }
}

type EditsByFile<'a> = BTreeMap<&'a str, BTreeSet<&'a Edit>>;

pub struct Draft<'a> {
    original: &'a Project,
    edited: Option<Project>,
    pub findings: Vec<Finding>,
    /// Each edited file as it was, and as it is.
    files: BTreeMap<PathBuf, (Arc<Source>, Arc<str>)>,
    count: usize,
    /// The errors of the original that nobody has tried to fix.
    old_harms: BTreeSet<Marker>,
    pub dropped: BTreeSet<Marker>,
}

impl<'a> Draft<'a> {
    pub fn first(original: &'a Project, options: &Options) -> Result<Self> {
        let findings = check(original, options)?;
        let old_harms = findings.iter().filter(|finding| is_harm(finding)).map(Marker::of).collect();
        Ok(Self {
            original,
            edited: None,
            findings,
            files: BTreeMap::new(),
            count: 0,
            old_harms,
            dropped: BTreeSet::new(),
        })
    }

    pub fn project(&self) -> &Project {
        self.edited.as_ref().unwrap_or(self.original)
    }

    pub fn has_edited(&self, name: &str) -> bool {
        self.files.values().any(|(source, _)| source.path == name)
    }

    /// The certain fixes of these findings must not overlap.
    pub fn with_fixes_of(&self, batch: &[&Finding], options: &Options) -> Result<Self> {
        let mut edits = EditsByFile::new();
        for edit in batch.iter().filter_map(|finding| finding.certain_fix()).flat_map(|fix| &fix.edits) {
            edits.entry(edit.span.path()).or_default().insert(edit);
        }
        let mut files = self.files.clone();
        for (source, edits) in edits.values().filter_map(|edits| Some((edits.first()?.span.source(), edits))) {
            let path = real_path(self.original, source).with_context(|| format!("{} is gone", source.path))?;
            let before = files.get(&path).map_or(source, |(before, _)| before).clone();
            files.insert(path, (before, edited(&source.text, edits.iter().copied()).into()));
        }
        let contents = files.iter().map(|(path, (before, text))| (path.clone(), encode_like(before, text).into()));
        let project =
            self.project().reopen(Arc::new(Overlay::new(Arc::clone(&self.original.tree), contents.collect_map())));
        let fixed = BTreeSet::from_iter(batch.iter().map(|finding| Marker::of(finding)));
        Ok(Self {
            original: self.original,
            findings: check(&project, options)?,
            edited: Some(project),
            files,
            count: self.count + batch.len(),
            old_harms: self.old_harms.difference(&fixed).map(|marker| marker.after(&edits)).collect(),
            dropped: self.dropped.iter().map(|marker| marker.after(&edits)).collect(),
        })
    }

    /// The errors and repeated keys that the fixes have brought, or have failed to remove.
    pub fn harms(&self) -> Vec<&Finding> {
        self.findings.iter().filter(|it| is_harm(it) && !self.old_harms.contains(&Marker::of(it))).collect()
    }

    pub fn finish(self) -> Fixed {
        let files = self.files.into_iter().filter(|(_, (before, text))| before.text != **text);
        let files = files.map(|(path, (before, text))| (path, FixedFile { before, text: text.to_string() }));
        Fixed { files: files.collect_map(), count: self.count, dropped: self.dropped }
    }
}

fn is_harm(finding: &Finding) -> bool {
    finding.severity == Severity::Error || finding.rule == DUPLICATE_KEY.name
}

fn check(project: &Project, options: &Options) -> Result<Vec<Finding>> {
    let outcome = lint::run(&Analysis::new(project), options);
    outcome.ensure_complete()?;
    // Even where the project silences the rule, no fix may repeat a key.
    let faults = project.files.iter().flat_map(|file| &file.faults);
    let repeats = faults.filter(|fault| fault.kind == FaultKind::DuplicateKey);
    let repeats =
        repeats.map(|fault| Finding::new(DUPLICATE_KEY.name, Severity::Note, fault.span.clone(), String::new()));
    Ok(outcome.findings.into_iter().chain(repeats).collect())
}
