//! `plimsoll tide`

use std::path::PathBuf;

use anyhow::Result;

use super::console::{Console, paths};
use super::locate::PathFlags;
use super::{Status, TextOrJson};
use crate::analysis::merge::{Answer, Merging, PullRequest};
use crate::base::words::{closest, did_you_mean};
use crate::output::sections::Listing;
use crate::output::tide::text;

#[derive(clap::Args)]
pub struct Args {
    /// The repository of the pull request
    #[arg(value_name = "ORG/REPO", value_parser = org_and_name)]
    repo: (String, String),
    /// A folder in the config repository [default: .]
    dir: Option<PathBuf>,
    /// The branch to merge into
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    branch: String,
    /// A file that the pull request changes, relative to its repository's root (repeatable)
    #[arg(long, value_name = "FILE")]
    changed: Vec<String>,
    /// A label on the pull request; also shows which labels are missing or block the merge (repeatable)
    #[arg(long)]
    label: Vec<String>,
    /// The title of the pull request's milestone
    #[arg(long, value_name = "NAME")]
    milestone: Option<String>,
    /// The author of the pull request
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,
    /// In text output, list every query, job and context
    #[arg(long)]
    all: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    paths: PathFlags,
}

fn org_and_name(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('/').filter(|(org, name)| !org.is_empty() && !name.is_empty() && !name.contains('/'));
    parts.map(|(org, name)| (org.to_owned(), name.to_owned())).ok_or("write a GitHub repository as ORG/REPO")
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let Some(project) = args.paths.open_with_config(args.dir.as_deref(), console)? else { return Ok(Status::Failed) };
    let (merging, (org, name)) = (Merging::new(&project), &args.repo);
    let repo = merging.repo(org, name);
    let known = merging.names();
    if !known.contains(&(org, name)) {
        let names: Vec<String> = known.iter().map(|(org, name)| format!("{org}/{name}")).collect();
        let guess = closest(&repo.full_name, names.iter().map(String::as_str));
        let guess = did_you_mean(guess);
        console.say(&format!("note: `{}` has no presubmit and no policy of its own{guess}", repo.full_name));
    }
    if repo.may_have_unseen_jobs() && !repo.presubmits().any(|job| job.in_repo) {
        console.say(
            "note: the repository may have in-repo jobs; \
             `checkouts` in plimsoll.yaml or --prow-yaml-repo-name includes them",
        );
    }
    let changed: Vec<String> = args.changed.iter().map(|file| file.trim_start_matches("./").to_owned()).collect();
    let pull = PullRequest {
        branch: repo.branch(&args.branch),
        changed: &changed,
        labels: &args.label,
        milestone: args.milestone.as_deref(),
        author: args.author.as_deref(),
    };
    let account = pull.account(&merging.queries);
    match args.format {
        TextOrJson::Text => {
            console.print(text(&pull, &account, &paths(&project.inputs.root), Listing::whole_if(args.all)))?
        }
        TextOrJson::Json => console.print_json(&Answer::new(&pull, &account))?,
    }
    Ok(Status::Fine)
}
