//! Volumes on network storage: claims, CSI, and the drivers that were built into Kubernetes.

use k8s_openapi::api::core::v1::{PersistentVolumeClaimSpec, Volume};

use super::{At, Report, items, names, resources, scheduling, text};

pub fn check(report: &mut Report, at: At, volume: &Volume) {
    if let Some(claim) = &volume.persistent_volume_claim {
        report.required(at.key("persistentVolumeClaim").key("claimName"), &claim.claim_name);
    }
    if let Some(ephemeral) = &volume.ephemeral {
        let at = at.key("ephemeral");
        let at = at.key("volumeClaimTemplate");
        // The template's metadata never gets here: the schema of a ProwJob prunes it.
        match &ephemeral.volume_claim_template {
            Some(template) => check_claim(report, at.key("spec"), &template.spec),
            None => drop(report.missing(at)),
        }
    }
    if let Some(csi) = &volume.csi {
        let at = at.key("csi");
        report.valid(at.key("driver"), "driver name", &csi.driver, driver_name);
        if let Some(secret) = &csi.node_publish_secret_ref {
            report.valid(at.key("nodePublishSecretRef").key("name"), "Secret name", &secret.name, names::dns_subdomain);
        }
    }
    if let Some(nfs) = &volume.nfs {
        let at = at.key("nfs");
        report.required(at.key("server"), &nfs.server);
        report.valid(at.key("path"), "export path", &nfs.path, absolute_path);
    }
    check_built_in_drivers(report, at, volume);
}

fn check_claim(report: &mut Report, at: At, claim: &PersistentVolumeClaimSpec) {
    let (modes, modes_at) = (items(&claim.access_modes), at.key("accessModes"));
    if modes.is_empty() {
        report.missing(modes_at);
    }
    for (at, mode) in modes_at.each(&claim.access_modes) {
        report.one_of(at, mode, &["ReadWriteOnce", "ReadWriteOncePod", "ReadOnlyMany", "ReadWriteMany"]);
        if mode == "ReadWriteOncePod" && modes.iter().any(|other| other != mode) {
            report.refuse(at, "`ReadWriteOncePod` cannot be used with another access mode");
        }
    }
    let size = claim.resources.as_ref().and_then(|resources| resources.requests.as_ref()?.get("storage"));
    if size.is_none_or(|size| resources::millis(size).is_some_and(|size| size <= 0)) {
        let message = "a claim must request `storage` above zero";
        report.refuse(at.key("resources").key("requests").key("storage"), message);
    }
    for (field, name) in [
        ("storageClassName", &claim.storage_class_name),
        ("volumeAttributesClassName", &claim.volume_attributes_class_name),
    ] {
        report.valid_if_set(at.key(field), "class name", text(name), names::dns_subdomain);
    }
    report.one_of_if_present(at.key("volumeMode"), &claim.volume_mode, &["Filesystem", "Block"]);
    scheduling::check_selector(report, at.key("selector"), &claim.selector);
    let source = claim.data_source.as_ref().map(|source| ("dataSource", &source.name, &source.kind, &source.api_group));
    let reference = claim.data_source_ref.as_ref().map(|to| ("dataSourceRef", &to.name, &to.kind, &to.api_group));
    for (field, name, kind, group) in source.into_iter().chain(reference) {
        let at = at.key(field);
        report.required(at.key("name"), name);
        report.valid_if_set(at.key("apiGroup"), "API group", text(group), names::dns_subdomain);
        match text(group) {
            "" => report.one_of(at.key("kind"), kind, &["PersistentVolumeClaim"]),
            _ => report.required(at.key("kind"), kind),
        }
    }
}

/// Only their required fields and numbers: most of these drivers are gone from the kubelet.
fn check_built_in_drivers(report: &mut Report, at: At, volume: &Volume) {
    let mut need = |source: &str, fields: &[(&str, &str)]| {
        fields.iter().for_each(|(field, value)| report.required(at.key(source).key(field), value));
    };
    let any = |list: &[String]| if list.is_empty() { "" } else { "some" };
    if let Some(disk) = &volume.aws_elastic_block_store {
        need("awsElasticBlockStore", &[("volumeID", &disk.volume_id)]);
    }
    if let Some(disk) = &volume.azure_disk {
        need("azureDisk", &[("diskName", &disk.disk_name), ("diskURI", &disk.disk_uri)]);
    }
    if let Some(share) = &volume.azure_file {
        need("azureFile", &[("secretName", &share.secret_name), ("shareName", &share.share_name)]);
    }
    if let Some(ceph) = &volume.cephfs {
        need("cephfs", &[("monitors", any(&ceph.monitors))]);
    }
    if let Some(disk) = &volume.cinder {
        need("cinder", &[("volumeID", &disk.volume_id)]);
    }
    if let Some(flex) = &volume.flex_volume {
        need("flexVolume", &[("driver", &flex.driver)]);
    }
    if let Some(disk) = &volume.gce_persistent_disk {
        need("gcePersistentDisk", &[("pdName", &disk.pd_name)]);
    }
    if let Some(gluster) = &volume.glusterfs {
        need("glusterfs", &[("endpoints", &gluster.endpoints), ("path", &gluster.path)]);
    }
    if let Some(iscsi) = &volume.iscsi {
        need("iscsi", &[("targetPortal", &iscsi.target_portal), ("iqn", &iscsi.iqn)]);
    }
    if let Some(disk) = &volume.photon_persistent_disk {
        need("photonPersistentDisk", &[("pdID", &disk.pd_id)]);
    }
    if let Some(disk) = &volume.portworx_volume {
        need("portworxVolume", &[("volumeID", &disk.volume_id)]);
    }
    if let Some(quobyte) = &volume.quobyte {
        need("quobyte", &[("registry", &quobyte.registry), ("volume", &quobyte.volume)]);
    }
    if let Some(rbd) = &volume.rbd {
        need("rbd", &[("monitors", any(&rbd.monitors)), ("image", &rbd.image)]);
    }
    if let Some(disk) = &volume.scale_io {
        need(
            "scaleIO",
            &[("gateway", &disk.gateway), ("system", &disk.system), ("volumeName", text(&disk.volume_name))],
        );
    }
    if let Some(disk) = &volume.storageos {
        need("storageos", &[("volumeName", text(&disk.volume_name))]);
    }
    if let Some(disk) = &volume.vsphere_volume {
        need("vsphereVolume", &[("volumePath", &disk.volume_path)]);
    }
    for (source, field, number) in [
        ("awsElasticBlockStore", "partition", volume.aws_elastic_block_store.as_ref().and_then(|disk| disk.partition)),
        ("gcePersistentDisk", "partition", volume.gce_persistent_disk.as_ref().and_then(|disk| disk.partition)),
        ("iscsi", "lun", volume.iscsi.as_ref().map(|iscsi| iscsi.lun)),
    ] {
        report.in_range(at.key(source).key(field), number, 0..=255);
    }
}

fn driver_name(name: &str) -> Result<(), String> {
    if name.len() > 63 {
        return Err("it has more than 63 characters".into());
    }
    names::dns_subdomain(&name.to_lowercase())
}

fn absolute_path(path: &str) -> Result<(), String> {
    if path.starts_with('/') { Ok(()) } else { Err("it must start with `/`".into()) }
}
