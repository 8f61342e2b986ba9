//! `plimsoll report`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Status;
use super::capacity::replay;
use super::console::{Console, paths};
use super::locate::{PathFlags, is_loadable};
use crate::analysis::Analysis;
use crate::analysis::capacity::{Capacity, Limits};
use crate::lint::{self, Options};
use crate::output::report::{Focus, Report};
use crate::output::sections::Listing;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Only jobs with this name, and what they depend on (repeatable)
    #[arg(long, value_name = "NAME")]
    job: Vec<String>,
    /// Only this, and what depends on it: secret/NAME, preset/LABEL, queue/NAME, cluster/NAME, image/NAME...
    /// (repeatable)
    #[arg(long, value_name = "KIND/NAME")]
    uses: Vec<String>,
    /// In text output, list every job in each queue and cluster, and of each tag of an image
    #[arg(long)]
    all: bool,
    /// On the page, plot these runs instead of a week of the periodics: see `capacity --history`
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Queues, clusters and what is unused; or the answer to --job or --uses
    #[default]
    Text,
    /// Nodes, edges and statistics
    Json,
    /// The graph, for Graphviz
    Dot,
    /// A single searchable page that works offline
    Html,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    ensure!(
        args.history.is_none() || matches!(args.format, Format::Html),
        "--history needs --format html; `plimsoll capacity` has the other formats"
    );
    let project = args.paths.open(args.dir.as_deref())?;
    let (analysis, options) = (Analysis::new(&project), Options::default());
    let outcome = lint::run(&analysis, &options);
    if !is_loadable(&project, &outcome, console)? {
        return Ok(Status::Failed);
    }
    let findings = lint::join_by_place(outcome.findings.clone());
    let report = Report::narrowed(&analysis, &findings, &Focus { jobs: &args.job, uses: &args.uses })?;
    console.print(match args.format {
        Format::Text => report.text(&paths(&project.inputs.root), Listing::whole_if(args.all)),
        Format::Json => report.json()?,
        Format::Dot => report.dot(),
        Format::Html => report.html(&match &args.history {
            Some(path) => Ok(replay(&analysis, &Limits::of(&project), path)?),
            None => Capacity::of_week(&analysis, &Limits::of(&project)),
        })?,
    })?;
    Ok(Status::Fine)
}
