//! `plimsoll report`

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::console::{Console, paths};
use super::locate::{PathFlags, is_loadable};
use crate::analysis::Analysis;
use crate::lint::{self, Options};
use crate::output::report::{Focus, Listing, Report};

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
    /// In text output, list every job in each queue and cluster, not just a sample
    #[arg(long)]
    all: bool,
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
    let project = args.paths.open(args.dir.as_deref())?;
    let (analysis, options) = (Analysis::new(&project), Options::default());
    let outcome = lint::run(&analysis, &options);
    if !is_loadable(&project, &outcome, console)? {
        return Ok(Status::Failed);
    }
    let findings = lint::join_by_place(&outcome.findings);
    let report = Report::narrowed(&analysis, &findings, &Focus { jobs: &args.job, uses: &args.uses })?;
    console.print(match args.format {
        Format::Text => {
            report.text(&paths(&project.inputs.root), if args.all { Listing::Whole } else { Listing::Short })
        }
        Format::Json => report.json()?,
        Format::Dot => report.dot(),
        Format::Html => report.html()?,
    })?;
    Ok(Status::Fine)
}
