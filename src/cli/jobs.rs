//! `plimsoll jobs`

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::console::{Console, paths};
use super::locate::PathFlags;
use crate::base::parallel;
use crate::output::{Paths, table};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::project::resolve::repo::is_within;
use crate::syntax::yaml;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Only jobs with this name, where `*` matches any text (repeatable)
    #[arg(long)]
    name: Vec<String>,
    /// Only jobs of this repository or org; for a periodic, its first extra ref (repeatable)
    #[arg(long, value_name = "ORG[/REPO]")]
    repo: Vec<String>,
    /// Only jobs of this type (repeatable)
    #[arg(long = "type", value_enum, value_name = "TYPE")]
    kind: Vec<JobKind>,
    /// Only jobs in this cluster (repeatable)
    #[arg(long)]
    cluster: Vec<String>,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A table
    #[default]
    Text,
    /// Each job in full, as a YAML document
    Yaml,
    /// Each job in full, as a line of JSON
    Jsonl,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let Some(project) = args.paths.open_loadable(args.dir.as_deref(), console)? else { return Ok(Status::Failed) };
    let names: Vec<String> =
        args.name.iter().map(|name| name.split('*').map(regex_syntax::escape).collect::<Vec<_>>().join(".*")).collect();
    let names = project
        .regexes
        .get(&format!("^(?:{})$", names.join("|")))
        .map_err(|error| anyhow::anyhow!("--name: {error}"))?;
    let wanted = |job: &&Job| {
        let home = job.home_repo();
        (args.name.is_empty() || names.is_match(&job.name))
            && allows(&args.repo, |repo| is_within(&home, repo))
            && allows(&args.kind, |kind| *kind == job.kind)
            && allows(&args.cluster, |cluster| *cluster == job.cluster)
    };
    let jobs: Vec<&Job> = project.jobs.iter().filter(wanted).collect();
    if jobs.is_empty() {
        console.say("no job matches");
        return Ok(Status::Fine);
    }
    let each = |render: fn(&Job) -> Result<String>| {
        parallel::map(&jobs, |job| render(job)).into_iter().collect::<Result<Vec<_>>>()
    };
    console.print(match args.format {
        Format::Text => overview(&jobs, &paths(&project.inputs.root)),
        Format::Yaml => each(|job| yaml::to_string_via_json(&job.row()))?.join("---\n"),
        Format::Jsonl => each(|job| Ok(serde_json::to_string(&job.row())? + "\n"))?.concat(),
    })?;
    Ok(Status::Fine)
}

fn allows<T>(filter: &[T], matches: impl Fn(&T) -> bool) -> bool {
    filter.is_empty() || filter.iter().any(matches)
}

fn overview(jobs: &[&Job], paths: &Paths) -> String {
    let rows = jobs.iter().map(|job| {
        [
            job.name.clone(),
            job.kind.to_string(),
            job.home_repo().into_owned(),
            job.cluster.clone(),
            paths.line(&job.name_at().span()),
        ]
    });
    table(["NAME", "TYPE", "REPO", "CLUSTER", "DEFINED AT"], rows)
}
