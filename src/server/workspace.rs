//! What the editor has open: folders, and documents with their unsaved text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::protocol::{Change, Location, Opened, Position, Range, path_of, uri_of};
use crate::base::files::{Disk, Files, MAX_FILE_BYTES, Overlay};
use crate::base::sorting::CollectMap;
use crate::base::source::{Source, Span};
use crate::project::load::{Signs, git_top_level, project_file_above};

/// Loading drops it, so where an editor keeps it in the text, the first line is one unit longer than in a span.
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone)]
pub struct Document {
    pub uri: String,
    /// With every link resolved.
    pub path: PathBuf,
    pub version: i64,
    pub source: Arc<Source>,
}

impl Document {
    pub fn change(&mut self, version: i64, changes: Vec<Change>) {
        for Change { range, text } in changes {
            let old = &self.source.text;
            let bytes = range.map_or(0..old.len(), |range| range.bytes(&self.source));
            self.source = Source::new("", [&old[..bytes.start], &text, &old[bytes.end..]].concat());
        }
        self.version = version;
    }

    /// The text as it is once it is loaded.
    pub fn loaded_text(&self) -> &str {
        self.source.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.source.text)
    }

    pub fn loaded_offset(&self, position: Position) -> usize {
        position.offset(&self.source).saturating_sub(self.source.text.len() - self.loaded_text().len())
    }

    /// Of a span in the loaded text.
    pub fn range(&self, span: &Span) -> Range {
        let mut range = Range::of(span.source(), span.range());
        for end in [&mut range.start, &mut range.end].into_iter().filter(|end| end.line == 0) {
            end.character += u32::from(self.source.text.starts_with(BYTE_ORDER_MARK));
        }
        range
    }

    /// Loading then refuses it.
    pub fn is_too_large(&self) -> bool {
        self.source.text.len() as u64 > MAX_FILE_BYTES
    }

    pub fn looks_like_prows(&self) -> bool {
        let (signs, name) = (Signs::of(&self.source), self.path.file_name().unwrap_or_default().to_string_lossy());
        signs.has_jobs || signs.has_presets || signs.is_config(&name)
    }
}

#[derive(Clone, Default)]
pub struct Workspace {
    /// Each as the editor spells it, with its real path.
    folders: BTreeMap<PathBuf, PathBuf>,
    /// By address.
    pub documents: BTreeMap<String, Document>,
}

impl Workspace {
    pub fn add_folder(&mut self, uri: &str) {
        self.folders.extend(path_of(uri).map(|path| (path.clone(), Disk.destination(&path))));
    }

    pub fn remove_folder(&mut self, uri: &str) {
        self.folders.remove(&path_of(uri).unwrap_or_default());
    }

    pub fn open(&mut self, Opened { uri, version, text }: Opened) {
        if let Some(path) = path_of(&uri).map(|path| Disk.destination(&path)) {
            self.documents.insert(uri.clone(), Document { uri, path, version, source: Source::new("", text) });
        }
    }

    /// The files as they would be if all documents were saved.
    pub fn over(&self, below: Arc<dyn Files>) -> Arc<dyn Files> {
        let contents = self.documents.values().map(|it| (it.path.clone(), it.source.text.as_bytes().into()));
        Arc::new(Overlay::new(below, contents.collect_map()))
    }

    /// The folders in which `check` would be run: one for each document, and each of the editor's that has none.
    pub fn folders_to_check(&self, tree: &dyn Files) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::from_iter(self.documents.values().filter_map(|it| self.folder_for(it, tree)));
        let is_unused = |folder: &&PathBuf| !self.documents.values().any(|it| it.path.starts_with(folder));
        found.extend(self.folders.values().filter(is_unused).cloned());
        found
    }

    fn folder_for(&self, document: &Document, tree: &dyn Files) -> Option<PathBuf> {
        // A job folder may be a link to one outside the project.
        let spelt = path_of(&document.uri)?;
        if let Some(file) = project_file_above(tree, &spelt).or_else(|| project_file_above(tree, &document.path)) {
            return file.parent().map(|folder| tree.destination(folder));
        }
        let holding = self.folders.keys().map(PathBuf::as_path).filter(|folder| spelt.starts_with(folder));
        let nearest = holding.chain(git_top_level(tree, &spelt)).max();
        // Any other stray file must not start a search of, say, the home folder.
        nearest.or_else(|| spelt.parent().filter(|_| document.looks_like_prows())).map(|it| tree.destination(it))
    }

    /// Of a span in the file with this real path, spelt as the editor does, so that it opens no second buffer.
    pub fn location(&self, path: &Path, span: &Span) -> Location {
        if let Some(document) = self.documents.values().find(|document| document.path == path) {
            return Location { uri: document.uri.clone(), range: document.range(span) };
        }
        let spelt = self.folders.iter().find_map(|(spelt, real)| Some(spelt.join(path.strip_prefix(real).ok()?)));
        Location { uri: uri_of(spelt.as_deref().unwrap_or(path)), range: Range::of(span.source(), span.range()) }
    }
}
