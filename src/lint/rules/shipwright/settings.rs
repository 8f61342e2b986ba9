//! Settings that pass Shipwright's CRDs, and that its controllers refuse.

use super::runs_to_come;
use crate::base::finding::{Finding, Severity};
use crate::base::source::Span;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::objects::Object;
use crate::project::model::shipwright::Version;
use crate::syntax::kube::names;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&INVALID_BUILD_SETTING], checks: &[Check::Project(check)] };

static INVALID_BUILD_SETTING: Rule = Rule {
    name: "invalid-build-setting",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "Shipwright's controller refuses a setting of a Build or a BuildRun, so its runs fail. That covers a \
        name of more than 63 characters, a source that does not match its `type`, an incomplete trigger, the output's \
        `timestamp` and `platforms`, `env`, and the scheduling fields. A variable that Shipwright forbids by default, \
        or a source that is only ignored, is a warning.",
};

/// Each `type`, with the field that holds its details.
const SOURCES: [(&str, &str); 3] = [("Git", "git"), ("OCI", "ociArtifact"), ("Local", "local")];
/// Each `type`, with the list that it needs.
const TRIGGERS: [(&str, &str); 3] =
    [("GitHub", "github.events"), ("Image", "image.names"), ("Pipeline", "objectRef.status")];
const TIMESTAMPS: [&str; 3] = ["Zero", "SourceTimestamp", "BuildTimestamp"];
const FORBIDDEN_VARIABLES: [&str; 9] =
    ["BASH_ENV", "CDPATH", "ENV", "NODE_OPTIONS", "PERL5LIB", "PERL5OPT", "PERLLIB", "PYTHONSTARTUP", "RUBYOPT"];

fn check(cx: &Context<'_>, out: &mut Findings) {
    let objects = &cx.infrastructure.manifests;
    for build in objects.builds.iter() {
        let mut judge = Judge { effect: "Shipwright does not register this Build", out };
        let spec = &build.spec.at;
        judge.name(build);
        judge.build_spec(spec, build.version, false);
        let has_source = objects.builds.copies(build).any(|copy| copy.spec.at.get("source").has_value());
        judge.timestamp(spec, has_source || build.version == Version::Alpha);
        spec.path("trigger.when").items().for_each(|when| judge.trigger(&when));
    }
    for run in runs_to_come(objects) {
        let mut judge = Judge { effect: "this BuildRun fails", out };
        judge.name(run);
        match &run.embedded {
            // What it sets beside that is an `invalid-build-override`.
            Some(embedded) => judge.build_spec(&embedded.at, run.version, true),
            None => judge.pod_settings(&run.at.get("spec"), run.version),
        }
    }
}

struct Judge<'a> {
    effect: &'static str,
    out: &'a mut Findings,
}

impl Judge<'_> {
    fn refuse(&mut self, at: impl Into<Span>, problem: &str) -> &mut Finding {
        self.out.add(&INVALID_BUILD_SETTING, at, format!("{problem}, so {}", self.effect))
    }

    fn form(&mut self, at: &Place, what: &str, form: fn(&str) -> Result<(), String>) {
        if let Some(Err(why)) = at.as_str().map(form) {
            self.refuse(at, &format!("{what} is not valid: {why}"));
        }
    }

    /// A name that the API server refuses is an `invalid-build-object`.
    fn name<T>(&mut self, object: &Object<T>) {
        if let (Ok(()), Err(why)) = (names::dns_subdomain(&object.meta.name), names::label_value(&object.meta.name)) {
            self.refuse(object.name_at(), &format!("the name does not fit in a label: {why}")).help("shorten it");
        }
    }

    fn build_spec(&mut self, spec: &Place, version: Version, is_embedded: bool) {
        if version == Version::Beta {
            self.source(&spec.get("source"), is_embedded);
        }
        self.pod_settings(spec, version);
        for variable in spec.get("env").items() {
            if variable.get("name").as_str() == Some("") {
                self.refuse(variable.get("name"), "this variable's name is empty");
            }
            if variable.get("value").as_str().is_some_and(|it| !it.is_empty()) && variable.get("valueFrom").is_map() {
                self.refuse(variable.get("value"), "this variable has both `value` and `valueFrom`").help("keep one");
            }
        }
    }

    /// The controller registers a Build whose source does not match its type, and then fetches only what the type says.
    fn source(&mut self, source: &Place, is_embedded: bool) {
        let at = source.get("type");
        let Some(kind) = at.as_str() else { return };
        let given: Vec<_> = SOURCES.into_iter().filter(|(_, field)| source.get(field).has_value()).collect();
        let needed = SOURCES.into_iter().find(|(known, _)| *known == kind);
        let stray = given.iter().find(|(known, _)| *known != kind);
        let (at, message, is_fatal) = match (needed, stray) {
            (Some(needed), Some((_, field))) if given.contains(&needed) => {
                (source.get(field), format!("`{field}` does not go with `type: {kind}`"), is_embedded)
            }
            (_, Some((_, field))) => (at.clone(), format!("`type` is `{kind}`, so `{field}` is never fetched"), true),
            // A BuildRun may upload a local source itself.
            (Some((_, field)), None) if given.is_empty() && (is_embedded || kind != "Local") => {
                (at.clone(), format!("`type: {kind}` needs `{field}`, or nothing is fetched"), is_embedded)
            }
            _ => return,
        };
        let finding = self.out.add(&INVALID_BUILD_SETTING, at, message);
        finding.severity(if is_fatal { Severity::Error } else { Severity::Warning });
        match given[..] {
            [(meant, _)] => {
                finding.help(format!("write `type: {meant}`")).replace_if(kind.eq_ignore_ascii_case(meant), kind, meant)
            }
            _ => finding.help("give exactly one of `git`, `ociArtifact` and `local`, as `type` says"),
        };
    }

    fn timestamp(&mut self, spec: &Place, has_source: bool) {
        let at = spec.path("output.timestamp");
        match at.as_str() {
            Some("SourceTimestamp") if !has_source => _ = self.refuse(&at, "there is no source to take the time from"),
            Some(text) if !text.is_empty() && !TIMESTAMPS.contains(&text) && text.parse::<i64>().is_err() => {
                self.refuse(&at, &format!("`{text}` is not a timestamp"))
                    .help(format!("write {}, or seconds since 1970", quoted(TIMESTAMPS)))
                    .suggest(text, TIMESTAMPS);
            }
            _ => {}
        }
    }

    fn trigger(&mut self, when: &Place) {
        if when.get("name").as_str() == Some("") {
            self.refuse(when.get("name"), "this trigger's name is empty");
        }
        let at = when.get("type");
        let Some(kind) = at.as_str() else { return };
        let Some((_, needed)) = TRIGGERS.into_iter().find(|(known, _)| *known == kind) else {
            let kinds = TRIGGERS.map(|(known, _)| known);
            self.refuse(&at, &format!("`{kind}` is not a type of trigger"))
                .help(format!("write one of {}", quoted(kinds)))
                .suggest(kind, kinds);
            return;
        };
        let (list, target) = (when.path(needed), when.get("objectRef"));
        // An empty list of events is an `invalid-build-object`.
        if !list.has_value() || (kind != "GitHub" && list.is_list() && list.items().next().is_none()) {
            self.refuse(&at, &format!("a `{kind}` trigger needs `{needed}`"));
        } else if kind == "Pipeline" && is_set(&target.get("name")) == is_set(&target.get("selector")) {
            self.refuse(target, "`objectRef` needs exactly one of `name` and `selector`");
        }
    }

    /// What both a Build and a BuildRun can set.
    fn pod_settings(&mut self, spec: &Place, version: Version) {
        for at in spec.get("env").items().map(|variable| variable.get("name")) {
            let name = at.as_str().unwrap_or_default();
            if FORBIDDEN_VARIABLES.contains(&name) || name.starts_with("LD_") || name.starts_with("BASH_FUNC_") {
                self.refuse(&at, &format!("Shipwright forbids the variable `{name}` by default"))
                    .severity(Severity::Warning)
                    .help("remove it, unless your controller's `FORBIDDEN_ENV_VAR_NAMES` allows it");
            }
        }
        if version == Version::Alpha {
            return;
        }
        self.form(&spec.get("schedulerName"), "`schedulerName`", names::qualified_name);
        self.form(&spec.get("runtimeClassName"), "`runtimeClassName`", names::dns_subdomain);
        let platforms = spec.path("output.platforms");
        for platform in platforms.items() {
            self.form(&platform.get("os"), "`os`", platform_word);
            self.form(&platform.get("arch"), "`arch`", platform_word);
        }
        for (key, at) in spec.get("nodeSelector").entries() {
            if let Err(why) = names::qualified_name(key) {
                self.refuse(at.key_span(), &format!("this label's key is not valid: {why}"));
            } else if is_set(&platforms) && matches!(key, "kubernetes.io/os" | "kubernetes.io/arch") {
                self.refuse(at.key_span(), &format!("`{key}` conflicts with `output.platforms`")).help("remove it");
            }
            self.form(&at, "this label's value", names::label_value);
        }
        spec.get("tolerations").items().filter(Place::is_map).for_each(|toleration| self.toleration(&toleration));
    }

    /// Shipwright is stricter than Kubernetes.
    fn toleration(&mut self, toleration: &Place) {
        let [key, operator, effect] = ["key", "operator", "effect"].map(|field| toleration.get(field));
        if !key.has_value() {
            self.refuse(&key, "this toleration has no `key`");
        }
        self.form(&key, "this toleration's key", names::qualified_name);
        self.form(&toleration.get("value"), "this toleration's value", names::label_value);
        if !matches!(operator.text(), Some("Equal" | "Exists")) {
            self.refuse(operator, "this toleration's `operator` is not `Equal` or `Exists`").help("it has no default");
        }
        if effect.as_str().is_some_and(|effect| !matches!(effect, "" | "NoSchedule")) {
            self.refuse(effect, "only the effect `NoSchedule` is supported");
        } else if toleration.get("tolerationSeconds").has_value() {
            self.refuse(toleration.get("tolerationSeconds"), "`tolerationSeconds` is not supported").help("remove it");
        }
    }
}

/// Whether it has text, items or entries.
pub(super) fn is_set(at: &Place) -> bool {
    at.text().is_some_and(|text| !text.is_empty()) || at.items().next().is_some() || at.entries().next().is_some()
}

fn platform_word(text: &str) -> Result<(), String> {
    match !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) {
        true => Ok(()),
        false => Err("it must be lower-case letters and digits, such as `linux` or `arm64`".into()),
    }
}
