//! Changes to every other file that was read: manifests, TestGrid's config, what goes into ConfigMaps, the baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Version;
use super::fields::{self, NamedChange};
use crate::analysis::delivery::find_secret;
use crate::base::files::{Gzip, decode};
use crate::base::paths::{normalized, relative_path};
use crate::lint::Baseline;
use crate::project::resolve::Project;
use crate::syntax::yaml;

#[derive(PartialEq)]
enum Content {
    Bytes(Vec<u8>),
    /// The YAML documents, by their kinds and names.
    Data {
        documents: Value,
        may_be_shown: bool,
    },
}

pub fn compare<'a>(before: &Version<'a>, after: &Version<'a>) -> Vec<NamedChange> {
    let sides = [before, after].map(|version| Side::new(version.analysis.project));
    let paths = before.read.iter().chain(&after.read).chain(sides.iter().map(|side| &side.baseline));
    let others = paths.filter(|path| sides.iter().all(|side| !side.modelled.contains(*path)));
    let changes = BTreeSet::from_iter(others).into_iter().filter_map(|path| {
        let name = relative_path(&after.analysis.project.inputs.root, path);
        let [old, new] = sides.each_ref().map(|side| side.read(path));
        if old == new {
            return None;
        }
        let [old, new] = [(&sides[0], old), (&sides[1], new)]
            .map(|(side, read)| read.map(|bytes| bytes.map(|bytes| side.content(path, &name, bytes))));
        let (
            Some(Ok(Content::Data { documents: old, may_be_shown: was_open })),
            Some(Ok(Content::Data { documents: new, may_be_shown: is_open })),
        ) = (&old, &new)
        else {
            return NamedChange::between(name, old, new);
        };
        let fields = Some(fields::compare(old, new)).filter(|fields| !fields.is_empty())?;
        let fields = if *was_open && *is_open { fields } else { Vec::new() };
        Some(NamedChange { change: fields::Change::Changed, name, fields })
    });
    changes.collect()
}

struct Side<'a> {
    project: &'a Project,
    /// Those that are compared as jobs and settings.
    modelled: BTreeSet<PathBuf>,
    manifests: BTreeSet<PathBuf>,
    baseline: PathBuf,
}

impl<'a> Side<'a> {
    fn new(project: &'a Project) -> Self {
        let (plain, wrapped): (Vec<_>, Vec<_>) = project.files.iter().partition(|file| file.wrapper.is_none());
        Self {
            project,
            modelled: plain.into_iter().map(|file| normalized(&file.path)).collect(),
            manifests: project.manifest_files.iter().chain(wrapped).map(|file| normalized(&file.path)).collect(),
            baseline: normalized(&project.inputs.root.join(Baseline::DEFAULT_FILE)),
        }
    }

    /// Nothing if there is no such file.
    fn read(&self, path: &Path) -> Option<Result<Vec<u8>, ErrorKind>> {
        let read = self.project.tree.read_start(path, u64::MAX).map_err(|error| error.kind());
        (read != Err(ErrorKind::NotFound)).then_some(read)
    }

    /// Only in a file of a known kind are comments and layout sure to mean nothing.
    fn content(&self, path: &Path, name: &str, bytes: Vec<u8>) -> Content {
        let is_manifest = self.manifests.contains(path);
        let is_data =
            is_manifest || path == self.baseline || self.project.infrastructure.testgrid.files.contains_key(name);
        let source = is_data.then(|| decode(name, bytes.clone(), Gzip::Unpack).ok()).flatten();
        let parsed = source.map(|source| (yaml::parse_all(source.clone()), source));
        let Some(((roots, _), source)) = parsed.filter(|((_, faults), _)| faults.is_empty()) else {
            return Content::Bytes(bytes);
        };
        let mut documents = Vec::from_iter(roots.iter().filter(|root| root.has_value()).map(|root| root.to_json()));
        documents.iter_mut().for_each(|document| self.drop_inputs(path, document));
        // What is no object may be a patch for a Secret, or a chart's values.
        let is_plain = |document: &Value| document["kind"].is_string() && document["kind"] != "Kustomization";
        let may_be_shown = find_secret(&source, false).is_none()
            && !source.is_confidential()
            && (!is_manifest || documents.iter().all(is_plain));
        Content::Data { documents: by_name(documents), may_be_shown }
    }

    /// A ConfigMap's keys that are Prow's own files are compared as those.
    fn drop_inputs(&self, path: &Path, document: &mut Value) {
        let inside = self.project.files.iter().filter(|file| file.wrapper.is_some() && normalized(&file.path) == path);
        for wrapper in inside.filter_map(|file| file.wrapper.as_ref()) {
            let section = if wrapper.is_binary { "binaryData" } else { "data" };
            let value = document.get_mut(section).and_then(|keys| keys.get_mut(&wrapper.key));
            if let Some(value) = value.filter(|value| value.as_str() == wrapper.value.text()) {
                *value = "(compared as an input)".into();
            }
        }
    }
}

fn by_name(mut documents: Vec<Value>) -> Value {
    if documents.len() == 1 && !documents[0]["kind"].is_string() {
        return documents.remove(0);
    }
    let mut named: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for document in documents {
        let parts = [&document["kind"], &document["metadata"]["namespace"], &document["metadata"]["name"]];
        let name = Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join("/");
        named.entry(name).or_default().push(document);
    }
    named
        .into_iter()
        .map(|(name, mut same)| (name, if same.len() == 1 { same.remove(0) } else { same.into() }))
        .collect()
}
