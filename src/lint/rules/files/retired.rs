//! Plugins and fields that only an older Prow has. Operators pin versions, so they may still be right.

use crate::base::finding::Severity;
use crate::lint::{Context, Family, Findings, Prow, Rule, Scope};
use crate::project::load::Role;
use crate::syntax::yaml::{Place, Step, UnknownField};

pub static FAMILY: Family = Family { rules: &[&RETIRED_PLUGIN, &RETIRED_FIELD], checks: &[] };

static RETIRED_PLUGIN: Rule = Rule {
    name: "retired-plugin",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A plugin is enabled that Prow no longer has. It works with an older Prow, but a newer one \
        refuses the whole plugin configuration, and so does `checkconfig`. Replace it when you upgrade.",
};

static RETIRED_FIELD: Rule = Rule {
    name: "retired-field",
    level: Severity::Warning,
    prow: Prow::Warns("unknown-fields"),
    explanation: "A field is set that Prow no longer has. It works with an older Prow; a newer one ignores it. \
        Replace it when you upgrade.",
};

struct Retired {
    /// With `*` for any key or item.
    path: &'static str,
    since: &'static str,
    instead: &'static str,
}

const fn retired(path: &'static str, since: &'static str, instead: &'static str) -> Retired {
    Retired { path, since, instead }
}

const PLUGINS: &[Retired] = &[
    retired("transfer-issue", "August 2026", "enable `issue-management`"),
    retired("requiresig", "December 2020", "enable `require-matching-label`"),
];

const CONFIG_FIELDS: &[Retired] = &[
    retired("owners_dir_blacklist", "May 2022", "use `owners_dir_denylist`"),
    retired("slack_reporter", "April 2021", "use `slack_reporter_configs`, with the key `*`"),
    retired("deck.rerun_auth_config", "April 2021", "use `default_rerun_auth_configs`"),
];

const PLUGIN_FIELDS: &[Retired] = &[
    retired("owners.labels_blacklist", "June 2022", "use `labels_denylist`"),
    retired("slack.mergewarnings.*.whitelist", "January 2021", "use `exempt_users`"),
    retired("slack.mergewarnings.*.branch_whitelist", "January 2021", "use `exempt_branches`"),
    retired("requiresig", "December 2020", "use `require_matching_label`"),
    retired("config_updater.maps.*.namespace", "November 2020", "list it under `clusters.default`"),
    retired("config_updater.maps.*.additional_namespaces", "November 2020", "list them under `clusters.default`"),
];

/// Prow went from Tekton's v1beta1 to v1, also under the key `v1beta1`.
const PIPELINE_FIELDS: &[Retired] = &[
    retired("serviceAccountName", "September 2024", "move it under `taskRunTemplate`"),
    retired("podTemplate", "September 2024", "move it under `taskRunTemplate`"),
    retired("timeout", "September 2024", "use `timeouts.pipeline`"),
    retired("resources", "September 2024", "use `params` and `workspaces`"),
];

/// Reports the plugin if it is a retired one.
pub fn report_plugin(cx: &Context<'_>, name: &str, at: &Place, out: &mut Findings) -> bool {
    let Some(plugin) = PLUGINS.iter().find(|plugin| plugin.path == name) else { return false };
    let prow = if cx.options.scope == Scope::Checkconfig { Prow::Refuses } else { Prow::Passes };
    let message = format!("since {} Prow has no plugin `{name}`, and refuses a config that enables it", plugin.since);
    out.add_as(&RETIRED_PLUGIN, prow, at, message).help(format!("with a newer Prow, {} instead", plugin.instead));
    true
}

/// Reports the field if it is a retired one.
pub fn report_field(role: Role, field: &UnknownField, prow: Prow, out: &mut Findings) -> bool {
    let steps = field.parent.iter().map(|step| if let Step::Key(key) = step { key.as_str() } else { "*" });
    let steps: Vec<&str> = steps.chain([field.name.as_str()]).collect();
    let (table, steps) = match (role, steps.as_slice()) {
        (_, [.., "pipeline_run_spec" | "v1beta1", name]) => (PIPELINE_FIELDS, std::slice::from_ref(name)),
        (Role::Config | Role::SupplementalConfig, steps) => (CONFIG_FIELDS, steps),
        (Role::Plugins | Role::SupplementalPlugins, steps) => (PLUGIN_FIELDS, steps),
        _ => return false,
    };
    let is_here = |retired: &&Retired| {
        retired.path.split('.').count() == steps.len()
            && retired
                .path
                .split('.')
                .zip(steps)
                .all(|(wanted, step)| wanted == "*" || wanted.eq_ignore_ascii_case(step))
    };
    let Some(retired) = table.iter().find(is_here) else { return false };
    let message = format!("since {} Prow has no field `{}` here, and ignores it", retired.since, field.name);
    out.add_as(&RETIRED_FIELD, prow, field.at.key_span(), message)
        .help(format!("with a newer Prow, {}", retired.instead));
    true
}
