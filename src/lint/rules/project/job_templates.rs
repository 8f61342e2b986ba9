//! Job templates, and the files that are generated from them.

use std::collections::BTreeMap;

use crate::base::finding::{Finding, Severity};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::templates::{Change, Generation};

pub static FAMILY: Family = Family {
    rules: &[&INVALID_JOB_TEMPLATE, &UNUSED_MATRIX_EXCLUSION, &STALE_OUTPUT],
    checks: &[Check::Project(check)],
};

pub static INVALID_JOB_TEMPLATE: Rule = Rule {
    name: "invalid-job-template",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A job template cannot be expanded, or its `output` cannot be written. `plimsoll generate` writes \
        nothing until every template is valid.",
};

static UNUSED_MATRIX_EXCLUSION: Rule = Rule {
    name: "unused-matrix-exclusion",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "An entry of a job template's `exclude` matches no cell of the matrix. Either a value in it is \
        misspelt, so the jobs that it should exclude are still generated, or its cell no longer exists.",
};

pub static STALE_OUTPUT: Rule = Rule {
    name: "stale-generated-jobs",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The generated job files do not match the templates: a template was changed, or a generated file was \
        edited. Prow reads only the generated files. Run `plimsoll generate`, and commit the result.",
};

const REGENERATE: &str = "run `plimsoll generate`; edits to generated files are lost, so make them in the template";

/// What is wrong in the templates themselves, for `generate`.
pub fn template_findings(generation: &Generation) -> Vec<Finding> {
    let mut out = Findings::default();
    templates(generation, &mut out);
    out.found.into_iter().map(|reported| *reported.finding).collect()
}

fn templates(generation: &Generation, out: &mut Findings) {
    for fault in &generation.faults {
        out.add_fault(&INVALID_JOB_TEMPLATE, fault);
    }
    for at in &generation.unused_exclusions {
        out.add(&UNUSED_MATRIX_EXCLUSION, at, "this entry excludes no cell of the matrix")
            .help("correct its values, or remove it");
    }
}

fn check(cx: &Context<'_>, out: &mut Findings) {
    templates(cx.analysis.generation(), out);
    let mut stale_by_template: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in cx.analysis.generation().changes() {
        match change {
            Change::Write { path, is_new, output, .. } => {
                stale_by_template.entry(output.span()).or_default().push((path, is_new))
            }
            Change::Remove { mark, .. } => {
                out.add(&STALE_OUTPUT, mark, "this file is stale: no template generates it any more")
                    .help("run `plimsoll generate` to remove it, or delete this line to keep the file as your own");
            }
        }
    }
    for (output, files) in stale_by_template {
        let [(path, is_new), others @ ..] = &files[..] else { continue };
        let state = if *is_new { "has not been generated" } else { "is stale" };
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(", along with {} more of this template's files", others.len())
        };
        out.add(&STALE_OUTPUT, output, format!("`{path}` {state}{more}")).help(REGENERATE);
    }
}
