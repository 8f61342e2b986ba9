//! How old the Prow that runs is, by the tags of its images.

use super::Deployment;
use crate::project::model::Component;
use crate::project::model::components::{Day, Image, Version};
use crate::project::resolve::Project;
use crate::syntax::yaml::Place;

/// Empty if the version is not known.
pub struct Versions(Vec<Version>);

/// How the Prow that runs stands to a change.
pub enum Age<'a> {
    /// All of it was built before. With its newest part.
    Older(&'a Version),
    /// All of it was built afterwards. With its oldest part.
    Newer(&'a Version),
    Unknown,
}

/// The programs that are upgraded together. The others are often pinned, or built from another project's source.
const CORE: &[&str] = &["crier", "deck", "hook", "horologium", "prow-controller-manager", "sinker", "tide"];

impl Versions {
    /// That of `program` if it is deployed; else of the core programs; else of the utility images.
    pub fn of(project: &Project, deployment: &Deployment<'_>, program: Option<&str>) -> Self {
        let named: Vec<_> = program.into_iter().flat_map(|program| deployment.running(program)).collect();
        let core = || deployment.own.iter().filter(|it| CORE.contains(&it.program.name)).collect();
        let components: Vec<&Component<'_>> = if named.is_empty() { core() } else { named };
        // Utility images often lag, so they do not speak for a Deployment without a date.
        let versions: Option<Vec<Version>> = if components.is_empty() {
            utility_images(project).into_iter().map(dated).collect()
        } else {
            components.iter().map(|component| component.version.clone()).collect()
        };
        Self(versions.unwrap_or_default())
    }

    pub fn age(&self, change: Day) -> Age<'_> {
        match (self.0.iter().min_by_key(|it| it.built), self.0.iter().max_by_key(|it| it.built)) {
            (_, Some(newest)) if newest.built < change => Age::Older(newest),
            (Some(oldest), _) if oldest.built > change => Age::Newer(oldest),
            _ => Age::Unknown,
        }
    }
}

fn dated(at: Place) -> Option<Version> {
    Some(Version { built: Image::parse(at.text()?).built()?, at })
}

/// Those of plank's defaults that are Prow's own. A job's own images say nothing of the instance.
fn utility_images(project: &Project) -> Vec<Place> {
    let plank = project.config_at("plank");
    let (list, map) = (plank.get("default_decoration_config_entries"), plank.get("default_decoration_configs"));
    let configs = list.items().map(|entry| entry.get("config")).chain(map.entries().map(|(_, config)| config));
    let names = ["clonerefs", "initupload", "entrypoint", "sidecar"];
    let images = configs.flat_map(|config| names.map(|name| (name, config.get("utility_images").get(name))));
    images.filter(|(name, at)| at.text().is_some_and(|it| Image::parse(it).name() == *name)).map(|(_, at)| at).collect()
}
