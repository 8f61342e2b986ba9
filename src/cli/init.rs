//! `plimsoll init`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::console::Console;
use super::locate::{PathFlags, open, working_directory};
use super::{Status, discovery, inputs};
use crate::base::files::{Disk, Files};
use crate::base::git;
use crate::base::paths::relative_path;
use crate::base::transaction::Transaction;
use crate::project::load::{
    Layout, OtherRepos, PROJECT_FILE, Start, Supplemental, Survey, git_top_level, has_in_repo_jobs,
};
use crate::project::model::is_unset;
use crate::syntax::yaml;

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: .]
    dir: Option<PathBuf>,
    /// Also write a .pre-commit-config.yaml that runs the installed plimsoll; works for an existing project too
    #[arg(long)]
    hook: bool,
    #[command(flatten)]
    paths: PathFlags,
}

const HOOK_FILE: &str = ".pre-commit-config.yaml";
const CENTRAL_HINT: &str = "
# To check the jobs against the instance's presets, queues and defaults too, name a clone of the repository that has them:
# central: ../test-infra
";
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
    #[serde(skip_serializing_if = "is_unset")]
    repository: Option<String>,
    #[serde(skip_serializing_if = "is_unset")]
    config: Option<String>,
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
    #[serde(skip_serializing_if = "is_unset")]
    testgrid: BTreeSet<String>,
}

pub fn run(args: &Args, console: &Console) -> Result<Status> {
    let named = args.dir.as_deref().unwrap_or(Path::new("."));
    let root = named.canonicalize().with_context(|| format!("cannot open {}", named.display()))?;
    let top = git_top_level(&Disk, &root).unwrap_or(&root);
    let transaction = Transaction::begin(top)?;
    let exists = root.join(PROJECT_FILE).exists();
    let only_hook = args.hook && !args.paths.names_files()?;
    ensure!(
        !exists || only_hook,
        "{} already exists; `plimsoll inputs` shows what it reads",
        named.join(PROJECT_FILE).display()
    );
    let layout = (!exists).then(|| layout(&args.paths, &root, top)).transpose()?;
    let project_file = layout.as_ref().map(|layout| project_file(layout, &root, top)).transpose()?;

    // pre-commit looks for its file at git's top level, and runs hooks there.
    let (hook, present) = (hook(&relative_path(top, &root))?, Disk.read(&top.join(HOOK_FILE)).ok());
    let (project_path, hook_file) = (root.strip_prefix(top)?.join(PROJECT_FILE), format!("repos:\n{hook}"));
    let mut changes = Vec::from_iter(project_file.as_ref().map(|text| (project_path.as_path(), Some(text.as_bytes()))));
    let writes_hook = args.hook && !top.join(HOOK_FILE).exists();
    changes.extend(writes_hook.then_some((Path::new(HOOK_FILE), Some(hook_file.as_bytes()))));
    transaction.commit(&changes)?;

    let here = working_directory()?;
    if project_file.is_some() {
        console.say(&format!("wrote {}", relative_path(&here, &root.join(PROJECT_FILE))));
    }
    let hook_name = relative_path(&here, &top.join(HOOK_FILE));
    let has_hook = present.is_some_and(|text| root == top && String::from_utf8_lossy(&text).contains("plimsoll-check"));
    match (args.hook, writes_hook, has_hook) {
        (false, ..) => {}
        (_, true, _) => console.say(&format!("wrote {hook_name}: turn it on with `pre-commit install`")),
        (.., true) => console.say(&format!("{hook_name} already has the hook")),
        _ => console.say(&format!("{hook_name} already exists; add this to its `repos`:\n\n{hook}\n")),
    }
    console.say("next: `plimsoll check`, or `plimsoll check --write-baseline` to accept today's findings\n\n");
    let project = open(&Start::ProjectFile(root.join(PROJECT_FILE), OtherRepos::default()));
    console.say(&inputs::describe(&project, false));
    inputs::say_left_out(&root, layout.as_ref().map_or(&[], |layout| &layout.left_out), console);
    Ok(Status::Fine)
}

/// What the flags name, and for the rest what a search finds.
fn layout(flags: &PathFlags, root: &Path, top: &Path) -> Result<Layout> {
    if !flags.names_files()? {
        return discovery::one_instance(root, top, "init");
    }
    let named = flags.inputs(root.to_owned(), &working_directory()?)?;
    let (configs, plugins) = (named.supplemental_config, named.supplemental_plugins);
    ensure!(
        [&*configs.suffix, &*plugins.suffix] == [Supplemental::CONFIG_SUFFIX, Supplemental::PLUGINS_SUFFIX],
        "a project file takes only supplements with Prow's usual suffixes"
    );
    let folders = [configs.folders, plugins.folders].concat();
    for path in [&named.config, &named.plugins, &named.jobs].into_iter().flatten().chain(&folders) {
        ensure!(path.is_file() || path.is_dir(), "there is no file or folder {}", path.display());
    }
    let found = Survey::of(&Disk, top).instance_of(named.config.as_deref());
    Ok(Layout {
        left_out: if named.jobs.is_some() { Vec::new() } else { found.left_out },
        plugins: named.plugins.or(found.plugins),
        jobs: named.jobs.or(found.jobs),
        supplemental: if folders.is_empty() { found.supplemental } else { folders },
        ..found
    })
}

fn project_file(layout: &Layout, root: &Path, top: &Path) -> Result<String> {
    let name = |path: &PathBuf| relative_path(root, path);
    let names = |paths: &[PathBuf]| paths.iter().map(name).collect();
    let settings = yaml::to_string(&ProjectFile {
        root: (top != root).then(|| relative_path(root, top)),
        repository: has_in_repo_jobs(&Disk, top).then(|| git::origin(top)).flatten(),
        config: layout.config.as_ref().map(name),
        plugins: layout.plugins.as_ref().map(name),
        jobs: layout.jobs.as_ref().map(name),
        supplemental: names(&layout.supplemental),
        templates: names(&layout.templates),
        manifests: names(&layout.manifests),
        testgrid: names(&layout.testgrid),
    })?;
    // An empty map would be in the way of the keys that are added later.
    let settings = if settings.trim() == "{}" {
        "# The jobs in .prow.yaml or .prow/ are found without a setting.\n"
    } else {
        &settings
    };
    Ok(if layout.config.is_some() {
        [settings, CLUSTERS_HINT, BUILD_HINT].concat()
    } else {
        [settings, CENTRAL_HINT].concat()
    })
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
