//! Volumes: their names, and the sources that the node or the API server provides.

use k8s_openapi::api::core::v1::{DownwardAPIVolumeFile, KeyToPath, ProjectedVolumeSource, Volume, VolumeProjection};

use super::containers::PULL_POLICIES;
use super::report::repeats;
use super::{
    At, Origin, Pod, Report, ViolationKind, env, items, names, path_below, path_without_parent, resources, storage,
    text,
};

pub const HOST_PATH_TYPES: &[&str] =
    &["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];
const FILE_FIELDS: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];

pub fn check(report: &mut Report, pod: &Pod) {
    for volume in pod.volumes.iter().filter(|volume| volume.origin != Origin::CONSTANT) {
        let at = volume.at();
        report.valid(at.key("name"), "volume name", &volume.name, names::dns_label);
        // A volume with no source becomes an `emptyDir`.
        report.at_most_one(at, &sources(volume.value));
        check_local(report, at, volume.value);
        check_generated(report, at, volume.value);
        storage::check(report, at, volume.value);
    }
    for (first, again) in repeats(pod.volumes.iter(), |volume| volume.value.name.as_str()) {
        report
            .refuse(again.at().key("name"), format!("two volumes are named `{}`", again.name))
            .against(first.at().key("name"))
            .fault(ViolationKind::RepeatedVolume { name: again.name.clone() })
            .help("rename one of them");
    }
}

fn sources(volume: &Volume) -> [(&'static str, bool); 30] {
    [
        ("emptyDir", volume.empty_dir.is_some()),
        ("hostPath", volume.host_path.is_some()),
        ("secret", volume.secret.is_some()),
        ("configMap", volume.config_map.is_some()),
        ("projected", volume.projected.is_some()),
        ("downwardAPI", volume.downward_api.is_some()),
        ("image", volume.image.is_some()),
        ("gitRepo", volume.git_repo.is_some()),
        ("persistentVolumeClaim", volume.persistent_volume_claim.is_some()),
        ("ephemeral", volume.ephemeral.is_some()),
        ("csi", volume.csi.is_some()),
        ("nfs", volume.nfs.is_some()),
        ("awsElasticBlockStore", volume.aws_elastic_block_store.is_some()),
        ("azureDisk", volume.azure_disk.is_some()),
        ("azureFile", volume.azure_file.is_some()),
        ("cephfs", volume.cephfs.is_some()),
        ("cinder", volume.cinder.is_some()),
        ("fc", volume.fc.is_some()),
        ("flexVolume", volume.flex_volume.is_some()),
        ("flocker", volume.flocker.is_some()),
        ("gcePersistentDisk", volume.gce_persistent_disk.is_some()),
        ("glusterfs", volume.glusterfs.is_some()),
        ("iscsi", volume.iscsi.is_some()),
        ("photonPersistentDisk", volume.photon_persistent_disk.is_some()),
        ("portworxVolume", volume.portworx_volume.is_some()),
        ("quobyte", volume.quobyte.is_some()),
        ("rbd", volume.rbd.is_some()),
        ("scaleIO", volume.scale_io.is_some()),
        ("storageos", volume.storageos.is_some()),
        ("vsphereVolume", volume.vsphere_volume.is_some()),
    ]
}

fn check_local(report: &mut Report, at: At, volume: &Volume) {
    if let Some(size) = volume.empty_dir.as_ref().and_then(|folder| folder.size_limit.as_ref())
        && resources::millis(size).is_some_and(|size| size < 0)
    {
        report.refuse(at.key("emptyDir").key("sizeLimit"), format!("`sizeLimit` is `{}`, below zero", size.0));
    }
    if let Some(host) = &volume.host_path {
        let at = at.key("hostPath");
        report.valid(at.key("path"), "host path", &host.path, path_without_parent);
        report.one_of_or_default(at.key("type"), &host.type_, HOST_PATH_TYPES);
    }
    if let Some(git) = &volume.git_repo {
        let at = at.key("gitRepo");
        report.required(at.key("repository"), &git.repository);
        report.valid_if_set(at.key("directory"), "path inside a volume", text(&git.directory), path_below);
    }
    if let Some(image) = &volume.image {
        let at = at.key("image");
        report.gated(at, "an `image` volume", "ImageVolume");
        report.required(at.key("reference"), text(&image.reference));
        report.one_of_or_default(at.key("pullPolicy"), &image.pull_policy, PULL_POLICIES);
    }
}

/// The sources whose files the kubelet writes.
fn check_generated(report: &mut Report, at: At, volume: &Volume) {
    if let Some(secret) = &volume.secret {
        let at = at.key("secret");
        if text(&secret.secret_name).is_empty() {
            report.missing(at.key("secretName")).help("name the Secret in `secretName`");
        }
        check_mode(report, at.key("defaultMode"), secret.default_mode);
        check_keys(report, at, &secret.items);
    }
    if let Some(map) = &volume.config_map {
        let at = at.key("configMap");
        report.required(at.key("name"), &map.name);
        check_mode(report, at.key("defaultMode"), map.default_mode);
        check_keys(report, at, &map.items);
    }
    if let Some(downward) = &volume.downward_api {
        let at = at.key("downwardAPI");
        check_mode(report, at.key("defaultMode"), downward.default_mode);
        check_downward_files(report, at, &downward.items);
    }
    if let Some(projected) = &volume.projected {
        check_projected(report, at.key("projected"), projected);
    }
}

fn check_mode(report: &mut Report, at: At, mode: Option<i32>) {
    let Some(mode) = mode.filter(|mode| !(0..=0o777).contains(mode)) else { return };
    let violation = report.refuse(at, format!("`{}` is {mode} in decimal, and must be from 0 to 511", at.field()));
    if i32::from_str_radix(&mode.to_string(), 8).is_ok_and(|octal| (0..=0o777).contains(&octal)) {
        violation.help(format!("write `0{mode}`: the leading zero makes it octal"));
    }
}

fn check_keys(report: &mut Report, source: At, keys: &Option<Vec<KeyToPath>>) {
    for (at, item) in source.key("items").each(keys) {
        report.required(at.key("key"), &item.key);
        report.valid(at.key("path"), "file path", &item.path, file_path);
        check_mode(report, at.key("mode"), item.mode);
    }
}

fn check_downward_files(report: &mut Report, source: At, files: &Option<Vec<DownwardAPIVolumeFile>>) {
    for (at, file) in source.key("items").each(files) {
        report.valid(at.key("path"), "file path", &file.path, file_path);
        check_mode(report, at.key("mode"), file.mode);
        let fields = [("fieldRef", file.field_ref.is_some()), ("resourceFieldRef", file.resource_field_ref.is_some())];
        report.exactly_one(at, "a `downwardAPI` file", &fields);
        if let Some(field) = &file.field_ref {
            env::check_field(report, at.key("fieldRef"), field, FILE_FIELDS);
        }
        if let Some(field) = &file.resource_field_ref {
            let at = at.key("resourceFieldRef");
            report.required(at.key("containerName"), text(&field.container_name));
            env::check_resource_field(report, at, field);
        }
    }
}

fn check_projected(report: &mut Report, at: At, projected: &ProjectedVolumeSource) {
    check_mode(report, at.key("defaultMode"), projected.default_mode);
    let list = at.key("sources");
    let sources = list.each(&projected.sources);
    sources.clone().for_each(|(at, source)| check_projection(report, at, source));
    let files = sources.flat_map(|(at, source)| projected_paths(source).map(move |path| (at, path)));
    for ((first, _), (again, path)) in repeats(files.filter(|(_, path)| !path.is_empty()), |(_, path)| *path) {
        report.refuse(again, format!("the projected volume has two files at `{path}`")).against(first);
    }
}

fn projected_paths(source: &VolumeProjection) -> impl Iterator<Item = &str> {
    let secret = source.secret.iter().flat_map(|secret| items(&secret.items));
    let map = source.config_map.iter().flat_map(|map| items(&map.items));
    let downward = source.downward_api.iter().flat_map(|downward| items(&downward.items));
    secret.chain(map).map(|item| item.path.as_str()).chain(downward.map(|file| file.path.as_str()))
}

fn check_projection(report: &mut Report, at: At, source: &VolumeProjection) {
    let kinds = [
        ("secret", source.secret.is_some()),
        ("configMap", source.config_map.is_some()),
        ("downwardAPI", source.downward_api.is_some()),
        ("serviceAccountToken", source.service_account_token.is_some()),
    ];
    report.at_most_one(at, &kinds);
    if let Some(secret) = &source.secret {
        report.required(at.key("secret").key("name"), &secret.name);
        check_keys(report, at.key("secret"), &secret.items);
    }
    if let Some(map) = &source.config_map {
        report.required(at.key("configMap").key("name"), &map.name);
        check_keys(report, at.key("configMap"), &map.items);
    }
    if let Some(downward) = &source.downward_api {
        check_downward_files(report, at.key("downwardAPI"), &downward.items);
    }
    if let Some(token) = &source.service_account_token {
        let at = at.key("serviceAccountToken");
        report.in_range(at.key("expirationSeconds"), token.expiration_seconds, 600..=1 << 32);
        report.valid(at.key("path"), "file path", &token.path, file_path);
    }
}

fn file_path(path: &str) -> Result<(), String> {
    path_below(path)?;
    if path.starts_with("..") {
        return Err("names that start with `..` are reserved for the kubelet".into());
    }
    Ok(())
}
