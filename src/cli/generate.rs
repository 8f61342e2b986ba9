//! `plimsoll generate`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Status;
use super::console::{Console, paths};
use super::locate::{PathFlags, open};
use crate::base::transaction::Transaction;
use crate::base::words::counted;
use crate::lint::rules::project::job_templates::template_findings;
use crate::output::findings::text;
use crate::output::printable;
use crate::project::load::{PROJECT_FILE, Role};
use crate::project::templates::{Change, Generation};

#[derive(clap::Args)]
pub struct Args {
    /// A folder in the repository [default: .]
    dir: Option<PathBuf>,
    /// Write nothing, and fail if the generated files are stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let start = PathFlags::default().locate(args.dir.as_deref())?;
    let transaction = (!args.check).then(|| Transaction::begin(start.root())).transpose()?;
    let project = open(&start);
    if !project
        .files_of(Role::Settings)
        .all(|file| file.faults.iter().all(|fault| !fault.kind.is_fatal() && !fault.kind.drops_content()))
    {
        console.say(&format!("error: {PROJECT_FILE} cannot be read; `plimsoll check` shows why"));
        return Ok(Status::Failed);
    }
    if project.settings.templates.is_empty() {
        bail!("there are no job templates: set their folder in {PROJECT_FILE}, as in `templates: [templates]`");
    }
    let (root, generation) = (&project.inputs.root, Generation::of(&project));
    let findings = template_findings(&generation);
    console.complain(&findings, root);
    if generation.has_errors() {
        console.say(&format!("nothing was generated: {}", text::tally(&findings)));
        return Ok(Status::Failed);
    }

    let (mut changes, mut listing, shown) = (Vec::new(), String::new(), paths(root));
    for change in generation.changes() {
        let (path, state, done) = match change {
            Change::Write { path, text, is_new, .. } => {
                changes.push((Path::new(path), Some(text.as_bytes())));
                if is_new { (path, "missing", "created") } else { (path, "stale", "updated") }
            }
            Change::Remove { path, .. } => {
                changes.push((Path::new(path), None));
                (path, "left over", "removed")
            }
        };
        listing += &format!("{} {}\n", if args.check { state } else { done }, printable(&shown.show(path)));
    }
    if let Some(transaction) = transaction {
        transaction.commit(&changes)?;
    }
    console.print(&listing)?;
    let is_stale = args.check && !listing.is_empty();
    match is_stale {
        true => console.say("the generated files are stale: run `plimsoll generate`"),
        false => console.say(&format!("{} up to date", counted(generation.file_count(), "generated file"))),
    }
    Ok(Status::failed_if(is_stale))
}
