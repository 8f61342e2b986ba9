//! The source keeps the structure that the book's page on the architecture describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::project_path;

/// For each folder below `folder`, the other folders there that its files name by way of `prefix`.
fn imports(folder: &str, prefix: &str) -> BTreeMap<String, BTreeSet<String>> {
    let (root, mut imports) = (project_path(folder), BTreeMap::<_, BTreeSet<_>>::new());
    for entry in walkdir::WalkDir::new(&root).min_depth(2).into_iter().flatten() {
        if entry.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let own = entry.path().strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap().to_owned();
        let text = fs::read_to_string(entry.path()).unwrap();
        let names =
            text.split(prefix).skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        let others = names.filter(|name| *name != own && !name.is_empty() && root.join(name).is_dir());
        imports.entry(own.clone()).or_default().extend(others.map(str::to_owned));
    }
    imports
}

#[test]
fn a_layer_knows_only_those_above_it() {
    let layers = ["base", "syntax", "project", "analysis", "lint", "output", "server", "cli"];
    let imports = imports("src", "crate::");
    assert_eq!(imports.len(), layers.len());
    assert!(imports["cli"].contains("output"));
    for (index, layer) in layers.iter().enumerate() {
        let below: Vec<_> = imports[*layer].iter().filter(|used| !layers[..index].contains(&used.as_str())).collect();
        assert!(below.is_empty(), "{layer} uses {below:?}");
    }
}

#[test]
fn the_subjects_of_rules_form_no_circle_and_no_file_lies_beside_them() {
    let mut left = imports("src/lint/rules", "crate::lint::rules::");
    assert!(left["jobs"].contains("patterns"));
    assert_eq!(fs::read_dir(project_path("src/lint/rules")).unwrap().count(), left.len() + 1);
    while let Some(leaf) =
        left.iter().find(|(_, used)| used.iter().all(|it| !left.contains_key(it))).map(|it| it.0.clone())
    {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "{left:?}");
}
