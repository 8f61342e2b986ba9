//! The annotations that steer Shipwright.

use crate::base::finding::Severity;
use crate::base::fix::Fix;
use crate::base::words::{closest, is_plain_typo};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::Object;
use crate::project::model::shipwright::{Build, DELETION_ANNOTATION, Version};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &UNQUOTED_BUILD_ANNOTATION,
        &INVALID_DELETION_ANNOTATION,
        &IGNORED_BUILD_ANNOTATION,
        &INVALID_VERIFY_ANNOTATION,
    ],
    checks: &[Check::Project(check)],
};

static UNQUOTED_BUILD_ANNOTATION: Rule = Rule {
    name: "unquoted-build-annotation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "An annotation of a Build or a BuildRun is not a string, so kubectl and the API server refuse the \
        object. An unquoted `true`, `no` or `1` is not a string: quote it.",
};

static INVALID_DELETION_ANNOTATION: Rule = Rule {
    name: "invalid-deletion-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The annotation `build.shipwright.io/build-run-deletion` is neither `\"true\"` nor `\"false\"`. \
        Shipwright silently treats any other text, even `\"True\"`, as false, and the BuildRuns outlive their Build.",
};

static IGNORED_BUILD_ANNOTATION: Rule = Rule {
    name: "ignored-build-annotation",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Shipwright ignores an annotation: it uses the old domain `build.build.dev`, it is misspelt, it is on \
        a BuildRun, or it is `build-run-deletion` on a v1beta1 Build, which has `spec.retention.atBuildDeletion` \
        instead.",
};

static INVALID_VERIFY_ANNOTATION: Rule = Rule {
    name: "invalid-verify-annotation",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The annotation `build.shipwright.io/verify.repository` is not `\"true\"`, `\"false\"` or \
        empty. Shipwright then does not register a Build that has a Git source and no clone secret, and its \
        BuildRuns fail. On any other Build the annotation is not read, and this is a warning.",
};

const VERIFY_ANNOTATION: &str = "build.shipwright.io/verify.repository";
const KNOWN: [&str; 2] = [DELETION_ANNOTATION, VERIFY_ANNOTATION];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for build in objects.builds.iter() {
        for (key, at) in build.at.path("metadata.annotations").entries() {
            if let Some(value) = text(key, &at, out) {
                check_on_build(build, key, value, &at, out);
            }
        }
    }
    for run in objects.build_runs.iter() {
        for (key, at) in run.at.path("metadata.annotations").entries() {
            if text(key, &at, out).is_some() && key == DELETION_ANNOTATION {
                out.add(&IGNORED_BUILD_ANNOTATION, at.key_span(), "this annotation does nothing on a BuildRun")
                    .help("configure deletion on the Build");
            }
        }
    }
}

fn text<'a>(key: &str, at: &'a Place, out: &mut Findings) -> Option<&'a str> {
    if at.as_str().is_none() && !at.is_null() {
        out.add(
            &UNQUOTED_BUILD_ANNOTATION,
            at,
            format!("the value of `{key}` is not a string, so Kubernetes refuses the object"),
        )
        .help(if KNOWN.contains(&key) {
            "write `\"true\"` or `\"false\"`, with the quotes"
        } else {
            "put it in quotes"
        });
        return None;
    }
    at.text()
}

fn check_on_build(build: &Object<Build>, key: &str, value: &str, at: &Place, out: &mut Findings) {
    let is_boolean = ["true", "false"].contains(&value);
    match (key, build.version) {
        (DELETION_ANNOTATION, Version::Alpha) if !is_boolean => {
            out.add(
                &INVALID_DELETION_ANNOTATION,
                at,
                format!("Shipwright reads `{value}` as false, so the BuildRuns outlive this Build"),
            )
            .help("write exactly `\"true\"` or `\"false\"`");
        }
        (DELETION_ANNOTATION, Version::Beta) => {
            out.add(&IGNORED_BUILD_ANNOTATION, at.key_span(), "this annotation does nothing on a v1beta1 Build")
                .help(replacement(DELETION_ANNOTATION, Version::Beta));
        }
        (VERIFY_ANNOTATION, _) if !is_boolean && !value.is_empty() => {
            let (severity, effect) = match clones_anonymously(build) {
                true => (Severity::Error, "so Shipwright does not register this Build"),
                false => (Severity::Warning, "though Shipwright reads it only for a Git source with no clone secret"),
            };
            out.add(&INVALID_VERIFY_ANNOTATION, at, format!("`verify.repository` cannot be `{value}`, {effect}"))
                .severity(severity)
                .help("write exactly `\"true\"` or `\"false\"`");
        }
        (DELETION_ANNOTATION | VERIFY_ANNOTATION, _) => {}
        _ => {
            let moved = key.strip_prefix("build.build.dev/").map(|name| format!("build.shipwright.io/{name}"));
            let Some(meant) =
                KNOWN.into_iter().find(|known| moved.as_deref() == Some(known)).or_else(|| closest(key, KNOWN))
            else {
                return;
            };
            // Turning deletion on must be the author's choice.
            let is_certain =
                meant != DELETION_ANNOTATION && (moved.as_deref() == Some(meant) || is_plain_typo(key, meant));
            out.add(
                &IGNORED_BUILD_ANNOTATION,
                at.key_span(),
                format!("Shipwright does not read `{key}`, so it does nothing"),
            )
            .help(replacement(meant, build.version))
            .fix(
                Fix::replacing(&at.key_span(), key, meant)
                    .filter(|_| (meant, build.version) != (DELETION_ANNOTATION, Version::Beta))
                    .map(|fix| fix.certain_if(is_certain)),
            );
        }
    }
}

fn replacement(annotation: &str, version: Version) -> String {
    match (annotation, version) {
        (DELETION_ANNOTATION, Version::Beta) => "use `spec.retention.atBuildDeletion` instead".to_owned(),
        _ => format!("use `{annotation}`, with exactly `\"true\"` or `\"false\"`"),
    }
}

fn clones_anonymously(build: &Object<Build>) -> bool {
    let source = build.spec.at.get("source");
    let has = |path: &str| source.path(path).has_value();
    match build.version {
        Version::Beta => source.get("type").text() == Some("Git") && has("git") && !has("git.cloneSecret"),
        Version::Alpha => {
            let is_local = build.spec.at.get("sources").items().any(|it| it.get("type").text() == Some("LocalCopy"));
            has("url") && !has("credentials") && !has("bundleContainer") && !is_local
        }
    }
}
