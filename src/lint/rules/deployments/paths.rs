//! Paths at which a program finds nothing.

use std::collections::BTreeSet;
use std::path::Path;

use super::{fatal, unread};
use crate::analysis::delivery::ConfigMap;
use crate::analysis::deployment::{Filesystem, Input, Keys, MountedMap, PathFlag, View, updater_maps};
use crate::base::finding::Severity;
use crate::base::words::{closest, some_of};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Component;

pub static FAMILY: Family =
    Family { rules: &[&UNMOUNTED_PATH, &UNDELIVERED_MAP, &FROZEN_MOUNT], checks: &[Check::Project(check)] };

static UNMOUNTED_PATH: Rule = Rule {
    name: "unmounted-path",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "One of Prow's programs reads its config, jobs, plugins or supplements from a path that no mount \
        provides, so it exits at start. It is a warning where the image, an overlay or a key that was added to the \
        map by hand may provide it.",
};

static UNDELIVERED_MAP: Rule = Rule {
    name: "undelivered-map",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "One of Prow's programs reads a ConfigMap that neither the config updater nor a manifest makes. If \
        the map does not exist, the pod does not start; if it does, merged changes do not reach it. It is a note \
        unless the files that the program needs go to another map or namespace.",
};

static FROZEN_MOUNT: Rule = Rule {
    name: "frozen-mount",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "One of Prow's programs mounts a map of the config updater with `subPath`. The kubelet never updates \
        such a mount, so a merged change takes effect only when the pod restarts.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let deployment = cx.analysis.deployment();
    let components = deployment.own.iter().map(|it| (it, true)).chain(deployment.others.iter().map(|it| (it, false)));
    for (component, is_own) in components {
        // Tot opens its config only to look up a fallback.
        if component.program.name == "tot" && component.flag("fallback").is_none() {
            continue;
        }
        let Some(filesystem) = Filesystem::of(cx.analysis, component) else { continue };
        for input in Input::ALL {
            let has_files = cx.files_of(input.role()).next().is_some();
            for flag in input.paths(component).iter().filter(|flag| has_files || !flag.is_default) {
                let Some(path) = &flag.path else { continue };
                let view = filesystem.view(path);
                let reading = Reading { cx, component, filesystem: &filesystem, input, flag, path, view, is_own };
                reading.check_path(out);
                reading.view.maps.iter().for_each(|map| reading.check_map(map, out));
            }
        }
    }
}

/// One path that one program reads.
struct Reading<'a, 'p> {
    cx: &'a Context<'p>,
    component: &'a Component<'a>,
    filesystem: &'a Filesystem<'a, 'p>,
    input: Input,
    flag: &'a PathFlag,
    path: &'a Path,
    view: View<'a>,
    /// Whether the program serves this project, and not another instance.
    is_own: bool,
}

impl Reading<'_, '_> {
    fn check_path(&self, out: &mut Findings) {
        let Self { component, view, flag, .. } = self;
        if let Some(mount) = &view.without_volume {
            out.add(&UNMOUNTED_PATH, mount.get("name"), "the pod has no volume of this name, so Kubernetes refuses it")
                .severity(fatal(component))
                .help("add the volume, or correct the name");
            return;
        }
        if view.may_provide(self.path, self.input) {
            return;
        }
        let path = self.path.to_string_lossy();
        let by_default = if flag.is_default { " by default" } else { "" };
        let message = |fact: &str| format!("{} reads `{path}`{by_default}, {fact}", component.program.name);
        let lacking = view.maps.iter().filter(|_| !view.is_folder).find_map(|map| match &map.keys {
            Keys::Known(keys) => Some((map, map.wanted_key.as_ref()?, keys)),
            _ => None,
        });
        if let Some((map, key, keys)) = lacking {
            // Where the updater delivers none of these files, that is the mistake, or something else delivers them.
            let is_left_out = !map.delivered.is_empty() && self.homes().is_empty();
            let keys: Vec<&str> = keys.keys().copied().collect();
            let help = match closest(key, keys.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if keys.is_empty() => "the map is empty".to_owned(),
                None => format!("it has {}", some_of(&keys)),
            };
            out.add(&UNMOUNTED_PATH, &flag.at, message(&format!("but the map `{}` has no key `{key}`", map.name)))
                .severity(if is_left_out && self.has_files() { Severity::Note } else { Severity::Warning })
                .about(&*path)
                .label(map.at.get("name"), "mounted from here")
                .help(help);
            return;
        }
        let (fact, help) = match view.mounts.first() {
            _ if view.is_folder => ("which is a folder", "name the file in it".to_owned()),
            Some(_) => ("which is not among the `items` of its volume", "add an item with this `path`".to_owned()),
            None => ("which no mount provides", self.nearest_mount()),
        };
        let finding = out.add(&UNMOUNTED_PATH, &flag.at, message(&format!("{fact}, so it exits at start")));
        finding.severity(fatal(component)).about(&*path).help(help);
        if let Some(mount) = view.mounts.first() {
            finding.label(mount.get("mountPath"), "mounted here");
        }
    }

    fn nearest_mount(&self) -> String {
        let mounts = || self.filesystem.mount_paths().filter_map(Path::to_str);
        let near = self.path.ancestors().take(2).find_map(|path| closest(path.to_str()?, mounts()));
        near.map_or_else(|| "mount a volume there".to_owned(), |near| format!("did you mean the mount `{near}`?"))
    }

    fn has_files(&self) -> bool {
        self.cx.files_of(self.input.role()).next().is_some()
    }

    /// The updater's maps that hold files of this kind.
    fn homes(&self) -> Vec<&ConfigMap> {
        let files = unread::names(self.cx, self.input);
        let maps = updater_maps(self.cx.analysis).iter();
        maps.filter(|map| map.entries.values().any(|entry| files.contains(entry.file.as_str()))).collect()
    }

    fn check_map(&self, map: &MountedMap<'_>, out: &mut Findings) {
        let sub_path = map.mount.get("subPath");
        if !map.delivered.is_empty() && sub_path.text().is_some_and(|it| !it.is_empty()) {
            let message = format!("changes to `{}` reach this mount only when the pod restarts", map.name);
            out.add(&FROZEN_MOUNT, sub_path, message).help("mount the whole map as a folder");
        }
        if matches!(map.keys, Keys::NoMap) {
            self.report_absent(map, out);
        }
    }

    fn report_absent(&self, map: &MountedMap<'_>, out: &mut Findings) {
        let (name, at) = (map.name.as_str(), map.at.get("name"));
        let is_unmounted = |other: &str| self.view.maps.iter().all(|it| it.name != other);
        let (reachable, elsewhere): (Vec<_>, Vec<_>) =
            self.homes().into_iter().filter(|_| self.is_own).partition(|home| self.filesystem.can_mount(home));
        let unmounted = reachable.iter().map(|home| home.name.as_str()).filter(|other| is_unmounted(other));
        let unmounted = Vec::from_iter(unmounted.collect::<BTreeSet<_>>());
        let namespace = &self.component.workload.meta.namespace;
        let listed = self.cx.infrastructure.manifests.config_maps.names_in(namespace).filter(|it| is_unmounted(it));
        let message = format!("neither the config updater nor a manifest makes the map `{name}`");
        let is_optional = map.at.get("optional").text() == Some("true");
        let may_be_built = self.cx.analysis.plan().maps.iter().any(|it| it.name == name);
        let lists_maps = self.cx.infrastructure.manifests.config_maps.is_complete() && !may_be_built;
        let makes_maps = lists_maps || !updater_maps(self.cx.analysis).is_empty();

        if let Some(home) = elsewhere.iter().find(|home| home.name == name) {
            let message =
                format!("the config updater puts `{name}` in the namespace `{}`, not `{namespace}`", home.namespace);
            out.add(&UNDELIVERED_MAP, at, message)
                .label(home.at.key_span(), "delivered by this")
                .help(format!("list `{namespace}` under the entry's `clusters`"));
        } else if let Some(home) = reachable.iter().find(|home| unmounted.contains(&home.name.as_str())) {
            out.add(&UNDELIVERED_MAP, at, message)
                .label(home.at.key_span(), format!("these files go to `{}`", home.name))
                .help(format!("mount {} instead", some_of(&unmounted)))
                .suggest(name, unmounted);
        } else if let Some(meant) = closest(name, listed).filter(|_| !is_optional && !may_be_built) {
            out.add(&UNDELIVERED_MAP, at, message).suggest(name, [meant]);
        } else if makes_maps && !is_optional {
            out.add(&UNDELIVERED_MAP, at, message)
                .severity(Severity::Note)
                .help("if something else makes it, list it among the manifests with no data");
        }
    }
}
