//! Advice on pods that many instances enforce with tests of their own.

use super::containers;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&UNMOUNTED_VOLUME, &RUNTIME_SOCKET, &STALE_LATEST_IMAGE],
    checks: &[Check::PodShape(volumes), Check::Pod(images)],
};

static UNMOUNTED_VOLUME: Rule = Rule {
    name: "unmounted-volume",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A job defines a volume that none of its containers mounts. Either the mount was forgotten, or \
        the volume is left over.",
};

static RUNTIME_SOCKET: Rule = Rule {
    name: "runtime-socket",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "A job's pod gets the socket of its node's container runtime. That gives it control of the node \
        and of every other job there. Run a daemon inside the pod, or use a builder that needs none.",
};

static STALE_LATEST_IMAGE: Rule = Rule {
    name: "stale-latest-image",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "An image with the tag `latest`, or with none, is not pulled for each run. Each node then keeps the \
        version that it happened to pull first. Pin a version, or omit `imagePullPolicy`.",
};

const SOCKETS: [&str; 5] = ["/docker.sock", "/containerd.sock", "/crio.sock", "/cri-dockerd.sock", "/podman.sock"];

fn volumes(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    for volume in job.volumes() {
        let name = &volume.value.name;
        if volume.value.host_path.as_ref().is_some_and(|host| SOCKETS.iter().any(|end| host.path.ends_with(end))) {
            let message = format!("the volume `{name}` gives the pod control of its node's container runtime");
            out.add(&RUNTIME_SOCKET, volume.at().path("hostPath.path"), message)
                .help("run a daemon inside the pod, or use a builder that needs none");
        }
        // A preset may offer a volume for each job to mount where it likes.
        if volume.preset().is_none() && !is_mounted(job, name) && cx.knows_presets() {
            out.add(&UNMOUNTED_VOLUME, volume.at().get("name"), format!("no container mounts the volume `{name}`"))
                .help("add it to `volumeMounts`, or remove it");
        }
    }
}

fn is_mounted(job: &Job, name: &str) -> bool {
    let by_container = containers(job).any(|(_, _, container)| {
        container.volume_mounts.iter().flatten().any(|mount| mount.name == name)
            || container.volume_devices.iter().flatten().any(|device| device.name == name)
    });
    by_container || job.presets.iter().flat_map(|preset| &preset.volume_mounts).any(|mount| mount.name == name)
}

fn images(_: &Context<'_>, job: &Job, out: &mut Findings) {
    for (list, index, container) in containers(job) {
        let (Some(image), Some("IfNotPresent")) = (&container.image, container.image_pull_policy.as_deref()) else {
            continue;
        };
        let name = image.rsplit('/').next().unwrap_or(image);
        if name.ends_with(":latest") || !name.contains(':') {
            let at = job.at.get("spec").get(list).item(index).get("imagePullPolicy");
            out.add(&STALE_LATEST_IMAGE, at, format!("each node keeps whichever `{image}` it pulled first"))
                .help("pin a version, or remove this line");
        }
    }
}
