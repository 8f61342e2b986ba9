//! Finding and decoding the files that `testgrid` names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::reader::Reader;
use super::{Loader, manifests};
use crate::base::fault::{Fault, FaultKind};
use crate::base::files::{Gzip, Skip};
use crate::base::parallel;
use crate::base::paths::is_yaml;
use crate::base::source::Span;
use crate::project::model::Settings;
use crate::project::model::testgrid::{TestGrid, TestGridFile};
use crate::syntax::yaml::{self, Coercion, Place};

pub(super) fn read(loader: &Loader<'_>, settings: &Settings) -> TestGrid {
    let mut all = TestGrid::default();
    let paths = list(loader, settings, &mut all.faults);
    let files = parallel::into_map(Vec::from_iter(paths), |(name, path)| read_file(loader, &path, name));
    for file in files {
        all.files.extend(file.files);
        all.dashboards.extend(file.dashboards);
        all.dashboard_groups.extend(file.dashboard_groups);
        all.test_groups.extend(file.test_groups);
        all.faults.extend(file.faults);
        all.unknown_fields.extend(file.unknown_fields);
    }
    all
}

/// By their printed names.
fn list(loader: &Loader<'_>, settings: &Settings, faults: &mut Vec<Fault>) -> BTreeMap<String, PathBuf> {
    let mut paths = BTreeMap::new();
    for (index, path) in settings.testgrid.iter().enumerate() {
        let (path, named_at) = (loader.root.join(path), settings.at.get("testgrid").item(index));
        if loader.tree.is_file(&path) {
            paths.insert(loader.name(&path), path);
            continue;
        }
        if !loader.tree.is_folder(&path) {
            faults.push(Fault::unreadable(named_at, &loader.name(&path), "there is no such file or folder"));
            continue;
        }
        let mut found = loader.tree.walk(&path, Skip::CopiesAndGit);
        found.files.retain(|path| is_yaml(path));
        if found.files.is_empty() && found.errors.is_empty() {
            faults.push(Fault::unreadable(named_at, &loader.name(&path), "the folder has no YAML file"));
        }
        paths.extend(found.files.into_iter().map(|path| (loader.name(&path), path)));
        for (path, cause) in found.errors {
            let name = loader.name(&path);
            faults.push(Fault::unreadable(Span::of_file(&name), &name, cause));
        }
    }
    paths
}

fn read_file(loader: &Loader<'_>, path: &Path, name: String) -> TestGrid {
    let source = loader.tree.read_source(path, &name, Gzip::Refuse);
    let mut read = TestGrid { files: [(name, source.as_ref().ok().cloned())].into(), ..TestGrid::default() };
    let source = match source {
        Ok(source) => source,
        Err(fault) => return TestGrid { faults: vec![fault], ..read },
    };
    // A folder may also hold a manifest of a Secret. Parsing it as one keeps its text out of the output.
    if let Some(fault) = source.text.contains("Secret").then(|| manifests::parse(&source).1).flatten() {
        return TestGrid { faults: vec![fault], ..read };
    }
    let mut reader = Reader::new(yaml::parse(source));
    let mut file: TestGridFile = reader.decode_root(Coercion::On);
    let root;
    (root, read.faults, read.unknown_fields) = reader.finish();
    if !read.is_known() {
        return read;
    }
    if path.file_stem().is_some_and(|stem| stem == "default") {
        read.faults.extend(defaults_fault(&file, &root));
        return read;
    }
    locate(&mut file, &root);
    TestGrid {
        dashboards: file.dashboards,
        dashboard_groups: file.dashboard_groups,
        test_groups: file.test_groups,
        ..read
    }
}

/// The configurator reads only defaults from a file that is called `default.yaml`, and needs both kinds.
fn defaults_fault(file: &TestGridFile, root: &Place) -> Option<Fault> {
    let lacking = match (&file.default_test_group, &file.default_dashboard_tab) {
        (None, _) => "default_test_group",
        (_, None) => "default_dashboard_tab",
        _ => return None,
    };
    let fault = Fault::new(FaultKind::Value, root, format!("this file of defaults has no `{lacking}`"));
    Some(fault.with_help("add it, or rename the file if it is not meant to hold defaults"))
}

/// By position, since an empty item gets no place from the decoder.
fn locate(file: &mut TestGridFile, root: &Place) {
    for (dashboard, at) in file.dashboards.iter_mut().zip(root.get("dashboards").items()) {
        dashboard.dashboard_tab.iter_mut().zip(at.get("dashboard_tab").items()).for_each(|(tab, at)| tab.at = at);
        dashboard.at = at;
    }
    file.dashboard_groups.iter_mut().zip(root.get("dashboard_groups").items()).for_each(|(group, at)| group.at = at);
    file.test_groups.iter_mut().zip(root.get("test_groups").items()).for_each(|(group, at)| group.at = at);
}
