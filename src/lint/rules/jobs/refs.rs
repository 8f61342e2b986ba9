//! The repositories that a job clones.

use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::syntax::go::url;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&DUPLICATE_REF, &INVALID_CLONE_URI, &IGNORED_CLONE_OPTION],
    checks: &[Check::Job(duplicate_refs), Check::Job(clone_uris), Check::JobAsWritten(periodic_clone_options)],
};

static DUPLICATE_REF: Rule = Rule {
    name: "duplicate-ref",
    level: Severity::Warning,
    prow: Prow::Warns("duplicate-job-refs"),
    explanation: "A presubmit clones one repository twice: it is in `extra_refs` twice, or it is the job's own. \
        Unless their `path_alias` differs, the second clone lands on the first.",
};

static INVALID_CLONE_URI: Rule = Rule {
    name: "invalid-clone-uri",
    level: Severity::Error,
    prow: Prow::Refuses,
    explanation: "A `clone_uri` is not a URL, or is not HTTP although the job clones with an OAuth token. Prow checks \
        those in `extra_refs` only when the job has its own `clone_uri`, and then treats a missing one as not HTTP.",
};

static IGNORED_CLONE_OPTION: Rule = Rule {
    name: "ignored-clone-option",
    level: Severity::Warning,
    prow: Prow::Warns("periodic-default-clone-config"),
    explanation: "A periodic sets `clone_depth`, `clone_uri` or `path_alias`. These apply to a job's own repository, \
        which a periodic does not have. Set them on the entry of `extra_refs`.",
};

fn duplicate_refs(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.kind != JobKind::Presubmit || job.extra_refs.is_empty() {
        return;
    }
    let names: Vec<String> = job.extra_refs.iter().map(|refs| format!("{}/{}", refs.org, refs.repo)).collect();
    let repo_at = |index: usize| job.at.get("extra_refs").item(index).get("repo");
    for (index, name) in names.iter().enumerate() {
        if *name == job.repo {
            out.add(
                &DUPLICATE_REF,
                repo_at(index),
                format!("`{name}` is this presubmit's own repository, and is cloned anyway"),
            )
            .help("remove the extra ref");
        } else if let Some(first) = names[..index].iter().position(|earlier| earlier == name) {
            out.add(&DUPLICATE_REF, repo_at(index), format!("`{name}` is cloned twice"))
                .label(repo_at(first), "first here")
                .help("remove one of the two");
        }
    }
}

fn clone_uris(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.clone_uri.is_empty() || job.containers().is_empty() {
        return;
    }
    clone_uri(job, &job.clone_uri, job.at.get("clone_uri"), out);
    for (index, refs) in job.extra_refs.iter().enumerate() {
        clone_uri(job, &refs.clone_uri, job.at.get("extra_refs").item(index).get("clone_uri"), out);
    }
}

fn clone_uri(job: &Job, uri: &str, at: Place, out: &mut Findings) {
    let without_user = uri.split_once('@').map_or(uri, |(_, rest)| rest);
    let uses_token = job.decoration.as_ref().is_some_and(|decoration| decoration.oauth_token_secret.is_some());
    match url::parse(without_user) {
        Err(problem) => {
            out.add(&INVALID_CLONE_URI, at, format!("Prow cannot parse this `clone_uri`: {problem}"))
                .help("write it as `https://HOST/PATH` or `git@HOSTNAME:PATH`");
        }
        Ok(parsed) if uses_token && parsed.scheme != "http" && parsed.scheme != "https" => {
            let finding = out.add(
                &INVALID_CLONE_URI,
                at,
                "cloning with an OAuth token needs an HTTP `clone_uri`, with no user in it",
            );
            finding.help("write it as `https://HOST/PATH`");
            if let Some(token) = job.decoration_at("oauth_token_secret") {
                finding.label(token, "the token");
            }
        }
        Ok(_) => {}
    }
}

fn periodic_clone_options(_: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.kind != JobKind::Periodic {
        return;
    }
    let options = [
        ("clone_depth", job.clone_depth != 0),
        ("clone_uri", !job.clone_uri.is_empty()),
        ("path_alias", !job.path_alias.is_empty()),
    ];
    for (field, _) in options.into_iter().filter(|(_, is_set)| *is_set) {
        out.add(&IGNORED_CLONE_OPTION, job.at.get(field).key_span(), format!("`{field}` has no effect on a periodic"))
            .help("move it to the entry of `extra_refs` that it is meant for");
    }
}
