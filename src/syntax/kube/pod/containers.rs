//! Each container's own settings, and their names.

use super::report::repeats;
use super::{At, Container, Origin, Pod, Report, ViolationKind, env, mounts, names, probes, resources, security};
use crate::syntax::kube::spec;

pub const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];

pub fn check(report: &mut Report, pod: &Pod) {
    let volumes = pod.volumes.iter().map(|volume| (volume.value.name.as_str(), volume.value)).collect();
    for container in pod.all_containers() {
        check_identity(report, container);
        let has_own_spec = container.spec.origin != Origin::CONSTANT;
        if has_own_spec {
            check_policies(report, container.spec.at(), container.spec.value);
            env::check(report, container);
        }
        mounts::check(report, container, &volumes);
        if has_own_spec {
            probes::check(report, container, pod);
        }
        resources::check_container(report, container, pod);
        security::check_container(report, container, pod);
    }
    for container in &pod.containers {
        check_restart_policy(report, container);
    }
    let named = pod.containers.iter().chain(&pod.init_containers).map(|container| container.name);
    for (first, again) in repeats(named.filter(|name| !name.is_empty()), |name| name.value) {
        report
            .refuse(again.at(), format!("two containers are named `{}`", again.value))
            .against(first.at())
            .fault(ViolationKind::RepeatedContainer)
            .help("rename this one");
    }
}

fn check_identity(report: &mut Report, Container { name, image, .. }: &Container) {
    if name.is_empty() {
        report.refuse(name.at(), "the container has no `name`").fault(ViolationKind::NoContainerName);
    } else if name.origin != Origin::CONSTANT {
        report.valid(name.at(), "container name", name.value, names::dns_label);
    }
    if image.is_empty() {
        report.refuse(image.at(), "the container has no `image`").fault(ViolationKind::NoImage).help("add one");
    } else if image.trim() != image.value {
        report.refuse(image.at(), format!("the image `{}` has whitespace around it", image.trim())).help(
            if image.ends_with('\n') {
                "write it on one line: `>` and `|` keep a trailing newline"
            } else {
                "remove it"
            },
        );
    }
}

fn check_policies(report: &mut Report, at: At, container: &spec::Container) {
    report.one_of_or_default(at.key("imagePullPolicy"), &container.image_pull_policy, PULL_POLICIES);
    let messages = &container.termination_message_policy;
    report.one_of_or_default(at.key("terminationMessagePolicy"), messages, &["File", "FallbackToLogsOnError"]);

    let list = at.key("resizePolicy");
    let policies = list.each(&container.resize_policy);
    for (at, policy) in policies.clone() {
        report.one_of(at.key("resourceName"), &policy.resource_name, &["cpu", "memory"]);
        // `RestartContainer` is for pods that restart, which a job's never does.
        report.one_of(at.key("restartPolicy"), &policy.restart_policy, &["NotRequired"]);
    }
    report.unique("resourceName", "resource", policies.map(|(at, policy)| (at, policy.resource_name.as_str())));
}

fn check_restart_policy(report: &mut Report, container: &Container) {
    const POLICIES: &[&str] = &["Always", "Never", "OnFailure"];
    let Some(policy) = &container.spec.restart_policy else { return };
    let at = container.spec.at();
    if POLICIES.contains(&policy.as_str()) {
        report.gated(at.key("restartPolicy"), "`restartPolicy` on an ordinary container", "ContainerRestartRules");
    }
    report.one_of(at.key("restartPolicy"), policy, POLICIES);
}
