//! From a folder and path flags to a resolved project.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::console::Console;
use super::discovery::{self, NothingFound};
use crate::analysis::Analysis;
use crate::base::files::Disk;
use crate::lint::{self, Options, Outcome};
use crate::output::findings::text;
use crate::project::load::{
    self, Found, InRepoInput, Inputs, Layout, Mode, OtherRepos, PROJECT_FILE, Start, Supplemental, git_top_level,
    has_in_repo_jobs,
};
use crate::project::resolve::Project;

/// checkconfig's path flags. With them, no project file is read.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Inputs, instead of a plimsoll.yaml")]
pub struct PathFlags {
    /// Prow's config.yaml
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub config_path: Option<PathBuf>,
    /// The folder of job files, or one job file
    #[arg(long, value_name = "PATH", value_parser = any_path())]
    pub job_config_path: Option<PathBuf>,
    /// Prow's plugins.yaml
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub plugin_config: Option<PathBuf>,
    /// A folder of supplemental Prow configs (repeatable)
    #[arg(long, value_name = "DIR", value_parser = any_path())]
    pub supplemental_prow_config_dir: Vec<PathBuf>,
    /// The file name suffix of supplemental Prow configs
    #[arg(long, alias = "supplemental-prow-configs-filename", value_name = "SUFFIX", default_value = Supplemental::CONFIG_SUFFIX)]
    pub supplemental_prow_configs_filename_suffix: String,
    /// A folder of supplemental plugin configs (repeatable)
    #[arg(long, value_name = "DIR", value_parser = any_path())]
    pub supplemental_plugin_config_dir: Vec<PathBuf>,
    /// The file name suffix of supplemental plugin configs
    #[arg(long, value_name = "SUFFIX", default_value = Supplemental::PLUGINS_SUFFIX)]
    pub supplemental_plugin_configs_filename_suffix: String,
    /// Also read the .prow.yaml or .prow/ of this repository
    #[arg(long, value_name = "ORG/REPO")]
    pub prow_yaml_repo_name: Option<String>,
    /// That repository's .prow.yaml, if it is not in the working directory
    #[arg(long, value_name = "FILE", value_parser = any_path())]
    pub prow_yaml_path: Option<PathBuf>,
}

/// Unlike clap's own parser, takes an empty path, which means "none" to checkconfig.
fn any_path() -> impl clap::builder::TypedValueParser<Value = PathBuf> {
    clap::builder::TypedValueParser::map(clap::builder::OsStringValueParser::new(), PathBuf::from)
}

fn given(path: &Option<PathBuf>) -> Option<&Path> {
    path.as_deref().filter(|path| !path.as_os_str().is_empty())
}

/// Freeing a large project takes as long as checking it, and the process is about to end.
pub type OpenProject = ManuallyDrop<Project>;

pub fn open(start: &Start) -> OpenProject {
    ManuallyDrop::new(Project::open(Arc::new(Disk), start))
}

pub const NEEDS_CONFIG: &str = "this needs Prow's central config: name a clone of its repository with `central` in plimsoll.yaml, or pass --config-path";

pub fn working_directory() -> Result<PathBuf> {
    std::env::current_dir().context("cannot find the working directory")
}

pub fn project_file_above(path: &Path) -> Option<PathBuf> {
    load::project_file_above(&Disk, path)
}

/// Whether Prow would load the config and the jobs. If not, shows why.
pub fn is_loadable(project: &Project, outcome: &Outcome, console: &Console) -> Result<bool> {
    let failures = lint::join_by_place(outcome.load_failures(project));
    if !failures.is_empty() {
        console.complain(&failures, &project.inputs.root);
        console.say(&format!("Prow would not load this configuration: {}", text::tally(&failures)));
    }
    outcome.ensure_complete()?;
    Ok(failures.is_empty())
}

impl PathFlags {
    /// Loads the project in `folder`, by default the working directory, whatever its faults.
    pub fn open(&self, folder: Option<&Path>) -> Result<OpenProject> {
        Ok(open(&self.locate(folder)?))
    }

    /// Loads the project; if Prow would not load its config and jobs, shows why and gives `None`.
    pub fn open_loadable(&self, folder: Option<&Path>, console: &Console) -> Result<Option<OpenProject>> {
        let project = self.open(folder)?;
        let outcome = lint::run(&Analysis::new(&project), &Options::loading());
        Ok(is_loadable(&project, &outcome, console)?.then_some(project))
    }

    /// The same, for a command whose answer depends on the config.
    pub fn open_with_config(&self, folder: Option<&Path>, console: &Console) -> Result<Option<OpenProject>> {
        let project = self.open_loadable(folder, console)?;
        ensure!(project.as_ref().is_none_or(|project| project.inputs.config.is_some()), "{NEEDS_CONFIG}");
        Ok(project)
    }

    /// Only what checkconfig would read.
    pub fn open_as_checkconfig(&self) -> Result<OpenProject> {
        let here = working_directory()?;
        let root = git_top_level(&Disk, &here).unwrap_or(&here).to_owned();
        Ok(open(&Start::Paths(Box::new(Inputs { mode: Mode::Checkconfig, ..self.inputs(root, &here)? }))))
    }

    pub fn locate(&self, folder: Option<&Path>) -> Result<Start> {
        let here = working_directory()?;
        let named = folder.unwrap_or(Path::new("."));
        let folder = named.canonicalize().with_context(|| format!("cannot open {}", named.display()))?;
        if folder.file_name().is_some_and(|name| name == PROJECT_FILE) && folder.is_file() {
            return Ok(Start::ProjectFile(folder, self.others(&here)?));
        }
        if !folder.is_dir() {
            bail!("{} is not a folder: plimsoll checks a whole repository, so name its folder", named.display());
        }
        let root = git_top_level(&Disk, &folder).unwrap_or(&folder).to_owned();
        if self.names_files()? {
            return Ok(Start::Paths(Box::new(self.inputs(root, &here)?)));
        }
        let others = self.others(&here)?;
        if let Some(file) = project_file_above(&folder)
            .map_or_else(|| load::project_file_below(&Disk, &folder), |file| Ok(Some(file)))?
        {
            return Ok(Start::ProjectFile(file, others));
        }
        let has_jobs = others.in_repo.as_ref().is_some_and(|input| has_in_repo_jobs(&Disk, &input.folder));
        let layout = discovery::one_instance(&folder, &root, "check")
            .or_else(|error| if has_jobs && error.is::<NothingFound>() { Ok(Layout::default()) } else { Err(error) })?;
        Ok(Start::Paths(Box::new(Inputs { others, ..layout.into_inputs(root) })))
    }

    /// Whether the flags take the place of a project file.
    pub fn names_files(&self) -> Result<bool> {
        let needs_config = given(&self.plugin_config).is_some()
            || !self.supplemental_prow_config_dir.is_empty()
            || !self.supplemental_plugin_config_dir.is_empty();
        ensure!(
            !needs_config || given(&self.config_path).is_some(),
            "the flags for plugins and supplements need --config-path"
        );
        Ok(given(&self.config_path).or(given(&self.job_config_path)).is_some())
    }

    pub fn inputs(&self, root: PathBuf, here: &Path) -> Result<Inputs> {
        let mut folders = self.supplemental_prow_config_dir.iter().chain(&self.supplemental_plugin_config_dir);
        if folders.any(|folder| folder.as_os_str().is_empty()) {
            bail!("the name of a supplemental folder is empty");
        }
        let supplemental = |folders: &[PathBuf], suffix: &str| Supplemental {
            folders: folders.iter().map(|folder| here.join(folder)).collect(),
            spellings: folders.iter().map(|folder| folder.display().to_string()).collect(),
            suffix: suffix.to_owned(),
        };
        Ok(Inputs {
            top: root.clone(),
            root,
            config: given(&self.config_path).map(|path| here.join(path)),
            plugins: given(&self.plugin_config).map(|path| here.join(path)),
            jobs: given(&self.job_config_path).map(|path| here.join(path)),
            supplemental_config: supplemental(
                &self.supplemental_prow_config_dir,
                &self.supplemental_prow_configs_filename_suffix,
            ),
            supplemental_plugins: supplemental(
                &self.supplemental_plugin_config_dir,
                &self.supplemental_plugin_configs_filename_suffix,
            ),
            others: self.others(here)?,
            mode: Mode::Flags,
            ..Inputs::default()
        })
    }

    fn others(&self, here: &Path) -> Result<OtherRepos> {
        Ok(OtherRepos { in_repo: self.in_repo(here)?, checkouts: None })
    }

    fn in_repo(&self, here: &Path) -> Result<Option<InRepoInput>> {
        let file = given(&self.prow_yaml_path);
        match self.prow_yaml_repo_name.as_ref().filter(|repo| !repo.is_empty()) {
            Some(repo) => {
                // Prow takes only the folder from this flag: all up to the last slash.
                let is_folder = file.is_some_and(|file| file.as_os_str().as_encoded_bytes().ends_with(b"/"));
                let folder = if is_folder { file } else { file.and_then(Path::parent) };
                let folder = here.join(folder.unwrap_or(Path::new("")));
                Ok(Some(InRepoInput { repo: repo.clone(), folder, found: Found::ByFlag }))
            }
            None if file.is_some() => bail!("--prow-yaml-path needs --prow-yaml-repo-name"),
            None => Ok(None),
        }
    }
}
