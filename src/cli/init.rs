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
    /// The project's folder [default: .]
    dir: Option<PathBuf>,
    /// Also write a .pre-commit-config.yaml that runs the installed plimsoll
    #[arg(long)]
    hook: bool,
}

const HOOK_FILE: &str = ".pre-commit-config.yaml";
const BUILD_HINT: &str = "
# If you commit what `plimsoll build` writes, leave out the report, which changes with every edit:
# build:
#   report: false
";
const CLUSTERS_HINT: &str = "
# To check jobs against their clusters, list every build cluster with its Nodes, Secrets, quotas and so on:
# clusters:
#   default:
#     manifests: [clusters/default]
";

#[derive(Serialize)]
struct ProjectFile {
    #[serde(skip_serializing_if = "is_unset")]
    root: Option<String>,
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
    let top = git_top_level(&Disk, &root).unwrap_or(&root);
    let transaction = Transaction::begin(top)?;
    ensure!(!root.join(PROJECT_FILE).exists(), "{} already exists", named.join(PROJECT_FILE).display());
    let Layout { config, plugins, jobs, supplemental, templates, manifests } = load::discover(&Disk, &root)?;
    let name = |path: &PathBuf| relative_path(&root, path);
    let settings = yaml::to_string(&ProjectFile {
        root: (top != root).then(|| relative_path(&root, top)),
        config: name(&config),
        plugins: plugins.as_ref().map(name),
        jobs: jobs.as_ref().map(name),
        supplemental: supplemental.iter().map(name).collect(),
        templates: templates.iter().map(name).collect(),
        manifests: manifests.iter().map(name).collect(),
    })?;

    let hook = hook(&relative_path(top, &root))?;
    let (project_file, hook_file) = (settings.clone() + CLUSTERS_HINT + BUILD_HINT, format!("repos:\n{hook}"));
    // pre-commit looks for its file at git's top level, and runs hooks there.
    let (project_path, hook_name) = (root.strip_prefix(top)?.join(PROJECT_FILE), name(&top.join(HOOK_FILE)));
    let writes_hook = args.hook && !top.join(HOOK_FILE).exists();
    let mut changes = vec![(project_path.as_path(), Some(project_file.as_bytes()))];
    changes.extend(writes_hook.then_some((Path::new(HOOK_FILE), Some(hook_file.as_bytes()))));
    transaction.commit(&changes)?;

    console.say(&format!("wrote {PROJECT_FILE}:\n\n{settings}\n"));
    if writes_hook {
        console.say(&format!("wrote {hook_name}: turn it on with `pre-commit install`"));
    } else if args.hook {
        console.say(&format!("{hook_name} already exists; add this to its `repos`:\n\n{hook}\n"));
    }
    console.say("next: `plimsoll check`, or `plimsoll check --write-baseline` to accept today's findings");
    Ok(Status::Fine)
}

/// `folder` is the project's, from git's top level.
fn hook(folder: &str) -> Result<String> {
    let arguments = match folder {
        "." => String::new(),
        _ => format!("    args: [{}]\n", serde_json::to_string(&format!("./{folder}"))?),
    };
    Ok(format!(
        "\
- repo: local
  hooks:
  - id: plimsoll-check
    name: plimsoll check
    entry: plimsoll check --strict
{arguments}    language: system
    pass_filenames: false
    always_run: true
"
    ))
}
