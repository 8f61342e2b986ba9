//! Plugins that the deployed hook is too old to have.

use crate::analysis::deployment::{Age, Versions};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::components::Day;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&PLUGIN_NEWER_THAN_HOOK], checks: &[Check::Project(check)] };

static PLUGIN_NEWER_THAN_HOOK: Rule = Rule {
    name: "plugin-newer-than-hook",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A plugin is enabled that Prow gained after the deployed hook was built. Hook passes over a name \
        that it does not know, so the plugin does nothing until the image is upgraded.",
};

const ADDED: &[(&str, Day)] = &[
    ("cherry-pick-approved", Day(20_231_130)),
    ("issue-management", Day(20_260_217)),
    ("rifle", Day(20_260_821)),
    ("testfreeze", Day(20_220_315)),
];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let deployment = cx.analysis.deployment();
    // Only hook's own tag counts: other images may lag behind it.
    if deployment.running("hook").next().is_none() {
        return;
    }
    let versions = Versions::of(cx, deployment, Some("hook"));
    for (name, added) in ADDED {
        let Age::Older(hook) = versions.age(*added) else { continue };
        for at in enabled_at(cx, name) {
            out.add(&PLUGIN_NEWER_THAN_HOOK, at, format!("Prow has `{name}` only since {added}, so it does nothing"))
                .label(&hook.at, format!("built on {}", hook.built))
                .help("upgrade hook");
        }
    }
}

/// Each place where a plugin is turned on.
pub(super) fn enabled_at<'a>(cx: &'a Context<'_>, name: &'a str) -> impl Iterator<Item = Place> + 'a {
    let scopes = cx.plugins.iter().flat_map(|config| &config.plugins.0);
    scopes.filter(move |(_, entry)| entry.plugins.iter().any(|it| it == name)).map(move |(scope, _)| {
        cx.find_in_plugins(|root| {
            let entry = root.get("plugins").entry(scope);
            if entry.is_list() { entry.find(name) } else { entry.get("plugins").find(name) }
        })
    })
}
