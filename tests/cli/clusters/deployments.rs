use super::*;

const STOCK: &str = "registry.example/k8s-prow/NAME:v20260801-0a1b2c3d4";
const CONFIG: &str = "--config-path=/etc/config/config.yaml";
const UPDATER: &str = "plugins: {org/infra: {plugins: [config-updater]}}\nconfig_updater:\n  maps:\n    \
    config.yaml: {name: config}\n    plugins.yaml: {name: plugins}\n    jobs/*.yaml: {name: job-config}\n";

/// A whole Deployment in Prow's namespace, with more fields of its container and of its pod.
fn workload(name: &str, image: &str, container: &str, pod: &str) -> String {
    let container = format!("{{name: {name}, image: '{}', {container}}}", image.replace("NAME", name));
    let spec = format!("spec: {{selector: {{}}, template: {{spec: {{containers: [{container}], {pod}}}}}}}");
    object("apps/v1", "Deployment", &format!("{name}, namespace: prow"), &spec)
}

fn stock(name: &str, args: &str) -> String {
    workload(name, STOCK, &format!("args: [{CONFIG}, {args}]"), "")
}

fn project(objects: &[String]) -> Repo {
    deployed(&[job("a", "", "")], objects)
}

fn with_plugins(plugins: &str, objects: &[String]) -> Repo {
    let repo = project(objects);
    repo.append("plimsoll.yaml", "plugins: plugins.yaml\n");
    repo.write("plugins.yaml", plugins);
    repo
}

/// The errors and warnings, each as `SEVERITY RULE`.
fn found(repo: &Repo) -> String {
    repo.findings().iter().map(|line| line.split_once(' ').unwrap().1).collect::<Vec<_>>().join(", ")
}

#[test]
fn arguments_are_read_as_go_reads_them_and_one_mistake_gives_one_finding() {
    for (args, wanted) in [
        ("-dry-run=F, --port, '0x50', --run-once, --", ""),
        ("--dry-run=true", ""),
        ("--dry-run=false, '--port=$(PORT)', --max-records-per-pool=__COUNT__", ""),
        ("--run-once", "warning dry-run"),
        ("--dry-run=no", "error invalid-flag-value"),
        ("--dry-run=false, --port", "error invalid-flag-value"),
        ("--history-uri, --dry-run=false", "warning invalid-flag-value"),
        ("'--dry-run false'", "error unknown-flag"),
        ("--dry_run=false", "error unknown-flag"),
        ("dry-run=false, --unread", "warning stray-argument"),
        ("--, --dry-run=false", "warning stray-argument"),
        ("--dry-run=false, --v, '2'", "error unknown-flag"),
    ] {
        assert_eq!(found(&project(&[stock("tide", args)])), wanted, "{args}");
    }
    assert_eq!(found(&project(&[stock("crier", "--github-workers=1, --v, '2'")])), "");
    assert_eq!(found(&project(&[stock("hook", "--dry-run")])), "error dry-run");
}

#[test]
fn a_flag_is_judged_by_the_image() {
    for (image, flag, wanted) in [
        ("k8s-prow/NAME:v20210801-0a1b2c3", "--deck-url=a", ""),
        ("k8s-prow/NAME:v20210831-0a1b2c3", "--deck-url=a", "warning retired-flag"),
        ("k8s-prow/NAME:v20210901-0a1b2c3", "--deck-url=a", "error retired-flag"),
        ("k8s-prow/NAME:latest", "--deck-url=a", "warning retired-flag"),
        ("k8s-prow/NAME:v20250301-0a1b2c3", "--git-signing-key-path=a", "error unknown-flag"),
        ("k8s-prow/NAME:latest", "--git-signing-key-path=a", ""),
        ("k8s-prow/NAME:v20190301-0a1b2c3", "--strange", ""),
        ("k8s-prow/NAME:v20270301-0a1b2c3", "--github-endpont=a", "warning unknown-flag"),
        ("fork/NAME:v20260801-0a1b2c3", "--strange", "warning unknown-flag"),
    ] {
        let hook = workload("hook", image, &format!("args: [{CONFIG}, --dry-run=false, {flag}]"), "");
        assert_eq!(found(&project(&[hook])), wanted, "{image} {flag}");
    }
}

#[test]
fn a_cron_job_needs_confirmation_unless_it_is_suspended() {
    for (more, args, wanted) in [("", "", "warning dry-run"), ("", "--confirm", ""), ("suspend: true,", "", "")] {
        let pod = format!("{{containers: [{{image: prow/branchprotector, args: [{CONFIG}, {args}]}}]}}");
        let spec = format!("spec: {{schedule: '@daily', {more} jobTemplate: {{spec: {{template: {{spec: {pod}}}}}}}}}");
        assert_eq!(found(&project(&[object("batch/v1", "CronJob", "protect", &spec)])), wanted, "{more} {args}");
    }
}

#[test]
fn patches_and_kustomizations_are_taken_into_account() {
    let patch = |fields: &str| {
        let spec = format!("spec: {{template: {{spec: {{containers: [{{name: sinker, {fields}}}]}}}}}}");
        object("apps/v1", "Deployment", "sinker", &spec)
    };
    assert_eq!(found(&project(&[patch(&format!("args: [{CONFIG}, --run-once]"))])), "");
    assert_eq!(found(&project(&[stock("sinker", ""), patch("resources: {}")])), "warning dry-run");
    assert_eq!(found(&project(&[patch(&format!("args: [{CONFIG}, --dry-run=false]")), stock("sinker", "")])), "");

    let repo = project(&[stock("sinker", "")]);
    repo.write("deploy/kustomization.yaml", "patches: [{path: patch.yaml, target: {kind: Deployment}}]\n");
    repo.write("deploy/patch.yaml", "- {op: add, path: /spec/replicas, value: 2}\n");
    assert_eq!(found(&repo), "warning dry-run");
    repo.append("deploy/patch.yaml", "- {op: add, path: /spec/template/spec/containers/0/args/-, value: a}\n");
    assert_eq!(found(&repo), "");

    let repo = project(&[stock("sinker", "--dry-run=false, --deck-url=a")]);
    let image = "{name: registry.example/k8s-prow/sinker, newTag: v20210801-0a1b2c3}";
    repo.write("deploy/kustomization.yaml", format!("images: [{image}]\n"));
    assert_eq!(found(&repo), "");
}

/// Its config is in the volume `a`, and its jobs are in `b`.
fn horologium(mount: &str, config: &str, jobs: &str) -> String {
    let container = format!(
        "args: [{CONFIG}, --dry-run=false, --job-config-path=/etc/jobs/], \
         volumeMounts: [{{name: a, {mount}}}, {{name: b, mountPath: /etc/jobs/all}}]"
    );
    workload("horologium", STOCK, &container, &format!("volumes: [{{name: a, {config}}}, {{name: b, {jobs}}}]"))
}

#[test]
fn a_path_is_followed_through_its_mount_to_a_key() {
    let (folder, map) = ("mountPath: /etc/config/", "configMap: {name: config}");
    let item = |key: &str, path: &str| format!("configMap: {{name: config, items: [{{key: {key}, path: {path}}}]}}");
    for (mount, volume, wanted) in [
        (folder, map, ""),
        (folder, "emptyDir: {}", ""),
        (folder, "projected: {sources: [configMap: {name: plugins}, secret: {name: a}]}", ""),
        ("mountPath: /etc/config/config.yaml, subPath: config.yaml", map, ""),
        ("mountPath: /etc", &item("config.yaml", "config/config.yaml"), ""),
        ("mountPath: /etc/conf", map, "error unmounted-path"),
        ("mountPath: /etc/config/config.yaml", map, "error unmounted-path"),
        (folder, &item("config.yaml", "prow.yaml"), "error unmounted-path"),
        (folder, &item("prow.yaml", "config.yaml"), "warning unmounted-path"),
        (folder, "configMap: {name: plugins}", "warning unmounted-path"),
        (folder, "configMap: {name: prow-config}", "warning undelivered-map"),
        (
            "mountPath: /etc/config/config.yaml, subPath: plugins.yaml",
            "configMap: {name: plugins}",
            "warning unread-files",
        ),
    ] {
        let repo = with_plugins(UPDATER, &[horologium(mount, volume, "configMap: {name: job-config}")]);
        assert_eq!(found(&repo), wanted, "{mount} {volume}");
    }
    assert_eq!(found(&with_plugins(UPDATER, &[horologium(folder, map, map)])), "warning unread-files");
    let elsewhere = horologium(folder, map, "emptyDir: {}").replace("namespace: prow", "namespace: ci");
    assert_eq!(found(&with_plugins(UPDATER, &[elsewhere])), "warning undelivered-map");
}

#[test]
fn supplements_need_their_flag_in_the_programs_that_act_on_them() {
    for (name, flag, wanted) in [
        ("tide", "", "warning unread-files"),
        ("tide", "--supplemental-prow-config-dir=/etc/config", ""),
        ("tide", "--supplemental-prow-config-dir=/etc/more", "error unmounted-path"),
        ("sinker", "", ""),
    ] {
        let container =
            format!("args: [{CONFIG}, --dry-run=false, {flag}], volumeMounts: [{{name: a, mountPath: /etc/config}}]");
        let repo = project(&[workload(name, STOCK, &container, "volumes: [{name: a, configMap: {name: config}}]")]);
        repo.append("plimsoll.yaml", "supplemental: [more]\n");
        repo.write("more/org/_prowconfig.yaml", "tide: {merge_method: {org: squash}}\n");
        assert_eq!(found(&repo), wanted, "{name} {flag}");
    }
}

#[test]
fn without_an_updater_only_maps_among_the_manifests_are_known() {
    let program = horologium("mountPath: /etc/config", "configMap: {name: mine}", "configMap: {name: jobs}");
    for (data, wanted) in [("{}", ""), ("{config.yaml: a}", ""), ("{config.yml: a}", "warning unmounted-path")] {
        let map = object("v1", "ConfigMap", "mine", &format!("data: {data}"));
        assert_eq!(found(&project(&[program.clone(), map])), wanted, "{data}");
    }
}

#[test]
fn a_setting_needs_its_flag_in_one_container_of_this_instance() {
    let slack = "--slack-workers=2, --slack-token-file=/a";
    let second = |namespace: &str| {
        stock("crier", slack).replace("crier, namespace: prow", &format!("second, namespace: {namespace}"))
    };
    let found_with = |host: &str, objects: &[String]| {
        let repo = project(objects);
        repo.append("config.yaml", &format!("slack_reporter_configs: {{'*': {{channel: ci, host: '{host}'}}}}\n"));
        found(&repo)
    };
    let first = || stock("crier", "--github-workers=1, --slack-workers=0");
    assert_eq!(found_with("", &[first()]), "warning missing-flag");
    assert_eq!(found_with("", &[first(), second("prow")]), "");
    assert_eq!(found_with("", &[first(), second("staging")]), "warning missing-flag");
    assert_eq!(found_with("", &[stock("crier", "--slack-workers=1")]), "error missing-flag");
    assert_eq!(found_with("team", &[second("prow")]), "warning missing-flag");
    assert_eq!(found(&project(&[second("prow")])), "warning missing-flag");

    let repo = project(&[stock("prow-controller-manager", "--dry-run=false")]);
    repo.append("config.yaml", "scheduler: {enabled: true}\n");
    assert_eq!(found(&repo), "warning missing-flag");
    repo.replace("deploy/a.yaml", "--dry-run=false", "--dry-run=false, --enable-controller=scheduler");
    assert_eq!(found(&repo), "warning missing-flag");
    repo.replace("deploy/a.yaml", "--dry-run=false", "--dry-run=false, --enable-controller=plank");
    assert_eq!(found(&repo), "");
}

#[test]
fn an_endpoint_is_judged_only_where_services_are_listed() {
    let service = |metadata: &str| object("v1", "Service", metadata, "spec: {ports: [port: 8888]}");
    let objects =
        [stock("hook", "--dry-run=false"), service("pick, namespace: prow"), service("bot, namespace: tools")];
    let plugins = |endpoint: &str| format!("external_plugins: {{org: [{{name: pick, endpoint: '{endpoint}'}}]}}\n");
    for endpoint in
        ["http://pick:8888/a", "http://bot.tools:8888", "https://bot.example", "http://a.b.svc", "http://localhost:1"]
    {
        assert_eq!(found(&with_plugins(&plugins(endpoint), &objects)), "", "{endpoint}");
    }
    for endpoint in ["", "http://bot:8888", "http://pick.tools.svc.cluster.local:8888"] {
        assert_eq!(found(&with_plugins(&plugins(endpoint), &objects)), "warning unreachable-plugin", "{endpoint}");
    }
    assert_eq!(found(&with_plugins(&plugins(""), &objects[..1])), "");
}

#[test]
fn hook_dates_the_plugins_before_the_utility_images_do() {
    let plugins = "plugins: {org: {plugins: [transfer-issue]}}\nowners: {labels_blacklist: [lgtm]}\n";
    let both = "warning retired-plugin, warning retired-field";
    for (tags, wanted) in [
        (&[][..], ""),
        (&["latest"], both),
        (&["v20250301-0a1b2c3"], "warning retired-field"),
        (&["v20220301-0a1b2c3", "v20260819-0a1b2c3"], both),
        (&["v20260819-0a1b2c3"], "error retired-plugin, warning retired-field"),
    ] {
        let hook = |tag| workload("hook", &format!("prow/hook:{tag}"), &format!("args: [{CONFIG}, --dry-run=0]"), "");
        let repo = with_plugins(plugins, &tags.iter().map(hook).collect::<Vec<_>>());
        repo.write("config.yaml", repo.read("config.yaml").replace(":v1", ":v20220301-0a1b2c3"));
        assert_eq!(found(&repo), wanted, "{tags:?}");
        repo.run(&["checkconfig", "--config-path=config.yaml", "--plugin-config=plugins.yaml"]).expect_status(1);
    }
}
