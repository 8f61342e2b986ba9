//! Clones of other repositories, where the pattern `checkouts` puts them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::repository::{KnownNames, only, org_of};
use crate::base::files::Files;
use crate::base::git;
use crate::base::paths::normalized;
use crate::base::sorting::CollectMap;

const ORG: &str = "{org}";
const REPO: &str = "{repo}";

/// A folder that fits the pattern so far, with the org and the repository that it stands for.
type Match = (PathBuf, [Option<String>; 2]);

/// Every clone, by `org/repo`.
pub fn find(tree: &dyn Files, pattern: &Path, known: &KnownNames<'_>) -> BTreeMap<String, PathBuf> {
    let mut matches: Vec<Match> = vec![Match::default()];
    for step in pattern.components() {
        let step = step.as_os_str().to_string_lossy();
        matches = matches.into_iter().flat_map(|so_far| descend(tree, so_far, &step, known)).collect();
    }
    let named = matches.into_iter().filter(|(folder, _)| tree.is_folder(folder)).filter_map(|(folder, [org, repo])| {
        let repo = repo?;
        let is_namesake = |name: &&&str| name.split_once('/').is_some_and(|(_, name)| name == repo);
        let by_origin = || known.of_clone(&folder);
        let by_name = || only(known.0.iter().filter(is_namesake)).map(|name| name.to_string());
        let by_only_org = || {
            let orgs = BTreeSet::from_iter(known.0.iter().map(|name| org_of(name)));
            Some(format!("{}/{repo}", only(orgs)?))
        };
        // A clone of a stranger's repository may sit among ours.
        let guess = || if git::origin(&folder).is_some() { by_origin() } else { by_name().or_else(by_only_org) };
        Some((org.map(|org| format!("{org}/{repo}")).or_else(guess)?, folder))
    });
    named.collect_map()
}

pub fn is_bare(tree: &dyn Files, folder: &Path) -> bool {
    tree.is_file(&folder.join("HEAD")) && tree.is_folder(&folder.join("objects"))
}

fn descend(tree: &dyn Files, (folder, parts): Match, step: &str, known: &KnownNames<'_>) -> Vec<Match> {
    if !step.contains(ORG) && !step.contains(REPO) {
        return vec![(normalized(&folder.join(step)), parts)];
    }
    let fit = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let mut fitting = splits(step, name, parts.clone());
        // `a-b-c` fits `{org}-{repo}` in two ways.
        let is_known = |[org, _]: &[Option<String>; 2]| org.as_ref().is_some_and(|org| known.org(org).is_some());
        let index = fitting.iter().position(is_known).unwrap_or(0);
        (index < fitting.len()).then(|| (path, fitting.swap_remove(index)))
    };
    tree.list(&folder).into_iter().filter_map(fit).collect()
}

/// Each way in which `name` fits `pattern`.
fn splits(pattern: &str, name: &str, parts: [Option<String>; 2]) -> Vec<[Option<String>; 2]> {
    let next =
        [ORG, REPO].iter().enumerate().filter_map(|(part, mark)| Some((pattern.find(mark)?, part, mark.len()))).min();
    let Some((start, part, length)) = next else { return Vec::from_iter((pattern == name).then_some(parts)) };
    let Some(name) = name.strip_prefix(&pattern[..start]) else { return Vec::new() };
    let ends = (1..=name.len()).filter(|end| name.is_char_boundary(*end));
    let values =
        ends.map(|end| name.split_at(end)).filter(|(value, _)| parts[part].as_ref().is_none_or(|it| it == value));
    let rest = values.flat_map(|(value, rest)| {
        let mut parts = parts.clone();
        parts[part] = Some(value.to_owned());
        splits(&pattern[start + length..], rest, parts)
    });
    rest.collect()
}
