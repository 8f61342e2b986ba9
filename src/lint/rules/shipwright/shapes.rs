//! The fields of Shipwright's objects, in both versions. Kubernetes' own types within them are mostly left open.

use Shape::{Choice, Flag, Integer, List, Map, NonEmptyList, Open, Text, TextMap, Unchecked, UniqueList};

use crate::project::model::shipwright::Version::{self, Alpha, Beta};

#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Flag,
    Integer,
    Choice(&'static [&'static str]),
    TextMap,
    List(&'static Shape),
    NonEmptyList(&'static Shape),
    /// No two items may agree in all of these fields.
    UniqueList(&'static Shape, &'static [&'static str]),
    Map(&'static [Field]),
    /// A map that has other fields too.
    Open(&'static [Field]),
    /// Another rule reports on it.
    Unchecked,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub is_required: bool,
    /// The version that has it, unless both do.
    pub only_in: Option<Version>,
}

const fn may(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, is_required: false, only_in: None }
}

const fn must(name: &'static str, shape: Shape) -> Field {
    Field { is_required: true, ..may(name, shape) }
}

impl Field {
    const fn only(self, version: Version) -> Self {
        Self { only_in: Some(version), ..self }
    }
}

const NAME: Field = must("name", Text);
const TEXTS: Shape = List(&Text);
const ANY_MAP: Shape = Open(&[]);
const SECRET: Shape = Map(&[may("name", Text)]);
const ENV: Field = may("env", List(&Map(&[NAME, may("value", Text), may("valueFrom", ANY_MAP)])));
const VOLUMES: Field = may("volumes", List(&Open(&[NAME])));
const TIMEOUT: Field = may("timeout", Unchecked);
const RETENTION: Field = may("retention", Unchecked);
const NODE_SELECTOR: Field = may("nodeSelector", TextMap).only(Beta);
const TOLERATIONS: Field = may("tolerations", List(&TOLERATION)).only(Beta);
const SCHEDULER: Field = may("schedulerName", Text).only(Beta);
const RUNTIME_CLASS: Field = may("runtimeClassName", Text).only(Beta);
const STEP_RESOURCES: Field = may("stepResources", List(&Map(&[NAME, must("resources", ANY_MAP)]))).only(Beta);

const TOLERATION: Shape = Map(&[
    may("key", Text),
    may("operator", Text),
    may("value", Text),
    may("effect", Text),
    may("tolerationSeconds", Integer),
]);

/// A missing `name` or `key` is an `invalid-build-parameter`.
const KEY: Shape = Map(&[may("name", Text), may("key", Text), may("format", Text)]);
const VALUE: [Field; 3] = [may("value", Text), may("configMapValue", KEY), may("secretValue", KEY)];
const PARAMETER: Shape = Map(&[NAME, VALUE[0], VALUE[1], VALUE[2], may("values", List(&Map(&VALUE)))]);
const PARAMETERS: Field = may("paramValues", List(&PARAMETER));

const IGNORED: Shape =
    Map(&[may("id", TEXTS), may("severity", Choice(&["low", "medium", "high"])), may("unfixed", Flag)]);
const SCAN: Shape = Map(&[may("enabled", Flag), may("failOnFinding", Flag), may("ignore", IGNORED)]);
const IMAGE: Shape = Map(&[
    must("image", Text),
    may("insecure", Flag),
    may("annotations", TextMap),
    may("labels", TextMap),
    may("timestamp", Text),
    may("credentials", SECRET).only(Alpha),
    may("pushSecret", Text).only(Beta),
    may("platforms", UniqueList(&Map(&[must("os", Text), must("arch", Text)]), &["os", "arch"])).only(Beta),
    may("vulnerabilityScan", SCAN).only(Beta),
]);

const LOCAL: Field = may("local", Map(&[may("name", Text), may("timeout", Text)]));
const SOURCE: Shape = Map(&[
    must("type", Text),
    may("contextDir", Text),
    may("git", Map(&[must("url", Text), may("revision", Text), may("cloneSecret", Text), may("depth", Integer)])),
    may("ociArtifact", Map(&[must("image", Text), may("prune", Text), may("pullSecret", Text)])),
    LOCAL,
]);
const ALPHA_SOURCE: Shape = Map(&[
    may("url", Text),
    may("revision", Text),
    may("contextDir", Text),
    may("credentials", SECRET),
    may("bundleContainer", Map(&[must("image", Text), may("prune", Text)])),
]);
const SOURCES: Field =
    may("sources", List(&Map(&[NAME, may("type", Text), may("url", Text), may("timeout", Text)]))).only(Alpha);

const WHEN: Shape = Map(&[
    NAME,
    must("type", Text),
    may("github", Map(&[may("events", NonEmptyList(&Text)), may("branches", TEXTS)])),
    may("image", Map(&[may("names", TEXTS)])),
    may("objectRef", Map(&[may("name", Text), may("status", TEXTS), may("selector", TextMap)])),
]);
const TRIGGER: Shape =
    Map(&[may("when", List(&WHEN)), may("secretRef", SECRET).only(Alpha), may("triggerSecret", Text).only(Beta)]);

const BUILD_SPEC: Shape = Map(&[
    may("source", SOURCE).only(Beta),
    must("source", ALPHA_SOURCE).only(Alpha),
    must("strategy", Map(&[NAME, may("kind", Text), may("apiVersion", Text).only(Alpha), STEP_RESOURCES])),
    must("output", IMAGE),
    may("builder", IMAGE).only(Alpha),
    may("dockerfile", Text).only(Alpha),
    may("trigger", TRIGGER),
    SOURCES,
    PARAMETERS,
    ENV,
    VOLUMES,
    TIMEOUT,
    RETENTION,
    NODE_SELECTOR,
    TOLERATIONS,
    SCHEDULER,
    RUNTIME_CLASS,
]);

/// A run without a Build is a `missing-build`.
const RUN_SPEC: Shape = Map(&[
    may("build", Map(&[may("name", Text), may("spec", BUILD_SPEC)])).only(Beta),
    may("buildRef", Map(&[may("name", Text), may("apiVersion", Text)])).only(Alpha),
    may("buildSpec", BUILD_SPEC).only(Alpha),
    may("source", Map(&[must("type", Text), LOCAL])).only(Beta),
    may("serviceAccount", Text).only(Beta),
    may("serviceAccount", Map(&[may("name", Text), may("generate", Flag)])).only(Alpha),
    may("output", IMAGE),
    may("state", Text),
    SOURCES,
    PARAMETERS,
    ENV,
    VOLUMES,
    TIMEOUT,
    RETENTION,
    NODE_SELECTOR,
    TOLERATIONS,
    SCHEDULER,
    RUNTIME_CLASS,
    STEP_RESOURCES,
]);

const STEP_FIELDS: &[Field] = &[
    NAME,
    may("image", Text),
    may("imagePullPolicy", Text),
    may("command", TEXTS),
    may("args", TEXTS),
    may("workingDir", Text),
    may("resources", ANY_MAP),
    may("securityContext", ANY_MAP),
    may("volumeMounts", List(&Open(&[NAME, must("mountPath", Text)]))),
    ENV,
];
const DEFINITION: Shape =
    Map(&[NAME, must("description", Text), may("type", Text), may("default", Text), may("defaults", TEXTS)]);
const STRATEGY_SPEC: Shape = Map(&[
    must("steps", UniqueList(&Map(STEP_FIELDS), &["name"])).only(Beta),
    must("buildSteps", List(&Open(STEP_FIELDS))).only(Alpha),
    may("parameters", List(&DEFINITION)),
    may("securityContext", Map(&[must("runAsUser", Integer), must("runAsGroup", Integer)])),
    may("volumes", List(&Open(&[NAME, may("overridable", Flag)]))),
]);

const fn object(spec: Field) -> [Field; 5] {
    let metadata = may("metadata", Unchecked);
    [may("apiVersion", Unchecked), may("kind", Unchecked), metadata, spec, may("status", Unchecked)]
}

pub const BUILD: Shape = Map(&object(must("spec", BUILD_SPEC)));
pub const BUILD_RUN: Shape = Map(&object(may("spec", RUN_SPEC)));
pub const STRATEGY: Shape = Map(&object(may("spec", STRATEGY_SPEC)));
