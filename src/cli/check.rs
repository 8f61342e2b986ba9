//! `plimsoll check`

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Status;
use super::accepting::{Hidden, IN_BASELINE, Known};
use super::console::{Console, paths};
use super::inputs::say_left_out;
use super::locate::{PathFlags, open, project_file_above};
use super::prow_flags::{WarningFlags, say_skipped};
use crate::analysis::Analysis;
use crate::base::finding::{Finding, Severity};
use crate::base::paths::normalized;
use crate::base::words::counted;
use crate::lint::rules::{can_be_accepted, leaves_things_unchecked, says_unchecked};
use crate::lint::{self, Baseline, Narrowing, Outcome, Scope};
use crate::output::findings::{github, json, sarif, text};
use crate::output::{Paths, table};
use crate::project::load::{PROJECT_FILE, git_top_level};
use crate::project::resolve::Project;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// A folder in the repository [default: .], or files, which are treated as --only
    #[arg(value_name = "DIR|FILE")]
    targets: Vec<PathBuf>,
    /// Report only the findings that concern this file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    only: Vec<PathBuf>,
    /// Report only the findings of this rule, or of policy-violation:POLICY (repeatable)
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// Report only the findings that this git revision does not have
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Where clones of other repositories are, as `checkouts` in plimsoll.yaml
    #[arg(long, value_name = "PATTERN")]
    checkouts: Option<String>,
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
    /// Accept the current findings [default: plimsoll-baseline.json]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "no_baseline", "only", "rule", "since"])]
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
    let (start, only) = args.start_and_only()?;
    let checkouts = args.checkouts.as_ref().map(std::path::absolute).transpose()?;
    ensure!(
        args.checkouts.as_ref().is_none_or(|pattern| pattern.contains("{repo}")),
        "--checkouts needs a pattern such as `../src/{{org}}/{{repo}}`"
    );
    let project = open(&args.paths.locate(start.as_deref())?.with_checkouts(checkouts));
    say_skipped(&options, console);
    let analysis = ManuallyDrop::new(Analysis::new(&project));
    let mut outcome = lint::run(&analysis, &options);
    let narrowing = Narrowing::new(&analysis, &only, &args.rule, &outcome.findings)?;
    let shows_notes = args.notes || !args.rule.is_empty();
    let (mut hidden, mut is_unwritten) = (Hidden::default(), false);
    let notes = outcome.findings.extract_if(.., |finding| !shows_notes && finding.severity == Severity::Note);
    let unchecked = BTreeSet::from_iter(notes.filter(|note| says_unchecked(note.rule)).map(|note| note.span));
    hidden.add(unchecked.len(), "not checked, which --notes lists");

    if let Some(path) = &args.write_baseline {
        is_unwritten = !write_baseline(&project, &mut outcome, path.as_deref(), &mut hidden, console)?;
    } else {
        let baseline =
            (!args.no_baseline).then(|| Known::in_baseline(&project, args.baseline.as_deref(), &mut outcome, console));
        let revision =
            args.since.as_ref().map(|revision| Known::at_revision(&project, revision, &options)).transpose()?;
        hidden.remove_known(
            &project,
            &mut outcome.findings,
            &Vec::from_iter(baseline.flatten().into_iter().chain(revision)),
        );
        let others = Vec::from_iter(outcome.findings.extract_if(.., |finding| !narrowing.keeps(finding)));
        hidden.add(others.len(), "in other files or rules");
        if let Some(obstacle) = others.iter().find(|finding| leaves_things_unchecked(finding)) {
            console.say(&format!(
                "warning: {} cannot be read, so checks that span files may have missed something",
                obstacle.span
            ));
        }
    }
    let (found, paths) = (&lint::join_by_place(&outcome.findings), paths(&project.inputs.root));
    let top = git_top_level(&*project.tree, &project.inputs.top).unwrap_or(&project.inputs.top);
    let from_top = Paths::from_top(&project.inputs.root, top);
    match args.format {
        _ if args.statistics => console.print(statistics(found))?,
        Format::Text => console.print(text::full(found, &paths, console.colors(&io::stdout())))?,
        Format::Short => console.print(text::short(found, &paths))?,
        Format::Json => console.print_json(&json::Findings::new(found))?,
        Format::Sarif => console.print_json(&sarif::log(found, &from_top))?,
        Format::Github => console.print(github::annotations(found, &from_top))?,
    }
    if !matches!(args.format, Format::Json | Format::Sarif) {
        say_left_out(&project.inputs.root, &project.inputs.left_out, console);
        console.say(&hidden.summary(&project, found));
    }
    outcome.ensure_complete()?;
    Ok(Status::failed_if(
        is_unwritten || outcome.has(Severity::Error) || (args.warnings.strict && outcome.has(Severity::Warning)),
    ))
}

impl Args {
    /// Where to look for the project, and the paths to narrow to.
    fn start_and_only(&self) -> Result<(Option<PathBuf>, Vec<PathBuf>)> {
        let is_one_project_file = matches!(&self.targets[..], [only] if only.ends_with(PROJECT_FILE));
        let (files, mut folders): (Vec<_>, Vec<_>) =
            self.targets.iter().cloned().partition(|path| path.is_file() && !is_one_project_file);
        if let [first, second, ..] = &folders[..] {
            bail!(
                "{} and {} are not both files: name one project's folder, and narrow with --only",
                first.display(),
                second.display()
            );
        }
        ensure!(files.is_empty() || self.write_baseline.is_none(), "a baseline is project-wide: do not name files");
        let file = files.first().filter(|_| self.paths.config_path.is_none()).map(std::path::absolute).transpose()?;
        let start = folders.pop().or_else(|| project_file_above(&normalized(&file?)));
        Ok((start, [files, self.only.clone()].concat()))
    }
}

/// Tells whether it did. Leaves the findings that are still to be fixed.
fn write_baseline(
    project: &Project,
    outcome: &mut Outcome,
    path: Option<&Path>,
    hidden: &mut Hidden,
    console: &Console,
) -> Result<bool> {
    outcome.ensure_complete()?;
    // The findings in what was not checked would drop out of the baseline.
    if outcome.findings.iter().any(leaves_things_unchecked) {
        outcome.findings.retain(|finding| !can_be_accepted(finding));
        console.say("no baseline written: not everything could be checked, so fix these findings first");
        return Ok(false);
    }
    let path = path.map_or_else(|| project.inputs.root.join(Baseline::DEFAULT_FILE), Path::to_owned);
    let written = Baseline::write(project, &outcome.findings, &path)?;
    outcome.findings.retain(|finding| !can_be_accepted(finding));
    hidden.add(written, IN_BASELINE);
    console.say(&format!("wrote {} to {}", counted(written, "finding"), path.display()));
    Ok(true)
}

fn statistics(found: &[Finding]) -> String {
    let mut counts: BTreeMap<(&str, Severity), usize> = BTreeMap::new();
    for finding in found {
        *counts.entry((finding.rule, finding.severity)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|((_, severity), count)| std::cmp::Reverse((*severity, *count)));
    table(
        ["COUNT", "LEVEL", "RULE"],
        counts.into_iter().map(|((rule, severity), count)| [count.to_string(), severity.to_string(), rule.to_owned()]),
    )
}
