//! Security contexts, and sharing the node's namespaces.

use std::ops::RangeInclusive;

use k8s_openapi::api::core::v1::{AppArmorProfile, PodSecurityContext, SeccompProfile};

use super::{At, Container, Pod, Report, items, path_below, text};
use crate::syntax::kube::spec::PodSpec;

const IDS: RangeInclusive<i64> = 0..=i32::MAX as i64;
const PROFILE_TYPES: &[&str] = &["RuntimeDefault", "Localhost", "Unconfined"];

pub fn check_container(report: &mut Report, container: &Container, pod: &Pod) {
    let Some(context) = &container.spec.security_context else { return };
    let at = container.spec.at();
    let at = at.key("securityContext");
    report.in_range(at.key("runAsUser"), context.run_as_user, IDS);
    report.in_range(at.key("runAsGroup"), context.run_as_group, IDS);
    report.one_of_if_present(at.key("procMount"), &context.proc_mount, &["Default", "Unmasked"]);
    if text(&context.proc_mount) == "Unmasked" && pod.spec.host_users != Some(false) {
        report.refuse(at.key("procMount"), "`procMount: Unmasked` needs `hostUsers: false` on the pod");
    }
    check_profiles(report, at, &context.seccomp_profile, &context.app_armor_profile);
    if context.allow_privilege_escalation != Some(false) {
        return;
    }
    let mut refuse = |other: At, what: &str| {
        report
            .refuse(at.key("allowPrivilegeEscalation"), format!("`allowPrivilegeEscalation: false` contradicts {what}"))
            .against(other)
            .help("remove one of them");
    };
    if context.privileged == Some(true) {
        refuse(at.key("privileged"), "`privileged: true`");
    }
    let added = context.capabilities.iter().flat_map(|capabilities| items(&capabilities.add));
    if let Some(index) = added.into_iter().position(|name| name == "CAP_SYS_ADMIN") {
        refuse(at.key("capabilities").key("add").index(index), "adding `CAP_SYS_ADMIN`");
    }
}

pub fn check_pod(report: &mut Report, pod: &Pod) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    for (what, id) in [("user", pod.run_as_user), ("group", pod.run_as_group), ("file system group", pod.fs_group)] {
        if let Some(id) = id.filter(|id| !IDS.contains(id)) {
            report.refuse(id.at(), format!("the {what} id is {}, and must be from 0 to {}", id.value, IDS.end()));
        }
    }
    let on = |flag: Option<bool>| flag == Some(true);
    report.at_most_one(
        at,
        &[("hostPID", on(spec.host_pid)), ("shareProcessNamespace", on(spec.share_process_namespace))],
    );
    if spec.host_users == Some(false) {
        check_user_namespace(report, at, pod);
    }
    let Some(context) = &spec.security_context else { return };
    let context_at = at.key("securityContext");
    for (at, group) in context_at.key("supplementalGroups").each(&context.supplemental_groups) {
        report.in_range(at, Some(*group), IDS);
    }
    check_policies(report, context_at, context);
    check_profiles(report, context_at, &context.seccomp_profile, &context.app_armor_profile);
    check_sysctls(report, at, context, spec);
}

fn check_user_namespace(report: &mut Report, at: At, pod: &Pod) {
    for (field, shared) in [("hostPID", pod.spec.host_pid), ("hostIPC", pod.spec.host_ipc)] {
        if shared == Some(true) {
            let message = format!("`{field}` cannot be used with `hostUsers: false`");
            report.refuse(at.key(field), message).against(at.key("hostUsers"));
        }
    }
    if pod.spec.host_network == Some(true) {
        report.gated(
            at.key("hostNetwork"),
            "`hostNetwork` with `hostUsers: false`",
            "UserNamespacesHostNetworkSupport",
        );
    }
    for container in pod.all_containers().filter(|container| !items(&container.spec.volume_devices).is_empty()) {
        report
            .refuse(container.spec.at().key("volumeDevices"), "`volumeDevices` cannot be used with `hostUsers: false`")
            .against(at.key("hostUsers"));
    }
}

fn check_policies(report: &mut Report, at: At, context: &PodSecurityContext) {
    report.one_of_if_present(
        at.key("fsGroupChangePolicy"),
        &context.fs_group_change_policy,
        &["Always", "OnRootMismatch"],
    );
    report.one_of_if_present(
        at.key("supplementalGroupsPolicy"),
        &context.supplemental_groups_policy,
        &["Merge", "Strict"],
    );
    let relabelling = at.key("seLinuxChangePolicy");
    report.one_of_if_present(relabelling, &context.se_linux_change_policy, &["Recursive", "MountOption"]);
    if text(&context.se_linux_change_policy) == "MountOption" {
        report.gated(relabelling, "`MountOption`", "SELinuxMount");
    }
}

fn check_profiles(report: &mut Report, at: At, seccomp: &Option<SeccompProfile>, app_armor: &Option<AppArmorProfile>) {
    if let Some(SeccompProfile { type_, localhost_profile }) = seccomp {
        let at = at.key("seccompProfile");
        if let Some(path) = local_profile(report, at, type_, localhost_profile) {
            report.valid_if_set(at.key("localhostProfile"), "profile path", path, path_below);
        }
    }
    if let Some(AppArmorProfile { type_, localhost_profile }) = app_armor {
        let at = at.key("appArmorProfile");
        if let Some(name) = local_profile(report, at, type_, localhost_profile) {
            report.valid(at.key("localhostProfile"), "profile name", name, app_armor_name);
        }
    }
}

/// Checks that a profile is named just when its type asks for one, and gives that name.
fn local_profile<'a>(report: &mut Report, at: At, kind: &str, name: &'a Option<String>) -> Option<&'a str> {
    report.one_of(at.key("type"), kind, PROFILE_TYPES);
    match (kind, name) {
        ("Localhost", Some(name)) => return Some(name),
        ("Localhost", None) => drop(report.missing(at.key("localhostProfile"))),
        ("RuntimeDefault" | "Unconfined", Some(_)) => {
            report.refuse(at.key("localhostProfile"), "`localhostProfile` is only allowed with `type: Localhost`");
        }
        _ => {}
    }
    None
}

fn app_armor_name(name: &str) -> Result<(), String> {
    if name.trim() != name || name.len() > 4095 {
        return Err("it must have no whitespace around it, and at most 4095 bytes".into());
    }
    Ok(())
}

fn check_sysctls(report: &mut Report, pod: At, context: &PodSecurityContext, spec: &PodSpec) {
    let context_at = pod.key("securityContext");
    let list = context_at.key("sysctls");
    let sysctls = list.each(&context.sysctls).map(|(at, sysctl)| (at, sysctl.name.as_str()));
    for (at, name) in sysctls.clone() {
        report.valid(at.key("name"), "sysctl name", name, sysctl_name);
        let shared = match name.split(['.', '/']).collect::<Vec<_>>()[..] {
            ["net", _, ..] if spec.host_network == Some(true) => "hostNetwork",
            ["fs", "mqueue", _, ..] if spec.host_ipc == Some(true) => "hostIPC",
            ["kernel", setting] if spec.host_ipc == Some(true) && IPC_SYSCTLS.contains(&setting) => "hostIPC",
            _ => continue,
        };
        let message = format!("with `{shared}`, the sysctl `{name}` would change the node");
        report.refuse(at.key("name"), message).against(pod.key(shared));
    }
    report.unique("name", "sysctl", sysctls);
}

const IPC_SYSCTLS: &[&str] =
    &["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];

fn sysctl_name(name: &str) -> Result<(), String> {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let word = |word: &str| {
        word.starts_with(plain) && word.ends_with(plain) && word.chars().all(|c| plain(c) || matches!(c, '-' | '_'))
    };
    if name.len() <= 253 && name.split(['.', '/']).all(word) {
        return Ok(());
    }
    Err("it must be lower-case words joined by `.` or `/`, in at most 253 characters".into())
}
