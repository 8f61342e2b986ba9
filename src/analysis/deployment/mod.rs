//! The Prow that runs: its programs, the files that they read, and its version.

mod inputs;
mod mounts;
mod version;

use std::collections::BTreeSet;

pub use inputs::{Input, PathFlag};
pub use mounts::{Filesystem, Keys, MountedMap, View, updater_maps};
pub use version::{Age, Versions};

use super::Analysis;
use crate::project::model::Component;

pub struct Deployment<'a> {
    /// Those that serve this project's configuration.
    pub own: Vec<Component<'a>>,
    /// Those of another instance among the same manifests.
    pub others: Vec<Component<'a>>,
}

impl<'a> Deployment<'a> {
    pub fn new(analysis: &Analysis<'a>) -> Self {
        let components = analysis.project.infrastructure.manifests.all_components();
        let verdicts: Vec<_> = components.iter().map(|it| reads_our_config(analysis, it)).collect();
        let with_ours = || components.iter().zip(&verdicts).filter(|(_, ours)| **ours == Some(true)).map(|(it, _)| it);
        let mut homes: BTreeSet<&str> = with_ours().map(|it| it.workload.meta.namespace.as_str()).collect();
        homes.insert(analysis.project.config.prowjob_namespace());
        let readers = || components.iter().filter(|it| it.program.config_flag().is_some());
        let has_twin = |it: &&Component<'_>| {
            readers().any(|other| {
                other.program.name == it.program.name && !other.workload.is_in(&it.workload.meta.namespace)
            })
        };
        // One instance may be spread over namespaces. A second one repeats some program.
        let mut foreign: BTreeSet<&str> =
            readers().filter(has_twin).map(|it| it.workload.meta.namespace.as_str()).collect();
        foreign.retain(|namespace| !homes.contains(namespace));
        let is_own = |(component, verdict): (&Component<'_>, &Option<bool>)| {
            verdict.unwrap_or_else(|| {
                !foreign.contains(component.workload.meta.namespace.as_str())
                    && !with_ours().any(|other| other.program.name == component.program.name)
            })
        };
        let ownership: Vec<bool> = components.iter().zip(&verdicts).map(is_own).collect();
        let mut deployment = Self { own: Vec::new(), others: Vec::new() };
        for (component, is_own) in components.into_iter().zip(ownership) {
            let list = if is_own { &mut deployment.own } else { &mut deployment.others };
            list.push(component);
        }
        deployment
    }

    pub fn all(&self) -> impl Iterator<Item = &Component<'a>> {
        self.own.iter().chain(&self.others)
    }

    /// This instance's containers that run a program.
    pub fn running(&self, program: &str) -> impl Iterator<Item = &Component<'a>> + Clone {
        self.own.iter().filter(move |component| component.program.name == program)
    }
}

/// Known only where the config updater delivers the file that the program reads as its config.
fn reads_our_config(analysis: &Analysis<'_>, component: &Component<'_>) -> Option<bool> {
    let path = Input::Config.paths(component).pop()?.path?;
    let view = Filesystem::of(analysis, component)?.view(&path);
    let source = view.files.iter().filter(|file| file.path == path).find_map(|file| file.source)?;
    // Another of the project's own files is a mistake, and not another instance.
    Some(analysis.project.files.iter().any(|file| file.name == source))
}
