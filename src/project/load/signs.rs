//! What a file seems to be, by its top-level keys and where it is.

use std::path::Path;
use std::sync::Arc;

use crate::base::fault::FaultKind;
use crate::base::files::Files;
use crate::base::source::Source;
use crate::base::words::closest;
use crate::syntax::yaml;

const CONFIG_KEYS: &[&str] = &[
    "plank",
    "tide",
    "deck",
    "sinker",
    "prowjob_namespace",
    "pod_namespace",
    "branch-protection",
    "in_repo_config",
    "horologium",
    "slack_reporter_configs",
    "github_reporter",
    "jenkins_operators",
];
const JOB_KEYS: &[&str] = &["presubmits", "postsubmits", "periodics"];
const PLUGIN_KEYS: &[&str] = &["plugins", "external_plugins", "config_updater", "triggers"];
const TESTGRID_KEYS: &[&str] = &["dashboards", "dashboard_groups", "test_groups"];

#[derive(Default)]
pub struct Signs {
    pub is_blank: bool,
    pub is_object: bool,
    pub has_jobs: bool,
    pub has_presets: bool,
    pub is_job_template: bool,
    pub is_testgrid: bool,
    has_config: bool,
    has_plugins: bool,
}

impl Signs {
    pub fn of(source: &Arc<Source>) -> Self {
        let keys = top_level_keys(source);
        let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
        let has_misspelt = || keys.iter().any(|key| closest(key, JOB_KEYS.iter().copied()).is_some());
        let has_jobs = has(JOB_KEYS) || (has_misspelt() && source.text.contains("containers:"));
        Self {
            is_blank: keys.is_empty(),
            is_object: has(&["apiVersion"]) && has(&["kind"]),
            has_jobs,
            has_presets: has(&["presets"]) && source.text.contains("labels"),
            is_job_template: has_jobs && has(&["output"]),
            is_testgrid: has(TESTGRID_KEYS) && keys.iter().all(|key| TESTGRID_KEYS.contains(&key.as_str())),
            has_config: has(CONFIG_KEYS),
            has_plugins: has(PLUGIN_KEYS),
        }
    }

    /// A config may hold jobs, and a job file a stray setting.
    pub fn is_config(&self, name: &str) -> bool {
        self.has_config && (name.contains("config") || !self.has_jobs)
    }

    pub fn is_plugins(&self, name: &str) -> bool {
        self.has_plugins && !self.has_jobs && name.contains("plugin")
    }
}

/// Those that start a line, so that a file with a syntax error is still found, and then reported.
/// JSON and an indented document have none, and are parsed.
fn top_level_keys(source: &Arc<Source>) -> Vec<String> {
    let lines = source.text.lines().map(|line| line.trim_start_matches(['"', '\'']));
    let starting = lines.filter(|line| line.starts_with(|first: char| first.is_ascii_alphabetic()));
    let keys: Vec<String> = starting
        .filter_map(|line| Some(line.split_once(':')?.0.trim_end_matches([' ', '"', '\'']).to_owned()))
        .collect();
    if !keys.is_empty() {
        return keys;
    }
    yaml::parse(Arc::clone(source)).root.unwrap_or_default().entries().map(|(key, _)| key.to_owned()).collect()
}

pub fn starts_line(text: &str, start: &str) -> bool {
    text.lines().any(|line| line.starts_with(start))
}

/// Whether a file is not YAML only because it is a Helm, Go or Jinja template.
pub fn is_unrendered(source: &Arc<Source>) -> bool {
    let is_tag = |line: &str| ["{{", "{%"].iter().any(|tag| line.contains(tag));
    if !is_tag(&source.text) {
        return false;
    }
    // A file with a real mistake may have a Go template in a string somewhere else.
    let is_bare = |line: &str| {
        let line = line.trim_start_matches([' ', '\t', '-']);
        [line, line.split_once(": ").map_or("", |(_, value)| value.trim_start())]
            .iter()
            .any(|it| it.starts_with('{') && is_tag(it))
    };
    let faults = yaml::parse_all(Arc::clone(source)).1;
    faults.iter().filter(|fault| fault.kind == FaultKind::Syntax).any(|fault| {
        let line = fault.span.position().line;
        let before = &source.text[..source.line_range(line).end];
        is_tag(&source.text[source.line_range(line)]) || before.lines().rev().take(NEARBY_LINES).any(is_bare)
    })
}

/// How far above a syntax error the tag that caused it may be.
const NEARBY_LINES: usize = 3;

/// Whether a file is the values or a template of a Helm chart.
pub fn is_of_chart(tree: &dyn Files, path: &Path) -> bool {
    let is_chart = |folder: Option<&Path>| folder.is_some_and(|folder| tree.is_file(&folder.join("Chart.yaml")));
    let is_values = path.file_name().is_some_and(|name| name.to_string_lossy().contains("values"));
    (is_values && path.ancestors().skip(1).take(2).any(|folder| is_chart(Some(folder))))
        || path.ancestors().any(|folder| folder.ends_with("templates") && is_chart(folder.parent()))
}
