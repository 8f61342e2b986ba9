//! Finding and parsing the files that `manifests`, `clusters` and `cluster_status` name.

mod kustomize;
pub(super) mod patches;
mod resources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;

use super::inputs::{Inputs, PROJECT_FILE};
use super::objects::{self, Document};
use super::{Content, InputFile, Loader, Role, containerd, edge, signs};
use crate::base::fault::{Fault, FaultKind};
use crate::base::files::{FileKind, Files, Gzip, Skip};
use crate::base::parallel;
use crate::base::paths::{is_yaml, relative_path};
use crate::base::sorting::CollectMap;
use crate::base::source::{Source, Span};
use crate::project::model::kustomize::is_kustomization;
use crate::project::model::node_files::NodeFile;
use crate::project::model::{Cluster, Infrastructure, Settings};
use crate::syntax::yaml::{self, Place};
use resources::Resources;

pub(super) fn read(loader: &Loader<'_>, inputs: &Inputs, settings: &Settings) -> (Infrastructure, Vec<Arc<InputFile>>) {
    let (tree, root) = (loader.tree, &inputs.root);
    let finder = Finder { tree, root, other_inputs: other_inputs(tree, inputs, settings) };
    let cluster_at = |alias: &str| settings.at.get("clusters").entry(alias);
    let clusters = || settings.clusters.iter().flatten();
    let listings: Vec<Listing> = clusters()
        .map(|(alias, cluster)| finder.list(&cluster.manifests, &cluster_at(alias), &BTreeSet::new()))
        .collect();
    let claimed = listings.iter().flat_map(|listing| listing.files.keys().map(String::as_str)).collect();
    let service = finder.list(&settings.manifests, &settings.at, &claimed);

    let paths: BTreeMap<_, _> = listings.iter().chain([&service]).flat_map(|listing| &listing.files).collect_map();
    let files = parallel::map(&Vec::from_iter(paths), |&(name, path)| (name, loader.file(path, Role::Manifest)));
    let files = files.into_iter().collect_map();
    let mut faults: Vec<Fault> = files.values().flat_map(|file| file.faults.clone()).collect();
    let mut decode = |listing: &Listing, is_service: bool| {
        let files = listing.files.keys().map(|name| &files[name]);
        let whole =
            listing.faults.is_empty() && listing.resources.is_whole && files.clone().all(|file| file.is_whole());
        faults.extend_from_slice(&listing.faults);
        let applied = files.flat_map(|file| {
            let documents = if let Content::Objects(documents) = &file.content { &documents[..] } else { &[] };
            documents.iter().flat_map(|document| listing.resources.applied(&file.path, document, is_service))
        });
        let mut objects = objects::decode(applied, whole, &mut faults);
        if !is_service {
            listing.resources.add_generated(tree, &mut objects);
        }
        objects
    };

    let mut manifests = decode(&service, true);
    manifests.overlays = kustomize::read(&service.files.keys().map(|name| &*files[name]).collect::<Vec<_>>());
    let clusters = clusters().zip(&listings).map(|((alias, cluster), listing)| {
        let at = cluster_at(alias);
        let cluster = Cluster {
            objects: decode(listing, false),
            containerd: node_file(
                tree,
                root,
                &cluster.containerd_config,
                at.get("containerd_config"),
                containerd::read,
            ),
            edge_config: node_file(tree, root, &cluster.edgecore_config, at.get("edgecore_config"), edge::read_config),
            edge_store: node_file(tree, root, &cluster.edgecore_db, at.get("edgecore_db"), edge::read_store),
        };
        (alias.clone(), cluster)
    });
    let clusters = clusters.collect_map();
    let statuses = settings.cluster_status.as_ref().and_then(|path| {
        read_statuses(tree, root, &root.join(path), &settings.at.get("cluster_status"))
            .map_err(|fault| faults.push(fault))
            .ok()
    });
    let testgrid = super::testgrid::read(loader, settings);
    (Infrastructure { manifests, clusters, statuses, testgrid, faults }, files.into_values().collect())
}

/// The printed names of the files and folders that are read as something else.
fn other_inputs(tree: &dyn Files, inputs: &Inputs, settings: &Settings) -> Vec<String> {
    let edge_configs = settings.clusters.iter().flatten().filter_map(|(_, cluster)| cluster.edgecore_config.as_ref());
    let named = settings.templates.iter().chain(&settings.cluster_status).chain(edge_configs);
    let paths = [&inputs.config, &inputs.plugins, &inputs.jobs].into_iter().flatten().cloned();
    // One manifest may hold the config and the Deployments.
    let is_manifest = |path: &PathBuf| {
        tree.is_file(path) && tree.read(path).is_ok_and(|bytes| memmem::find(&bytes, b"\nkind: ").is_some())
    };
    let paths = paths.filter(|path| settings.manifests.is_empty() || !is_manifest(path));
    let paths = paths.chain(named.map(|path| inputs.root.join(path))).chain([inputs.root.join(PROJECT_FILE)]);
    paths.map(|path| relative_path(&inputs.root, &path)).collect()
}

struct Finder<'a> {
    tree: &'a dyn Files,
    root: &'a Path,
    other_inputs: Vec<String>,
}

#[derive(Default)]
struct Listing {
    /// By their printed names.
    files: BTreeMap<String, PathBuf>,
    resources: Resources,
    faults: Vec<Fault>,
}

impl Finder<'_> {
    /// A file that is named outright is always listed. One that is found in a folder is not, if it is `claimed`.
    fn list(&self, paths: &[String], owner: &Place, claimed: &BTreeSet<&str>) -> Listing {
        let mut listing = Listing::default();
        for (index, path) in paths.iter().enumerate() {
            let (path, named_at) = (self.root.join(path), owner.get("manifests").item(index));
            let name = relative_path(self.root, &path);
            if self.tree.is_folder(&path) {
                self.list_folder(&path, &name, claimed, &mut listing);
            } else if let Err(cause) = expect_file(self.tree, &path) {
                listing.faults.push(Fault::unreadable(named_at.span(), &name, &cause));
            } else {
                listing.files.insert(name, path);
            }
        }
        listing.resources = Resources::follow(self.tree, self.root, listing.files.values());
        for path in listing.resources.files() {
            let name = relative_path(self.root, path);
            if !claimed.contains(name.as_str()) {
                listing.files.entry(name).or_insert_with(|| path.clone());
            }
        }
        listing
    }

    fn list_folder(&self, folder: &Path, folder_name: &str, claimed: &BTreeSet<&str>, listing: &mut Listing) {
        let within = |name: &str, other: &String| Path::new(name).starts_with(other);
        let is_other_input =
            |name: &str| self.other_inputs.iter().any(|it| within(name, it) && !within(folder_name, it));
        let found = self.tree.walk(folder, Skip::Copies);
        for path in found
            .files
            .into_iter()
            .filter(|path| is_yaml(path) || is_kustomization(path) || path.extension().is_some_and(|it| it == "json"))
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
fn expect_file(tree: &dyn Files, path: &Path) -> Result<(), String> {
    match tree.kind(path).map_err(|error| error.to_string())? {
        FileKind::File => Ok(()),
        FileKind::Folder | FileKind::Other => Err("it is not a file".to_owned()),
    }
}

/// The objects up to the first syntax error, and that error.
pub fn parse(source: &Arc<Source>) -> (Vec<Document>, Option<Fault>) {
    let (roots, faults) = yaml::parse_all(Arc::clone(source));
    // What does not parse may be a part of a Secret. The parser's own words could quote it.
    let fault = faults.into_iter().find(|fault| fault.kind == FaultKind::Syntax).map(|fault| {
        if signs::is_unrendered(source) {
            return Fault::new(FaultKind::Unrendered, fault.span, "this file is a template, so it is skipped")
                .with_help("render it first, as with `helm template`");
        }
        Fault::new(
            FaultKind::Syntax,
            fault.span,
            "this manifest does not parse as YAML, or is over one of plimsoll's limits",
        )
        .with_help("check the quotes and the indentation here")
    });
    if fault.is_some() || roots.iter().any(holds_secret) {
        source.mark_confidential();
    }
    (roots.iter().flat_map(objects::documents).collect(), fault)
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
    tree: &dyn Files,
    root: &Path,
    path: &Option<String>,
    named_at: Place,
    read: fn(&dyn Files, &Path, &Path, &Place) -> Result<T, Fault>,
) -> Option<NodeFile<T>> {
    let path = root.join(path.as_ref()?);
    let content = expect_file(tree, &path)
        .map_err(|cause| Fault::new(FaultKind::Unreadable, &named_at, cause))
        .and_then(|()| read(tree, root, &path, &named_at));
    Some(NodeFile { name: relative_path(root, &path), named_at, content })
}

fn read_statuses(
    tree: &dyn Files,
    root: &Path,
    path: &Path,
    named_at: &Place,
) -> Result<BTreeMap<String, Place>, Fault> {
    let name = relative_path(root, path);
    expect_file(tree, path).map_err(|cause| Fault::unreadable(named_at.span(), &name, &cause))?;
    let source = tree.read_source(path, &name, Gzip::Unpack)?;
    let at = yaml::parse(source).root.unwrap_or_default();
    if !at.is_map() || at.entries().any(|(_, status)| status.as_str().is_none()) {
        return Err(Fault::unreadable(
            named_at.span(),
            &name,
            "it is not a JSON object with a status for each cluster",
        ));
    }
    Ok(at.entries().map(|(alias, status)| (alias.to_owned(), status)).collect_map())
}
