//! How long BuildRuns are kept, and may take.

use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::shipwright::{DELETION_ANNOTATION, Version};
use crate::syntax::go::duration::Duration;
use crate::syntax::yaml::Place;

pub static FAMILY: Family =
    Family { rules: &[&INVALID_BUILD_RETENTION, &INVALID_BUILD_DURATION], checks: &[Check::Project(check)] };

static INVALID_BUILD_RETENTION: Rule = Rule {
    name: "invalid-build-retention",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The `retention` of a Build or a BuildRun has a field or a value that its CRD refuses. Limits \
        are whole numbers from 1 to 10000, and only a Build has them. `atBuildDeletion` is a boolean, and only a \
        v1beta1 Build has it.",
};

static INVALID_BUILD_DURATION: Rule = Rule {
    name: "invalid-build-duration",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A TTL or a timeout of a Build or a BuildRun is not a Go duration. The CRD lets `7d` through, but \
        Shipwright's controller cannot decode the object. Write it in hours: `168h`.",
};

const TIMES_TO_LIVE: [&str; 2] = ["ttlAfterFailed", "ttlAfterSucceeded"];
const BUILD_FIELDS: [&str; 5] =
    [TIMES_TO_LIVE[0], TIMES_TO_LIVE[1], "failedLimit", "succeededLimit", "atBuildDeletion"];
const LARGEST_LIMIT: f64 = 10_000.0;

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for build in objects.builds.iter() {
        check_spec(&build.spec.at, &BUILD_FIELDS, build.version, out);
    }
    for run in objects.build_runs.iter() {
        check_spec(&run.at.get("spec"), &TIMES_TO_LIVE, run.version, out);
        if let Some(embedded) = &run.embedded {
            check_spec(&embedded.at, &BUILD_FIELDS, run.version, out);
        }
    }
}

fn check_spec(spec: &Place, fields: &[&str], version: Version, out: &mut Findings) {
    check_duration("timeout", &spec.get("timeout"), out);
    let retention = spec.get("retention");
    if retention.has_value() && !retention.is_map() {
        out.add(
            &INVALID_BUILD_RETENTION,
            &retention,
            "`retention` must be a map, so the API server refuses this object",
        )
        .help(format!("its fields are {}", quoted(fields)));
    }
    for (field, at) in retention.entries().filter(|(_, at)| !at.is_null()) {
        match field {
            _ if !fields.contains(&field) => {
                out.add(
                    &INVALID_BUILD_RETENTION,
                    at.key_span(),
                    format!("`retention` has no field `{field}` here, so it is refused or dropped"),
                )
                .help(if BUILD_FIELDS.contains(&field) { "set it on the Build" } else { "remove it" })
                .suggest(field, fields.iter().copied());
            }
            "atBuildDeletion" if version == Version::Alpha => {
                out.add(
                    &INVALID_BUILD_RETENTION,
                    at.key_span(),
                    "v1alpha1 has no `atBuildDeletion`, so it is refused or dropped",
                )
                .help(format!("move to v1beta1, or use the annotation `{DELETION_ANNOTATION}`"));
            }
            "atBuildDeletion" if !at.to_json().is_boolean() => {
                out.add(
                    &INVALID_BUILD_RETENTION,
                    &at,
                    "`atBuildDeletion` must be a boolean, so the API server refuses this object",
                )
                .help("write `true` or `false`, without quotes");
            }
            "failedLimit" | "succeededLimit" => check_limit(field, &at, version, out),
            "atBuildDeletion" => {}
            _ => check_duration(field, &at, out),
        }
    }
}

fn check_limit(field: &str, at: &Place, version: Version, out: &mut Findings) {
    let (severity, effect) = match at.to_json().as_f64().filter(|limit| limit.fract() == 0.0 && *limit >= 1.0) {
        Some(limit) if limit <= LARGEST_LIMIT => return,
        Some(_) if version == Version::Alpha => (Severity::Warning, "in v1beta1, the version this object is stored as"),
        _ => (Severity::Error, "or the API server refuses this object"),
    };
    out.add(
        &INVALID_BUILD_RETENTION,
        at,
        format!("`{field}` must be a whole number from 1 to {LARGEST_LIMIT}, {effect}"),
    )
    .severity(severity)
    .help("write the number without quotes, or omit it to keep every BuildRun");
}

fn check_duration(field: &str, at: &Place, out: &mut Findings) {
    let why = match at.as_str().map(Duration::parse) {
        _ if !at.has_value() => return,
        Some(Ok(_)) => return,
        Some(Err(why)) => why,
        None => "it must be a string with a unit".to_owned(),
    };
    out.add(
        &INVALID_BUILD_DURATION,
        at,
        format!("`{field}` is not a Go duration, so Shipwright cannot read this object: {why}"),
    )
    .help("use hours, minutes and seconds, such as `168h` or `1h30m`");
}
