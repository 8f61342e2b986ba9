//! Finding and parsing the files that `manifests`, `clusters` and `cluster_status` name.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::file::{Gzip, read_source};
use super::inputs::{Inputs, PROJECT_FILE};
use super::objects::{self, Document};
use super::walk::{Ignore, walk};
use super::{containerd, edge};
use crate::base::fault::{Fault, FaultKind};
use crate::base::paths::{is_yaml, relative_path};
use crate::base::source::Span;
use crate::project::model::node_files::{NodeFile, Unusable};
use crate::project::model::{Cluster, Infrastructure, Settings};
use crate::syntax::yaml::{self, Place};

pub fn read(inputs: &Inputs, settings: &Settings) -> Infrastructure {
    let root = &inputs.root;
    let finder = Finder { root, other_inputs: other_inputs(inputs, settings) };
    let cluster_at = |alias: &str| settings.at.get("clusters").entry(alias);
    let clusters = || settings.clusters.iter().flatten();
    let listings: Vec<Listing> = clusters()
        .map(|(alias, cluster)| finder.list(&cluster.manifests, &cluster_at(alias), &BTreeSet::new()))
        .collect();
    let claimed = listings.iter().flat_map(|listing| listing.files.keys().map(String::as_str)).collect();
    let service = finder.list(&settings.manifests, &settings.at, &claimed);

    let paths: BTreeMap<_, _> = listings.iter().chain([&service]).flat_map(|listing| &listing.files).collect();
    let files: BTreeMap<_, _> =
        paths.into_par_iter().map(|(name, path)| (name, ManifestFile::read(path, name))).collect();
    let mut faults: Vec<Fault> = files.values().filter_map(|file| file.fault.clone()).collect();
    let mut decode = |listing: &Listing| {
        let files = listing.files.keys().map(|name| &files[name]);
        let whole = listing.faults.is_empty() && files.clone().all(|file| file.fault.is_none());
        faults.extend_from_slice(&listing.faults);
        objects::decode(files.flat_map(|file| &file.documents), whole, &mut faults)
    };

    let manifests = decode(&service);
    let clusters = clusters().zip(&listings).map(|((alias, cluster), listing)| {
        let at = cluster_at(alias);
        let cluster = Cluster {
            objects: decode(listing),
            containerd: node_file(root, &cluster.containerd_config, at.get("containerd_config"), containerd::read),
            edge_config: node_file(root, &cluster.edgecore_config, at.get("edgecore_config"), edge::read_config),
            edge_store: node_file(root, &cluster.edgecore_db, at.get("edgecore_db"), edge::read_store),
        };
        (alias.clone(), cluster)
    });
    let clusters = clusters.collect();
    let statuses = settings.cluster_status.as_ref().and_then(|path| {
        read_statuses(root, &root.join(path), &settings.at.get("cluster_status"))
            .map_err(|fault| faults.push(fault))
            .ok()
    });
    Infrastructure { manifests, clusters, statuses, faults }
}

/// The printed names of the files and folders that are read as something else.
fn other_inputs(inputs: &Inputs, settings: &Settings) -> Vec<String> {
    let edge_configs = settings.clusters.iter().flatten().filter_map(|(_, cluster)| cluster.edgecore_config.as_ref());
    let named = settings.templates.iter().chain(&settings.cluster_status).chain(edge_configs);
    let paths = [&inputs.config, &inputs.plugins, &inputs.jobs].into_iter().flatten().cloned();
    let paths = paths.chain(named.map(|path| inputs.root.join(path))).chain([inputs.root.join(PROJECT_FILE)]);
    paths.map(|path| relative_path(&inputs.root, &path)).collect()
}

struct Finder<'a> {
    root: &'a Path,
    other_inputs: Vec<String>,
}

#[derive(Default)]
struct Listing {
    /// By their printed names.
    files: BTreeMap<String, PathBuf>,
    faults: Vec<Fault>,
}

impl Finder<'_> {
    /// A file that is named outright is always listed. One that is found in a folder is not, if it is `claimed`.
    fn list(&self, paths: &[String], owner: &Place, claimed: &BTreeSet<&str>) -> Listing {
        let mut listing = Listing::default();
        for (index, path) in paths.iter().enumerate() {
            let (path, named_at) = (self.root.join(path), owner.get("manifests").item(index));
            let name = relative_path(self.root, &path);
            if path.is_dir() {
                self.list_folder(&path, &name, claimed, &mut listing);
            } else if let Err(cause) = expect_file(&path) {
                listing.faults.push(Fault::unreadable(named_at.span(), &name, &cause));
            } else {
                listing.files.insert(name, path);
            }
        }
        listing
    }

    fn list_folder(&self, folder: &Path, folder_name: &str, claimed: &BTreeSet<&str>, listing: &mut Listing) {
        let within = |name: &str, other: &String| Path::new(name).starts_with(other);
        let is_other_input =
            |name: &str| self.other_inputs.iter().any(|it| within(name, it) && !within(folder_name, it));
        let found = walk(folder, Ignore::Nothing);
        for path in
            found.files.into_iter().filter(|path| is_yaml(path) || path.extension().is_some_and(|it| it == "json"))
        {
            let name = relative_path(self.root, &path);
            if !claimed.contains(name.as_str()) && !is_other_input(&name) {
                listing.files.insert(name, path);
            }
        }
        for (path, cause) in found.errors {
            let name = relative_path(self.root, &path);
            if !is_other_input(&name) {
                listing.faults.push(Fault::unreadable(Span::of_file(&name), &name, &cause));
            }
        }
    }
}

/// Opening a pipe may wait for ever.
fn expect_file(path: &Path) -> Result<(), String> {
    let metadata = path.metadata().map_err(|error| error.to_string())?;
    if metadata.is_file() { Ok(()) } else { Err("it is not a file".to_owned()) }
}

struct ManifestFile {
    /// Those before the fault, if there is one.
    documents: Vec<Document>,
    fault: Option<Fault>,
}

impl ManifestFile {
    fn read(path: &Path, name: &str) -> Self {
        let source = match read_source(path, name, Gzip::Unpack) {
            Ok((source, _)) => source,
            Err(fault) => return Self { documents: Vec::new(), fault: Some(fault) },
        };
        let (roots, faults) = yaml::parse_all(source.clone());
        let mut fault = faults.into_iter().find(|fault| fault.kind == FaultKind::Syntax);
        let may_hide_secret = fault.is_some() && source.text.contains("Secret");
        if source.is_confidential() || may_hide_secret || roots.iter().any(holds_secret) {
            source.mark_confidential();
            // The parser's own words may quote a character.
            if let Some(fault) = fault.as_mut().filter(|it| it.message.contains(['`', '\'', ':'])) {
                fault.message = "this is not valid YAML".to_owned();
                fault.help = Some("check the quotes and the indentation here".to_owned());
            }
        }
        Self { documents: roots.iter().flat_map(objects::documents).collect(), fault }
    }
}

/// At any depth, since other objects can carry a Secret.
fn holds_secret(at: &Place) -> bool {
    let is_secret = |kind: &str| kind.eq_ignore_ascii_case("Secret") || kind == "SecretList";
    at.items().any(|item| holds_secret(&item))
        || at.entries().any(|(key, value)| {
            (key.eq_ignore_ascii_case("kind") && value.text().is_some_and(is_secret)) || holds_secret(&value)
        })
}

fn node_file<T>(
    root: &Path,
    path: &Option<String>,
    named_at: Place,
    read: fn(&Path, &Path, &Place) -> Result<T, Unusable>,
) -> Option<NodeFile<T>> {
    let path = root.join(path.as_ref()?);
    let content = expect_file(&path)
        .map_err(|cause| Unusable { at: named_at.span(), cause, certain: true })
        .and_then(|()| read(root, &path, &named_at));
    Some(NodeFile { name: relative_path(root, &path), named_at, content })
}

fn read_statuses(root: &Path, path: &Path, named_at: &Place) -> Result<BTreeMap<String, Place>, Fault> {
    let name = relative_path(root, path);
    expect_file(path).map_err(|cause| Fault::unreadable(named_at.span(), &name, &cause))?;
    let (source, _) = read_source(path, &name, Gzip::Unpack)?;
    let at = yaml::parse(source).root.unwrap_or_default();
    if !at.is_map() || at.entries().any(|(_, status)| status.as_str().is_none()) {
        return Err(Fault::unreadable(
            named_at.span(),
            &name,
            "it is not a JSON object with a status for each cluster",
        ));
    }
    Ok(at.entries().map(|(alias, status)| (alias.to_owned(), status)).collect())
}
