//! Definitions, references and symbols.

use super::*;

impl Editor {
    /// Each as `FILE:LINE TEXT`.
    fn places(&mut self, repo: &Repo, method: &str, params: Value) -> Vec<String> {
        let found = self.ask(&format!("textDocument/{method}"), params);
        let place = |location: &Value| {
            let (name, range) = (self.name(&location["uri"]), &location["range"]);
            let file = self.texts.get(&name).cloned().unwrap_or_else(|| repo.read(&name));
            format!("{name}:{} {}", range["start"]["line"].as_u64().unwrap() + 1, text_at(&file, range))
        };
        list(&found).iter().map(place).collect()
    }
}

#[test]
fn a_name_leads_to_its_definitions() {
    let (repo, mut editor) = example(&[JOBS, PRESETS, CONFIG, TEMPLATE]);
    editor.replace(PRESETS, "presets:", "# unsaved\npresets:");
    editor.replace(JOBS, "postsubmits:", "broken\npostsubmits:");
    editor.replace(CONFIG, "tide:", "tide:\n  context_options: {required-contexts: [pull-widgets-docs]}");
    let uploaders = ["clusters/default/secrets.yaml:3 log-uploader", "clusters/trusted/secrets.yaml:3 log-uploader"];
    for (name, marked, expected) in [
        (JOBS, "preset-dev‸ice-lab", &["jobs/presets.yaml:18 preset-device-lab"][..]),
        (JOBS, "go-cache: \"tr‸ue", &["jobs/presets.yaml:4 preset-go-cache"]),
        (TEMPLATE, "‸preset-go-cache", &["jobs/presets.yaml:4 preset-go-cache"]),
        (JOBS, "name: rel‸eases", &["prow/config.yaml:8 releases"]),
        (JOBS, "cluster: trusted‸", &["plimsoll.yaml:10 trusted"]),
        (PRESETS, "{name: ‸device-lab", &["clusters/default/secrets.yaml:12 device-lab"]),
        (CONFIG, "log-‸uploader", &uploaders),
        (CONFIG, "[pull-‸widgets-docs", &["jobs/widgets/widgets.yaml:23 pull-widgets-docs"]),
        (JOBS, "‸always_run", &[]),
        (JOBS, "na‸me: pull", &[]),
        (JOBS, "golang‸:1.26", &[]),
    ] {
        assert_eq!(editor.places(&repo, "definition", editor.at(name, marked)), expected, "{marked}");
    }
}

#[test]
fn references_are_found_from_a_definition_and_from_a_use() {
    let secrets = "clusters/trusted/secrets.yaml";
    let (repo, mut editor) = example(&[JOBS, PRESETS, CONFIG, secrets]);
    let queue = [format!("{JOBS}:36 devices"), format!("{JOBS}:71 devices")];
    assert_eq!(editor.places(&repo, "references", editor.at(CONFIG, "dev‸ices: 4")), queue);
    let mut params = editor.at(JOBS, "name: dev‸ices");
    params["context"]["includeDeclaration"] = true.into();
    assert_eq!(
        editor.places(&repo, "references", params),
        [&queue[..], &["prow/config.yaml:7 devices".into()]].concat()
    );
    assert_eq!(editor.places(&repo, "references", editor.at(PRESETS, "preset-‸registry-push")).len(), 2);
    // The graph has this Secret from the other cluster first.
    let uses = editor.places(&repo, "references", editor.at(secrets, "name: log-‸uploader"));
    assert_eq!(uses, ["prow/config.yaml:31 log-uploader"]);
}

#[test]
fn a_reference_in_a_manifest_is_followed() {
    let repo = Repo::with_jobs("");
    repo.append(SETTINGS, "manifests: [builds.yaml]\n");
    let object = |kind: &str, rest: &str| format!("---\napiVersion: shipwright.io/v1beta1\nkind: {kind}\n{rest}\n");
    let run = object("BuildRun", "metadata: {name: run}\nspec: {build: {name: app}}");
    repo.write("builds.yaml", object("Build", "metadata: {name: app}") + &run);
    let mut editor = editing(&repo, &["builds.yaml"]);
    assert_eq!(
        editor.places(&repo, "definition", editor.at("builds.yaml", "build: {name: a‸pp")),
        ["builds.yaml:4 app"]
    );
}

#[test]
fn jobs_and_presets_are_symbols() {
    let (_repo, mut editor) = example(&[JOBS, TEMPLATE]);
    editor.replace(JOBS, "- name: pull-widgets-docs\n   ", "- ");
    editor.replace(JOBS, "-  run_if", "- run_if");
    editor.replace(JOBS, "postsubmits:", "broken\npostsubmits:");
    editor.replace(TEMPLATE, "defaults:", "broken\ndefaults:");
    let names = |symbols: &Value| Vec::from_iter(list(symbols).iter().map(|it| text(&it["name"]).to_owned()));
    let symbols = editor.ask("textDocument/documentSymbol", editor.at(JOBS, "‸"));
    let expected = ["pull-widgets-unit", "(no name)", "pull-widgets-devices", "post-widgets-images", "ci-widgets-soak"];
    assert_eq!(names(&symbols), expected);
    assert_eq!(symbols[0]["containerName"], "presubmit acme/widgets");
    assert!(text_at(&editor.texts[JOBS], &symbols[0]["location"]["range"]).trim_end().ends_with("resources: *large"));
    assert!(
        names(&editor.ask("textDocument/documentSymbol", editor.at(TEMPLATE, "‸")))[0].starts_with("widgets-e2e-{{")
    );
    assert_eq!(names(&editor.ask("workspace/symbol", json!({"query": "InfPrune"}))), ["ci-infra-prune-images"]);
    assert_eq!(names(&editor.ask("workspace/symbol", json!({"query": "gocache"}))), ["preset-go-cache=true"]);
}
