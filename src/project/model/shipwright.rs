//! Shipwright's objects. One struct serves v1alpha1 and v1beta1, and means what conversion to v1beta1 makes of it.

use serde::Deserialize;

use super::objects::{Object, Objects, OwnerReference};
use crate::syntax::yaml::Place;

pub const DELETION_ANNOTATION: &str = "build.shipwright.io/build-run-deletion";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Version {
    Alpha,
    #[default]
    Beta,
}

#[derive(Default)]
pub struct Build {
    pub version: Version,
    pub spec: BuildSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BuildSpec {
    #[serde(rename = "<place>")]
    pub at: Place,
    pub strategy: StrategyReference,
    pub param_values: Vec<ParamValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct StrategyReference {
    pub name: String,
    pub kind: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ParamValue {
    #[serde(rename = "<place>")]
    pub at: Place,
    pub name: String,
    #[serde(rename = "<embed>")]
    pub single: SingleValue,
    pub values: Option<Vec<SingleValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SingleValue {
    pub value: Option<String>,
    pub config_map_value: Option<KeyReference>,
    pub secret_value: Option<KeyReference>,
}

impl SingleValue {
    pub fn references(&self) -> impl Iterator<Item = &KeyReference> {
        self.config_map_value.iter().chain(&self.secret_value)
    }

    /// How many of its three fields are set.
    pub fn sources(&self) -> usize {
        usize::from(self.value.is_some()) + self.references().count()
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct KeyReference {
    pub name: String,
    pub key: String,
}

#[derive(Default)]
pub struct BuildRun {
    pub version: Version,
    pub build_name: Option<String>,
    /// Where `build_name` is, or would be.
    pub build_name_at: Place,
    pub embedded: Option<BuildSpec>,
    pub param_values: Vec<ParamValue>,
}

#[derive(Default)]
pub struct Strategy {
    pub version: Version,
    pub parameters: Vec<Parameter>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Parameter {
    #[serde(rename = "<place>")]
    pub at: Place,
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub default: Option<String>,
    pub defaults: Option<Vec<String>>,
}

impl Parameter {
    pub fn is_array(&self) -> bool {
        self.kind == "array"
    }
}

impl Object<Build> {
    /// Where this version of a Build says whether its BuildRuns go with it.
    pub fn deletion_at(&self) -> Place {
        match self.version {
            Version::Alpha => self.at.path("metadata.annotations").entry(DELETION_ANNOTATION),
            Version::Beta => self.spec.at.get("retention").entry("atBuildDeletion"),
        }
    }

    pub fn deletes_its_runs(&self) -> bool {
        match self.version {
            Version::Alpha => self.deletion_at().as_str() == Some("true"),
            Version::Beta => self.deletion_at().to_json() == true,
        }
    }

    pub fn is_named_by(&self, owner: &OwnerReference) -> bool {
        owner.is_build() && owner.name == self.meta.name && (self.meta.uid.is_empty() || owner.uid == self.meta.uid)
    }
}

impl OwnerReference {
    pub fn is_build(&self) -> bool {
        self.kind == "Build" && self.api_version.starts_with("shipwright.io/")
    }
}

impl Objects {
    /// The Build that a BuildRun names: each of its copies, if it is given more than once.
    pub fn builds_of<'a>(&'a self, run: &'a Object<BuildRun>) -> impl Iterator<Item = &'a Object<Build>> + Clone {
        run.build_name.iter().flat_map(|name| self.builds.find(&run.meta.namespace, name))
    }

    /// The strategy that a Build in `namespace` names: each of its copies.
    pub fn strategies_of<'a>(&'a self, namespace: &'a str, spec: &BuildSpec) -> Vec<&'a Object<Strategy>> {
        match spec.strategy.kind.as_deref() {
            None | Some("BuildStrategy") => self.strategies.find(namespace, &spec.strategy.name).collect(),
            Some("ClusterBuildStrategy") => self.cluster_strategies.named(&spec.strategy.name).collect(),
            Some(_) => Vec::new(),
        }
    }

    /// The Builds that own a BuildRun once the controllers have seen it. They set or remove the reference to the
    /// run's own Build, and leave any other alone.
    pub fn owners_of<'a>(&'a self, run: &'a Object<BuildRun>) -> impl Iterator<Item = &'a Object<Build>> {
        let others = run.other_owners().flat_map(|owner| {
            self.builds.find(&run.meta.namespace, &owner.name).filter(|build| build.is_named_by(owner))
        });
        self.builds_of(run).filter(|build| build.deletes_its_runs()).chain(others)
    }

    pub fn runs_deleted_with<'a>(&'a self, build: &'a Object<Build>) -> impl Iterator<Item = &'a Object<BuildRun>> {
        self.build_runs.iter().filter(|run| self.goes_with(run, build))
    }

    /// An object is only deleted with the last of its owners.
    fn goes_with(&self, run: &Object<BuildRun>, build: &Object<Build>) -> bool {
        self.owners_of(run).any(|owner| std::ptr::eq(owner, build))
            && self.owners_of(run).all(|owner| owner.meta.name == build.meta.name)
            && run.other_owners().all(|owner| build.is_named_by(owner))
    }
}

impl Object<BuildRun> {
    /// The owner references that do not name the run's own Build.
    fn other_owners(&self) -> impl Iterator<Item = &OwnerReference> {
        let owners = self.meta.owner_references.iter();
        owners.filter(|owner| !owner.is_build() || Some(&owner.name) != self.build_name.as_ref())
    }
}
