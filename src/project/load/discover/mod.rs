//! Looking for a Prow configuration in a tree that has no project file.

mod layout;
mod survey;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use layout::Layout;
pub use survey::{Survey, job_files_by_content};

use super::inputs::{OtherRepos, PROJECT_FILE, Start, git_top_level};
use crate::base::files::{Files, Gzip, Skip};
use crate::base::paths::{normalized, relative_path};
use crate::syntax::yaml;
use survey::{FOREIGN_FOLDERS, is_sample};

/// The project that a command run in `folder` works on, or each of those that it would ask the user to choose from.
pub fn projects_for(tree: &dyn Files, folder: &Path) -> Vec<Start> {
    let files = project_file_above(tree, folder).map_or_else(|| project_files_below(tree, folder), |file| vec![file]);
    if !files.is_empty() {
        return files.into_iter().map(|file| Start::ProjectFile(file, OtherRepos::default())).collect();
    }
    let top = git_top_level(tree, folder).unwrap_or(folder);
    let layouts = Survey::of(tree, folder).instances_in(top).into_iter();
    layouts.map(|layout| Start::Paths(Box::new(layout.into_inputs(top.to_owned())))).collect()
}

pub fn project_file_above(tree: &dyn Files, path: &Path) -> Option<PathBuf> {
    path.ancestors().map(|folder| folder.join(PROJECT_FILE)).find(|file| tree.exists(file))
}

/// The project file in a subfolder, for a run from the repository's top, as a hook's is.
pub fn project_file_below(tree: &dyn Files, folder: &Path) -> Result<Option<PathBuf>> {
    let mut files = project_files_below(tree, folder);
    if let [_, _, ..] = files[..] {
        let list: String = files.iter().take(20).map(|path| format!("\n  {}", relative_path(folder, path))).collect();
        bail!("found several projects under {}:{list}\nname the folder of one", folder.display());
    }
    Ok(files.pop())
}

fn project_files_below(tree: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let mut files = tree.walk(folder, Skip::Uninteresting(FOREIGN_FOLDERS)).files;
    files.retain(|path| path.ends_with(PROJECT_FILE) && !is_sample(folder, path));
    // A project of its own in a subfolder does not stand for the one config beside it.
    if !files.is_empty()
        && let [Layout { config: Some(found), .. }] = &Survey::of(tree, folder).instances()[..]
    {
        files.retain(|path| config_of(tree, path).is_none_or(|config| config == *found));
    }
    files
}

/// Nothing if the project file names no config that exists, which is for the rules to report.
fn config_of(tree: &dyn Files, project_file: &Path) -> Option<PathBuf> {
    let root = yaml::parse(tree.read_source(project_file, PROJECT_FILE, Gzip::Refuse).ok()?).root?;
    Some(normalized(&project_file.with_file_name(root.get("config").text()?))).filter(|config| tree.is_file(config))
}
