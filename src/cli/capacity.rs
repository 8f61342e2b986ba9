//! `plimsoll capacity`

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::console::{Console, paths};
use super::locate::PathFlags;
use super::{Status, TextOrJson};
use crate::analysis::Analysis;
use crate::analysis::capacity::{Capacity, History, Limits};
use crate::base::words::{closest, did_you_mean};
use crate::output::capacity::text;
use crate::output::sections::Listing;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// Replay these runs instead of a week of the periodics: Deck's prowjobs.js, or the output of
    /// `kubectl get prowjobs -o json`. `-` is standard input
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// Try another capacity for a queue (repeatable)
    #[arg(long, value_name = "NAME=CAPACITY", value_parser = name_and_capacity)]
    queue: Vec<(String, i64)>,
    /// In text output, list every job
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    paths: PathFlags,
}

fn name_and_capacity(text: &str) -> Result<(String, i64), &'static str> {
    let parts = text.rsplit_once('=').and_then(|(name, capacity)| Some((name.to_owned(), capacity.parse().ok()?)));
    parts.ok_or("write a queue and a whole number, such as gpu=4")
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let Some(project) = args.paths.open_with_config(args.dir.as_deref(), console)? else { return Ok(Status::Failed) };
    let mut limits = Limits::of(&project);
    for (name, capacity) in &args.queue {
        if !limits.queues.contains_key(name) {
            let meant = closest(name, limits.queues.keys().map(String::as_str));
            let guess = did_you_mean(meant);
            bail!("`plank.job_queue_capacities` has no queue `{name}`{guess}");
        }
        limits.queues.insert(name.clone(), *capacity);
    }
    let analysis = Analysis::new(&project);
    let capacity = match &args.history {
        Some(path) => replay(&analysis, &limits, path)?,
        None => Capacity::of_week(&analysis, &limits).map_err(anyhow::Error::msg)?,
    };
    match args.format {
        TextOrJson::Text => {
            console.print(text(&capacity, &paths(&project.inputs.root), Listing::whole_if(args.all)))?
        }
        TextOrJson::Json => console.print_json(&capacity)?,
    }
    Ok(Status::Fine)
}

pub(super) fn replay(analysis: &Analysis<'_>, limits: &Limits, path: &Path) -> Result<Capacity> {
    let is_piped = path == Path::new("-");
    let name = if is_piped { "standard input".into() } else { path.to_string_lossy() };
    let bytes = if is_piped { read_standard_input() } else { read_file(path) };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    // This follows a byte order mark: PowerShell redirects in UTF-16.
    let history = History::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| {
        anyhow!("{name} is not a list of ProwJobs: {error}\nuse Deck's prowjobs.js, or `kubectl get prowjobs -o json`")
    })?;
    Capacity::of_history(analysis, limits, &history).map_err(|why| anyhow!("{name}: {why}"))
}

#[expect(clippy::disallowed_methods, reason = "a history is no part of the project, and far larger than its files")]
fn read_file(path: &Path) -> std::io::Result<Vec<u8>> {
    std::fs::read(path)
}

fn read_standard_input() -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}
