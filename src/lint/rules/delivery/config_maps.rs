//! Whether the files reach Prow: ConfigMaps, the updater's globs, and job files that are never loaded.

use rustc_hash::FxHashSet;

use crate::analysis::delivery::{ConfigMap, Conflict, Fullness, MAX_CONFIG_MAP_BYTES, Plan};
use crate::base::files::Gzip;
use crate::base::finding::Severity;
use crate::base::paths::relative_path;
use crate::base::source::Span;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role};
use crate::syntax::kube::names;

pub static FAMILY: Family = Family {
    rules: &[
        &CONFIG_MAP_TOO_LARGE,
        &CONFIG_MAP_NEARLY_FULL,
        &INVALID_CONFIG_MAP,
        &SECRET_IN_CONFIG_MAP,
        &OVERLAPPING_UPDATER_GLOBS,
        &UNDELIVERED_JOB_FILE,
        &UNLOADED_JOB_FILE,
    ],
    checks: &[Check::Project(config_maps), Check::Project(unloaded_files)],
};

pub static CONFIG_MAP_TOO_LARGE: Rule = Rule {
    name: "config-map-too-large",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The files of a ConfigMap come to more than 1 MiB. The API server refuses it after the merge, \
        and Prow goes on with the old content. Compress it with `gzip: true`, or spread it with \
        `partitioned_names`.",
};

static CONFIG_MAP_NEARLY_FULL: Rule = Rule {
    name: "config-map-nearly-full",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The files of a ConfigMap come to more than 90% of the 1 MiB that it can hold.",
};

pub static INVALID_CONFIG_MAP: Rule = Rule {
    name: "invalid-config-map",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The config updater cannot make a ConfigMap: its name or namespace is not valid, a file's name \
        is no valid key, several files go to one key, or a glob cannot be compiled.",
};

pub static SECRET_IN_CONFIG_MAP: Rule = Rule {
    name: "secret-in-config-map",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "A file in the job folder is a Kubernetes Secret. It makes no Secret there, and its values go into the \
        job ConfigMap and into what `build` writes.",
};

static OVERLAPPING_UPDATER_GLOBS: Rule = Rule {
    name: "overlapping-updater-globs",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "Two globs of the config updater send one file to different places. The updater picks one at \
        random for each change, and the other keeps a stale copy.",
};

static UNDELIVERED_JOB_FILE: Rule = Rule {
    name: "undelivered-job-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job file matches no glob of the config updater, though others do. It is checked, but never \
        reaches Prow.",
};

static UNLOADED_JOB_FILE: Rule = Rule {
    name: "unloaded-job-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A file in the job folder holds jobs or presets, but its name does not end in `.yaml` or \
        `.yml`, so Prow passes over it. Names that mark a file as parked, such as `.disabled` or `.bak`, and \
        templates are left alone.",
};

fn config_maps(cx: &Context<'_>, out: &mut Findings) {
    if !cx.knows_config() || (cx.plugins.is_some() && cx.known_plugins().is_none()) {
        return;
    }
    let plan = cx.analysis.plan();
    let mut measured = FxHashSet::default();
    // The same map often goes to several clusters.
    for map in plan.maps.iter().filter(|map| measured.insert((&map.name, contents(map)))) {
        size(map, plan.has_updater, out);
        keys(cx, map, plan.has_updater, out);
    }
    if plan.has_updater {
        plan.maps.iter().for_each(|map| identity(map, out));
        conflicts(plan, out);
        undelivered(cx, plan, out);
    }
    secrets(cx, plan, out);
}

fn contents(map: &ConfigMap) -> Vec<(&str, &str, bool)> {
    map.entries.iter().map(|(key, entry)| (key.as_str(), entry.file.as_str(), entry.gzip)).collect()
}

fn secrets(cx: &Context<'_>, plan: &Plan, out: &mut Findings) {
    let is_secret = |file: &&InputFile| file.root.entry("kind").as_str() == Some("Secret");
    for file in cx.files_of(Role::Jobs).filter(is_secret) {
        let holds = |map: &&ConfigMap| map.entries.values().any(|entry| entry.file == file.name);
        if let Some(map) = plan.maps.iter().find(holds) {
            let message = format!("this Secret would be copied into the ConfigMap `{}`, which is not secret", map.name);
            out.add(&SECRET_IN_CONFIG_MAP, file.root.entry("kind"), message).help("move it out of the job folder");
        }
    }
}

fn size(map: &ConfigMap, has_updater: bool, out: &mut Findings) {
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
    finding.help(match (has_updater, map.entries.values().all(|entry| entry.gzip)) {
        (false, _) => "configure `config_updater` in `plugins.yaml`, with `gzip` and `partitioned_names`",
        (true, false) => "set `gzip: true`",
        (true, true) => "spread the files over several maps with `partitioned_names`",
    });
}

fn keys(cx: &Context<'_>, map: &ConfigMap, has_updater: bool, out: &mut Findings) {
    for (key, entry) in &map.entries {
        let Err(problem) = names::config_map_key(key) else { continue };
        let fixed = map.at.get("key");
        let at = if fixed.as_str() == Some(key) { fixed.span() } else { start_of(cx, &entry.file) };
        let finding = out.add(
            &INVALID_CONFIG_MAP,
            at,
            format!("`{key}` cannot be a key of the ConfigMap `{}`: {problem}", map.name),
        );
        finding.help("rename it, with only letters, digits, `-`, `_` and `.`");
        if has_updater {
            finding.label(map.at.key_span(), "the whole map is refused");
        }
    }
}

fn identity(map: &ConfigMap, out: &mut Findings) {
    if map.name.is_empty() {
        out.add(&INVALID_CONFIG_MAP, map.at.get("name"), "this entry names no ConfigMap")
            .lacks(["name", "partitioned_names"])
            .help("set `name`");
    } else if let Err(problem) = names::dns_subdomain(&map.name) {
        let partition = map.at.get("partitioned_names").find(&map.name);
        let at = if partition.exists() { partition } else { map.at.get("name") };
        out.add(&INVALID_CONFIG_MAP, at, format!("`{}` is no valid name for a ConfigMap: {problem}", map.name));
    }
    if let Err(problem) = names::dns_label(&map.namespace) {
        let at = map.at.get("clusters").entry(&map.cluster).find(&map.namespace);
        out.add(&INVALID_CONFIG_MAP, at, format!("`{}` is no valid namespace: {problem}", map.namespace));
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
            Conflict::SameKey { key, files: [first, second], at } => {
                let help = if at.get("key").exists() {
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

fn undelivered(cx: &Context<'_>, plan: &Plan, out: &mut Findings) {
    let lost_to_a_key = plan.conflicts.iter().flat_map(|conflict| match conflict {
        Conflict::SameKey { files, .. } => files.as_slice(),
        _ => &[],
    });
    let mapped = plan.maps.iter().flat_map(|map| map.entries.values()).map(|entry| &entry.file);
    let delivered: FxHashSet<&String> = mapped.chain(lost_to_a_key).collect();
    let (reached, missed): (Vec<_>, Vec<_>) = cx.files_of(Role::Jobs).partition(|file| delivered.contains(&file.name));
    // If no job file is matched, they are delivered some other way.
    let Some(example) = reached.first() else { return };
    let glob = plan.maps.iter().find(|map| map.entries.values().any(|entry| entry.file == example.name));
    let defines_something = |file: &&InputFile| JOB_KEYS.iter().any(|key| file.root.get(key).exists());
    for file in missed.into_iter().filter(defines_something) {
        let finding = out.add(
            &UNDELIVERED_JOB_FILE,
            start_of(cx, &file.name),
            "no glob of the config updater matches this file, so it never reaches Prow",
        );
        finding.help("rename or move the file, or widen the glob");
        if let Some(map) = glob {
            finding.label(map.at.key_span(), "other job files match this");
        }
    }
}

fn start_of(cx: &Context<'_>, name: &str) -> Span {
    let file = cx.files.iter().find(|file| file.name == name && file.root.exists());
    file.map_or_else(
        || Span::of_file(name),
        |file| file.root.entries().next().map_or_else(|| file.root.span(), |(_, at)| at.key_span()),
    )
}

const JOB_KEYS: [&str; 4] = ["presubmits", "postsubmits", "periodics", "presets"];

fn unloaded_files(cx: &Context<'_>, out: &mut Findings) {
    for path in &cx.unloaded_files {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let looks_meant = extension.is_empty()
            || extension == "json"
            || strsim::osa_distance(extension.trim(), "yaml") <= 1
            || strsim::osa_distance(&extension, "yml") <= 1;
        if !looks_meant || path.ends_with("OWNERS") {
            continue;
        }
        let Ok(source) = cx.tree.read_source(path, &relative_path(&cx.inputs.root, path), Gzip::Unpack) else {
            continue;
        };
        let Some(root) = crate::syntax::yaml::parse(source).root else { continue };
        if let Some(section) =
            JOB_KEYS.iter().map(|key| root.get(key)).find(|section| section.is_list() || section.is_map())
        {
            out.add(
                &UNLOADED_JOB_FILE,
                section.key_span(),
                "Prow does not load this file, because its name does not end in `.yaml` or `.yml`",
            )
            .help("rename it; or list it in a `.prowignore`, if that is meant");
        }
    }
}
