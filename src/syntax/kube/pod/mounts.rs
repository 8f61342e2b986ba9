//! A container's volume mounts and block devices.

use k8s_openapi::api::core::v1::{Volume, VolumeMount};
use rustc_hash::FxHashMap;

use super::report::repeats;
use super::{At, Container, Origin, Report, ViolationKind, path_below, path_without_parent, text};

pub const PROPAGATIONS: &[&str] = &["None", "HostToContainer", "Bidirectional"];

pub type Volumes<'a> = FxHashMap<&'a str, &'a Volume>;

pub fn check(report: &mut Report, container: &Container, volumes: &Volumes) {
    for mount in container.mounts.iter().filter(|mount| mount.origin != Origin::CONSTANT) {
        let at = mount.at();
        find_volume(report, at.key("name"), &mount.name, volumes, false);
        report.required(at.key("mountPath"), &mount.mount_path);
        check_sub_path(report, at, mount.value);
        check_propagation(report, at, mount.value, container);
    }
    let placed = container.mounts.iter().filter(|mount| !mount.mount_path.is_empty());
    for (first, again) in repeats(placed, |mount| mount.value.mount_path.as_str()) {
        let (path, same_volume) = (again.mount_path.clone(), first.name == again.name);
        let message = match same_volume {
            true => format!("the volume `{}` is mounted twice at `{path}` in one container", first.name),
            false => format!("the volumes `{}` and `{}` are both mounted at `{path}`", first.name, again.name),
        };
        report
            .refuse(again.at().key("mountPath"), message)
            .against(first.at().key("mountPath"))
            .fault(ViolationKind::RepeatedMountPath { path, same_volume })
            .help("give each mount its own `mountPath`");
    }
    check_devices(report, container, volumes);
}

fn find_volume<'a>(
    report: &mut Report,
    at: At,
    name: &str,
    volumes: &Volumes<'a>,
    for_device: bool,
) -> Option<&'a Volume> {
    let volume = volumes.get(name).copied();
    if volume.is_none() {
        report
            .refuse(at, format!("the pod has no volume named `{name}`"))
            .fault(ViolationKind::UnknownVolume { name: name.into(), for_device })
            .help("add it to `volumes`, or remove this use of it")
            .suggest(name, volumes.keys().copied());
    }
    volume
}

fn check_sub_path(report: &mut Report, at: At, mount: &VolumeMount) {
    let paths = [("subPath", text(&mount.sub_path)), ("subPathExpr", text(&mount.sub_path_expr))];
    for (field, path) in paths {
        report.valid_if_set(at.key(field), "path inside a volume", path, path_below);
    }
    report.at_most_one(at, &paths.map(|(field, path)| (field, !path.is_empty())));
}

fn check_propagation(report: &mut Report, at: At, mount: &VolumeMount, container: &Container) {
    let (propagation, recursive) = (at.key("mountPropagation"), at.key("recursiveReadOnly"));
    report.one_of_if_present(propagation, &mount.mount_propagation, PROPAGATIONS);
    report.one_of_if_present(recursive, &mount.recursive_read_only, &["Disabled", "IfPossible", "Enabled"]);
    let privileged = || container.spec.security_context.as_ref().and_then(|context| context.privileged) == Some(true);
    if text(&mount.mount_propagation) == "Bidirectional" && !privileged() {
        report
            .refuse(propagation, "`Bidirectional` mount propagation is only for a privileged container")
            .against(container.spec.at().key("securityContext"))
            .help("set `securityContext.privileged`, or use `HostToContainer`");
    }
    if !matches!(text(&mount.recursive_read_only), "IfPossible" | "Enabled") {
        return;
    }
    if mount.read_only != Some(true) {
        report.refuse(recursive, "`recursiveReadOnly` needs `readOnly: true`");
    }
    if matches!(text(&mount.mount_propagation), "HostToContainer" | "Bidirectional") {
        report.refuse(recursive, "`recursiveReadOnly` cannot be used with mount propagation").against(propagation);
    }
}

fn check_devices(report: &mut Report, container: &Container, volumes: &Volumes) {
    let at = container.spec.at();
    let list = at.key("volumeDevices");
    let devices = list.each(&container.spec.volume_devices);
    for (at, device) in devices.clone() {
        let (name, path) = (&device.name, &device.device_path);
        let volume = find_volume(report, at.key("name"), name, volumes, true);
        if volume.is_some_and(|volume| volume.persistent_volume_claim.is_none() && volume.ephemeral.is_none()) {
            report
                .refuse(at.key("name"), format!("the volume `{name}` cannot be a block device"))
                .help("only a `persistentVolumeClaim` or `ephemeral` volume can");
        }
        report.valid(at.key("devicePath"), "device path", path, path_without_parent);
        if let Some(mount) = container.mounts.iter().find(|mount| mount.name == *name || mount.mount_path == *path) {
            let shared = if mount.name == *name { name } else { path };
            report.refuse(at, format!("`{shared}` is used both for a mount and for a device")).against(mount.at());
        }
    }
    report.unique("name", "device", devices.clone().map(|(at, device)| (at, device.name.as_str())));
    report.unique("devicePath", "device path", devices.map(|(at, device)| (at, device.device_path.as_str())));
}
