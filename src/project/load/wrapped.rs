//! Prow's files as keys of ConfigMap manifests, as in Prow's starter files or the output of `helm template`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::signs::{Signs, starts_line};
use super::{InputFile, Role, Supplemental, objects};
use crate::base::files::{Gzip, decode};
use crate::base::paths::is_yaml;
use crate::base::source::Source;
use crate::syntax::yaml::{self, Place};

/// A key of a ConfigMap.
#[derive(Clone)]
pub struct Wrapper {
    pub map: Place,
    pub key: String,
    pub value: Place,
    pub is_binary: bool,
}

impl Wrapper {
    pub fn all_of(map: &Place) -> Vec<Self> {
        let sections = [(map.get("data"), false), (map.get("binaryData"), true)];
        let entries = sections.iter().flat_map(|(section, is_binary)| {
            let wrapper = |(key, value): (&str, Place)| Self {
                map: map.clone(),
                key: key.to_owned(),
                value,
                is_binary: *is_binary,
            };
            section.entries().map(wrapper)
        });
        entries.collect()
    }

    pub fn binary(&self) -> Option<Vec<u8>> {
        let encoded = self.value.text().filter(|_| self.is_binary)?;
        Some(BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], "")).unwrap_or_else(|_| encoded.into()))
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.binary().unwrap_or_else(|| self.value.text().unwrap_or_default().into())
    }

    fn signs(&self) -> Signs {
        decode(&self.key, self.bytes(), Gzip::Unpack).map(|source| Signs::of(&source)).unwrap_or_default()
    }
}

/// Whether a file is a stream of Kubernetes objects, and not one of Prow's own.
pub fn is_manifest(file: &InputFile) -> bool {
    let is_object = file.root.entry("apiVersion").exists() && file.root.entry("kind").exists();
    // The first document may be empty.
    is_object || (file.root.is_null() && file.source.as_ref().is_some_and(|source| starts_line(&source.text, "kind:")))
}

/// The keys that are Prow's files, each with its role.
pub fn find(source: &Arc<Source>) -> Vec<(Role, Wrapper)> {
    if !source.text.contains("ConfigMap") {
        return Vec::new();
    }
    let roots = yaml::parse_all(Arc::clone(source)).0;
    let maps = roots.iter().flat_map(objects::documents).filter_map(|document| document.of_kind("", "ConfigMap"));
    maps.flat_map(|map| roles_in(&map)).collect()
}

fn roles_in(map: &Place) -> Vec<(Role, Wrapper)> {
    let name = map.path("metadata.name");
    let is_usual = |key: &str, usual: &str| name.text() == Some(usual) && key == format!("{usual}.yaml");
    let role_of = |wrapper: &Wrapper| match (wrapper.key.as_str(), wrapper.signs()) {
        (key, _) if key.ends_with(Supplemental::CONFIG_SUFFIX) => Some(Role::SupplementalConfig),
        (key, _) if key.ends_with(Supplemental::PLUGINS_SUFFIX) => Some(Role::SupplementalPlugins),
        (key, signs) if signs.is_config(key) || (is_usual(key, "config") && signs.is_blank) => Some(Role::Config),
        (key, signs) if signs.is_plugins(key) || is_usual(key, "plugins") => Some(Role::Plugins),
        (_, signs) => (signs.has_jobs || signs.has_presets).then_some(Role::Jobs),
    };
    let found: Vec<_> = Wrapper::all_of(map).into_iter().map(|wrapper| (role_of(&wrapper), wrapper)).collect();
    // Prow reads every YAML key of the job map, also one whose `presubmits` is misspelt.
    let is_job_map = found.iter().any(|(role, _)| *role == Some(Role::Jobs));
    let settled = found.into_iter().filter_map(|(role, wrapper)| match role.unwrap_or(Role::Jobs) {
        Role::Jobs => {
            (is_job_map && (role.is_some() || is_yaml(wrapper.key.as_ref()))).then_some((Role::Jobs, wrapper))
        }
        role => Some((role, wrapper)),
    });
    settled.collect()
}
