//! Completion of fields, choices and the project's names.

use super::*;

impl Editor {
    /// The offers after `old` is replaced by `typed`, once the server has seen that text.
    fn offers(&mut self, name: &str, old: &str, typed: &str) -> Vec<Value> {
        self.replace(name, old, typed);
        self.settle();
        list(&self.ask("textDocument/completion", self.at(name, typed))).to_vec()
    }

    /// Their labels. The text is then as before.
    fn labels(&mut self, name: &str, old: &str, typed: &str) -> Vec<String> {
        let before = self.texts[name].clone();
        let labels = self.offers(name, old, typed).iter().map(|offer| text(&offer["label"]).to_owned()).collect();
        self.edit(name, 0..self.texts[name].len(), &before);
        labels
    }

    /// The line that results from taking an offer. The text is then as before.
    #[track_caller]
    fn taking(&mut self, name: &str, old: &str, typed: &str, label: &str) -> String {
        let (before, offers) = (self.texts[name].clone(), self.offers(name, old, typed));
        let edit = &offers.iter().find(|it| it["label"] == label).unwrap_or_else(|| panic!("{offers:#?}"))["textEdit"];
        self.apply(name, std::slice::from_ref(edit));
        let line = self.texts[name].lines().nth(edit["range"]["start"]["line"].as_u64().unwrap() as usize);
        let line = line.unwrap().trim_start().to_owned();
        self.edit(name, 0..self.texts[name].len(), &before);
        line
    }
}

fn has(labels: &[String], label: &str) -> bool {
    labels.iter().any(|it| it == label)
}

#[test]
fn fields_are_those_of_the_place_without_those_that_are_there() {
    let (_repo, mut editor) = example(&[JOBS, CONFIG, SETTINGS]);
    let labels = editor.labels(JOBS, "    always_run: true", "    alw‸");
    assert!(has(&labels, "always_run") && !has(&labels, "cron") && !has(&labels, "name") && !has(&labels, "spec"));
    let labels = editor.labels(JOBS, "  cron: 0 2 * * *\n", "  ‸\n  tags: [\n");
    assert!(has(&labels, "cron") && !has(&labels, "always_run"));
    assert_eq!(editor.taking(JOBS, "command: [make, test]", "imageP‸", "imagePullPolicy"), "imagePullPolicy: ");
    assert_eq!(editor.taking(JOBS, "always_run: true", "opt‸x: true", "optional"), "optional: true");
    assert_eq!(
        editor.taking(JOBS, "base_ref: main}", "base_ref: é😀, wo‸}", "workdir"),
        "- {org: acme, repo: widgets, base_ref: é😀, workdir: }"
    );
    assert_eq!(editor.taking(CONFIG, "sinker:", "hor‸\nsinker:", "horologium"), "horologium:");
    assert!(has(&editor.labels(SETTINGS, "manifests: [deploy]", "test‸"), "testgrid"));
    let offers = editor.offers(JOBS, "    always_run: true", "    alw‸");
    assert!(text(&offers[1]["documentation"]["value"]).starts_with("Run automatically"), "{}", offers[1]);
}

#[test]
fn choices_and_switches() {
    let (_repo, mut editor) = example(&[JOBS, CONFIG, SETTINGS, "prow/plugins.yaml"]);
    assert_eq!(editor.labels(JOBS, "always_run: true", "agent: ‸"), ["jenkins", "kubernetes", "tekton-pipeline"]);
    assert_eq!(editor.taking(JOBS, "always_run: true", "optional:‸", "false"), "optional: false");
    assert_eq!(editor.labels(JOBS, "command: [make, test]", "imagePullPolicy: ‸"), ["Always", "IfNotPresent", "Never"]);
    assert_eq!(editor.labels(JOBS, "team: docs", "team: d‸x"), ["docs", "infra", "release", "widgets"]);
    assert_eq!(editor.labels(CONFIG, "acme: squash", "acme: r‸"), ["merge", "rebase", "squash"]);
    assert!(has(&editor.labels(CONFIG, "[failure, error]", "[failure, ab‸"), "aborted"));
    assert!(has(&editor.labels(SETTINGS, "policies:", "rules:\n  unk‸\npolicies:"), "unknown-field"));
    assert_eq!(editor.labels(SETTINGS, "policies:", "rules: {a: ‸}\npolicies:"), ["error", "note", "off", "warning"]);
}

#[test]
fn the_projects_names() {
    let (_repo, mut editor) = example(&[JOBS, PRESETS, CONFIG]);
    let presets = ["preset-device-lab: \"true\"", "preset-go-cache: \"true\"", "preset-registry-push: \"true\""];
    assert_eq!(editor.labels(JOBS, "preset-go-cache: \"true\"", "pre‸\n    tags: 1"), presets);
    assert_eq!(editor.labels(JOBS, "preset-device-lab: \"true\"", "preset-x‸"), [presets[0], presets[2]]);
    assert_eq!(editor.taking(JOBS, "go-cache: \"true\"", "go-cache: t‸", "true"), presets[1]);
    assert_eq!(editor.taking(JOBS, "go-cache: \"true\"", "go-cache: 't‸'", "true"), "preset-go-cache: 'true'");
    assert_eq!(editor.labels(JOBS, "name: devices", "name: typo‸"), ["devices", "releases"]);
    assert_eq!(editor.labels(JOBS, "cluster: trusted", "cluster: \"t‸"), ["default", "trusted"]);
    let secrets = ["device-lab", "log-uploader", "registry-push"];
    assert_eq!(editor.labels(PRESETS, "{secretName: registry-push}", "{secretName: ‸"), secrets);
    assert_eq!(editor.labels(CONFIG, "secret: log-uploader", "secret: x‸"), secrets);
    let contexts = editor.labels(CONFIG, "tide:", "tide:\n  context_options:\n    required-contexts:\n    - p‸");
    assert!(has(&contexts, "pull-widgets-unit") && !has(&contexts, "ci-widgets-soak"), "{contexts:?}");
    // A label or an annotation may have any name.
    assert!(editor.labels(JOBS, "team: docs", "cluster: ‸x").is_empty());
    assert!(editor.labels(JOBS, "always_run: true", "# alw‸").is_empty());
    assert!(editor.labels(JOBS, "[make, test]", "\n        - |\n          cluster: ‸x").is_empty());
}

#[test]
fn dashboards_complete_within_their_list() {
    let repo = Repo::copy_of("examples/acme");
    repo.append(SETTINGS, "testgrid: [testgrid.yaml]\n");
    repo.write("testgrid.yaml", "dashboards:\n- name: acme-widgets\n- name: acme-release\n");
    let mut editor = editing(&repo, &[JOBS, "testgrid.yaml"]);
    let line = editor.taking(JOBS, "boards: acme-widgets", "boards: x, ac‸, y", "acme-release");
    assert_eq!(line, "testgrid-dashboards: x, acme-release, y");
    assert!(has(&editor.labels("testgrid.yaml", "- name: acme-release", "- dash‸"), "dashboard_tab"));
}

#[test]
fn a_broken_file_still_offers_its_own_presets_even_before_it_is_checked() {
    let repo = Repo::empty();
    let mut editor = Editor::start(repo.root());
    let jobs = "presets:\n- labels: {preset-a: b}\npresubmits:\n- name: a\n  labels:\n    x: y\n    pre\n  spec: {}\n";
    editor.open_as(".prow.yaml", jobs);
    let offers = editor.ask("textDocument/completion", editor.at(".prow.yaml", "pre‸\n"));
    assert_eq!(offers[0]["label"], "preset-a: b");
    assert_eq!(editor.rules(), [".prow.yaml yaml-syntax"]);
}

#[test]
fn in_templates_anchors_and_config_maps() {
    let (_repo, mut editor) = example(&[TEMPLATE, JOBS]);
    let labels = editor.labels(TEMPLATE, "  repo: acme/widgets", "  wh‸");
    assert!(has(&labels, "when") && has(&labels, "cluster") && !has(&labels, "types"));
    assert_eq!(editor.labels(TEMPLATE, "preset-go-cache: \"true\"", "preset-x‸").len(), 3);
    assert_eq!(editor.labels(TEMPLATE, "  periodic:", "  periodic:\n    cluster: ‸"), ["default", "trusted"]);
    assert!(has(&editor.labels(TEMPLATE, "  periodic:", "  periodic:\n    int‸"), "interval"));
    assert!(has(&editor.labels(TEMPLATE, "      resources:", "      wo‸\n      resources:"), "workingDir"));
    assert!(editor.labels(TEMPLATE, "branch: [main, release-1.2]", "cluster: ‸x").is_empty());
    assert_eq!(editor.labels(JOBS, "  large: &", "  job: &job\n    job_queue_name: ‸\n  large: &").len(), 2);

    let repo = Repo::empty();
    repo.write("prow.yaml", MANIFEST);
    let mut editor = editing(&repo, &["prow.yaml"]);
    assert_eq!(editor.labels("prow.yaml", "name: gpus", "name: [‸"), [""; 0]);
    assert_eq!(editor.labels("prow.yaml", "name: gpus", "name: \"g‸"), ["gpus"]);
    assert!(has(&editor.labels("prow.yaml", "interval: 1h", "cro‸"), "cron"));
    assert!(editor.labels("prow.yaml", "kind: Secret", "kind: Secret\npl‸: 1").is_empty());
}
