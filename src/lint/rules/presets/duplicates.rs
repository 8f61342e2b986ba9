//! Presets that clash with each other.

use rustc_hash::FxHashMap;

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};

pub static FAMILY: Family = Family { rules: &[&DUPLICATE_PRESET], checks: &[Check::Project(check)] };

static DUPLICATE_PRESET: Rule = Rule {
    name: "duplicate-preset",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "Two presets have a label with the same key and value. Prow allows each such pair in one preset only, \
        even if their other labels differ.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    // Prow looks for these while it merges job files, and so not without any.
    if !cx.has_job_path() {
        return;
    }
    let mut seen = FxHashMap::default();
    for preset in &cx.presets[..cx.central_presets] {
        for (key, value) in &preset.labels {
            if let Some(first) = seen.insert((key, value), preset) {
                let message = format!("another preset already has the label `{key}: {value}`");
                out.add(&DUPLICATE_PRESET, preset.at.get("labels").entry(key), message)
                    .label(first.at.get("labels").entry(key), "the other preset")
                    .help("merge the two presets, or give one another label");
            }
        }
    }
}
