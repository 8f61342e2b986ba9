//! A document in its project, and a position in it: what a request is about.

use std::sync::Arc;

use super::checked::Checked;
use super::cursor::{Cursor, Part};
use super::instance::Instance;
use super::protocol::{Location, Position};
use super::shapes::Kind;
use super::workspace::{Document, Workspace};
use crate::base::source::{Source, Span};
use crate::project::load::InputFile;
use crate::project::resolve::Project;
use crate::syntax::yaml::Step;

#[derive(Clone, Copy)]
pub struct OpenFile<'a> {
    pub document: &'a Document,
    pub workspace: &'a Workspace,
    pub instance: &'a Instance,
    /// As the project prints it.
    pub name: &'a str,
}

impl<'a> OpenFile<'a> {
    pub fn new(document: &'a Document, checked: &'a Checked, workspace: &'a Workspace) -> Option<Self> {
        checked.reader(document).map(|(instance, name)| Self { document, workspace, instance, name })
    }

    pub fn project(&self) -> &'a Project {
        self.instance.readable()
    }

    pub fn location(&self, span: &Span) -> Option<Location> {
        self.instance.location(span, self.workspace)
    }
}

pub struct Spot<'a> {
    pub file: OpenFile<'a>,
    pub cursor: Cursor,
    /// In the document's text, as the cursor's word is.
    pub offset: usize,
    /// The position, to compare with the project's spans.
    pub point: Span,
    pub kind: Kind,
    /// Of Prow's files, the one that the position is in. A manifest may hold several.
    pub input: Option<&'a InputFile>,
}

impl<'a> Spot<'a> {
    pub fn new(file: OpenFile<'a>, position: Position) -> Option<Self> {
        let (project, offset) = (file.project(), position.offset(&file.document.source));
        let cursor = Cursor::new(&file.document.source, offset)?;
        let mut inputs = project.files.iter().map(Arc::as_ref).filter(|input| input.name == file.name);
        let input = inputs.find(|input| input.wrapper.as_ref().map(|it| &it.key) == cursor.text_key.as_ref());
        let kind = match input {
            Some(input) => Kind::Input(input.role),
            None if cursor.text_key.is_some() => return None,
            None if file.instance.is_template(file.name) => Kind::Template,
            None if project.infrastructure.testgrid.files.contains_key(file.name) => Kind::TestGrid,
            None => Kind::Other,
        };
        let loaded = file.document.loaded_offset(position);
        let point = Span::new(&Source::new(file.name, file.document.loaded_text()), loaded..loaded);
        Some(Self { point, file, cursor, offset, kind, input })
    }

    pub fn text(&self) -> &'a str {
        &self.file.document.source.text
    }

    pub fn word(&self) -> &'a str {
        self.text()[self.cursor.word.clone()].trim()
    }

    /// To the value at the position, or to that of the key there.
    pub fn path(&self) -> Vec<Step> {
        let key = (self.cursor.part == Part::Key).then(|| Step::Key(self.word().to_owned()));
        self.cursor.path.iter().cloned().chain(key).collect()
    }

    pub fn may_be_key(&self) -> bool {
        self.cursor.part != Part::Value
    }

    pub fn may_be_value(&self) -> bool {
        let is_item = self.cursor.part == Part::Undecided && self.cursor.path.last() == Some(&Step::Item);
        self.cursor.part == Part::Value || is_item
    }

    /// Whether the position is at a key of a mapping whose path ends like this.
    pub fn is_key_in(&self, pattern: &str) -> bool {
        let is_map = || self.kind.layouts(&self.cursor.path).iter().all(|layout| layout.items().is_none());
        self.may_be_key() && self.kind.path_ends(&self.cursor.path, pattern) && is_map()
    }

    pub fn is_value_of(&self, pattern: &str) -> bool {
        self.may_be_value() && self.kind.path_ends(&self.cursor.path, pattern)
    }

    /// The key that the position's value belongs to.
    pub fn key(&self) -> Option<&str> {
        if let Some(Step::Key(key)) = self.cursor.path.last() { Some(key) } else { None }
    }
}
