//! The name of the repository that holds a project.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{Content, InputFile};
use crate::base::git;
use crate::project::model::Settings;

/// The orgs and repositories that the config, the plugins and the jobs name.
pub struct KnownNames<'a>(pub BTreeSet<&'a str>);

impl<'a> KnownNames<'a> {
    pub fn new(files: &'a [Arc<InputFile>]) -> Self {
        let mut names: Vec<&String> = Vec::new();
        for file in files {
            names.extend(file.definitions.repo_keys.iter().map(|key| &key.repo));
            match &file.content {
                Content::Config { config, .. } => {
                    names.extend(
                        config.in_repo_config.enabled.keys().chain(config.in_repo_config.allowed_clusters.keys()),
                    );
                    names.extend(config.tide.queries.iter().flat_map(|query| query.orgs.iter().chain(&query.repos)));
                }
                Content::Plugins(plugins) => {
                    let maps = plugins.config_updater.maps.values();
                    names.extend(maps.flat_map(|spec| spec.allowed_repos.iter().chain(&spec.denied_repos)));
                    names.extend(plugins.plugins.0.keys());
                }
                _ => {}
            }
        }
        Self(names.into_iter().map(String::as_str).filter(|name| *name != "*").collect())
    }

    /// As the config spells it.
    pub fn org(&self, owner: &str) -> Option<&'a str> {
        self.0.iter().map(|name| org_of(name)).find(|org| org.eq_ignore_ascii_case(owner))
    }

    /// What a clone is a clone of. Its `origin` is often a fork, and may be typed in any case.
    pub fn of_clone(&self, folder: &Path) -> Option<String> {
        let origin = git::origin(folder)?;
        let (owner, name) = origin.split_once('/')?;
        let exact = self.0.iter().find(|known| known.eq_ignore_ascii_case(&origin)).map(|known| known.to_string());
        let forked = || {
            let same_name = self.0.iter().filter(|known| known.split_once('/').is_some_and(|(_, repo)| repo == name));
            only(same_name).map(|known| known.to_string())
        };
        let in_org = self.org(owner).map(|org| (self.0.contains(org), format!("{org}/{name}")));
        match in_org {
            Some((true, name)) => exact.or(Some(name)),
            // Only some repositories of that owner are known, which may as well be a person with a fork.
            other => exact.or_else(forked).or(other.map(|(_, name)| name)),
        }
    }
}

pub fn repository_name(settings: &Settings, top: &Path, files: &[Arc<InputFile>]) -> Option<String> {
    settings.repository.clone().or_else(|| KnownNames::new(files).of_clone(top))
}

pub fn org_of(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

pub fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}
