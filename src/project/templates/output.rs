//! Generated files: their text, where they may go, and how those on disk differ.

use std::io::ErrorKind;
use std::path::{Component, Path};

use rustc_hash::FxHashSet;

use super::node::{Node, Value};
use super::{Generation, Result, fault, fault_with_help};
use crate::base::files::{FileKind, MAX_FILE_BYTES};
use crate::base::mark::{Writer, format_1_job_header};
use crate::base::paths::{is_yaml, relative_path};
use crate::base::source::Span;
use crate::project::load::Role;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

/// The jobs and presets of one file.
pub struct Document {
    output: Place,
    lists: Vec<List>,
    added: FxHashSet<String>,
}

struct List {
    section: String,
    repo: Option<(String, Place)>,
    items: Vec<Node>,
}

impl Document {
    pub fn new(output: &Place) -> Self {
        Self { output: output.clone(), lists: Vec::new(), added: FxHashSet::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// An entry that does not use every axis comes out the same in several cells, and is added once.
    pub fn add(&mut self, section: &str, repo: Option<(String, Place)>, item: Node) {
        let name = repo.as_ref().map(|(name, _)| name);
        if !self.added.insert(serde_json::to_string(&(section, name, &item)).unwrap_or_default()) {
            return;
        }
        let is_its_list =
            |list: &&mut List| list.section == section && list.repo.as_ref().map(|(name, _)| name) == name;
        match self.lists.iter_mut().rfind(is_its_list) {
            Some(list) => list.items.push(item),
            None => self.lists.push(List { section: section.to_owned(), repo, items: vec![item] }),
        }
    }

    /// Sections and repositories are in the order in which they first came. The root's place is the `output`.
    fn into_node(self) -> Node {
        let mut sections: Vec<(String, Node)> = Vec::new();
        for List { section, repo, items } in self.lists {
            let Some((name, at)) = repo else {
                sections.push((section, Node::new(Value::List(items), &self.output)));
                continue;
            };
            let entry = (name, Node::new(Value::List(items), &at));
            match sections.iter_mut().find(|(known, _)| *known == section) {
                Some((_, Node { value: Value::Map(repos), .. })) => repos.push(entry),
                _ => sections.push((section, Node::new(Value::Map(vec![entry]), &self.output))),
            }
        }
        Node::new(Value::Map(sections), &self.output)
    }
}

pub struct Output {
    pub root: Node,
    text: String,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Missing,
    Stale,
    Current,
}

impl Output {
    pub fn is_current(&self) -> bool {
        self.state == State::Current
    }
}

/// What `generate` has to do to one file.
pub enum Change<'g> {
    /// `output` is that of the template.
    Write {
        path: &'g str,
        text: &'g str,
        is_new: bool,
        output: &'g Place,
    },
    Remove {
        path: &'g str,
        mark: &'g Span,
    },
}

impl Generation {
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let writes = self.outputs.iter().filter(|(_, output)| !output.is_current()).map(|(path, output)| {
            Change::Write { path, text: &output.text, is_new: output.state == State::Missing, output: &output.root.at }
        });
        writes.chain(self.orphans.iter().map(|(path, mark)| Change::Remove { path, mark }))
    }

    pub(super) fn add_output(&mut self, project: &Project, path: String, document: Document) -> Result<()> {
        let root = document.into_node();
        let at = &root.at;
        check_path(project, &path, at)?;
        if let Some(other) = self.outputs.get(&path) {
            let clash =
                fault_with_help(at, format!("two templates write `{path}`"), "give each an `output` of its own");
            return Err(clash.with_label(&other.root.at, "the other"));
        }
        let body = yaml::to_string(&root).map_err(|error| fault(at, format!("cannot write `{path}`: {error}")))?;
        let template = at.source().path.replace(|c: char| c.is_control() || c.is_whitespace(), " ");
        let text = Writer::Generate
            .mark(&path, &format!("# Change {template} instead, then run `plimsoll generate`.\n{body}"));
        if text.len() as u64 > MAX_FILE_BYTES {
            let message = format!("`{path}` would be over the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(fault_with_help(at, message, "put an axis in `output`, to split it"));
        }
        // A new header alone is not a reason to rewrite a file.
        let state = state_of(project, &path, [&text, &(format_1_job_header(&template) + &body)]).map_err(|cause| {
            fault_with_help(at, format!("cannot overwrite `{path}`: {cause}"), "move or delete it, or change `output`")
        })?;
        self.outputs.insert(path, Output { root, text, state });
        Ok(())
    }

    pub(super) fn find_orphans(&mut self, project: &Project) {
        for file in project.files_of(Role::Jobs).filter(|file| !self.outputs.contains_key(&file.name)) {
            let Some(source) = &file.source else { continue };
            if Writer::Generate.wrote(&file.name, source.bytes()) && check_path(project, &file.name, &file.root).is_ok()
            {
                self.orphans.push((file.name.clone(), Span::new(source, source.line_range(1))));
            }
        }
    }
}

fn check_path(project: &Project, name: &str, at: &Place) -> Result<()> {
    let (root, path) = (&project.inputs.root, Path::new(name));
    let is_plain =
        |step: Component| matches!(step, Component::Normal(step) if !step.as_encoded_bytes().starts_with(b".."));
    if !path.components().all(is_plain) {
        let help = "give a path relative to the folder of `plimsoll.yaml`, without `..`";
        return Err(fault_with_help(at, format!("`{name}` is outside the project"), help));
    }
    if name.contains(|c: char| c.is_control() || c == '\\') || !is_yaml(path) {
        return Err(fault_with_help(
            at,
            format!("`{name}` is not the name of a job file"),
            "use a plain name that ends in `.yaml`",
        ));
    }
    let jobs = project.inputs.jobs.as_ref().map(|jobs| relative_path(root, jobs));
    if !jobs.as_ref().is_some_and(|jobs| jobs == "." || path.starts_with(jobs)) {
        let help =
            jobs.map_or("name one with `jobs` in `plimsoll.yaml`".into(), |jobs| format!("write it under `{jobs}/`"));
        return Err(fault_with_help(
            at,
            format!("`{name}` is outside the job folder, so Prow would not load it"),
            help,
        ));
    }
    match path.ancestors().find(|step| *step != "" && project.tree.is_link(&root.join(step))) {
        Some(link) => {
            Err(fault(at, format!("`{}` is a symlink, and plimsoll does not write through symlinks", link.display())))
        }
        None => Ok(()),
    }
}

/// Or why the file must not be replaced.
fn state_of(project: &Project, name: &str, current: [&str; 2]) -> std::result::Result<State, String> {
    let path = project.inputs.root.join(name);
    match project.tree.kind(&path) {
        Ok(FileKind::File) => {}
        Ok(_) => return Err("it is not a file".into()),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(State::Missing),
        Err(error) => return Err(error.kind().to_string()),
    }
    let bytes = project.tree.read(&path).map_err(|error| error.to_string())?;
    match encoding_rs::UTF_8.decode(&bytes).0 {
        // Git may have checked it out with other line ends.
        content if current.iter().any(|text| content.lines().eq(text.lines())) => Ok(State::Current),
        _ if Writer::Generate.wrote(name, &bytes) => Ok(State::Stale),
        _ => Err("it is not marked as generated".into()),
    }
}
