//! `plimsoll check`

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Status;
use super::console::{Console, paths};
use super::inputs::PathFlags;
use super::prow_flags::{WarningFlags, say_skipped};
use crate::base::finding::{Finding, Severity};
use crate::base::words::counted;
use crate::lint::engine::baseline::{self, Baseline};
use crate::lint::{self, Outcome, Scope, rules};
use crate::output::findings::{github, json, sarif, text};
use crate::output::table;
use crate::project::resolve::Project;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    /// Print how many findings each rule has, instead of the findings
    #[arg(long, conflicts_with = "format")]
    statistics: bool,
    /// Report only what is not in this baseline [default: plimsoll-baseline.json, if the project has one]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Report everything, even if the project has a baseline
    #[arg(long, conflicts_with = "baseline")]
    no_baseline: bool,
    /// Accept the present findings [default: plimsoll-baseline.json]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "no_baseline"])]
    write_baseline: Option<Option<PathBuf>>,
    #[command(flatten)]
    warnings: WarningFlags,
    #[command(flatten)]
    paths: PathFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// With the source lines
    #[default]
    Text,
    /// One line for each finding
    Short,
    Json,
    /// For code scanning services
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let options = args.warnings.options(Scope::Everything)?;
    let project = args.paths.open(args.dir.as_deref())?;
    say_skipped(&options, console);
    let mut outcome = lint::run(&project, &options);
    outcome.diagnostics.retain(|diagnostic| args.notes || diagnostic.severity > Severity::Note);

    let known = match &args.write_baseline {
        Some(path) => write_baseline(&project, &mut outcome, path.as_deref(), console)?,
        None if args.no_baseline => 0,
        None => apply_baseline(&project, &mut outcome, args.baseline.as_deref()),
    };
    let (found, paths) = (&outcome.diagnostics, paths(&project.inputs.root));
    match args.format {
        _ if args.statistics => console.print(statistics(found))?,
        Format::Text => console.print(text::full(found, &paths, console.colors(&io::stdout())))?,
        Format::Short => console.print(text::short(found, &paths))?,
        Format::Json => console.print_json(&json::Findings::new(found))?,
        Format::Sarif => console.print_json(&sarif::log(found, &paths))?,
        Format::Github => console.print(github::annotations(found, &paths))?,
    }
    if !matches!(args.format, Format::Json | Format::Sarif) {
        console.say(&summary(&project, found, known));
    }
    Ok(Status::failed_if(outcome.has(Severity::Error) || (args.warnings.strict && outcome.has(Severity::Warning))))
}

pub(super) fn summary(project: &Project, found: &[Finding], in_baseline: usize) -> String {
    let jobs = counted(project.jobs.len() + project.broken_jobs.len(), "job");
    let known = if in_baseline > 0 { format!(" ({in_baseline} more in the baseline)") } else { String::new() };
    format!("checked {jobs} in {}: {}{known}", counted(project.files.len(), "file"), text::tally(found))
}

fn write_baseline(project: &Project, outcome: &mut Outcome, path: Option<&Path>, console: &Console) -> Result<usize> {
    let path = path.map_or_else(|| project.inputs.root.join(baseline::DEFAULT_FILE), Path::to_owned);
    // With a file unread, its findings would drop out of the baseline.
    if project.files.iter().any(|file| !file.is_whole()) {
        console.say("no baseline written: some files could not be read");
        return Ok(0);
    }
    let baseline = Baseline::of(project, &outcome.take_silenceable());
    baseline.write(&path)?;
    console.say(&format!("wrote {} to {}", counted(baseline.len(), "finding"), path.display()));
    Ok(baseline.len())
}

/// Removes the findings that the baseline has, and gives their number.
pub(super) fn apply_baseline(project: &Project, outcome: &mut Outcome, named: Option<&Path>) -> usize {
    let default = project.inputs.root.join(baseline::DEFAULT_FILE);
    let Some(path) = named.or(default.exists().then_some(&default)) else { return 0 };
    match Baseline::read(path) {
        Ok(baseline) => {
            let candidates = outcome.take_silenceable();
            let accepted = baseline.accepts(project, &candidates);
            outcome.add(candidates.into_iter().zip(&accepted).filter(|(_, known)| !**known).map(|(new, _)| new));
            accepted.iter().filter(|known| **known).count()
        }
        Err(error) => {
            outcome.add([rules::files::reading::unreadable(project, path, format!("{error:#}"))]);
            0
        }
    }
}

fn statistics(found: &[Finding]) -> String {
    let mut counts: BTreeMap<(&str, Severity), usize> = BTreeMap::new();
    for diagnostic in found {
        *counts.entry((diagnostic.rule, diagnostic.severity)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|((_, severity), count)| std::cmp::Reverse((*severity, *count)));
    table(
        ["COUNT", "LEVEL", "RULE"],
        counts.into_iter().map(|((rule, severity), count)| [count.to_string(), severity.to_string(), rule.to_owned()]),
    )
}
