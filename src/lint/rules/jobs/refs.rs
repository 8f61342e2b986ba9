//! The repositories that a job clones.

use crate::base::byte_set::ByteSet;
use crate::base::finding::Severity;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule};
use crate::project::model::{JobKind, Refs};
use crate::project::resolve::Job;
use crate::syntax::go::url;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family {
    rules: &[&INVALID_EXTRA_REF, &INVALID_CLONE_URI, &IGNORED_CLONE_OPTION],
    checks: &[Check::Job(extra_refs), Check::Job(clone_uris), Check::JobAsWritten(periodic_clone_options)],
};

static INVALID_EXTRA_REF: Rule = Rule {
    name: "invalid-extra-ref",
    level: Severity::Error,
    prow: Prow::Passes,
    explanation: "An entry of `extra_refs` cannot be cloned, so every run fails before its command starts. It has no \
        `base_ref`, or one that git does not accept as a branch name, or its `org` and `repo` do not name a \
        repository. `base_ref` has no default, is not a regex, and is needed even with `base_sha`.",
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
        which a periodic does not have. Set them on the entry of `extra_refs`. If an entry has the same value \
        already, this is a note.",
};

/// The level of a mistake that stops clonerefs. None if the job's pod does not run it.
pub(super) fn clone_failure_level(cx: &Context<'_>, job: &Job) -> Option<Severity> {
    // A config that is not known may decorate all jobs.
    let may_clone = || !cx.knows_config() && job.decoration.is_none() && !job.at.get("decorate").has_value();
    match job.runs_in_pod() {
        true if job.clones_code() => Some(Severity::Error),
        true if may_clone() => Some(Severity::Warning),
        _ => None,
    }
}

fn extra_refs(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    let Some(level) = job.extra_refs.first().and_then(|_| clone_failure_level(cx, job)) else { return };
    for (index, refs) in job.extra_refs.iter().enumerate() {
        let at = |field: &str| job.at.get("extra_refs").item(index).get(field);
        if let Some((field, problem)) = repository_problem(refs) {
            out.add(&INVALID_EXTRA_REF, at(field), format!("{problem}, so cloning fails"))
                .severity(level)
                .lacks([field])
                .help("write the owner in `org`, and only the repository's own name in `repo`");
        }
        let branch = refs.base_ref.as_str();
        if branch.is_empty() {
            out.add(&INVALID_EXTRA_REF, at("base_ref"), "this extra ref has no `base_ref`, so cloning fails")
                .severity(level)
                .lacks(["base_ref"])
                .help("add the branch to check out, such as `base_ref: main`");
        } else if !is_branch_name(branch) {
            let message = format!("git does not accept `{}` as a branch name, so cloning fails", branch.escape_debug());
            let finding = out.add(&INVALID_EXTRA_REF, at("base_ref"), message);
            finding.severity(level).help("name one branch or tag: `base_ref` is not a pattern");
            let plain = branch.trim().trim_start_matches('^').trim_end_matches('$').replace("\\.", ".");
            if is_branch_name(&plain) {
                finding.help(format!("write `{plain}`")).replace(branch, &plain);
            }
        }
    }
}

/// With the field to edit. Without a URL of its own, a ref is cloned from `https://github.com/ORG/REPO.git`.
fn repository_problem(refs: &Refs) -> Option<(&'static str, String)> {
    let steps = |name: &str| name.split('/').filter(|step| !step.is_empty()).count();
    if !refs.clone_uri.is_empty() || !refs.repo_link.is_empty() {
        return None;
    }
    match (steps(&refs.org), steps(&refs.repo)) {
        (in_org, in_repo) if in_org + in_repo == 2 => None,
        (0, _) => Some(("org", "this extra ref has no `org`".to_owned())),
        (_, 0) => Some(("repo", "this extra ref has no `repo`".to_owned())),
        (in_org, _) => Some((
            if in_org > 1 { "org" } else { "repo" },
            format!("`{}/{}` is not the name of a GitHub repository", refs.org, refs.repo),
        )),
    }
}

/// clonerefs makes a local branch of this name, also for a tag or a commit.
fn is_branch_name(name: &str) -> bool {
    static FORBIDDEN: ByteSet = ByteSet::of(b" ~^:?*[\\\x7f").with_range(0, 0x1f);
    let is_step = |step: &[u8]| !matches!(step, [] | [b'.', ..] | [.., b'.', b'l', b'o', b'c', b'k']);
    let bytes = name.as_bytes();
    !matches!(bytes, b"HEAD" | [b'-', ..] | [.., b'.'])
        && FORBIDDEN.find(bytes).is_none()
        && !bytes.windows(2).any(|pair| matches!(pair, b".." | b"@{"))
        && bytes.split(|byte| *byte == b'/').all(is_step)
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
    let any_ref = |has_it: &dyn Fn(&Refs) -> bool| job.extra_refs.iter().any(has_it);
    let options = [
        ("clone_depth", (job.clone_depth != 0).then(|| any_ref(&|refs| refs.clone_depth == job.clone_depth))),
        ("clone_uri", (!job.clone_uri.is_empty()).then(|| any_ref(&|refs| refs.clone_uri == job.clone_uri))),
        ("path_alias", (!job.path_alias.is_empty()).then(|| any_ref(&|refs| refs.path_alias == job.path_alias))),
    ];
    for (field, is_repeated) in options {
        let Some(is_repeated) = is_repeated else { continue };
        let message = format!("`{field}` has no effect on a periodic");
        let finding = out.add(&IGNORED_CLONE_OPTION, job.at.get(field).key_span(), message);
        match is_repeated {
            true => finding.severity(Severity::Note).help("remove it: an entry of `extra_refs` has it already"),
            false => finding.help("move it to the entry of `extra_refs` that it is meant for"),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::is_branch_name;

    #[test]
    fn branch_names_are_those_that_git_accepts() {
        for name in ["main", "release/1.7", "v1.2.3", "refs/pull/7/head", "a$", "a@b", "é"] {
            assert!(is_branch_name(name), "{name}");
        }
        for name in ["", "HEAD", "^main", "release-*", "a b", "a..b", "a/", "/a", "-a", "a.", "a/.b", "a.lock", "a:b"] {
            assert!(!is_branch_name(name), "{name}");
        }
    }
}
