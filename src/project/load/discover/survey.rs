//! What each YAML file of a tree seems to be.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::fault::FaultKind;
use crate::base::files::{Files, Gzip, Skip, decode};
use crate::base::mark::Writer;
use crate::base::parallel;
use crate::base::paths::{is_yaml, relative_path};
use crate::base::sorting::Sort;
use crate::base::source::Source;
use crate::project::load::signs::{Signs, is_of_chart, is_unrendered};
use crate::project::load::{Role, Supplemental, wrapped};
use crate::project::model::components::{Image, Program};
use crate::syntax::yaml;

/// Folders that hold other people's configurations, or broken ones on purpose.
pub const FOREIGN_FOLDERS: &[&str] = &["vendor", "node_modules", "testdata", "third_party"];
const SAMPLE_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "e2e",
    "integration",
    "fixtures",
    "example",
    "examples",
    "sample",
    "samples",
    "starter",
    "doc",
    "docs",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Config,
    Plugins,
    Jobs,
    Presets,
    Supplement,
    JobTemplate,
    Manifest,
    Testgrid,
    /// The values or a template of a Helm chart for Prow.
    Chart,
    Other,
}

/// Why a file may not be the real one. Of several for one role, the least doubtful count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// It is inside a ConfigMap, which may be rendered from a plain file.
    Wrapped,
    Unrendered,
    Sample,
}

#[derive(Clone)]
pub struct Item {
    pub path: PathBuf,
    pub kind: Kind,
    pub doubt: Doubt,
}

pub struct Survey<'a> {
    pub(super) tree: &'a dyn Files,
    pub(super) folder: &'a Path,
    pub(super) items: Vec<Item>,
}

impl<'a> Survey<'a> {
    pub fn of(tree: &'a dyn Files, folder: &'a Path) -> Self {
        let items = parallel::into_map(yaml_files(tree, folder), |path| Vec::from_iter(items_of(tree, folder, path)));
        let items = items.into_iter().flatten().collect();
        Self { tree, folder, items }
    }

    pub fn chart(&self) -> Option<&Path> {
        let file = self.items.iter().find(|item| item.kind == Kind::Chart)?;
        file.path.ancestors().find(|folder| self.tree.exists(&folder.join("Chart.yaml")))
    }
}

/// For a job folder that holds other things too.
pub fn job_files_by_content(tree: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let items = Survey::of(tree, folder).items.into_iter().filter(|item| item.doubt <= Doubt::Wrapped);
    items.filter(|item| matches!(item.kind, Kind::Jobs | Kind::Presets)).map(|item| item.path).collect()
}

/// Each file once, also where links lead to it. A link to a folder elsewhere is followed.
fn yaml_files(tree: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let walk = |folder: &Path| tree.walk(folder, Skip::Uninteresting(FOREIGN_FOLDERS)).files;
    let (links, plain): (Vec<_>, Vec<_>) = walk(folder).into_iter().partition(|path| tree.is_link(path));
    let real_folder = tree.destination(folder);
    let mut by_real_path: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    by_real_path.extend(
        plain
            .into_iter()
            .filter(|path| is_yaml(path))
            .map(|path| (real_folder.join(relative_path(folder, &path)), path)),
    );
    for link in links {
        let real = tree.destination(&link);
        // Not into the tree again, and not up into one that holds it.
        let is_elsewhere = tree.is_folder(&link) && !real.starts_with(&real_folder) && !real_folder.starts_with(&real);
        for path in if is_elsewhere { walk(&link.join("")) } else { vec![link] } {
            if is_yaml(&path) {
                by_real_path.entry(tree.destination(&path)).or_insert(path);
            }
        }
    }
    let mut files: Vec<PathBuf> = by_real_path.into_values().filter(|path| tree.is_file(path)).collect();
    files.sort_with(Ord::cmp);
    files
}

pub fn is_sample(folder: &Path, path: &Path) -> bool {
    // Below a job folder, such a name is that of a repository or a team.
    let names = path.strip_prefix(folder).ok().and_then(Path::parent).into_iter().flatten();
    let mut names = names.map(|name| name.to_string_lossy()).take_while(|name| !name.ends_with("jobs"));
    names.any(|name| SAMPLE_FOLDERS.contains(&&*name))
}

fn items_of(tree: &dyn Files, folder: &Path, path: PathBuf) -> Vec<Item> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Ok(Ok(source)) = tree.glance(&path).map(|bytes| decode(&name, bytes, Gzip::Unpack)) else { return Vec::new() };
    let mut found = kinds(&source, &name);
    let mentions_prow =
        || found.iter().any(|(kind, _)| *kind != Kind::Other) || source.text.contains("prowjob_namespace");
    if mentions_prow() && is_of_chart(tree, &path) {
        found = vec![(Kind::Chart, Doubt::None)];
    } else if Writer::Build.wrote_below(&relative_path(folder, &path), source.bytes()) {
        found.clear();
    }
    let doubt = if is_sample(folder, &path) { Doubt::Sample } else { Doubt::None };
    found.into_iter().map(|(kind, own)| Item { path: path.clone(), kind, doubt: doubt.max(own) }).collect()
}

fn kinds(source: &Arc<Source>, name: &str) -> Vec<(Kind, Doubt)> {
    let signs = Signs::of(source);
    let kind = match () {
        () if signs.is_object => return manifest_kinds(source),
        () if name.ends_with(Supplemental::CONFIG_SUFFIX) || name.ends_with(Supplemental::PLUGINS_SUFFIX) => {
            Kind::Supplement
        }
        () if signs.is_job_template => return vec![(Kind::JobTemplate, Doubt::None)],
        () if signs.is_config(name) => Kind::Config,
        () if signs.has_jobs => Kind::Jobs,
        () if signs.has_presets => Kind::Presets,
        () if signs.is_plugins(name) => Kind::Plugins,
        () if signs.is_testgrid => Kind::Testgrid,
        () => return vec![(Kind::Other, Doubt::None)],
    };
    vec![(kind, if is_unrendered(source) { Doubt::Unrendered } else { Doubt::None })]
}

fn manifest_kinds(source: &Arc<Source>) -> Vec<(Kind, Doubt)> {
    let wrapped = wrapped::find(source).into_iter().filter_map(|(role, _)| match role {
        Role::Config => Some(Kind::Config),
        Role::Plugins => Some(Kind::Plugins),
        Role::Jobs => Some(Kind::Jobs),
        _ => None,
    });
    let mut found = vec![(if is_service_manifest(source) { Kind::Manifest } else { Kind::Other }, Doubt::None)];
    for kind in wrapped {
        if found.iter().all(|(other, _)| *other != kind) {
            found.push((kind, Doubt::Wrapped));
        }
    }
    found
}

/// Which cluster other objects are for cannot be known from the files.
fn is_service_manifest(source: &Arc<Source>) -> bool {
    let is_prows = |line: &str| {
        let written = line.trim_start_matches([' ', '-']).strip_prefix("image:").unwrap_or_default();
        let image = Image::parse(written.trim().trim_matches(['"', '\'']));
        Program::named(image.name()).is_some()
            && (image.mentions_prow() || image.built().is_some() || image.name() == "tide")
    };
    let has_workload = ["kind: Deployment", "kind: CronJob"].iter().any(|kind| source.text.contains(kind));
    let wanted =
        (has_workload && source.text.lines().any(is_prows)) || source.text.contains("apiVersion: shipwright.io/");
    // A Helm template looks the same, and is not YAML.
    wanted && parses(source)
}

pub fn parses(source: &Arc<Source>) -> bool {
    !yaml::parse_all(Arc::clone(source)).1.iter().any(|fault| fault.kind == FaultKind::Syntax)
}
