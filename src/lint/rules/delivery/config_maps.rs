//! Whether the ConfigMaps can be made: their sizes, names and keys, and the updater's globs.

use rustc_hash::FxHashSet;

use super::{known_plan, start_of};
use crate::analysis::delivery::{ConfigMap, Conflict, Fullness, MAX_CONFIG_MAP_BYTES, Plan, Sender};
use crate::base::finding::Severity;
use crate::base::paths::base_name;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::syntax::kube::names;

pub static FAMILY: Family = Family {
    rules: &[
        &CONFIG_MAP_TOO_LARGE,
        &CONFIG_MAP_NEARLY_FULL,
        &INVALID_CONFIG_MAP,
        &OVERLAPPING_UPDATER_GLOBS,
        &UNKNOWN_REPOSITORY,
        &WRAPPED_CONFIG_MAP,
        &MISSING_GENERATOR_FILE,
    ],
    checks: &[Check::Project(config_maps)],
};

pub static CONFIG_MAP_TOO_LARGE: Rule = Rule {
    name: "config-map-too-large",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The files of a ConfigMap total more than 1 MiB. The API server refuses it after the merge, \
        and Prow keeps using the old content. Compress it with `gzip: true`, or spread it with \
        `partitioned_names`.",
};

static CONFIG_MAP_NEARLY_FULL: Rule = Rule {
    name: "config-map-nearly-full",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The files of a ConfigMap total more than 90% of the 1 MiB that it can hold.",
};

pub static INVALID_CONFIG_MAP: Rule = Rule {
    name: "invalid-config-map",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The config updater cannot make a ConfigMap: its name or namespace is not valid, a file's name \
        is not a valid key, several files go to one key, a file cannot be read, or a glob cannot be compiled.",
};

static OVERLAPPING_UPDATER_GLOBS: Rule = Rule {
    name: "overlapping-updater-globs",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two globs of the config updater send one file to different places. The updater picks one at \
        random for each change, and the other keeps a stale copy.",
};

static WRAPPED_CONFIG_MAP: Rule = Rule {
    name: "wrapped-config-map",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The config updater or a generator would put the manifest of one of Prow's ConfigMaps into a \
        ConfigMap. Prow would find Kubernetes' keys in it instead of its own, and ignore them. `build` writes the inner map.",
};

static MISSING_GENERATOR_FILE: Rule = Rule {
    name: "missing-generator-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A `configMapGenerator` that delivers Prow's files lists a file that does not exist. kustomize then \
        builds nothing, unless a script creates the file first.",
};

pub static UNKNOWN_REPOSITORY: Rule = Rule {
    name: "unknown-repository",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "This repository's name is not known, and is needed: for its own in-repo jobs, or for a glob of the \
        config updater that matches files here and has `allowed_repos` or `denied_repos`. Set `repository` in `plimsoll.yaml`. It is a note where the files are \
        delivered all the same.",
};

fn config_maps(cx: &Context<'_>, out: &mut Findings) {
    let Some(plan) = known_plan(cx) else { return };
    let mut measured = FxHashSet::default();
    // The same map often goes to several clusters.
    let is_open = |map: &ConfigMap| cx.generators.iter().any(|it| !it.is_certain && it.at.is_same_node(&map.at));
    for map in plan.maps.iter().filter(|map| !is_open(map) && measured.insert((&map.name, contents(map)))) {
        size(map, out);
        keys(cx, map, out);
    }
    plan.maps.iter().filter(|map| map.sender == Sender::Updater).for_each(|map| identity(map, out));
    conflicts(plan, out);
    for (at, is_followed) in &plan.guessed {
        let (guess, level) = if *is_followed { ("delivered", Severity::Note) } else { ("left out", Severity::Warning) };
        let message = format!("it is not known whether this repository may update this map, so its files are {guess}");
        out.add(&UNKNOWN_REPOSITORY, at.key_span(), message)
            .severity(level)
            .help("set `repository: ORG/REPO` in `plimsoll.yaml`");
    }
}

fn contents(map: &ConfigMap) -> Vec<(&str, &str, bool)> {
    map.entries.iter().map(|(key, entry)| (key.as_str(), entry.file.as_str(), entry.gzip)).collect()
}

fn size(map: &ConfigMap, out: &mut Findings) {
    let (name, at) = (&map.name, map.at.key_span());
    let finding = match map.fullness() {
        Fullness::Roomy => return,
        Fullness::NearlyFull { bytes } => {
            let percent = bytes * 100 / MAX_CONFIG_MAP_BYTES;
            out.add(
                &CONFIG_MAP_NEARLY_FULL,
                at,
                format!("the ConfigMap `{name}` is at {percent}% of the limit of 1 MiB"),
            )
        }
        Fullness::TooLarge { about_bytes } => {
            let size = (about_bytes * 100).div_ceil(MAX_CONFIG_MAP_BYTES) as f64 / 100.0;
            out.add(
                &CONFIG_MAP_TOO_LARGE,
                at,
                format!("the ConfigMap `{name}` would hold about {size:.2} MiB, and the limit is 1 MiB"),
            )
        }
    };
    finding.help(match (map.sender, map.entries.values().all(|entry| entry.gzip)) {
        (Sender::Generator | Sender::Manifest, _) => {
            "spread the files over several maps, and mount those as one projected volume"
        }
        (Sender::Usual, _) => "configure `config_updater` in `plugins.yaml`, with `gzip` and `partitioned_names`",
        (Sender::Updater, false) => "set `gzip: true`",
        (Sender::Updater, true) => "spread the files over several maps with `partitioned_names`",
    });
}

fn keys(cx: &Context<'_>, map: &ConfigMap, out: &mut Findings) {
    for (key, entry) in &map.entries {
        if let Some(error) = entry.read_error() {
            let message = format!("`{}` matches this glob, but cannot be read: {error}", entry.file);
            out.add(&INVALID_CONFIG_MAP, entry.at.key_span(), message).about(&entry.file);
        }
        let Err(problem) = names::config_map_key(key) else { continue };
        let fixed = entry.at.get("key");
        let at = match map.sender {
            Sender::Generator | Sender::Manifest => entry.at.key_span(),
            _ if fixed.as_str() == Some(key) => fixed.span(),
            _ => start_of(cx, &entry.file),
        };
        let finding = out.add(
            &INVALID_CONFIG_MAP,
            at,
            format!("`{key}` cannot be a key of the ConfigMap `{}`: {problem}", map.name),
        );
        finding.help("rename it, with only letters, digits, `-`, `_` and `.`");
        if map.sender == Sender::Updater {
            finding.label(map.at.key_span(), "the whole map is refused");
        }
    }
}

fn identity(map: &ConfigMap, out: &mut Findings) {
    if map.name.is_empty() {
        out.add(&INVALID_CONFIG_MAP, map.at.get("name"), "this entry has no ConfigMap name")
            .lacks(["name", "partitioned_names"])
            .help("set `name`");
    } else if let Err(problem) = names::dns_subdomain(&map.name) {
        let partition = map.at.get("partitioned_names").find(&map.name);
        let at = if partition.exists() { partition } else { map.at.get("name") };
        out.add(&INVALID_CONFIG_MAP, at, format!("`{}` is not a valid name for a ConfigMap: {problem}", map.name));
    }
    if let Err(problem) = names::dns_label(&map.namespace) {
        let at = map.at.get("clusters").entry(&map.cluster).find(&map.namespace);
        out.add(&INVALID_CONFIG_MAP, at, format!("`{}` is not a valid namespace: {problem}", map.namespace));
    }
}

fn conflicts(plan: &Plan, out: &mut Findings) {
    for conflict in &plan.conflicts {
        match conflict {
            Conflict::BadGlob { at, problem } => {
                out.add(&INVALID_CONFIG_MAP, at.key_span(), format!("the updater cannot use this glob: {problem}"));
            }
            Conflict::Overlap { file, first, second } => {
                out.add(
                    &OVERLAPPING_UPDATER_GLOBS,
                    second.key_span(),
                    format!("`{file}` matches two globs, and goes to one of them at random"),
                )
                .label(first.key_span(), "the other glob")
                .about(file)
                .group(format!("{first:?} {second:?}"))
                .help("narrow one so that no file matches both");
            }
            Conflict::Wrapped { file, at } => {
                let message = format!("`{file}` is the manifest of a ConfigMap, and this would put it into another");
                out.add(&WRAPPED_CONFIG_MAP, at.key_span(), message)
                    .about(file)
                    .help("apply the manifest itself, or deliver what is inside it as a plain file");
            }
            Conflict::Absent { file, at } => {
                out.add(&MISSING_GENERATOR_FILE, at, format!("there is no file `{file}`, so kustomize fails"))
                    .about(file)
                    .help("correct the path, or remove it");
            }
            // Two job files of one name have a rule of their own.
            Conflict::SameKey { key, files, at }
                if !plan.has_updater && at.is_map() && files.iter().all(|it| base_name(it) == key) => {}
            Conflict::SameKey { key, files: [first, second], at } => {
                let help = if !plan.has_updater || !at.is_map() {
                    "rename one"
                } else if at.get("key").exists() {
                    "remove `key`, so that each file goes under its own name"
                } else {
                    "rename one, or set `use_full_path_as_key: true`"
                };
                out.add(
                    &INVALID_CONFIG_MAP,
                    at.get("key"),
                    format!("`{first}` and `{second}` both go to the key `{key}`, and one is lost"),
                )
                .help(help)
                .about(key)
                .group(format!("{at:?}"));
            }
        }
    }
}
