//! Labels that select no preset, and presets that no label selects.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::finding::Severity;
use crate::base::words::{closest, is_plain_typo};
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::Preset;
use crate::project::resolve::Job;

pub static FAMILY: Family = Family {
    rules: &[&UNMATCHED_PRESET_LABEL, &PRESET_IN_ANNOTATIONS, &UNUSED_PRESET],
    checks: &[Check::Project(check)],
};

static UNMATCHED_PRESET_LABEL: Rule = Rule {
    name: "unmatched-preset-label",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A label looks as if it selects a preset, but selects none. Prow compares keys and values exactly and \
        gives no warning, so the pod starts without the preset's variables and volumes. The value `false` is treated \
        as switching a preset off on purpose.",
};

static PRESET_IN_ANNOTATIONS: Rule = Rule {
    name: "preset-in-annotations",
    level: Severity::Warning,
    prow: Prow::Passes,
    explanation: "A preset's label is under `annotations`. Only `labels` select presets, so the pod starts without it.",
};

static UNUSED_PRESET: Rule = Rule {
    name: "unused-preset",
    level: Severity::Note,
    prow: Prow::Passes,
    explanation: "No job has a preset's labels. Remove it, unless ProwJobs or jobs from elsewhere need it. Not \
        reported while in-repo config is enabled, since any repository could use it.",
};

/// The presets that ask for each label's key.
type ByKey<'a> = FxHashMap<&'a str, Vec<&'a Preset>>;

fn check(cx: &Context<'_>, out: &mut Findings) {
    // A preset that a job tried to select is not reported as unused as well.
    let mut meant = FxHashSet::default();
    let mut by_repo: BTreeMap<Option<&str>, Vec<&Job>> = BTreeMap::new();
    for job in cx.jobs.iter().filter(|job| job.spec.is_some()) {
        by_repo.entry(job.in_repo.then_some(&job.repo)).or_default().push(job);
    }
    by_repo.iter().for_each(|(repo, jobs)| check_labels(cx, *repo, jobs, &mut meant, out));
    unused(cx, &meant, out);
}

/// For the in-repo jobs of one repository, or for the central ones.
fn check_labels<'a>(
    cx: &'a Context<'_>,
    repo: Option<&str>,
    jobs: &[&'a Job],
    meant: &mut FxHashSet<&'a str>,
    out: &mut Findings,
) {
    let mut by_key = ByKey::default();
    for preset in cx.presets_of(repo) {
        preset.labels.keys().for_each(|key| by_key.entry(key).or_default().push(preset));
    }
    let mut near_keys = FxHashMap::default();
    let mut undefined: FxHashMap<&str, Vec<&Job>> = FxHashMap::default();
    for &job in jobs {
        out.now_checking(job);
        meant.extend(in_annotations(job, &by_key, out));
        if !cx.knows_presets() || (job.in_repo && (!cx.has_job_path() || !cx.knows_config_for(job))) {
            continue;
        }
        for (key, value) in job.idle_labels().filter(|(_, value)| *value != "false") {
            if let Some((key, presets)) = by_key.get_key_value(key) {
                meant.extend(wrong_value(job, key, value, presets, out).then_some(*key));
                continue;
            }
            let near = *near_keys.entry(key).or_insert_with(|| closest(key, by_key.keys().copied()));
            let is_for_presets = key.starts_with("preset-");
            match near {
                Some(near) if is_for_presets || selected_by(&by_key, near, value).is_some() => {
                    let at = job.at.get("labels").entry(key).key_span();
                    out.add(&UNMATCHED_PRESET_LABEL, at, no_preset(key)).suggest(key, by_key.keys().copied());
                    meant.insert(near);
                }
                None if is_for_presets => undefined.entry(key).or_default().push(job),
                _ => {}
            }
        }
    }
    undefined.iter().for_each(|(key, jobs)| missing_preset(key, jobs, out));
}

fn no_preset(key: &str) -> String {
    format!("no preset has the label `{key}`")
}

fn missing_preset(key: &str, jobs: &[&Job], out: &mut Findings) {
    let places = jobs.iter().map(|job| (*job, job.at.get("labels").entry(key).key_span()));
    out.add_each(&UNMATCHED_PRESET_LABEL, key, places, no_preset(key)).help("define the preset, or remove the label");
}

fn selected_by<'a>(by_key: &ByKey<'a>, key: &str, value: &str) -> Option<&'a Preset> {
    by_key.get(key)?.iter().copied().find(|preset| preset.labels.has(key, value))
}

/// Returns the keys that it reported.
fn in_annotations<'a>(job: &'a Job, by_key: &ByKey<'_>, out: &mut Findings) -> Vec<&'a str> {
    let mut reported = Vec::new();
    for (key, value) in &job.annotations {
        let Some(preset) = selected_by(by_key, key, value).filter(|_| !job.labels.contains_key(key)) else { continue };
        let at = job.at.get("annotations").entry(key);
        out.add(&PRESET_IN_ANNOTATIONS, at.key_span(), format!("`{key}` selects no preset as an annotation"))
            .label(preset.at.get("labels").entry(key).key_span(), "the preset")
            .help("move it under `labels`")
            .fix(at.moved_under(&job.at, "labels"));
        reported.push(key.as_str());
    }
    reported
}

/// For a label whose key `presets` ask for. Returns whether it reported.
fn wrong_value(job: &Job, key: &str, value: &str, presets: &[&Preset], out: &mut Findings) -> bool {
    let at = job.at.get("labels").entry(key);
    let is_for_presets = key.starts_with("preset-");
    if let Some(preset) = presets.iter().find(|preset| preset.labels.has(key, value)) {
        let lacking = preset.labels.iter().find(|(key, value)| !job.labels.has(key, value));
        // A job that has the other key with another value either means it, or hears of it there.
        let lacking = lacking.filter(|(other, _)| is_for_presets && !job.labels.contains_key(other));
        let Some((other, wanted)) = lacking else { return false };
        out.add(
            &UNMATCHED_PRESET_LABEL,
            at.key_span(),
            format!("`{key}` selects no preset without the label `{other}`"),
        )
        .label(preset.at.get("labels").entry(other).key_span(), "the preset needs this too")
        .help(format!("add `{other}: \"{wanted}\"`"));
        return true;
    }
    let values = || presets.iter().filter_map(|preset| preset.labels.get(key)).map(String::as_str);
    // A label such as `team` has uses of its own, and only some of its values may bring a preset.
    if !is_for_presets && !values().any(|known| known.eq_ignore_ascii_case(value)) {
        return false;
    }
    let choices: Vec<String> = values().map(|known| format!("`\"{known}\"`")).collect();
    let finding = out.add(&UNMATCHED_PRESET_LABEL, &at, format!("no preset has the value `{value}` for `{key}`"));
    finding.help(format!("write {}", choices.join(" or ")));
    let is_meant = |known: &&str| is_plain_typo(value, known) || (*known == "true" && ["yes", "on"].contains(&value));
    match Vec::from_iter(values().filter(is_meant)) {
        meant if meant.is_empty() => finding.offer(values().filter_map(|known| at.rewritten(known))),
        meant => finding.fix(at.rewritten_as_one_of(&meant)),
    };
    if let [preset] = presets {
        finding.label(preset.at.get("labels").entry(key), "the preset's value");
    }
    true
}

fn unused(cx: &Context<'_>, meant: &FxHashSet<&str>, out: &mut Findings) {
    if !cx.knows_every_job() {
        return;
    }
    for (index, preset) in cx.presets.iter().enumerate() {
        let Some(key) = preset.labels.keys().next() else { continue };
        let graph = cx.graph();
        let is_used = graph.dependents(graph.preset_node(index)).next().is_some();
        if !is_used && !preset.labels.keys().any(|key| meant.contains(key.as_str())) {
            let at = preset.at.get("labels").entry(key).key_span();
            out.add(&UNUSED_PRESET, at, format!("no job uses the preset `{}`", preset.name())).help("remove it");
        }
    }
}
