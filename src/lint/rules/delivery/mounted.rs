//! Differences between what was checked and what Prow loads from the mounted maps.

use super::known_plan;
use crate::analysis::delivery::{Cause, Missing, Plan, Sender, Stray};
use crate::base::finding::Severity;
use crate::base::paths::is_within;
use crate::base::source::Span;
use crate::base::words::quoted;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::{InputFile, Role};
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
    explanation: "A job file matches no glob of the config updater, or is not listed by a \
        `configMapGenerator`, though others are. It is checked, but never \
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
    plan.mounted.missing.iter().for_each(|missing| report_missing(cx, plan, missing, out));
    plan.mounted.strays.iter().for_each(|stray| report_stray(cx, stray, out));
}

fn start(file: &InputFile) -> Span {
    file.root.entries().next().map_or_else(|| Span::of_file(&file.name), |(_, first)| first.key_span())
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

/// A finding for each file. Those at one place are joined after silencing.
fn report_missing(cx: &Context<'_>, plan: &Plan, Missing { file, cause }: &Missing, out: &mut Findings) {
    let (name, kind) = (&file.name, words_for(file.role));
    let lost = |why: &str| format!("{why}, so Prow does not get `{name}`");
    let of_file = if file.role == Role::Jobs { &UNDELIVERED_JOB_FILE } else { &UNDELIVERED_INPUT };
    let (rule, at, message, help): (_, Span, String, String) = match cause {
        Cause::NoGlob => {
            match plan.maps.iter().find(|map| map.sender == Sender::Updater && map.roles.contains(&file.role)) {
                Some(map) => {
                    out.add(
                        of_file,
                        start(file),
                        "no glob of the config updater matches this file, so it never reaches Prow",
                    )
                    .label(map.at.key_span(), format!("another {kind} matches this"))
                    .help("rename or move the file, or widen the glob");
                    return;
                }
                None => (
                    &UNDELIVERED_INPUT,
                    cx.plugins_at("config_updater.maps").key_span(),
                    format!("no glob of the config updater delivers `{name}`"),
                    format!(
                        "add an entry; or set `{}: off` if Prow gets such files some other way",
                        UNDELIVERED_INPUT.name
                    ),
                ),
            }
        }
        Cause::NotListed { at } => {
            out.add(of_file, start(file), "no `configMapGenerator` lists this file, so it never reaches Prow")
                .label(at.get("files").key_span(), format!("another {kind} is listed here"))
                .help("add it to `files`, or remove it");
            return;
        }
        Cause::NearGlob { at, path } => (
            &UNMATCHED_UPDATER_GLOB,
            at.key_span(),
            format!("this glob matches no file, and no other delivers `{name}`"),
            format!("it should match `{path}`"),
        ),
        Cause::OtherRoot { at, root } => (
            &UNMATCHED_UPDATER_GLOB,
            at.key_span(),
            format!("this glob misses `{name}`, because globs are taken to start at the project's folder"),
            format!("set `root: {root}` in `plimsoll.yaml`"),
        ),
        Cause::Gzipped { at } => (
            &GZIP_NOT_UNPACKED,
            Some(at.get("gzip")).filter(Place::exists).unwrap_or_else(|| cx.plugins_at("config_updater.gzip")).span(),
            format!(
                "this gzips `{name}`{}, and Prow cannot load it like that",
                if file.is_gzipped() { " a second time" } else { "" }
            ),
            format!("set `gzip: false` for the glob {}", quoted([at.key_span().text()])),
        ),
        Cause::OtherRepository { at } => (
            &UNDELIVERED_INPUT,
            Some(at.get("allowed_repos")).filter(Place::exists).unwrap_or_else(|| at.get("denied_repos")).key_span(),
            lost("this repository may not update this map"),
            "correct the list; or set `repository` in `plimsoll.yaml`, if this repository is not recognised".to_owned(),
        ),
        Cause::OtherNamespace { at, namespace } => (
            &UNDELIVERED_INPUT,
            at.key_span(),
            lost(&format!("this map is not in `{namespace}`, where the config's map is")),
            "send both to the cluster and namespace in which Prow runs".to_owned(),
        ),
        Cause::SkippedKey { at, key } => {
            let ending = match file.role {
                Role::SupplementalConfig => &cx.inputs.supplemental_config.suffix,
                Role::SupplementalPlugins => &cx.inputs.supplemental_plugins.suffix,
                _ => ".yaml",
            };
            let help = format!("give it a key that ends in `{ending}`");
            (&UNDELIVERED_INPUT, at.get("key").span(), lost(&format!("files named like `{key}` are skipped")), help)
        }
        Cause::RepeatedKey { at, key } => (
            &UNDELIVERED_INPUT,
            at.key_span(),
            lost(&format!("another map of job files has the key `{key}` too")),
            "give each file a key of its own".to_owned(),
        ),
        Cause::Ignored { at, by } => (
            &UNDELIVERED_INPUT,
            at.key_span(),
            lost(&format!("this puts `{by}` into the map, where it applies to all keys")),
            "leave it out, as a glob that ends in `*.yaml` does".to_owned(),
        ),
    };
    let group = format!("{kind} {at:?}");
    let finding =
        out.add(rule, at, message).help(help).about(name).group(group).label(start(file), format!("the {kind}"));
    if let (Cause::NearGlob { at, path }, Role::Config | Role::Plugins) = (cause, file.role) {
        finding.help(format!("did you mean `{path}`?")).replace_if(
            false,
            at.key_span().text().trim_matches(['"', '\'']),
            path,
        );
    }
}

fn report_stray(cx: &Context<'_>, Stray { file, map, sender, at }: &Stray, out: &mut Findings) {
    let (kind, is_named) = (words_for(file.role), cx.files_of(file.role).any(|other| !other.is_only_in_map));
    if !is_named {
        let key = if file.role == Role::Jobs { "jobs" } else { "supplemental" };
        let message = format!("this delivers the {kind} `{}`, but the project names no such files", file.name);
        let help = format!("name their folder with `{key}` in `plimsoll.yaml`, or with a path flag");
        out.add(&EXTRA_FILE_DELIVERED, at.key_span(), message).help(help).about(&file.name).group(format!("{at:?}"));
        return;
    }
    let is_in_job_folder = cx.inputs.jobs.as_ref().is_some_and(|folder| is_within(&file.path, folder));
    let is_hidden = file.role == Role::Jobs && is_in_job_folder && !cx.unloaded_files.contains(&file.path);
    let although = if is_hidden { ", although `.prowignore` hides it here" } else { "" };
    let message = format!("Prow loads this file from the map `{map}` as a {kind}{although}");
    let finding =
        out.add(&EXTRA_FILE_DELIVERED, start(file), message).help("move or rename the file, or keep it out of the map");
    if *sender != Sender::Usual {
        finding.label(at.key_span(), "this delivers it");
    }
}
