//! TestGrid's files that cannot be read, or are not read as they look.

use crate::base::fault::FaultKind;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::shape::TESTGRID_FILE;

pub static FAMILY: Family =
    Family { rules: &[&UNUSABLE_TESTGRID_FILE, &IGNORED_TESTGRID_SETTING], checks: &[Check::Project(check)] };

pub static UNUSABLE_TESTGRID_FILE: Rule = Rule {
    name: "unusable-testgrid-file",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A file under `testgrid` in `plimsoll.yaml` is missing, is not YAML, or has a value of the wrong \
        type. Until it is fixed, no dashboard or test group is reported as missing or unused.",
};

static IGNORED_TESTGRID_SETTING: Rule = Rule {
    name: "ignored-testgrid-setting",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A TestGrid file has an unknown or repeated key, or a second document. The configurator drops that \
        part. With `--strict-unmarshal` it refuses such a key.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let config = &cx.infrastructure.testgrid;
    for fault in &config.faults {
        let (message, help) = match fault.kind {
            FaultKind::IgnoredDocument => ("TestGrid reads only the first document of a file", "merge the documents"),
            FaultKind::DuplicateKey => ("this is set twice, so TestGrid drops one of the values", "merge the two"),
            FaultKind::OverriddenByMerge => ("a later `<<` overrides this value", "put `<<` first"),
            FaultKind::Coerced => ("TestGrid reads this unquoted value as different text", "put it in quotes"),
            FaultKind::Unreadable
            | FaultKind::BadCopy
            | FaultKind::Syntax
            | FaultKind::Unrendered
            | FaultKind::Value => {
                out.add_fault(&UNUSABLE_TESTGRID_FILE, fault);
                continue;
            }
        };
        out.add(&IGNORED_TESTGRID_SETTING, &fault.span, message).help(help).labels.clone_from(&fault.labels);
    }
    for field in &config.unknown_fields {
        let known =
            TESTGRID_FILE.at(&field.parent).into_iter().flat_map(|layout| layout.fields().map(|(name, _)| name));
        let message = format!("TestGrid has no field `{}` here", field.name);
        let finding = out.add(&IGNORED_TESTGRID_SETTING, field.at.key_span(), message);
        finding.help("check its spelling and its indentation").suggest(&field.name, known);
        // A top-level key that holds anchors is there on purpose.
        if field.parent.is_empty() && field.at.extent().text().split_whitespace().any(|word| word.starts_with('&')) {
            finding.severity(Severity::Note);
        }
    }
}
