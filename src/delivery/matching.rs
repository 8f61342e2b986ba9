//! The files of a repository that one of the updater's globs matches.

use std::path::{Path, PathBuf};

use super::Entry;
use crate::go::glob::Glob;
use crate::load::{Ignore, relative_path, walk};

pub fn files(root: &Path, pattern: &str) -> Result<Vec<Entry>, String> {
    let glob = Glob::new(pattern)?;
    let paths = walk(&start(root, pattern), Ignore::GitFolder).files;
    // Otherwise a wide glob would put the last build into the next.
    let is_built =
        |path: &Path| path.with_file_name("report.html").exists() && path.with_file_name("report.json").exists();
    let outputs: Vec<&Path> = paths
        .iter()
        .filter(|path| path.ends_with("report.html") && is_built(path))
        .filter_map(|path| path.parent())
        .collect();
    let inputs = paths.iter().filter(|path| !outputs.iter().any(|output| path.starts_with(output)));
    let named = inputs.map(|path| (relative_path(root, path), path)).filter(|(name, _)| glob.matches(name));
    Ok(named.filter_map(|(name, path)| entry(&name, path)).collect())
}

/// As far as a glob has no wildcard.
pub fn start(root: &Path, pattern: &str) -> PathBuf {
    let fixed_steps = pattern.split('/').take_while(|step| !step.contains(['*', '{', '[', '?', '\\', '!']));
    let fixed: PathBuf = fixed_steps.filter(|step| !matches!(*step, "" | "." | "..")).collect();
    root.join(fixed)
}

pub fn entry(name: &str, path: &Path) -> Option<Entry> {
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some(Entry { file: name.to_owned(), path: path.to_owned(), size: metadata.len(), gzip: false })
}
