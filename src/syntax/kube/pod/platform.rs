//! Settings that belong to one operating system.

use k8s_openapi::api::core::v1::WindowsSecurityContextOptions;

use super::{At, Container, Pod, Report, items, names};

pub fn check(report: &mut Report, pod: &Pod) {
    let at = pod.spec.at();
    let os = pod.spec.os.as_ref().map(|os| os.name.as_str());
    if let Some(name) = os {
        report.one_of(at.key("os").key("name"), name, &["linux", "windows"]);
    }
    let own = pod.all_containers().map(|container| (container.spec.at(), container_options(container)));
    for (owner, options) in own.chain([(at, pod_options(pod))]) {
        let Some(options) = options else { continue };
        let context = owner.key("securityContext");
        check_windows_options(report, context.key("windowsOptions"), options);
        if os == Some("linux") {
            report
                .refuse(context.key("windowsOptions"), "a Linux pod cannot have `windowsOptions`")
                .against(at.key("os"));
        }
    }
    check_host_process(report, pod);
    if os == Some("windows") {
        check_no_linux_settings(report, pod);
    }
}

fn pod_options<'a>(pod: &Pod<'a>) -> Option<&'a WindowsSecurityContextOptions> {
    pod.spec.value.security_context.as_ref()?.windows_options.as_ref()
}

fn container_options<'a>(container: &Container<'a>) -> Option<&'a WindowsSecurityContextOptions> {
    container.spec.value.security_context.as_ref()?.windows_options.as_ref()
}

fn check_windows_options(report: &mut Report, at: At, options: &WindowsSecurityContextOptions) {
    if let Some(name) = &options.gmsa_credential_spec_name {
        report.valid(at.key("gmsaCredentialSpecName"), "object name", name, names::dns_subdomain);
    }
    if let Some(credentials) = &options.gmsa_credential_spec {
        report.required(at.key("gmsaCredentialSpec"), credentials);
    }
    if let Some(name) = &options.run_as_user_name {
        report.valid(at.key("runAsUserName"), "Windows user name", name, windows_user);
    }
}

fn windows_user(name: &str) -> Result<(), String> {
    let user = name.split_once('\\').map_or(name, |(_, user)| user);
    let why = if name.contains(|c: char| c.is_ascii_control()) || user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c)) {
        "it has a character that Windows does not allow"
    } else if user.len() > 104 || user.chars().all(|c| matches!(c, '.' | ' ')) {
        "the user must have 1 to 104 characters, and more than dots and spaces"
    } else {
        return Ok(());
    };
    Err(why.into())
}

fn check_host_process(report: &mut Report, pod: &Pod) {
    let of_pod = pod_options(pod).and_then(|options| options.host_process);
    let of = |container: &Container| container_options(container).and_then(|options| options.host_process);
    let mut refuse = |owner: At, message: &str| {
        report.refuse(owner.key("securityContext").key("windowsOptions").key("hostProcess"), message);
    };
    if let Some(odd) = pod.all_containers().find(|container| of(container).zip(of_pod).is_some_and(|(a, b)| a != b)) {
        return refuse(odd.spec.at(), "a container's `hostProcess` differs from the pod's");
    }
    let owner = match pod.all_containers().find(|container| of(container) == Some(true)) {
        _ if of_pod == Some(true) => pod.spec.at(),
        Some(container) => container.spec.at(),
        None => return,
    };
    if pod.all_containers().any(|container| of(container).or(of_pod) != Some(true)) {
        refuse(owner, "`hostProcess` must be true for every container of the pod or for none");
    } else if pod.spec.host_network != Some(true) {
        refuse(owner, "`hostProcess` needs `hostNetwork: true`");
    }
}

fn check_no_linux_settings(report: &mut Report, pod: &Pod) {
    let (spec, at) = (pod.spec.value, pod.spec.at());
    let mut refuse = |setting: At, field: &str| {
        report.refuse(setting, format!("a Windows pod cannot have `{field}`")).against(at.key("os"));
    };
    for (field, id) in [("runAsUser", pod.run_as_user), ("runAsGroup", pod.run_as_group), ("fsGroup", pod.fs_group)] {
        id.iter().for_each(|id| refuse(id.at(), field));
    }
    let mut refuse_all = |owner: At, fields: &[(&str, bool)]| {
        fields.iter().filter(|(_, set)| *set).for_each(|(field, _)| refuse(owner.key(field), field));
    };
    let of_spec = [
        ("hostUsers", spec.host_users.is_some()),
        ("hostPID", spec.host_pid == Some(true)),
        ("hostIPC", spec.host_ipc == Some(true)),
        ("shareProcessNamespace", spec.share_process_namespace.is_some()),
        ("resources", spec.resources.is_some()),
    ];
    refuse_all(at, &of_spec);
    if let Some(context) = &spec.security_context {
        let of_pod = [
            ("appArmorProfile", context.app_armor_profile.is_some()),
            ("seLinuxOptions", context.se_linux_options.is_some()),
            ("seLinuxChangePolicy", context.se_linux_change_policy.is_some()),
            ("seccompProfile", context.seccomp_profile.is_some()),
            ("fsGroupChangePolicy", context.fs_group_change_policy.is_some()),
            ("sysctls", !items(&context.sysctls).is_empty()),
            ("supplementalGroups", !items(&context.supplemental_groups).is_empty()),
            ("supplementalGroupsPolicy", context.supplemental_groups_policy.is_some()),
        ];
        refuse_all(at.key("securityContext"), &of_pod);
    }
    for container in pod.all_containers() {
        let Some(context) = &container.spec.security_context else { continue };
        let of_container = [
            ("appArmorProfile", context.app_armor_profile.is_some()),
            ("seLinuxOptions", context.se_linux_options.is_some()),
            ("seccompProfile", context.seccomp_profile.is_some()),
            ("capabilities", context.capabilities.is_some()),
            ("readOnlyRootFilesystem", context.read_only_root_filesystem.is_some()),
            ("privileged", context.privileged.is_some()),
            ("allowPrivilegeEscalation", context.allow_privilege_escalation.is_some()),
            ("procMount", context.proc_mount.is_some()),
            ("runAsUser", context.run_as_user.is_some()),
            ("runAsGroup", context.run_as_group.is_some()),
        ];
        refuse_all(container.spec.at().key("securityContext"), &of_container);
    }
}
