//! Prow's own programs among the workloads of the service cluster, and their flags.

mod arguments;
mod find;
mod image;
mod overlays;
mod programs;

pub use arguments::{Arguments, Flag, boolean, flag_name, has_placeholder};
pub use image::{Day, Image};
pub use overlays::{Overlays, Patch};
pub use programs::{FIRST_KNOWN_DAY, LAST_KNOWN_DAY, Program, ValueKind};

use super::objects::Object;
use crate::base::words::closest;
use crate::syntax::yaml::Place;

/// A container that runs one of Prow's programs.
pub struct Component<'a> {
    pub workload: &'a Object<()>,
    pub program: &'static Program,
    /// The container.
    pub at: Place,
    pub version: Option<Version>,
    /// The image is the Prow project's own.
    pub is_stock: bool,
    /// The manifest is not a patch for one that is missing.
    is_whole: bool,
    /// No kustomization lies among the manifests.
    is_final: bool,
    /// A patch that may change the arguments or the volumes in ways that are not followed.
    pub patched_by: Option<Place>,
    pub arguments: Arguments,
    /// Where one more flag would go.
    pub arguments_at: Place,
    /// The patches that are followed, and then the manifest itself.
    layers: Vec<Layer>,
}

/// When an image was built, and the tag that says so.
#[derive(Clone)]
pub struct Version {
    pub built: Day,
    pub at: Place,
}

#[derive(Clone)]
struct Layer {
    pod: Place,
    container: Place,
}

impl Component<'_> {
    pub fn built(&self) -> Option<Day> {
        self.version.as_ref().map(|version| version.built)
    }

    /// Every value of a flag, named without dashes.
    pub fn flags(&self, name: &str) -> Vec<Flag> {
        self.arguments.flags.iter().filter(|flag| flag.name == name).cloned().collect()
    }

    /// The value that counts: the last.
    pub fn flag(&self, name: &str) -> Option<Flag> {
        self.flags(name).pop()
    }

    /// Whether the flags that are found are all that the author gave.
    pub fn shows_all_flags(&self) -> bool {
        let Arguments { hidden_by, dangling, unread, .. } = &self.arguments;
        let has_unread = unread.iter().any(|at| !matches!(at.text(), Some("" | "--")));
        hidden_by.is_none() && dangling.is_none() && !has_unread && self.patched_by.is_none()
    }

    /// Whether it is a patch that sets no flag, such as one for the image.
    pub fn leaves_flags_to_base(&self) -> bool {
        !self.is_whole && self.arguments.flags.is_empty()
    }

    /// Whether a flag was left out, and not just written wrongly, which is a finding of its own.
    pub fn lacks(&self, name: &str) -> bool {
        let may_be_meant = |flag: &Flag| {
            let written = flag.name.split(' ').next().unwrap_or_default().trim_start_matches('-');
            let is_unknown = self.program.history(&flag.name).next().is_none();
            written == name
                || flag_name(&flag.value) == Some(name)
                || (is_unknown && closest(written, [name]).is_some())
        };
        self.is_whole && self.shows_all_flags() && !self.arguments.flags.iter().any(may_be_meant)
    }

    /// Whether nothing but the manifest decides what the program gets.
    pub fn runs_as_written(&self) -> bool {
        self.is_stock && self.is_whole && self.is_final
    }

    /// Empty if they are not known. A container with no mounts at all is taken for a part of a larger whole.
    pub fn mounts(&self) -> Vec<Place> {
        let mut mounts: Vec<Place> = Vec::new();
        for layer in self.layers.iter().filter(|_| self.is_whole && self.patched_by.is_none()) {
            for mount in layer.container.get("volumeMounts").items() {
                if !mounts.iter().any(|upper| upper.get("mountPath").text() == mount.get("mountPath").text()) {
                    mounts.push(mount);
                }
            }
        }
        mounts
    }

    pub fn volume(&self, name: &str) -> Option<Place> {
        let named = |layer: &Layer| layer.pod.get("volumes").items().find(|it| it.get("name").text() == Some(name));
        let claims = self.workload.at.path("spec.volumeClaimTemplates");
        let claim = || claims.items().find(|it| it.path("metadata.name").text() == Some(name));
        self.layers.iter().find_map(named).or_else(claim)
    }

    fn is_copy_of(&self, other: &Self) -> bool {
        self.workload.name() == other.workload.name()
            && self.workload.is_in(&other.workload.meta.namespace)
            && self.at.get("name").text() == other.at.get("name").text()
    }
}

#[cfg(test)]
mod tests {
    use crate::base::source::Source;
    use crate::project::model::objects::{Listed, Metadata, Object, Objects};
    use crate::syntax::yaml;

    fn deployed(container: &str) -> Objects {
        let text = format!("spec: {{template: {{spec: {{containers: [{container}]}}}}}}");
        let at = yaml::parse(Source::new("a.yaml", text)).root.unwrap();
        let workloads = Listed::new(vec![Object { at, meta: Metadata::default(), body: () }], true);
        Objects { workloads, ..Objects::default() }
    }

    #[test]
    fn a_component_is_known_by_its_name_and_one_more_sign() {
        for container in [
            "{image: 'r.example:5000/prow/tide:v1'}",
            "{image: 'r.example/tide:v20250301-0a1b2c3', args: [--config-path=a]}",
            "{command: [/ko-app/tide, --config-path=a, --dry-run=false]}",
            "{name: tide, args: [--config-path=a, --job-config-path=b]}",
        ] {
            assert_eq!(deployed(container).components("tide").len(), 1, "{container}");
        }
        for container in [
            "{name: proxy, image: 'r.example/tide/proxy:v1'}",
            "{name: tide, image: 'r.example/prow/proxy:v1'}",
            "{image: 'r.example/prowler/tide:v20250301-0a1b2c3', args: [--port=1, --dry-run]}",
            "{image: 'r.example/sea/tide:v1', args: [--config-path=a, --port=1, --moon=full, --coast=west]}",
        ] {
            assert!(deployed(container).components("tide").is_empty(), "{container}");
        }
    }

    #[test]
    fn flags_are_read_in_every_spelling_and_the_last_counts() {
        let objects =
            deployed("{image: prow/tide, command: [tide, -port=1], args: [--run-once, --port, '2', --port=a=b]}");
        let tide = &objects.components("tide")[0];
        assert_eq!(tide.flags("port").iter().map(|flag| flag.value.as_str()).collect::<Vec<_>>(), ["1", "2", "a=b"]);
        assert_eq!(tide.flag("port").unwrap().at.text(), Some("--port=a=b"));
        assert_eq!(tide.flag("run-once").unwrap().boolean(), Some(true));
        assert!(tide.shows_all_flags());
    }

    #[test]
    fn variables_and_shells_hide_flags() {
        let shows_all =
            |fields: &str| deployed(&format!("{{image: prow/tide, {fields}}}")).components("tide")[0].shows_all_flags();
        assert!(shows_all("args: ['--port=$(PORT)']") && shows_all("command: [tini, --, /ko-app/tide, --port=1]"));
        for fields in ["args: ['$(MORE)']", "command: [sh, -c, tide]", "args: [--, --port=1]", "args: [./start]"] {
            assert!(!shows_all(fields), "{fields}");
        }
    }
}
