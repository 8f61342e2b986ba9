//! Plugins and fields that only an older Prow has. Operators pin versions, so they may still be right.

use crate::analysis::deployment::{Age, Versions};
use crate::base::finding::{Finding, Severity};
use crate::lint::{Context, Family, Findings, Prow, Rule, Scope};
use crate::project::load::Role;
use crate::project::model::components::Day;
use crate::syntax::yaml::{Place, Step, UnknownField};

pub static FAMILY: Family = Family { rules: &[&RETIRED_PLUGIN, &RETIRED_FIELD], checks: &[] };

static RETIRED_PLUGIN: Rule = Rule {
    name: "retired-plugin",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A plugin is enabled that Prow no longer has. It works with an older Prow. In a newer one it \
        does nothing, and `checkconfig` refuses the whole plugin configuration. Where image tags date the Prow that \
        runs, it is a note if that still has the plugin, and an error if not.",
};

static RETIRED_FIELD: Rule = Rule {
    name: "retired-field",
    level: Severity::Warning,
    prow: Prow::Warns("unknown-fields"),
    explanation: "A field is set that Prow no longer has. It works with an older Prow; a newer one ignores it. \
        Where image tags date the Prow that runs, it is a note if that still has the field.",
};

struct Retired {
    /// With `*` for any key or item.
    path: &'static str,
    since: Day,
    instead: &'static str,
}

const fn retired(path: &'static str, since: u32, instead: &'static str) -> Retired {
    Retired { path, since: Day(since), instead }
}

const PLUGINS: &[Retired] = &[
    retired("transfer-issue", 20_260_811, "enable `issue-management`"),
    retired("requiresig", 20_201_203, "enable `require-matching-label`"),
];

const CONFIG_FIELDS: &[Retired] = &[
    retired("owners_dir_blacklist", 20_220_527, "use `owners_dir_denylist`"),
    retired("slack_reporter", 20_210_421, "use `slack_reporter_configs`, with the key `*`"),
    retired("deck.rerun_auth_config", 20_210_421, "use `default_rerun_auth_configs`"),
];

const PLUGIN_FIELDS: &[Retired] = &[
    retired("owners.labels_blacklist", 20_220_627, "use `labels_denylist`"),
    retired("slack.mergewarnings.*.whitelist", 20_210_101, "use `exempt_users`"),
    retired("slack.mergewarnings.*.branch_whitelist", 20_210_101, "use `exempt_branches`"),
    retired("requiresig", 20_201_203, "use `require_matching_label`"),
    retired("config_updater.maps.*.namespace", 20_201_110, "list it under `clusters.default`"),
    retired("config_updater.maps.*.additional_namespaces", 20_201_110, "list them under `clusters.default`"),
];

/// Prow went from Tekton's v1beta1 to v1, also under the key `v1beta1`.
const PIPELINE_FIELDS: &[Retired] = &[
    retired("serviceAccountName", 20_240_902, "move it under `taskRunTemplate`"),
    retired("podTemplate", 20_240_902, "move it under `taskRunTemplate`"),
    retired("timeout", 20_240_902, "use `timeouts.pipeline`"),
    retired("resources", 20_240_902, "use `params` and `workspaces`"),
];

/// Reports the plugin if it is a retired one.
pub fn report_plugin(cx: &Context<'_>, name: &str, at: &Place, out: &mut Findings) -> bool {
    let Some(plugin) = PLUGINS.iter().find(|plugin| plugin.path == name) else { return false };
    let prow = if cx.options.scope == Scope::Checkconfig { Prow::Refuses } else { Prow::Passes };
    let message = format!("since {} Prow has no plugin `{name}`", plugin.since.month());
    weigh(cx, out.add_as(&RETIRED_PLUGIN, prow, at, message), plugin, Some("hook"), Severity::Error);
    true
}

/// Reports the field if it is a retired one.
pub fn report_field(cx: &Context<'_>, role: Role, field: &UnknownField, prow: Prow, out: &mut Findings) -> bool {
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
    let message = format!("since {} Prow has no field `{}` here, and ignores it", retired.since.month(), field.name);
    let reader = matches!(role, Role::Plugins | Role::SupplementalPlugins).then_some("hook");
    weigh(cx, out.add_as(&RETIRED_FIELD, prow, field.at.key_span(), message), retired, reader, Severity::Warning);
    true
}

/// By the version of the program that reads it. `checkconfig` stands for today's Prow, whichever runs.
fn weigh(cx: &Context<'_>, finding: &mut Finding, retired: &Retired, reader: Option<&str>, if_gone: Severity) {
    finding.help(format!("with a newer Prow, {}", retired.instead));
    if cx.options.scope != Scope::Everything {
        return;
    }
    match Versions::of(cx, cx.analysis.deployment(), reader).age(retired.since) {
        Age::Older(version) => finding
            .severity(Severity::Note)
            .label(&version.at, format!("your Prow is from {}, and still has it", version.built)),
        Age::Newer(version) => finding
            .severity(if_gone)
            .label(&version.at, format!("your Prow is from {}, and no longer has it", version.built))
            .help(retired.instead),
        Age::Unknown => finding,
    };
}
