//! Findings that a project has accepted for now, so that only new ones fail.
//!
//! A finding is known by its rule, the keys that lead to it, and the text that it points at. Line numbers change
//! with every edit, and messages with releases, so neither is kept.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::finding::Finding;
use crate::base::source::Span;
use crate::base::transaction::Transaction;
use crate::project::load::{Gzip, read_source};
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

/// Beside the project file, this one is used without being asked for.
pub const DEFAULT_FILE: &str = "plimsoll-baseline.json";
const VERSION: u32 = 1;
const MAX_TEXT_CHARS: usize = 200;

/// A baseline, as `plimsoll check --write-baseline` writes it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Baseline {
    version: u32,
    /// One for each finding, so equal entries may repeat.
    findings: Vec<Entry>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
struct Entry {
    file: String,
    /// The keys from the top of the file, with each list item under its name if it has one.
    path: String,
    rule: String,
    text: String,
}

impl Baseline {
    pub fn of(project: &Project, diagnostics: &[Finding]) -> Self {
        let mut findings = entries(project, diagnostics);
        findings.sort();
        Self { version: VERSION, findings }
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let name = path.display().to_string();
        let (source, _) = read_source(path, &name, Gzip::Unpack).map_err(|fault| anyhow::anyhow!(fault.message))?;
        let invalid = || format!("{name} is no baseline");
        let Versioned { version } = serde_json::from_str(&source.text).with_context(invalid)?;
        ensure!(version == VERSION, "{name} is a baseline of version {version}, which needs a newer plimsoll");
        serde_json::from_str(&source.text).with_context(invalid)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let replaceable =
            !path.exists() || path.metadata()?.len() == 0 || Self::read(path).is_ok() || path.ends_with(DEFAULT_FILE);
        ensure!(replaceable, "{} exists, and is no baseline", path.display());
        let (path, text) = (std::path::absolute(path)?, serde_json::to_string_pretty(self)? + "\n");
        let (folder, name) = path.parent().zip(path.file_name()).context("a baseline needs a file name")?;
        let mut transaction = Transaction::new(folder);
        transaction.write(name, text.as_bytes());
        transaction.commit()
    }

    pub fn len(&self) -> usize {
        self.findings.len()
    }

    /// For each finding, whether it is in the baseline. An entry accepts one finding.
    pub fn accepts(&self, project: &Project, diagnostics: &[Finding]) -> Vec<bool> {
        let mut files: BTreeMap<[&str; 3], Vec<&str>> = BTreeMap::new();
        for entry in &self.findings {
            files.entry([&entry.rule, &entry.path, &entry.text]).or_default().push(&entry.file);
        }
        let found = entries(project, diagnostics);
        let mut accepted = vec![false; found.len()];
        // What is left after each file has taken its own entries may have moved to another.
        for moved in [false, true] {
            for (entry, accepted) in found.iter().zip(&mut accepted).filter(|(_, accepted)| !**accepted) {
                let Some(files) = files.get_mut(&[&*entry.rule, &entry.path, &entry.text]) else { continue };
                let position = files.iter().position(|file| moved || *file == entry.file);
                *accepted = position.map(|position| files.swap_remove(position)).is_some();
            }
        }
        accepted
    }
}

fn entries(project: &Project, diagnostics: &[Finding]) -> Vec<Entry> {
    let mut roots: BTreeMap<&str, Vec<Place>> =
        project.files.iter().map(|file| (file.name.as_str(), vec![file.root.clone()])).collect();
    let mut entries = Vec::new();
    for Finding { rule, span, .. } in diagnostics {
        let documents = roots.entry(span.path()).or_insert_with(|| yaml::parse_all(span.source().clone()).0);
        let start = Span::new(span.source(), span.range().start..span.range().start);
        let path =
            documents.iter().map(|root| key_path(root, &start)).find(|path| !path.is_empty()).unwrap_or_default();
        let text = if span.source().is_confidential() { "" } else { span.text().lines().next().unwrap_or("") };
        let text = text.trim().trim_matches(['"', '\'']).chars().take(MAX_TEXT_CHARS).collect();
        entries.push(Entry { file: span.path().to_owned(), path, rule: (*rule).to_owned(), text });
    }
    entries
}

fn key_path(root: &Place, point: &Span) -> String {
    let (mut at, mut path) = (root.clone(), String::new());
    loop {
        let holds = |child: &Place| child.extent().contains(point);
        let entry = at.entries().find(|(_, value)| holds(value)).map(|(key, value)| (format!(".{key}"), value));
        let name = |item: &Place| {
            if point.source().is_confidential() {
                String::new()
            } else {
                item.get("name").text().unwrap_or("").to_owned()
            }
        };
        let Some((step, child)) =
            entry.or_else(|| at.items().find(holds).map(|item| (format!("[{}]", name(&item)), item)))
        else {
            return path;
        };
        path += &step;
        at = child;
    }
}
