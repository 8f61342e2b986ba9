//! Flags that a program does not have, on the day that its image was built.

use super::{is_ancient, label_version};
use crate::base::finding::Severity;
use crate::base::words::{closest, is_plain_typo};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Component;
use crate::project::model::components::{Day, Flag, LAST_KNOWN_DAY};

pub static FAMILY: Family = Family { rules: &[&UNKNOWN_FLAG, &RETIRED_FLAG], checks: &[Check::Project(check)] };

static UNKNOWN_FLAG: Rule = Rule {
    name: "unknown-flag",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "One of Prow's programs is given a flag that it does not have, so it exits at start. It is a warning \
        where the image has no date or may be a fork. It is a note where the image is newer than the Prow that \
        plimsoll knows, unless the flag looks like a typo.",
};

static RETIRED_FLAG: Rule = Rule {
    name: "retired-flag",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "One of Prow's programs is given a flag that it no longer has. A newer image exits at start. It is \
        an error if the image's tag is from after the flag was dropped, and a note if it is from before.",
};

/// The program, or `*`; the flag; and what replaces it.
const SUCCESSORS: &[(&str, &str, &str)] = &[
    ("*", "build-cluster", "kubeconfig"),
    ("*", "github-token-file", "github-token-path"),
    ("*", "token-burst", "github-allowed-burst"),
    ("*", "tokens", "github-hourly-tokens"),
    ("crier", "gcs-workers", "blob-storage-workers"),
    ("crier", "kubernetes-gcs-workers", "kubernetes-blob-storage-workers"),
    ("needs-rebase", "hourly-tokens", "github-hourly-tokens"),
    ("status-reconciler", "blacklist", "denylist"),
];

fn check(cx: &Context<'_>, out: &mut Findings) {
    for component in cx.analysis.deployment().all() {
        let program = component.program;
        for flag in component.arguments.flags.iter().filter(|flag| !program.may_get_from_library(&flag.name)) {
            let history = || program.history(&flag.name);
            let built = component.built();
            let first_added = history().map(|it| it.added).min().flatten();
            let last_dropped =
                history().map(|it| it.dropped).collect::<Option<Vec<_>>>().and_then(|it| it.into_iter().max());
            match (first_added, last_dropped) {
                (Some(added), _) if built.is_some_and(|it| it < added) => too_new(component, flag, added, out),
                (_, Some(dropped)) => retired(component, flag, dropped, out),
                _ if history().next().is_none() && !is_ancient(component) => unknown(component, flag, out),
                _ => {}
            }
        }
    }
}

/// A patch may remove the flag.
fn error_if(is_certain: bool, component: &Component<'_>) -> Severity {
    if is_certain && component.patched_by.is_none() { Severity::Error } else { Severity::Warning }
}

fn too_new(component: &Component<'_>, flag: &Flag, added: Day, out: &mut Findings) {
    let message =
        format!("{} has `--{}` only since {added}, so this image exits at start", component.program.name, flag.name);
    let finding = out.add(&UNKNOWN_FLAG, &flag.name_at, message).severity(error_if(component.is_stock, component));
    label_version(finding.about(&flag.name).help("use a newer image, or remove the flag"), component);
}

fn retired(component: &Component<'_>, flag: &Flag, dropped: Day, out: &mut Findings) {
    let (program, name) = (component.program.name, &flag.name);
    let (severity, effect) = match component.built() {
        Some(built) if built > dropped => (error_if(true, component), "so this image exits at start"),
        Some(built) if built < dropped => (Severity::Note, "but this image is older"),
        _ => (Severity::Warning, "and exits at start if it gets it"),
    };
    let successor = SUCCESSORS.iter().find(|(of, old, _)| ["*", program].contains(of) && old == name);
    let help = successor.map_or_else(|| "remove it".to_owned(), |(_, _, new)| format!("use `--{new}`"));
    let message = format!("since {} {program} has no flag `--{name}`, {effect}", dropped.month());
    let finding = out.add(&RETIRED_FLAG, &flag.name_at, message).severity(severity).about(name);
    finding.help(if severity == Severity::Note { format!("when you upgrade, {help}") } else { help });
    label_version(finding, component);
}

fn unknown(component: &Component<'_>, flag: &Flag, out: &mut Findings) {
    let (program, name, built) = (component.program, flag.name.as_str(), component.built());
    let meant = closest(name, program.flags_on(built.unwrap_or(LAST_KNOWN_DAY)));
    // No version and no fork can have such a name.
    let is_malformed = name.is_empty() || name.starts_with('-') || name.contains(' ');
    let is_newer = built.is_some_and(|built| built >= LAST_KNOWN_DAY);
    if is_newer && meant.is_none() && !is_malformed {
        let message =
            format!("{} had no flag `--{name}` on {LAST_KNOWN_DAY}, but this image may be newer", program.name);
        let finding = out.add(&UNKNOWN_FLAG, &flag.name_at, message).severity(Severity::Note).about(name);
        label_version(finding.help("check it against the program's `--help`"), component);
        return;
    }
    let is_certain = is_malformed || (component.is_stock && built.is_some() && !is_newer);
    let message = format!("`--{name}` is not a flag of Prow's {}, which exits at start if it gets it", program.name);
    let finding = out.add(&UNKNOWN_FLAG, &flag.name_at, message).severity(error_if(is_certain, component)).about(name);
    match meant {
        _ if name.contains(' ') => finding.help("no shell splits this argument: write `--NAME=VALUE`, one to an item"),
        Some(meant) => {
            let written = flag.name_at.text().unwrap_or_default();
            finding.help(format!("did you mean `--{meant}`?")).replace_if(
                is_plain_typo(name, meant),
                written,
                &written.replacen(name, meant, 1),
            )
        }
        None => finding.help("remove it"),
    };
}
