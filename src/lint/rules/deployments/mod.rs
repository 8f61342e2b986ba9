//! Prow's own Deployments, against its programs and the configuration that they serve.

pub mod arguments;
pub mod dry_run;
pub mod flags;
pub mod needs;
pub mod paths;
pub mod plugins;
pub mod services;
pub mod unread;

use crate::base::finding::{Finding, Severity};
use crate::project::model::Component;
use crate::project::model::components::FIRST_KNOWN_DAY;

/// For what stops a program. A fork, or an overlay that is not among the manifests, may make it right.
fn fatal(component: &Component<'_>) -> Severity {
    if component.runs_as_written() { Severity::Error } else { Severity::Warning }
}

/// Whether the image is older than anything that is known of Prow's programs.
fn is_ancient(component: &Component<'_>) -> bool {
    component.built().is_some_and(|built| built < FIRST_KNOWN_DAY)
}

fn label_version(finding: &mut Finding, component: &Component<'_>) {
    if let Some(version) = &component.version {
        finding.label(&version.at, format!("built on {}", version.built));
    }
}
