//! Whether this repository may update a map: `allowed_repos`, `denied_repos`, and the updater's plugin.

use std::cell::OnceCell;

use super::{Plan, prow_inputs};
use crate::base::paths::relative_path;
use crate::project::load::repository::{only, org_of, repository_name};
use crate::project::model::Plugins;
use crate::project::model::plugins::ConfigMapSpec;
use crate::project::resolve::Project;

const PLUGIN: &str = "config-updater";
/// What the updater delivers if it is given no maps.
const DEFAULT_PATHS: [&str; 2] = ["config/prow/config.yaml", "config/prow/plugins.yaml"];

/// The repository that holds the project. Its name is looked for only when something depends on it.
pub struct Repository<'a> {
    project: &'a Project,
    name: OnceCell<Option<String>>,
}

impl<'a> Repository<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, name: OnceCell::new() }
    }

    /// Nothing, if that depends on a name which is not known.
    pub fn may_update(&self, spec: &ConfigMapSpec) -> Option<bool> {
        // Prow loses both lists when it expands cluster groups.
        if !spec.cluster_groups.is_empty() || (spec.allowed_repos.is_empty() && spec.denied_repos.is_empty()) {
            return Some(true);
        }
        let name = self.name()?;
        let lists_it = |scopes: &[String]| scopes.iter().any(|scope| scope == name || scope == org_of(name));
        Some(!lists_it(&spec.denied_repos) && (spec.allowed_repos.is_empty() || lists_it(&spec.allowed_repos)))
    }

    fn name(&self) -> Option<&str> {
        let project = self.project;
        let only_updater =
            || only(updating_scopes(project.plugins.as_deref()?)).filter(|it| it.contains('/')).map(str::to_owned);
        self.name
            .get_or_init(|| {
                repository_name(&project.settings, &project.inputs.top, &project.files).or_else(only_updater)
            })
            .as_deref()
    }
}

fn updating_scopes(plugins: &Plugins) -> impl Iterator<Item = &str> {
    plugins.plugins.0.keys().filter_map(|scope| plugins.plugins.enabling(PLUGIN, scope).filter(|it| it == scope))
}

/// The org or repository for which the plugin is enabled, if it would write any of the plan's maps too.
pub fn updater_is_on(project: &Project, plan: &Plan) -> Option<String> {
    let plugins = project.plugins.as_deref()?;
    let is_default = |path: String| DEFAULT_PATHS.contains(&path.as_str());
    let shares_maps = match plan.has_updater {
        true => !plan.maps.is_empty(),
        false => prow_inputs(project).any(|file| is_default(relative_path(&project.inputs.top, &file.path))),
    };
    let any = updating_scopes(plugins).next().filter(|_| shares_maps)?;
    let repository = Repository::new(project);
    repository.name().map_or(Some(any), |name| plugins.plugins.enabling(PLUGIN, name)).map(str::to_owned)
}
