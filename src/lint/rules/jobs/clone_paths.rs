//! Refs that are cloned to one path, and repositories that are cloned twice.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::refs::clone_failure_level;
use crate::base::finding::Severity;
use crate::base::paths::has_only_names;
use crate::lint::{Check, Context, Family, Findings, Prow, Rule, Scope};
use crate::project::model::JobKind;
use crate::project::resolve::Job;
use crate::project::resolve::repo::{is_gerrit, without_scheme};
use crate::syntax::go::glob::clean;
use crate::syntax::yaml::Place;

pub static FAMILY: Family = Family { rules: &[&DUPLICATE_REF], checks: &[Check::Job(check)] };

static DUPLICATE_REF: Rule = Rule {
    name: "duplicate-ref",
    level: Severity::Error,
    prow: Prow::Warns("duplicate-job-refs"),
    explanation: "A job clones two refs to the same path. If they are of one repository, clonerefs exits and every run \
        fails. If they are of two, both are cloned into that folder at once, which is a warning. Give one its own \
        `path_alias`. Cloning a repository twice to different paths works, but checkconfig warns when a central \
        presubmit does it, so there it is a note.",
};

const GITHUB: &str = "github.com";

/// One of the things that a job clones.
struct Checkout<'a> {
    /// Its index in `extra_refs`. None for the job's own repository.
    index: Option<usize>,
    repo: Cow<'a, str>,
    /// Below the folder of sources. None if the files do not tell.
    path: Option<Cow<'a, str>>,
}

impl Checkout<'_> {
    fn at(&self, job: &Job, field: &str) -> Place {
        self.index.map_or_else(|| job.field_at(field), |index| job.at.get("extra_refs").item(index).get(field))
    }
}

fn check(cx: &Context<'_>, job: &Job, out: &mut Findings) {
    if job.extra_refs.len() + usize::from(job.kind != JobKind::Periodic) < 2 {
        return;
    }
    let level = clone_failure_level(cx, job).filter(|_| cx.options.scope == Scope::Everything);
    let checkouts = checkouts(cx, job);
    let (mut by_path, mut by_repo) = (FxHashMap::default(), FxHashMap::default());
    for checkout in &checkouts {
        let occupant = checkout.path.as_ref().and_then(|path| by_path.insert(path, checkout));
        let first = *by_repo.entry(&checkout.repo).or_insert(checkout);
        if let Some((occupant, level)) = occupant.zip(level) {
            same_path(job, occupant, checkout, level, out);
        } else if first.index != checkout.index && job.kind == JobKind::Presubmit && !job.in_repo {
            same_repository(job, first, checkout, out);
        }
    }
}

fn checkouts<'a>(cx: &Context<'_>, job: &'a Job) -> Vec<Checkout<'a>> {
    let own = (job.kind != JobKind::Periodic).then(|| Checkout {
        index: None,
        repo: job.repo.as_str().into(),
        path: own_path(cx, job).map(below),
    });
    let extra = job.extra_refs.iter().enumerate().map(|(index, refs)| {
        let repo = [&refs.org, "/", &refs.repo].concat();
        let path = match (refs.path_alias.as_str(), refs.repo_link.as_str()) {
            ("", "") => [GITHUB, "/", &repo].concat().into(),
            ("", link) => link.rsplit("://").next().unwrap_or(link).into(),
            (alias, _) => alias.into(),
        };
        Checkout { index: Some(index), repo: repo.into(), path: Some(below(path)) }
    });
    own.into_iter().chain(extra).collect()
}

/// As Go joins it to the folder of sources.
fn below(path: Cow<'_, str>) -> Cow<'_, str> {
    if has_only_names(&path) { path } else { clean(&format!("/{path}"))[1..].to_owned().into() }
}

/// Without an alias, the path has the host that sent the event. An extra ref's has `github.com` even on another host.
fn own_path<'a>(cx: &Context<'_>, job: &'a Job) -> Option<Cow<'a, str>> {
    if !job.path_alias.is_empty() {
        return Some(job.path_alias.as_str().into());
    }
    if job.repo.is_empty() || is_gerrit(&job.repo) {
        return None;
    }
    let mut uris = job.extra_refs.iter().map(|refs| &refs.clone_uri).chain([&job.clone_uri]);
    let host = match without_scheme(&cx.config.github.link_url) {
        "" if uris.any(|uri| !uri.is_empty() && !uri.contains(GITHUB)) => return None,
        "" => GITHUB,
        host => host,
    };
    Some([host, "/", &job.repo].concat().into())
}

fn same_path(job: &Job, first: &Checkout, second: &Checkout, level: Severity, out: &mut Findings) {
    let (repo, path) = (&second.repo, second.path.as_deref().unwrap_or_default());
    if first.repo != *repo {
        let message = format!("`{repo}` is cloned to `{path}` at the same time as another ref, and either may win");
        out.add_as(&DUPLICATE_REF, Prow::Passes, second.at(job, "path_alias"), message)
            .severity(Severity::Warning)
            .label(first.at(job, "path_alias"), "also cloned there")
            .help("give each its own `path_alias`");
        return;
    }
    let what = if first.index.is_none() { "is this job's own repository, and is" } else { "is" };
    let message = format!("`{repo}` {what} cloned to `{path}` twice, so every run fails");
    let finding = out.add_as(&DUPLICATE_REF, Prow::Passes, second.at(job, "repo"), message);
    finding.severity(level).help("remove this ref, or give it another `path_alias`");
    if first.index.is_some() {
        finding.label(first.at(job, "repo"), "first here");
    }
}

/// What checkconfig warns of, whatever the paths.
fn same_repository(job: &Job, first: &Checkout, second: &Checkout, out: &mut Findings) {
    let what = if first.index.is_none() { "is this presubmit's own repository, and is" } else { "is" };
    let finding = out.add(&DUPLICATE_REF, second.at(job, "repo"), format!("`{}` {what} cloned twice", second.repo));
    finding.severity(Severity::Note).help("this works if their `path_alias` differs, but checkconfig warns of it");
    if first.index.is_some() {
        finding.label(first.at(job, "repo"), "first here");
    }
}
