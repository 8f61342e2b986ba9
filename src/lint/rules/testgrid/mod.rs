//! What TestGrid's configurator refuses, in its own files and in the jobs. It then updates no dashboard at all.

pub mod files;
pub mod names;
pub mod references;
pub mod settings;

use crate::base::finding::Severity;
use crate::lint::Context;

/// A mistake between jobs is certain only where the project says that the configurator reads them.
fn level(cx: &Context<'_>) -> Severity {
    if cx.infrastructure.testgrid.is_given() { Severity::Error } else { Severity::Warning }
}
