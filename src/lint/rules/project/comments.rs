//! Mistakes in `# plimsoll: ignore` comments. The engine reports them while it applies the comments.

use crate::base::finding::Severity;
use crate::lint::{Family, Prow, Rule};

pub static FAMILY: Family = Family { rules: &[&INVALID_SUPPRESSION, &UNUSED_SUPPRESSION], checks: &[] };

pub static INVALID_SUPPRESSION: Rule = Rule {
    name: "invalid-suppression",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A `# plimsoll:` comment is not of the form `# plimsoll: ignore[RULE] reason`, names an unknown rule, \
        or targets something that Prow itself refuses. It silences nothing.",
};

pub static UNUSED_SUPPRESSION: Rule = Rule {
    name: "unused-suppression",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A `# plimsoll: ignore[RULE]` comment silences no finding. Remove it, so that it cannot hide a \
        later one.",
};
