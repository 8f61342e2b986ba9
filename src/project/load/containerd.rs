//! The runtime handlers in containerd's `config.toml` and the files that it imports.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::file::{Gzip, read_source};
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::project::model::node_files::{Containerd, ContainerdFile, Unusable};
use crate::syntax::go::glob::Glob;
use crate::syntax::yaml::Place;

const CRI_PLUGINS: [(i64, &str); 3] =
    [(1, "cri"), (2, "io.containerd.grpc.v1.cri"), (3, "io.containerd.cri.v1.runtime")];

pub fn read(root: &Path, main: &Path, _: &Place) -> Result<Containerd, Unusable> {
    let mut config = Containerd::default();
    let mut seen = BTreeSet::new();
    let mut pending = vec![main.to_owned()];
    while let Some(path) = pending.pop() {
        if !seen.insert(path.canonicalize().ok()) {
            continue;
        }
        let name = relative_path(root, &path);
        let table = parse(&path, &name)?;
        for import in table.get("imports").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str) {
            let found = imported_files(root, path.parent().unwrap_or(root), import);
            if found.is_empty() {
                config.unseen_imports.push(import.to_owned());
            }
            pending.extend(found);
        }
        config.files.push(describe(name, &table)?);
    }
    Ok(config)
}

fn parse(path: &Path, name: &str) -> Result<Table, Unusable> {
    let (source, _) = read_source(path, name, Gzip::Unpack).map_err(|fault| Unusable {
        at: fault.span,
        cause: fault.message,
        certain: true,
    })?;
    // It may hold the passwords of registries.
    source.mark_confidential();
    source.text.parse().map_err(|error: toml::de::Error| Unusable {
        at: Span::new(&source, error.span().unwrap_or_default()),
        cause: format!("it is not valid TOML: {}", error.message()),
        certain: true,
    })
}

fn describe(name: String, table: &Table) -> Result<ContainerdFile, Unusable> {
    let version = table.get("version").and_then(Value::as_integer);
    let plugin = |key: &str| table.get("plugins")?.get(key);
    if let Some(version) = version.filter(|version| *version >= 2 && plugin("cri").is_some()) {
        let cause =
            format!("containerd does not start with the short name `plugins.cri` in a file of version {version}");
        return Err(Unusable { at: Span::of_file(name), cause, certain: true });
    }
    let handlers = CRI_PLUGINS.iter().filter_map(|(since, key)| Some((*since, handlers(plugin(key)?)))).collect();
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
fn imported_files(root: &Path, folder: &Path, import: &str) -> Vec<PathBuf> {
    let path = folder.join(import);
    if import.starts_with('/') || relative_path(root, &path).starts_with("../") {
        return Vec::new();
    }
    let pattern = path.file_name().and_then(|name| Glob::new(name.to_str()?).ok());
    let (Some(pattern), Some(Ok(entries))) = (pattern, path.parent().map(Path::read_dir)) else { return Vec::new() };
    let matching =
        entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(|name| pattern.matches(name)));
    let mut files: Vec<PathBuf> = matching.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}
