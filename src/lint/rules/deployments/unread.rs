//! Files of the project that a program needs, and never reads.

use std::collections::BTreeSet;
use std::path::Path;

use super::is_ancient;
use crate::analysis::deployment::{Filesystem, Input, View, updater_maps};
use crate::base::finding::Severity;
use crate::base::words::some_of;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::load::Role;
use crate::project::model::{Component, JobKind};

pub static FAMILY: Family = Family { rules: &[&UNREAD_FILES], checks: &[Check::Project(check)] };

static UNREAD_FILES: Rule = Rule {
    name: "unread-files",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "One of Prow's programs runs without jobs or settings of the project that it acts on. Either it lacks \
        the flag for them, or they are delivered to a map or key that is not mounted at that flag's path, as when \
        one of the `partitioned_names` is left out. Tide then merges without the missing tests.",
};

fn check(cx: &Context<'_>, out: &mut Findings) {
    let deployment = cx.analysis.deployment();
    let programs: BTreeSet<&str> = deployment.own.iter().map(|it| it.program.name).collect();
    for program in programs.into_iter().filter(|_| cx.infrastructure.manifests.workloads.whole) {
        // Several containers of one program may share the work.
        let components: Vec<_> = deployment.running(program).collect();
        for input in Input::ALL {
            if let Some(level) = need(cx, program, input).filter(|_| !components.iter().any(|it| is_ancient(it))) {
                without_flag(cx, &components, input, level, out);
                out_of_view(cx, &components, input, level, out);
            }
        }
    }
}

/// How much it matters if the program does not read the project's files of this kind.
fn need(cx: &Context<'_>, program: &str, input: Input) -> Option<Severity> {
    let has_jobs = |kinds: &[JobKind]| {
        let central: BTreeSet<&str> = names(cx, Input::Config);
        cx.all_jobs().any(|job| kinds.contains(&job.kind) && !job.in_repo && !central.contains(job.file()))
    };
    let has_section = |name: &str| cx.files_of(Role::SupplementalConfig).any(|file| file.root.get(name).has_value());
    let follows_protection = || cx.config_at("tide.context_options.from-branch-protection").text() == Some("true");
    let is_needed = match (input, program) {
        (Input::Config | Input::Plugins, _) | (Input::PluginSupplements, "hook") => true,
        (Input::Jobs, "hook" | "gerrit") => has_jobs(&[JobKind::Presubmit, JobKind::Postsubmit]),
        (Input::Jobs, "tide" | "branchprotector" | "status-reconciler") => has_jobs(&[JobKind::Presubmit]),
        (Input::Jobs, "horologium") => has_jobs(&[JobKind::Periodic]),
        (Input::Jobs, "gangway" | "sub") => true,
        (Input::ConfigSupplements, "tide") => {
            has_section("tide") || (follows_protection() && has_section("branch-protection"))
        }
        (Input::ConfigSupplements, "branchprotector") => has_section("branch-protection"),
        (Input::ConfigSupplements, "crier") => has_section("slack_reporter_configs"),
        // These do their main work without the jobs.
        (Input::Jobs, "deck") => return Some(Severity::Note),
        (Input::Jobs, "sinker") => return has_jobs(&[JobKind::Periodic]).then_some(Severity::Note),
        _ => false,
    };
    is_needed.then_some(Severity::Warning)
}

/// The project's files of one kind.
pub(super) fn names<'a>(cx: &'a Context<'_>, input: Input) -> BTreeSet<&'a str> {
    cx.files_of(input.role()).map(|file| file.name.as_str()).collect()
}

fn noun(input: Input) -> &'static str {
    match input {
        Input::Config => "config file",
        Input::Jobs => "job file",
        Input::Plugins => "plugin file",
        Input::ConfigSupplements => "config supplement",
        Input::PluginSupplements => "plugin supplement",
    }
}

fn without_flag(cx: &Context<'_>, components: &[&Component<'_>], input: Input, level: Severity, out: &mut Findings) {
    let Some(flag) = input.flag(components[0].program).filter(|_| !input.is_one_file()) else { return };
    let files = names(cx, input);
    let is_without = |it: &&Component<'_>| {
        let is_empty = it.shows_all_flags() && it.flag(flag).is_some() && input.paths(it).is_empty();
        (it.lacks(flag) || is_empty) && !it.mounts().is_empty()
    };
    if files.is_empty() || !components.iter().all(is_without) {
        return;
    }
    for component in components {
        let message = format!("{} has no `--{flag}`, so it reads no {}", component.program.name, noun(input));
        out.add(&UNREAD_FILES, &component.arguments_at, message)
            .severity(level)
            .about(flag)
            .help(format!("mount {}, and pass the folder", some_of(&Vec::from_iter(&files))));
    }
}

/// The views of a program's paths, if each is known in full. A path with nothing at it has a finding of its own.
fn views<'a>(cx: &Context<'a>, component: &Component<'_>, input: Input) -> Option<Vec<View<'a>>> {
    let filesystem = Filesystem::of(cx.analysis, component).filter(|_| component.shows_all_flags())?;
    let suffix = input.suffix(component);
    let suffix = suffix.as_ref().map_or(Some(""), |flag| flag.literal())?;
    let view = |path: &Path| {
        let mut view = filesystem.view(path);
        let is_known = !view.is_open && view.without_volume.is_none() && view.may_provide(path, input);
        view.files.retain(|file| file.path.to_string_lossy().ends_with(suffix));
        is_known.then_some(view)
    };
    input.paths(component).iter().map(|flag| view(flag.path.as_ref()?)).collect()
}

fn out_of_view(cx: &Context<'_>, components: &[&Component<'_>], input: Input, level: Severity, out: &mut Findings) {
    let Some(all) = components.iter().map(|it| views(cx, it, input)).collect::<Option<Vec<_>>>() else { return };
    let all: Vec<View<'_>> = all.into_iter().flatten().collect();
    let seen: BTreeSet<&str> = all.iter().flat_map(|view| &view.files).filter_map(|file| file.source).collect();
    let mounted: Vec<_> = all.iter().flat_map(|view| &view.maps).flat_map(|map| &map.delivered).collect();
    let Some(flag) = components.iter().find_map(|it| input.paths(it).pop()) else { return };
    let (program, wanted) = (components[0].program.name, names(cx, input));

    let mut reported = BTreeSet::new();
    for map in updater_maps(cx.analysis) {
        let files = map.entries.values().map(|entry| entry.file.as_str());
        let missed: Vec<&str> = files.filter(|file| wanted.contains(file) && !seen.contains(file)).collect();
        let is_mounted = mounted.iter().any(|it| it.name == map.name);
        let is_spare_partition =
            map.entries.is_empty() && !is_mounted && mounted.iter().any(|it| it.at.is_same_node(&map.at));
        let message = match missed.is_empty() {
            false => format!("{program} does not read {}, from the map `{}`", some_of(&missed), map.name),
            true if is_spare_partition && input == Input::Jobs => {
                format!("{program} does not mount the partition `{}`, to which the next job file may go", map.name)
            }
            true => continue,
        };
        let help = match is_mounted {
            true => "the map is mounted, but this path, `items`, `subPath` or the flag for the suffix leaves them out",
            false => "mount the map at this path; a `projected` volume can hold several",
        };
        if reported.insert(&map.name) {
            out.add(&UNREAD_FILES, &flag.at, message)
                .severity(level)
                .about(&map.name)
                .label(map.at.key_span(), "delivered by this")
                .help(help);
        }
    }
}
