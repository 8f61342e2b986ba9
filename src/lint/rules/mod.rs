//! The table of rules, in one folder for each subject. `check` and `checkconfig` are two selections from it.

pub mod annotations;
pub mod checkouts;
pub mod clusters;
pub mod commands;
pub mod components;
pub mod delivery;
pub mod deployments;
pub mod files;
pub mod go_templates;
pub mod jobs;
pub mod merging;
pub mod patterns;
pub mod plugins;
pub mod pods;
pub mod presets;
pub mod project;
pub mod queues;
pub mod schedules;
pub mod selectors;
pub mod shipwright;
pub mod supplemental;
pub mod testgrid;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Family, Rule};
use crate::base::finding::Finding;

pub static FAMILIES: &[&Family] = &[
    &files::reading::FAMILY,
    &files::unknown_fields::FAMILY,
    &files::retired::FAMILY,
    &project::settings::FAMILY,
    &project::comments::FAMILY,
    &project::job_templates::FAMILY,
    &project::policies::FAMILY,
    &project::unfinished::FAMILY,
    &jobs::names::FAMILY,
    &jobs::duplicates::FAMILY,
    &jobs::agent::FAMILY,
    &jobs::metadata::FAMILY,
    &jobs::triggers::FAMILY,
    &jobs::clone_paths::FAMILY,
    &jobs::refs::FAMILY,
    &jobs::containers::FAMILY,
    &jobs::decoration::FAMILY,
    &jobs::tekton::FAMILY,
    &jobs::in_repo::FAMILY,
    &schedules::syntax::FAMILY,
    &schedules::cron::FAMILY,
    &presets::duplicates::FAMILY,
    &presets::labels::FAMILY,
    &queues::limits::FAMILY,
    &queues::concurrency::FAMILY,
    &patterns::branches::FAMILY,
    &patterns::siblings::FAMILY,
    &patterns::overlap::FAMILY,
    &patterns::paths::FAMILY,
    &patterns::triggers::FAMILY,
    &patterns::syntax::FAMILY,
    &pods::clashes::FAMILY,
    &pods::validity::FAMILY,
    &pods::images::FAMILY,
    &pods::units::FAMILY,
    &pods::advice::FAMILY,
    &commands::arguments::FAMILY,
    &commands::scripts::FAMILY,
    &checkouts::branches::FAMILY,
    &checkouts::files::FAMILY,
    &annotations::known::FAMILY,
    &annotations::schemas::FAMILY,
    &testgrid::files::FAMILY,
    &testgrid::names::FAMILY,
    &testgrid::references::FAMILY,
    &testgrid::settings::FAMILY,
    &clusters::files::FAMILY,
    &clusters::aliases::FAMILY,
    &clusters::objects::FAMILY,
    &clusters::opened_keys::FAMILY,
    &clusters::nodes::FAMILY,
    &clusters::limits::FAMILY,
    &clusters::quotas::FAMILY,
    &clusters::runtime::FAMILY,
    &deployments::flags::FAMILY,
    &deployments::arguments::FAMILY,
    &deployments::dry_run::FAMILY,
    &deployments::paths::FAMILY,
    &deployments::unread::FAMILY,
    &deployments::needs::FAMILY,
    &deployments::services::FAMILY,
    &deployments::plugins::FAMILY,
    &selectors::plank::FAMILY,
    &selectors::jenkins::FAMILY,
    &shipwright::schema::FAMILY,
    &shipwright::settings::FAMILY,
    &shipwright::overrides::FAMILY,
    &shipwright::annotations::FAMILY,
    &shipwright::retention::FAMILY,
    &shipwright::references::FAMILY,
    &shipwright::parameters::FAMILY,
    &shipwright::owners::FAMILY,
    &components::general::FAMILY,
    &components::controllers::FAMILY,
    &components::deck::FAMILY,
    &components::gangway::FAMILY,
    &components::gerrit::FAMILY,
    &components::cluster_field::FAMILY,
    &components::slack::FAMILY,
    &plugins::enabled::FAMILY,
    &plugins::scopes::FAMILY,
    &plugins::settings::FAMILY,
    &plugins::events::FAMILY,
    &plugins::milestones::FAMILY,
    &plugins::boards::FAMILY,
    &plugins::updater::FAMILY,
    &plugins::companions::FAMILY,
    &plugins::tide_labels::FAMILY,
    &supplemental::merging::FAMILY,
    &supplemental::layout::FAMILY,
    &merging::settings::FAMILY,
    &merging::queries::FAMILY,
    &merging::unmanaged::FAMILY,
    &merging::strict::FAMILY,
    &merging::protection::FAMILY,
    &merging::context_policy::FAMILY,
    &merging::agreement::FAMILY,
    &merging::shadowing::FAMILY,
    &merging::keys::FAMILY,
    &merging::repo_names::FAMILY,
    &merging::reach::FAMILY,
    &go_templates::FAMILY,
    &delivery::config_maps::FAMILY,
    &delivery::mounted::FAMILY,
    &delivery::leaks::FAMILY,
    &delivery::unloaded::FAMILY,
];

/// While one of these has a finding, something else goes unchecked.
static OBSTACLES: &[&Rule] = &[
    &files::reading::UNREADABLE_FILE,
    &files::reading::YAML_SYNTAX,
    &files::reading::INVALID_VALUE,
    &project::settings::NO_CONFIG,
    &project::settings::INVALID_PROJECT_SETTING,
    &project::policies::INVALID_POLICY,
    &project::job_templates::INVALID_JOB_TEMPLATE,
    &project::job_templates::STALE_OUTPUT,
    &annotations::schemas::INVALID_ANNOTATION_SCHEMA,
    &testgrid::files::UNUSABLE_TESTGRID_FILE,
    &clusters::files::INVALID_MANIFEST,
    &clusters::files::UNUSABLE_NODE_FILE,
];

/// While one of these has a finding, the configuration cannot be applied.
static UNDELIVERABLE: &[&Rule] = &[
    &delivery::config_maps::CONFIG_MAP_TOO_LARGE,
    &delivery::config_maps::INVALID_CONFIG_MAP,
    &delivery::mounted::GZIP_NOT_UNPACKED,
    &delivery::leaks::SECRET_IN_CONFIG_MAP,
];

/// What these find depends on the clones that a machine has, and on their age.
static NEEDING_CLONES: &[&Family] = &[&checkouts::branches::FAMILY, &checkouts::files::FAMILY];

pub fn needs_clones(rule: &Rule) -> bool {
    NEEDING_CLONES.iter().flat_map(|family| family.rules).any(|known| known.name == rule.name)
}

/// Whether a finding stands although its text looks like a placeholder: a shell's variable is none, and a policy or a
/// check of what is delivered cannot be escaped with one.
pub fn holds_for_placeholders(name: &str) -> bool {
    let families =
        [&project::policies::FAMILY, &project::comments::FAMILY, &delivery::leaks::FAMILY, &clusters::files::FAMILY];
    families.iter().chain(commands::FAMILIES).flat_map(|family| family.rules).any(|rule| rule.name == name)
}

/// Whether a note says that something was skipped, which a summary must then mention.
pub fn says_unchecked(name: &str) -> bool {
    [
        &project::unfinished::UNFILLED_PLACEHOLDER,
        &clusters::files::SKIPPED_TEMPLATE,
        &checkouts::branches::UNUSABLE_CHECKOUT,
    ]
    .iter()
    .any(|rule| rule.name == name)
}

pub fn leaves_things_unchecked(finding: &Finding) -> bool {
    is_obstacle(finding.rule)
}

pub fn is_obstacle(name: &str) -> bool {
    OBSTACLES.iter().any(|rule| rule.name == name)
}

/// Whether a baseline or an earlier revision can excuse the findings of a rule.
pub fn admits_baseline(name: &str) -> bool {
    !OBSTACLES.iter().chain(UNDELIVERABLE).any(|rule| rule.name == name)
}

pub fn can_be_accepted(finding: &Finding) -> bool {
    !finding.refused_by_prow && admits_baseline(finding.rule)
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    static ALL: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let mut seen = FxHashSet::default();
        FAMILIES
            .iter()
            .flat_map(|family| family.rules)
            .copied()
            .filter(|rule| seen.insert(std::ptr::from_ref(*rule)))
            .collect()
    });
    ALL.iter().copied()
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::finding::Severity;
    use crate::lint::Prow;

    #[test]
    fn every_rule_has_a_name_of_its_own_and_an_explanation() {
        let mut names = BTreeSet::new();
        for rule in all() {
            assert!(names.insert(rule.name), "{} is listed twice", rule.name);
            assert!(rule.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'), "{}", rule.name);
            assert!(rule.explanation.ends_with('.'), "{}", rule.name);
            assert!(rule.prow != Prow::Refuses || rule.level == Severity::Error, "{}", rule.name);
        }
    }
}
