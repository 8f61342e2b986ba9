//! Files that must not be copied into a ConfigMap. `build` refuses them whatever their level.

use super::known_plan;
use crate::analysis::delivery::Leak;
use crate::base::finding::Severity;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};

pub static FAMILY: Family =
    Family { rules: &[&SECRET_IN_CONFIG_MAP, &FILE_OUTSIDE_REPOSITORY], checks: &[Check::Project(check)] };

pub static SECRET_IN_CONFIG_MAP: Rule = Rule {
    name: "secret-in-config-map",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A file that goes into a ConfigMap holds a Kubernetes Secret. No Secret is created from it, and anyone \
        who can read the map can read its values. `build` refuses it, even with `--force`.",
};

static FILE_OUTSIDE_REPOSITORY: Rule = Rule {
    name: "file-outside-repository",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A file that goes into a ConfigMap is outside the repository or inside `.git`, usually through a \
        link. The config updater would find other content there, or none. `build` refuses it, even with `--force`. In \
        a project without the updater it is a note.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(plan) = known_plan(cx) else { return };
    for (file, (leak, at)) in &plan.leaks {
        match leak {
            Leak::Secret(kind) => {
                let message = "this Secret would be copied into a ConfigMap, which is not secret";
                let finding = out.add(&SECRET_IN_CONFIG_MAP, kind, message).help("move it out of the job folder");
                if plan.has_updater || !cx.generators.is_empty() {
                    finding.label(at.key_span(), "this delivers it").help("move it, or keep it out of the map");
                }
            }
            Leak::Outside => {
                let message = format!("`{file}` would be copied into a ConfigMap, and is not a file of the repository");
                out.add(
                    &FILE_OUTSIDE_REPOSITORY,
                    if plan.has_updater { at.key_span() } else { Span::of_file(file) },
                    message,
                )
                .severity(if plan.has_updater { Severity::Warning } else { Severity::Note })
                .about(file)
                .help("put the file itself into the repository; or set `root`, if the repository starts higher up");
            }
        }
    }
}
