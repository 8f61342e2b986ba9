//! What belongs to one run of a job: its name, and the code under test.

use crate::project::model::{JobKind, Pull, Refs};
use crate::project::resolve::{Job, repo};

/// The default represents any run, with those values empty.
#[derive(Clone, Default)]
pub struct Run {
    /// Of the ProwJob and its pod.
    pub name: String,
    pub build_id: String,
    pub base_ref: String,
    pub base_sha: String,
    /// Only presubmits use it.
    pub pull: Pull,
}

/// The org and the repository of a job's key. Gerrit's org is its URL.
pub fn split_repo(key: &str) -> (&str, &str) {
    let scheme = key.len() - repo::without_scheme(key).len();
    match key[scheme..].split_once('/') {
        Some((host, name)) if repo::is_gerrit(key) => (&key[..scheme + host.len()], name.trim_end_matches('/')),
        Some(parts) => parts,
        None => (key, ""),
    }
}

impl Run {
    /// The repository that started the run. A periodic has none.
    pub(super) fn refs(&self, job: &Job) -> Option<Refs> {
        if job.kind == JobKind::Periodic {
            return None;
        }
        let (org, repo) = split_repo(&job.repo);
        let decoration = job.decoration.as_deref();
        Some(Refs {
            org: org.into(),
            repo: repo.into(),
            base_ref: self.base_ref.clone(),
            base_sha: self.base_sha.clone(),
            pulls: Vec::from_iter((job.kind == JobKind::Presubmit).then(|| self.pull.clone())),
            path_alias: job.path_alias.clone(),
            clone_uri: job.clone_uri.clone(),
            skip_submodules: job.skip_submodules,
            clone_depth: job.clone_depth.max(0),
            skip_fetch_head: job.skip_fetch_head,
            blobless_fetch: decoration.and_then(|config| config.blobless_fetch),
            sparse_checkout_files: decoration.map(|config| config.sparse_checkout_files.clone()).unwrap_or_default(),
            ..Refs::default()
        })
    }
}

pub(super) fn extra_refs(job: &Job) -> Vec<Refs> {
    let default = job.decoration.as_ref().and_then(|config| config.blobless_fetch);
    job.extra_refs.iter().map(|refs| Refs { blobless_fetch: refs.blobless_fetch.or(default), ..refs.clone() }).collect()
}
