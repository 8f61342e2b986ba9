//! What Prow cannot merge from a supplemental file.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::claims;
use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;
use crate::project::model::shape::{CONFIG, Layout, PLUGINS, Shape};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&UNMERGEABLE_SETTING, &SET_IN_TWO_FILES],
    checks: &[Check::Project(config), Check::Project(plugins)],
};

static UNMERGEABLE_SETTING: Rule = Rule {
    name: "unmergeable-setting",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A supplemental file sets something that only the main file may. Of `config.yaml`, only \
        `branch-protection`, `slack_reporter_configs`, `tide.merge_method` and `tide.queries` can be split. Of \
        `plugins.yaml`: `plugins`, `external_plugins`, `approve`, `bugzilla`, `lgtm`, `triggers`, `welcome` and \
        `label.restricted_labels`.",
};

static SET_IN_TWO_FILES: Rule = Rule {
    name: "set-in-two-files",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A supplemental file sets what the main file or another supplemental file has set. Prow does not \
        merge two protection policies for the same place, even if their fields differ.",
};

const CONFIG_SECTIONS: &[&str] = &["branch-protection", "slack_reporter_configs", "tide.merge_method", "tide.queries"];
const PLUGIN_SECTIONS: &[&str] =
    &["plugins", "external_plugins", "approve", "bugzilla", "lgtm", "triggers", "welcome", "label.restricted_labels"];

fn config(cx: &Context<'_>, out: &mut Findings) {
    check(cx, [Role::Config, Role::SupplementalConfig], &CONFIG, CONFIG_SECTIONS, out);
}

fn plugins(cx: &Context<'_>, out: &mut Findings) {
    if cx.merges_plugin_supplements() {
        check(cx, [Role::Plugins, Role::SupplementalPlugins], &PLUGINS, PLUGIN_SECTIONS, out);
    }
}

fn check(cx: &Context<'_>, [main, supplement]: [Role; 2], shape: &Shape, mergeable: &[&str], out: &mut Findings) {
    if cx.files_of(supplement).next().is_none() {
        return;
    }
    cx.files_of(supplement).for_each(|file| sections(&file.root, shape.root(), "", mergeable, out));

    let mut owners = FxHashMap::default();
    for (index, file) in cx.files_of(main).chain(cx.files_of(supplement)).enumerate() {
        for claim in claims::of(file) {
            let Some(what) = claim.exclusive else { continue };
            let (owner, first) = owners.entry(what.clone()).or_insert_with(|| (index, claim.at.clone()));
            if *owner != index {
                out.add(
                    &SET_IN_TWO_FILES,
                    claim.at.key_span(),
                    format!("{what} is already set in `{}`", first.source().path),
                )
                .label(first.key_span(), "first set here")
                .help("keep it in one file");
            }
        }
    }
}

fn sections(at: &Place, layout: Layout<'_>, prefix: &str, mergeable: &[&str], out: &mut Findings) {
    for (key, value) in at.entries() {
        let (Some(layout), path) = (layout.field(key), format!("{prefix}{}", key.to_lowercase())) else { continue };
        let inner_prefix = format!("{path}.");
        if mergeable.iter().any(|section| section.starts_with(&inner_prefix)) {
            sections(&value, layout, &inner_prefix, mergeable, out);
        } else if !mergeable.contains(&path.as_str()) && is_set(&value, layout) {
            out.add(
                &UNMERGEABLE_SETTING,
                value.key_span(),
                format!("`{prefix}{key}` cannot be set in a supplemental file"),
            )
            .help(format!("move it to the main file; only {} can be split", quoted(mergeable)));
        }
    }
}

/// Whether Go gets anything but the zero value. An empty list or map is not that.
fn is_set(at: &Place, layout: Layout<'_>) -> bool {
    if at.is_null() {
        return false;
    }
    if layout.is_optional() {
        return true;
    }
    if layout.fields().next().is_some() {
        return at.entries().any(|(key, value)| layout.field(key).is_some_and(|layout| is_set(&value, layout)));
    }
    let value = at.to_json();
    !(value == "" || value == Value::Bool(false) || value.as_f64() == Some(0.0))
}
