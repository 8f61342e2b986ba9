//! Differences between what was checked and what Prow loads from the mounted maps.

use std::collections::BTreeMap;
use std::mem::discriminant;

use super::{known_plan, start_of};
use crate::analysis::delivery::{Cause, Missing, Plan, Stray};
use crate::base::finding::Severity;
use crate::base::paths::is_within;
use crate::base::source::Span;
use crate::base::words::some_of;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[
        &GZIP_NOT_UNPACKED,
        &UNMATCHED_UPDATER_GLOB,
        &UNDELIVERED_INPUT,
        &UNDELIVERED_JOB_FILE,
        &EXTRA_FILE_DELIVERED,
    ],
    checks: &[Check::Project(check)],
};

pub static GZIP_NOT_UNPACKED: Rule = Rule {
    name: "gzip-not-unpacked",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "The config updater gzips `plugins.yaml`, a supplement of it, or a file that is gzipped already. Prow \
        unpacks only its config and job files, and those only once, so it cannot load this file. Set `gzip: false` for \
        its glob.",
};

static UNMATCHED_UPDATER_GLOB: Rule = Rule {
    name: "unmatched-updater-glob",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A glob of the config updater matches no file, and nearly names one of Prow's inputs that no other \
        glob delivers. Prow keeps its old copy, and `build` leaves the file out. Globs start at the repository's top.",
};

static UNDELIVERED_INPUT: Rule = Rule {
    name: "undelivered-input",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "The config, the plugins, a supplement or the jobs are checked, but Prow does not get them from the \
        updater's maps. No glob matches them, this repository may not update their map, the map is in another namespace \
        than the config, or Prow skips their key. Turn the rule off if they are delivered some other way.",
};

static UNDELIVERED_JOB_FILE: Rule = Rule {
    name: "undelivered-job-file",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A job file matches no glob of the config updater, though others do. It is checked, but never \
        reaches Prow.",
};

static EXTRA_FILE_DELIVERED: Rule = Rule {
    name: "extra-file-delivered",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A file that `.prowignore` hides, or that is outside the job folder or the supplemental folders, goes \
        into the same map as their files. Prow loads the whole map, so its jobs, presets or settings take effect. \
        `check` judges it as Prow will. A file that defines nothing is not reported.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let Some(plan) = known_plan(cx) else { return };
    let mut by_cause: BTreeMap<Option<Span>, Vec<&Missing>> = BTreeMap::new();
    for missing in &plan.mounted.missing {
        by_cause.entry(missing.cause.entry().map(Place::key_span)).or_default().push(missing);
    }
    let kind = |missing: &Missing| (missing.file.role, discriminant(&missing.cause));
    for same in by_cause.values().flat_map(|all| all.chunk_by(|a, b| kind(a) == kind(b))) {
        report_missing(cx, plan, same, out);
    }
    plan.mounted.strays.iter().for_each(|stray| report_stray(cx, plan, stray, out));
}

fn words_for(role: Role) -> &'static str {
    match role {
        Role::Config => "config",
        Role::Plugins => "plugin config",
        Role::SupplementalConfig => "supplemental config",
        Role::SupplementalPlugins => "supplemental plugin config",
        _ => "job file",
    }
}

/// `same` are of one role, and have one cause.
fn report_missing(cx: &Context<'_>, plan: &Plan, same: &[&Missing], out: &mut Findings) {
    let Missing { file, cause } = same[0];
    let files = some_of(&Vec::from_iter(same.iter().map(|missing| &missing.file.name)));
    let mut lost = |at: Span, why: String, help: &str| {
        out.add(&UNDELIVERED_INPUT, at, format!("{why}, so Prow does not get {files}"))
            .about(words_for(file.role))
            .help(help);
    };
    match cause {
        Cause::NoGlob => no_glob(cx, plan, same, &files, out),
        Cause::NearGlob { at, path } => {
            let message = format!("this glob matches no file, and no other delivers {files}");
            let finding = out.add(&UNMATCHED_UPDATER_GLOB, at.key_span(), message).about(words_for(file.role));
            if matches!(file.role, Role::Config | Role::Plugins) {
                let written = at.key_span().text().trim_matches(['"', '\'']).to_owned();
                finding.help(format!("did you mean `{path}`?")).replace(&written, path);
            } else {
                finding.help(format!("it should match paths such as `{path}`"));
            }
        }
        Cause::OtherRoot { at, root } => {
            let message = "this glob matches no file, because globs are taken to start at the project's folder";
            out.add(&UNMATCHED_UPDATER_GLOB, at.key_span(), message)
                .help(format!("set `root: {root}` in `plimsoll.yaml`"));
        }
        Cause::Gzipped { at } => {
            let why = if file.is_gzipped() { "is gzipped twice" } else { "is gzipped" };
            let setting =
                Some(at.get("gzip")).filter(Place::exists).unwrap_or_else(|| cx.plugins_at("config_updater.gzip"));
            out.add(&GZIP_NOT_UNPACKED, setting, format!("Prow cannot load a {} that {why}", words_for(file.role)))
                .label(at.key_span(), format!("this glob delivers {files}"))
                .help("set `gzip: false` for that glob");
        }
        Cause::OtherRepository { at } => {
            let list = Some(at.get("allowed_repos")).filter(Place::exists).unwrap_or_else(|| at.get("denied_repos"));
            let help = "correct the list; or set `repository` in `plimsoll.yaml`, if this repository is not recognised";
            lost(list.key_span(), "this repository may not update this map".to_owned(), help);
        }
        Cause::OtherNamespace { at, namespace } => {
            let why = format!("this map is not in `{namespace}`, the namespace of the config's map");
            lost(at.key_span(), why, "send both to the namespace in which Prow runs");
        }
        Cause::SkippedKey { at, key } => {
            let ending = match file.role {
                Role::SupplementalConfig => &cx.inputs.supplemental_config.suffix,
                Role::SupplementalPlugins => &cx.inputs.supplemental_plugins.suffix,
                _ => ".yaml",
            };
            lost(
                at.get("key").span(),
                format!("the key `{key}` does not end in `{ending}`"),
                "remove `key`, or correct it",
            );
        }
        Cause::RepeatedKey { at, key } => {
            let why = format!("another map of job files has the key `{key}` too");
            lost(at.key_span(), why, "give each file a key of its own, as `use_full_path_as_key: true` does");
        }
        Cause::Ignored { at, by } => {
            let why = format!("this glob puts `{by}` into the map, where it applies to all keys");
            lost(at.key_span(), why, "narrow the glob to `*.yaml`");
        }
    }
}

fn no_glob(cx: &Context<'_>, plan: &Plan, same: &[&Missing], files: &str, out: &mut Findings) {
    let role = same[0].file.role;
    let Some(map) = plan.maps.iter().find(|map| map.roles.contains(&role)) else {
        let at = cx.plugins_at("config_updater.maps").key_span();
        out.add(&UNDELIVERED_INPUT, at, format!("no glob of the config updater delivers {files}"))
            .about(words_for(role))
            .help(format!(
                "add an entry; or set `{}: off` if Prow gets such files some other way",
                UNDELIVERED_INPUT.name
            ));
        return;
    };
    let rule = if role == Role::Jobs { &UNDELIVERED_JOB_FILE } else { &UNDELIVERED_INPUT };
    for Missing { file, .. } in same {
        out.add(
            rule,
            start_of(cx, &file.name),
            "no glob of the config updater matches this file, so it never reaches Prow",
        )
        .label(map.at.key_span(), format!("another {} matches this", words_for(role)))
        .help("rename or move the file, or widen the glob");
    }
}

fn report_stray(cx: &Context<'_>, plan: &Plan, Stray { file, map, at }: &Stray, out: &mut Findings) {
    let is_in_job_folder = cx.inputs.jobs.as_ref().is_some_and(|folder| is_within(&file.path, folder));
    let is_hidden = file.role == Role::Jobs && is_in_job_folder && !cx.unloaded_files.contains(&file.path);
    let although = if is_hidden { ", although `.prowignore` hides it here" } else { "" };
    let message = format!("Prow loads this file from the map `{map}` as a {}{although}", words_for(file.role));
    let start = file.root.entries().next().map_or_else(|| Span::of_file(&file.name), |(_, first)| first.key_span());
    let finding = out.add(&EXTRA_FILE_DELIVERED, start, message).help("move or rename the file, or narrow the glob");
    if plan.has_updater {
        finding.label(at.key_span(), "the glob that delivers it");
    }
}
