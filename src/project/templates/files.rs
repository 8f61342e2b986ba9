//! Finding and reading templates, and checking their outline.

use std::path::{Path, PathBuf};

use super::{MAX_EXTENDED_FILES, Result, fault, fault_with_help, unknown};
use crate::base::fault::Fault;
use crate::base::files::{Gzip, Skip};
use crate::base::mark::Writer;
use crate::base::paths::{is_yaml, relative_path};
use crate::base::sorting::Sort;
use crate::project::resolve::Project;
use crate::syntax::yaml::{self, Place};

/// The keys that hold what a template makes.
pub const SECTIONS: [&str; 5] = ["presubmits", "postsubmits", "periodics", "jobs", "presets"];
/// The keys that a file passes on to those that extend it, and a place for anchors.
pub const SHARED_KEYS: [&str; 8] =
    ["extends", "matrix", "exclude", "include", "vars", "defaults", "mixins", "prow_ignored"];

pub struct Template {
    pub root: Place,
    /// The files that it extends, the weakest first, and then its own root.
    pub lineage: Vec<Place>,
}

impl Template {
    pub fn parts(&self, key: &str) -> impl DoubleEndedIterator<Item = Place> {
        self.lineage.iter().map(move |root| root.entry(key)).filter(Place::has_value)
    }
}

pub fn read_all(project: &Project, faults: &mut Vec<Fault>) -> Vec<Template> {
    let root = &project.inputs.root;
    let mut paths = Vec::new();
    for (index, name) in project.settings.templates.iter().enumerate() {
        let (path, at) = (root.join(name), project.settings.at.get("templates").item(index));
        let listing = project.tree.walk(&path, Skip::Copies);
        let unreadable =
            |(path, cause): &(PathBuf, String)| format!("cannot read `{}`: {cause}", relative_path(root, path));
        faults.extend(listing.errors.iter().map(|error| fault(&at, unreadable(error))));
        paths.extend(
            listing.files.into_iter().filter(|file| is_yaml(file) || *file == path).map(|file| (file, at.clone())),
        );
    }
    paths.sort_with(|a, b| a.0.cmp(&b.0));
    paths.dedup_by(|a, b| a.0 == b.0);
    let templates = paths.iter().map(|(path, at)| read_template(project, path, at));
    templates.filter_map(|read| read.map_err(|fault| faults.push(fault)).ok().flatten()).collect()
}

/// None for a file that only others extend.
fn read_template(project: &Project, path: &Path, named_at: &Place) -> Result<Option<Template>> {
    let root = read(project, path, named_at)?;
    if Writer::Generate.wrote(&root.source().path, root.source().bytes()) {
        return Ok(None);
    }
    check_outline(&root)?;
    let mut lineage = Vec::new();
    add_lineage(project, &root, &mut Vec::new(), &mut lineage)?;
    match SECTIONS.iter().map(|key| root.entry(key)).find(Place::exists) {
        Some(section) if !root.entry("output").has_value() => Err(fault_with_help(
            section.key_span(),
            "this template has no `output`",
            "name the file to write, as in `output: jobs/generated/e2e.yaml`",
        )),
        _ => Ok(root.entry("output").has_value().then_some(Template { root, lineage })),
    }
}

fn read(project: &Project, path: &Path, named_at: &Place) -> Result<Place> {
    let name = relative_path(&project.inputs.root, path);
    let real = project
        .tree
        .real_path(path)
        .map_err(|error| fault(named_at, format!("cannot read `{name}`: {}", error.kind())))?;
    if !real.starts_with(&project.inputs.root) || !project.tree.is_file(&real) {
        return Err(fault(named_at, format!("`{name}` is not a file within the project")));
    }
    let source = project.tree.read_source(path, &name, Gzip::Refuse).map_err(of_yaml)?;
    let parsed = yaml::parse(source);
    parsed.faults.into_iter().next().map_or_else(|| Ok(parsed.root.unwrap_or_default()), |fault| Err(of_yaml(fault)))
}

fn of_yaml(fault: Fault) -> Fault {
    let source = fault.span.source();
    match source.text[source.line_range(fault.span.position().line)].contains(" {{") {
        true => fault.with_help("quote a value that starts with `{{`, or YAML reads it as a map"),
        false => fault,
    }
}

fn add_lineage(project: &Project, root: &Place, open: &mut Vec<String>, lineage: &mut Vec<Place>) -> Result<()> {
    open.push(root.source().path.clone());
    let extends = root.entry("extends");
    let names = if extends.is_list() {
        extends.items().collect()
    } else {
        Vec::from_iter(Some(extends).filter(Place::has_value))
    };
    for at in names {
        let path = project.inputs.root.join(at.as_str().ok_or_else(|| fault(&at, "`extends` takes file paths"))?);
        let name = relative_path(&project.inputs.root, &path);
        if open.contains(&name) {
            return Err(fault(&at, format!("`{name}` extends itself")));
        }
        if lineage.iter().any(|known| known.source().path == name) {
            continue;
        }
        if lineage.len() + open.len() > MAX_EXTENDED_FILES {
            return Err(fault(&at, format!("a template may extend at most {MAX_EXTENDED_FILES} files")));
        }
        let base = read(project, &path, &at)?;
        check_outline(&base)?;
        if let Some((key, _)) = base.entries().find(|(key, _)| !SHARED_KEYS.contains(key)) {
            let message = format!("`{name}` has `{key}`, which cannot be inherited");
            return Err(fault_with_help(&at, message, "move what is shared to a file without jobs or `output`"));
        }
        add_lineage(project, &base, open, lineage)?;
    }
    open.pop();
    lineage.push(root.clone());
    Ok(())
}

fn check_outline(root: &Place) -> Result<()> {
    expect_map(root, "a template")?;
    let keys = [&["output"], &SHARED_KEYS[..], &SECTIONS].concat();
    for (key, value) in root.entries() {
        match key {
            "matrix" | "vars" | "defaults" | "mixins" | "presubmits" | "postsubmits" => {
                expect_map(&value, &format!("`{key}`"))?
            }
            "exclude" | "include" | "periodics" | "jobs" | "presets" => expect_list(&value, &format!("`{key}`"))?,
            _ if keys.contains(&key) => {}
            _ => return Err(unknown(value.key_span(), format!("a template has no key `{key}`"), key, "keys", &keys)),
        }
    }
    Ok(())
}

pub fn expect_map(at: &Place, what: &str) -> Result<()> {
    if at.is_map() || !at.has_value() { Ok(()) } else { Err(fault(at, format!("{what} must be a map"))) }
}

pub fn expect_list(at: &Place, what: &str) -> Result<()> {
    if at.is_list() || !at.has_value() { Ok(()) } else { Err(fault(at, format!("{what} must be a list"))) }
}
