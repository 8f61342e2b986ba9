//! The containers that Prow allows in a job's pod.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::resolve::Job;
use crate::syntax::kube::list::items;

pub static FAMILY: Family = Family { rules: &[&INVALID_CONTAINERS, &MISSING_COMMAND], checks: &[Check::Pod(check)] };

static INVALID_CONTAINERS: Rule = Rule {
    name: "invalid-containers",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A job's containers do not meet Prow's requirements. There must be exactly one, unless the job is \
        decorated: it may then have several, each with a unique name that Prow does not reserve. An init container \
        must be a sidecar, with `restartPolicy: Always`.",
};

static MISSING_COMMAND: Rule = Rule {
    name: "missing-command",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A container of a decorated job has no `command` or `args`. Prow replaces the image's entrypoint with \
        its own, so the job must say what to run.",
};

const UTILITY_CONTAINERS: [&str; 4] = ["clonerefs", "initupload", "place-entrypoint", "sidecar"];

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some(spec) = &job.spec else { return };
    for (index, container) in spec.init_containers.iter().flatten().enumerate() {
        if container.restart_policy.as_deref() != Some("Always") {
            let at = job.at.path("spec.initContainers").item(index);
            out.add(&INVALID_CONTAINERS, at, "Prow allows an init container only if it is a sidecar")
                .lacks(["restartPolicy"])
                .help("set `restartPolicy: Always` for a sidecar, or do this work in the job's command");
        }
    }
    match spec.containers.len() {
        0 => {
            out.add(&INVALID_CONTAINERS, job.at.path("spec.containers"), "this job's pod has no container")
                .lacks(["containers"])
                .help("add one under `spec.containers`");
        }
        1 => {}
        _ if job.decoration.is_some() => names(job, out),
        _ if cx.knows_config() => {
            out.add(&INVALID_CONTAINERS, job.container_at(1), "only a decorated job may have several containers")
                .lacks(["decorate"])
                .label(job.field_at("decorate"), "not decorated")
                .help("set `decorate: true`");
        }
        _ => {}
    }
    if job.decoration.is_none() {
        return;
    }
    for (index, container) in spec.containers.iter().enumerate() {
        let first_word = items(&container.command).first().or(items(&container.args).first());
        if first_word.is_none_or(String::is_empty) {
            out.add(
                &MISSING_COMMAND,
                job.container_at(index).get("command"),
                "this container of a decorated job has no command",
            )
            .lacks(["command", "args"])
            .help("set `command`: Prow cannot see the image's own entrypoint");
        }
    }
}

fn names(job: &Job, out: &mut Findings) {
    let containers = job.containers();
    let name_at = |index: usize| job.container_at(index).get("name");
    for (index, container) in containers.iter().enumerate() {
        let name = container.name.as_str();
        if name.is_empty() {
            out.add(&INVALID_CONTAINERS, name_at(index), "this container needs a name, because the pod has several")
                .lacks(["name"])
                .help("add a `name`");
        } else if UTILITY_CONTAINERS.contains(&name) {
            out.add(&INVALID_CONTAINERS, name_at(index), format!("decoration adds a container `{name}` of its own"))
                .help("choose another name");
        } else if let Some(first) = containers[..index].iter().position(|earlier| earlier.name == name) {
            out.add(&INVALID_CONTAINERS, name_at(index), format!("two containers are named `{name}`"))
                .label(name_at(first), "the first")
                .help("rename one");
        }
    }
}
