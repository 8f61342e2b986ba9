//! Finding, reading and decoding a repository's files. A fault in them is data for the rules, never an `Err`.

pub mod cluster_status;
mod containerd;
mod discover;
mod edge;
mod file;
mod inputs;
mod job_files;
mod manifests;
mod objects;
mod plugins;
mod prowignore;
mod reader;
mod snapshot;
mod supplements;
mod walk;

use std::path::{Path, PathBuf};

pub use discover::{Layout, discover};
pub use file::{Gzip, MAX_FILE_BYTES, read_bytes, read_source};
pub use inputs::{InRepoInput, Inputs, PROJECT_FILE, Supplemental, git_top_level};
pub use job_files::{Definition, JobDefinitions, RepoKey, Written};
pub use reader::{InputFile, Reader, Role};
pub use snapshot::Snapshot;
pub use walk::{Ignore, walk};

use crate::project::model::{Config, ConfigFile, Infrastructure, Plugins, Settings};
use crate::syntax::yaml::Coercion;

/// Everything that was read, before defaults and presets.
pub struct Loaded {
    pub inputs: Inputs,
    pub settings: Settings,
    pub infrastructure: Infrastructure,
    pub config: Config,
    pub decorate_all_jobs: bool,
    pub plugins: Option<Plugins>,
    /// From `config.yaml`, then the job files, then the in-repo files: Prow's order.
    pub definitions: Vec<JobDefinitions>,
    pub files: Vec<InputFile>,
    /// Files in the job folder that Prow passes over because of their names.
    pub unloaded_files: Vec<PathBuf>,
}

/// Loads the project that a `plimsoll.yaml` describes.
pub fn from_project_file(path: &Path, in_repo: Option<InRepoInput>) -> Loaded {
    let root = path.parent().unwrap_or(path);
    let mut reader = Reader::open(root, path, Role::Settings);
    let settings: Settings = reader.decode_root(Coercion::On);
    let inputs = Inputs { in_repo, ..Inputs::from_settings(root, &settings) };
    let (mut loaded, infrastructure) =
        rayon::join(|| from_inputs(inputs.clone()), || manifests::read(&inputs, &settings));
    loaded.infrastructure = infrastructure;
    loaded.settings = settings;
    loaded.files.insert(0, reader.finish());
    loaded
}

pub fn from_inputs(inputs: Inputs) -> Loaded {
    let ((main, plugins), job_folder) =
        rayon::join(|| (read_config(&inputs), read_plugins(&inputs)), || job_files::read_job_path(&inputs));
    let mut loaded = Loaded {
        settings: Settings::default(),
        infrastructure: Infrastructure::default(),
        config: Config::default(),
        decorate_all_jobs: false,
        plugins: None,
        definitions: Vec::new(),
        files: Vec::new(),
        unloaded_files: job_folder.unloaded,
        inputs,
    };
    if let Some(main) = main {
        loaded.config = main.config;
        loaded.decorate_all_jobs = main.decorate_all_jobs;
        loaded.definitions.push(main.definitions);
        loaded.files.push(main.file);
    }
    loaded.files.extend(supplements::add_to_config(&mut loaded.config, &loaded.inputs));
    if let Some((plugins, file)) = plugins {
        loaded.plugins = Some(plugins);
        loaded.files.push(file);
    }
    loaded.files.extend(supplements::add_to_plugins(loaded.plugins.as_mut(), &loaded.inputs));
    for (definitions, file) in job_folder.files.into_iter().chain(job_files::read_in_repo(&loaded.inputs)) {
        loaded.definitions.push(definitions);
        loaded.files.push(file);
    }
    loaded
}

struct MainConfig {
    config: Config,
    decorate_all_jobs: bool,
    definitions: JobDefinitions,
    file: InputFile,
}

fn read_config(inputs: &Inputs) -> Option<MainConfig> {
    let mut reader = Reader::open(&inputs.root, inputs.config.as_ref()?, Role::Config);
    let ConfigFile { jobs, config } = reader.decode_root(Coercion::Off);
    let decorate_all_jobs = jobs.decorate_all_jobs;
    let definitions = JobDefinitions::of_job_file(&mut reader, jobs, Coercion::Off);
    Some(MainConfig { config, decorate_all_jobs, definitions, file: reader.finish() })
}

fn read_plugins(inputs: &Inputs) -> Option<(Plugins, InputFile)> {
    let mut reader = Reader::open(&inputs.root, inputs.plugins.as_ref()?, Role::Plugins);
    Some((plugins::decode(&mut reader), reader.finish()))
}
