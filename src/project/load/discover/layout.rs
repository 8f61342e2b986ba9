//! From the files of a tree to the Prow instances that they make up.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::survey::{Doubt, Item, Kind, Survey, parses};
use crate::base::files::{Files, Gzip};
use crate::project::load::signs::is_unrendered;
use crate::project::load::{Inputs, has_in_repo_jobs};

/// The inputs of one instance.
#[derive(Debug, Default)]
pub struct Layout {
    pub config: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    pub jobs: Option<PathBuf>,
    pub supplemental: Vec<PathBuf>,
    pub templates: Vec<PathBuf>,
    /// Files with Prow's own Deployments, or Shipwright's objects.
    pub manifests: Vec<PathBuf>,
    pub testgrid: Vec<PathBuf>,
    /// Files that look like job files, and are not in `jobs`.
    pub left_out: Vec<PathBuf>,
}

impl Layout {
    pub fn into_inputs(self, root: PathBuf) -> Inputs {
        let Self { config, plugins, jobs, supplemental, left_out, .. } = self;
        Inputs { config, plugins, jobs, left_out, ..Inputs::with_supplements(&root, supplemental) }
    }
}

impl Survey<'_> {
    /// One for each config, or else one for the jobs, or else none.
    pub fn instances(&self) -> Vec<Layout> {
        let is_real = |item: &Item| matches!(item.kind, Kind::Config | Kind::Jobs) && item.doubt < Doubt::Sample;
        // A tree of nothing but samples is checked for those.
        let has_real = self.items.iter().any(is_real) || has_in_repo_jobs(self.tree, self.folder);
        let items: Vec<&Item> = self.items.iter().filter(|item| !has_real || item.doubt < Doubt::Sample).collect();
        let configs = best(&items, Kind::Config);
        if configs.is_empty() {
            return Vec::from_iter(Some(self.layout(None, &items)).filter(|layout| layout.jobs.is_some()));
        }
        let of_config = |config: &PathBuf| {
            let is_nearest =
                |item: &&Item| configs.iter().all(|other| nearness(other, &item.path) <= nearness(config, &item.path));
            self.layout(Some(config), &Vec::from_iter(items.iter().copied().filter(is_nearest)))
        };
        configs.iter().map(of_config).collect()
    }

    /// The same in the repository at `top`, whose instance may be above the folder, or have only a `.prow.yaml`.
    pub fn instances_in(&self, top: &Path) -> Vec<Layout> {
        let mut instances = self.instances();
        if self.folder != top && instances.iter().all(|layout| layout.config.is_none()) {
            let holds_folder = |layout: &Layout| layout.jobs.as_ref().is_some_and(|jobs| self.folder.starts_with(jobs));
            let above = Vec::from_iter(Survey::of(self.tree, top).instances().into_iter().filter(holds_folder));
            instances = if above.is_empty() { instances } else { above };
        }
        if instances.is_empty() && has_in_repo_jobs(self.tree, top) {
            instances.push(Layout::default());
        }
        instances
    }

    /// For a config that the user has chosen, or for none.
    pub fn instance_of(&self, config: Option<&Path>) -> Layout {
        let is_it = |layout: &Layout| {
            layout.config.as_deref().map(|it| self.tree.destination(it)) == config.map(|it| self.tree.destination(it))
        };
        let found = self.instances().into_iter().find(is_it).unwrap_or_default();
        Layout { config: config.map(Path::to_owned), ..found }
    }

    fn layout(&self, config: Option<&PathBuf>, items: &[&Item]) -> Layout {
        let near = |path: &PathBuf| config.map(|config| nearness(config, path));
        let plugins =
            best(items, Kind::Plugins).into_iter().min_by_key(|path| (Reverse(near(path)), path.as_os_str().len()));
        // The jobs of the config's own manifest are read with it, and a template's are not jobs yet.
        let is_job_file = |item: &&Item| Some(&item.path) != config && item.doubt != Doubt::Unrendered;
        let job_files = best(&Vec::from_iter(items.iter().copied().filter(is_job_file)), Kind::Jobs);
        let others = Vec::from_iter(self.items.iter().map(|item| item.path.clone()));
        let jobs = job_path(self.folder, &job_files, &best(items, Kind::Presets), &others, config);
        let folders: BTreeSet<PathBuf> =
            best(items, Kind::Supplement).iter().filter_map(|file| supplemental_folder(self.tree, file)).collect();
        let outermost =
            folders.iter().filter(|folder| !folder.ancestors().skip(1).any(|outer| folders.contains(outer)));
        Layout {
            config: config.cloned(),
            plugins: plugins.filter(|_| config.is_some()),
            supplemental: outermost.filter(|_| config.is_some()).cloned().collect(),
            templates: best(items, Kind::JobTemplate),
            manifests: self.manifest_folders(best(items, Kind::Manifest)),
            testgrid: self.whole_folders(best(items, Kind::Testgrid)),
            left_out: job_files
                .into_iter()
                .filter(|file| jobs.as_ref().is_none_or(|jobs| !file.starts_with(jobs)))
                .collect(),
            jobs,
        }
    }

    /// The folder of each file, since a Deployment's Services and patches are beside it. Not one with a broken file.
    fn manifest_folders(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_sound = |item: &Item| {
            let source = self.tree.read_source(&item.path, "", Gzip::Unpack);
            item.kind != Kind::Other || source.is_ok_and(|source| parses(&source) || is_unrendered(&source))
        };
        let mut folders = BTreeSet::from_iter(files.iter().filter_map(|file| file.parent()));
        folders.retain(|folder| {
            *folder != self.folder && self.items.iter().filter(|it| it.path.starts_with(folder)).all(is_sound)
        });
        let outermost = |file: &PathBuf| {
            file.ancestors().filter(|folder| folders.contains(folder)).last().unwrap_or(file).to_owned()
        };
        BTreeSet::from_iter(files.iter().map(outermost)).into_iter().collect()
    }

    /// Each file, or the widest folder around it that holds mostly such files, so that new ones are found too.
    fn whole_folders(&self, files: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_theirs = |folder: &&Path| {
            let within = || self.items.iter().filter(|item| item.path.starts_with(folder));
            let is_prows = |item: &Item| !matches!(item.kind, Kind::Other | Kind::Testgrid);
            *folder != self.folder && !within().any(is_prows) && count(&files, folder) * 2 > within().count()
        };
        let widest = |file: &PathBuf| file.ancestors().skip(1).take_while(is_theirs).last().unwrap_or(file).to_owned();
        BTreeSet::from_iter(files.iter().map(widest)).into_iter().collect()
    }
}

/// The least doubtful files of a kind.
fn best(items: &[&Item], kind: Kind) -> Vec<PathBuf> {
    let of_kind = || items.iter().filter(|item| item.kind == kind);
    let least = of_kind().map(|item| item.doubt).min();
    of_kind().filter(|item| Some(item.doubt) == least).map(|item| item.path.clone()).collect()
}

/// How many folders two paths share, and whether they are a pair such as `prod-config.yaml` and `prod-plugins.yaml`.
fn nearness(a: &Path, b: &Path) -> (usize, bool) {
    let folders = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let label =
        |path: &Path| path.file_stem().map(|stem| stem.to_string_lossy().replace("config", "").replace("plugins", ""));
    (folders, a.parent() == b.parent() && label(a) == label(b))
}

fn count(files: &[PathBuf], folder: &Path) -> usize {
    files.iter().filter(|file| file.starts_with(folder)).count()
}

/// A supplement is in `FOLDER`, `FOLDER/ORG` or `FOLDER/ORG/REPO`, and then names that org and repository.
fn supplemental_folder(tree: &dyn Files, file: &Path) -> Option<PathBuf> {
    let source = tree.read_source(file, "", Gzip::Unpack).ok()?;
    let words: BTreeSet<&str> = source.text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).collect();
    let is_named =
        |folder: &&Path| folder.file_name().and_then(|name| name.to_str()).is_some_and(|name| words.contains(name));
    let depth = file.ancestors().skip(1).take(2).take_while(is_named).count();
    file.ancestors().nth(depth + 1).map(Path::to_owned)
}

/// The folder that holds the job files and not the config; else the only job file; else the whole tree.
fn job_path(
    top: &Path,
    job_files: &[PathBuf],
    preset_files: &[PathBuf],
    all_files: &[PathBuf],
    config: Option<&PathBuf>,
) -> Option<PathBuf> {
    let is_candidate = |folder: &&Path| *folder != top && config.is_none_or(|config| !config.starts_with(folder));
    // A folder with most of the files holds the middle one. The few others are left out, and said to be.
    let middle = job_files.get(job_files.len() / 2)?;
    let folders = middle.ancestors().skip(1).take_while(is_candidate);
    let holding = folders.filter(|folder| count(job_files, folder) * 10 >= job_files.len() * 9);
    let named_jobs = |folder: &Path| folder.file_name().is_some_and(|name| name.to_string_lossy().contains("job"));
    // Presets are often a level above the jobs. The next jobs will go into a folder named for jobs, or else
    // anywhere in the widest folder that holds nothing more.
    let best = holding.max_by_key(|folder| {
        (count(job_files, folder), count(preset_files, folder), named_jobs(folder), Reverse(count(all_files, folder)))
    });
    let around_all = || middle.ancestors().find(|folder| count(job_files, folder) == job_files.len());
    best.or_else(around_all).map(Path::to_owned)
}
