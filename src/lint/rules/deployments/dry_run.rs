//! Programs that change nothing unless a flag tells them to.

use super::{fatal, is_ancient};
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Component;
use crate::project::model::components::Day;

pub static FAMILY: Family = Family { rules: &[&DRY_RUN], checks: &[Check::Project(check)] };

static DRY_RUN: Rule = Rule {
    name: "dry-run",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "One of Prow's programs is deployed as a dry run. Most are, unless they get `--dry-run=false`; \
        branchprotector and peribolos need `--confirm`. A dry run that is asked for in so many words is a note, \
        except in hook, status-reconciler, jenkins-operator, sub and gangway, which exit at start in one.",
};

enum Effect {
    /// It asks for a client for ProwJobs, and a dry run has none.
    Exits,
    Idles(&'static str),
    /// The flag reaches nothing that writes.
    Nothing,
}

/// Until `--deck-url` was dropped, a dry run read its ProwJobs from Deck.
const EXITS_SINCE: Day = Day(20_210_831);

/// Only for the programs whose default is a dry run.
fn effect(component: &Component<'_>) -> Option<Effect> {
    let is_older = component.built().is_some_and(|built| built <= EXITS_SINCE);
    Some(match component.program.name {
        "gangway" | "hook" | "jenkins-operator" | "status-reconciler" | "sub" if !is_older => Effect::Exits,
        "hook" | "jenkins-operator" | "status-reconciler" | "sub" => Effect::Idles("starts no job"),
        "horologium" => Effect::Nothing,
        "prow-controller-manager" if !runs_plank(component) => Effect::Nothing,
        "prow-controller-manager" => Effect::Idles("starts no pod"),
        "sinker" => Effect::Idles("deletes no pod"),
        "tide" => Effect::Idles("merges nothing"),
        "peribolos" if component.flag("dump").is_some() => return None,
        "branchprotector" | "cherrypicker" | "invitations-accepter" | "needs-rebase" | "peribolos" | "refresh" => {
            Effect::Idles("changes nothing on GitHub")
        }
        _ => return None,
    })
}

fn runs_plank(component: &Component<'_>) -> bool {
    let controllers = component.flags("enable-controller");
    controllers.is_empty() || controllers.iter().any(|flag| flag.value == "plank")
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    for component in cx.analysis.deployment().all().filter(|it| !is_ancient(it)) {
        let Some(effect) = effect(component) else { continue };
        let program = component.program.name;
        let (name, when_dry, remedy) = match component.program.history("confirm").next() {
            Some(_) => ("confirm", false, "`--confirm`"),
            None => ("dry-run", true, "`--dry-run=false`"),
        };
        let given = component.flag(name);
        let (at, cause) = match &given {
            None if component.lacks(name) => (&component.arguments_at, format!("without {remedy}")),
            Some(flag) if flag.boolean() == Some(when_dry) && component.shows_all_flags() => {
                (&flag.at, "with this flag".to_owned())
            }
            _ => continue,
        };
        let (severity, outcome, help) = match effect {
            Effect::Exits => (fatal(component), "exits at start", format!("pass {remedy}")),
            Effect::Idles(outcome) if given.is_some() => (Severity::Note, outcome, format!("to end it, pass {remedy}")),
            Effect::Idles(outcome) => {
                (Severity::Warning, outcome, format!("pass {remedy}, or `--{name}={when_dry}` if a dry run is meant"))
            }
            Effect::Nothing => {
                // Whoever asks for a dry run relies on it.
                let severity = if given.is_some() { Severity::Warning } else { Severity::Note };
                (severity, "changes ProwJobs all the same", format!("pass {remedy}, or set `replicas: 0` to stop it"))
            }
        };
        out.add(&DRY_RUN, at, format!("{cause}, {program} is in a dry run, and {outcome}"))
            .severity(severity)
            .help(help);
    }
}
