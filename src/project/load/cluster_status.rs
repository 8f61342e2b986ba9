//! The file named by `plank.build_cluster_status_file`, as far as it can be read without a network.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use crate::base::files::Files;
use crate::syntax::go::url;

pub enum Status {
    Unset,
    /// In a bucket.
    Remote,
    /// Plank has not written it yet, or writes it on another machine.
    Missing,
    Unusable(String),
    Clusters(BTreeSet<String>),
}

pub fn read(tree: &dyn Files, location: &str) -> Status {
    if location.is_empty() {
        return Status::Unset;
    }
    if location.starts_with('/') {
        return read_local(tree, Path::new(location));
    }
    match url::parse(location) {
        Ok(url) if ["gs", "s3", "mem"].contains(&url.scheme.as_str()) && !url.host.is_empty() && url.path.len() > 1 => {
            Status::Remote
        }
        _ => Status::Unusable("Prow needs an absolute path, `gs://BUCKET/OBJECT` or `s3://BUCKET/OBJECT`".to_owned()),
    }
}

fn read_local(tree: &dyn Files, path: &Path) -> Status {
    // Opening a pipe could wait forever.
    if tree.exists(path) && !tree.is_file(path) {
        return Status::Unusable("it is not a file".to_owned());
    }
    let bytes = match tree.read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Status::Missing,
        Err(error) => return Status::Unusable(error.to_string()),
    };
    match serde_json::from_slice::<Option<BTreeMap<String, Option<String>>>>(&bytes) {
        Ok(Some(states)) => Status::Clusters(states.into_keys().collect()),
        Ok(None) => Status::Missing,
        // The config may name any file, so none of its text is repeated.
        Err(error) => Status::Unusable(format!("it is not a JSON map of strings, at line {}", error.line())),
    }
}
