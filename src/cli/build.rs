//! `plimsoll build`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Status;
use super::check::{apply_baseline, summary};
use super::console::Console;
use super::inputs::PathFlags;
use crate::analysis::delivery;
use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::base::words::counted;
use crate::lint::{self, Options};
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
    let out = out_folder(&project, &args.out)?;

    let mut outcome = lint::run(&project, &Options::default());
    outcome.diagnostics.retain(|diagnostic| diagnostic.severity > Severity::Note);
    // The report has every finding; the baseline decides only what stops the build.
    let reported = outcome.diagnostics.clone();
    let known = apply_baseline(&project, &mut outcome, None);
    let findings = &outcome.diagnostics;
    let errors: Vec<_> = findings.iter().filter(|finding| finding.severity == Severity::Error).cloned().collect();
    console.complain(&errors, &project.inputs.root);
    let hint = if errors.len() < findings.len() { " (`plimsoll check` shows the warnings)" } else { "" };
    console.say(&format!("{}{hint}", summary(&project, findings, known)));
    if outcome.refused || (!errors.is_empty() && !args.force) {
        console.say(match outcome.refused {
            true => "nothing built: Prow would not load this configuration",
            false => "nothing built; Prow would load this configuration, so --force can build it",
        });
        return Ok(Status::Failed);
    }

    let plan = delivery::plan(&project);
    if plan.maps.is_empty() {
        console.say(&format!(
            "warning: no file under {} matches a glob of `config_updater`",
            project.inputs.root.display()
        ));
    }
    let mut files = emit::manifests(&plan)?;
    let report = Report::new(&project, &reported);
    files.extend([("report.json".to_owned(), report.json()?), ("report.html".to_owned(), report.html()?)]);

    let (folder, shown) = (OutFolder::compare("build", &out, &files), args.out.display());
    if args.check {
        folder
            .outdated
            .iter()
            .for_each(|(name, _)| console.say(&format!("outdated: {}", args.out.join(name).display())));
        folder.obsolete.iter().for_each(|name| console.say(&format!("obsolete: {}", args.out.join(name).display())));
        console.say(&format!(
            "{shown} is {}",
            if folder.is_current() { "up to date" } else { "stale: run `plimsoll build` without --check" }
        ));
        return Ok(Status::failed_if(!folder.is_current()));
    }
    folder.update()?;
    let (maps, written, removed) =
        (counted(plan.maps.len(), "ConfigMap"), counted(folder.outdated.len(), "file"), folder.obsolete.len());
    console.say(&format!("built {maps} and the report in {shown}: {written} written, {removed} removed"));
    Ok(Status::Fine)
}

/// The absolute path of an `--out`.
pub(super) fn out_folder(project: &Project, named: &Path) -> Result<PathBuf> {
    let out = std::path::absolute(named)?;
    ensure!(
        project.inputs.jobs.as_ref().is_none_or(|jobs| Path::new(&relative_path(jobs, &out)).starts_with("..")),
        "--out is inside the job folder, where Prow would read the manifests as jobs"
    );
    Ok(out)
}
