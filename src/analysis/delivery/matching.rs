//! The files of a repository that one of the updater's globs matches.

use std::path::{Path, PathBuf};

use super::Entry;
use crate::base::mark::has_mark;
use crate::base::paths::relative_path;
use crate::project::load::{Ignore, walk};
use crate::syntax::go::glob::Glob;

pub fn files(root: &Path, pattern: &str) -> Result<Vec<Entry>, String> {
    let glob = Glob::new(pattern)?;
    let paths = walk(&start(root, pattern), Ignore::GitFolder).files;
    // Otherwise a wide glob would put the last build into the next.
    let reports =
        paths.iter().filter(|path| path.ends_with("report.html") && path.with_file_name("report.json").exists());
    let outputs: Vec<&Path> = reports.filter_map(|path| path.parent()).collect();
    let is_built = |path: &Path| {
        let mut names = outputs.iter().filter(|out| path.starts_with(out)).map(|out| (out, relative_path(out, path)));
        names.any(|(out, name)| matches!(&*name, "report.html" | "report.json") || has_mark("build", out, &name))
    };
    let named = paths.iter().map(|path| (relative_path(root, path), path));
    let inputs = named.filter(|(name, path)| glob.matches(name) && !is_built(path));
    Ok(inputs.filter_map(|(name, path)| entry(&name, path)).collect())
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
