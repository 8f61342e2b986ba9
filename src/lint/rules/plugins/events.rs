//! The events that external plugins ask for.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::choices::EVENTS;

pub static FAMILY: Family = Family { rules: &[&UNKNOWN_EVENT], checks: &[Check::Project(check)] };

static UNKNOWN_EVENT: Rule = Rule {
    name: "unknown-event",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An external plugin lists an event that GitHub does not send. Hook compares the names exactly, so the \
        plugin never gets it. If GitHub has added the event since this release of plimsoll, silence the finding.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(config) = &cx.plugins else { return };
    for (scope, plugins) in &config.external_plugins {
        for (index, plugin) in plugins.iter().enumerate() {
            for (position, event) in plugin.events.iter().enumerate().filter(|(_, it)| !EVENTS.contains(&it.as_str())) {
                let list = cx.find_in_plugins(|root| root.get("external_plugins").entry(scope));
                let at = list.item(index).get("events").item(position);
                let finding = out.add(&UNKNOWN_EVENT, at, format!("GitHub does not send an event `{event}`"));
                let first_word = event.split(['.', ':', '/', ',', ' ']).next().filter(|word| EVENTS.contains(word));
                match first_word {
                    _ if event == "*" => finding.help("to get every event, omit `events`"),
                    Some(word) => {
                        finding.help(format!("write only `{word}`: an entry is one event, with all its actions"))
                    }
                    None => finding
                        .help("write the name of a webhook event, such as `pull_request` or `issue_comment`")
                        .suggest(event, EVENTS.iter().copied()),
                };
            }
        }
    }
}
