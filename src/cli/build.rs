//! `plimsoll build`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Status;
use super::accepting::{Hidden, Known};
use super::console::Console;
use super::locate::PathFlags;
use crate::analysis::Analysis;
use crate::analysis::capacity::{Capacity, Limits};
use crate::analysis::delivery::{Leak, Plan, updater_is_on};
use crate::base::finding::{Finding, Severity};
use crate::base::mark::Writer;
use crate::base::words::counted;
use crate::lint::rules::delivery::concerns_build;
use crate::lint::{self, Options, Outcome};
use crate::output::emit::{self, OutFolder};
use crate::output::printable;
use crate::output::report::Report;
use crate::project::load::Role;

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
    /// Write only the manifests
    #[arg(long)]
    no_report: bool,
    /// Build despite errors that would not stop Prow from loading, and remove maps whose files still exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    paths: PathFlags,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let project = args.paths.open(args.dir.as_deref())?;
    // Otherwise the namespace is not known, or the job map would lack the central jobs.
    let is_whole = project.inputs.config.is_some() && project.inputs.central.is_none();
    let has_own_maps =
        !project.generators.is_empty() || project.files_of(Role::Jobs).any(|file| file.wrapper.is_some());
    ensure!(
        is_whole || has_own_maps || project.files_of(Role::Settings).any(|file| !file.is_whole()),
        "there is nothing to build: this project has only jobs, and no kustomization that puts them into a ConfigMap"
    );
    let (analysis, options) = (Analysis::new(&project), Options::default());
    // With the files packed first, the rules judge the very sizes that are written.
    analysis.plan().maps.iter().for_each(|map| _ = map.size());
    let mut outcome = lint::run(&analysis, &options);
    outcome.findings.retain(|finding| finding.severity > Severity::Note);
    // The report has every finding; the baseline decides only what stops the build.
    let reported = lint::join_by_place(outcome.findings.clone());
    if !may_build(args, &analysis, outcome, console)? {
        return Ok(Status::Failed);
    }

    let plan = analysis.plan();
    let mut contents = emit::manifests(plan)?;
    let has_report = !args.no_report && project.settings.build.report != Some(false);
    if has_report {
        let report = Report::new(&analysis, &reported);
        let page = report.html(&Capacity::of_week(&analysis, &Limits::of(&project)))?;
        contents.extend([("report.json".to_owned(), report.json()?), ("report.html".to_owned(), page)]);
    }
    let folder = OutFolder::new(Writer::Build, &args.out, &project, contents)?;
    if args.check {
        return Ok(compare(args, &folder, console));
    }
    let losses = if args.force { Vec::new() } else { emit::losses(&project, plan, &folder) };
    if !losses.is_empty() {
        losses.iter().for_each(|loss| console.say(&format!("error: {}", printable(loss))));
        console.say("nothing built, because the cluster would lose that; if that is intended, build once with --force");
        return Ok(Status::Failed);
    }
    let changed = folder.update()?;
    let (maps, written, removed) =
        (counted(plan.maps.len(), "ConfigMap"), counted(changed.outdated.len(), "file"), changed.obsolete.len());
    let report = if has_report { " and the report" } else { "" };
    console.say(&format!("built {maps}{report} in {}: {written} written, {removed} removed", args.out.display()));
    if let Some(scope) = updater_is_on(&project, plan) {
        console.say(&format!(
            "note: the `config-updater` plugin is still on for `{scope}`, and writes the same maps; turn it off before \
             you apply these (see \"Taking over from the config updater\" in the book)"
        ));
    }
    Ok(Status::Fine)
}

/// No level, comment or flag lets these files through.
fn may_ship(plan: &Plan, console: &Console) -> bool {
    for (file, (leak, _)) in &plan.leaks {
        let what = if matches!(leak, Leak::Outside) { "is not a file of the repository" } else { "holds a Secret" };
        console.say(&format!("nothing built: `{}` {what}, and would be copied into a ConfigMap", printable(file)));
    }
    plan.leaks.is_empty()
}

/// Shows the errors, and the warnings about what is built.
fn may_build(args: &Args, analysis: &Analysis<'_>, mut outcome: Outcome, console: &Console) -> Result<bool> {
    let project = analysis.project;
    let baseline = Known::in_baseline(project, None, console).map_err(|finding| outcome.add(*finding)).ok().flatten();
    let mut hidden = Hidden::default();
    hidden.remove_known(project, &mut outcome.findings, baseline.as_slice());
    let findings = lint::join_by_place(outcome.findings.clone());
    let is_shown = |finding: &&Finding| finding.severity == Severity::Error || concerns_build(finding.rule);
    let shown: Vec<_> = findings.iter().filter(is_shown).cloned().collect();
    console.complain(&shown, &project.inputs.root);
    let hint = if shown.len() < findings.len() { " (`plimsoll check` shows the warnings)" } else { "" };
    console.say(&format!("{}{hint}", hidden.summary(project, &findings)));
    outcome.ensure_complete()?;
    if outcome.is_refused() || analysis.plan().mounted.is_unloadable() {
        console.say("nothing built: Prow would not load this configuration");
    } else if !may_ship(analysis.plan(), console) {
        return Ok(false);
    } else if outcome.has(Severity::Error) && !args.force {
        console.say("nothing built; Prow would load this configuration, so --force can build it");
    } else if outcome.has_unfilled_errors && !args.force {
        console.say("nothing built: it has placeholders, which `plimsoll check --notes` lists; if something fills them in later, use --force");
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
