//! Decoding a plugin configuration, whose `plugins` section has two forms.

use std::collections::BTreeMap;

use super::reader::Reader;
use crate::base::sorting::CollectMap;
use crate::project::model::Plugins;
use crate::project::model::plugins::OrgPlugins;
use crate::syntax::yaml::Coercion;

pub fn decode(reader: &mut Reader) -> Plugins {
    let mut config: Plugins = reader.decode_root(Coercion::On);
    let at = reader.root().get("plugins");
    let is_old_form = at.entries().any(|(_, entry)| entry.is_list()) && !at.entries().any(|(_, entry)| entry.is_map());
    config.plugins.0 = if is_old_form {
        let lists: BTreeMap<String, Vec<String>> = reader.decode_apart(&at);
        lists
            .into_iter()
            .map(|(scope, plugins)| (scope, OrgPlugins { plugins, excluded_repos: Vec::new() }))
            .collect_map()
    } else {
        reader.decode_apart(&at)
    };
    config
}
