//! What a hover says.

use super::*;

impl Editor {
    fn hover(&mut self, name: &str, marked: &str) -> String {
        text(&self.ask("textDocument/hover", self.at(name, marked))["contents"]["value"]).to_owned()
    }
}

#[track_caller]
fn assert_says(hover: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| hover.contains(part)), "{hover}");
}

#[test]
fn a_field_is_explained_in_each_kind_of_file_and_in_broken_text() {
    let (_repo, mut editor) = example(&[JOBS, CONFIG, SETTINGS, TEMPLATE]);
    editor.replace(JOBS, "postsubmits:", "broken\npostsubmits:");
    assert_says(&editor.hover(JOBS, "always‸_run"), &["Run automatically", "`always_run: true`, set here"]);
    assert_says(&editor.hover(CONFIG, "max_pod‸_age"), &["pod is deleted; 24h by default"]);
    assert_says(&editor.hover(SETTINGS, "‸templates:"), &["`plimsoll generate`"]);
    assert_says(&editor.hover(TEMPLATE, "base‸_ref"), &["The branch or tag to check out."]);
    assert_eq!(editor.hover(TEMPLATE, "‸blocking"), "");
    assert_eq!(editor.hover(CONFIG, "the bo‸ards"), "");
}

#[test]
fn a_jobs_values_come_with_their_origins() {
    let (_repo, mut editor) = example(&[JOBS, CONFIG]);
    let tenants = "prowjob_default_entries:\n- config: {tenant_id: a}\n- {repo: other, config: {tenant_id: b}}\n";
    editor.replace(CONFIG, "sinker:", &format!("{tenants}sinker:"));
    let hover = editor.hover(JOBS, "name: pull-widgets-‸devices");
    assert_says(
        &hover,
        &[
            "`cluster: default`, Prow's default",
            "`prowjob_defaults.tenant_id: a`, from `prow/config.yaml:39`",
            "`decorate: true`, from `prow/config.yaml:36`",
            "`decoration_config.grace_period: 5m0s`, from `prow/config.yaml:16`",
        ],
    );
    assert!(!hover.contains("timeout"), "{hover}");
    assert_says(&editor.hover(JOBS, "‸decoration_config"), &["`decoration_config.timeout: 2h0m0s`, set here"]);
    assert_says(
        &editor.hover(JOBS, "‸containers"),
        &[
            r#"`spec.containers.0.env.0: {"name":"GOCACHE","value":"/cache/build"}`, from `jobs/presets.yaml:5`"#,
            &format!("`spec.containers.0.resources.limits.cpu: 4`, from `{JOBS}:7`"),
        ],
    );
}

#[test]
fn a_name_shows_its_definition_and_its_users() {
    let (_repo, mut editor) = example(&[JOBS]);
    let preset =
        ["The preset `preset-device-lab=true`, defined in `jobs/presets.yaml:17`, used by 2 jobs.", "\n- name: LAB"];
    assert_says(&editor.hover(JOBS, "preset-dev‸ice-lab"), &preset);
    assert_says(&editor.hover(JOBS, "name: dev‸ices"), &["used by 2 jobs", "```yaml\ndevices: 4\n```"]);
}

#[test]
fn a_cron_shows_its_next_runs() {
    let (_repo, mut editor) = example(&[JOBS]);
    editor.replace(JOBS, "0 2 * * *", "'7 2 * * sat' # weekly");
    for marked in ["cr‸on:", "7 2 ‸* *"] {
        let hover = editor.hover(JOBS, marked);
        assert_eq!(
            hover.lines().filter(|it| it.starts_with("- Sat 2") && it.ends_with(" 02:07 UTC")).count(),
            5,
            "{hover}"
        );
    }
    editor.replace(JOBS, "7 2 * * sat", "7 2 30 2 *");
    assert_says(&editor.hover(JOBS, "cr‸on:"), &["never comes"]);
    editor.replace(JOBS, "7 2 30 2 *", "TZ=Asia/Tokyo 7 2 * * *");
    assert!(!editor.hover(JOBS, "cr‸on:").contains("Next"));
}

#[test]
fn users_text_stays_text_and_a_file_with_a_secret_shows_no_value() {
    let (_repo, mut editor) = example(&[JOBS, PRESETS]);
    editor.replace(JOBS, "team: docs", r#"team: "` ![x](y)\n# <b>""#);
    assert_says(&editor.hover(JOBS, "‸team: \"`"), &[r"- `` annotations.team: ` ![x](y)\n# <b> ``, set here"]);
    editor.replace(PRESETS, "/cache/build", "|\n      ```\n      ![x](y)");
    assert_says(&editor.hover(JOBS, "‸preset-go-cache"), &["\n````yaml\n", "\n````\n"]);

    let repo = Repo::empty();
    repo.write("prow.yaml", MANIFEST);
    let mut editor = editing(&repo, &["prow.yaml"]);
    let mut said = ["      labels: {pre‸set-a", "‸containers", "- name: ‸a\n", "hunter‸2"]
        .map(|at| editor.hover("prow.yaml", at))
        .concat();
    said += &editor.ask("textDocument/completion", editor.at("prow.yaml", "      labels: {pre‸set-a")).to_string();
    assert_says(
        &said,
        &["The preset `preset-a=b`", "`spec.containers.0.env.0`, from `prow.yaml:15`", "preset in prow.yaml"],
    );
    assert!(!said.contains("hunter2"), "{said}");
}
