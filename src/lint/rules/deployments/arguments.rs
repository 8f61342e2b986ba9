//! Arguments that Go's `flag` package refuses or never reads, and those that plimsoll cannot read.

use super::is_ancient;
use crate::analysis::deployment::Input;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Component;
use crate::project::model::components::{Flag, ValueKind, boolean, flag_name};
use crate::syntax::go::duration::Duration;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_FLAG_VALUE, &STRAY_ARGUMENT, &UNCHECKED_DEPLOYMENT], checks: &[Check::Project(check)] };

static INVALID_FLAG_VALUE: Rule = Rule {
    name: "invalid-flag-value",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A flag of one of Prow's programs has no value, or one that is not the boolean, number or duration \
        that it takes. The program exits at start. It is a warning where a flag takes the next flag as its value.",
};

static STRAY_ARGUMENT: Rule = Rule {
    name: "stray-argument",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An argument of one of Prow's programs is not a flag, so it and all that follow are ignored. A \
        boolean flag takes its value only after `=`: `--dry-run false` turns the dry run on.",
};

static UNCHECKED_DEPLOYMENT: Rule = Rule {
    name: "unchecked-deployment",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "The manifest of one of Prow's programs leaves its arguments or mounts to a shell, a variable or a \
        patch. Nothing is concluded from what it seems to lack. To have it all checked, list the rendered manifests.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    for component in cx.analysis.deployment().all() {
        unchecked(component, out);
        stray(component, out);
        if !is_ancient(component) {
            values(component, out);
        }
    }
}

fn unchecked(component: &Component<'_>, out: &mut Findings) {
    let name = component.workload.name();
    let paths = || Input::ALL.into_iter().flat_map(|input| input.paths(component));
    if let Some(patch) = &component.patched_by {
        let message = format!("a patch may change `{name}`, so its mounts and the flags that it lacks are not checked");
        out.add(&UNCHECKED_DEPLOYMENT, &component.arguments_at, message)
            .label(patch, "the patch")
            .help("list the output of `kustomize build` under `manifests`");
    } else if let Some(at) = &component.arguments.hidden_by {
        out.add(&UNCHECKED_DEPLOYMENT, at, format!("this may pass any flags to `{name}`, and they are not checked"))
            .help("write the flags under `args`");
    } else if let Some(flag) = paths().find(|flag| flag.path.is_none()) {
        out.add(&UNCHECKED_DEPLOYMENT, flag.at, "this path is relative or filled in later, so it is not checked");
    } else if paths().next().is_some() && component.mounts().is_empty() {
        let message = format!("`{name}` looks like a part of a larger manifest, so its paths are not checked");
        out.add(&UNCHECKED_DEPLOYMENT, &component.arguments_at, message)
            .help("list the whole manifest, with its `selector` and `volumeMounts`");
    }
}

fn stray(component: &Component<'_>, out: &mut Findings) {
    let [first, rest @ ..] = &component.arguments.unread[..] else { return };
    let (program, text) = (component.program, first.text().unwrap_or_default());
    if rest.is_empty() && matches!(text, "" | "--") {
        return;
    }
    let is_boolean = |flag: &&Flag| {
        program.definition(&flag.name, component.built()).is_some_and(|it| it.kind == ValueKind::Boolean)
            && flag.at.text().is_some_and(|written| !written.contains('='))
    };
    let switch = component.arguments.flags.last().filter(is_boolean).filter(|_| boolean(text).is_some());
    let ignored = if rest.is_empty() { "it" } else { "it and all that follows" };
    let finding =
        out.add(&STRAY_ARGUMENT, first, format!("this argument is not a flag, so {} ignores {ignored}", program.name));
    match switch {
        Some(flag) => finding.label(&flag.at, "this alone means true").help(format!("write `--{}={text}`", flag.name)),
        None => finding.help("remove it, or write it as `--NAME=VALUE`"),
    };
    if rest.is_empty() && switch.is_some() && boolean(text) == Some(true) {
        finding.severity(Severity::Note);
    }
}

fn values(component: &Component<'_>, out: &mut Findings) {
    let program = component.program;
    // A patch may append the value, or replace it.
    let severity = if component.patched_by.is_none() { Severity::Error } else { Severity::Warning };
    if let Some(at) = &component.arguments.dangling {
        out.add(&INVALID_FLAG_VALUE, at, format!("this flag has no value, so {} exits at start", program.name))
            .severity(severity)
            .help("write `--NAME=VALUE`");
    }
    for flag in &component.arguments.flags {
        let Some(value) = flag.literal() else { continue };
        let Some(definition) = program.definition(&flag.name, component.built()) else { continue };
        // Only a date tells which of several kinds applies.
        let has_changed = program.history(&flag.name).any(|other| other.kind != definition.kind);
        if let Some(wanted) = misfit(definition.kind, value).filter(|_| !has_changed || component.version.is_some()) {
            let message = format!("{} cannot read this value of `--{}`, and exits at start", program.name, flag.name);
            out.add(&INVALID_FLAG_VALUE, &flag.at, message).severity(severity).help(format!("write {wanted}"));
        } else if let Some(next) = flag_name(value).filter(|next| program.history(next).next().is_some()) {
            let message = format!("`--{}` has no value, and takes the flag `--{next}` for one", flag.name);
            out.add(&INVALID_FLAG_VALUE, &flag.name_at, message)
                .severity(Severity::Warning)
                .help("write `--NAME=VALUE`");
        }
    }
}

/// What the flag takes, if the value is certainly something else.
fn misfit(kind: ValueKind, value: &str) -> Option<&'static str> {
    let digits = value.trim_start_matches(['+', '-']).to_ascii_lowercase();
    let may_be_integer = ["0x", "0o", "0b"].iter().any(|base| digits.starts_with(base))
        || (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_'));
    match kind {
        ValueKind::Boolean if boolean(value).is_none() => Some("`true` or `false`"),
        ValueKind::Integer if !may_be_integer => Some("a whole number"),
        ValueKind::Duration if Duration::parse(value).is_err() => Some("a duration with its unit, such as `90s`"),
        _ => None,
    }
}
