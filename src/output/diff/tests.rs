//! Changes each field of the model in turn. The fields come from the schema, so a new one is tried with no new code.

#![expect(clippy::disallowed_methods, reason = "the projects are real files")]

use std::hash::BuildHasher;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde_json::{Value, json};

use super::{Diff, Version};
use crate::analysis::Analysis;
use crate::base::files::Disk;
use crate::project::load::{OtherRepos, PROJECT_FILE, Start};
use crate::project::model::shape::{self, Layout, Shape};
use crate::project::resolve::Project;

const SEED: u64 = 20_261_229;

/// A file that sets one field, and the plain fields beside it and beside each of its parents.
struct Sample {
    /// As a JSON pointer.
    path: String,
    document: Value,
    other_value: Value,
}

/// Two different values for a field that has no fields of its own.
fn values(layout: Layout<'_>, path: &str) -> Option<[Value; 2]> {
    let number = 1000 + FxBuildHasher.hash_one((SEED, path)) % 1_000_000;
    let each = |make: fn(u64) -> Value| Some([number, number + 1].map(make));
    match (layout.type_name().unwrap_or("").rsplit('.').next()?, layout.json_type()) {
        ("Duration" | "DecorationDuration", _) => each(|it| format!("{it}s").into()),
        ("Quantity" | "IntOrString", _) => each(|it| it.into()),
        ("Time" | "Timestamp", _) => each(|it| format!("{}-01-01T00:00:00Z", 2000 + it % 100).into()),
        ("Subjects", _) => Some([json!("presets"), json!("tabs")]),
        ("Level", _) => Some([json!("note"), json!("warning")]),
        (_, Some("string")) => each(|it| format!("v{it}").into()),
        (_, Some("integer" | "number")) => each(|it| it.into()),
        (_, Some("boolean")) => Some([json!(path != "/build/report"), json!(path == "/build/report")]),
        _ if layout.fields().next().is_some() || layout.items().is_some() || layout.values().is_some() => None,
        _ => each(|it| json!({"anything": format!("v{it}")})),
    }
}

fn samples(layout: Layout<'_>, path: &str) -> Vec<Sample> {
    let below = |layout, step: &str, wrap: &dyn Fn(Value) -> Value| {
        let inner = samples(layout, &format!("{path}/{step}")).into_iter();
        Vec::from_iter(inner.map(|sample| Sample { document: wrap(sample.document), ..sample }))
    };
    // A merge method is a string or a map.
    let own = values(layout, path).map(|[document, other_value]| Sample { path: path.into(), document, other_value });
    let mut found = Vec::from_iter(own);
    found.extend(layout.items().into_iter().flat_map(|items| below(items, "0", &|item| json!([item]))));
    found.extend(layout.values().into_iter().flat_map(|values| below(values, "key", &|value| json!({"key": value}))));
    let plain = layout.fields().filter(|_| !path.is_empty()).filter_map(|(name, field)| {
        let [value, _] = values(field.items().unwrap_or(field), &format!("{path}/{name}/beside"))?;
        Some((name, if field.items().is_some() { json!([value]) } else { value }))
    });
    let plain: Value = plain.collect();
    for (name, field) in layout.fields() {
        found.extend(below(field, name, &|value| {
            let mut fields = plain.clone();
            fields[name] = value;
            fields
        }));
    }
    found
}

/// What `diff` says when one field of `file` gets another value, and when it is taken out.
fn outputs(file: &str, sample: &Sample) -> [Value; 2] {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    std::fs::write(root.join(PROJECT_FILE), "{config: config.yaml, plugins: plugins.yaml}").unwrap();
    ["config.yaml", "plugins.yaml"].iter().for_each(|name| std::fs::write(root.join(name), "{}").unwrap());
    let open = |document: &Value| {
        std::fs::write(root.join(file), document.to_string()).unwrap();
        let project =
            Project::open(Arc::new(Disk), &Start::ProjectFile(root.join(PROJECT_FILE), OtherRepos::default()));
        let faults = project.files.iter().filter(|it| it.name == file).flat_map(|it| it.fatal_faults());
        assert_eq!(Vec::from_iter(faults.map(|fault| &fault.message)), [""; 0], "{}", sample.path);
        project
    };
    let (mut changed, mut removed) = (sample.document.clone(), sample.document.clone());
    *changed.pointer_mut(&sample.path).unwrap() = sample.other_value.clone();
    let (parent, last) = sample.path.rsplit_once('/').unwrap();
    match removed.pointer_mut(parent).unwrap() {
        Value::Array(items) => items.clear(),
        fields => _ = fields.as_object_mut().unwrap().remove(last),
    }
    let projects = [&sample.document, &changed, &removed].map(open);
    let analyses = projects.each_ref().map(Analysis::new);
    let version = |index: usize| {
        let (read, refusals, unread_submodules) = Default::default();
        Version { analysis: &analyses[index], read, refusals, unread_submodules }
    };
    [1, 2].map(|index| {
        let Diff { jobs, plugins, settings, presets, .. } = Diff::new(&version(0), &version(index)).unwrap();
        json!([jobs, plugins, settings.config, settings.plugins, settings.project, presets])
    })
}

/// The paths of the fields whose change is not shown, with the field's name or its value.
fn unshown(shape: &Shape, file: &str, at_least: usize, is_tried: impl Fn(&str) -> bool) -> Vec<String> {
    let mut samples = samples(shape.root(), "");
    samples.retain(|sample| is_tried(&sample.path));
    assert!(samples.len() >= at_least, "{}", samples.len());
    eprintln!("{file}: {} fields", samples.len());
    let is_shown = |sample: &Sample, output: &Value| {
        let name = sample.path.rsplit('/').find(|step| !matches!(*step, "0" | "key")).unwrap();
        let (value, text) = (sample.document.pointer(&sample.path).unwrap(), output.to_string());
        *output != json!([[], [], [], [], [], []])
            && (text.contains(name) || value.as_str().is_some_and(|value| text.contains(value)))
    };
    let missed = samples.par_iter().filter(|it| !outputs(file, it).iter().all(|output| is_shown(it, output)));
    missed.map(|sample| sample.path.clone()).collect()
}

/// All kinds of job have the same pod, which is most of the model.
fn is_pod_of(path: &str, section: &str) -> bool {
    path.starts_with(section) && path.contains("/0/spec/")
}

#[test]
fn every_field_of_the_config_and_its_jobs_is_compared() {
    let is_tried = |path: &str| !is_pod_of(path, "/presubmits") && !is_pod_of(path, "/postsubmits");
    assert_eq!(unshown(&shape::CONFIG_FILE, "config.yaml", 1500, is_tried), ["/prow_ignored"]);
}

#[test]
fn every_field_of_in_repo_jobs_is_compared() {
    let is_tried = |path: &str| path.matches('/').count() <= 3;
    assert_eq!(unshown(&shape::IN_REPO_FILE, ".prow.yaml", 40, is_tried), ["/prow_ignored"]);
}

#[test]
fn every_field_of_the_plugin_config_is_compared() {
    assert_eq!(unshown(&shape::PLUGINS, "plugins.yaml", 200, |_| true), [""; 0]);
}

#[test]
fn every_field_of_the_project_file_is_compared() {
    assert_eq!(unshown(&shape::SETTINGS, PROJECT_FILE, 30, |_| true), [""; 0]);
}
