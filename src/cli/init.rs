//! `plimsoll init`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::Status;
use super::console::Console;
use crate::base::files::Disk;
use crate::base::paths::relative_path;
use crate::base::transaction::Transaction;
use crate::project::load::{self, Layout, PROJECT_FILE, git_top_level};
use crate::project::model::is_unset;
use crate::syntax::yaml;

#[derive(clap::Args)]
pub struct Args {
    /// The root of the repository [default: .]
    dir: Option<PathBuf>,
    /// Also write a .pre-commit-config.yaml that runs the installed plimsoll
    #[arg(long)]
    hook: bool,
}

const HOOK_FILE: &str = ".pre-commit-config.yaml";
const HOOK: &str = "\
- repo: local
  hooks:
  - id: plimsoll-check
    name: plimsoll check
    entry: plimsoll check --strict
    language: system
    pass_filenames: false
    always_run: true
";
const CLUSTERS_HINT: &str = "
# To check jobs against their clusters, list every build cluster with its Nodes, Secrets, quotas and so on:
# clusters:
#   default:
#     manifests: [clusters/default]
";

#[derive(Serialize)]
struct ProjectFile {
    config: String,
    #[serde(skip_serializing_if = "is_unset")]
    plugins: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    jobs: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    supplemental: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_unset")]
    templates: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_unset")]
    manifests: BTreeSet<String>,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let named = args.dir.as_deref().unwrap_or(Path::new("."));
    let root = named.canonicalize().with_context(|| format!("cannot open {}", named.display()))?;
    let transaction = Transaction::begin(&root)?;
    ensure!(!root.join(PROJECT_FILE).exists(), "{} exists already", named.join(PROJECT_FILE).display());
    let Layout { config, plugins, jobs, supplemental, templates, manifests } = load::discover(&Disk, &root)?;
    let name = |path: &PathBuf| relative_path(&root, path);
    let settings = yaml::to_string(&ProjectFile {
        config: name(&config),
        plugins: plugins.as_ref().map(name),
        jobs: jobs.as_ref().map(name),
        supplemental: supplemental.iter().map(name).collect(),
        templates: templates.iter().map(name).collect(),
        manifests: manifests.iter().map(name).collect(),
    })?;

    let (project_file, hook_file) = (settings.clone() + CLUSTERS_HINT, format!("repos:\n{HOOK}"));
    let writes_hook = args.hook && !root.join(HOOK_FILE).exists();
    let mut changes = vec![(Path::new(PROJECT_FILE), Some(project_file.as_bytes()))];
    changes.extend(writes_hook.then_some((Path::new(HOOK_FILE), Some(hook_file.as_bytes()))));
    transaction.commit(&changes)?;

    console.say(&format!("wrote {PROJECT_FILE}:\n\n{settings}\n"));
    if let Some(top_level) = git_top_level(&Disk, &root).filter(|top_level| *top_level != root) {
        console
            .say(&format!("note: the config updater's globs are taken to start here, not at {}", top_level.display()));
    }
    if writes_hook {
        console.say(&format!("wrote {HOOK_FILE}: turn it on with `pre-commit install`"));
    } else if args.hook {
        console.say(&format!("{HOOK_FILE} exists already; add this to its `repos`:\n\n{HOOK}\n"));
    }
    console.say("next: `plimsoll check`, or `plimsoll check --write-baseline` to accept today's findings");
    Ok(Status::Fine)
}
