//! `plimsoll build`

use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::accepting::{Hidden, Known};
use super::console::Console;
use super::inputs::PathFlags;
use crate::analysis::Analysis;
use crate::base::finding::Severity;
use crate::base::mark::Writer;
use crate::base::words::counted;
use crate::lint::{self, Options, Outcome};
use crate::output::emit::{self, OutFolder};
use crate::output::report::Report;
use crate::project::resolve::Project;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// The folder to write to
    #[arg(long, value_name = "OUT")]
    out: PathBuf,
    /// Write nothing; fail if OUT is not up to date
    #[arg(long)]
    check: bool,
    /// Go on past errors with which Prow would still load
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    paths: PathFlags,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let project = args.paths.open(args.dir.as_deref())?;
    let (analysis, options) = (Analysis::new(&project), Options::default());
    let mut outcome = lint::run(&analysis, &options);
    outcome.findings.retain(|finding| finding.severity > Severity::Note);
    // The report has every finding; the baseline decides only what stops the build.
    let reported = lint::join_by_place(&outcome.findings);
    if !may_build(args, &project, outcome, console)? {
        return Ok(Status::Failed);
    }

    let plan = analysis.plan();
    if plan.maps.is_empty() {
        console.say(&format!(
            "warning: no file under {} matches a glob of `config_updater`",
            project.inputs.root.display()
        ));
    }
    let mut contents = emit::manifests(plan)?;
    let report = Report::new(&analysis, &reported);
    contents.extend([("report.json".to_owned(), report.json()?), ("report.html".to_owned(), report.html()?)]);
    let folder = OutFolder::new(Writer::Build, &args.out, &project, contents)?;
    if args.check {
        return Ok(compare(args, &folder, console));
    }
    let changed = folder.update()?;
    let (maps, written, removed) =
        (counted(plan.maps.len(), "ConfigMap"), counted(changed.outdated.len(), "file"), changed.obsolete.len());
    console
        .say(&format!("built {maps} and the report in {}: {written} written, {removed} removed", args.out.display()));
    Ok(Status::Fine)
}

/// Shows the errors.
fn may_build(args: &Args, project: &Project, mut outcome: Outcome, console: &Console) -> Result<bool> {
    let (mut hidden, baseline) = (Hidden::default(), Known::in_baseline(project, None, &mut outcome, console));
    hidden.remove_known(project, &mut outcome.findings, baseline.as_slice());
    let findings = lint::join_by_place(&outcome.findings);
    let errors: Vec<_> = findings.iter().filter(|finding| finding.severity == Severity::Error).cloned().collect();
    console.complain(&errors, &project.inputs.root);
    let hint = if errors.len() < findings.len() { " (`plimsoll check` shows the warnings)" } else { "" };
    console.say(&format!("{}{hint}", hidden.summary(project, &findings)));
    outcome.ensure_complete()?;
    if outcome.is_refused() {
        console.say("nothing built: Prow would not load this configuration");
    } else if !errors.is_empty() && !args.force {
        console.say("nothing built; Prow would load this configuration, so --force can build it");
    } else {
        return Ok(true);
    }
    Ok(false)
}

fn compare(args: &Args, folder: &OutFolder, console: &Console) -> Status {
    let differences = folder.differences();
    differences.outdated.iter().for_each(|name| console.say(&format!("outdated: {}", args.out.join(name).display())));
    differences.obsolete.iter().for_each(|name| console.say(&format!("obsolete: {}", args.out.join(name).display())));
    let state = if differences.is_empty() { "up to date" } else { "stale: run `plimsoll build` without --check" };
    console.say(&format!("{} is {state}", args.out.display()));
    Status::failed_if(!differences.is_empty())
}
