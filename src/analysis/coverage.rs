//! What was read in which role, and what cannot be checked for lack of which input.

use super::Analysis;
use crate::base::paths::relative_path;
use crate::project::load::{Foreign, Role};
use crate::project::model::Cluster;
use crate::project::resolve::Project;

/// The printed names of the files, by what they are read as.
pub fn files_read(analysis: &Analysis<'_>) -> Vec<(&'static str, Vec<String>)> {
    let project = analysis.project;
    let of_role = |role: Role, foreign: Option<Foreign>| {
        let files = project
            .files_of(role)
            .filter(|file| role < Role::Jobs || project.foreign.get(&file.name).copied() == foreign);
        Vec::from_iter(files.map(|file| file.name.clone()))
    };
    let node_files = |cluster: &Cluster| {
        let names = [
            cluster.containerd.as_ref().map(|it| &it.name),
            cluster.edge_config.as_ref().map(|it| &it.name),
            cluster.edge_store.as_ref().map(|it| &it.name),
        ];
        names.into_iter().flatten().cloned().collect::<Vec<_>>()
    };
    let named = |path: &String| relative_path(&project.inputs.root, &project.inputs.root.join(path));
    let mut read = vec![
        ("project file", of_role(Role::Settings, None)),
        ("config", of_role(Role::Config, None)),
        ("supplemental config", of_role(Role::SupplementalConfig, None)),
        ("plugins", of_role(Role::Plugins, None)),
        ("supplemental plugins", of_role(Role::SupplementalPlugins, None)),
        ("jobs", of_role(Role::Jobs, None)),
        ("central jobs", of_role(Role::Jobs, Some(Foreign::Central))),
        ("in-repo jobs", of_role(Role::InRepo, None)),
        ("in-repo jobs of checkouts", of_role(Role::InRepo, Some(Foreign::Checkout))),
        ("only in a ConfigMap", analysis.plan().mounted.strays.iter().map(|stray| stray.file.name.clone()).collect()),
        ("kustomize generators", project.generators.iter().map(|it| it.at.source().path.clone()).collect()),
        ("job templates", analysis.generation().sources.iter().map(|source| source.path.clone()).collect()),
        ("manifests", project.manifest_files.iter().map(|file| file.name.clone()).collect()),
        ("node files", project.infrastructure.clusters.values().flat_map(node_files).collect()),
        ("TestGrid", project.infrastructure.testgrid.files.keys().cloned().collect()),
        ("cluster status", project.settings.cluster_status.iter().map(named).collect()),
    ];
    read.iter_mut().for_each(|(_, files)| files.dedup());
    read.retain(|(_, files)| !files.is_empty());
    read
}

/// Checks that have nothing to go on.
pub struct Gap {
    pub idle: &'static str,
    pub lacking: &'static str,
}

pub fn gaps(project: &Project) -> Vec<Gap> {
    let (settings, has_config) = (&project.settings, project.inputs.config.is_some());
    let objects = &project.infrastructure.manifests;
    let has_jobs = project.has_job_path() || project.all_jobs().next().is_some();
    let has_dashboards = project.jobs.iter().any(|job| job.annotations.contains_key("testgrid-dashboards"));
    let all = [
        (
            !has_config,
            "missing presets and queues, decoration, clusters, Tide, branch protection, plugins",
            "`central`, a clone that has the config",
        ),
        (has_config && !has_jobs, "everything about jobs", "`jobs`"),
        (has_config && !project.has_plugins(), "plugins, triggers, the config updater", "`plugins`"),
        (
            has_config && objects.workloads.iter().next().is_none(),
            "the flags, mounts and version of Prow's programs",
            "their Deployments in `manifests`",
        ),
        (
            has_config && settings.clusters.is_none(),
            "cluster names, Secrets, service accounts, nodes, quotas",
            "`clusters`",
        ),
        (has_dashboards && settings.testgrid.is_empty(), "the names of dashboards and test groups", "`testgrid`"),
        (
            project.checkouts.is_empty() && project.has_job_path(),
            "branches, watched paths, scripts and in-repo jobs of the repositories under test",
            "`checkouts`",
        ),
        (
            project.generators.iter().any(|it| !it.is_certain),
            "files that a generator leaves out, and its map's size",
            "a kustomization without patches or plugins for ConfigMaps",
        ),
    ];
    all.into_iter().filter(|(is_idle, ..)| *is_idle).map(|(_, idle, lacking)| Gap { idle, lacking }).collect()
}
