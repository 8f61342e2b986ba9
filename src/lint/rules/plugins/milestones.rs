//! The team that may set milestones.

use rustc_hash::FxHashSet;

use super::enabled::settled;
use super::{list_at, org_of};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::plugins::Milestone;

pub static FAMILY: Family = Family { rules: &[&MILESTONE_WITHOUT_TEAM], checks: &[Check::Project(check)] };

static MILESTONE_WITHOUT_TEAM: Rule = Rule {
    name: "milestone-without-team",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "`milestone` or `milestonestatus` is enabled where `repo_milestone` names no team, so its command \
        works for nobody. Prow takes the entry for `org/repo`, or else the one whose key is `\"\"`. Where the plugin \
        is on for a whole org, and some of its repositories have a team, this is a note.",
};

const PLUGINS: [&str; 2] = ["milestone", "milestonestatus"];
const FIELDS: [&str; 3] = ["maintainers_team", "maintainers_id", "maintainers_friendly_name"];

fn has_team(entry: &Milestone) -> bool {
    !entry.maintainers_team.is_empty() || entry.maintainers_id != 0
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = settled(cx) else { return };
    let (entries, names) = (&config.repo_milestone, cx.analysis.repo_names());
    let orgs_with_entry: FxHashSet<&str> = entries.keys().map(|key| org_of(key)).collect();
    let mut needs_default = false;
    for (scope, enabled) in &config.plugins.0 {
        let Some(plugin) = enabled.plugins.iter().find(|name| PLUGINS.contains(&name.as_str())) else { continue };
        if scope.contains('/') && entries.contains_key(scope) {
            continue;
        }
        needs_default = true;
        // A key that is never looked up has a finding of its own.
        let is_misspelt =
            || names.lacks_org(scope) || names.spellings_of(scope).iter().any(|it| entries.contains_key(it));
        if entries.contains_key("") || entries.contains_key(org_of(scope)) || is_misspelt() {
            continue;
        }
        let is_partly_covered = !scope.contains('/') && orgs_with_entry.contains(scope.as_str());
        let part = if is_partly_covered { "the other repositories of " } else { "" };
        let message = format!("`{plugin}` works for nobody: `repo_milestone` has no team for {part}`{scope}`");
        out.add(&MILESTONE_WITHOUT_TEAM, list_at(cx, scope).find(plugin), message)
            .help("set `maintainers_team` there, under `org/repo` or under the default key `\"\"`")
            .about(scope)
            .severity(if is_partly_covered { Severity::Note } else { Severity::Warning });
    }
    for (key, _) in entries.iter().filter(|(_, entry)| !has_team(entry)) {
        let is_enabled = || key.contains('/') && PLUGINS.iter().any(|it| config.plugins.enabling(it, key).is_some());
        let at = cx.plugins_at("repo_milestone").entry(key);
        let has_typo = at.entries().any(|(field, _)| !FIELDS.iter().any(|known| known.eq_ignore_ascii_case(field)));
        if (key.is_empty() && needs_default || is_enabled()) && !has_typo {
            out.add(&MILESTONE_WITHOUT_TEAM, at.key_span(), "this entry names no team, so nobody may set a milestone")
                .help("set `maintainers_team`");
        }
    }
}
