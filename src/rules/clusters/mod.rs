//! Whether jobs can run in their clusters, by what the project file tells of those.

pub mod aliases;
pub mod files;
pub mod limits;
pub mod nodes;
pub mod objects;
pub mod quotas;
pub mod runtime;

use super::{Findings, Rule};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

const MOST_LABELS: usize = 3;

/// One finding for a mistake that shows in many places: at the first, with labels on the next few.
pub(super) fn report_once<'a>(
    out: &'a mut Findings,
    rule: &Rule,
    places: impl IntoIterator<Item = impl Into<Span>>,
    message: String,
) -> &'a mut Diagnostic {
    let mut places: Vec<Span> = places.into_iter().map(Into::into).collect();
    places.sort();
    places.dedup();
    let mut places = places.into_iter();
    let finding = out.add(rule, places.next().unwrap_or_default(), message);
    let unlabelled = places.len().saturating_sub(MOST_LABELS);
    for (number, at) in (1..=MOST_LABELS).zip(places) {
        match number == MOST_LABELS && unlabelled > 0 {
            true => finding.label(at, format!("also here, and in {unlabelled} more")),
            false => finding.label(at, "also here"),
        };
    }
    finding
}
