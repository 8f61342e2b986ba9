//! A kustomization, as far as it decides the names, keys and files of ConfigMaps and Secrets.

use std::path::{Path, PathBuf};

use crate::base::paths::normalized;
use crate::syntax::yaml::Place;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

#[derive(Clone)]
pub struct Kustomization {
    pub folder: PathBuf,
    pub at: Place,
}

/// An item of `configMapGenerator` or `secretGenerator`.
#[derive(Clone)]
pub struct Generator {
    pub at: Place,
    /// Without the hash that kustomize may add.
    pub name: String,
    /// Empty if nothing sets it.
    pub namespace: String,
    pub has_hash: bool,
    pub files: Vec<GeneratorFile>,
    pub literals: Vec<(String, String)>,
    /// Files with a `KEY=VALUE` on each line.
    pub env_files: Vec<PathBuf>,
    /// False if a patch, a plugin or another generator may change it.
    pub is_certain: bool,
}

#[derive(Clone)]
pub struct GeneratorFile {
    pub key: String,
    pub path: PathBuf,
    pub at: Place,
}

impl Kustomization {
    /// The files and folders that it takes in. Nothing for a remote one.
    pub fn resources(&self) -> Vec<Option<PathBuf>> {
        let is_remote = |text: &str| {
            text.contains("://")
                || text.starts_with("git@")
                || text.contains("?ref=")
                || text.starts_with("github.com/")
        };
        let path = |at: &Place| at.text().filter(|text| !is_remote(text)).map(|text| self.path(text));
        ["resources", "bases", "components"].iter().flat_map(|list| items(&self.at, list)).map(|at| path(&at)).collect()
    }

    pub fn path(&self, written: &str) -> PathBuf {
        normalized(&self.folder.join(written))
    }

    /// Gives an object's name and namespace what this kustomization sets.
    pub fn rename(&self, name: &mut String, namespace: &mut String) {
        *name = [text(&self.at, "namePrefix"), name.clone(), text(&self.at, "nameSuffix")].concat();
        if let Some(set) = Some(text(&self.at, "namespace")).filter(|set| !set.is_empty()) {
            *namespace = set;
        }
    }

    /// `list` is `configMapGenerator` or `secretGenerator`. Names are as written: see [`Self::rename`].
    pub fn generators(&self, list: &str) -> Vec<Generator> {
        let is_on = |options: Place| options.get("disableNameSuffixHash").to_json() == true;
        let file = |at: Place| {
            let written = at.text()?;
            let (key, path) = written.split_once('=').unwrap_or((written.rsplit('/').next()?, written));
            Some(GeneratorFile { key: key.to_owned(), path: self.path(path), at: at.clone() })
        };
        let literal = |at: Place| {
            let (key, value) = at.text()?.split_once('=')?;
            let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            Some((key.to_owned(), unquoted.unwrap_or(value).to_owned()))
        };
        let generator = |at: Place| Generator {
            name: text(&at, "name"),
            namespace: text(&at, "namespace"),
            has_hash: !is_on(at.get("options")) && !is_on(self.at.get("generatorOptions")),
            files: items(&at, "files").into_iter().filter_map(file).collect(),
            literals: items(&at, "literals").into_iter().filter_map(literal).collect(),
            env_files: items(&at, "envs")
                .iter()
                .chain([&at.get("env")])
                .filter_map(|it| Some(self.path(it.text()?)))
                .collect(),
            is_certain: matches!(text(&at, "behavior").as_str(), "" | "create"),
            at,
        };
        items(&self.at, list).into_iter().map(generator).collect()
    }

    /// In the order in which kustomize applies them.
    pub fn patches(&self) -> impl Iterator<Item = Place> {
        ["patchesStrategicMerge", "patches", "patchesJson6902"].into_iter().flat_map(|list| items(&self.at, list))
    }

    /// These can make or rename any object.
    pub fn has_plugins(&self) -> bool {
        ["generators", "transformers", "helmCharts"].iter().any(|list| !items(&self.at, list).is_empty())
    }

    /// Whether a patch or a plugin may change objects of this kind. `read` gives the text of a patch's file.
    pub fn may_change(&self, kind: &str, read: impl Fn(&Path) -> Option<String>) -> bool {
        let is_other =
            |target: Place| target.text().is_some_and(|it| it != kind && it.chars().all(char::is_alphanumeric));
        let patch_may = |patch: &Place| {
            if patch.get("target").exists() {
                return !is_other(patch.path("target.kind"));
            }
            // The older form of an entry is a path, or else the patch itself.
            let written = [patch.get("patch"), patch.get("path"), patch.clone()]
                .into_iter()
                .find_map(|it| Some(it.text()?.to_owned()));
            let content = written.and_then(|it| if it.contains(": ") { Some(it) } else { read(&self.path(&it)) });
            content.is_none_or(|text| {
                text.match_indices(kind)
                    .any(|(at, _)| text[..at].trim_end_matches([' ', ':', '"', '\'']).ends_with("kind"))
            })
        };
        let replacement_may = |replacement: &Place| {
            !replacement.get("targets").exists()
                || items(replacement, "targets").iter().any(|it| !is_other(it.path("select.kind")))
        };
        self.has_plugins()
            || !items(&self.at, "components").is_empty()
            || self.patches().any(|it| patch_may(&it))
            || items(&self.at, "replacements").iter().any(replacement_may)
    }
}

/// Such as `$patch: delete`.
pub fn merge_directive(at: &Place) -> Option<Place> {
    let within = || at.entries().map(|(_, value)| value).chain(at.items()).find_map(|it| merge_directive(&it));
    Some(at.entry("$patch")).filter(Place::exists).or_else(within)
}

/// The keys and values of an env file.
pub fn env_entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once('=').unwrap_or((line, "")))
}

fn items(at: &Place, list: &str) -> Vec<Place> {
    at.get(list).items().collect()
}

fn text(at: &Place, field: &str) -> String {
    at.get(field).text().unwrap_or_default().to_owned()
}
