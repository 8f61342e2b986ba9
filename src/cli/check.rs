//! `plimsoll check`

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Status;
use super::accepting::{Hidden, IN_BASELINE, Known};
use super::console::{Console, paths};
use super::fix;
use super::inputs::say_left_out;
use super::locate::{PathFlags, open, project_file_above, working_directory};
use super::prow_flags::{WarningFlags, say_skipped};
use crate::analysis::Analysis;
use crate::base::finding::{Finding, Severity};
use crate::base::paths::normalized;
use crate::base::sorting::Sort;
use crate::base::source::Span;
use crate::base::words::counted;
use crate::lint::fixing::fix_all;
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
    /// Apply the fixes that have exactly one right answer, and report what remains
    #[arg(long, conflicts_with = "write_baseline")]
    fix: bool,
    /// Print those fixes as a patch instead of the findings, and change nothing
    #[arg(long, conflicts_with_all = ["write_baseline", "format", "statistics"])]
    diff: bool,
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
    let start = args.paths.locate(start.as_deref())?.with_checkouts(checkouts);
    let first = open(&start);
    say_skipped(&options, console);
    let analysis = ManuallyDrop::new(Analysis::new(&first));
    let mut outcome = lint::run(&analysis, &options);
    let narrowing = Narrowing::new(&analysis, &only, &args.rule, &outcome.findings)?;
    let baseline = match args.no_baseline || args.write_baseline.is_some() {
        true => Ok(None),
        false => Known::in_baseline(&first, args.baseline.as_deref(), console),
    };
    // Without the baseline, it is not known which findings are to be left as they are.
    let may_fix = baseline.is_ok();
    let baseline = baseline.map_err(|finding| outcome.add(*finding)).ok().flatten();
    let revision = args.since.as_ref().map(|revision| Known::at_revision(&first, revision, &options)).transpose()?;
    let known = baseline.into_iter().chain(revision).collect();
    let top = git_top_level(&*first.tree, &first.inputs.top).unwrap_or(&first.inputs.top);
    let from_top = Paths::from_top(&first.inputs.root, top);
    let view = View { shows_notes: args.notes || !args.rule.is_empty(), known, narrowing };

    let mut reopened = None;
    if may_fix && (args.fix || args.diff) {
        let fixed = fix_all(&first, &options, &|project, findings| drop(view.apply(project, findings)))?;
        if args.diff {
            fix::print_patch(&fixed, &from_top, console)?;
        } else {
            fix::write(&fixed)?;
            outcome = lint::run(&Analysis::new(reopened.insert(open(&start))), &options);
            fixed.demote_dropped(&mut outcome.findings);
        }
        console.say(&fix::summary(&fixed, args.diff));
    }
    let project = reopened.as_ref().unwrap_or(&first);

    let (mut hidden, obstacle) = view.apply(project, &mut outcome.findings);
    if let Some(obstacle) = obstacle {
        console
            .say(&format!("warning: {obstacle} cannot be read, so checks that span files may have missed something"));
    }
    let is_unwritten = match &args.write_baseline {
        Some(path) => !write_baseline(project, &mut outcome, path.as_deref(), &mut hidden, console)?,
        None => false,
    };
    let fails =
        is_unwritten || outcome.has(Severity::Error) || (args.warnings.strict && outcome.has(Severity::Warning));
    let found = &*ManuallyDrop::new(lint::join_by_place(std::mem::take(&mut outcome.findings)));
    if !(args.diff && may_fix) {
        args.print(found, &paths(&project.inputs.root), &from_top, console)?;
    }
    if !matches!(args.format, Format::Json | Format::Sarif) {
        say_left_out(&project.inputs.root, &project.inputs.left_out, console);
        console.say(&hidden.summary(project, found));
        let fixable = found.iter().filter(|finding| finding.certain_fix().is_some()).count();
        if fixable > 0 && !args.diff {
            console.say(&format!("{fixable} can be fixed with --fix; --diff shows how"));
        }
    }
    outcome.ensure_complete()?;
    Ok(Status::failed_if(fails))
}

/// Which findings a run shows, judges and fixes.
struct View<'a> {
    shows_notes: bool,
    known: Vec<Known>,
    narrowing: Narrowing<'a>,
}

impl View<'_> {
    /// Takes out the others. Gives their numbers, and the place of one that kept something from being checked.
    fn apply(&self, project: &Project, findings: &mut Vec<Finding>) -> (Hidden, Option<Span>) {
        let mut hidden = Hidden::default();
        let notes = findings.extract_if(.., |finding| !self.shows_notes && finding.severity == Severity::Note);
        let unchecked = BTreeSet::from_iter(notes.filter(|note| says_unchecked(note.rule)).map(|note| note.span));
        hidden.add(unchecked.len(), "not checked, which --notes lists");
        hidden.remove_known(project, findings, &self.known);
        let others = Vec::from_iter(findings.extract_if(.., |finding| !self.narrowing.keeps(finding)));
        hidden.add(others.len(), "in other files or rules");
        (hidden, others.into_iter().find(leaves_things_unchecked).map(|finding| finding.span))
    }
}

impl Args {
    fn print(&self, found: &[Finding], paths: &Paths, from_top: &Paths, console: &Console) -> Result<()> {
        match self.format {
            _ if self.statistics => console.print(statistics(found)),
            Format::Text => console.print_each(&text::full(found, paths, console.colors(&io::stdout()))),
            Format::Short => console.print(text::short(found, paths)),
            Format::Json => console.print_json(&json::Findings::new(found)),
            Format::Sarif => console.print_json(&sarif::log(found, from_top)),
            Format::Github => console.print(github::annotations(found, from_top)),
        }
    }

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
    let shown = path.strip_prefix(working_directory()?).unwrap_or(&path);
    console.say(&format!("wrote {} to {}", counted(written, "finding"), shown.display()));
    Ok(true)
}

fn statistics(found: &[Finding]) -> String {
    let mut counts: BTreeMap<(&str, Severity), usize> = BTreeMap::new();
    for finding in found {
        *counts.entry((finding.rule, finding.severity)).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_on(|((_, severity), count)| std::cmp::Reverse((*severity, *count)));
    table(
        ["COUNT", "LEVEL", "RULE"],
        counts.into_iter().map(|((rule, severity), count)| [count.to_string(), severity.to_string(), rule.to_owned()]),
    )
}
