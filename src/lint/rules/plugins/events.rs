//! The events that external plugins ask for.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};

pub static FAMILY: Family = Family { rules: &[&UNKNOWN_EVENT], checks: &[Check::Project(check)] };

static UNKNOWN_EVENT: Rule = Rule {
    name: "unknown-event",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An external plugin lists an event that GitHub does not send. Hook compares the names exactly, so the \
        plugin never gets it. If GitHub has added the event since this release of plimsoll, silence the finding.",
};

/// The values of the `X-GitHub-Event` header, with those of GitHub Enterprise Server.
const EVENTS: &str = "branch_protection_configuration branch_protection_rule bypass_request_push_ruleset \
    bypass_request_secret_scanning cache_sync check_run check_suite code_scanning_alert commit_comment create \
    custom_property custom_property_values delete dependabot_alert deploy_key deployment deployment_protection_rule \
    deployment_review deployment_status discussion discussion_comment enterprise fork github_app_authorization gollum \
    installation installation_repositories installation_target issue_comment issue_dependencies issues label \
    marketplace_purchase member membership merge_group meta milestone org_block organization package page_build \
    personal_access_token_request ping project project_card project_column projects_v2 projects_v2_item \
    projects_v2_status_update public pull_request pull_request_review pull_request_review_comment \
    pull_request_review_thread push registry_package release repository repository_advisory repository_dispatch \
    repository_import repository_ruleset repository_vulnerability_alert secret_scanning_alert \
    secret_scanning_alert_location secret_scanning_scan security_advisory security_and_analysis sponsorship star \
    status sub_issues team team_add user watch workflow_dispatch workflow_job workflow_run";

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    let known: Vec<&str> = EVENTS.split(' ').collect();
    for (scope, plugins) in &config.external_plugins {
        for (index, plugin) in plugins.iter().enumerate() {
            for (position, event) in plugin.events.iter().enumerate().filter(|(_, it)| !known.contains(&it.as_str())) {
                let list = cx.find_in_plugins(|root| root.get("external_plugins").entry(scope));
                let at = list.item(index).get("events").item(position);
                let finding = out.add(&UNKNOWN_EVENT, at, format!("GitHub does not send an event `{event}`"));
                let first_word = event.split(['.', ':', '/', ',', ' ']).next().filter(|word| known.contains(word));
                match first_word {
                    _ if event == "*" => finding.help("to get every event, omit `events`"),
                    Some(word) => {
                        finding.help(format!("write only `{word}`: an entry is one event, with all its actions"))
                    }
                    None => finding
                        .help("write the name of a webhook event, such as `pull_request` or `issue_comment`")
                        .suggest(event, known.iter().copied()),
                };
            }
        }
    }
}
