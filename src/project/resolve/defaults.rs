//! The defaults for decoration and for ProwJobs that a job gets from its repository and cluster.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::repo::entry_applies;
use crate::base::sorting::Sort;
use crate::project::load::Definition;
use crate::project::model::{
    CensoringOptions, Config, DEFAULT_TENANT, DecorationConfig, GcsConfiguration, ProwJobDefault, SchedulingOptions,
    UtilityImages, UtilityResources, is_unset,
};
use crate::syntax::yaml::Place;

/// Shared by all jobs that the same entries cover.
#[derive(Debug, Default)]
pub struct Defaults {
    pub decoration: Arc<DecorationConfig>,
    /// The entries that make up `decoration`, the weakest first.
    pub decoration_layers: Vec<Place>,
    pub prowjob: Arc<ProwJobDefault>,
}

struct Layer<'a, T> {
    scope: (&'a str, &'a str),
    value: &'a T,
    at: Place,
}

pub struct DefaultsTable<'a> {
    decoration: Vec<Layer<'a, DecorationConfig>>,
    prowjob: Vec<Layer<'a, ProwJobDefault>>,
    by_scope: FxHashMap<(String, String), Arc<Defaults>>,
    by_layers: FxHashMap<(Vec<usize>, Vec<usize>), Arc<Defaults>>,
}

impl<'a> DefaultsTable<'a> {
    pub fn new(config: &'a Config, root: &Place) -> Self {
        let entries = config.prowjob_default_entries.iter().enumerate();
        let prowjob = entries.filter_map(|(index, entry)| {
            let entry = entry.as_ref()?;
            let at = root.get("prowjob_default_entries").item(index).get("config");
            Some(Layer { scope: (&entry.repo, &entry.cluster), value: entry.config.as_ref()?, at })
        });
        Self {
            decoration: decoration_layers(config, &root.get("plank")),
            prowjob: prowjob.collect(),
            by_scope: FxHashMap::default(),
            by_layers: FxHashMap::default(),
        }
    }

    pub fn for_job(&mut self, job: &Definition) -> Arc<Defaults> {
        let scope = (job.home_repo().into_owned(), job.cluster.clone());
        let found = self.by_scope.entry(scope).or_insert_with_key(|(repo, cluster)| {
            let layers = (covering(&self.decoration, repo, cluster), covering(&self.prowjob, repo, cluster));
            let found = self.by_layers.entry(layers).or_insert_with_key(|(decoration, prowjob)| {
                let built_in = ProwJobDefault { tenant_id: DEFAULT_TENANT.to_owned(), ..ProwJobDefault::default() };
                Arc::new(Defaults {
                    decoration: Arc::new(flatten(&self.decoration, decoration)),
                    decoration_layers: decoration.iter().map(|&index| self.decoration[index].at.clone()).collect(),
                    prowjob: Arc::new(flatten(&self.prowjob, prowjob).over(&built_in)),
                })
            });
            Arc::clone(found)
        });
        Arc::clone(found)
    }
}

/// Compares what the cluster and the home repository are made of.
pub fn have_same_scope(a: &Definition, b: &Definition) -> bool {
    fn scope(job: &Definition) -> impl PartialEq + '_ {
        (job.kind, &job.repo, &job.cluster, job.extra_refs.first().map(|refs| (&refs.org, &refs.repo)))
    }
    scope(a) == scope(b)
}

fn decoration_layers<'a>(config: &'a Config, plank: &Place) -> Vec<Layer<'a, DecorationConfig>> {
    let mapped = config.plank.default_decoration_configs.iter().filter_map(|(repo, value)| {
        Some(Layer {
            scope: (repo, ""),
            value: value.as_ref()?,
            at: plank.get("default_decoration_configs").entry(repo),
        })
    });
    let mut layers: Vec<_> = mapped.collect();
    layers.sort_on(|layer| (layer.scope.0 != "*", layer.scope.0.contains('/')));
    layers.extend(config.plank.default_decoration_config_entries.iter().enumerate().filter_map(|(index, entry)| {
        let entry = entry.as_ref()?;
        let at = plank.get("default_decoration_config_entries").item(index).get("config");
        Some(Layer { scope: (&entry.repo, &entry.cluster), value: entry.config.as_ref()?, at })
    }));
    layers
}

fn covering<T>(layers: &[Layer<'_, T>], repo: &str, cluster: &str) -> Vec<usize> {
    (0..layers.len()).filter(|&index| entry_applies(layers[index].scope, repo, cluster)).collect()
}

fn flatten<T: Inherit + Default>(layers: &[Layer<'_, T>], chosen: &[usize]) -> T {
    chosen.iter().fold(T::default(), |below, &index| layers[index].value.over(&below))
}

/// Filling what a value leaves unset from a weaker one.
pub trait Inherit: Clone {
    fn inherit(&mut self, weaker: &Self);

    fn over(&self, weaker: &Self) -> Self {
        let mut merged = self.clone();
        merged.inherit(weaker);
        merged
    }
}

impl<T: Inherit> Inherit for Arc<T> {
    fn inherit(&mut self, weaker: &Self) {
        Arc::make_mut(self).inherit(weaker);
    }
}

impl<T: Inherit> Inherit for Option<T> {
    fn inherit(&mut self, weaker: &Self) {
        match (self.as_mut(), weaker) {
            (Some(own), Some(weaker)) => own.inherit(weaker),
            (None, _) => self.clone_from(weaker),
            (Some(_), None) => {}
        }
    }
}

/// Takes each named field whole from the weaker value, where it is unset.
macro_rules! fill {
    ($own:ident, $weaker:ident: $($field:ident),+) => {
        $(if is_unset(&$own.$field) {
            $own.$field.clone_from(&$weaker.$field);
        })+
    };
}

impl Inherit for DecorationConfig {
    fn inherit(&mut self, weaker: &Self) {
        self.utility_images.inherit(&weaker.utility_images);
        self.resources.inherit(&weaker.resources);
        self.gcs_configuration.inherit(&weaker.gcs_configuration);
        self.censoring_options.inherit(&weaker.censoring_options);
        self.scheduling_options.inherit(&weaker.scheduling_options);
        fill!(self, weaker:
            timeout, grace_period, pod_pending_timeout, pod_running_timeout, pod_unscheduled_timeout,
            gcs_credentials_secret, s3_credentials_secret, default_service_account_name,
            ssh_key_secrets, ssh_host_fingerprints, cookiefile_secret, oauth_token_secret,
            github_api_endpoints, github_app_id, github_app_private_key_secret,
            skip_cloning, blobless_fetch, sparse_checkout_files, censor_secrets, upload_ignores_interrupts,
            set_limit_equals_memory_request, default_memory_request, run_as_user, run_as_group, fs_group
        );
    }
}

impl Inherit for UtilityImages {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker: clonerefs, initupload, entrypoint, sidecar);
    }
}

impl Inherit for UtilityResources {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker: clonerefs, initupload, place_entrypoint, sidecar);
    }
}

impl Inherit for GcsConfiguration {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker:
            bucket, path_prefix, path_strategy, default_org, default_repo, job_url_prefix, local_output_dir,
            compress_file_types
        );
        // Here alone Prow lets the default win.
        self.media_types.extend(weaker.media_types.clone());
    }
}

impl Inherit for CensoringOptions {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker:
            censoring_concurrency, censoring_buffer_size, include_directories, exclude_directories,
            minimum_secret_length
        );
    }
}

impl Inherit for SchedulingOptions {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker: affinity, tolerations);
    }
}

impl Inherit for ProwJobDefault {
    fn inherit(&mut self, weaker: &Self) {
        fill!(self, weaker: resultstore_config, tenant_id);
    }
}
