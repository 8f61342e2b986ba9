//! `plimsoll render`

mod folder;
mod local;
mod select;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::Status;
use super::console::Console;
use super::locate::PathFlags;
use crate::analysis::pod::{Pods, ProwJob, Run};
use crate::base::parallel;
use crate::project::model::{JobKind, Pull};
use crate::project::resolve::{Job, Project};
use crate::syntax::yaml;

#[derive(clap::Args)]
pub struct Args {
    /// The job's name
    #[arg(required_unless_present = "all")]
    job: Option<String>,
    /// A folder in the repository [default: .]
    #[arg(conflicts_with = "all")]
    dir: Option<PathBuf>,
    /// Render every job, instead of JOB
    #[arg(long)]
    all: bool,
    /// What to render the job as
    #[arg(long = "as", value_enum, default_value_t, value_name = "KIND", default_value_if("local", "true", "pod"))]
    object: Object,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write a YAML file for each job under this folder, and remove those of jobs that are gone
    #[arg(long, value_name = "DIR", requires = "all", conflicts_with = "format")]
    out: Option<PathBuf>,
    /// Only a job of this repository or org; for a periodic, its first extra ref
    #[arg(long, value_name = "ORG[/REPO]")]
    repo: Option<String>,
    /// Only a job of this type
    #[arg(long = "type", value_enum, value_name = "TYPE")]
    kind: Option<JobKind>,
    /// Leave out the pod's `created-by-prow` label, so that sinker does not delete a pod you create by hand
    #[arg(long)]
    standalone: bool,
    #[command(flatten)]
    local: local::Flags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The run")]
struct RunFlags {
    /// The name of the ProwJob and its pod [default: derived from the job's name]
    #[arg(long)]
    name: Option<String>,
    /// The build number
    #[arg(long, default_value = "1", value_name = "ID")]
    build_id: String,
    /// The branch under test; also chooses among jobs with the same name [default: one the job runs on]
    #[arg(long, value_name = "BRANCH")]
    base_ref: Option<String>,
    /// The commit of that branch
    #[arg(long, value_name = "SHA")]
    base_sha: Option<String>,
    /// The pull request number, for a presubmit
    #[arg(long, default_value_t = 1, value_name = "NUMBER", value_parser = clap::value_parser!(i64).range(1..))]
    pull_number: i64,
    /// The head commit of the pull request
    #[arg(long, value_name = "SHA")]
    pull_sha: Option<String>,
    /// The author of the pull request
    #[arg(long, value_name = "LOGIN")]
    pull_author: Option<String>,
    /// The branch that the pull request comes from
    #[arg(long, value_name = "BRANCH")]
    pull_head_ref: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Object {
    /// The ProwJob, as mkpj prints it
    #[default]
    Prowjob,
    /// The decorated pod, as plank creates it
    Pod,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// YAML documents
    #[default]
    Yaml,
    /// A line of JSON for each job
    Jsonl,
}

/// Enough to keep every thread busy, and little enough to print from the cache.
const JOBS_AT_ONCE: usize = 256;

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let (name, dir) = match args.job.as_deref() {
        first if args.all => (None, first.map(Path::new)),
        name => (name, args.dir.as_deref()),
    };
    ensure!(!args.local.local || args.object == Object::Pod, "--local makes a pod, not a ProwJob");
    let Some(project) = args.paths.open_with_config(dir, console)? else { return Ok(Status::Failed) };
    let jobs = match name {
        Some(name) => vec![select::one(&project, name, args)?],
        None => select::all(&project, args)?,
    };
    let mut pods = Pods::new(jobs.iter().copied());
    if args.local.local {
        pods.localise();
        args.local.ensure_volumes_exist(&pods, &jobs)?;
    }
    let render = |jobs: &[&Job]| -> Result<Vec<String>> {
        parallel::map(jobs, |job| render(&project, &pods, job, args, console)).into_iter().collect()
    };
    if let Some(out) = &args.out {
        console.say(&folder::write(out, &project, &jobs, render(&jobs)?)?);
        return Ok(Status::Fine);
    }
    let separator = match args.format {
        Format::Yaml if args.all => "---\n",
        Format::Yaml | Format::Jsonl => "",
    };
    for jobs in jobs.chunks(JOBS_AT_ONCE) {
        console.print(render(jobs)?.iter().flat_map(|text| [separator, text]).collect::<String>())?;
    }
    Ok(Status::Fine)
}

fn render(project: &Project, pods: &Pods, job: &Job, args: &Args, console: &Console) -> Result<String> {
    let run = args.run.of(job, project);
    if args.object == Object::Prowjob {
        return args.format.write(&ProwJob::new(job, &run, &project.config));
    }
    let Some(pod) = pods.of(job) else { bail!("`{}` has no pod: its agent is `{}`", job.name, job.agent) };
    let mut manifest = pod.manifest(&run)?;
    if args.standalone || args.local.local {
        manifest.disown();
    }
    if args.local.local {
        args.local.replace_volumes(&mut manifest, job, &run);
        local::needs(&manifest).filter(|_| !args.all).inspect(|note| console.say(note));
    }
    args.format.write(&manifest)
}

impl Format {
    fn write(self, object: &impl Serialize) -> Result<String> {
        match self {
            Self::Yaml => yaml::to_string_via_json(object),
            Self::Jsonl => Ok(serde_json::to_string(object)? + "\n"),
        }
    }
}

impl RunFlags {
    fn of(&self, job: &Job, project: &Project) -> Run {
        let given = |flag: &Option<String>| flag.clone().unwrap_or_default();
        Run {
            name: self.name.clone().unwrap_or_else(|| select::object_name(job)),
            build_id: self.build_id.clone(),
            base_ref: self.base_ref.clone().unwrap_or_else(|| select::likely_branch(job, project)),
            base_sha: given(&self.base_sha),
            pull: Pull {
                number: self.pull_number,
                author: given(&self.pull_author),
                sha: given(&self.pull_sha),
                head_ref: given(&self.pull_head_ref),
                ..Pull::default()
            },
        }
    }
}
