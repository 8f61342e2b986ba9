//! What Prow needs of a job's decoration config, after plank's defaults.

use std::collections::BTreeMap;

use crate::base::finding::Severity;
use crate::base::words::quoted;
use crate::lint::rules::components::general::report_both_forms;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{DecorationConfig, GcsConfiguration};
use crate::project::resolve::Job;
use crate::syntax::go::{media_type, url};
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INCOMPLETE_DECORATION, &INVALID_DECORATION, &EMPTY_DEFAULTS_ENTRY],
    checks: &[Check::Job(check), Check::Project(uncovered), Check::Project(defaults)],
};

static INCOMPLETE_DECORATION: Rule = Rule {
    name: "incomplete-decoration",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A decorated job is missing a utility image, a storage configuration or a path strategy, even with \
        plank's defaults. A periodic gets the defaults of its first extra ref's repository, and a job without \
        `decorate: true` gets none.",
};

static INVALID_DECORATION: Rule = Rule {
    name: "invalid-decoration",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A decoration setting has a value that Prow refuses: a bucket that is not a URL, an unknown path \
        strategy, a bad media type, or both an OAuth token and SSH keys.",
};

static EMPTY_DEFAULTS_ENTRY: Rule = Rule {
    name: "empty-defaults-entry",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A list of decoration or ProwJob defaults has an empty item, which crashes Prow's config loader.",
};

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some(decoration) = judged(cx, job) else { return };
    let missing = missing_settings(decoration);
    if let Some((first, _)) = missing.first() {
        report_missing(job, first, &missing, out);
    }
    if let Some(storage) = &decoration.gcs_configuration {
        check_storage(job, storage, out);
    }
    if decoration.oauth_token_secret.is_some() && !decoration.ssh_key_secrets.is_empty() {
        let (token, keys) = (at(job, "oauth_token_secret"), at(job, "ssh_key_secrets"));
        let keys_are_own = job.at.path("decoration_config.ssh_key_secrets").exists();
        let (blamed, other) = if keys_are_own { (keys, token) } else { (token, keys) };
        out.add(&INVALID_DECORATION, blamed, "a job cannot clone with both an OAuth token and SSH keys")
            .label(other, "the other credential")
            .help("keep one of them");
    }
}

fn judged<'a>(cx: &Context<'_>, job: &'a Job) -> Option<&'a DecorationConfig> {
    job.decoration.as_deref().filter(|_| !job.containers().is_empty() && cx.knows_config_for(job))
}

fn at(job: &Job, path: &str) -> Place {
    job.decoration_at(path).unwrap_or_else(|| job.name_at())
}

/// Each as the section that lacks it, and its path.
fn missing_settings(decoration: &DecorationConfig) -> Vec<(&'static str, &'static str)> {
    let mut missing = Vec::new();
    match &decoration.utility_images {
        None => missing.push(("", "utility_images")),
        Some(images) => {
            let images = [
                ("utility_images.clonerefs", &images.clonerefs),
                ("utility_images.initupload", &images.initupload),
                ("utility_images.entrypoint", &images.entrypoint),
                ("utility_images.sidecar", &images.sidecar),
            ];
            missing
                .extend(images.iter().filter(|(_, image)| image.is_empty()).map(|(path, _)| ("utility_images", *path)));
        }
    }
    match &decoration.gcs_configuration {
        None => missing.push(("", "gcs_configuration")),
        Some(storage) if storage.path_strategy.is_empty() => {
            missing.push(("gcs_configuration", "gcs_configuration.path_strategy"))
        }
        Some(_) => {}
    }
    missing
}

fn report_missing(job: &Job, section: &str, missing: &[(&str, &str)], out: &mut Findings) {
    let list = quoted(missing.iter().map(|(_, path)| path));
    if !job.decorate {
        let message = format!("without `decorate: true` this gets no defaults, so it is missing {list}");
        out.add(&INCOMPLETE_DECORATION, job.at.get("decoration_config"), message).help("set `decorate: true`");
        return;
    }
    // The widest entry that has the section is the place where one edit fixes every job.
    let layers = job.decoration_layers();
    let with_section = layers.iter().map(|layer| layer.get(section)).find(Place::exists);
    if let Some(defaults) = with_section.or_else(|| layers.first().cloned()) {
        out.add(&INCOMPLETE_DECORATION, defaults, format!("these decoration defaults are missing {list}"))
            .lacks(missing.iter().filter_map(|(_, path)| path.rsplit('.').next()))
            .label(job.name_at(), "a job that needs it")
            .help("add it here, or in the job's `decoration_config`");
    }
}

/// An entry that is missing from the defaults is one mistake, however many jobs it would cover.
fn uncovered(cx: &Context<'_>, out: &mut Findings) {
    let mut lacking: BTreeMap<_, Vec<&Job>> = BTreeMap::new();
    for job in cx.jobs.iter().filter(|job| job.decorate && job.decoration_layers().is_empty()) {
        lacking.entry(judged(cx, job).map(missing_settings).unwrap_or_default()).or_default().push(job);
    }
    for (missing, jobs) in lacking.iter().filter(|(missing, _)| !missing.is_empty()) {
        let Some(first) = jobs.iter().min_by_key(|job| job.field_at("decorate").span()) else { continue };
        let list = quoted(missing.iter().map(|(_, path)| path));
        let message = format!("no decoration defaults cover this job, so it is missing {list}");
        let places = jobs.iter().map(|job| (*job, job.field_at("decorate")));
        out.add_each(&INCOMPLETE_DECORATION, &list, places, message).help(format!(
            "add an entry to `plank.default_decoration_config_entries` that covers repo `{}` and cluster `{}`",
            Some(first.home_repo()).filter(|repo| !repo.is_empty()).unwrap_or("*".into()),
            first.cluster,
        ));
    }
}

fn check_storage(job: &Job, storage: &GcsConfiguration, out: &mut Findings) {
    let bucket = &storage.bucket;
    let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/".contains(&byte));
    if !is_plain(bucket.strip_prefix("gs://").unwrap_or(bucket))
        && let Err(problem) =
            url::parse(&if bucket.contains("://") { bucket.clone() } else { format!("gs://{bucket}") })
    {
        out.add(
            &INVALID_DECORATION,
            at(job, "gcs_configuration.bucket"),
            format!("`{bucket}` is not a valid bucket: {problem}"),
        )
        .help("write it as `gs://NAME` or `s3://NAME`");
    }
    for (extension, text) in &storage.media_types {
        if let Err(problem) = media_type::validate(text) {
            let own = job.at.get("decoration_config");
            let layers = job.decoration_layers().iter().chain([&own]);
            let written =
                layers.map(|layer| layer.path("gcs_configuration.mediaTypes").entry(extension)).find(Place::exists);
            out.add(
                &INVALID_DECORATION,
                written.unwrap_or_else(|| job.name_at()),
                format!("`{text}` is not a valid media type: {problem}"),
            )
            .help("write it like `text/plain` or `text/plain; charset=utf-8`");
        }
    }
    let strategy_at = || at(job, "gcs_configuration.path_strategy");
    match storage.path_strategy.as_str() {
        "" | "explicit" => {}
        strategy @ ("legacy" | "single") => {
            if storage.default_org.is_empty() || storage.default_repo.is_empty() {
                out.add(
                    &INVALID_DECORATION,
                    strategy_at(),
                    format!("the path strategy `{strategy}` needs `default_org` and `default_repo`"),
                )
                .help("set both next to it, or use `explicit`");
            }
        }
        unknown => {
            out.add(&INVALID_DECORATION, strategy_at(), format!("there is no path strategy `{unknown}`"))
                .help("use `explicit`, `legacy` or `single`");
        }
    }
}

fn defaults(cx: &Context<'_>, out: &mut Findings) {
    let plank = &cx.config.plank;
    let entries_at = || cx.config_at("plank.default_decoration_config_entries");
    if !plank.default_decoration_configs.is_empty() && !plank.default_decoration_config_entries.is_empty() {
        report_both_forms(
            &cx.config_at("plank"),
            "default_decoration_configs",
            "default_decoration_config_entries",
            out,
        );
    }
    let mut empty_item = |at: Place| {
        out.add(&EMPTY_DEFAULTS_ENTRY, at, "Prow crashes on this empty entry").help("remove it");
    };
    for (index, _) in plank.default_decoration_config_entries.iter().enumerate().filter(|(_, entry)| entry.is_none()) {
        empty_item(entries_at().item(index));
    }
    // These are looked at only on behalf of a job or a Tide query.
    let queries_name_a_repo =
        cx.config.tide.queries.iter().any(|query| !query.orgs.is_empty() || !query.repos.is_empty());
    if !cx.jobs.is_empty() || queries_name_a_repo {
        for (index, _) in cx.config.prowjob_default_entries.iter().enumerate().filter(|(_, entry)| entry.is_none()) {
            empty_item(cx.config_at("prowjob_default_entries").item(index));
        }
    }
}
