//! Looking for a Prow configuration in a tree that has no project file.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::inputs::{Inputs, PROJECT_FILE, Supplemental};
use crate::base::fault::FaultKind;
use crate::base::files::{Files, Gzip, Skip};
use crate::base::paths::{is_yaml, normalized, relative_path};
use crate::base::source::Source;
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
/// Folders that hold other people's configurations, or broken ones on purpose.
const FOREIGN_FOLDERS: &[&str] = &["vendor", "node_modules", "testdata", "third_party"];

/// What a tree seems to hold.
#[derive(Debug)]
pub struct Layout {
    pub config: PathBuf,
    pub plugins: Option<PathBuf>,
    pub jobs: Option<PathBuf>,
    pub supplemental: Vec<PathBuf>,
    pub templates: Vec<PathBuf>,
    /// Files with Prow's own Deployments, or Shipwright's objects.
    pub manifests: Vec<PathBuf>,
}

impl Layout {
    pub fn into_inputs(self, root: PathBuf) -> Inputs {
        let Self { config, plugins, jobs, supplemental, .. } = self;
        Inputs { config: Some(config), plugins, jobs, ..Inputs::with_supplements(&root, supplemental) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Config,
    Plugins,
    Jobs,
    Presets,
    Supplement,
    Template,
    Manifest,
}

pub fn discover(tree: &dyn Files, folder: &Path) -> Result<Layout> {
    let mut paths = tree.walk(folder, Skip::Uninteresting(FOREIGN_FOLDERS)).files;
    paths.retain(|path| is_yaml(path) && tree.is_file(path));
    let found: Vec<(&PathBuf, Content)> =
        paths.par_iter().filter_map(|path| classify(tree, path).map(|content| (path, content))).collect();
    let all = |wanted: Content| -> Vec<PathBuf> {
        found.iter().filter(|(_, content)| *content == wanted).map(|(path, _)| PathBuf::clone(path)).collect()
    };
    let list = |paths: &[PathBuf]| -> String {
        paths.iter().take(20).map(|path| format!("\n  {}", relative_path(folder, path))).collect()
    };

    let (configs, job_files) = (all(Content::Config), all(Content::Jobs));
    let config = match configs.as_slice() {
        [config] => config.clone(),
        [] => bail!(
            "found no plimsoll.yaml, and no Prow config under {} ({} job files)\n\
             pass --config-path, with --job-config-path and --plugin-config if you have those",
            folder.display(),
            job_files.len(),
        ),
        several => bail!(
            "found several Prow configs under {}:{}\n\
             choose one with --config-path, --job-config-path and --plugin-config, or in a plimsoll.yaml",
            folder.display(),
            list(several),
        ),
    };
    let mut plugins = all(Content::Plugins);
    if plugins.iter().any(|path| path.parent() == config.parent()) {
        plugins.retain(|path| path.parent() == config.parent());
    }
    if plugins.len() > 1 {
        bail!("found several plugin configs:{}\npass --config-path and --plugin-config to choose", list(&plugins));
    }
    let jobs = job_path(&job_files, &all(Content::Presets), &paths, &config);
    if jobs.is_none() && !job_files.is_empty() {
        bail!(
            "found job files with no folder of their own:{}\npass --config-path and --job-config-path to choose",
            list(&job_files),
        );
    }
    let supplemental: BTreeSet<PathBuf> =
        all(Content::Supplement).iter().filter_map(|file| supplemental_folder(tree, file)).collect();
    let outermost =
        supplemental.iter().filter(|folder| !folder.ancestors().skip(1).any(|outer| supplemental.contains(outer)));
    Ok(Layout {
        config,
        plugins: plugins.pop(),
        jobs,
        supplemental: outermost.cloned().collect(),
        templates: all(Content::Template),
        manifests: all(Content::Manifest),
    })
}

/// The project file in a subfolder, for a run from the repository's top, as a hook's is.
pub fn project_file_below(tree: &dyn Files, folder: &Path) -> Result<Option<PathBuf>> {
    let mut files = tree.walk(folder, Skip::Uninteresting(FOREIGN_FOLDERS)).files;
    files.retain(|path| path.ends_with(PROJECT_FILE));
    // The project file of a sample does not stand for the one real config beside it.
    if let Some(layout) = (!files.is_empty()).then(|| discover(tree, folder).ok()).flatten() {
        files.retain(|path| config_of(tree, path).is_none_or(|config| config == layout.config));
    }
    if let [_, _, ..] = files[..] {
        let list: String = files.iter().take(20).map(|path| format!("\n  {}", relative_path(folder, path))).collect();
        bail!("found several projects under {}:{list}\nname the folder of one", folder.display());
    }
    Ok(files.pop())
}

/// Nothing if the project file names no config that exists, which is for the rules to report.
fn config_of(tree: &dyn Files, project_file: &Path) -> Option<PathBuf> {
    let root = yaml::parse(tree.read_source(project_file, PROJECT_FILE, Gzip::Refuse).ok()?).root?;
    Some(normalized(&project_file.with_file_name(root.get("config").text()?))).filter(|config| tree.is_file(config))
}

fn classify(tree: &dyn Files, path: &Path) -> Option<Content> {
    let name = path.file_name()?.to_string_lossy();
    let source = tree.read_source(path, &name, Gzip::Unpack).ok()?;
    let keys = top_level_keys(&source);
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    let is_supplemental = name.ends_with(Supplemental::CONFIG_SUFFIX) || name.ends_with(Supplemental::PLUGINS_SUFFIX);
    let is_template = has(&["output"]) && has(JOB_KEYS);
    match () {
        () if has(&["apiVersion"]) && has(&["kind"]) => is_service_manifest(&source).then_some(Content::Manifest),
        () if is_supplemental => Some(Content::Supplement),
        () if is_template => Some(Content::Template),
        () if has(CONFIG_KEYS) && (name.contains("config") || !has(JOB_KEYS)) => Some(Content::Config),
        () if has(JOB_KEYS) => Some(Content::Jobs),
        () if has(&["presets"]) => Some(Content::Presets),
        () if has(PLUGIN_KEYS) && name.contains("plugin") => Some(Content::Plugins),
        () => None,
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

/// Which cluster other objects are for cannot be known from the files.
fn is_service_manifest(source: &Arc<Source>) -> bool {
    let is_component = |text: &str| {
        text.contains("kind: Deployment")
            && ["/prow-controller-manager:", "/jenkins-operator:", "/tide:"].iter().any(|image| text.contains(image))
    };
    let wanted = is_component(&source.text) || source.text.contains("apiVersion: shipwright.io/");
    // A Helm template looks the same, and is not YAML.
    wanted && !yaml::parse_all(Arc::clone(source)).1.iter().any(|fault| fault.kind == FaultKind::Syntax)
}

/// A supplement is in `FOLDER`, `FOLDER/ORG` or `FOLDER/ORG/REPO`, and then names that org and repository.
fn supplemental_folder(tree: &dyn Files, file: &Path) -> Option<PathBuf> {
    let source = tree.read_source(file, "", Gzip::Unpack).ok()?;
    let words: BTreeSet<&str> = source.text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).collect();
    let is_named =
        |folder: &&Path| folder.file_name().and_then(|name| name.to_str()).is_some_and(|name| words.contains(name));
    let depth = file.ancestors().skip(1).take(2).take_while(is_named).count();
    file.ancestors().nth(depth + 1).map(Path::to_owned)
}

/// The folder that holds the job files and not the config; else the only job file.
fn job_path(job_files: &[PathBuf], preset_files: &[PathBuf], yaml_files: &[PathBuf], config: &Path) -> Option<PathBuf> {
    let folders = job_files.first()?.ancestors().skip(1).take_while(|folder| !config.starts_with(folder));
    let holding: Vec<&Path> = folders.filter(|folder| job_files.iter().all(|file| file.starts_with(folder))).collect();
    let count = |files: &[PathBuf], folder: &Path| files.iter().filter(|file| file.starts_with(folder)).count();
    let named_jobs = |folder: &Path| folder.file_name().is_some_and(|name| name.to_string_lossy().contains("job"));
    // Presets are often a level above the jobs. The next jobs will go into a folder named for jobs, or else
    // anywhere in the widest folder that holds nothing more.
    let best = holding
        .into_iter()
        .max_by_key(|folder| (count(preset_files, folder), named_jobs(folder), Reverse(count(yaml_files, folder))));
    match (best, job_files) {
        (Some(folder), _) => Some(folder.to_owned()),
        (None, [only]) => Some(only.clone()),
        (None, _) => None,
    }
}
