//! The table of rules. `check` and `checkconfig` are two selections from it.

mod annotations;
mod clusters;
mod components;
mod consequences;
mod cron_slips;
mod delivery;
mod generated;
mod in_repo;
mod jobs;
mod levels;
mod merging;
mod patterns;
mod plugins;
mod pods;
mod policies;
mod presets;
mod project_file;
mod queues;
mod reading;
mod retired;
mod rule;
mod run;
mod selection;
mod selectors;
mod shipwright;
mod slips;
mod supplemental;
mod suppressions;
mod templates;
mod unknown_fields;

pub use reading::unreadable;
pub use rule::{Check, Context, Family, Findings, Prow, Rule};
pub use run::{Outcome, run};
pub use selection::{Options, ProwWarnings, Scope};

static FAMILIES: &[&Family] = &[
    // Files
    &reading::FAMILY,
    &unknown_fields::FAMILY,
    &project_file::FAMILY,
    &suppressions::FAMILY,
    // Jobs
    &jobs::names::FAMILY,
    &jobs::duplicates::FAMILY,
    &jobs::agent::FAMILY,
    &jobs::metadata::FAMILY,
    &jobs::triggers::FAMILY,
    &jobs::schedule::FAMILY,
    &jobs::refs::FAMILY,
    &jobs::containers::FAMILY,
    &jobs::pod_parts::FAMILY,
    &jobs::decoration::FAMILY,
    &jobs::tekton::FAMILY,
    &presets::FAMILY,
    &queues::FAMILY,
    // Patterns
    &patterns::branches::FAMILY,
    &patterns::overlap::FAMILY,
    &patterns::paths::FAMILY,
    &patterns::triggers::FAMILY,
    &cron_slips::FAMILY,
    // Pods
    &pods::FAMILY,
    // Clusters
    &clusters::files::FAMILY,
    &clusters::aliases::FAMILY,
    &clusters::objects::FAMILY,
    &clusters::nodes::FAMILY,
    &clusters::limits::FAMILY,
    &clusters::quotas::FAMILY,
    &clusters::runtime::FAMILY,
    &selectors::plank::FAMILY,
    &selectors::jenkins::FAMILY,
    &shipwright::annotations::FAMILY,
    &shipwright::retention::FAMILY,
    &shipwright::references::FAMILY,
    &shipwright::parameters::FAMILY,
    &shipwright::owners::FAMILY,
    // Prow's components and plugins
    &components::general::FAMILY,
    &components::controllers::FAMILY,
    &components::deck::FAMILY,
    &components::gangway::FAMILY,
    &components::gerrit::FAMILY,
    &components::cluster_field::FAMILY,
    &plugins::enabled::FAMILY,
    &plugins::scopes::FAMILY,
    &plugins::settings::FAMILY,
    &plugins::boards::FAMILY,
    &plugins::updater::FAMILY,
    &plugins::companions::FAMILY,
    &plugins::tide_labels::FAMILY,
    &supplemental::merging::FAMILY,
    &supplemental::layout::FAMILY,
    &in_repo::FAMILY,
    &retired::FAMILY,
    // Merging
    &merging::settings::FAMILY,
    &merging::queries::FAMILY,
    &merging::unmanaged::FAMILY,
    &merging::strict::FAMILY,
    &merging::protection::FAMILY,
    &merging::context_policy::FAMILY,
    &merging::agreement::FAMILY,
    &merging::shadowing::FAMILY,
    &merging::keys::FAMILY,
    // Templates
    &templates::FAMILY,
    &generated::FAMILY,
    // Annotations, slips and house rules
    &annotations::known::FAMILY,
    &annotations::schemas::FAMILY,
    &slips::presets::FAMILY,
    &slips::commands::FAMILY,
    &slips::units::FAMILY,
    &slips::pods::FAMILY,
    &slips::concurrency::FAMILY,
    &slips::slack::FAMILY,
    &policies::FAMILY,
    // Delivery
    &delivery::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| family.rules).copied()
}

pub fn find(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::diagnostic::Severity;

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
