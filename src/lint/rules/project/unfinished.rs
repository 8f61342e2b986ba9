//! What could not be checked because it is still to be filled in. The engine reports it.

use crate::base::finding::Severity;
use crate::lint::{Family, Prow, Rule};

pub static FAMILY: Family = Family { rules: &[&UNFILLED_PLACEHOLDER], checks: &[] };

pub static UNFILLED_PLACEHOLDER: Rule = Rule {
    name: "unfilled-placeholder",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A value has a placeholder, such as `${NAME}` or `__NAME__`, and would be wrong as it is. A script \
        presumably fills it in before Prow gets it, so it is not checked. It is a warning where text takes the place of \
        a number or a boolean, since the rest of that job or file then goes unchecked too. `build` needs `--force`.",
};
