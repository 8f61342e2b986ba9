//! Which glob that matches nothing was meant for an input that no map delivers.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::mounting::Cause;
use super::{IdleGlob, usual_map_name};
use crate::base::paths::{base_name, relative_path};
use crate::base::words::closest;
use crate::project::load::{InputFile, Role, git_top_level};
use crate::project::resolve::Project;
use crate::syntax::go::glob::{Glob, clean};

const WILDCARDS: [char; 4] = ['*', '{', '?', '['];

pub struct NearMisses<'a> {
    project: &'a Project,
    globs: Vec<(&'a IdleGlob, Glob)>,
    /// Of those that every file resembles equally, only the first.
    distinct: Vec<&'a IdleGlob>,
    git_top_level: Option<&'a Path>,
}

impl<'a> NearMisses<'a> {
    pub fn new(project: &'a Project, idle: &'a [IdleGlob]) -> Self {
        let unmatched = idle.iter().filter(|idle| idle.withheld.is_empty());
        let globs: Vec<_> = unmatched.filter_map(|idle| Some((idle, Glob::new(&idle.glob).ok()?))).collect();
        let mut seen = FxHashSet::default();
        let is_new = |idle: &&IdleGlob| {
            let is_usual = |role: &Role| idle.at.get("name").text() == Some(usual_map_name(*role));
            let stem = clean(&idle.glob).split_inclusive(WILDCARDS).next().map(str::to_owned);
            seen.insert((stem, [Role::Config, Role::Plugins, Role::Jobs].into_iter().find(is_usual)))
        };
        let distinct = globs.iter().map(|(idle, _)| *idle).filter(is_new).collect();
        Self { project, globs, distinct, git_top_level: git_top_level(&*project.tree, &project.inputs.top) }
    }

    pub fn cause(&self, file: &InputFile) -> Option<Cause> {
        if let Some(top) = self.git_top_level {
            let path = relative_path(top, &file.path);
            if let Some((idle, _)) = self.globs.iter().find(|(_, glob)| glob.matches(&path)) {
                return Some(Cause::OtherRoot {
                    at: idle.at.clone(),
                    root: relative_path(&self.project.inputs.root, top),
                });
            }
        }
        let path = relative_path(&self.project.inputs.top, &file.path);
        let signs = |idle: &IdleGlob| {
            let is_usual_map = idle.at.get("name").text() == Some(usual_map_name(file.role));
            let is_supplement = matches!(file.role, Role::SupplementalConfig | Role::SupplementalPlugins);
            usize::from(resembles(&idle.glob, &path, file.role)) * 2 + usize::from(is_usual_map && !is_supplement)
        };
        let scored = self.distinct.iter().map(|idle| (signs(idle), idle)).filter(|(signs, _)| *signs > 0);
        scored.rev().max_by_key(|(signs, _)| *signs).map(|(_, idle)| Cause::NearGlob { at: idle.at.clone(), path })
    }
}

fn resembles(glob: &str, path: &str, role: Role) -> bool {
    let glob = clean(glob);
    let is_near = |a: &str, b: &str| a == b || closest(a, [b]).is_some();
    let Some(wildcard) = glob.find(WILDCARDS) else {
        // A folder's bare name matches none of its files.
        return base_name(&glob) == base_name(path) || is_near(&glob, path) || Path::new(path).starts_with(&glob);
    };
    let Some((folder, _)) = glob[..wildcard].rsplit_once('/') else { return false };
    let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
    !matches!(role, Role::Config | Role::Plugins)
        && folders.any(|above| is_near(folder, above) || base_name(folder) == base_name(above))
}
