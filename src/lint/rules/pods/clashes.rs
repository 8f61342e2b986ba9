//! Variables, volumes, mounts and tolerations that clash with each other or with Prow's, after presets.

use k8s_openapi::api::core::v1::Toleration;
use rustc_hash::FxHashMap;

use crate::base::finding::{Finding, Severity};
use crate::base::words::is_among;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::{Job, ListItem};
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&DUPLICATE_IN_POD, &RESERVED_IN_POD, &UNDEFINED_VOLUME], checks: &[Check::PodShape(check)] };

static DUPLICATE_IN_POD: Rule = Rule {
    name: "duplicate-in-pod",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A variable or a volume is defined twice in a job's pod, or a preset adds a mount or a \
        toleration that is there already. A job cannot override what a preset sets: drop the preset's label, or the \
        job's own definition.",
};

static RESERVED_IN_POD: Rule = Rule {
    name: "reserved-in-pod",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job or a preset uses a variable, a volume name or a mount path that Prow reserves.",
};

static UNDEFINED_VOLUME: Rule = Rule {
    name: "undefined-volume",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A container mounts a volume that neither the job nor one of its presets defines.",
};

const JOB_VARIABLES: [&str; 7] = ["CI", "JOB_NAME", "JOB_SPEC", "JOB_TYPE", "PROW_JOB_ID", "BUILD_ID", "BUILD_NUMBER"];
pub const REPO_VARIABLES: [&str; 7] =
    ["REPO_OWNER", "REPO_NAME", "SRC_BASE", "SRC_HOST", "PULL_BASE_REF", "PULL_BASE_SHA", "PULL_REFS"];
pub const PULL_VARIABLES: [&str; 4] = ["PULL_NUMBER", "PULL_PULL_SHA", "PULL_HEAD_REF", "PULL_TITLE"];
pub const UTILITY_MOUNTS: [&str; 3] = ["logs", "code", "tools"];
pub const UTILITY_PATHS: [&str; 3] = ["/logs", "/home/prow/go", "/tools"];
const CREDENTIAL_VOLUMES: [&str; 2] = ["gcs-credentials", "s3-credentials"];

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.containers().is_empty() {
        return;
    }
    for container in 0..job.containers().len() {
        variables(cx, job, container, out);
    }
    let mut volumes = FxHashMap::with_capacity_and_hasher(14, Default::default());
    for volume in job.volumes() {
        let name = volume.value.name.as_str();
        if let Some(first) = volumes.insert(name, volume) {
            duplicate(cx, job, &format!("volume `{name}`"), first, volume, out);
        } else if is_reserved_volume(job, name) {
            blame(&RESERVED_IN_POD, job, volume, "name", format!("decoration reserves the volume name `{name}`"), out)
                .help("choose another name");
        }
    }
    for container in 0..job.containers().len() {
        let mut mounts = FxHashMap::with_capacity_and_hasher(14, Default::default());
        for mount in job.mounts(container) {
            let (name, path) = (mount.value.name.as_str(), mount.value.mount_path.as_str());
            if let Some(first) = mounts.insert(name, mount).filter(|_| mount.preset().is_some()) {
                duplicate(cx, job, &format!("a mount of `{name}`"), first, mount, out);
            } else if is_among(&UTILITY_MOUNTS, name) {
                // A volume of that name is reported already.
                if !volumes.contains_key(name) {
                    blame(&RESERVED_IN_POD, job, mount, "name", format!("decoration mounts `{name}` itself"), out)
                        .help("remove the mount");
                }
            } else if is_among(&UTILITY_PATHS, path) {
                blame(
                    &RESERVED_IN_POD,
                    job,
                    mount,
                    "mountPath",
                    format!("decoration mounts a volume of its own at `{path}`"),
                    out,
                )
                .help("choose another path; a subdirectory is allowed");
            } else if !volumes.contains_key(name) && !is_reserved_volume(job, name) && cx.knows_presets() {
                blame(&UNDEFINED_VOLUME, job, mount, "name", format!("there is no volume `{name}` to mount"), out)
                    .help("define it under `volumes`, or add the label of the preset that does")
                    .suggest(name, volumes.keys().copied());
            }
        }
    }
    tolerations(cx, job, out);
}

fn variables(cx: &Context<'_>, job: &Job, container: usize, out: &mut Findings) {
    let mut seen = FxHashMap::with_capacity_and_hasher(28, Default::default());
    for variable in job.env(container) {
        let name = variable.value.name.as_str();
        if let Some(first) = seen.insert(name, variable) {
            duplicate(cx, job, &format!("variable `{name}`"), first, variable, out);
        } else if is_among(&JOB_VARIABLES, name)
            || (job.kind != JobKind::Periodic && is_among(&REPO_VARIABLES, name))
            || (job.kind == JobKind::Presubmit && is_among(&PULL_VARIABLES, name))
        {
            blame(&RESERVED_IN_POD, job, variable, "name", format!("Prow sets the variable `{name}` itself"), out)
                .help("remove it, or choose another name");
        }
    }
}

pub fn is_reserved_volume(job: &Job, name: &str) -> bool {
    let is_clone_secret = job.decoration.as_ref().is_some_and(|decoration| {
        decoration.oauth_token_secret.as_ref().is_some_and(|secret| secret.name == name)
            || decoration.ssh_key_secrets.iter().any(|secret| secret == name)
    });
    is_among(&UTILITY_MOUNTS, name) || is_among(&CREDENTIAL_VOLUMES, name) || is_clone_secret
}

fn tolerations(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    fn meaning(toleration: &Toleration) -> ([&str; 4], Option<i64>) {
        let Toleration { key, operator, value, effect, toleration_seconds } = toleration;
        ([key, operator, value, effect].map(|text| text.as_deref().unwrap_or("")), *toleration_seconds)
    }
    let mut seen = FxHashMap::default();
    for toleration in job.tolerations() {
        if let Some(first) =
            seen.insert(meaning(toleration.value), toleration).filter(|_| toleration.preset().is_some())
        {
            duplicate(cx, job, "this toleration", first, toleration, out);
        }
    }
}

/// Reports at the part, which is in the job or in a preset.
fn blame<'a, T>(
    rule: &Rule,
    job: &Job,
    part: ListItem<'_, T>,
    field: &str,
    message: String,
    out: &'a mut Findings,
) -> &'a mut Finding {
    let finding = out.add(rule, part.at().get(field), message);
    if let Some(preset) = part.preset() {
        finding.label(job.preset_label_at(preset), "a job that gets this preset");
    }
    finding
}

fn duplicate<T>(
    cx: &Context<'_>,
    job: &Job,
    what: &str,
    first: ListItem<'_, T>,
    second: ListItem<'_, T>,
    out: &mut Findings,
) {
    let name_at = |part: ListItem<'_, T>| -> Place { part.at().get("name") };
    match (first.preset(), second.preset()) {
        (None, Some(preset)) => out
            .add(
                &DUPLICATE_IN_POD,
                name_at(first),
                format!("{what} is defined by the job and by preset `{}`", preset.name()),
            )
            .label(name_at(second), "the preset defines it here")
            .help("a job cannot override a preset: remove this, or the preset's label"),
        (Some(one), Some(other)) if !std::ptr::eq(one, other) => {
            // `duplicate-preset` tells of a preset that was pasted twice.
            let shares_label = one.labels.keys().any(|key| other.labels.contains_key(key));
            if shares_label && cx.inputs.jobs.is_some() && !job.in_repo {
                return;
            }
            let message = format!("{what} is defined by both preset `{}` and preset `{}`", one.name(), other.name());
            // A job that chose both is to blame. If either applies to every job, the presets are.
            if one.labels.is_empty() || other.labels.is_empty() {
                let (chosen, universal) = if other.labels.is_empty() { (first, second) } else { (second, first) };
                out.add(&DUPLICATE_IN_POD, name_at(chosen), message)
                    .label(name_at(universal), "every job gets it from here")
                    .help("remove it from one of the presets")
            } else {
                out.add(&DUPLICATE_IN_POD, job.preset_label_at(other), message)
                    .label(name_at(first), "once here")
                    .label(name_at(second), "and once here")
                    .help("use only one of the two presets")
            }
        }
        _ => out
            .add(&DUPLICATE_IN_POD, name_at(second), format!("{what} is defined twice"))
            .label(name_at(first), "first here")
            .help("remove one of the two"),
    };
}
