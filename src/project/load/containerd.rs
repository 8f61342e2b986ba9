//! The runtime handlers in containerd's `config.toml` and the files that it imports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::base::fault::{Fault, FaultKind};
use crate::base::files::{Files, Gzip, Skip};
use crate::base::paths::relative_path;
use crate::base::sorting::CollectMap;
use crate::base::source::Span;
use crate::project::model::node_files::{Containerd, ContainerdFile};
use crate::syntax::go::glob::Glob;
use crate::syntax::yaml::Place;

const CRI_PLUGINS: [(i64, &str); 3] =
    [(1, "cri"), (2, "io.containerd.grpc.v1.cri"), (3, "io.containerd.cri.v1.runtime")];

pub fn read(tree: &dyn Files, root: &Path, main: &Path, _: &Place) -> Result<Containerd, Fault> {
    let mut config = Containerd::default();
    let mut seen = BTreeSet::new();
    let mut pending = vec![main.to_owned()];
    while let Some(path) = pending.pop() {
        if !seen.insert(tree.real_path(&path).ok()) {
            continue;
        }
        let name = relative_path(root, &path);
        let table = parse(tree, &path, &name)?;
        for import in table.get("imports").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str) {
            let found = imported_files(tree, root, path.parent().unwrap_or(root), import);
            if found.is_empty() {
                config.unseen_imports.push(import.to_owned());
            }
            pending.extend(found);
        }
        let file = describe(name, &table, config.files.first())?;
        config.files.push(file);
    }
    Ok(config)
}

fn parse(tree: &dyn Files, path: &Path, name: &str) -> Result<Table, Fault> {
    let source = tree.read_source(path, name, Gzip::Unpack)?;
    // It may hold the passwords of registries.
    source.mark_confidential();
    source.text.parse().map_err(|error: toml::de::Error| {
        let at = Span::new(&source, error.span().unwrap_or_default());
        Fault::new(FaultKind::Syntax, at, format!("it is not valid TOML: {}", error.message()))
    })
}

fn describe(name: String, table: &Table, main: Option<&ContainerdFile>) -> Result<ContainerdFile, Fault> {
    let version = table.get("version").and_then(Value::as_integer);
    let plugin = |key: &str| table.get("plugins")?.get(key);
    // Only containerd 1.x refuses the short name, and it cannot read a version above 2.
    let is_for_later_release = main.is_some_and(|main| main.version > Some(2));
    if version == Some(2) && !is_for_later_release && plugin("cri").is_some() {
        let cause = "containerd 1.x does not start with the short name `plugins.cri` in a file of version 2";
        return Err(Fault::new(FaultKind::Value, Span::of_file(name), cause));
    }
    let handlers = CRI_PLUGINS.iter().filter_map(|(since, key)| Some((*since, handlers(plugin(key)?)))).collect_map();
    Ok(ContainerdFile { name, version, handlers })
}

fn handlers(plugin: &Value) -> BTreeSet<String> {
    let setting = |key: &str| plugin.get("containerd")?.get(key);
    let mut names: BTreeSet<String> =
        setting("runtimes").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned().collect();
    for (old_setting, handler) in [("untrusted_workload_runtime", "untrusted"), ("default_runtime", "default")] {
        let runtime_type = setting(old_setting).and_then(|runtime| runtime.get("runtime_type")?.as_str());
        names.extend(runtime_type.filter(|it| !it.is_empty()).map(|_| handler.to_owned()));
    }
    names
}

/// Only files of the project: an absolute path means a file of the node, never one of this machine.
fn imported_files(tree: &dyn Files, root: &Path, folder: &Path, import: &str) -> Vec<PathBuf> {
    let path = folder.join(import);
    if import.starts_with('/') || relative_path(root, &path).starts_with("../") {
        return Vec::new();
    }
    let pattern = path.file_name().and_then(|name| Glob::new(name.to_str()?).ok());
    let (Some(pattern), Some(parent)) = (pattern, path.parent()) else { return Vec::new() };
    let is_named =
        |file: &Path| file.file_name().and_then(|name| name.to_str()).is_some_and(|name| pattern.matches(name));
    let mut files = tree.walk(parent, Skip::CopiesAndGit).files;
    files.retain(|file| file.parent() == Some(parent) && is_named(file) && tree.is_file(file));
    files
}
